"""How the model's prediction moves with one predictor."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.order import level_order
from bakeoff.srl.inference import intervals
from bakeoff.srl.terms.columns import Column, Encoded, Factor, Numeric
from bakeoff.srl.terms.expressions import blank_key

GRID_POINTS = 101
FENCE = 1.5  # a value is wild this many interdecile ranges beyond a decile
MISSING = "(missing)"


def find_column(equation: Equation, name: str) -> Column:
    """A predictor that the model was given, whether or not a term reads it."""
    columns = equation.encoder.by_name
    if str(name) not in columns:
        raise ValueError(f"The model has no predictor {name!r}. It has {list(columns)}.")
    return columns[str(name)]


def usual_range(column: Numeric) -> tuple[float, float]:
    """The column's range, but an end with wild values stops at the 1st or 99th percentile."""
    low, high = column.low, column.high
    reach = FENCE * (column.last_decile - column.first_decile)
    if reach == 0:
        return low, high
    lower_fence = column.first_decile - reach
    upper_fence = column.last_decile + reach
    percentiles = column.quantiles or (low, high)
    return (
        low if low >= lower_fence else max(percentiles[0], lower_fence),
        high if high <= upper_fence else min(percentiles[-1], upper_fence),
    )


def _grid(column: Column) -> np.ndarray:
    """A factor's pooled levels and its blank come last."""
    if isinstance(column, Numeric):
        return np.linspace(*usual_range(column), 2 if column.is_flag else GRID_POINTS)
    grid = np.arange(len(column.labels) + column.has_blanks, dtype=float)
    order = level_order(column)
    if order is not None:
        grid[: len(order)] = order
    return grid


def _cells(column: Column, values: Sequence[Any]) -> np.ndarray:
    """Numbers or levels as points of a grid."""
    if isinstance(column, Numeric):
        values = [np.nan if value == MISSING else value for value in values]
    cells = column.encode(pd.Series(list(values), name=column.name)).copy()
    if isinstance(column, Factor):
        for at, (value, cell) in enumerate(zip(values, cells, strict=True)):
            if column.has_blanks and value == MISSING:
                cells[at] = len(column.labels)
            elif not cell < len(column.levels) and value not in column.labels:
                raise ValueError(f"{value!r} is not among the levels {column.labels}.")
    return cells


def _by_cells(column: Column, values: Sequence[Any] | None) -> np.ndarray:
    """The encoded value of the `by` column on each curve."""
    if values is not None:
        return pd.unique(_cells(column, values))
    if isinstance(column, Factor) or column.is_flag:
        return _grid(column)
    return np.unique([column.first_decile, column.typical, column.last_decile])


def _shown(column: Column, cells: np.ndarray) -> np.ndarray:
    if isinstance(column, Factor):
        return np.array([*column.labels, MISSING])[cells.astype(int)]
    return cells


def _encoded(column: Column, cells: np.ndarray) -> Encoded:
    """Points of a grid, as terms read them."""
    if not column.has_blanks:
        return {column.name: cells}
    blank = cells == len(column.labels) if isinstance(column, Factor) else np.isnan(cells)
    filled = np.where(blank, column.typical, cells)
    return {column.name: filled, blank_key(column.name): blank.astype(float)}


def _on_grid(column: Column, table: Encoded) -> np.ndarray:
    """Rows as points of a grid. A number's blank has no place there, and is NaN."""
    if not column.has_blanks:
        return table[column.name]
    place = len(column.labels) if isinstance(column, Factor) else np.nan
    return np.where(table[blank_key(column.name)], place, table[column.name])


def effect_curves(
    equation: Equation,
    name: str,
    by: str | None = None,
    by_values: Sequence[Any] | None = None,
    folds: Sequence[Equation] = (),
) -> pd.DataFrame:
    """The equation along one predictor, as an estimator's `effect_curves` describes it."""
    if by == name or (by is None and by_values is not None):
        raise ValueError("by must name another predictor.")
    column = find_column(equation, name)
    grid = _grid(column)
    varied = {"value": (column, grid)}
    if by is not None:
        by_column = find_column(equation, by)
        cells = _by_cells(by_column, by_values)
        varied["value"] = column, np.tile(grid, len(cells))
        varied["by"] = by_column, np.repeat(cells, len(grid))
    _warn_of_hidden_terms(equation, column.name, {each.name for each, _ in varied.values()})
    n_rows = len(varied["value"][1])
    table = equation.typical_rows(n_rows)
    for points in varied.values():
        table |= _encoded(*points)

    effect = equation.linear_predictor(table)
    curves = {"effect": effect, "prediction": equation.link.mean(effect)}
    if intervals.uncertainty_of(equation):
        ends = intervals.of_curve(equation, column.name, table)
        # Of several classes, the scores that give those ends, with the others as they are.
        curves["low"], curves["high"] = ends + (effect - intervals.log_odds(equation, effect))
        curves["prediction_low"], curves["prediction_high"] = intervals.means_at(equation, ends)
    elif folds:
        effects = np.array([effect, *(each.linear_predictor(table) for each in folds)])
        means = equation.link.mean(effects)
        curves |= {"low": effects.min(axis=0), "high": effects.max(axis=0)}
        curves |= {"prediction_low": means.min(axis=0), "prediction_high": means.max(axis=0)}
    places = {heading: _shown(*points) for heading, points in varied.items()}
    if equation.link.has_scores:
        classes = equation.classes
        places = {heading: np.tile(cells, len(classes)) for heading, cells in places.items()}
        places["class"] = np.repeat(classes, n_rows)
    return pd.DataFrame(places | {heading: curve.ravel() for heading, curve in curves.items()})


def curve_of(equation: Equation, name: str) -> tuple[np.ndarray, np.ndarray, Any]:
    """A predictor's values, the linear predictor there, and the class that this is about.

    Of more than two classes, it is the log odds of the one that moves most.
    """
    column = find_column(equation, name)
    grid = _grid(column)
    eta = equation.linear_predictor(_at(equation, column, grid))
    if not equation.link.has_scores:
        return _shown(column, grid), eta, None
    curves = intervals.log_odds(equation, eta)
    widest = np.ptp(curves, axis=1).argmax()
    return _shown(column, grid), curves[widest], equation.classes[widest]


def contrast(equation: Equation, name: str, start: Any, end: Any) -> pd.DataFrame:
    """How the linear predictor changes from one value of a predictor to another, or from several.

    The others are at their typical values. The frame has `start`, `end`, `estimate`, `low` and
    `high`. Of more than two classes each `class` has a row, for its log odds against the rest.
    """
    column = find_column(equation, name)
    table = pd.DataFrame({"start": pd.Series(start), "end": pd.Series(end)})
    before, after = (_at(equation, column, _cells(column, table[each].tolist())) for each in table)
    changes = intervals.of_changes(equation, column.name, before, after)
    if equation.link.has_scores:
        table = table.merge(pd.Series(equation.classes, name="class"), how="cross")
    table[["estimate", "low", "high"]] = changes.T.reshape(-1, 3)
    return table


def _at(equation: Equation, column: Column, cells: np.ndarray) -> Encoded:
    return equation.typical_rows(len(cells)) | _encoded(column, cells)


def _warn_of_hidden_terms(equation: Equation, name: str, shown: set[str]) -> None:
    terms = [term for term in equation.terms if name in term.columns]
    hidden = [term.name for term in terms if not shown.issuperset(term.columns)]
    if hidden:
        warnings.warn(
            f"The effect of {name} also depends on terms that are not shown: {', '.join(hidden)}.",
            stacklevel=4,
        )


def partial_residuals(
    equation: Equation,
    table: Encoded,
    residuals: np.ndarray,
    name: str,
    by: str | None,
    by_values: Sequence[Any] | None,
) -> pd.DataFrame:
    """Each row's `cell`, its nearest `curve`, and its residual added to that curve (`effect`)."""
    column = find_column(equation, name)
    cells = _on_grid(column, table)
    varied = _at(equation, column, cells)
    curve = np.zeros(len(cells), int)
    shown = ~np.isnan(cells)
    if by is not None:
        by_column = find_column(equation, by)
        on_curves = _by_cells(by_column, by_values)
        is_factor = isinstance(by_column, Factor)
        actual = _on_grid(by_column, table) if is_factor else table[by_column.name]
        curve = np.abs(actual[:, None] - on_curves).argmin(axis=1)
        varied |= _encoded(by_column, on_curves[curve])
        if is_factor:
            shown &= on_curves[curve] == actual
    effect = equation.linear_predictor(varied) + residuals
    if isinstance(column, Factor):  # as the levels are drawn
        cells = np.argsort(_grid(column)).take(cells.astype(int), mode="clip")
    return pd.DataFrame({"cell": cells, "curve": curve, "effect": effect})[shown]
