"""Dates in any spelling. The column as a whole must show which part is the day."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.reading.columns.date_parts import CLOCK, DIGIT_RUNS, DateParts, date_parts, spaced
from bakeoff.reading.columns.labels import label_text
from bakeoff.reading.columns.numbers import MISSING

UNIT = "days since 1970-01-01"
ORDERS = ("dmy", "mdy", "ymd")
EPOCH = datetime.date(1970, 1, 1).toordinal()
Form = dict[str, Any]  # how a column's dates were read; as JSON, for new rows


class NoDates(ValueError):
    """A cell is no date."""


class AmbiguousDates(ValueError):
    """The cells are dates in more than one way."""


@dataclass(frozen=True)
class _Way:
    order: str
    first_year: int  # of the hundred years that a two-digit year may mean
    parts: list[DateParts]
    days: np.ndarray


def holds_dates(cells: pd.Series) -> bool:
    """Whether nearly all cells are plainly dates. `10-12` or `310124` might be anything."""
    texts = [label_text(cell) for cell in cells.dropna().head(1000).unique()[:100].tolist()]
    days = [_without_clock(text)[0] for text in texts if not MISSING.fullmatch(text)]
    if all(re.fullmatch(r"\d\d[-/]\d\d", day) for day in days):
        return len(set(days)) > 6 and bool(_ways(sorted(set(days)), ORDERS, None))
    days = [
        spaced(day, "yyyymmdd") for day in days if not re.fullmatch(r"\d+\.\d+|\d\d?\W\d\d?", day)
    ]
    dates = sum(
        any(_day(date_parts(day, order), 1950) is not None for order in ORDERS) for day in days
    )
    return dates > 0.9 * sum(not MISSING.fullmatch(text) for text in texts)


def read_dates(cells: pd.Series, form: Form | None = None) -> tuple[pd.Series, Form]:
    """Days since 1970, read in the given form or else in the one that the cells show."""
    codes, distinct = pd.factorize(cells)
    texts = [label_text(cell) for cell in distinct.tolist()]
    known = [place for place, text in enumerate(texts) if not MISSING.fullmatch(text)]
    split = [_without_clock(texts[place]) for place in known]
    day_codes, written = pd.factorize(np.array([day for day, _ in split], dtype=object))
    run = form["digits"] if form else _digit_run(list(written))
    days = [spaced(spaced(day, run), "yyyymmdd") for day in written]
    orders = form["orders"] if form else ORDERS
    ways = _ways(days, orders, form["first_year"] if form else None)
    if not ways:
        unread = [[_day(date_parts(day, order), 1950) is None for day in days] for order in orders]
        if all(any(each) for each in unread):
            place = known[list(day_codes).index(min(unread, key=sum).index(True))]
            raise NoDates(
                f"{texts[place][:60]!r} in row {cells.index[np.argmax(codes == place)]} of "
                f"{cells.name!r} is no date in the form of the others"
            )
    way = _best(ways, is_new=form is not None)
    if way is None:
        raise AmbiguousDates(
            f"the dates of {cells.name!r}, such as {texts[known[0]]}, do not show which part is "
            "the day, the month or the year, or which century is meant"
        )
    values = np.full(len(texts) + 1, np.nan)
    values[known] = way.days[day_codes] + np.array([clock for _, clock in split])
    alike = [each.order for each in ways if np.array_equal(each.days, way.days)]
    found = {"digits": run, "orders": alike, "first_year": way.first_year}
    return pd.Series(values[codes], cells.index, name=cells.name), found


def _without_clock(text: str) -> tuple[str, float]:
    """The day as written, and the time since its midnight in UTC, in days."""
    if not (match := CLOCK.search(text)):
        return text, 0.0
    hours = int(match["hours"])
    if match["half"]:
        hours = hours % 12 + 12 * (match["half"].lower() == "p")
    minutes = 60 * hours + int(match["minutes"])
    if match["sign"]:
        offset = 60 * int(match["zone_hours"]) + int(match["zone_minutes"] or 0)
        minutes -= offset if match["sign"] == "+" else -offset
    seconds = 60 * minutes + float((match["seconds"] or "0").replace(",", "."))
    return f"{text[: match.start()]} {text[match.end() :]}".strip(), seconds / 86_400


def _digit_run(days: list[str]) -> str | None:
    """How to cut up dates that are written with no separator."""
    for name, pattern in DIGIT_RUNS.items():
        if days and all(re.fullmatch(pattern, day) for day in days):
            is_month_first = min(map(len, days)) == 3 and len({day[:-2] for day in days}) > 3
            if name == "aabb" and not (is_month_first or any(day[0] == "0" for day in days)):
                continue  # years, or a count
            if name == "aabbcc" and len({day[:-2] for day in days}) == 1:
                continue  # a count, which is in order as it stands
            return name
    return None


def _ways(days: list[str], orders: Sequence[str], first_year: int | None) -> list[_Way]:
    """Each order of day, month and year in which all the cells are dates."""
    ways = []
    for order in orders:
        parts = []
        for day in days:
            if (each := date_parts(day, order)) is None:
                break
            parts.append(each)
        if len(parts) < len(days) or (start := first_year or _first_year(parts)) is None:
            continue
        numbers = [_day(each, start) for each in parts]
        if None not in numbers:
            way = _Way(order, start, parts, np.array(numbers, dtype=float))
            if first_year or _is_plausible(way):
                ways.append(way)
    return ways


def _day(parts: DateParts | None, first_year: int) -> int | None:
    if parts is None:
        return None
    year = parts.year if parts.year > 99 else first_year + (parts.year - first_year) % 100
    try:
        if parts.week is not None:
            return datetime.date.fromisocalendar(year, parts.week, 1).toordinal() - EPOCH
        return (
            datetime.date(year, parts.month, 1 if parts.day is None else parts.day).toordinal()
            - EPOCH
        )
    except ValueError:
        return None


def _first_year(parts: list[DateParts]) -> int | None:
    """Two-digit years turn the century in their widest gap, so 68, 69, 99 and 00 stay in order."""
    if all(each.year > 99 for each in parts):
        return max((each.year for each in parts), default=2000) // 10 * 10 - 60
    years = np.unique([each.year % 100 for each in parts])
    gaps = np.diff(years, append=years[0] + 100)
    if gaps.max() < 25:
        return None
    last = max((each.year for each in parts if each.year > 99), default=2000)
    last += (int(years[gaps.argmax()]) - last + 50) % 100 - 50
    return last + int(gaps.max()) // 2 - 99


def _is_plausible(way: _Way) -> bool:
    """Two digits may be a day and no year, as in `21-Jan` or `31/01/24`."""
    short = [each for each in way.parts if each.year <= 99]
    years = {each.year for each in short}
    if not short or all(each.is_period for each in short):
        return True
    if any(each.day is not None for each in short):
        return not _like_days(years) or _like_days({each.day or 0 for each in short})
    if all(each.is_named for each in short) and (0 in years or max(years) > 31):
        return True
    steps = np.diff(np.unique(way.days))
    is_unbroken = not len(steps) or steps.max() <= max(185, 1.1 * min(steps.min(), 366))
    return is_unbroken and not (min(years) <= 3 and 28 <= max(years) <= 31)


def _like_days(numbers: set[int]) -> bool:
    return len(numbers) >= 15 and min(numbers) >= 1 and max(numbers) in (30, 31)


def _best(ways: list[_Way], is_new: bool) -> _Way | None:
    """None unless all ways put the dates in one order. New dates must be the very same days."""
    meanings = [way.days if is_new else np.unique(way.days, return_inverse=True)[1] for way in ways]
    if not ways or any(not np.array_equal(each, meanings[0]) for each in meanings):
        return None
    # 01/02/2024, 01/03/2024 and so on are months, not the first days of January.
    return min(ways, key=lambda way: len({each.day for each in way.parts}))
