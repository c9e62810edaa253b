"""The model to take away, as tables of plain numbers for the report."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from math import floor, log10, prod
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.srl.terms.columns import Factor


@dataclass(frozen=True)
class Effect:
    partner: str | None  # the predictor that it is most strongly multiplied by
    curves: pd.DataFrame  # the model's `effect_curves`
    rug: tuple[float, ...]  # a number's rounded quantiles


@dataclass(frozen=True)
class Takeaway:
    equation: str
    is_ratio: bool  # whether effects are in log odds, which read best as odds ratios
    terms: pd.DataFrame  # term, coefficient, rows, step (a round amount of it), selected (a share)
    effects: pd.DataFrame  # predictor, low, high, change, slope; the strongest first
    curves: dict[str, Effect]  # by predictor


def score_by_size(records: Iterable[list[dict[str, Any]]]) -> pd.Series:
    """The mean test score by the cap on terms, from the repeats of a model with a frontier."""
    parts = [each["score_by_size"] for fit in records for each in fit if "score_by_size" in each]
    return pd.DataFrame(parts, dtype=float).mean().rename(int)


def explain(model: Any, fold_models: list[Any]) -> Takeaway:
    """`fold_models` are the same kind of model, fitted to each training part."""
    by_name, summary = {term.name: term for term in model.terms_}, model.summary().terms
    terms = [by_name[name] for name in summary["term"]]
    fold_shapes = [{_shape(term) for term in each.terms_} for each in fold_models]
    table = model.equation_table(digits=4).iloc[1:]
    table = table.assign(
        rows=summary["rows"].to_numpy(),
        step=[10.0 ** floor(log10(prod(piece.unit for piece in term.pieces))) for term in terms],
        selected=[np.mean([_shape(term) in shapes for shapes in fold_shapes]) for term in terms],
    )
    used = {name for term in terms for name in term.columns}
    columns = {column.name: column for column in model.encoder_.columns if column.name in used}
    with warnings.catch_warnings(action="ignore"):  # the caption says what a curve leaves out
        effects = pd.DataFrame(
            [_effect(model, column) for column in columns.values()],
            columns=["predictor", "low", "high", "change", "slope"],
        ).sort_values("change", key=np.abs, ascending=False)
        curves = {}
        for name in effects["predictor"]:
            products = (term.columns for term in terms if name in term.columns)
            partner = next((other for each in products for other in each if other != name), None)
            # A line for each of many levels could not be read.
            partner = None if len(getattr(columns.get(partner), "levels", ())) > 6 else partner
            rug = tuple(getattr(columns[name], "quantiles", ()))
            curves[name] = Effect(partner, model.effect_curves(name, by=partner), rug)
    return Takeaway(model.equation(), model.link_ == "logit", table, effects, curves)


def _shape(term: Any) -> frozenset[tuple[Any, ...]]:
    """A term without its centres and knots, which differ from one training part to the next."""
    return frozenset(
        (type(piece), piece.column, getattr(piece, "label", ""), getattr(piece, "degree", 1))
        for piece in term.pieces
    )


def _effect(model: Any, column: Any) -> tuple[str, Any, Any, float, float]:
    """The change in the log odds, or in the prediction, over the predictor's usual values."""
    curve = model.effect_curves(column.name)
    scale = curve["effect" if model.link_ == "logit" else "prediction"]
    if isinstance(column, Factor):
        low, high = curve["value"][[scale.idxmin(), scale.idxmax()]]
        return column.name, low, high, np.ptp(scale), np.nan
    low, high = column.first_decile, column.last_decile
    if low == high:
        low, high = column.low, column.high
    start, end = np.interp([low, high], curve["value"], scale)
    return column.name, low, high, end - start, (end - start) / (high - low)
