"""A fitted model as Python arithmetic in the columns' own units."""

from dataclasses import dataclass, replace
from math import log10, prod
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bakeoff.srl.explain.grouping import INTERCEPT, group_name, ranked_groups
from bakeoff.srl.explain.inputs import Inputs
from bakeoff.srl.terms.pieces import Power, quoted, variable

if TYPE_CHECKING:
    from bakeoff.srl.base import TermModel

LEFT_SIDES = {"identity": "prediction", "logit": "log_odds", "log": "log_prediction"}
COMMENT_COLUMN = 64  # comments line up, unless a term reaches past this


@dataclass(frozen=True)
class _Line:
    formula: str
    coefficient: float
    centre: float = 0.0  # the part of a plain number that has moved into the intercept


def _line(model: "TermModel", j: int, inputs: Inputs, digits: int) -> _Line:
    """Products and powers stay centred: multiplied out, a few terms would become many."""
    term = model.terms_[j]
    pieces = [replace(piece, column=inputs.name(term, piece)) for piece in term.pieces]
    coefficient = model.coef_[j] / prod(piece.unit for piece in pieces)
    match pieces:
        # Far from zero, an uncentred column would dwarf the other terms and the intercept.
        case [Power(column, mean, sd, degree=1)] if abs(mean) < 100 * sd:
            return _Line(variable(column), coefficient, mean)
    return _Line(" * ".join(piece.formula(digits) for piece in pieces), coefficient)


def equation_table(model: "TermModel", digits: int) -> pd.DataFrame:
    inputs, groups = Inputs(model), ranked_groups(model)
    lines = [_line(model, j, inputs, digits) for members in groups.values() for j in members]
    intercept = model.intercept_ - sum(line.coefficient * line.centre for line in lines)
    rows = [(INTERCEPT, intercept), *((line.formula, line.coefficient) for line in lines)]
    return pd.DataFrame(rows, columns=["term", "coefficient"])


def equation(model: "TermModel", digits: int) -> str:
    inputs, intercept = Inputs(model), model.intercept_
    body: list[tuple[str, str]] = []  # code, and a comment on it
    for columns, members in ranked_groups(model).items():
        body.append((f"# {group_name(tuple(map(variable, columns)))}", ""))
        for j in members:
            line = _line(model, j, inputs, digits)
            size = f"{abs(line.coefficient):.{digits}g}"
            # With the coefficient as printed, so that its rounding shifts no prediction.
            intercept -= np.sign(line.coefficient) * float(size) * line.centre
            code = f"{'-' if line.coefficient < 0 else '+'} {size} * {line.formula}"
            body.append((code, _support(model, j)))
    width = max((len(code) for code, _ in body if len(code) <= COMMENT_COLUMN), default=0)
    notes = inputs.notes()
    if model.link_ == "logit":
        notes.insert(0, f"The odds are those of class {quoted(str(model.classes_[1]))}.")
    return "\n".join(
        [
            *inputs.lines(),
            f"{LEFT_SIDES[model.link_]} = (",
            f"    {_intercept(model, intercept, digits)}",
            *(f"    {code:{width}}  {comment}".rstrip() for code, comment in body),
            ")",
            *(f"# {' '.join(note.splitlines())}" for note in notes),
        ]
    )


def _support(model: "TermModel", j: int) -> str:
    if not hasattr(model, "rows_"):
        return ""
    return f"# {model.rows_[j]:,} row{'' if model.rows_[j] == 1 else 's'}"


def _intercept(model: "TermModel", value: float, digits: int) -> str:
    """With further digits where it is far larger than what the terms add to it."""
    spread = np.abs(getattr(model, "importance_", model.coef_)).max(initial=0) or 1.0
    return f"{value:.{min(digits + int(log10(max(abs(value) / spread, 1))), 17)}g}"
