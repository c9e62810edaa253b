"""What the search handles: variables, their candidate pieces, and products of those."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bakeoff.srl.terms.columns import Column
from bakeoff.srl.terms.pieces.base import Piece

BINS = 64  # the last is for blanks
BARRED = 1e30  # the cost of a piece that a scan may not propose
TABLE_KINDS = ("lookup", "slopes", "table")  # of the terms that have fitted entries


@dataclass(eq=False, slots=True)
class Candidate:
    """A piece that a term may use."""

    piece: Piece
    kind: str  # of a term that is this piece alone
    cost: float = 0.0  # the chi-square that luck gives the best of its rivals in one variable
    same_as: "Candidate | None" = None  # one that says the same when it is alone in a term
    coarse: bool = True  # whether it is tried in new products, and not only to improve old ones
    never_negative: bool = False  # within its range, even if the piece cannot tell
    is_cliff: bool = False  # whether it jumps, along a number of many values
    opposite: "Candidate | None" = None  # the hinge on the other side of its knot
    variable: "Variable" = field(init=False)
    index: int = field(init=False)  # among its variable's candidates


class Binned(NamedTuple):
    """A variable cut at its knots, so that one histogram scores all its pieces."""

    codes: np.ndarray  # each row's bin
    shapes: np.ndarray  # pieces by bins
    costs: np.ndarray  # by piece


@dataclass(eq=False)
class Variable:
    """A column, or a quantity such as a ratio, with its candidates. The coarse ones come first."""

    source: Column | Piece
    positions: tuple[int, ...]  # of the columns that it reads, in the search's order
    candidates: list[Candidate]
    binned: Binned
    n_coarse: int
    edges: tuple[float, ...] = ()  # of a number's bins
    cost: float = 0.0  # of choosing a quantity, beyond that of choosing a column
    line: Candidate | None = None  # a number's straight line, clipped as its curves are
    trend: Candidate | None = None  # the same line, followed further. It stands alone.
    sign: Candidate | None = None  # +1 or -1, for a column of two values

    @property
    def has_long_tail(self) -> bool:
        """Whether its trend runs on in training rows where its other pieces are clipped."""
        return self.trend is not None and self.line is not None and self.line.same_as is None


@dataclass(frozen=True, eq=False)
class Layout:
    """A table whose entries are yet to be fitted, on one search's rows."""

    kind: str
    variables: tuple[Variable, ...]
    cells: np.ndarray  # each row's
    prior_root: np.ndarray  # cells by directions: a root of the entries' prior covariance
    with_entries: Callable[[np.ndarray], Piece]
    cost: float = 0.0  # of choosing its columns and cells
    slope_of: Candidate | None = None  # the line that its entries multiply


class Entries(NamedTuple):
    """A layout's fitted entries."""

    layout: Layout
    values: np.ndarray
    penalty: float  # the prior's, for these entries at a coefficient of 1
    cost: float  # of their freedom and of the layout, as a chi-square


@dataclass(frozen=True, eq=False)
class Product:
    """A term that the search may try. The vocabulary makes each once, so identity is equality."""

    parts: tuple[Candidate, ...]
    kind: str
    positions: frozenset[int]  # of the columns that it reads
    cost: float  # twice the log of the number of its rivals
    sign: int | None = 0  # that `monotone` asks of its coefficient: 0 for any, None for neither
    table: Entries | None = None

    @property
    def is_plain(self) -> bool:
        """Whether it is a straight line, a level, a blank or a factor's lookup, on its own."""
        return self.kind in ("main", "lookup")

    @property
    def is_trend(self) -> bool:
        """Whether it is a straight line that is followed beyond the training range."""
        return self.table is None and self.parts[0] is self.parts[0].variable.trend
