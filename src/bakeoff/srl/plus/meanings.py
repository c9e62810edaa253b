"""What a column's name and values say that it is: a cycle, a coordinate, or an amount in some unit.

This only decides which terms may be tried. The outcome decides which are used.
"""

import re

import numpy as np

# A word in a column's name, with the period and the lowest and highest values that it implies.
CYCLES = {
    ("hour", "hr", "hourofday", "timeofday"): (24.0, 0, 24),
    ("month", "mnth", "mon", "mo"): (12.0, 0, 12),
    ("weekday", "wday", "dow", "dayofweek"): (7.0, 0, 7),
    ("week", "weekofyear"): (52.0, 0, 53),
    ("day", "yday", "doy", "dayofyear"): (365.0, 0, 366),
    ("direction", "dir", "bearing", "aspect", "azimuth", "heading"): (360.0, 0, 360),
}
LATITUDE = {"lat", "latitude"}
LONGITUDE = {"lon", "long", "lng", "longitude"}
# Columns whose names have words of one of these groups are taken to be in like units.
UNITS = (
    {"year", "yr"},
    {"date", "day", "days"},
    {"time", "start", "end", "begin", "finish", "arrival", "departure"},
    {"age"},
    {"temp", "temperature", "dewpoint"},
    {"pressure", "bp", "sbp", "dbp", "systolic", "diastolic"},
    {"price", "cost", "amount", "income", "revenue", "expenses", "debt", "assets", "salary"},
    {"score", "rating"},
    {"weight", "kg"},
    {"length", "width", "height", "depth", "cm", "mm"},
    {"area", "sqft", "sf"},
    {"speed"},
)
LIKE_SPREADS = 4.0  # the largest ratio of the sds of two columns whose names are of one unit
NEAR_COPIES = 0.9  # the correlation from which two columns of one size are in like units anyway


def words(name: str) -> set[str]:
    """The lower-case words of a name such as `dayOfYear` or `day_of_year`, and all run together."""
    found = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    return {*found, "".join(found)}


def period_of(name: str, ordered: np.ndarray) -> float | None:
    """The period of a column whose name is a cycle's, and whose sorted values go round it once."""
    for names, (period, low, high) in CYCLES.items():
        is_within = low <= ordered[0] and ordered[-1] <= high
        if words(name).intersection(names) and is_within and np.ptp(ordered) >= 0.8 * period:
            return period
    return None


def is_latitude(name: str, values: np.ndarray) -> bool:
    """Whether a column is degrees north."""
    return bool(words(name) & LATITUDE) and np.abs(values).max() <= 90


def is_longitude(name: str, values: np.ndarray) -> bool:
    """Whether a column is degrees east."""
    return bool(words(name) & LONGITUDE) and np.abs(values).max() <= 360


def is_amount(name: str, values: np.ndarray) -> bool:
    """Whether a column's 0 means none of it, so that a ratio has a meaning. A year's does not."""
    if is_latitude(name, values) or is_longitude(name, values) or words(name) & {"year", "date"}:
        return False
    if period_of(name, np.array([values.min(), values.max()])):
        return False
    return bool(values.min() >= 0 and values.std() > values.mean() / 10)


def name_one_unit(names: tuple[str, str]) -> bool:
    """Whether two columns' names say that they are in like units."""
    return any(words(names[0]) & unit and words(names[1]) & unit for unit in UNITS)


def in_like_units(names: tuple[str, str], first: np.ndarray, second: np.ndarray) -> bool:
    """Whether one column may be subtracted from another."""
    smaller, larger = sorted([first.std(), second.std()])
    if name_one_unit(names):
        gap = abs(first.mean() - second.mean())
        return bool(larger < LIKE_SPREADS * smaller and gap < 10 * larger)
    is_of_one_size = larger < 1.25 * smaller and abs(first.mean() - second.mean()) < larger
    return bool(is_of_one_size and np.corrcoef(first, second)[0, 1] > NEAR_COPIES)
