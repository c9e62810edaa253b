"""Finding the table in a file: its header, and which rows are data."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from bakeoff.data.files import formats, limits
from bakeoff.data.files.formats import Row
from bakeoff.data.files.names import folded, name_key
from bakeoff.errors import Refused

SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    cells: pd.DataFrame  # indexed by the row's number in the file
    skipped: dict[str, int] = field(default_factory=dict)  # rows that are no data, by reason
    header_row: int | None = None
    sep: str | None = None
    sheet: str | None = None


def read_table(
    path: Path,
    wanted: Collection[str],
    sheet: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a file. The `wanted` column names help to find the sheet and the header."""
    if not path.is_file():
        raise Refused(f"There is no file {path}.")
    if path.stat().st_size > limits.MOST_BYTES:
        raise Refused(f"{path} is larger than {limits.MOST_BYTES // 10**6} MB, the limit.")
    suffix = path.suffix.lower()
    if suffix in formats.WORKBOOKS:
        rows, sheet = formats.read_workbook(path, sheet, wanted)
        sep = None
    elif sheet is not None:
        raise Refused(f"--sheet is for workbooks, and {path} is not one.")
    elif suffix in formats.PARQUET:
        return Table(formats.read_parquet(path))
    else:
        rows, sep = formats.read_text(path, sep, encoding)

    numbered = {number: row for number, row in enumerate(rows, 1) if _filled(row)}
    if not numbered:
        raise Refused(f"{path} is empty.")
    header_row = _header_row(numbered, wanted)
    header = numbered[header_row]
    body = {number: row for number, row in numbered.items() if number > header_row}
    limits.check_size(len(body), len(header))
    repeats = [number for number, row in body.items() if row == header]
    for number in repeats:
        del body[number]
    footer = _footer_rows(body, header)
    for number in footer:
        del body[number]
    if not body:
        raise Refused(f"{path} has a header but no rows of data.")
    skipped = {"the header again": len(repeats), "a total or note below the table": len(footer)}
    return Table(_frame(header, body), skipped, header_row, sep, sheet)


def _filled(row: Row) -> int:
    return len(row) - row.count(None)


def _header_row(rows: dict[int, Row], wanted: Collection[str]) -> int:
    """The first nearly full row near the top, among those that name a wanted column if any does."""
    top = list(rows)[: formats.TOP_ROWS]
    keys = {name_key(name) for name in wanted}
    width = max(_filled(rows[number]) for number in top)
    wide = [number for number in top if 2 * _filled(rows[number]) >= width]
    naming = [n for n in wide if any(cell and name_key(cell) in keys for cell in rows[n])]
    if naming:
        # An export's details may name a column too, as in "Outcome:, defaulted".
        wide, width = naming, max(_filled(rows[number]) for number in naming)
    return next(number for number in wide if _filled(rows[number]) >= 0.75 * width)


def _footer_rows(body: dict[int, Row], header: Row) -> list[int]:
    """The last rows, as long as they are totals or one-cell notes."""
    footer = []
    for number in reversed(body):
        row = body[number]
        position, first = next((i, cell) for i, cell in enumerate(row) if cell is not None)
        if not isinstance(first, str):
            break
        is_note = _filled(row) == 1 and _filled(header) > 2 and (len(row) == 1 or " " in first)
        is_total = SUMMARY.match(first) and len(first.split()) <= 2
        if not (is_note or is_total):
            break
        # "average" may be a level like any other.
        above = (other[position] for other in body.values() if len(other) > position)
        if sum(folded(cell) == folded(first) for cell in above) > 1 and len(row) > 1:
            break
        footer.append(number)
    return footer


def _frame(header: Row, body: dict[int, Row]) -> pd.DataFrame:
    width = len(header)
    named = max(position for position, cell in enumerate(header, 1) if cell is not None)
    for number, row in body.items():
        if len(row) < named or _filled(row[width:]):
            raise Refused(
                f"Row {number} has {len(row)} cells, but the header has {named}. Look there for "
                "a stray separator or quote, or name the separator with --sep."
            )
    rows = [(row + [None] * width)[:width] if len(row) != width else row for row in body.values()]
    cells = pd.DataFrame(rows, index=list(body), dtype=object)
    in_use = [i for i in range(width) if header[i] is not None or cells[i].notna().any()]
    names = [f"column {i + 1}" if header[i] is None else str(header[i]) for i in in_use]
    twice = [name for name, count in Counter(names).items() if count > 1]
    if twice:
        raise Refused(f"More than one column is called {twice[0]!r}. Give each its own name.")
    return cells[in_use].set_axis(names, axis="columns")
