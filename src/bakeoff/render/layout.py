"""What the pages about one table are made of. templates/verdict.html shows each kind of item."""

from dataclasses import dataclass
from math import floor, isfinite, log10

import pandas as pd

from bakeoff.render import text
from bakeoff.render.plots import Plot
from bakeoff.render.table import Table


@dataclass(frozen=True)
class Plots:
    plots: list[Plot]
    caption: str = ""
    title: str = ""


@dataclass(frozen=True)
class Verbatim:
    text: str


@dataclass(frozen=True)
class Part:
    """A section; or within one, something that the reader unfolds."""

    title: str
    items: list["Item"]


Item = str | Table | Plots | Verbatim | Part


def table(title: str, rows: list[list[str]], *notes: str, text_columns: int = 1) -> Table:
    """The header is the first row."""
    kept = list(filter(None, notes))
    return Table("", title, rows[0], rows[1:], pd.DataFrame(), kept, [], text_columns)


def figures(value: float | str, signed: bool = False, is_day: bool = False) -> str:
    """Four significant figures; a level's name stays as it is."""
    if isinstance(value, str):
        return value
    if not isfinite(value):
        return text.MISSING
    if is_day:
        return f"{pd.Timestamp(floor(value), unit='D'):%Y-%m-%d}"
    form = ",.0f" if 1e4 <= abs(value) < 1e12 else ",.4g"
    return f"{value:{'+' if signed else ''}z{form}}".replace("-", "−")


def decimals(size: float, figures: int) -> int:
    """How many show so many figures of this size."""
    return min(max(figures - 1 - floor(log10(size)), 0), 15) if size > 0 else figures
