"""An equation as plain JSON and back. `saved` checks what is loaded."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.srl.equation import Equation
from bakeoff.srl.saved import SavedEquation, SavedFolds
from bakeoff.srl.terms.columns import Column, Factor, without_levels
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.pieces.base import Piece
from bakeoff.srl.terms.term import Term
from bakeoff.srl.upgrade import FORMAT, VERSION, Json

MAX_FOLDS = 30  # leave-one-out would otherwise save a model for each row


def plain(value: Any) -> Any:
    """What JSON can hold. It has no NaN."""
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    if is_dataclass(value):
        tag = {"type": value.tag} if isinstance(value, Piece | Column) else {}
        return tag | {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, pd.DataFrame):
        return {"type": "DataFrame", "data": plain(value.to_dict("list"))}
    if isinstance(value, np.ndarray | np.generic | pd.Index):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {str(name): plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    return value


def equation_entries(equation: Equation, folds: Sequence[Equation]) -> Json:
    """The entries of a saved model that hold its equation, and enough of its folds for a band."""
    used = equation.columns
    folds = [fold.fixed_outside(used) for fold in folds[:MAX_FOLDS]]
    read = {name for each in (equation, *folds) for name in each.columns}
    positions: dict[Term, int] = {}
    models = [
        {
            "terms": [positions.setdefault(term, len(positions)) for term in fold.terms],
            "coefs": fold.coefs,
            "intercept": fold.intercept,
            "bounds": fold.bounds,
        }
        for fold in folds
    ]
    entries = {
        "format": FORMAT,
        "version": VERSION,
        "columns": _public_columns(equation.encoder, read),
        "link_": equation.link.name,
        "terms": equation.terms,
        "coef_": equation.coefs,
        "intercept_": equation.intercept,
        "bounds": equation.bounds,
        "rows_": equation.rows,
        "importance_": equation.importance,
        "folds": {"terms": list(positions), "models": models} if models else None,
        "training_rows": equation.encoder.donors,
    }
    if equation.classes:
        entries["classes_"] = equation.classes
    if equation.baseline is not None:
        entries["baseline_"] = equation.baseline.as_frame()
    return entries


def _public_columns(encoder: Encoder, read: set[str]) -> list[Column]:
    """An unused factor's levels stay private, unless the search for neighbours needs them."""
    return [
        replace(without_levels(column.name), has_blanks=column.has_blanks)
        if isinstance(column, Factor) and column.name not in read and encoder.donors is None
        else column
        for column in encoder.columns
    ]


def load_equation(saved: Any) -> Equation:
    """The equation in an estimator's parsed JSON. It needs neither scikit-learn nor numba.

    Parameters
    ----------
    saved : dict
        What `to_dict()` returns or a `model.json` holds, in any released version. If it is
        damaged, a ValueError says where.

    Examples
    --------
    >>> list(load_equation(model.to_dict()).columns)
    ['bmi', 's5', 'bp']
    """
    checked = SavedEquation.read(saved)
    equation = checked.equation()
    return equation.take(equation.ranking(checked.z_))


def load_folds(saved: Any) -> list[Equation]:
    """The equations of a saved model's folds, which give `effect_curves` its band."""
    checked = SavedFolds.read(saved)
    return checked.fold_equations(checked.equation().encoder)
