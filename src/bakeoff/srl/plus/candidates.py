"""The candidate pieces of one variable. They come from its values alone, never from the outcome."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import comb, log
from typing import Any

import numpy as np

from bakeoff.srl.plus import knots
from bakeoff.srl.plus.constraints import Constraints
from bakeoff.srl.plus.knots import FEW_VALUES
from bakeoff.srl.plus.meanings import period_of
from bakeoff.srl.plus.products import BARRED, BINS, Binned, Candidate, Variable
from bakeoff.srl.terms.columns import Encoded, Factor, Numeric, enough_rows
from bakeoff.srl.terms.encoding import observed
from bakeoff.srl.terms.expressions import blank_key
from bakeoff.srl.terms.pieces.base import Clipped, Piece, Source
from bakeoff.srl.terms.pieces.cycle import Cycle
from bakeoff.srl.terms.pieces.levels import Level, Levels, LevelSign, NotLevel
from bakeoff.srl.terms.pieces.numbers import (
    Blank,
    Code,
    Hinge,
    Power,
    Ramp,
    RelativeLog,
    Root,
    Step,
    StepSign,
)
from bakeoff.srl.terms.rounding import round_quantiles

# About how many really different pieces of a kind compete to fit one column's noise.
RIVALS = {"log": 2, "root": 2, "power2": 3, "cycle": 4, "hinge": 8, "ramp": 24, "step": 40}
FINEST_GRID_RIVALS = 3  # times as many
CLIFF_EVIDENCE = 4.0  # the chi-square by which a jump must beat the best smooth shape
NARROWEST_RAMP = 0.15  # of the rows, and half an sd: a narrower one is a cliff in disguise
FEW_LEVELS = 10  # a factor with more has a lookup table instead of sets of levels
MAX_SINGLE_LEVELS = 30
ROWS_FOR_GRID = (0, 300, 1000)  # finer grids of knots need more rows


def cost_of(rivals: float) -> float:
    """About the chi-square that luck gives the best of so many rivals."""
    return 2 * log(rivals)


def of_factor(column: Factor, position: int, table: Encoded, constraints: Constraints) -> Variable:
    """A factor's levels, and sets of them."""
    cells = table[column.name].astype(int)
    is_required = column.name in constraints.always
    every_level = list(range(len(column.labels)))
    common = _common_levels(column, cells)
    singles = every_level if is_required else common
    if len(every_level) == 2:
        found = list(_two_levels(column, is_required)) if len(singles) == 2 else []
    elif column.name in constraints.monotone:
        found = list(_ladder(column))
    else:
        found = list(_levels(column, singles))
        if not is_required and len(column.levels) <= FEW_LEVELS:
            found += _sets(column)
    in_own_bins = common if len(column.levels) > FEW_LEVELS else every_level
    bin_of = np.full(len(column.levels) + 1, len(in_own_bins))
    bin_of[in_own_bins] = range(len(in_own_bins))
    return _variable(column, (position,), found, bin_of[cells], cells, table, constraints)


def of_number(
    column: Numeric, position: int, table: Encoded, constraints: Constraints, max_grids: int
) -> Variable:
    """A numeric column's line, curves and steps."""
    cells = table[column.name]
    ordered = np.sort(observed(table, column.name))
    cuts = knots.knots(ordered, _grids(len(ordered), max_grids))
    line = trend = None
    if ((ordered == ordered[0]) | (ordered == ordered[-1])).all():
        found = list(_two_values(column, ordered[0], ordered[-1]))
    else:
        extent = column.low, column.high
        bounds = knots.curve_bounds(ordered, extent)
        clipped = Clipped(column.name, *bounds)
        filled = column.typical if column.has_blanks else None
        found = _shapes(clipped, column.name, ordered.clip(*bounds), cuts, filled)
        line = found[0]
        assert isinstance(line.piece, Power)
        further = Clipped(column.name, *knots.trend_bounds(column, bounds))
        trend = Candidate(replace(line.piece, source=further), "main")
        if bounds == extent:
            line.same_as = trend
        found = [trend, *found, *_cycles(column.name, ordered)]
    codes = np.searchsorted(list(cuts), cells)
    variable = _variable(column, (position,), found, codes, cells, table, constraints)
    variable.edges = tuple(cuts)
    variable.line = line
    variable.trend = trend
    return variable


def of_quantity(
    quantity: Piece, positions: tuple[int, ...], table: Encoded, constraints: Constraints
) -> Variable:
    """A ratio's, a difference's or a distance's line, curves and steps. All are clipped."""
    cells = quantity.evaluate(table)
    ordered = np.sort(cells)
    low, high = round_quantiles(ordered, np.array([0.0, 1.0]))
    bounds = knots.curve_bounds(ordered, (low, high))
    clipped = Clipped(quantity, *bounds)
    cuts = knots.knots(ordered, _grids(len(ordered), 2))
    found = _shapes(clipped, clipped, ordered.clip(*bounds), cuts)
    codes = np.searchsorted(list(cuts), cells)
    variable = _variable(quantity, positions, found, codes, cells, table, constraints)
    variable.edges = tuple(cuts)
    variable.line = found[0]
    return variable


def _grids(n_rows: int, most: int) -> int:
    return min(sum(n_rows >= rows for rows in ROWS_FOR_GRID), most)


def _variable(
    source: Numeric | Factor | Piece,
    positions: tuple[int, ...],
    found: list[Candidate],
    codes: np.ndarray,
    cells: np.ndarray,
    table: Encoded,
    constraints: Constraints,
) -> Variable:
    """Add any blank's indicator, leave out what the user forbids, and bin the rest."""
    keys: list[Any] = list(source.columns) if isinstance(source, Piece) else [source.name]
    if not isinstance(source, Piece) and source.has_blanks:
        found.append(Candidate(Blank(source.name), "main"))
        keys.append(blank_key(source.name))
        codes = np.where(table[keys[-1]], BINS - 1, codes)
    if not constraints.steps:
        found = [candidate for candidate in found if candidate.kind != "step"]
    if constraints.monotone.keys() & keys:
        found = [candidate for candidate in found if None not in constraints.signs(candidate.piece)]
    found.sort(key=lambda candidate: not candidate.coarse)

    typical_rows = _typical_rows(codes, cells)
    shapes = _evaluate(found, {key: table[key][typical_rows] for key in keys})
    costs = np.array([candidate.cost for candidate in found])
    n_coarse = sum(candidate.coarse for candidate in found)
    variable = Variable(
        source, positions, found, Binned(codes.astype(np.uint8), shapes, costs), n_coarse
    )
    for index, candidate in enumerate(found):
        candidate.variable = variable
        candidate.index = index
        if type(candidate.piece) in (LevelSign, StepSign):
            variable.sign = candidate
            costs[index] = BARRED  # signs are proposed only in products of signs
        elif candidate.kind == "levels":
            costs[index] = BARRED  # until a search has ordered the levels
    return variable


def _typical_rows(codes: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """For each bin, a row that is nearest to the bin's mean. An empty bin gets the first row."""
    means = np.bincount(codes, cells, BINS) / np.maximum(np.bincount(codes, minlength=BINS), 1)
    gaps = np.abs(cells - means[codes])
    least = np.full(BINS, np.inf)
    np.minimum.at(least, codes, gaps)
    nearest = np.flatnonzero(gaps == least[codes])
    rows = np.zeros(BINS, int)
    rows[codes[nearest]] = nearest
    return rows


def _evaluate(candidates: list[Candidate], bins: Encoded) -> np.ndarray:
    """Candidates by bins. Pieces that differ only in their knots are evaluated as one."""
    shapes = np.zeros((len(candidates), BINS), np.float32)
    batches: dict[tuple[type, Any], list[tuple[Any, ...]]] = defaultdict(list)
    for index, candidate in enumerate(candidates):
        piece = candidate.piece
        if type(piece) is Ramp:
            batches[Ramp, piece.rising].append((index, piece.low, piece.high))
        elif type(piece) is Hinge or type(piece) is Step:
            batches[type(piece), piece.label].append((index, piece.knot))
        else:
            shapes[index] = piece.evaluate(bins)
    for (kind, _), batch in batches.items():
        indices, *numbers = np.array(batch).T
        fields = ("low", "high") if kind is Ramp else ("knot",)
        as_arrays = {name: each[:, None] for name, each in zip(fields, numbers, strict=True)}
        together = replace(candidates[batch[0][0]].piece, **as_arrays)
        shapes[indices.astype(int)] = together.evaluate(bins)
    return shapes


def _two_values(column: Numeric, low: float, high: float) -> Iterator[Candidate]:
    gap = high - low
    middle = knots.roundest(low + gap / 4, high - gap / 4, low + gap / 2)
    clipped = Clipped(column.name, column.low, column.high)
    line = Candidate(Power(clipped, column.low, column.high - column.low), "main")
    line.never_negative = True
    yield line
    yield Candidate(Step(column.name, "<=", middle), "step", same_as=line)
    yield Candidate(StepSign(column.name, middle), "step", cost_of(1.5), line)


def _shapes(
    clipped: Clipped,
    free: Source,
    ordered: np.ndarray,
    cuts: dict[float, int],
    filled: float | None = None,
) -> list[Candidate]:
    """A number's pieces, the straight line first. Those that level off read it as `free`."""
    low, high = clipped.low, clipped.high
    sd = float(ordered.std()) or 1.0
    centre = knots.centre(ordered)
    origin = 0.0 if 0 <= low < high - low else low
    line = Candidate(Power(clipped, centre, sd), "main")
    found = [
        line,
        Candidate(Power(clipped, origin, sd), "main", cost_of(1.5), line, never_negative=True),
        Candidate(Hinge(clipped, "below", high, sd), "hinge", cost_of(2), line),
    ]
    values = np.unique(ordered)
    if len(values) > 4:  # fewer values read better as levels
        square = Power(clipped, centre, sd, 2)
        found.append(Candidate(square, "power2", cost_of(RIVALS["power2"]), coarse=False))
    if origin == 0 and knots.is_skewed(ordered):
        shift = 0.0 if low > 0 else float(f"{values[values > 0][0]:.1g}")
        typical = float(f"{np.median(ordered) + shift:.1g}")
        found.append(Candidate(RelativeLog(clipped, shift, typical), "log", cost_of(RIVALS["log"])))
        found.append(Candidate(Root(clipped, sd), "root", cost_of(RIVALS["root"])))
    inside = {knot: grid for knot, grid in cuts.items() if low <= knot < high}
    found += _bends(clipped, free, ordered, inside, sd)
    found += _steps(free, ordered, values, inside, filled)
    return found


def _bends(
    clipped: Clipped, free: Source, ordered: np.ndarray, cuts: dict[float, int], sd: float
) -> Iterator[Candidate]:
    """Hinges, each with the ramp that is 0 at its far end; and ramps between two knots."""
    inner = [knot for knot in cuts if knot > ordered[0]]
    for knot in inner:
        rivals = min(RIVALS["hinge"], len(cuts) + 1)
        if cuts[knot] == 2:
            rivals *= FINEST_GRID_RIVALS
        coarse = cuts[knot] == 0
        above = Candidate(Hinge(clipped, "above", knot, sd), "hinge", cost_of(rivals), None, coarse)
        below = Candidate(Hinge(clipped, "below", knot, sd), "hinge", cost_of(rivals), None, coarse)
        above.opposite = below
        below.opposite = above
        cost = cost_of(1.5 * rivals)
        yield above
        yield Candidate(Ramp(free, False, knot, clipped.high, sd), "ramp", cost, above, coarse)
        yield below
        yield Candidate(Ramp(free, True, clipped.low, knot, sd), "ramp", cost, below, coarse)

    grids = 2 if isinstance(free, str) else 1  # a search makes many quantities, and uses few
    ends = [knot for knot in inner if cuts[knot] < grids]
    under = dict(zip(ends, np.searchsorted(ordered, ends).tolist(), strict=True))
    up_to = dict(zip(ends, np.searchsorted(ordered, ends, "right").tolist(), strict=True))
    cost = cost_of(RIVALS["ramp"])
    for low, high in combinations(ends, 2):
        if up_to[high] - under[low] >= NARROWEST_RAMP * len(ordered) and high - low > sd / 2:
            rising = Candidate(Ramp(free, True, low, high, sd), "ramp", cost, coarse=False)
            yield rising
            yield Candidate(Ramp(free, False, low, high, sd), "ramp", cost, rising, coarse=False)


def _steps(
    source: Source,
    ordered: np.ndarray,
    values: np.ndarray,
    cuts: dict[float, int],
    filled: float | None,
) -> Iterator[Candidate]:
    """Steps at the knots; and for a few whole numbers, each of them as a code."""
    is_cliff = len(values) > FEW_VALUES
    near = len(ordered) / 50  # in rows
    for knot, grid in cuts.items():
        if not is_cliff:
            cost = cost_of(2 * len(cuts))
        elif filled is not None and np.ptp(ordered.searchsorted([knot, filled])) < near:
            continue  # a step at the value that fills blanks would stand in for blankness
        else:
            rivals = RIVALS["step"] * (FINEST_GRID_RIVALS if grid == 2 else 1)
            cost = cost_of(rivals) + CLIFF_EVIDENCE
        above = Candidate(Step(source, ">", knot), "step", cost, None, grid == 0, is_cliff=is_cliff)
        yield above
        yield Candidate(Step(source, "<=", knot), "step", cost, above, grid == 0, is_cliff=is_cliff)
    if len(values) <= FEW_LEVELS and (values % 1 == 0).all():
        for code in values[1:-1].tolist():  # steps single out the lowest and the highest
            equal = Candidate(Code(source, "==", code), "step", cost_of(2 * len(values)))
            yield equal
            yield Candidate(Code(source, "!=", code), "step", equal.cost, equal)


def _cycles(name: str, ordered: np.ndarray) -> Iterator[Candidate]:
    """Waves with one peak in a period, and with two. A negative coefficient makes it a trough."""
    period = period_of(name, ordered)
    if period is None:
        return
    step = 15.0 if period > 100 else 0.5
    for length in (period, period / 2):
        for peak in np.arange(step, length / 2 + step, step).tolist():
            yield Candidate(Cycle(name, length, peak), "cycle", cost_of(RIVALS["cycle"]))


def _common_levels(column: Factor, cells: np.ndarray) -> list[int]:
    """The positions of the levels that may have a term of their own."""
    counts = np.bincount(cells, minlength=len(column.labels))
    if len(column.levels) > FEW_LEVELS:
        counts = counts[: len(column.levels)]  # naming the pooled level would list all the others
    commonest = np.argsort(-counts, kind="stable")[:MAX_SINGLE_LEVELS]
    return sorted(commonest[counts[commonest] >= enough_rows(len(cells))].tolist())


def _two_levels(column: Factor, is_required: bool) -> Iterator[Candidate]:
    named = 1 if is_required else 1 - column.typical  # a new level then counts as the commoner
    level = Candidate(Level.of(column, named), "main")
    yield level
    yield Candidate(Level.of(column, 1 - named), "main", same_as=level)
    yield Candidate(LevelSign(column.name, column.levels[0]), "main", cost_of(1.5), level)


def _levels(column: Factor, positions: list[int]) -> Iterator[Candidate]:
    for at in positions if column.levels else []:
        level = Candidate(Level.of(column, at), "main", cost_of(len(column.labels) / 2))
        yield level
        if at < len(column.levels):
            yield Candidate(NotLevel(column.name, at, column.levels[at]), "main", level.cost, level)


def _ladder(column: Factor) -> Iterator[Candidate]:
    """The sets of an ordered factor's higher levels, and of its lower ones."""

    def marking(positions: range) -> Piece:
        levels = tuple(column.levels[at] for at in positions)
        if len(levels) == 1:
            return Level.of(column, positions[0])
        return Levels(column.name, "in", tuple(positions), levels)

    size = len(column.levels)
    for cut in range(1, size):
        higher = Candidate(marking(range(cut, size)), "main", cost_of(size / 2))
        yield higher
        yield Candidate(marking(range(cut)), "main", higher.cost, higher)


def _sets(column: Factor) -> Iterator[Candidate]:
    size = len(column.labels)
    for count in range(2, size // 2 + 1):
        cost = cost_of(comb(size, count))
        for positions in combinations(range(len(column.levels)), count):
            levels = tuple(column.levels[at] for at in positions)
            inside = Levels(column.name, "in", positions, levels)
            candidate = Candidate(inside, "levels", cost, coarse=size <= 5)
            yield candidate
            yield Candidate(replace(inside, label="not in"), "levels", cost, candidate, size <= 5)
