"""A table as LaTeX that fits a page with one-inch margins, A4 or letter.

TeX breaks the lines: numbers take the room that they need, and long text wraps in the rest. A rough
size only decides whether a table continues below with its further columns, or on the next page.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from math import ceil

import numpy as np

from bakeoff.render.tables import Table
from bakeoff.render.text import clipped
from bakeoff.srl.explain.latex_text import escaped

STYLE = r"\fontsize{8}{10}\selectfont\setlength\tabcolsep{4pt}"
RAGGED = r">{\raggedright\arraybackslash}"
SHRINK = r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\par\smallskip"
PAGE = 448  # points across
NARROWEST = 64  # points, of a column that wraps
# Rough sizes, in characters and in lines.
LINE = 106
GAP = 2  # between columns
HEADER = 11  # a longer header wraps
TEXT = 17  # longer text wraps
LONGEST_CELL = 400  # so that no row is taller than a page
FLOAT_LINES = 52
MEASURED = 20  # of a column's cells, since the one with the most characters may not be the widest


def latex(table: Table) -> str:
    """The table with its caption, its notes and the label `tab:NAME`."""
    title = caption(table.title, f"tab:{table.name}")
    notes = [rf"\raggedright {escaped(note, breakable=True)}\par" for note in table.notes if note]
    parts = _parts(table, 1.1 * LINE)  # a float can shrink a little
    height = sum(part.height() for part in parts) + len(title + "".join(notes)) / LINE
    if parts and height > FLOAT_LINES:
        first, *further = _parts(table, LINE)
        lines = [rf"\begingroup\sloppy\setlength\LTcapwidth{{\linewidth}}{STYLE}"]
        lines += first.longtable(title)
        for part in further:
            lines += [r"\addtocounter{table}{-1}", *part.longtable()]
        lines += [*notes, r"\endgroup\bigskip"]
    else:
        lines = [r"\begin{table}[!htbp]", rf"\centering\sloppy{title}\smallskip{STYLE}"]
        lines += [line for part in parts for line in part.tabular()]
        lines += [*notes, r"\end{table}"]
    return "\n".join(["% Needs booktabs, graphicx, longtable and tabularx.", *lines, ""])


def caption(text: str, label: str) -> str:
    """A caption with its label, and without its number, since LaTeX gives it one."""
    text = re.sub(r"^((Table|Figure) \d+|Appendix)\. ", "", text)
    return rf"\caption{{{escaped(text, breakable=True)}}}\label{{{label}}}"


def _parts(table: Table, line: float) -> list["_Grid"]:
    """The table in as few even parts as fit the line. Each part repeats the first column."""
    if not table.cells:
        return []
    first, *others = table.columns
    for count in range(1, len(others)):
        size = ceil(len(others) / count)
        runs = [others[start : start + size] for start in range(0, len(others), size)]
        parts = [_Grid(replace(table, columns=[first, *run])) for run in runs]
        if all(part.width <= line for part in parts):
            return parts
    return [_Grid(table)]


def _length(cell: str) -> float:
    """The length of a cell's longest line. Spaces, stops and brackets count half."""
    lines = cell.splitlines() or [""]
    return max(len(line) - len(re.findall(r"[ .,()]", line)) / 2 for line in lines)


class _Grid:
    """A table's columns side by side."""

    def __init__(self, table: Table) -> None:
        self.table = table
        columns = [sorted(cells, key=_length) for cells in zip(*table.cells, strict=True)]
        self.longest = list(zip(*columns, strict=True))[-MEASURED:]  # as rows
        self.lengths = list(map(_length, self.longest[-1]))
        headers = [min(len(header), HEADER) for header in table.header]
        natural = GAP + np.maximum(self.lengths, headers)
        is_wide = natural.sum() > 0.85 * LINE
        self.wraps = is_wide & (natural > GAP + TEXT) & np.array(table.aligns_left)
        self.width = np.where(self.wraps, GAP + TEXT, natural).sum()

    def height(self) -> float:
        """About how many lines it takes, with its rules and headings."""
        room = TEXT + max(LINE - self.width, 0) / max(sum(self.wraps), 1)
        height = 4 + 2 * len(self.table.blocks) + max(map(len, self.table.header)) / HEADER
        for row in self.table.cells:
            wrapped = [ceil(len(cell[:LONGEST_CELL]) / room) for cell in compress(row, self.wraps)]
            height += max([*wrapped, *(1 + cell.count("\n") for cell in row)])
        return height

    def tabular(self) -> list[str]:
        """For a float. It is as wide as a page, or wider and shrunk if its text needs more room."""
        start = rf"\sbox0{{\begin{{tabular}}{self._columns('X')}"
        end = r"\end{tabular}}"
        lines = []
        if any(self.wraps):
            least = rf"\dimexpr\wd0+{NARROWEST * sum(self.wraps)}pt\relax"
            lines += self._measured()
            lines.append(rf"\edef\whole{{\ifdim{least}>{PAGE}pt \the{least}\else{PAGE}pt\fi}}")
            start = rf"\sbox0{{\begin{{tabularx}}{{\whole}}{self._columns('X')}"
            end = r"\end{tabularx}}"
        return [*lines, start, *self._head(), *self._body(), end, SHRINK]

    def _measured(self) -> list[str]:
        """Have TeX set the longest cells of the columns that do not wrap, in box 0."""
        header, *rows = np.where(self.wraps, "", [self.table.header, *self.longest]).tolist()
        return [
            rf"\sbox0{{\begin{{tabular}}{self._columns('p{0pt}')}",
            self._row(header, is_header=True),
            *map(self._row, rows),
            r"\end{tabular}}",
        ]

    def longtable(self, title: str = "") -> list[str]:
        """A longtable has no X columns, so its text gets the room that the others leave."""
        lines = []
        if any(self.wraps):
            room = rf"\the\dimexpr(.96\linewidth-\wd0)/{sum(self.wraps)}"
            lines += [*self._measured(), rf"\edef\textcolumn{{{room}}}"]
        lines.append(r"\begin{longtable}" + self._columns(r"p{\textcolumn}"))
        if title:
            lines += [rf"{title} \\", *self._head(), r"\endfirsthead"]
        return [*lines, *self._head(), r"\endhead", *self._body(), r"\end{longtable}"]

    def _columns(self, wrapping: str) -> str:
        ragged = RAGGED + wrapping
        columns = zip(self.wraps, self.table.aligns_left, strict=True)
        sides = "".join(ragged if wraps else "l" if left else "r" for wraps, left in columns)
        return f"{{@{{}}{sides}@{{}}}}"

    def _head(self) -> Iterator[str]:
        yield r"\toprule"
        cells = []
        rules = ""
        start = 1
        for group, span in self.table.groups:
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{escaped(group)}}}")
            rules += rf"\cmidrule(l){{{start}-{start + span - 1}}}" if group else ""
            start += span
        if cells:
            yield " & ".join(cells) + r" \\" + rules
        yield self._row(self.table.header, is_header=True)
        yield r"\midrule"

    def _body(self) -> Iterator[str]:
        for position, (heading, rows) in enumerate(self.table.blocks):
            if position:
                yield r"\addlinespace"
            if heading:
                column = rf"{RAGGED}p{{.8\linewidth}}" if len(heading) > LINE / 2 else "l"
                text = rf"\textit{{{escaped(heading, breakable=True)}}}"
                yield rf"\multicolumn{{{len(self.wraps)}}}{{@{{}}{column}@{{}}}}{{{text}}} \\*"
            yield from map(self._row, rows)
        yield r"\bottomrule"

    def _row(self, row: Sequence[str], is_header: bool = False) -> str:
        cells = []
        columns = zip(row, self.wraps, self.lengths, self.table.aligns_left, strict=True)
        for cell, wraps, length, left in columns:
            if wraps:
                cells.append(escaped(clipped(cell, LONGEST_CELL), breakable=True))
            elif is_header and _length(cell) > max(HEADER, length):
                side = r"\raggedright" if left else r"\raggedleft"
                cells.append(rf"\parbox[b]{{52pt}}{{{side} {escaped(cell, breakable=True)}}}")
            elif "\n" in cell and not left:
                lines = r"\\".join(map(escaped, cell.splitlines()))
                cells.append(rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}")
            else:
                cells.append(escaped(cell))
        return " & ".join(cells) + r" \\"
