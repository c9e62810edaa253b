"""One table type, written as CSV, Markdown and LaTeX. Every cell is plain text, never markup."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from bakeoff.render.latex import latex
from bakeoff.render.latex_text import escaped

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

    def files(self) -> dict[str, bytes]:
        """File name -> content."""
        return {
            f"{self.name}.csv": to_csv(self.data).encode(),
            f"{self.name}.md": self.markdown().encode(),
            f"{self.name}.tex": self.latex().encode(),
        }

    def markdown(self) -> str:
        above = [text for text, width in self.spanners for _ in range(width)]
        header = [
            f"{group}: {text}" if group else text
            for group, text in zip(above or [""] * len(self.header), self.header, strict=True)
        ]
        lines = [
            [_markdown(text) for text in header],
            [":--" if side == "l" else "--:" for side in self.alignment()],
        ]
        for row in self.rows:
            cells = [_markdown(text) for text in row]
            if self.is_heading(row):
                cells = [f"**{cells[0]}**"] + [""] * (len(header) - 1)
            lines.append(cells)
        grid = ["\n".join(f"| {' | '.join(cells)} |" for cells in lines)] if self.rows else []
        return (
            "\n\n".join([f"**{_markdown(self.title)}**", *grid, *map(_markdown, self.notes)]) + "\n"
        )

    def latex(self) -> str:
        return latex(self)

    def is_heading(self, row: list[str]) -> bool:
        return len(row) == 1 < len(self.header)

    def alignment(self) -> str:
        return ("l" * self.text_columns).ljust(len(self.header), "r")[: len(self.header)]


def passage_files(name: str, paragraphs: list[str]) -> dict[str, bytes]:
    """Running text for a manuscript, by file name."""
    in_latex = [rf"{{\sloppy {escaped(each, breakable=True)}\par}}" for each in paragraphs]
    versions = {"md": map(_markdown, paragraphs), "tex": in_latex}
    return {f"{name}.{k}": ("\n\n".join(text) + "\n").encode() for k, text in versions.items()}


def grouped_rows(
    data: pd.DataFrame, heading: Callable[[str], str], cells: Callable[[Any], list[str]]
) -> list[list[str]]:
    """Under a heading for each task, the cells of each of its rows."""
    groups = data.groupby("task", sort=False)
    return [row for task, of in groups for row in [[heading(task)], *map(cells, of.itertuples())]]


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.astype(object).map(_inert).rename(columns=_inert)
    return safe.to_csv(index=False, lineterminator="\n")


def _inert(value: object) -> object:
    return "'" + value if isinstance(value, str) and re.match(FORMULA, value) else value


def _markdown(text: str) -> str:
    # An underscore inside a word and a "<" before a space are not markup, and read better bare.
    markup = r"[\\`*\[\]|&~$]|<(?! )|(?<![^\W_])_|_(?![^\W_])|^[#>]"
    return re.sub(markup, r"\\\g<0>", " ".join(text.split()))
