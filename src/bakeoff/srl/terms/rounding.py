"""Round numbers: quantiles that give away no one person's value, and float32s as written."""

from typing import Any

import numpy as np

QUARTILES = np.array([0.25, 0.5, 0.75])
SHARED_BY = 5  # a value that this many rows have is nobody's own, and stays exact


def _power_of_ten(size: np.ndarray) -> np.ndarray:
    return 10.0 ** np.floor(np.log10(size))


def round_quantiles(values: np.ndarray, shares: np.ndarray) -> list[float]:
    """The quantiles at `shares` of values that vary. Those at 0 and 1 are rounded outward.

    The unit is 1, 2 or 5 times a power of ten. It is at most a tenth of the interquartile range, or
    of the distance from the median if that is more.
    """
    return round_quantiles_by_row(np.asarray(values)[None], shares)[0].tolist()


def round_quantiles_by_row(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """`round_quantiles` of each row of a matrix."""
    ordered = np.sort(values)
    found = np.quantile(ordered, np.concatenate([QUARTILES, shares]), axis=1).T
    lower, median, upper, exact = np.split(found, [1, 2, 3], axis=1)
    lowest = ordered[:, :1]
    spread = np.where(upper > lower, upper - lower, ordered[:, -1:] - lowest)
    size = np.maximum(np.abs(exact - median), spread) / 10
    power = _power_of_ten(size)
    unit = power * np.where(size >= 5 * power, 5, np.where(size >= 2 * power, 2, 1))
    positive = lowest[:, 0] > 0  # a positive column stays positive, for its logarithm
    unit[positive] = np.minimum(unit[positive], _power_of_ten(exact[positive]))

    steps = exact / unit
    outward = np.where(shares == 0, np.floor(steps), np.ceil(steps))
    rounded = tidy(np.where((shares == 0) | (shares == 1), outward, steps.round()) * unit)
    sharers = [
        np.searchsorted(row, at, "right") - np.searchsorted(row, at)
        for row, at in zip(ordered, exact, strict=True)
    ]
    return np.where(np.array(sharers) >= SHARED_BY, exact, rounded)


def tidy(numbers: np.ndarray) -> np.ndarray:
    """0.3 for 0.30000000000000004, and 0 for minus 0."""
    shortened = [float(f"{number:.15g}") for number in numbers.ravel().tolist()]
    return np.reshape(shortened, numbers.shape) + 0.0


def as_written(values: np.ndarray, dtype: Any) -> np.ndarray:
    """Values that came from a narrower float, as the short decimals that it stands for.

    As a float32, 0.3 is 0.30000001, which would cross a step at 0.3. A value that stands for no
    decimal of up to six digits (for a float32) stays as it is.
    """
    with np.errstate(all="ignore"):  # 0 and NaN have no digits, and stay too
        decimals = np.finfo(dtype).precision - 1 - np.floor(np.log10(np.abs(values)))
        power = 10.0 ** np.maximum(decimals, 0)
        short = np.round(values * power) / power
        return np.where(short.astype(dtype) == values, short, values)
