"""Write a stored model as SQL, a workbook or Python."""

from pathlib import Path

from bakeoff.comparison.export.dialects import DIALECTS
from bakeoff.comparison.export.program import Program, program_of
from bakeoff.comparison.export.python import Python
from bakeoff.comparison.export.scorecard_loss import scorecard_for
from bakeoff.comparison.export.sql import Sql
from bakeoff.comparison.export.workbook import workbook
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.options import Scaling
from bakeoff.errors import Refused
from bakeoff.reading.schema import Given
from bakeoff.store.ownership import Owner

TABLE = "new_rows"


def export(
    stored: StoredModel,
    out: Path,
    table: str | None = None,
    dialect: str | None = None,
    scaling: Scaling | None = None,
    rows: Given | None = None,
) -> Program:
    """The ending of `out` says which.

    A query is in a `dialect`, and reads a `table`. A workbook's scorecard has a `scaling`, and is
    made for some `rows`.
    """
    scaling = scaling or Scaling()
    ending = out.suffix.lower()
    if ending not in (".sql", ".xlsx", ".py"):
        raise Refused(f"--out: {out} must end in .sql, .xlsx or .py.")
    if dialect and dialect not in DIALECTS:
        raise Refused(f"--dialect: there is no {dialect!r}. There are: {', '.join(DIALECTS)}.")
    if dialect and ending != ".sql":
        raise Refused(f"--dialect is for a query, but {out} does not end in .sql.")
    if ending != ".xlsx" and (rows is not None or scaling != Scaling()):
        raise Refused(f"A scorecard is part of a workbook, but {out} does not end in .xlsx.")
    if scaling != Scaling() and stored.equation.link.name != "logit":
        raise Refused("Only an outcome of two classes has odds by which to scale a scorecard.")
    if stored.equation.encoder.donors is not None:
        raise Refused('An export cannot fill blanks from training rows. Fit with impute="simple".')
    program = program_of(stored)
    if ending == ".xlsx":
        card, remarks = scorecard_for(stored, scaling, rows)
        content = workbook(program, stored, card, remarks)
        program.notes += remarks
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
