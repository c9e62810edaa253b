"""A cell is text, a number, or missing."""

import datetime
import re
from decimal import Decimal

import numpy as np

Cell = str | float | None
INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\u200b\ufeff]")


def as_cell(value: object) -> Cell:
    """Turn a typed value into a cell. A number stays one, whatever the decimal mark."""
    if value is None or value != value:
        return None
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, int):
        return value
    if isinstance(value, float | Decimal | np.floating):
        number = value if isinstance(value, float) else float(str(value))  # a float32 as it shows
        return int(number) if number.is_integer() else float(number)
    if isinstance(value, datetime.timedelta):
        return as_clock(value.total_seconds())
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return INVISIBLE.sub("", text).strip() or None


def as_clock(seconds: float) -> str:
    """Write a duration of any length as hours, minutes and seconds."""
    minutes, rest = divmod(round(abs(seconds), 3), 60)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}"
