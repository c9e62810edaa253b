"""Recognising dates, and putting them in order."""

import re
import warnings

import numpy as np
import pandas as pd

from bakeoff.errors import Refused

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR = r"(1[89]|2[01])\d\d"
NTH = r"\d\d?(st|nd|rd|th|\.)?"
CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d:?(\d\d)?)?"
DAY = "|".join(
    (
        rf"{YEAR}[-/.]\d\d?[-/.]\d\d?",
        rf"{YEAR}(0[1-9]|1[0-2])([0-2]\d|3[01])",
        rf"{YEAR}[-/](0[1-9]|1[0-2])|(0?[1-9]|1[0-2])/{YEAR}|{YEAR}[- ]?q[1-4]",
        rf"[0-3]?\d[-/.][0-3]?\d[-/.]({YEAR}|\d\d)",
        rf"([a-z]+, )?({NTH}[- ]?)?{MONTH}[- ]?({NTH},? )?({YEAR}|\d\d)",
    )
)
DATE = re.compile(rf"({DAY})(,?[t ]{CLOCK})?|{CLOCK}", re.IGNORECASE)


def holds_dates(cells: pd.Series) -> bool:
    sample = cells.dropna().head(1000)
    return sum(bool(DATE.fullmatch(str(cell))) for cell in sample) > 0.9 * len(sample)


def in_time_order(cells: pd.Series) -> np.ndarray:
    """Each date's rank. Day and month may come in either order, if the column shows which."""
    text = cells.astype(str)
    year_first = text.str.match(YEAR).all()
    orders, unread = [], text
    for day_first in (False,) if year_first else (False, True):
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(
                text, format="mixed", dayfirst=day_first, errors="coerce", utc=True
            )
        # The parser swaps day and month, cell by cell, where the given order is impossible.
        leading = pd.to_numeric(text.str.extract(r"^(\d\d?)[-/.]\d\d?[-/.]")[0])
        wrong = dates.isna() | (
            leading.notna() & (leading != (dates.dt.day if day_first else dates.dt.month))
        )
        if not wrong.any():
            orders.append(dates.rank(method="dense").to_numpy())
        elif wrong.sum() < len(unread):
            unread = text[wrong]
    if not orders:
        raise Refused(
            f"--time: {unread.iloc[0]!r} in row {unread.index[0]} of {cells.name!r} is no number, "
            "and no date in the same form as the others. Write dates as 2024-01-31."
        )
    if not np.array_equal(orders[0], orders[-1]):
        raise Refused(
            f"--time: the dates of {cells.name!r}, such as {text.iloc[0]}, may have the day or "
            "the month first. Write them as 2024-01-31."
        )
    return orders[0]
