"""The pieces that one column offers, and how many rivals each has within that column."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from bakeoff.srl.plus import knots
from bakeoff.srl.plus.knots import FEW_VALUES, Bounds
from bakeoff.srl.terms.columns import Factor, Numeric, enough_rows
from bakeoff.srl.terms.pieces.base import Piece
from bakeoff.srl.terms.pieces.levels import Level, Levels, LevelSign, Lookup, NotLevel
from bakeoff.srl.terms.pieces.numbers import (
    Code,
    Hinge,
    Power,
    Ramp,
    RelativeLog,
    Root,
    Step,
    StepSign,
)

# About how many really different pieces of a kind compete to fit one column's noise.
RIVALS = {"main": 1, "log": 2, "root": 2, "power2": 3, "hinge": 8, "ramp": 24, "step": 40}
FINEST_GRID_RIVALS = 3
NARROWEST_RAMP = 0.15  # of the rows, and half an sd: a narrower one is a cliff in disguise
FEW_LEVELS = 10  # a factor with more has a lookup table instead of sets of levels
MAX_SINGLE_LEVELS = 30
SKEWED = 0.5


class Offer(NamedTuple):
    piece: Piece
    kind: str
    rivals: float
    bounds: Bounds | None = None  # what its number is held within
    mirror: bool = False  # alone, it says the same as the last offer before it that is no mirror
    coarse: bool = True  # whether it is tried in new products, and not only to improve old ones


def is_skewed(values: np.ndarray) -> bool:
    """Whether values that are never negative have a long upper tail."""
    return bool(
        values.min() >= 0 and ((values - values.mean()) ** 3).mean() > SKEWED * values.std() ** 3
    )


def two_valued(column: Numeric, low: float, high: float) -> Iterator[Offer]:
    name, gap = column.name, high - low
    middle = knots.roundest(low + gap / 4, high - gap / 4, low + gap / 2)
    yield Offer(
        Power(name, column.low, column.high - column.low), "main", 1, (column.low, column.high)
    )
    yield Offer(Step(name, "<=", middle), "step", 1, mirror=True)
    yield Offer(StepSign(name, middle), "step", 1.5, mirror=True)


def many_valued(column: Numeric, ordered: np.ndarray, cuts: dict[float, int]) -> Iterator[Offer]:
    """The first offer is the line that follows a trend, and the second its form in products."""
    low, high = held = knots.held_bounds(column, ordered)
    ordered = ordered.clip(low, high)
    name, sd, centre = column.name, float(ordered.std()), knots.centre(ordered)
    origin = 0.0 if 0 <= low < high - low else low
    line = Power(name, centre, sd)
    yield Offer(line, "main", 1, knots.trend_bounds(column, held))
    yield Offer(line, "main", 1, held, mirror=held == (column.low, column.high))
    yield Offer(Power(name, origin, sd), "main", 1.5, held, mirror=True)
    yield Offer(Hinge(name, "below", high, sd), "hinge", 2, held, mirror=True)
    if len(np.unique(ordered)) > 4:  # fewer values read better as levels
        yield Offer(Power(name, centre, sd, 2), "power2", RIVALS["power2"], held, coarse=False)
    if origin == 0 and is_skewed(ordered):
        shift = 0.0 if low > 0 else float(f"{ordered[ordered > 0][0]:.1g}")
        typical = float(f"{np.median(ordered) + shift:.1g}")
        yield Offer(RelativeLog(name, shift, typical), "log", RIVALS["log"], held)
        yield Offer(Root(name, sd), "root", RIVALS["root"], held)
    inside = {knot: grid for knot, grid in cuts.items() if low <= knot < high}
    yield from _bends(name, ordered, inside, held, sd)
    yield from _cliffs(column, ordered, inside)


def _bends(
    name: str, ordered: np.ndarray, cuts: dict[float, int], held: Bounds, sd: float
) -> Iterator[Offer]:
    inner = [knot for knot in cuts if knot > ordered[0]]
    for knot in inner:
        rivals = min(RIVALS["hinge"], len(cuts) + 1) * (
            FINEST_GRID_RIVALS if cuts[knot] == 2 else 1
        )
        coarse = cuts[knot] == 0
        for side, ramp in (
            ("above", Ramp(name, False, knot, held[1], sd)),
            ("below", Ramp(name, True, held[0], knot, sd)),
        ):
            yield Offer(Hinge(name, side, knot, sd), "hinge", rivals, held, coarse=coarse)
            yield Offer(ramp, "ramp", 1.5 * rivals, mirror=True, coarse=coarse)
    ends = [knot for knot in inner if cuts[knot] < 2]
    under = dict(zip(ends, np.searchsorted(ordered, ends).tolist(), strict=True))
    up_to = dict(zip(ends, np.searchsorted(ordered, ends, "right").tolist(), strict=True))
    for low, high in combinations(ends, 2):
        if up_to[high] - under[low] >= NARROWEST_RAMP * len(ordered) and high - low > sd / 2:
            for rising in (True, False):
                ramp = Ramp(name, rising, low, high, sd)
                yield Offer(ramp, "ramp", RIVALS["ramp"], mirror=not rising, coarse=False)


def _cliffs(column: Numeric, ordered: np.ndarray, cuts: dict[float, int]) -> Iterator[Offer]:
    name, values = column.name, np.unique(ordered)
    filled_at = np.searchsorted(ordered, column.typical)
    for knot, grid in cuts.items():
        if len(values) <= FEW_VALUES:
            rivals = 2 * len(cuts)
        elif (
            column.has_blanks
            and abs(np.searchsorted(ordered, knot) - filled_at) < len(ordered) / 50
        ):
            continue  # it would stand in for blankness
        else:
            rivals = RIVALS["step"] * (FINEST_GRID_RIVALS if grid == 2 else 1)
        for side in (">", "<="):
            yield Offer(Step(name, side, knot), "step", rivals, None, side == "<=", grid == 0)
    if len(values) <= FEW_LEVELS and (values % 1 == 0).all():
        for code in values[1:-1].tolist():  # steps single out the lowest and the highest
            for side in ("==", "!="):
                yield Offer(Code(name, side, code), "step", 2 * len(values), mirror=side == "!=")


def single_levels(column: Factor, cells: np.ndarray) -> list[int]:
    """The positions of the levels that may have a term of their own."""
    counts = np.bincount(cells.astype(int), minlength=len(column.labels))
    if len(column.levels) > FEW_LEVELS:
        counts = counts[: len(column.levels)]  # naming the pooled level would list all the others
    commonest = np.argsort(-counts, kind="stable")[:MAX_SINGLE_LEVELS]
    return sorted(commonest[counts[commonest] >= enough_rows(len(cells))].tolist())


def of_factor(column: Factor, cells: np.ndarray, required: bool) -> Iterator[Offer]:
    name, size = column.name, len(column.labels)
    singles = list(range(size)) if required else single_levels(column, cells)
    if size == 2:
        named = 1 if required else 1 - column.typical  # a new level then counts as the commoner
        if len(singles) == 2:
            yield Offer(Level.of(column, named), "main", 1)
            yield Offer(Level.of(column, 1 - named), "main", 1, mirror=True)
            yield Offer(LevelSign(name, column.levels[0]), "main", 1.5, mirror=True)
        return
    for at in singles if column.levels else []:
        yield Offer(Level.of(column, at), "main", size / 2)
        if at < len(column.levels):
            yield Offer(NotLevel(name, at, column.levels[at]), "main", size / 2, mirror=True)
    if required:
        return
    if len(column.levels) > FEW_LEVELS:
        yield Offer(
            Lookup(name, tuple(column.levels), (0.0,) * (len(column.levels) + 1)), "lookup", 1
        )
        return
    for count in range(2, size // 2 + 1):
        for positions in combinations(range(len(column.levels)), count):
            levels = tuple(column.levels[at] for at in positions)
            for side in ("in", "not in"):
                piece = Levels(name, side, positions, levels)
                yield Offer(piece, "levels", comb(size, count), None, side != "in", size <= 5)
