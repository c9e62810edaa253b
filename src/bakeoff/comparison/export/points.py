"""The equation as points to add up by hand, as on a nomogram."""

from dataclasses import dataclass
from itertools import product
from math import ceil, floor, log10
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.model import StoredModel
from bakeoff.srl.equation import Equation, group_name
from bakeoff.srl.explain.effects import MISSING, usual_range
from bakeoff.srl.terms.columns import Column, Factor, Numeric

WIDEST = 100  # the points between the lowest and highest line of the strongest predictor
VALUES = {1: 10, 2: 4}  # at most how many round values are listed, alone and in a pair; else 2
VALUES_ON_A_SURFACE = 14  # as of a ratio or a distance, which bends everywhere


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
    """List the effect of each predictor or product at some of its values, from 0 points up."""
    lines = {}
    effects = {}
    for names, group in stored.equation.groups().items():
        grid = list(product(*(_values(group.columns[name], group) for name in names)))
        table = group.encode(pd.DataFrame(grid, columns=list(names), dtype=object))
        effects[names] = np.atleast_2d(group.linear_predictor(table)).T
        lines[names] = [tuple(map(shown, [stored] * len(names), names, line)) for line in grid]
    worth = max(np.ptp(effect, axis=0).max() for effect in effects.values()) / WIDEST or 1.0
    blocks = [
        Block(group_name(names), lines[names], (effect - effect.min(axis=0)) / worth)
        for names, effect in effects.items()
    ]
    least = sum(effect.min(axis=0) for effect in effects.values())
    return Points(blocks, np.ravel(stored.equation.intercept) + least, float(worth))


def round_numbers(low: float, high: float, count: int) -> list[float]:
    """Give about `count` evenly spaced round numbers within a range."""
    rough = (high - low or 1) / count
    power = floor(log10(rough))
    size = next(size for size in (1, 2, 5, 10) if size * 10.0**power >= rough)
    step = size * 10.0**power
    return [float(f"{n * size}e{power}") for n in range(ceil(low / step), floor(high / step) + 1)]


def seems_whole(column: Numeric) -> bool:
    """Whether the column holds whole numbers, as far as its summary shows."""
    marks = [column.low, column.first_decile, column.typical, column.last_decile, column.high]
    return not np.mod(marks, 1).any()


def shown(stored: StoredModel, name: str, value: Any) -> Any:
    """Write a column's value as a reader would."""
    if value is None:
        return MISSING
    if stored.schema.is_date(name) and not isinstance(value, str):
        return str(np.datetime64(round(value), "D"))
    return value


def _values(column: Column, group: Equation) -> list[Any]:
    """A number's bends and jumps are among them. None is a blank."""
    blank = [None] if column.has_blanks else []
    if isinstance(column, Factor):
        return [*column.labels, *blank]
    if column.is_flag:
        return [0.0, 1.0, *blank]
    low, high = usual_range(column)
    count = VALUES.get(len(group.columns), 2)
    pieces = [piece for term in group.terms for piece in term.pieces]
    if any(len(piece.columns) > 1 and not piece.knots(column.name) for piece in pieces):
        count = VALUES_ON_A_SURFACE
    values = round_numbers(low, high, count)
    if seems_whole(column):
        values = [value for value in values if value.is_integer()]
    knots = [knot for term in group.terms for knot in term.knots(column.name)]
    return [*sorted({low, column.typical, high, *values, *knots}), *blank]
