"""One table type, written as CSV, Markdown and LaTeX. Every cell is plain text, never markup."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import pandas as pd

FORMULA = r"^\s*[-+=@]"  # text that a spreadsheet would run


@dataclass(frozen=True)
class Table:
    """`header` and `rows` are what people read; `data` holds the unrounded numbers, for the CSV.

    A row of one cell is a heading for the rows below it. `spanners` are (text, columns spanned)
    above the header. The first `text_columns` columns align left, the others right. A table
    without rows is shown as its title and notes, which then say why.
    """

    name: str
    title: str
    header: list[str]
    rows: list[list[str]]
    data: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    spanners: list[tuple[str, int]] = field(default_factory=list)
    text_columns: int = 1


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.astype(object).map(_inert).rename(columns=_inert)
    return safe.to_csv(index=False, lineterminator="\n")


def _inert(value: object) -> object:
    return "'" + value if isinstance(value, str) and re.match(FORMULA, value) else value
