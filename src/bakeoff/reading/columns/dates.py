"""Dates in any spelling. The column as a whole must show which part is the day.

A date is first written as its parts joined by hyphens, such as 31-jan-2024. pandas then reads it
by the one format that has this shape.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.options import Options
from bakeoff.reading.lexicon import is_missing, label_text

EPOCH = "1970-01-01"
UNIT = f"days since {EPOCH}"
YEARS = (1600, 2299)  # beyond them a year is a slip, or a code such as 9999

_IN_ANY_ORDER = "%Y-%m-%d %Y-%b-%d %d-%b-%Y %b-%d-%Y %b-%d-%y %Y-%m %Y-%b %m-%Y %b-%Y %b-%y %y-%b"
_PERIODS = "%Y-p-%m %y-p-%m %G-w-%V-%u"  # as `_period` writes them
FORMATS = {
    "dmy": f"{_IN_ANY_ORDER} {_PERIODS} %d-%m-%Y %d-%m-%y %d-%b-%y %m-%y".split(),
    "mdy": f"{_IN_ANY_ORDER} {_PERIODS} %m-%d-%Y %m-%d-%y %m-%y".split(),
    "ymd": f"{_IN_ANY_ORDER} {_PERIODS} %y-%m-%d %y-%b-%d %y-%m".split(),
}
CLOCK = (
    r"(?:,? |(?<=\d)[t_]|(?<=\d\d):(?=\d\d:\d\d:\d\d))"
    r"(\d\d?)(:[0-5]\d(?::\d\d(?:[.,]\d+)?)?)(?: ?([ap])\.?m\.?)?(?: ?(?:z|utc|gmt))?"
    r"(?: ?([-+]\d\d:?(?:\d\d)?))?"
)

# English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters of any will do.
MONTHS = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
IN_ENGLISH = {
    name[:length]: names[:3]
    for names in MONTHS
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
FILLER = re.compile(
    r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|st|nd|rd|th|of|de|[年月日г]"
)
YEAR = r"((?:1[89]|2[01])\d\d)"
DIGIT_RUNS = {  # dates with no separator, the likelier first
    "yyyymmdd": rf"{YEAR}(0[1-9]|1[0-2])([0-3]\d)",
    "yyyymm": rf"{YEAR}(0[1-9]|1[0-2])",
    "aabbyyyy": rf"([0-3]?\d)([0-3]\d){YEAR}",
    "mmyyyy": rf"(0?[1-9]|1[0-2]){YEAR}",
    "aabbcc": r"(\d\d?)(\d\d)(\d\d)",
    "aabb": r"(\d\d?)(\d\d)",
}
PERIODS = (  # matched against the parts
    r"(?P<year>\d\d|\d{4})-(?P<kind>q|w|kw|m)-(?P<count>\d\d?)",
    r"(?P<kind>q|w|kw|m)-(?P<count>\d\d?)-(?P<year>\d\d|\d{4})",
    r"(?P<count>[1-4])-(?P<kind>q)-(?P<year>\d\d|\d{4})",
    r"(?P<year>\d\d|\d{4})-(?P<count>[1-4])-(?P<kind>q)",
)


class Form(Options):
    """How a column's dates are written."""

    digits: str | None  # one of DIGIT_RUNS
    orders: list[str]  # those of FORMATS that give the very same days
    first_year: int  # of the hundred years that a two-digit year may mean


class NoDates(ValueError):
    """A cell is no date."""


class AmbiguousDates(ValueError):
    """The cells are dates in more than one way."""


@dataclass(frozen=True)
class _Way:
    """A reading of all the dates in one order of day, month and year."""

    order: str
    first_year: int
    days: np.ndarray
    days_of_month: int  # how many different ones it finds


def holds_dates(cells: pd.Series) -> bool:
    """Say whether nearly all cells are plainly dates. `10-12` or `310124` might be anything."""
    texts = [label_text(cell) for cell in cells.dropna().head(1000).unique()[:100].tolist()]
    days = [re.sub(CLOCK, " ", text.casefold()).strip() for text in texts if not is_missing(text)]
    if not any(re.search(r"\d\d", day) for day in days):
        return False
    if all(re.fullmatch(r"\d\d[-/]\d\d", day) for day in days):
        return len(set(days)) > 6 and bool(_ways([_parts(day) for day in days], None))
    plain = [_parts(day) for day in days if not re.fullmatch(r"\d+\.\d+|\d\d?\W\d\d?", day)]
    is_date = np.any([_parsed(plain, order)["date"].notna() for order in FORMATS], axis=0)
    return bool(is_date.sum() > 0.9 * len(days))


def read_dates(cells: pd.Series, form: Form | None = None) -> tuple[pd.Series, Form]:
    """Read the cells as days since 1970, in the given form or else in the one that they show."""
    words = [cell for cell in cells.dropna().unique().tolist() if is_missing(cell)]
    is_present = (cells.notna() & ~cells.isin(words)).to_numpy()
    present = cells[is_present]
    codes, distinct = pd.factorize(present)
    split = [_day_and_clock(label_text(cell)) for cell in distinct.tolist()]
    day_codes, written = pd.factorize(np.array([day for day, _ in split], dtype=object))
    digits = form.digits if form else _digit_run(written.tolist())
    parts = [_parts(day, digits) for day in written]
    clocks = pd.to_datetime(
        [each for _, each in split], format="ISO8601", errors="coerce", utc=True
    )
    times = (clocks - pd.Timestamp(EPOCH, tz="UTC")).total_seconds().to_numpy()[codes] / 86_400

    ways = _ways(parts, form)
    if not ways or np.isnan(times).any():
        orders = form.orders if form else FORMATS
        fewest = min((_parsed(parts, order)["date"].isna().to_numpy() for order in orders), key=sum)
        unread = present[fewest[day_codes][codes] | np.isnan(times)]
        if len(unread):
            raise NoDates(
                f"{label_text(unread.iloc[0])[:60]!r} in row {unread.index[0]} of {cells.name!r} "
                f"is no date from {YEARS[0]} to {YEARS[1]} in the form of the others"
            )
    way = _best(ways, is_new=form is not None)
    if way is None:
        raise AmbiguousDates(
            f"the dates of {cells.name!r}, such as {label_text(present.iloc[0])}, do not show "
            "which part is the day, the month or the year, or which century is meant"
        )
    days = pd.Series(np.nan, cells.index, name=cells.name)
    days[is_present] = way.days[day_codes][codes] + times
    alike = [each.order for each in ways if np.array_equal(each.days, way.days)]
    return days, Form(digits=digits, orders=alike, first_year=way.first_year)


def _day_and_clock(text: str) -> tuple[str, str]:
    """Split off the time of day, and write it as an ISO time of the day from which dates count."""
    text = text.casefold()
    match = re.search(CLOCK, text)
    if not match:
        return text, EPOCH
    hours, rest, half_day, zone = match.groups("")
    days, hour = divmod(int(hours), 24)  # 24:00 is the end of the day
    if half_day:
        hour = hour % 12 + (12 if half_day == "p" else 0)
    day = f"{text[: match.start()]} {text[match.end() :]}".strip()
    return day, f"1970-01-0{1 + days}T{hour:02}{rest.replace(',', '.')}{zone}"


def _digit_run(days: list[str]) -> str | None:
    """Find how to cut up dates that are written with no separator."""
    for name, pattern in DIGIT_RUNS.items():
        if not days or not all(re.fullmatch(pattern, day) for day in days):
            continue
        starts = {day[:-2] for day in days}
        is_month_first = min(map(len, days)) == 3 and len(starts) > 3
        if name == "aabb" and not (is_month_first or any(day[0] == "0" for day in days)):
            continue  # years, or a count
        if name == "aabbcc" and len(starts) == 1:
            continue  # a count, which is in order as it stands
        return name
    return None


def _parts(day: str, digits: str | None = None) -> str:
    """Write `3. März 2021` as 3-mar-2021, and 20240131 as 2024-01-31."""
    for run in filter(None, [digits, "yyyymmdd"]):
        if match := re.fullmatch(DIGIT_RUNS[run], day):
            return "-".join(part.zfill(2) for part in match.groups())
    if re.fullmatch(r"\d\d?\.(19|20)\d", day):  # 3.2020, saved as a number
        day += "0"
    if not re.fullmatch(r"\w[-\w/.,' ]{2,40}", day):
        return ""
    words = [each for each in re.findall(r"[0-9]+|[^\W0-9_]+", day) if not FILLER.fullmatch(each)]
    parts = "-".join(IN_ENGLISH.get(word, word) for word in words)
    return _period(parts) or parts


def _period(parts: str) -> str | None:
    """Write 2021-Q3, Q3 21, 3Q21 or 2021m3 as its first month, and 2021-W05 as its Monday."""
    match = next(filter(None, (re.fullmatch(pattern, parts) for pattern in PERIODS)), None)
    if not match:
        return None
    year = match["year"]
    count = int(match["count"])
    if match["kind"] in ("q", "m"):
        return f"{year}-p-{3 * count - 2 if match['kind'] == 'q' else count}"
    if len(year) == 2:  # no format has a week and a year of two digits
        year = str(pd.to_datetime(year, format="%y").year)
    return f"{year}-w-{count}-1"


def _shape(text: str) -> str:
    """Give what a format has in common with the dates that it reads."""
    for pattern, mark in ((r"%[YG]|\d{4}", "Y"), (r"%[dmyVu]|\d\d?", "N"), (r"%b|[a-z]{3}", "B")):
        text = re.sub(pattern, mark, text)
    return text


def _parsed(parts: Sequence[str], order: str) -> pd.DataFrame:
    """Give each text's `format` and `date`. A two-digit year may be in the wrong century."""
    format_of = {_shape(each): each for each in FORMATS[order]}
    texts = np.array(parts, dtype=object)
    formats = np.array([format_of.get(_shape(text), "") for text in parts], dtype=object)
    found = np.full(len(parts), np.datetime64("NaT"), "datetime64[s]")
    for each in set(formats) - {""}:
        rows = formats == each
        dates = pd.to_datetime(texts[rows], format=each, errors="coerce")
        found[rows] = dates.where((dates.year >= YEARS[0]) & (dates.year <= YEARS[1]))
    return pd.DataFrame({"format": pd.array(formats, dtype="str"), "date": found})


def _ways(parts: Sequence[str], form: Form | None) -> list[_Way]:
    """List each order of day, month and year in which all the texts are dates."""
    ways = []
    for order in form.orders if form else FORMATS:
        parsed = _parsed(parts, order)
        if parsed["date"].isna().any():
            continue
        dates = parsed["date"].dt
        is_short = parsed["format"].str.contains("%y")
        first_year = form.first_year if form else _first_year(dates.year, is_short)
        if first_year is None:
            continue
        years = dates.year.mask(is_short, first_year + (dates.year - first_year) % 100)
        months = (12 * (years - 1970) + dates.month - 1).to_numpy("int64").astype("datetime64[M]")
        days = months.astype("datetime64[D]").astype(float) + dates.day.to_numpy() - 1
        if form or _is_plausible(parsed[is_short], days):
            ways.append(_Way(order, first_year, days, dates.day.nunique()))
    return ways


def _first_year(years: pd.Series, is_short: pd.Series) -> int | None:
    """Two-digit years turn the century in their widest gap, so 68, 69, 99 and 00 stay in order."""
    latest = int(max(years[~is_short], default=2000))
    if not is_short.any():
        return latest // 10 * 10 - 60
    endings = np.unique(years % 100)
    gaps = np.diff(endings, append=endings[0] + 100)
    if gaps.max() < 25:
        return None
    before_gap = latest + (int(endings[gaps.argmax()]) - latest + 50) % 100 - 50
    return before_gap + int(gaps.max()) // 2 - 99


def _is_plausible(short: pd.DataFrame, days: np.ndarray) -> bool:
    """Judge the dates with a year of two digits, which may be a day: `21-Jan`, `31/01/24`."""
    formats = short["format"].str
    years = set(short["date"].dt.year % 100)
    if formats.contains("-p-").all():
        return True
    if formats.contains("%d").any():
        return not _like_days(years) or _like_days(set(short["date"].dt.day))
    if formats.contains("%b").all() and (0 in years or max(years) > 31):
        return True
    steps = np.diff(np.unique(days))
    is_unbroken = not len(steps) or steps.max() <= max(185, 1.1 * min(steps.min(), 366))
    return is_unbroken and not (min(years) <= 3 and 28 <= max(years) <= 31)


def _like_days(numbers: set[int]) -> bool:
    return len(numbers) >= 15 and min(numbers) >= 1 and max(numbers) in (30, 31)


def _best(ways: list[_Way], is_new: bool) -> _Way | None:
    """Choose a way, if all put the dates in one order. New dates must be the very same days."""
    meanings = [way.days if is_new else np.unique(way.days, return_inverse=True)[1] for way in ways]
    if not ways or any(not np.array_equal(each, meanings[0]) for each in meanings):
        return None
    # 01/02/2024, 01/03/2024 and so on are months, not the first days of January.
    return min(ways, key=lambda way: way.days_of_month)
