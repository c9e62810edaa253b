"""A table as LaTeX that fits a page with one-inch margins, A4 or letter.

A wide table first wraps its text, then takes smaller type, and then continues with its further
columns below. A long one is a longtable. Room is reckoned in characters, and TeX breaks the lines.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from math import ceil

from bakeoff.render.tables import Column, Table
from bakeoff.render.text import clipped
from bakeoff.srl.explain.latex_text import LONGEST_WORD, escaped, printable

LINE = 448  # points: the width of A4's text
PADDING = 4  # points on each side of a cell
CHARACTER = 0.54  # of the type's size: a digit, and a little more than the average letter
# Tried in turn: the size of the type in points, and the characters at which text wraps.
LAYOUTS = [(9, wrap) for wrap in range(64, 20, -8)] + [(8, wrap) for wrap in range(28, 8, -4)]
FLOAT_LINES = 48  # the most that a float holds, with its caption and notes
LONGEST_CELL = 400  # characters, so that no row is taller than a page
SHRINK = r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\par\smallskip"


def latex(table: Table) -> str:
    """The table with its caption, its notes and the label `tab:NAME`."""
    title = re.sub(r"^(Table \d+|Appendix)\. ", "", table.title)  # LaTeX numbers its tables
    caption = rf"\caption{{{escaped(title, breakable=True)}}}\label{{tab:{table.name}}}"
    notes = [rf"\noindent {escaped(note, breakable=True)}\par" for note in table.notes if note]
    if notes:
        notes = [rf"{{{_type(8)}\raggedright", *notes, "}"]
    grids = _grids(table) if table.cells else []
    height = sum(grid.height for grid in grids)
    height += sum(len(textwrap.wrap(text, 110)) for text in [title, *table.notes])

    if grids and height > FLOAT_LINES:
        lines = [
            "% Needs booktabs and longtable.",
            r"\begingroup\sloppy\setlength\LTcapwidth{\linewidth}",
            *grids[0].longtable(caption),
        ]
        for grid in grids[1:]:
            lines += [r"\addtocounter{table}{-1}", *grid.longtable()]
        lines += [*notes, r"\endgroup"]
    else:
        lines = [
            "% Needs booktabs; and graphicx, to shrink into a narrow column.",
            r"\begin{table}[htbp]",
            rf"\centering\sloppy{caption}\smallskip",
            *(line for grid in grids for line in grid.tabular()),
            *notes,
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _type(size: int) -> str:
    return rf"\fontsize{{{size}}}{{{size + 2}}}\selectfont"


def _lines(cell: str) -> list[str]:
    lines = printable(clipped(cell, LONGEST_CELL)).splitlines()
    return [line for line in lines if line.strip()] or [""]


def _length(line: str) -> int:
    """The line's length in characters. Spaces, stops and brackets are narrow, and signs wide."""
    narrow = len(re.findall(r"[ .,()]", line))
    wide = len(re.findall(r"[−+<]", line))
    return ceil(len(line) - narrow / 3 + wide / 2)


def _line_count(line: str, width: int) -> int:
    return 1 if _length(line) <= width else len(textwrap.wrap(line, width))


@dataclass(frozen=True)
class _Grid:
    """A table's columns side by side, in one layout."""

    table: Table
    size: int
    wrap: int

    @cached_property
    def widths(self) -> list[int]:
        """Each column's, in characters. Headers and text may wrap, but numbers do not."""
        widths = []
        for header, *cells in zip(self.table.header, *self.table.cells, strict=True):
            lengths = [
                min(_length(line), self.wrap) if re.search(r"[^\W\d]", line) else _length(line)
                for cell in set(cells)
                for line in _lines(cell)
            ]
            words = printable(header).split()
            lengths += [min(len(word) + 1, LONGEST_WORD) for word in words]
            lengths.append(min(len(" ".join(words)), self.wrap // 2))
            widths.append(max(lengths))
        return widths

    def fits(self) -> bool:
        gaps = 2 * PADDING * (len(self.widths) - 1)
        return sum(self.widths) * CHARACTER * self.size + gaps <= LINE

    @property
    def height(self) -> int:
        """About how many lines it takes, with its rules and headings."""
        height = 3 + 2 * len(self.table.blocks)
        for row in [self.table.header, *self.table.cells]:
            height += max(
                sum(_line_count(line, width) for line in _lines(cell))
                for cell, width in zip(row, self.widths, strict=True)
            )
        return height

    def tabular(self) -> list[str]:
        start = rf"\sbox0{{\begin{{tabular}}{self._alignment()}"
        return [self._style(), start, *self._head(), *self._body(), r"\end{tabular}}", SHRINK]

    def longtable(self, caption: str = "") -> list[str]:
        lines = [self._style(), rf"\begin{{longtable}}{self._alignment()}"]
        if caption:
            lines += [rf"{caption} \\", *self._head(), r"\endfirsthead"]
        return [*lines, *self._head(), r"\endhead", *self._body(), r"\end{longtable}"]

    def _style(self) -> str:
        return rf"{_type(self.size)}\setlength\tabcolsep{{{PADDING}pt}}"

    def _alignment(self) -> str:
        sides = "".join("l" if left else "r" for left in self.table.aligns_left)
        return f"{{@{{}}{sides}@{{}}}}"

    def _head(self) -> Iterator[str]:
        yield r"\toprule"
        cells = []
        rules = []
        start = 0
        for group, span in self.table.groups:
            width = max(sum(self.widths[start : start + span]) + span, LONGEST_WORD)
            cell = self._cell(group, width, r"\centering", "b")
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{cell}}}" if group else "&" * (span - 1))
            if group:
                rules.append(rf"\cmidrule(l){{{start + 1}-{start + span}}}")
            start += span
        if rules:
            yield " & ".join(cells) + r" \\" + "".join(rules)
        yield self._row(self.table.header, "b")
        yield r"\midrule"

    def _body(self) -> Iterator[str]:
        for position, (heading, rows) in enumerate(self.table.blocks):
            if position:
                yield r"\addlinespace"
            if heading:
                cell = self._cell(heading, 80, r"\raggedright", "t")
                yield rf"\multicolumn{{{len(self.widths)}}}{{@{{}}l@{{}}}}{{\textit{{{cell}}}}} \\*"
            yield from (self._row(row, "t") for row in rows)
        yield r"\bottomrule"

    def _row(self, row: Sequence[str], baseline: str) -> str:
        cells = [
            self._cell(cell, width, r"\raggedright" if left else r"\raggedleft", baseline)
            for cell, width, left in zip(row, self.widths, self.table.aligns_left, strict=True)
        ]
        return " & ".join(cells) + r" \\"

    def _cell(self, text: str, width: int, alignment: str, baseline: str) -> str:
        """Plain text if it surely fits `width` characters, and otherwise a box that wide."""
        lines = _lines(text)
        has_long_word = any(len(word) > LONGEST_WORD for word in re.findall(r"[^\W\d]+", text))
        if len(lines) == 1 and _length(lines[0]) <= width and not has_long_word:
            return escaped(lines[0])
        body = r"\\".join(escaped(line, breakable=True) for line in lines)
        points = width * CHARACTER * self.size
        return rf"\parbox[{baseline}]{{{points:.1f}pt}}{{{alignment}\strut {body}\strut}}"


def _grids(table: Table) -> list[_Grid]:
    """The whole table in the first layout that fits, or else its columns in several grids."""
    for size, wrap in LAYOUTS:
        whole = _Grid(table, size, wrap)
        if whole.fits():
            return [whole]

    def grid_of(columns: list[Column]) -> _Grid:
        return _Grid(replace(table, columns=[table.columns[0], *columns]), *LAYOUTS[-1])

    # Each grid starts with the first column. A group's columns stay together if they can.
    parts: list[list[Column]] = [[]]
    for group, run in groupby(table.columns[1:], key=lambda column: column.group):
        columns = list(run)
        stay_together = group and grid_of(columns).fits()
        for further in [columns] if stay_together else [[column] for column in columns]:
            if parts[-1] and not grid_of(parts[-1] + further).fits():
                parts.append([])
            parts[-1] += further
    return [grid_of(part) for part in parts]
