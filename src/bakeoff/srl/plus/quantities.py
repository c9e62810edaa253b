"""The ratios, differences and distances that a table's columns allow.

There are too many to give each its pieces. So each is first cut into a few even bins for a rough
score, and only those that a search adopts become variables.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np

from bakeoff.srl.plus import candidates, knots, meanings
from bakeoff.srl.plus.constraints import Constraints
from bakeoff.srl.plus.products import BINS, Binned, Variable
from bakeoff.srl.terms.columns import Encoded, Numeric
from bakeoff.srl.terms.pieces.base import Piece
from bakeoff.srl.terms.pieces.difference import Difference
from bakeoff.srl.terms.pieces.distance import Distance
from bakeoff.srl.terms.pieces.ratio import Ratio

ROUGH_BINS = 20
LEAST_KNOTS = 4  # a column with fewer is more likely a code than an amount
MOST_ZEROS = 0.05  # as a share of a denominator's rows
# Most ratios that mean something take out a size that both amounts share, as rooms per household
# does. That of two amounts which are less correlated than this needs more evidence: half as
# much more if they are in like units.
RELATED = 0.4
UNRELATED_COST = 30.0
CONSTANT = 1e-9  # a quantity that varies less than this, for its size, is only rounding
PLACES = 150  # at most, from which distances are measured
MAP_CELLS = 40  # places are on a grid of about this many lines each way


def _rough_shapes() -> np.ndarray:
    """A line, hinges and wide ramps over even bins."""
    bins = np.arange(BINS, dtype=np.float32)
    ends = [*range(0, ROUGH_BINS - 1, 2), ROUGH_BINS - 1]
    spans = [(low, high) for low, high in combinations(ends, 2) if high - low > 2]
    return np.array([bins.clip(low, high) - low for low, high in spans])


ROUGH_SHAPES = _rough_shapes()


def _rough(values: np.ndarray) -> Binned:
    """Cut values into even bins, within 2.5 sds of their mean."""
    standardised = (values - values.mean()) / (values.std() + 1e-300)
    codes = (ROUGH_BINS * (0.5 + standardised / 5)).clip(0, ROUGH_BINS - 1).astype(np.uint8)
    return Binned(codes, ROUGH_SHAPES, np.zeros(len(ROUGH_SHAPES)))


def _logarithm(amounts: np.ndarray) -> np.ndarray:
    return np.log(amounts + amounts.mean() / 50 + 1e-300)


@dataclass(eq=False)
class Quantity:
    """A number that is derived from two columns, and may become a variable."""

    piece: Piece
    inputs: tuple[Variable, Variable]
    rough: Binned
    cost: float  # of choosing it, beyond that of choosing a column

    def resembles(self, other: "Quantity") -> bool:
        """Whether the two say much the same."""
        return bool(np.corrcoef(self.rough.codes, other.rough.codes)[0, 1] > 0.9)


class Quantities:
    """Makes each quantity of a table once, when a search first asks for it."""

    def __init__(self, variables: list[Variable], table: Encoded, constraints: Constraints) -> None:
        self._table = table
        self._constraints = constraints
        self._names = {
            variable: variable.source.name
            for variable in variables
            if isinstance(variable.source, Numeric) and len(variable.edges) >= LEAST_KNOTS
            if constraints.max_columns > 1
        }
        self._amounts = {
            v for v, name in self._names.items() if meanings.is_amount(name, table[name])
        }
        self._of_pair: dict[tuple[Variable, Variable], list[Quantity]] = {}
        self._variables: dict[Quantity, Variable] = {}

    def among(self, variables: list[Variable]) -> list[Quantity]:
        """The ratios and differences of pairs of some variables, and all distances."""
        numbers = sorted(filter(self._names.__contains__, variables), key=lambda v: v.positions)
        found = []
        for pair in combinations(numbers, 2):
            if pair not in self._of_pair:
                self._of_pair.setdefault(pair, [*self._ratio(*pair), *self._difference(*pair)])
            found += self._of_pair[pair]
        return found + self._distances

    def variable(self, quantity: Quantity) -> Variable:
        """A quantity with all its pieces."""
        if quantity not in self._variables:
            positions = tuple(sorted(each.positions[0] for each in quantity.inputs))
            variable = candidates.of_quantity(
                quantity.piece, positions, self._table, self._constraints
            )
            variable.cost = quantity.cost
            self._variables.setdefault(quantity, variable)  # another thread may have been first
        return self._variables[quantity]

    def counts(self) -> Counter[str]:
        """At most how many quantities there are of each kind."""
        return Counter(
            ratio=comb(len(self._amounts), 2),
            difference=sum(q.piece.kind == "difference" for p in self._of_pair.values() for q in p),
            distance=len(self._distances),
        )

    def _ratio(self, first: Variable, second: Variable) -> list[Quantity]:
        """Two amounts' ratio, whichever way up it varies the less for its size."""
        ways_up = []
        for above, below in ((first, second), (second, first)):
            if above in self._amounts and below in self._least:
                ratio = Ratio(self._names[above], self._names[below], self._least[below])
                values = ratio.evaluate(self._table)
                ways_up.append((values.std() / values.mean(), ratio, values))
        if not ways_up:
            return []
        variation, ratio, values = min(ways_up, key=lambda way: way[0])
        cost = candidates.cost_of(2 * len(self._amounts))
        if np.corrcoef(first.binned.codes, second.binned.codes)[0, 1] < RELATED:
            has_no_unit = meanings.name_one_unit((ratio.numerator, ratio.denominator))
            cost += UNRELATED_COST / 2 if has_no_unit else UNRELATED_COST
        quantity = Quantity(ratio, (first, second), _rough(_logarithm(values)), cost)
        return [quantity] if variation > CONSTANT else []

    @cached_property
    def _least(self) -> dict[Variable, float]:
        """For each amount that is seldom 0, a round number near the low end of its other values."""
        least = {}
        for variable in self._amounts:
            values = self._table[self._names[variable]]
            if (values == 0).mean() <= MOST_ZEROS:
                low = float(np.quantile(values[values > 0], 0.002, method="lower"))
                least[variable] = knots.roundest(low / 2, low, low)
        return least

    def _difference(self, first: Variable, second: Variable) -> list[Quantity]:
        """The larger less the smaller of two columns in like units."""
        larger, smaller = sorted(
            (self._names[first], self._names[second]), key=lambda name: -self._table[name].mean()
        )
        values = self._table[larger], self._table[smaller]
        if not meanings.in_like_units((larger, smaller), *values):
            return []
        gaps = values[0] - values[1]
        cost = candidates.cost_of(2)
        quantity = Quantity(Difference(larger, smaller), (first, second), _rough(gaps), cost)
        return [quantity] if gaps.std() > CONSTANT * values[0].std() else []

    @cached_property
    def _distances(self) -> list[Quantity]:
        """From round places among the rows, if there is one latitude and one longitude."""
        named = self._names.items()
        north = [v for v, name in named if meanings.is_latitude(name, self._table[name])]
        east = [v for v, name in named if meanings.is_longitude(name, self._table[name])]
        if len(north) != 1 or len(east) != 1 or north == east:
            return []
        latitude, longitude = self._names[north[0]], self._names[east[0]]
        if self._constraints.monotone.keys() & {latitude, longitude}:
            return []
        found = []
        for place in _places(self._table[latitude], self._table[longitude]):
            distance = Distance(latitude, longitude, *place)
            rough = _rough(_logarithm(distance.evaluate(self._table)))
            found.append(Quantity(distance, (north[0], east[0]), rough, candidates.cost_of(10)))
        return found


def _places(north: np.ndarray, east: np.ndarray) -> Iterator[tuple[float, float]]:
    """Points of a round grid that cover the rows, more closely where there are more of them."""
    points = np.column_stack([north, east])
    width = np.ptp(np.quantile(points, [0.01, 0.99], axis=0), axis=0).max() or np.ptp(north)
    step = knots.roundest(0.4 * width / MAP_CELLS, width / MAP_CELLS, 0.7 * width / MAP_CELLS)
    cells, counts = np.unique(np.round(points / step), axis=0, return_counts=True)
    gaps = np.full(len(cells), 1e6)  # squared, to the nearest place so far
    for _ in range(min(PLACES, len(cells))):
        cell = cells[np.argmax(counts * gaps)]
        gaps = np.minimum(gaps, ((cells - cell) ** 2).sum(axis=1))
        yield float(f"{cell[0] * step:.12g}"), float(f"{cell[1] * step:.12g}")
