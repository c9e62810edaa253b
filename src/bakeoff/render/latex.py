"""A table as LaTeX that fits a page with one-inch margins, A4 or letter.

A table that is too wide first wraps its text, then takes smaller type, and then continues with its
further columns below. One that is too long for a page is a longtable.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from bakeoff.render.latex_text import escaped, least_width, lines, width

if TYPE_CHECKING:
    from bakeoff.render.table import Table

LINE, PAGE = 448, 600  # points: the width of A4's text, and most of the height of letter's
# Tried in turn: the size of the type in points, and the ems to which text may be wrapped.
LAYOUTS = ((9, 11), (8, 11), (8, 7))
PADDING = 4  # points on each side of a cell
MOST_HEADER_LINES = 4
LONGEST_CELL = 400  # characters, so that no row is taller than a page
# LaTeX numbers its tables itself.
NUMBERING = re.compile(r"^(Table \d+|Appendix)\. ")
SHRINK = r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\par\smallskip"


def latex(table: Table) -> str:
    caption = rf"\caption{{{escaped(NUMBERING.sub('', table.title), breakable=True)}}}"
    caption += rf"\label{{tab:{table.name}}}"
    notes = [rf"\noindent {escaped(note, breakable=True)}\par" for note in table.notes]
    notes = [rf"{{{_type(8)}\raggedright", *notes, "}"] if notes else []
    strips = _strips(table) if table.rows else []
    height = sum(strip.height() for strip in strips) + 12 * lines(table.title, LINE / 10)
    height += 10 * sum(lines(note, LINE / 8) for note in table.notes)
    start = [rf"{_type(strips[0].size)}\setlength\tabcolsep{{{PADDING}pt}}"] if strips else []
    if height > PAGE and strips:
        first, *more = strips
        body = first.longtable(caption + r" \\")
        for strip in more:
            body += [r"\addtocounter{table}{-1}", *strip.longtable()]
        start.insert(0, r"\begingroup\sloppy\setlength\LTcapwidth{\linewidth}")
        parts = ["% Needs booktabs and longtable.", *start, *body, *notes, r"\endgroup"]
    else:
        body = [line for strip in strips for line in strip.tabular()]
        parts = [
            "% Needs booktabs; and graphicx, to shrink into a narrow column.",
            *(r"\begin{table}[htbp]", r"\centering\sloppy", caption, r"\smallskip"),
            *(*start, *body, *notes, r"\end{table}"),
        ]
    return "\n".join([*parts, ""])


def _type(size: int) -> str:
    return rf"\fontsize{{{size}}}{{{size + 2}}}\selectfont"


@dataclass(frozen=True)
class TableColumn:
    spanner: str
    group: int  # columns of one group share their spanner
    header: str
    cells: list[str]  # one for each row of the table, and empty beside a heading
    side: str  # l or r
    wrap: float = LAYOUTS[0][1]

    @cached_property
    def widest(self) -> float:
        return max(map(width, [self.header, *self.cells]))

    @cached_property
    def narrowest(self) -> float:
        """Headers and text may wrap. Numbers do not."""
        words = [cell for cell in self.cells if re.search(r"[^\W\d]", cell)]
        numbers = set(self.cells).difference(words)
        wrapped = (max(min(width(cell), self.wrap), least_width(cell)) for cell in words)
        body = max([*map(width, numbers), *wrapped])
        return max(body, least_width(self.header), width(self.header) / MOST_HEADER_LINES)


@dataclass(frozen=True)
class Strip:
    """Columns that stand side by side."""

    columns: list[TableColumn]
    headings: dict[int, str]  # by row
    size: int

    @property
    def gap(self) -> float:
        return 2 * PADDING / self.size

    @property
    def room(self) -> float:
        return LINE / self.size - self.gap * (len(self.columns) - 1)

    def fits(self) -> bool:
        return sum(column.narrowest for column in self.columns) <= self.room

    def widths(self) -> np.ndarray:
        """In ems. Spare room goes to the columns that would have to wrap."""
        least, most = np.array([(c.narrowest, c.widest) for c in self.columns]).T
        share = (self.room - least.sum()) / max((most - least).sum(), 1e-9)
        return least + np.clip(share, 0, 1) * (most - least)

    def rows(self) -> list[list[str]]:
        """A heading is a row of one cell. A row with nothing for these columns is left out."""
        rows = zip(*(column.cells for column in self.columns), strict=True)
        return [
            [self.headings[number]] if number in self.headings else list(row)
            for number, row in enumerate(rows)
            if number in self.headings or any(row[1:] or row)
        ]

    def height(self) -> float:
        widths = self.widths()
        rows = [[column.header for column in self.columns], *self.rows()]
        tall = (max(map(lines, row, widths if row[1:] else [self.room])) for row in rows)
        return (self.size + 3) * (sum(tall) + 4 + len(self.headings) / 2)

    def tabular(self) -> list[str]:
        table = [rf"\sbox0{{\begin{{tabular}}{self._sides()}", *self._head(), *self._body()]
        return [*table, r"\end{tabular}}", SHRINK]

    def longtable(self, caption: str = "") -> list[str]:
        first = [caption, *self._head(), r"\endfirsthead"] if caption else []
        head = [*first, *self._head(), r"\endhead"]
        return [rf"\begin{{longtable}}{self._sides()}", *head, *self._body(), r"\end{longtable}"]

    def _sides(self) -> str:
        return "{@{}" + "".join(column.side for column in self.columns) + "@{}}"

    def _head(self) -> list[str]:
        widths, spans, rules, start = self.widths(), [], "", 0
        for (_, text), group in groupby(self.columns, lambda c: (c.group, c.spanner)):
            end = start + len(list(group))
            room = widths[start:end].sum() + self.gap * (end - start - 1)
            cell = self._cell(text, max(room, least_width(text)), "c", "b")
            spans.append(
                rf"\multicolumn{{{end - start}}}{{c}}{{{cell}}}"
                if text
                else "&" * (end - start - 1)
            )
            rules += rf"\cmidrule(l){{{start + 1}-{end}}}" if text else ""
            start = end
        spanners = [" & ".join(spans) + r" \\", rules] if rules else []
        header = self._row([column.header for column in self.columns], widths, "b")
        return [r"\toprule", *spanners, header, r"\midrule"]

    def _body(self) -> list[str]:
        widths, count = self.widths(), len(self.columns)
        body: list[str] = []
        for row in self.rows():
            if len(row) < count:
                body += [r"\addlinespace"] if body else []
                heading = self._cell(row[0], 0.9 * LINE / self.size, "l", "t")
                body.append(rf"\multicolumn{{{count}}}{{@{{}}l@{{}}}}{{\textit{{{heading}}}}} \\*")
            else:
                body.append(self._row(row, widths, "t"))
        return [*body, r"\bottomrule"]

    def _row(self, row: list[str], widths: np.ndarray, align: str) -> str:
        cells = zip(row, widths, self.columns, strict=True)
        return " & ".join(self._cell(t, w, column.side, align) for t, w, column in cells) + r" \\"

    def _cell(self, text: str, room: float, side: str, align: str) -> str:
        if "\n" not in text and width(text) <= room + 1e-9:
            return escaped(text)
        ragged = {"l": r"\raggedright", "r": r"\raggedleft", "c": r"\centering"}[side]
        body = r"\\".join(escaped(line, True) for line in text.splitlines() if line.strip())
        points = min(room, width(text)) * self.size
        return rf"\parbox[{align}]{{{points:.1f}pt}}{{{ragged}\strut {body}\strut}}"


def _strips(table: Table) -> list[Strip]:
    headings = {n: _clipped(row[0]) for n, row in enumerate(table.rows) if table.is_heading(row)}
    spanners = [(text, n) for n, (text, span) in enumerate(table.spanners) for _ in range(span)]
    columns = [
        TableColumn(
            *(spanners[at] if spanners else ("", 0)),
            _clipped(header),
            ["" if n in headings else _clipped(row[at]) for n, row in enumerate(table.rows)],
            side,
        )
        for at, (header, side) in enumerate(zip(table.header, table.alignment(), strict=True))
    ]
    for size, wrap in LAYOUTS:
        if (whole := Strip([replace(c, wrap=wrap) for c in columns], headings, size)).fits():
            return [whole]
    # Each strip starts with the first column. A spanner's columns stay together if they can.
    first, *rest = columns
    parts: list[list[TableColumn]] = [[]]
    for _, group in groupby(rest, lambda column: column.group if column.spanner else id(column)):
        together = list(group)
        fit_together = Strip([first, *together], headings, size).fits()
        for more in [together] if fit_together else [[column] for column in together]:
            if parts[-1] and not Strip([first, *parts[-1], *more], headings, size).fits():
                parts.append([])
            parts[-1] += more
    return [Strip([first, *part], headings, size) for part in parts]


def _clipped(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"
