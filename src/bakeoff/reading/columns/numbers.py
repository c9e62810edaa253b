"""Numbers as people write them: 1.234,5 or $36,381 or 87% or (12) or 5 mg or 12:34."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.errors import Refused
from bakeoff.reading.objections import refusal

# In a column of numbers these mean "missing". Among labels, some are ordinary levels.
MISSING = re.compile(
    r"n\.?/?[ad]\.?|nan|nat|<na>|null|none|nil|missing|unknown|\\n|[-–—.?]+|\.[a-z_]|"
    r"#[¡¿]?[^\W\d_][\w/]*[!?]?",
    re.IGNORECASE,
)
CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|kr\.?) "
WRITTEN = re.compile(
    rf"'?(?P<open>\()?(?P<sign>[-+])? ?(?P<currency>{CURRENCY})? ?(?P<late_sign>[-(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?:[eE](?P<exponent>[-+]?\d{1,3}))?(?P<minus>-)?"
    r" ?(?P<unit>[%$€£¥₹₽]|°?[^\W\d_]{1,12}(?:/[^\W_]{1,8})?)?(?P<close>\))?"
)
DIGITS = {
    point: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})([{point}]\d*)?"
    )
    for point, group in (".,", ",.")
}
DURATION = re.compile(
    r"(-)?(?:(\d{1,9}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?) ?([ap]m)?", re.IGNORECASE
)
PANDAS_TIMEDELTA = re.compile(r"(-?\d+) days? \+?(\d\d):(\d\d):(\d\d(?:\.\d+)?)")
TWO_PARTS, THREE_PARTS = "a:b as 60 a + b", "seconds"  # the units of 12:34 and 1:12:34
EITHER_WAY = r"[^\d]*[1-9]\d{0,2}[.,]\d{3}[^\d]*"
OPTIONS = re.compile(r"[1-9]\d?(, ?[1-9]\d?)*")
LOOKALIKES = str.maketrans("−’Ł", "-'£")  # Ł and £ are one byte in two Windows code pages
LARGEST = 1e100


@dataclass(frozen=True)
class Reading:
    """A column read as numbers."""

    values: pd.Series  # NaN where a cell is missing or is no number
    unread: pd.Series  # the cells that are no number
    unit: str = ""

    @property
    def is_numeric(self) -> bool:
        return self.unread.empty and self.values.notna().any()

    def of(self, rows: pd.Index) -> "Reading":
        if len(rows) == len(self.values):
            return self
        return Reading(self.values.loc[rows], self.unread[self.unread.index.isin(rows)], self.unit)


def read_numbers(cells: pd.Series, decimal: str) -> Reading:
    if decimal not in DIGITS:
        raise Refused(f"--decimal takes '.' or ',', not {decimal!r}.")
    cells = cells.astype("str") if cells.dtype == "category" else cells
    values = _plain_numbers(cells, decimal)
    is_plain = np.abs(values) <= LARGEST
    rest = ~is_plain & cells.notna().to_numpy()
    if not rest.any():
        return Reading(pd.Series(values, cells.index), cells.iloc[:0])

    codes, distinct = pd.factorize(cells[rest])
    parsed = [_number(cell, decimal) for cell in distinct.tolist()]
    if any(each and each[1] == TWO_PARTS and each[0] >= 25 * 60 for each in parsed) and any(
        each and each[1] == THREE_PARTS for each in parsed
    ):  # 59:10 is no time of day, so beside 1:02:03 it is minutes and seconds
        parsed = [each and (each[0], each[1].replace(TWO_PARTS, THREE_PARTS)) for each in parsed]
    values[rest] = np.array([each[0] if each else np.nan for each in parsed])[codes]
    rows_in = Counter({"": int(is_plain.sum())})
    for each, count in zip(parsed, np.bincount(codes).tolist(), strict=True):
        if each and each[0] == each[0]:
            rows_in[each[1]] += count
    # 5 kg beside 300 g, or 5k beside 300, are not on one scale. A currency sign may be left off.
    signs = [each for each in rows_in if each]
    is_money = len(signs) == 1 and re.fullmatch(CURRENCY, signs[0])
    unit = signs[0] if is_money else rows_in.most_common(1)[0][0]
    units = {unit, ""} if is_money else {unit}
    is_unread = is_plain & ("" not in units)
    fits = [each is not None and (each[1] in units or each[0] != each[0]) for each in parsed]
    is_unread[rest] = ~np.array(fits)[codes]
    values[is_unread] = np.nan
    return Reading(pd.Series(values, cells.index), cells[is_unread], unit.strip())


def _plain_numbers(cells: pd.Series, decimal: str) -> np.ndarray:
    """The bulk of most tables, read at once. NaN for the cells that need a closer look."""
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float, na_value=np.nan, copy=True)
    if cells.dtype == object:
        return np.array([np.nan if c is None or isinstance(c, str) else c for c in cells], float)
    text = pa.array(cells)
    plain = pc.match_substring_regex(text, rf"^-?\d+([{decimal}]\d+)?([eE][-+]?\d\d?)?$")
    text = pc.if_else(plain, text, None)
    text = text if decimal == "." else pc.replace_substring(text, ",", ".")
    return np.array(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))


def is_number(cell: Any) -> bool:
    """Whether the cell is a number, or says that it is missing, under either decimal mark."""
    return any(_number(cell, mark) is not None for mark in DIGITS)


def _number(cell: str | float, decimal: str) -> tuple[float, str] | None:
    """The value and its unit, NaN if the cell says that it is missing, None if it is no number."""
    if not isinstance(cell, str) or (("." not in cell or decimal == ".") and "_" not in cell):
        try:
            return None if abs(value := float(cell)) > LARGEST else (value, "")
        except ValueError:
            pass
    text = unicodedata.normalize("NFKC", str(cell)).translate(LOOKALIKES)
    if MISSING.fullmatch(text):
        return np.nan, ""
    if match := DURATION.fullmatch(text):
        return _duration(match)
    if match := PANDAS_TIMEDELTA.fullmatch(text):
        days, hours, minutes, seconds = map(float, match.groups())
        return days + (3600 * hours + 60 * minutes + seconds) / 86400, "days"
    match = WRITTEN.fullmatch(text)
    if not match or not DIGITS[decimal].fullmatch(match["digits"]):
        return None
    if bool(match["close"]) != ("(" in text):
        return None
    digits = re.sub(rf"[^\d{decimal}]", "", match["digits"]).replace(",", ".")
    negative = match["close"] or match["minus"] or "-" in (match["sign"], match["late_sign"])
    # Shifting the exponent makes 87% the very same float as 0.87.
    exponent = int(match["exponent"] or 0) - 2 * (match["unit"] == "%")
    value = float(f"{'-' if negative else ''}{digits}e{exponent}")
    unit = (match["currency"] or "") + (match["unit"] or "")
    return None if abs(value) > LARGEST else (value, unit)


def _duration(match: re.Match[str]) -> tuple[float, str]:
    """12:34 may be hours or minutes. Counted in its last part, it is right either way."""
    minus, *written, half = match.groups()
    parts = [float(part.replace(",", ".")) for part in written if part]
    if half:
        parts[0] = parts[0] % 12 + 12 * (half.lower() == "pm")
    value = sum(part * 60**power for power, part in enumerate(reversed(parts)))
    return -value if minus else value, THREE_PARTS if len(parts) == 3 else TWO_PARTS


def lists_options(texts: Collection[str]) -> bool:
    """Whether these distinct cells, such as 1,3 and 2,5, are the ticked options of a question.

    Decimals would also have 3,3 and 0,4 and 2,0.
    """
    if not all(OPTIONS.fullmatch(text) or MISSING.fullmatch(text) for text in texts):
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
    """The decimal mark that most columns show, and for others a cell that can be read two ways."""
    votes = {".": 0, ",": 0}
    examples = {}
    for name, column in cells.items():
        text = _texts(column)
        marked = text[text.str.contains(".", regex=False) | text.str.contains(",", regex=False)]
        if marked.empty:
            continue
        sample = set(text.head(1000).unique()[:60].tolist())
        if 2 * sum(map(is_number, sample)) < len(sample):
            continue
        either_way = marked.str.fullmatch(EITHER_WAY)
        telling = marked[~either_way].head(1000).unique()[:60].tolist()
        point, comma = (sum(_number(c, mark) is None for c in telling) for mark in ".,")
        if point < comma:
            votes["."] += 1
        elif comma < point and not lists_options(text.unique().tolist()):
            votes[","] += 1
        elif either_way.any():
            examples[str(name)] = marked[either_way].iloc[0]
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__), examples


def _texts(column: pd.Series) -> pd.Series:
    if column.dtype == "category":
        return pd.Series([], dtype="str")  # labels have no decimal mark
    if column.dtype == "str":
        return column.dropna()
    return pd.Series([cell for cell in column.tolist() if isinstance(cell, str)], dtype="str")


def decimal_mark(cells: pd.DataFrame, sep: str | None, otherwise: str | None = None) -> str:
    """The mark that the file's numbers show. If they show none, `otherwise`, or a refusal."""
    mark, examples = shown_mark(cells)
    if mark or otherwise:
        return str(mark or otherwise)
    for name, example in examples.items():
        if sep == ";" or (sep in ("\t", "|") and "," in example):
            raise two_ways(name, example)
    return "."


def two_ways(name: str, example: str) -> Refused:
    return refusal(
        f"Column {name!r} has numbers such as {example}, which can be read in two ways. "
        "Name the decimal mark with --decimal '.' or --decimal ','.",
        decimal="," if "," in example else ".",
    )
