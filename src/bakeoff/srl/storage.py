"""An equation as plain JSON and back. `saved` checks what is loaded."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.srl.equation import Equation
from bakeoff.srl.inference.intervals import uncertainty_of
from bakeoff.srl.saved import SavedEquation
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


def equation_entries(equation: Equation, folds: Sequence[Equation] = ()) -> Json:
    """The entries of a saved model that hold its equation, and its folds' on those columns."""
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
        "forced": [j for j, term in enumerate(equation.terms) if term in equation.forced],
        "redundant": [j for j, term in enumerate(equation.terms) if term in equation.redundant],
        "cautions": equation.cautions,
        "uncertainty": _uncertainty_entries(equation),
        "folds": {"terms": list(positions), "models": models} if models else None,
        "training_rows": equation.encoder.donors,
    }
    if equation.classes:
        entries["classes_"] = equation.classes
    if equation.baseline is not None:
        entries["baseline_"] = equation.baseline.as_frame()
    return entries


def _uncertainty_entries(equation: Equation) -> Json | None:
    found = uncertainty_of(equation)
    if found is None:
        return None
    place = {term: j for j, term in enumerate(equation.terms)}
    return vars(found) | {
        "terms": [place[term] for term in found.terms],
        "of_predictions": _packed(found.of_predictions),
        "of_effects": _packed(found.of_effects),
    }


def _packed(values: np.ndarray) -> Json:
    """A large array as float32s in base64, times a power of 2. As text it would be far longer."""
    exponent = np.frexp(np.abs(values).max())[1]
    data = np.ldexp(values, -exponent).astype("<f4").tobytes()
    return {"shape": values.shape, "exponent": exponent, "float32": b64encode(data).decode()}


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
