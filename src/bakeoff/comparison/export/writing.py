"""Write the model that a comparison stored as SQL, a workbook or Python."""

from pathlib import Path

from bakeoff.comparison.export import python, sql
from bakeoff.comparison.export.program import Program, program_of
from bakeoff.comparison.model import StoredModel
from bakeoff.errors import Refused
from bakeoff.store.ownership import Owner

TABLE = "new_rows"


def export(folder: Path, out: Path, table: str | None = None) -> Program:
    """The ending of `out` says which. `table` is the one that a query reads."""
    ending = out.suffix.lower()
    if ending not in (".sql", ".xlsx", ".py"):
        raise Refused(f"--out: {out} must end in .sql, .xlsx or .py.")
    stored = StoredModel.read(folder)
    program = program_of(stored)
    if ending == ".xlsx":
        from bakeoff.comparison.export.workbook import workbook

        content = workbook(program, stored)
    elif ending == ".sql":
        sql.check_names(program, stored.model.column_names_)
        content = sql.query(program, table or TABLE).encode()
    else:
        content = python.module(program).encode()
    Owner(out.parent, "`bakeoff export`").write({out: content})
    return program
