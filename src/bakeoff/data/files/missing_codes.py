"""The guard against codes such as -999 that stand for a missing value."""

import numpy as np
import pandas as pd

from bakeoff.errors import Refused

NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]  # 99, 98, 97, 999, …
RUNS = [int(digit * length) for digit in "678" for length in range(2, 8)]  # 77, 888, …
CODES = [
    sign * code for code in (*NINES, *RUNS, 99.9, 99.99, 999.9, 999.99, 9999.9) for sign in (1, -1)
]
SMALL_CODES = [-1, -7, -8, -9]


def check_missing_codes(column: pd.Series) -> None:
    """Refuse a code-like value that lies where the column's other values do not reach."""
    counts = column.value_counts()
    is_code = counts.index.isin(CODES + SMALL_CODES)
    others = np.sort(counts.index[~is_code])
    if len(others) < 2:
        return
    low, high = others[0], others[-1]
    step = np.median(np.diff(others))
    found = {}
    for code, count in counts[is_code].items():
        gap = max(low - code, code - high)
        far_out = gap > 2 * (high - low)
        below_zero = code < 0 <= low and gap > 3 * step
        if code in SMALL_CODES:  # these are often real, so they need more evidence
            suspect = count >= 3 and (far_out or (below_zero and len(others) >= 10))
        else:
            suspect = far_out or below_zero
        if suspect:
            found[f"{code:.15g}"] = count
    if found:
        flags = " ".join(f"--na-values={code}" for code in found)
        raise Refused(
            f"Column {column.name!r} runs from {low:g} to {high:g}, but is {' or '.join(found)} in "
            f"{sum(found.values()):,} rows, which looks like a code for a missing value. If so, "
            f"pass {flags}. If the value is real, pass --keep {column.name!r}."
        )
