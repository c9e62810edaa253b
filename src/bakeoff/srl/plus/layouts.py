"""Which tables are worth fitting to a draft's residual, and where their numbers are cut."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np

from bakeoff.srl.plus import knots, tables
from bakeoff.srl.plus.candidates import FEW_LEVELS
from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.irls import least_squares
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Layout, Variable
from bakeoff.srl.terms.columns import ENOUGH_ROWS, Factor
from bakeoff.srl.terms.pieces.base import Piece
from bakeoff.srl.terms.pieces.table import Table

MAX_CELLS = 100
ROWS_PER_CELL = 10  # on average, at least
MAX_VALUES = 400  # of a number that has a table to itself
ROUGH_BANDS = 6  # of a number, when pairs are screened
CROWDED = 5  # terms of one pair of columns
PROPOSALS = 2  # of each kind in a round
# As chi-squares: what a table must promise beyond luck to be fitted, what an edge between two bands
# costs, and what one value of a number must show to count as standing out.
LEAST_EVIDENCE = 25.0
EDGE_COST = 6.0
STANDS_OUT = 9.0
NEIGHBOURS = 0.7  # the prior correlation of adjacent bands of a two-way table


class Axis:
    """A column as one side of a table: a factor's levels, or a number's bins between `edges`."""

    def __init__(self, problem: Problem, variable: Variable, edges: Sequence[float]) -> None:
        column = variable.source
        cells = problem.table[column.name]
        self.variable = variable
        self.levels = tuple(column.levels) if isinstance(column, Factor) else ()
        self.edges = edges
        self.size = 1 + len(self.levels) + len(edges)
        self.least = self.size if self.levels else 2  # of the places that it takes in a table
        self.codes = cells.astype(int) if self.levels else np.searchsorted(edges, cells)
        self.rough_codes = self.codes
        if len(edges) >= ROUGH_BANDS:
            counts = np.bincount(self.codes, minlength=self.size)
            shares = (np.cumsum(counts) - counts / 2) / (len(cells) + 1)
            self.rough_codes = (ROUGH_BANDS * shares).astype(int)[self.codes]


def _each_value(problem: Problem, variable: Variable) -> Axis | None:
    """An axis with a bin for each value, if a number has many values and they recur."""
    if variable.line is None:
        return None
    values = np.unique(problem.table[variable.source.name])
    if not FEW_LEVELS < len(values) <= min(MAX_VALUES, problem.n_rows / ENOUGH_ROWS):
        return None
    gaps = zip(values[:-1].tolist(), np.diff(values).tolist(), strict=True)
    return Axis(problem, variable, [knots.roundest(low, low + gap / 4, low) for low, gap in gaps])


def propose(problem: Problem, draft: Draft, variables: list[Variable]) -> list[Layout]:
    """The tables of some columns that would best explain a draft's residual, if any would."""
    constraints = problem.vocabulary.constraints
    residual = draft.working - draft.eta

    def chi_squares(cells: np.ndarray, slope: Any = 1.0) -> np.ndarray:
        """Of each cell's effect. It is less where a cell's own rows disagree."""
        weight = draft.weight * slope
        scores = np.bincount(cells, weight * residual)
        variances = np.bincount(cells, weight * slope) + 1e-300
        disagreement = weight * (residual - slope * (scores / variances)[cells])
        found = scores**2 / np.maximum(variances, np.bincount(cells, disagreement**2))
        return found[np.bincount(cells) >= ENOUGH_ROWS]

    def one_way(axis: Axis) -> float:
        return np.maximum(chi_squares(axis.codes) - STANDS_OUT, 0).sum()

    def two_way(first: Axis, second: Axis) -> float:
        return (chi_squares(first.rough_codes * second.size + second.rough_codes) - 2).sum()

    def slopes(factor: Axis, number: Axis) -> float:
        assert number.variable.line
        return (chi_squares(factor.codes, problem.piece(number.variable.line)) - 2).sum()

    def is_crowded(*axes: Axis) -> bool:
        """Whether the draft has their table, or so many of their terms that one is shorter."""
        positions = {axis.variable.positions[0] for axis in axes}
        kinds = [product.kind for product in draft.products if product.positions == positions]
        return "table" in kinds or (len(axes) > 1 and len(kinds) >= CROWDED)

    def best(evidence: Callable[..., float], choices: list[Any]) -> list[Any]:
        scored = sorted(((evidence(*axes), axes) for axes in choices), key=lambda pair: -pair[0])
        promising = [axes for score, axes in scored[:PROPOSALS] if score > LEAST_EVIDENCE]
        return promising + [axes for axes in choices if is_crowded(*axes) and axes not in promising]

    free = [v for v in variables if v.source.name not in constraints.monotone and v.n_coarse > 1]
    axes = [Axis(problem, variable, variable.edges) for variable in free]
    by_value = [_each_value(problem, variable) for variable in free if constraints.steps]
    found = [_one_way(problem, draft, *a) for a in best(one_way, [(a,) for a in by_value if a])]
    if constraints.max_columns > 1:
        sides = [axis for axis in axes if constraints.steps or axis.levels]
        pairs = [(a, b) for a, b in combinations(sides, 2) if a.least * b.least <= MAX_CELLS]
        found += [_two_way(problem, draft, *pair) for pair in best(two_way, pairs)]
        factors = [axis for axis in axes if 2 < len(axis.levels) < MAX_CELLS]
        pairs = [(factor, axis) for factor in factors for axis in axes if axis.variable.line]
        found += [_slopes(problem, *pair) for pair in best(slopes, pairs)]
    return [layout for layout in found if layout]


def _prior_root(size: int, correlation: float) -> np.ndarray:
    """A root of the prior covariance along an axis: half is common to all its entries."""
    gaps = np.abs(np.subtract.outer(range(size), range(size)))
    return np.linalg.cholesky((1 + correlation**gaps) / 2)


def _slopes(problem: Problem, factor: Axis, number: Axis) -> Layout:
    """A slope for each level. A rare or a new level gets about the mean slope."""
    assert isinstance(factor.variable.source, Factor)
    cells, with_entries = tables.by_level(problem, factor.variable.source)
    variables = factor.variable, number.variable
    root = _prior_root(factor.size, 0)
    return Layout("slopes", variables, cells, root, with_entries, slope_of=number.variable.line)


def _table(axes: Sequence[Axis], starts: list[list[int]], correlation: float) -> Layout:
    """The layout of a table whose bands begin at `starts` among each axis's bins."""
    sizes = [len(each) for each in starts]
    bands = []
    edges = []
    roots = []
    for axis, its_starts in zip(axes, starts, strict=True):
        bands.append(np.searchsorted(its_starts, axis.codes, "right") - 1)
        edges.append(() if axis.levels else tuple(axis.edges[at - 1] for at in its_starts[1:]))
        roots.append(_prior_root(len(its_starts), 0 if axis.levels else correlation))

    def with_entries(entries: np.ndarray) -> Piece:
        names = tuple(axis.variable.source.name for axis in axes)
        levels = tuple(axis.levels for axis in axes)
        return Table(names, levels, tuple(edges), tuple(entries.tolist()))

    return Layout(
        kind="table",
        variables=tuple(axis.variable for axis in axes),
        cells=np.ravel_multi_index(bands, sizes),
        prior_root=reduce(np.kron, roots),
        with_entries=with_entries,
        cost=EDGE_COST * sum(map(len, edges)),
    )


def _binned(problem: Problem, draft: Draft, axes: Sequence[Axis]) -> np.ndarray:
    """By bin, the weighted sum of what the other terms leave; the sum of weights; and the rows."""
    others = tables.apart_from(problem, draft, [axis.variable for axis in axes])
    sizes = [axis.size for axis in axes]
    cells = np.ravel_multi_index([axis.codes for axis in axes], sizes)
    places = [0, *(j + 1 for j in others)]
    beta = least_squares(draft.design.matrix, draft.weight, draft.working)
    left = draft.working - beta[places] @ draft.design.matrix[places]
    summed = draft.weight * left, draft.weight, None
    totals = np.array([np.bincount(cells, each, np.prod(sizes)) for each in summed])
    totals[1] += draft.weight.mean() / 20  # so that an empty bin has a mean of 0
    return totals.reshape(3, *sizes)


def _one_way(problem: Problem, draft: Draft, axis: Axis) -> Layout | None:
    """The best bands of one number, by dynamic programming. A band may be a single value."""
    sums, weights, rows = np.pad(_binned(problem, draft, [axis]).cumsum(axis=1), [(0, 0), (1, 0)])
    merits = np.zeros(axis.size + 1)  # of the best bands of so many bins
    last_starts = np.zeros(axis.size + 1, int)
    for end in range(1, axis.size + 1):
        gains = (sums[end] - sums[:end]) ** 2 / (weights[end] - weights[:end])
        options = np.where(rows[end] - rows[:end] >= ENOUGH_ROWS, merits[:end] + gains, -np.inf)
        last_starts[end] = options.argmax()
        merits[end] = options.max() - 2 * EDGE_COST
    starts = [int(last_starts[-1])]
    while starts[0]:
        starts.insert(0, int(last_starts[starts[0]]))
    return _table([axis], [starts], 0) if 3 < len(starts) <= MAX_CELLS else None


def _two_way(problem: Problem, draft: Draft, first: Axis, second: Axis) -> Layout | None:
    """Split the bands of a pair's numbers one at a time, while that pays. Then move each edge."""
    axes = sorted([first, second], key=lambda axis: -len(axis.levels))  # a line for each level
    totals = _binned(problem, draft, axes)[:2]
    grids = list(enumerate([totals, totals.transpose(0, 2, 1)]))
    starts = [list(range(axis.size)) if axis.levels else [0] for axis in axes]
    most = min(MAX_CELLS, problem.n_rows // ROWS_PER_CELL)
    while True:
        options = []
        for side, grid in grids:
            along, across = starts[side], starts[1 - side]
            if len(along) < axes[side].size and (len(along) + 1) * len(across) <= most:
                gain, start = _best_split(np.add.reduceat(grid, across, axis=2), along)
                options.append(((gain - EDGE_COST) / len(across), side, start))
        if not options or max(options)[0] < 2:  # a new cell must gain twice what luck would
            break
        _, side, start = max(options)
        starts[side] = sorted([*starts[side], start])
    for side, grid in grids:
        merged = np.add.reduceat(grid, starts[1 - side], axis=2)
        for start in () if axes[side].levels else starts[side][1:]:
            rest = [each for each in starts[side] if each != start]
            starts[side] = sorted([*rest, _best_split(merged, rest)[1]])
    is_two_way = min(map(len, starts)) > 1 and len(starts[0]) * len(starts[1]) <= most
    return _table(axes, starts, NEIGHBOURS) if is_two_way else None


def _best_split(grid: np.ndarray, starts: list[int]) -> tuple[float, int]:
    """The largest gain from a new band at one of a grid's rows, and that row.

    The grid has the sums and then the weights, each by rows and columns.
    """
    n_rows = grid.shape[1]
    totals = np.concatenate([0 * grid[:, :1], grid.cumsum(axis=1)], axis=1)
    ends = np.array([*starts, n_rows])
    splits = np.array([row for row in range(n_rows) if row not in starts])
    following = np.searchsorted(ends, splits)
    below = totals[:, splits] - totals[:, ends[following - 1]]
    above = totals[:, ends[following]] - totals[:, splits]
    gaps = below[0] / below[1] - above[0] / above[1]
    gains = (gaps**2 / (1 / below[1] + 1 / above[1])).sum(axis=1)
    return float(gains.max()), int(splits[gains.argmax()])
