"""The guard against codes such as -999 that stand for a missing value."""

import numpy as np

from bakeoff.reading.columns.column import Column
from bakeoff.reading.objections import Objection, flag

NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]  # 99, 98, 97, 999, …
RUNS = [int(digit * length) for digit in "678" for length in range(2, 8)]  # 77, 888, …
CODES = [
    sign * code for code in (*NINES, *RUNS, 99.9, 99.99, 999.9, 999.99, 9999.9) for sign in (1, -1)
]
SMALL_CODES = [-1, -7, -8, -9]
DIGIT_CODES = [7, 8, 9]

# The gap between a code and the other values, in widths of their range or in steps between them.
FAR_WIDTHS = 2  # no tail reaches so far
APART_STEPS = 3  # a scale may well lack one step, or two
HEAP_WIDTHS = 0.25  # 99 beside ages up to 65 is not far, but many rows have it
HEAP_STEPS = 5
FEWEST_IN_HEAP = 5
LONGEST_SCALE = 10
LEAST_AT_TOP = 0.03  # share of the rows at the end of a scale
MOST_MISSING = 0.3  # share of the rows; with more, the value is an answer


def missing_codes(column: Column) -> Objection | None:
    """Object to code-like values that lie where the column's other values do not reach."""
    if column.is_factor:
        return None
    is_code = _far_codes(column.distinct, column.counts)
    is_code[~is_code] = _codes_past_a_scale(column.distinct[~is_code], column.counts[~is_code])
    if not is_code.any():
        return None
    name = column.name
    others = column.distinct[~is_code]
    codes = [f"{code:.15g}" for code in column.distinct[is_code]]
    na_values = [f"{name}={code}" for code in codes]
    return Objection(
        f"Column {name!r} runs from {others[0]:g} to {others[-1]:g}, but is {' or '.join(codes)} "
        f"in {column.counts[is_code].sum():,} rows, which looks like a code for a missing value. "
        f"If so, pass {' '.join(flag('na_values', value) for value in na_values)}. "
        f"If the value is real, pass {flag('keep', name)}.",
        {"na_values": na_values},
    )


def _far_codes(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Find the codes that are far out, that alone are negative, or that are heaped past a gap."""
    is_code = np.isin(values, CODES + SMALL_CODES)
    others = values[~is_code]
    if len(others) < 2 or not is_code.any():
        return np.zeros(len(values), bool)
    width = np.ptp(others)
    steps = np.diff(others)
    gap = np.maximum(others[0] - values, values - others[-1])
    is_far = gap > FAR_WIDTHS * width
    is_negative = (values < 0) & (others[0] >= 0) & (gap > APART_STEPS * np.median(steps))
    is_past_gap = gap > max(HEAP_WIDTHS * width, HEAP_STEPS * steps.max())
    is_heap = np.isin(values, NINES) & (counts >= FEWEST_IN_HEAP) & is_past_gap
    # A small negative number is often real: in a row or two, or as the end of a short scale.
    is_small_code = (counts > 2) & (is_far | (is_negative & (len(others) >= LONGEST_SCALE)))
    is_small = np.isin(values, SMALL_CODES)
    return is_code & np.where(is_small, is_small_code, is_far | is_negative | is_heap)


def _codes_past_a_scale(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Find 7, 8 or 9 beyond a scale such as 1 to 4. That ends abruptly, unlike a count."""
    none = np.zeros(len(values), bool)
    if not 3 <= len(values) <= LONGEST_SCALE or values[0] not in (0, 1):
        return none
    is_past = values != values[0] + np.arange(len(values))
    if not 0 < is_past.sum() <= len(values) - 2 or not np.isin(values[is_past], DIGIT_CODES).all():
        return none
    first = values[is_past][0]
    is_apart = first - values[~is_past][-1] >= APART_STEPS or first == 9
    is_abrupt = counts[~is_past][-1] >= max(FEWEST_IN_HEAP, LEAST_AT_TOP * counts.sum())
    is_minority = counts[is_past].sum() < MOST_MISSING * counts.sum()
    return is_past if is_apart and is_abrupt and is_minority else none
