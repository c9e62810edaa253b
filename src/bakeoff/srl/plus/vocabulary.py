"""Every piece that a term may use, and how skeptical to be of each product of them.

The vocabulary is learned from the predictors alone, never from the outcome.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, comb, log10, prod

import numpy as np
import pandas as pd

from bakeoff.srl.plus.pieces import Hinge, LevelSign, Log, NotLevel, Step, StepSign
from bakeoff.srl.terms.columns import Column, Encoded, Factor, Numeric, learn_columns
from bakeoff.srl.terms.pieces import Piece, Power, Term, level_of

Product = tuple[int, ...]  # a term, as the rising positions of its pieces in the vocabulary

GAMMA = 0.15
MAX_ORDER = 5
# For each plain column, about how many pieces of a kind compete to fit the noise.
RIVALS = {"main": 1, "log": 2, "power2": 4, "hinge": 20, "step": 60}
# Hinges and steps a column. Short tables get fewer, and so do wide ones, to stay near MAX_PIECES.
KNOTS = ((7, 15), (3, 7), (1, 1), (0, 0))
SHORT_TABLE = 300
MAX_PIECES = 3_000
MAX_LEVELS = 500
LEAST_LEVEL_ROWS = 3


@dataclass(frozen=True)
class Entry:
    piece: Piece
    kind: str  # a key of RIVALS
    alone: bool = True  # False if, outside a product, it would only mirror another piece
    grows: bool = True  # whether it may multiply a selected term
    basic: bool = False  # whether it is in the exhaustive search of products


def learn_clipped_columns(frame: pd.DataFrame) -> list[Column]:
    """Numbers are held within their training range; rare levels are pooled, more if many."""
    for rare_share in (0.005, 0.02, 0.1):
        columns = learn_columns(frame, "zv", max(rare_share, LEAST_LEVEL_ROWS / len(frame)))
        if sum(len(c.levels) for c in columns if isinstance(c, Factor)) <= MAX_LEVELS:
            break
    return [replace(c, clipped=True) if isinstance(c, Numeric) else c for c in columns]


def _rounded(value: float, tolerance: float) -> float:
    return round(float(value), ceil(-log10(tolerance))) + 0.0  # adding 0.0 clears a minus zero


def _knots(ordered: np.ndarray, count: int, between_values: bool) -> list[float]:
    """Round numbers at evenly spaced quantiles of sorted values, strictly inside their range."""
    knots, last, window = set(), len(ordered) - 1, len(ordered) // 30
    for at in (k * last // (count + 1) for k in range(1, count + 1)):
        value = ordered[at]
        if value == ordered[-1] and between_values:  # step up to it instead
            value = ordered[np.searchsorted(ordered, value) - 1]
        if value < ordered[-1] and (between_values or value > ordered[0]):
            gap = ordered[np.searchsorted(ordered, value, side="right")] - value
            spread = ordered[min(at + window, last)] - ordered[max(at - window, 0)]
            tolerance = gap / 2 if (ordered == value).sum() > 1 else max(gap / 2, spread / 4)
            knots.add(_rounded(value + between_values * gap / 2, tolerance))
    return sorted(knot for knot in knots if ordered[0] < knot < ordered[-1])


def _factor_entries(column: Factor) -> Iterator[Entry]:
    levels = [level_of(column, position) for position in range(len(column.labels))]
    if len(levels) == 2:
        yield Entry(levels[1], "main")
        yield Entry(levels[0], "main", alone=False)
        sign = LevelSign(column.name, column.levels[0])
        yield Entry(sign, "main", alone=False, grows=False, basic=True)
        return
    for level in levels:
        yield Entry(level, "main", basic=True)
    for position, label in enumerate(column.levels):
        yield Entry(NotLevel(column.name, position, label), "main", alone=False)


def _numeric_entries(
    column: Numeric, cells: np.ndarray, hinges: int, steps: int
) -> Iterator[Entry]:
    name, ordered = column.name, np.sort(cells)
    linear = Power(name, column.mean, column.sd)
    if ((cells == column.low) | (cells == column.high)).all():
        middle = _rounded((column.low + column.high) / 2, (column.high - column.low) / 2)
        yield Entry(linear if column.is_flag else Step(name, ">", middle), "main")
        yield Entry(Step(name, "<=", middle), "main", alone=False)
        yield Entry(StepSign(name, middle), "main", alone=False, grows=False, basic=True)
        return
    yield Entry(linear, "main", basic=True)
    yield Entry(replace(linear, degree=2), "power2")
    if column.low >= 0 and not column.is_flag and (linear.values(cells) ** 3).mean() > 1:
        shift = 0.0 if column.low > 0 else float(f"{cells[cells > 0].min():.1g}")
        yield Entry(Log(name, shift, float(np.log(cells + shift).mean())), "log")
    for side in ("above", "below"):
        for knot in _knots(ordered, hinges, between_values=False):
            yield Entry(Hinge(name, side, knot, column.sd), "hinge")
    for side in (">", "<="):
        for knot in _knots(ordered, steps, between_values=True):
            yield Entry(Step(name, side, knot), "step", alone=side == ">")


class Vocabulary:
    def __init__(self, columns: list[Column], table: Encoded, n_rows: int) -> None:
        numbers = sum(isinstance(column, Numeric) and not column.is_flag for column in columns)
        choices = KNOTS[1:] if n_rows < SHORT_TABLE else KNOTS
        hinges, steps = next(knots for knots in choices if 2 * sum(knots) * numbers <= MAX_PIECES)
        self.entries: list[Entry] = []
        for column in columns:
            if isinstance(column, Factor):
                self.entries += _factor_entries(column)
            else:
                self.entries += _numeric_entries(column, table[column.name], hinges, steps)

        self.mains = [at for at, e in enumerate(self.entries) if e.kind == "main" and e.alone]
        self.piece_weights = [RIVALS[entry.kind] ** GAMMA for entry in self.entries]
        mains = max(len(self.mains), 1)
        products = np.cumsum([float(comb(mains, order)) for order in range(1, MAX_ORDER + 1)])
        self.order_weights = [1.0, *((products / mains) ** GAMMA).tolist()]

    def weight(self, product: Product) -> float:
        """The number of terms as simple as this one, over the number of main effects, ^ GAMMA."""
        return self.order_weights[len(product)] * prod(self.piece_weights[at] for at in product)

    def kind(self, product: Product) -> str:
        order = len(product) - 1
        return f"interaction{order}" if order else self.entries[product[0]].kind

    def term(self, product: Product) -> Term:
        return Term(self.kind(product), tuple(self.entries[at].piece for at in product))

    def matrix(
        self, products: Sequence[Product], table: Encoded, n_rows: int, dtype: type = float
    ) -> np.ndarray:
        """The products' values, terms by rows."""
        matrix: np.ndarray = np.ones((len(products), n_rows), dtype)
        users: dict[int, list[int]] = {}
        for row, product in enumerate(products):
            for at in product:
                users.setdefault(at, []).append(row)
        for at, rows in sorted(users.items()):
            piece = self.entries[at].piece
            values = piece.values(table[piece.column])
            for row in rows:
                matrix[row] *= values
        return matrix
