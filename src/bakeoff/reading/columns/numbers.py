"""Numbers as people write them: 1.234,5 or $36,381 or 87% or (12) or 5 mg or 12:34."""

import contextlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.errors import Refused
from bakeoff.reading.lexicon import is_missing
from bakeoff.reading.objections import refusal

CURRENCY = r"[A-Z]{0,2}[$€£Ł¥₹₩₽₺₪฿]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|kr\.?) "
WRITTEN = re.compile(
    rf"'?(?P<open>\()?(?P<sign>[-+])? ?(?P<currency>{CURRENCY})? ?(?P<late_sign>[-(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?:[eE](?P<exponent>[-+]?\d{1,3}))?(?P<minus>-)?"
    r" ?(?P<unit>[%$€£¥₹₽]|°?[^\W\d_]{1,12}(?:/[^\W_]{1,8})?)?(?P<close>\))?"
)
DIGITS = {  # by decimal mark
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{2,3})*[.' ]\d{3})(,\d*)?"),
}
CLOCK = re.compile(r"(-)?(?:(\d{1,9}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?) ?([ap]m)?", re.IGNORECASE)
TIMEDELTA = re.compile(r"(-?\d+) days? \+?(\d\d):(\d\d):(\d\d(?:\.\d+)?)")  # as pandas writes it
EITHER_WAY = r"[^\d]*[1-9]\d{0,2}[.,]\d{3}[^\d]*"
OPTIONS = re.compile(r"[1-9]\d?(, ?[1-9]\d?)*")
TYPOGRAPHIC = str.maketrans("−’", "-'")
LARGEST = 1e100

# The units of durations.
TWO_PARTS = "a:b as 60 a + b"  # 12:34
SECONDS = "seconds"  # 1:12:34
DAYS = "days"  # 3 days 12:00:00


class Quantity(NamedTuple):
    value: float  # NaN if the cell says that it is missing
    unit: str = ""


@dataclass(frozen=True)
class Reading:
    """A column's cells, and the numbers that they are."""

    cells: pd.Series
    values: pd.Series  # NaN where a cell is missing or is no number
    unread: pd.Series  # the cells that are no number
    unit: str = ""

    @property
    def name(self) -> str:
        return str(self.cells.name)

    @property
    def is_numeric(self) -> bool:
        return self.unread.empty and self.values.notna().any()

    def of(self, rows: pd.Index) -> "Reading":
        """Keep only these rows."""
        if len(rows) == len(self.values):
            return self
        unread = self.unread[self.unread.index.isin(rows)]
        return Reading(self.cells.loc[rows], self.values.loc[rows], unread, self.unit)

    def stray_text(self) -> str:
        """Say where the column has text, and what can be done about it."""
        more = len(self.unread) - 1
        others = f" (and {more:,} more rows are like it)" if more else ""
        unit = f" in {self.unit}" if self.unit else ""
        return (
            f"Column {self.name!r} holds numbers{unit}, but row {self.unread.index[0]} has "
            f"{str(self.unread.iloc[0])[:60]!r}{others}. Correct it, or pass it to --na-values."
        )

    def strays_as_missing(self) -> dict[str, list[str]]:
        """Give the remedy that blanks the stray cells, if it is short enough to read."""
        strays = [f"{self.name}={each}" for each in self.unread.unique().tolist()]
        return {"na_values": strays} if len(strays) <= 5 else {}


def read_numbers(column: pd.Series, decimal: str) -> Reading:
    """Read the cells as numbers in the commonest unit. A cell in another unit is unread."""
    if decimal not in DIGITS:
        raise Refused(f"--decimal takes '.' or ',', not {decimal!r}.")
    cells = column.astype("str") if column.dtype == "category" else column
    values = _plain_numbers(cells, decimal)
    is_plain = np.abs(values) <= LARGEST
    rest = ~is_plain & cells.notna().to_numpy()
    if not rest.any():
        return Reading(column, pd.Series(values, cells.index, name=cells.name), cells.iloc[:0])

    codes, distinct = pd.factorize(cells[rest])
    parsed = _with_one_clock([_quantity(cell, decimal) for cell in distinct.tolist()])
    rows_in = Counter({"": int(is_plain.sum())})
    for each, count in zip(parsed, np.bincount(codes).tolist(), strict=True):
        if each and not math.isnan(each.value):
            rows_in[each.unit] += count
    units = _common_units(rows_in)
    fits = [each is not None and (each.unit in units or math.isnan(each.value)) for each in parsed]
    is_unread = is_plain & ("" not in units)
    is_unread[rest] = ~np.array(fits)[codes]
    values[rest] = np.array([each.value if each else np.nan for each in parsed])[codes]
    values[is_unread] = np.nan
    numbers = pd.Series(values, cells.index, name=cells.name)
    return Reading(column, numbers, cells[is_unread], units[0].strip())


def _plain_numbers(cells: pd.Series, decimal: str) -> np.ndarray:
    """Read the bulk of most tables at once. The cells that need a closer look are NaN."""
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float, na_value=np.nan, copy=True)
    if cells.dtype == object:
        return np.array([np.nan if c is None or isinstance(c, str) else c for c in cells], float)
    text = pa.array(cells)
    if decimal == ".":
        with contextlib.suppress(pa.ArrowInvalid):
            text[:100].cast(pa.float64())  # a failure costs as much as the whole column
            return np.array(text.cast(pa.float64()))
    is_plain = pc.match_substring_regex(text, rf"^-?\d+([{decimal}]\d+)?([eE][-+]?\d\d?)?$")
    text = pc.replace_substring(pc.if_else(is_plain, text, None), ",", ".")
    return np.array(text.cast(pa.float64()))


def _with_one_clock(parsed: list[Quantity | None]) -> list[Quantity | None]:
    """59:10 is no time of day, so beside 1:02:03 it is minutes and seconds."""
    known = [each for each in parsed if each]
    has_minutes = any(each.unit == TWO_PARTS and each.value >= 25 * 60 for each in known)
    if not (has_minutes and any(each.unit == SECONDS for each in known)):
        return parsed
    return [Quantity(q.value, SECONDS) if q and q.unit == TWO_PARTS else q for q in parsed]


def _common_units(rows_in: Counter[str]) -> list[str]:
    """5 kg beside 300 g, or 5k beside 300, are not on one scale. A currency may be left off."""
    named = [unit for unit in rows_in if unit]
    if len(named) == 1 and re.fullmatch(CURRENCY, named[0]):
        return [named[0], ""]
    return [rows_in.most_common(1)[0][0]]


def is_number(cell: Any) -> bool:
    """Say whether the cell is a number, or says that it is missing, under either decimal mark."""
    return any(_quantity(cell, mark) is not None for mark in DIGITS)


def _quantity(cell: str | float, decimal: str) -> Quantity | None:
    """Read one cell. None if it is no number."""
    if not isinstance(cell, str) or (("." not in cell or decimal == ".") and "_" not in cell):
        with contextlib.suppress(ValueError):
            return None if abs(float(cell)) > LARGEST else Quantity(float(cell))
    if is_missing(cell):
        return Quantity(np.nan)
    text = unicodedata.normalize("NFKC", str(cell)).translate(TYPOGRAPHIC)
    return _duration(text) or _written_number(text, decimal)


def _written_number(text: str, decimal: str) -> Quantity | None:
    match = WRITTEN.fullmatch(text)
    if not match or not DIGITS[decimal].fullmatch(match["digits"]):
        return None
    if bool(match["close"]) != ("(" in text):
        return None
    digits = re.sub(rf"[^\d{decimal}]", "", match["digits"]).replace(",", ".")
    exponent = int(match["exponent"] or 0)
    if match["unit"] == "%":
        exponent -= 2  # this makes 87% the very same float as 0.87, which dividing would not
    value = float(f"{digits}e{exponent}")
    if value > LARGEST:
        return None
    is_negative = match["close"] or match["minus"] or "-" in (match["sign"], match["late_sign"])
    unit = (match["currency"] or "") + (match["unit"] or "")
    return Quantity(-value if is_negative else value, unit)


def _duration(text: str) -> Quantity | None:
    """12:34 may be hours or minutes. Counted in its last part, it is right either way."""
    if match := TIMEDELTA.fullmatch(text):
        days, hours, minutes, seconds = map(float, match.groups())
        return Quantity(days + (3600 * hours + 60 * minutes + seconds) / 86_400, DAYS)
    match = CLOCK.fullmatch(text)
    if not match:
        return None
    minus, *written, half_day = match.groups()
    parts = [float(part.replace(",", ".")) for part in written if part]
    if half_day:
        parts[0] = parts[0] % 12 + (12 if half_day.lower() == "pm" else 0)
    value = sum(part * 60**power for power, part in enumerate(reversed(parts)))
    return Quantity(-value if minus else value, SECONDS if len(parts) == 3 else TWO_PARTS)


def lists_options(texts: Collection[str]) -> bool:
    """Say whether distinct cells, such as 1,3 and 2,5, are the ticked options of a question.

    Decimals would also have 3,3 and 0,4 and 2,0.
    """
    if not all(OPTIONS.fullmatch(text) or is_missing(text) for text in texts):
        return False
    lists = [[int(part) for part in text.split(",")] for text in texts if "," in text]
    if len({each[0] for each in lists}) < 2 or len({each[-1] for each in lists}) < 2:
        return False
    in_order = all(each == sorted(each) for each in lists)
    singles = {int(text) for text in texts if text.isdecimal()}
    all_known = len(lists) >= 6 and {part for each in lists for part in each} <= singles
    no_repeat = all(len(set(each)) == len(each) for each in lists)
    return no_repeat and (in_order or all_known or max(map(len, lists)) > 2)


def shown_mark(cells: pd.DataFrame) -> tuple[str | None, dict[str, str]]:
    """Give the decimal mark that most columns show, and of other columns an ambiguous cell."""
    votes = {".": 0, ",": 0}
    ambiguous = {}
    for name, column in cells.items():
        text = _texts(column)
        marked = text[text.str.contains(".", regex=False) | text.str.contains(",", regex=False)]
        if marked.empty or np.mean([is_number(cell) for cell in _sample(text)]) < 0.5:
            continue
        either_way = marked.str.fullmatch(EITHER_WAY)
        telling = _sample(marked[~either_way])
        read = {mark: sum(_quantity(c, mark) is not None for c in telling) for mark in votes}
        if read["."] > read[","]:
            votes["."] += 1
        elif read[","] > read["."] and not lists_options(text.unique().tolist()):
            votes[","] += 1
        elif either_way.any():
            ambiguous[str(name)] = marked[either_way].iloc[0]
    if votes["."] == votes[","]:
        return None, ambiguous
    return "." if votes["."] > votes[","] else ",", ambiguous


def _sample(text: pd.Series) -> list[str]:
    return text.head(1000).unique()[:60].tolist()


def _texts(column: pd.Series) -> pd.Series:
    if column.dtype == "str":
        return column.dropna()
    cells = column.tolist() if column.dtype == object else []  # categories have no decimal mark
    return pd.Series([cell for cell in cells if isinstance(cell, str)], dtype="str")


def decimal_mark(cells: pd.DataFrame, sep: str | None, otherwise: str | None = None) -> str:
    """Give the mark that the numbers show; or else `otherwise`, a full stop, or a refusal."""
    mark, ambiguous = shown_mark(cells)
    if mark or otherwise:
        return str(mark or otherwise)
    for name, example in ambiguous.items():
        if sep == ";" or (sep in ("\t", "|") and "," in example):
            raise two_ways(name, example)
    return "."


def two_ways(name: str, example: str) -> Refused:
    """Make the refusal of a number such as 1.234, which may be over a thousand."""
    return refusal(
        f"Column {name!r} has numbers such as {example}, which can be read in two ways. "
        "Name the decimal mark with --decimal '.' or --decimal ','.",
        decimal="," if "," in example else ".",
    )
