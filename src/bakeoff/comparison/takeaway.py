"""The model to take away, as tables of plain numbers for the report."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import floor, log10, prod
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.srl.bare import BareModel
from bakeoff.srl.explain.effects import effect_curves
from bakeoff.srl.explain.equation import equation, equation_table
from bakeoff.srl.explain.grouping import ranked_terms
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.pieces import Power, Term


@dataclass(frozen=True)
class Effect:
    partner: str | None  # the predictor that it is most strongly multiplied by
    curves: pd.DataFrame  # the model's `effect_curves`
    rug: tuple[float, ...]  # a number's rounded quantiles


@dataclass(frozen=True)
class Takeaway:
    equation: str
    terms: pd.DataFrame  # term, rows, step (a round amount of it), selected (a share)
    coefficients: pd.DataFrame  # of those terms: one column, or one a class
    effects: pd.DataFrame  # predictor, low, high, then the changes; the strongest first
    curves: dict[str, Effect]  # by predictor


def score_by_size(records: Iterable[list[dict[str, Any]]]) -> pd.Series:
    """The mean test score by the cap on terms, from the repeats of a model with a frontier."""
    parts = [each["score_by_size"] for fit in records for each in fit if "score_by_size" in each]
    return pd.DataFrame(parts, dtype=float).mean().rename(int)


def explain(model: Any, in_parts: Iterable[Sequence[Term]], as_ratios: bool) -> Takeaway:
    """`in_parts` has the terms of the same kind of model, fitted to each training part."""
    order = ranked_terms(model)
    terms = [model.terms_[j] for j in order]
    fold_shapes = [{_shape(term) for term in each} for each in in_parts]
    lines = equation_table(model, digits=4).iloc[1:]
    used = {name for term in terms for name in term.columns}
    columns = {column.name: column for column in model.encoder_.columns if column.name in used}
    # A lookup table spans lines, and stands whole in the equation.
    shown = zip(terms, lines["term"], strict=True)
    table = pd.DataFrame({"term": [t.name if "\n" in text else text for t, text in shown]}).assign(
        rows=model.rows_[order],
        step=[_step(term, columns) for term in terms],
        selected=[np.mean([_shape(term) in shapes for shapes in fold_shapes]) for term in terms],
    )
    with warnings.catch_warnings(action="ignore"):  # the caption says what a curve leaves out
        found = [_effect(model, column, as_ratios) for column in columns.values()]
        found.sort(key=lambda effect: -effect[0])
        effects = pd.DataFrame([row.to_list() for _, row in found], columns=found[0][1].index)
        curves = {}
        for name in effects.iloc[:, 0]:
            products = (term.columns for term in terms if name in term.columns)
            partner = next((other for each in products for other in each if other != name), None)
            # A line for each of many levels, or for each class as well, could not be read.
            if len(getattr(columns.get(partner), "levels", ())) > 6 or len(lines.columns) > 2:
                partner = None
            rug = tuple(getattr(columns[name], "quantiles", ()))
            points = effect_curves(model, name, partner, None)
            if len(getattr(columns[name], "levels", ())) > 10:
                means = points.groupby("value")["prediction"].transform("first")
                points = points.loc[means.sort_values(kind="stable").index]
            elif set(rug) == {points["value"].min(), points["value"].max()}:  # coded 1 and 2, say
                points = points[points["value"].isin(rug)]
            curves[name] = Effect(partner, points, rug)
    return Takeaway(equation(model, digits=6), table, lines.iloc[:, 1:], effects, curves)


def _step(term: Any, columns: dict[str, Any]) -> float:
    """A round amount of the term; no fraction, if it is a column of whole numbers."""
    step = 10.0 ** floor(log10(prod(piece.unit for piece in term.pieces)))
    if not all(isinstance(piece, Power) for piece in term.pieces):
        return step
    own = (columns[name] for name in term.columns)
    marks = [(c.low, c.first_decile, c.typical, c.last_decile, c.high) for c in own]
    return step if np.mod(marks, 1).any() else max(step, 1.0)


def _shape(term: Any) -> frozenset[tuple[Any, ...]]:
    """A term without its centres and knots, which differ from one training part to the next."""
    return frozenset(
        (type(piece), piece.column, getattr(piece, "label", ""), getattr(piece, "degree", 1))
        for piece in term.pieces
    )


def _effect(model: BareModel, column: Any, as_ratios: bool) -> tuple[float, pd.Series]:
    """The size of the change over the predictor's usual values, and its line of the table."""
    curves = effect_curves(model, column.name, None, None)
    scale = "effect" if as_ratios else "prediction"
    by_class = curves.groupby("class", sort=False) if "class" in curves else [("Change", curves)]
    lines = {name: each[scale].to_numpy() for name, each in by_class}
    widest = max(lines.values(), key=np.ptp)
    values = pd.unique(curves["value"])
    if isinstance(column, Factor):
        first, last = widest.argmin(), widest.argmax()
        low, high, span = values[first], values[last], np.nan
        changes = {name: line[last] - line[first] for name, line in lines.items()}
    else:
        low, high = column.first_decile, column.last_decile
        low, high = (column.low, column.high) if low == high else (low, high)
        span = high - low
        changes = {n: np.diff(np.interp([low, high], values, line))[0] for n, line in lines.items()}
    size = max(map(abs, changes.values()))
    if len(changes) == 1:
        changes["Per unit"] = changes["Change"] / span
    cells = [column.name, low, high, *changes.values()]
    return size, pd.Series(cells, ["predictor", "low", "high", *changes])
