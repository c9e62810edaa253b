"""The equation as points to add up by hand, as on a nomogram."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.model import StoredModel
from bakeoff.render.ticks import round_ticks
from bakeoff.srl.explain.effects import MISSING, usual_range
from bakeoff.srl.explain.grouping import group_name, ranked_groups
from bakeoff.srl.terms.columns import Column, Factor
from bakeoff.srl.terms.sums import TermSum

WIDEST = 100  # the points between the lowest and highest line of the strongest predictor
VALUES = {1: 8, 2: 4}  # about how many of a number are listed, alone and in a pair; else 2


@dataclass(frozen=True)
class Block:
    name: str  # a predictor, or a product
    lines: list[tuple[Any, ...]]  # a value for each of its columns
    points: np.ndarray  # lines by any classes


@dataclass(frozen=True)
class Points:
    """A linear predictor is `start` plus `worth` times the sum of one line's points a block."""

    blocks: list[Block]
    start: np.ndarray  # by any class
    worth: float


def points_of(stored: StoredModel) -> Points:
    model, found = stored.model, []
    for names, members in ranked_groups(model).items():
        terms = [model.terms_[j] for j in members]
        part = TermSum.of(terms, model.coef_[members], np.zeros_like(model.intercept_))
        grids = [_values(stored.columns[name], part, len(names)) for name in names]
        lines = list(product(*grids))
        cells = pd.DataFrame(lines, columns=list(names), dtype=object)
        table = stored.encoder.only(set(names)).encode(cells)
        values = np.atleast_2d(part.values(table, len(lines))).T
        shown = [
            tuple(_shown(stored, *pair) for pair in zip(names, line, strict=True)) for line in lines
        ]
        found.append((group_name(names), shown, values))
    worth = max(np.ptp(values, axis=0).max() for *_, values in found) / WIDEST or 1.0
    blocks = [Block(name, lines, (v - v.min(axis=0)) / worth) for name, lines, v in found]
    start = np.ravel(model.intercept_) + sum(values.min(axis=0) for *_, values in found)
    return Points(blocks, start, float(worth))


def _values(column: Column, part: TermSum, partners: int) -> list[Any]:
    """A number's bends and jumps are among them. None is a blank."""
    blank = [None] if column.has_blanks else []
    if isinstance(column, Factor):
        return [*column.labels, *blank]
    if column.is_flag:
        return [0.0, 1.0, *blank]
    pieces = [p for term in part.terms for p in term.pieces if p.column == column.name]
    knots = [
        getattr(p, key)
        for p in pieces
        for key in ("knot", "code", "low", "high")
        if hasattr(p, key)
    ]
    low, high = usual_range(column)
    ticks = round_ticks(low, high, VALUES.get(partners, 2))
    if column.quantiles and not np.mod([low, high, *column.quantiles], 1).any():
        ticks = [tick for tick in ticks if tick.is_integer()]
    return [*sorted({low, column.typical, high, *ticks, *knots}), *blank]


def _shown(stored: StoredModel, name: str, value: Any) -> Any:
    if value is None:
        return MISSING
    if stored.about["columns"][name]["date_form"]:
        return str(np.datetime64(round(value), "D"))
    return value
