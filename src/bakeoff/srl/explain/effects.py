"""How the model's prediction moves with one predictor."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bakeoff.srl.terms.columns import Column, Encoded, Factor

if TYPE_CHECKING:
    from bakeoff.srl.base import TermModel

GRID_POINTS = 101


def find_column(model: "TermModel", name: str) -> Column:
    columns = {column.name: column for column in model.encoder_.columns}
    if name not in columns:
        raise ValueError(f"The model has no predictor {name!r}. It has {list(columns)}.")
    return columns[name]


def _grid(column: Column) -> np.ndarray:
    if isinstance(column, Factor):
        return np.arange(len(column.labels), dtype=float)
    return np.linspace(column.low, column.high, 2 if column.is_flag else GRID_POINTS)


def _by_cells(column: Column, values: Sequence[Any] | None) -> np.ndarray:
    """The encoded value of the `by` column on each curve."""
    if values is not None:
        cells = column.encode(pd.Series(list(values), name=column.name))
        if isinstance(column, Factor):
            for value, cell in zip(values, cells, strict=True):
                if not cell < len(column.levels) and value not in column.labels:
                    raise ValueError(f"{value!r} is not among the levels {column.labels}.")
        return pd.unique(cells)
    if isinstance(column, Factor) or column.is_flag:
        return _grid(column)
    return np.unique([column.first_decile, column.typical, column.last_decile])


def _shown(column: Column, cells: np.ndarray) -> np.ndarray:
    return np.array(column.labels)[cells.astype(int)] if isinstance(column, Factor) else cells


def _effect(model: "TermModel", varied: Encoded, n_rows: int) -> np.ndarray:
    typical = {c.name: np.full(n_rows, float(c.typical)) for c in model.encoder_.columns}
    return model._sum_terms(typical | varied, n_rows)


def effect_curves(
    model: "TermModel", name: str, by: str | None, by_values: Sequence[Any] | None
) -> pd.DataFrame:
    if by == name or (by is None and by_values is not None):
        raise ValueError("by must name another predictor.")
    column = find_column(model, name)
    grid = _grid(column)
    if by is None:
        varied, curves = {name: grid}, {"value": _shown(column, grid)}
    else:
        by_column = find_column(model, by)
        cells = _by_cells(by_column, by_values)
        varied = {name: np.tile(grid, len(cells)), by: np.repeat(cells, len(grid))}
        curves = {"value": _shown(column, varied[name]), "by": _shown(by_column, varied[by])}
    effect = _effect(model, varied, len(varied[name]))

    terms = [model.terms_[j] for j in np.flatnonzero(model.coef_)]
    if hidden := [t.name for t in terms if name in t.columns and set(t.columns) - {name, by}]:
        warnings.warn(
            f"The effect of {name} also depends on terms that are not shown: {', '.join(hidden)}.",
            stacklevel=3,
        )
    return pd.DataFrame({**curves, "effect": effect, "prediction": model._mean(effect)})


def partial_residuals(
    model: "TermModel", name: str, by: str | None, by_values: Sequence[Any] | None, X: Any, y: Any
) -> pd.DataFrame:
    """Each row's `cell`, its nearest `curve`, and its residual added to that curve (`effect`)."""
    table, outcome = model._table(X), model._as_numbers(y)
    varied, curve = {name: table[name]}, np.zeros(len(outcome), int)
    shown = np.ones(len(outcome), bool)
    if by is not None:
        by_column = find_column(model, by)
        cells = _by_cells(by_column, by_values)
        curve = np.abs(table[by][:, None] - cells).argmin(axis=1)
        varied[by] = cells[curve]
        if isinstance(by_column, Factor):
            shown = varied[by] == table[by]
    residual = outcome - model._mean(model._sum_terms(table, len(outcome)))
    if model.link_ == "log":  # in the outcome's units it would dwarf the curve
        residual /= outcome - residual
    effect = _effect(model, varied, len(outcome)) + residual
    return pd.DataFrame({"cell": table[name], "curve": curve, "effect": effect})[shown]
