"""Round numbers along a numeric column: its centre, its knots, and where it is clipped."""

from math import ceil, log10

import numpy as np

from bakeoff.srl.terms.columns import Numeric

Bounds = tuple[float, float]

FEW_VALUES = 16  # each value of such a column is a knot
LONG_TAIL = 1.5  # a tail is long past its decile, by this many times that decile's distance
SKEWED = 0.5
# The shares of the rows below each knot, from the coarsest grid to the finest.
GRIDS = (
    [0.025, *(k / 10 for k in range(1, 10)), 0.975],
    [0.01, *(k / 20 for k in range(1, 20, 2)), 0.99],
    [k / 60 for k in range(4, 57) if k % 3],
)


def roundest(low: float, high: float, near: float) -> float:
    """The number with the fewest digits within low and high, counting a last 5 as half a digit."""
    if low <= 0 <= high:
        return 0.0
    largest = ceil(log10(max(abs(low), abs(high))))
    for exponent in range(largest, largest - 15, -1):
        for unit in (10.0**exponent, 10.0**exponent / 2):
            rounded = float(f"{round(near / unit) * unit:.15g}")
            if low <= rounded <= high:
                return rounded
    return float(f"{near:.15g}")


def _round_quantile(ordered: np.ndarray, share: float, leeway: float) -> float:
    """The roundest number within `leeway`, a share of the rows, or a little past any ties there."""
    last = len(ordered) - 1
    at = round(share * last)
    rows = max(round(leeway * last), 1)
    low = ordered[max(at - rows, 0)]
    high = ordered[min(at + rows, last)]
    following = ordered[min(ordered.searchsorted(high, "right"), last)]
    return roundest(low, high + (following - high) / 4, ordered[at])


def centre(ordered: np.ndarray) -> float:
    """A round number near the mean. The values are clipped, so no tail drags it far."""
    mean = float(ordered.mean())
    leeway = float(ordered.std()) / 4
    return roundest(mean - leeway, mean + leeway, mean)


def knots(ordered: np.ndarray, grids: int) -> dict[float, int]:
    """Rising knots below the highest of some sorted values, each with the grid that it is on."""
    values = np.unique(ordered)
    if len(values) <= FEW_VALUES:
        gaps = zip(values[:-1].tolist(), np.diff(values).tolist(), strict=True)
        return {roundest(value, value + gap / 4, value): 0 for value, gap in gaps}
    found: dict[float, int] = {}
    for grid, shares in enumerate(GRIDS[:grids]):
        for share in shares:
            leeway = min(share, 1 - share, 0.05 if grid < 2 else 0.02) / 2.5
            found.setdefault(_round_quantile(ordered, share, leeway), grid)
    return {knot: found[knot] for knot in sorted(found) if knot < ordered[-1]}


def curve_bounds(ordered: np.ndarray, extent: Bounds) -> Bounds:
    """A number's round `extent`, less the last hundredth of a long tail: it would steer a curve."""
    if len(np.unique(ordered)) <= FEW_VALUES:
        return extent
    first, median, last = np.quantile(ordered, [0.1, 0.5, 0.9]).tolist()
    rows = max(len(ordered) // 100, 1)
    low = min(ordered[rows], first - LONG_TAIL * (median - first))
    high = max(ordered[-1 - rows], last + LONG_TAIL * (last - median))
    if low == high:
        return extent
    if low > ordered[0]:
        low = roundest(max(low - (median - low) / 10, ordered[0]), low, low)
    else:
        low = extent[0]
    if high < ordered[-1]:
        high = roundest(high, min(high + (high - median) / 10, ordered[-1]), high)
    else:
        high = extent[1]
    return low, high


def trend_bounds(column: Numeric, for_curves: Bounds) -> Bounds:
    """How far a straight line is followed: one more range's width, unless the tail is long."""
    low, high = column.low, column.high
    width = high - low
    if for_curves[0] == low:
        low = roundest(low - 1.25 * width, low - width, low - width)
        low = max(low, 0.0) if column.low >= 0 else low
    if for_curves[1] == high:
        high = roundest(high + width, high + 1.25 * width, high + width)
    return low, high


def ends_abruptly(column: Numeric) -> bool:
    """Whether a number has no upper tail, as a count of days has none."""
    return column.high - column.last_decile <= (column.last_decile - column.typical) * 2 / 3


def is_skewed(values: np.ndarray) -> bool:
    """Whether values that are never negative have a long upper tail."""
    centred = values - values.mean()
    return bool(values.min() >= 0 and (centred**2 * centred).mean() > SKEWED * values.std() ** 3)
