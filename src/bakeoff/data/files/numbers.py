"""Numbers as people write them: 1.234,5 or $36,381 or 87% or (12) or 5 mg."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.errors import Refused

# In a column of numbers these mean "missing". Among labels, some are ordinary levels.
MISSING = re.compile(
    r"n\.?/?[ad]\.?|nan|<na>|null|none|nil|missing|unknown|\\n|[-–—.?]+|#[a-z/0]+[!?]?",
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


@dataclass(frozen=True)
class Reading:
    """A column read as numbers."""

    values: pd.Series  # NaN where a cell is missing or is no number
    unread: pd.Series  # the cells that are no number
    unit: str = ""

    @property
    def is_numeric(self) -> bool:
        return self.unread.empty and self.values.notna().any()


def read_numbers(cells: pd.Series, decimal: str) -> Reading:
    if decimal not in DIGITS:
        raise Refused(f"--decimal takes '.' or ',', not {decimal!r}.")
    codes, distinct = pd.factorize(cells)
    parsed = [_number(cell, decimal) for cell in distinct]
    values = np.array([np.nan if each is None else each[0] for each in parsed] + [np.nan])
    units = np.array([each[1] if each else "" for each in parsed] + [""], dtype=object)[codes]
    is_unread = np.array([each is None for each in parsed] + [False])[codes]
    values = values[codes]
    found = pd.Series(units[~np.isnan(values)]).value_counts()
    unit = str(found.index[0]) if len(found) else ""
    # 5 kg beside 300 g, or 5k beside 300, are not on one scale. A currency sign may be left off.
    signs = [each for each in found.index if each]
    if len(signs) == 1 and re.fullmatch(CURRENCY, signs[0]):
        unit = signs[0]
    else:
        is_unread |= ~np.isnan(values) & (units != unit)
    numbers = pd.Series(np.where(is_unread, np.nan, values), index=cells.index)
    return Reading(numbers, cells[is_unread], unit.strip())


def _number(cell: str | float, decimal: str) -> tuple[float, str] | None:
    """The value and its unit, NaN if the cell says that it is missing, None if it is no number."""
    if not isinstance(cell, str) or (("." not in cell or decimal == ".") and "_" not in cell):
        try:
            return None if abs(value := float(cell)) > 1e100 else (value, "")
        except ValueError:
            pass
    text = unicodedata.normalize("NFKC", str(cell)).replace("−", "-").replace("’", "'")
    if MISSING.fullmatch(text):
        return np.nan, ""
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
    return value, (match["currency"] or "") + (match["unit"] or "")


def decimal_mark(cells: pd.DataFrame, sep: str | None, otherwise: str | None = None) -> str:
    """The mark that the file's numbers show. If they show none, `otherwise`, or a refusal."""
    votes = {".": 0, ",": 0}
    open_question = None
    for name, column in cells.items():
        sample = column.dropna().drop_duplicates().head(500)
        point, comma = read_numbers(sample, "."), read_numbers(sample, ",")
        fewest_unread = min(len(point.unread), len(comma.unread))
        if fewest_unread > len(sample) / 2:
            continue
        if len(point.unread) != len(comma.unread):
            votes["." if len(point.unread) < len(comma.unread) else ","] += 1
        elif (differs := (point.values - comma.values).abs() > 0).any():
            example = sample[differs].iloc[0]
            if sep == ";" or (sep in ("\t", "|") and "," in example):
                open_question = name, example
    if votes["."] != votes[","]:
        return max(votes, key=votes.__getitem__)
    if open_question and otherwise is None:
        name, example = open_question
        raise Refused(
            f"Column {name!r} has numbers such as {example}, which can be read in two ways. "
            "Name the decimal mark with --decimal '.' or --decimal ','."
        )
    return otherwise or "."
