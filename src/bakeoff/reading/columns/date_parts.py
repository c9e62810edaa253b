"""One written date, taken apart. Other parsers guess cell by cell; this one is told the order."""

import re
from typing import NamedTuple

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
MONTH_OF = {
    name[:length]: month
    for month, names in enumerate(MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
FILLER = re.compile(
    r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|st|nd|rd|th|of|de|[年月日г]"
)
CLOCK = re.compile(
    r"(?:,? |(?<=\d)[t_]|(?<=\d\d):(?=\d\d:\d\d:\d\d))(?P<hours>\d\d?):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>\d\d(?:[.,]\d+)?))?(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?:z|utc|gmt))?"
    r"(?: ?(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?",
    re.IGNORECASE,
)
YEAR, MONTH = r"((?:1[89]|2[01])\d\d)", r"(0[1-9]|1[0-2])"
DIGIT_RUNS = {  # the likelier first
    "yyyymmdd": rf"{YEAR}{MONTH}([0-3]\d)",
    "yyyymm": rf"{YEAR}{MONTH}",
    "aabbyyyy": rf"([0-3]?\d)([0-3]\d){YEAR}",
    "mmyyyy": rf"(0?[1-9]|1[0-2]){YEAR}",
    "aabbcc": r"(\d\d?)(\d\d)(\d\d)",
    "aabb": r"(\d\d?)(\d\d)",
}
PERIOD = re.compile(
    r"(?:^|(?<=[\d\W]))(?:(?P<kind>q|w|kw|m) ?(?P<count>\d\d?)(?!\d)|(?<!\d)(?P<quarter>[1-4])q)"
)
MONTH_DOT_YEAR = re.compile(r"\d\d?\.(19|20)\d")  # 3.2020, saved as a number


class DateParts(NamedTuple):
    year: int  # under 100 if it is written with two digits
    month: int
    day: int | None = None
    week: int | None = None
    is_named: bool = False  # the month is a word
    is_period: bool = False  # Q1, W05 or M03


def spaced(text: str, run: str | None) -> str:
    """20240131 as 2024-01-31, if it is such a run of digits."""
    match = re.fullmatch(DIGIT_RUNS[run], text) if run else None
    return "-".join(part.zfill(2) for part in match.groups()) if match else text


def date_parts(text: str, order: str) -> DateParts | None:
    """`order`, such as `dmy`, decides only what the cell leaves open."""
    text = text.casefold() + "0" * bool(MONTH_DOT_YEAR.fullmatch(text))
    if not re.fullmatch(r"\w[-\w/.,' ]{2,40}", text):
        return None
    if period := _period(text):
        return period
    fields = [each for each in re.findall(r"[0-9]+|[^\W0-9_]+", text) if not FILLER.fullmatch(each)]
    if len(fields) not in (2, 3) or not all(f in MONTH_OF or f.isdecimal() for f in fields):
        return None
    if fields[0] in MONTH_OF:
        order = "mdy"
    elif len(fields[0]) == 4:
        order = "ymd"
    elif fields[1] in MONTH_OF and len(fields[-1]) == 4 and len(fields) == 3:
        order = "dmy"
    roles = dict(zip(order if len(fields) == 3 else order.replace("d", ""), fields, strict=True))
    year, month, day = _year(roles["y"]), roles["m"], roles.get("d")
    if year is None or (day and not re.fullmatch(r"\d\d?", day)):
        return None
    if month not in MONTH_OF and len(month) > 2:
        return None
    number = MONTH_OF.get(month) or int(month)
    return DateParts(year, number, int(day) if day else None, is_named=month in MONTH_OF)


def _period(text: str) -> DateParts | None:
    """2021-Q3, Q3 21, 3Q21, 2021-W05 or 2021m3."""
    for match in PERIOD.finditer(text):
        year = _year((text[: match.start()] + text[match.end() :]).strip("-/.' "))
        if year is not None:
            count = int(match["count"] or match["quarter"])
            if match["kind"] in ("w", "kw"):
                return DateParts(year, 1, week=count, is_period=True)
            return DateParts(year, count if match["kind"] == "m" else 3 * count - 2, is_period=True)
    return None


def _year(text: str) -> int | None:
    return int(text) if re.fullmatch(r"\d\d|(1[6-9]|2[0-2])\d\d", text) else None
