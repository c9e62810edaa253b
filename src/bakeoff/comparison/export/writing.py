"""Write a stored model as SQL, a workbook or Python."""

from pathlib import Path

from bakeoff.comparison.export.dialects import DIALECTS
from bakeoff.comparison.export.program import Program, program_of
from bakeoff.comparison.export.python import Python
from bakeoff.comparison.export.sql import Sql
from bakeoff.comparison.export.workbook import workbook
from bakeoff.comparison.model import StoredModel
from bakeoff.errors import Refused
from bakeoff.store.ownership import Owner

TABLE = "new_rows"


def export(
    stored: StoredModel, out: Path, table: str | None = None, dialect: str | None = None
) -> Program:
    """The ending of `out` says which. A query is in a `dialect`, and reads a `table`."""
    ending = out.suffix.lower()
    if ending not in (".sql", ".xlsx", ".py"):
        raise Refused(f"--out: {out} must end in .sql, .xlsx or .py.")
    if dialect and dialect not in DIALECTS:
        raise Refused(f"--dialect: there is no {dialect!r}. There are: {', '.join(DIALECTS)}.")
    if dialect and ending != ".sql":
        raise Refused(f"--dialect is for a query, but {out} does not end in .sql.")
    program = program_of(stored)
    if ending == ".xlsx":
        content = workbook(program, stored)
    elif ending == ".py":
        content = Python(program).module().encode()
    else:
        if dialect != "postgresql":
            _check_case(program.columns, list(stored.equation.encoder.by_name))
        language = DIALECTS[dialect] if dialect else Sql
        content = language(program).query(table or TABLE).encode()
    Owner(out.parent, "`bakeoff export`").write({out: content})
    return program


def _check_case(needed: list[str], predictors: list[str]) -> None:
    for name in needed:
        twins = [each for each in predictors if each != name and each.lower() == name.lower()]
        if twins:
            raise Refused(
                f"SQL takes the columns {name!r} and {twins[0]!r} for one. Rename one of them, and "
                "run `compare` again."
            )
