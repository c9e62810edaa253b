"""Round numbers: quantiles that give away no one person's value, and float32s as written."""

from collections.abc import Iterable
from typing import Any

import numpy as np

QUARTILES = np.array([0.25, 0.5, 0.75])
SHARED_BY = 5  # a value that this many rows have is nobody's own, and stays exact
POWERS_OF_TEN = 10.0 ** np.arange(64)


def _power_of_ten(size: np.ndarray) -> np.ndarray:
    return 10.0 ** np.floor(np.log10(size))


def round_quantiles(values: np.ndarray, shares: np.ndarray) -> list[float]:
    """The quantiles at `shares` of values that vary. Those at 0 and 1 are rounded outward.

    The unit is 1, 2 or 5 times a power of ten. It is at most a tenth of the interquartile range, or
    of the distance from the median if that is more.
    """
    return round_quantiles_of_each([values], shares)[0].tolist()


def _quantiles(values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The quantiles, and how many values equal each. `np.quantile` would double the cost."""
    ordered = np.sort(values)
    places = (len(ordered) - 1) * shares
    below = places.astype(int)
    part = places - below
    low = ordered[below]
    high = ordered.take(below + 1, mode="clip")
    found = np.where(part < 0.5, low + (high - low) * part, high - (high - low) * (1 - part))
    return found, ordered.searchsorted(found, "right") - ordered.searchsorted(found)


def round_quantiles_of_each(columns: Iterable[np.ndarray], shares: np.ndarray) -> np.ndarray:
    """A row of `round_quantiles` for each of some columns."""
    wanted = np.concatenate([[0, 1], QUARTILES, shares])
    found, sharers = np.stack([_quantiles(values, wanted) for values in columns], axis=1)
    lowest, highest, lower, median, upper, exact = np.split(found, [1, 2, 3, 4, 5], axis=1)
    spread = np.where(upper > lower, upper - lower, highest - lowest)
    size = np.maximum(np.abs(exact - median), spread) / 10
    power = _power_of_ten(size)
    unit = power * np.where(size >= 5 * power, 5, np.where(size >= 2 * power, 2, 1))
    positive = lowest[:, 0] > 0  # a positive column stays positive, for its logarithm
    unit[positive] = np.minimum(unit[positive], _power_of_ten(exact[positive]))

    steps = exact / unit
    outward = np.where(shares == 0, np.floor(steps), np.ceil(steps))
    rounded = tidy(np.where((shares == 0) | (shares == 1), outward, steps.round()) * unit)
    return np.where(sharers[:, -len(shares) :] >= SHARED_BY, exact, rounded)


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
        power = POWERS_OF_TEN.take(decimals.astype(int), mode="clip")
        short = np.round(values * power) / power
        return np.where(short.astype(dtype) == values, short, values)
