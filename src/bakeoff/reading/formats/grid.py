"""A file's cells before its header is found. A cell is text, a number, or missing."""

import datetime
import re
from dataclasses import dataclass
from decimal import Decimal

import pandas as pd

Cell = str | float | None
INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\u200b\ufeff]")


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame  # the rows that are not empty, indexed by their number in the file
    lengths: pd.Series  # how many cells each row was written with
    sep: str | None = None
    sheet: str | None = None
    uncalculated: frozenset[int] = frozenset()  # positions of columns with unsaved formulas
    notes: tuple[str, ...] = ()


def as_cell(value: object) -> Cell:
    """A typed value of a workbook or a frame. A number stays one, whatever the decimal mark."""
    if value is None or value != value:
        return None
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return value
    if isinstance(value, float | Decimal):
        return int(value) if float(value).is_integer() else float(value)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return INVISIBLE.sub("", str(value)).strip() or None
