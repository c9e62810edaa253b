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


def missing_codes(column: Column) -> Objection | None:
    """Object to code-like values that lie where the column's other values do not reach."""
    if column.is_factor:
        return None
    is_code = _far_codes(column.distinct, column.counts)
    is_code[~is_code] = _codes_past_a_scale(column.distinct[~is_code], column.counts[~is_code])
    if not is_code.any():
        return None
    name, others = column.name, column.distinct[~is_code]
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
    is_code = np.isin(values, CODES + SMALL_CODES)
    others = values[~is_code]
    if len(others) < 2 or not is_code.any():
        return np.zeros(len(values), bool)
    low, high = others[0], others[-1]
    steps = np.diff(others)
    gap = np.maximum(low - values, values - high)
    far_out = gap > 2 * (high - low)
    below_zero = (values < 0) & (low >= 0) & (gap > 3 * np.median(steps))
    # 99 beside ages up to 65: not so far, but a heap beyond a gap far wider than any other.
    heaped = np.isin(values, NINES) & (counts >= 5) & (gap > max((high - low) / 4, 5 * steps.max()))
    # Small ones are often real, so they need more evidence.
    small = (counts >= 3) & (far_out | (below_zero & (len(others) >= 10)))
    return is_code & np.where(np.isin(values, SMALL_CODES), small, far_out | below_zero | heaped)


def _codes_past_a_scale(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """7, 8 or 9 beyond a scale such as 1 to 4. A scale ends abruptly, where a count peters out."""
    none = np.zeros(len(values), bool)
    if not 3 <= len(values) <= 10 or values[0] not in (0, 1):
        return none
    is_past = values != values[0] + np.arange(len(values))
    if not 0 < is_past.sum() <= len(values) - 2 or not np.isin(values[is_past], DIGIT_CODES).all():
        return none
    top, at_top = values[~is_past][-1], counts[~is_past][-1]
    is_apart = values[is_past][0] - top >= 3 or values[is_past][0] == 9
    is_abrupt = at_top >= max(5, 0.03 * counts.sum())
    is_minority = counts[is_past].sum() < 0.3 * counts.sum()
    return is_past if is_apart and is_abrupt and is_minority else none
