"""Functions of one column that an equation may have missed: a line, waves, levels and blanks."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from bakeoff.srl.inference.records import Extra
from bakeoff.srl.terms.columns import Column, Encoded, Factor, Numeric
from bakeoff.srl.terms.expressions import blank_key

# The numbers of a column's functions. A level has its position, and a wave its count of half turns.
BLANK = -1
LINE = 1
LAST_WAVE = 7


def numbers_of(column: Column) -> list[int]:
    """All of a column's functions."""
    if isinstance(column, Factor):
        numbers = list(range(len(column.labels)))
    else:
        distinct = len({column.low, *column.quantiles, column.high})
        numbers = list(range(LINE, min(LAST_WAVE + 1, distinct)))
    return [*numbers, BLANK] if column.has_blanks else numbers


def values_of(
    columns: Mapping[str, Column], extras: Sequence[Extra], table: Encoded
) -> list[np.ndarray]:
    """Each function's value in each row."""
    values: list[np.ndarray] = []
    for name, of_column in groupby(extras, itemgetter(0)):
        values.extend(_values(columns[name], np.array([number for _, number in of_column]), table))
    return values


def _values(column: Column, wanted: np.ndarray, table: Encoded) -> np.ndarray:
    cells = table[column.name]
    if isinstance(column, Factor):
        values = np.equal.outer(wanted, cells).astype(float)
    else:
        angles = np.outer(np.pi * wanted, _places(column, cells))
        values = np.cos(angles, dtype=np.float32).astype(float)  # several times as fast
        values[wanted == LINE] = cells
    if column.has_blanks:
        values[wanted == BLANK] = table[blank_key(column.name)]
    return values


def _places(column: Numeric, cells: np.ndarray) -> np.ndarray:
    """From 0 to 1, halfway between a value's rank and its place in the range."""
    knots = np.array(sorted({column.low, *column.quantiles, column.high}))
    ranks = np.arange(len(knots)) / (len(knots) - 1)
    return np.interp(cells, knots, (ranks + (knots - column.low) / (column.high - column.low)) / 2)
