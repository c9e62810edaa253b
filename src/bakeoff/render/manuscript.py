"""Tables and running text as files for a manuscript: CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from bakeoff.render.latex import latex
from bakeoff.render.tables import Table
from bakeoff.srl.explain.latex_text import escaped
from bakeoff.store.csv_files import to_csv

# An underscore inside a word and a "<" before a space are not markup, and read better bare.
MARKUP = re.compile(r"[\\`*\[\]|&~$]|<(?! )|(?<![^\W_])_|_(?![^\W_])|^[#>]")


def table_files(table: Table) -> dict[str, bytes]:
    """A named table's files, by name. The CSV file has the unrounded numbers."""
    data = pd.DataFrame(table.rows) if table.data is None else table.data
    versions = {"csv": to_csv(data), "md": markdown(table), "tex": latex(table)}
    return {f"{table.name}.{suffix}": text.encode() for suffix, text in versions.items()}


def passage_files(name: str, paragraphs: Sequence[str]) -> dict[str, bytes]:
    """The files of some running text, by name."""
    versions = {
        "md": [_in_markdown(each) for each in paragraphs],
        "tex": [rf"{{\sloppy {escaped(each, breakable=True)}\par}}" for each in paragraphs],
    }
    return {
        f"{name}.{suffix}": ("\n\n".join(text) + "\n").encode() for suffix, text in versions.items()
    }


def markdown(table: Table) -> str:
    """The table between its title and its notes."""
    header = [
        f"{column.group}: {column.header}" if column.group else column.header
        for column in table.columns
    ]
    lines = [
        _line(map(_in_markdown, header)),
        _line(":--" if left else "--:" for left in table.aligns_left),
    ]
    for heading, rows in table.blocks:
        if heading:
            lines.append(_line([f"**{_in_markdown(heading)}**"] + [""] * (len(header) - 1)))
        lines += [_line(map(_in_markdown, row)) for row in rows]
    parts = [f"**{_in_markdown(table.title)}**"]
    if table.cells:
        parts.append("\n".join(lines))
    parts += [_in_markdown(note) for note in table.notes if note]
    return "\n\n".join(parts) + "\n"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _in_markdown(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
