"""Finding the table among a file's cells: its header, further headings, and notes below."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.columns.numbers import is_number
from bakeoff.reading.formats.cells import Cell
from bakeoff.reading.formats.totals import BARE_TOTAL, STATISTIC
from bakeoff.reading.matching import folded, name_key, words
from bakeoff.reading.objections import refusal
from bakeoff.reading.user_file import FileOptions

Row = list[Cell]
SENTENCE = re.compile(r".*: .*|(\S+\s+){4}.*|[*#(\[].*|.*\brows?\b.*", re.DOTALL)
MOST_HEADINGS = 5
MOST_COLUMNS = 50  # in which headings are looked for


@dataclass(frozen=True)
class FileTable:
    """The cells of a table, and where and how they were found.

    Until its header is found, it is a grid: all rows that are not empty, with numbered columns.
    """

    cells: pd.DataFrame  # indexed by the row's number in the file
    skipped: dict[str, int] = field(default_factory=dict)  # rows that are no data, by reason
    header_row: int | None = None
    sep: str | None = None
    encoding: str | None = None  # None for Unicode, which is always recognised
    sheet: str | None = None
    lengths: pd.Series | None = None  # in text, how many cells each row was written with
    uncalculated: Collection[Any] = ()  # columns with formulas that have no saved value
    value_labels: dict[str, dict[str, Any]] = field(default_factory=dict)  # each label's code
    notes: tuple[str, ...] = ()


def table_in(grid: FileTable, wanted: Collection[str], file: FileOptions) -> FileTable:
    """Find the header, which names some `wanted` column, and the rows of data under it."""
    if grid.cells.empty:
        raise Refused(f"{file.path} is empty.")
    lengths = pd.Series(grid.lengths if grid.sep else grid.cells.shape[1], grid.cells.index)
    header_row, header = _find_header(grid.cells.head(limits.TOP_ROWS), wanted)
    below = grid.cells.loc[header_row + 1 :]
    body = below.loc[header_row + 1 + file.skip_rows :]
    repeats = _header_again(body, header)
    skipped = {"--skip-rows": len(below) - len(body), "the header again": len(repeats)}
    body = body.drop(repeats) if repeats else body
    footer = _footer_rows(body, lengths, _filled(header))
    skipped["a total or note below the table"] = footer
    body = body.iloc[: len(body) - footer]
    if body.empty:
        raise Refused(f"{file.path} has a header but no rows of data.")
    limits.check_size(len(body), _filled(header))

    notes = grid.notes
    header = header[: lengths[header_row]]
    lengths = lengths[body.index]
    if _lacks_row_names(header, body, lengths):
        header = [None, *header]
        notes += ("The header is one cell short, as R writes it: the first column names the rows.",)
    _check_lengths(header, body, lengths)
    names = {
        place: f"column {place + 1}" if cell is None else str(cell)
        for place, cell in enumerate(header)
        if cell is not None or body[place].notna().any()
    }
    cells = body[list(names)].rename(columns=names)
    _check_headings(cells, header_row)
    unsaved = [name for place, name in names.items() if place in grid.uncalculated]
    return replace(
        grid,
        cells=cells,
        skipped=skipped,
        header_row=header_row,
        uncalculated=unsaved,
        notes=notes,
    )


def _rows(cells: pd.DataFrame) -> dict[int, Row]:
    rows = cells.to_numpy(object, na_value=None).tolist()
    return dict(zip(cells.index.tolist(), rows, strict=True))


def _filled(row: Row) -> int:
    """Count the cells that are not blank."""
    return len(row) - row.count(None)


def _find_header(top: pd.DataFrame, wanted: Collection[str]) -> tuple[int, Row]:
    """Find the first nearly full row, among those that name a wanted column if any does."""
    rows = _rows(top)
    keys = {name_key(name) for name in wanted}
    width = max(map(_filled, rows.values()))
    wide = [number for number, row in rows.items() if 2 * _filled(row) >= width]
    naming = [n for n, row in rows.items() if any(name_key(c) in keys for c in set(row) if c)]
    # An export's details may name a column too, as in "Outcome:, defaulted".
    likely = [n for n in naming if n in wide or _gaps_named_below(top, rows, n)] or wide
    width = max(_filled(rows[number]) for number in likely)
    number = next(number for number in likely if _filled(rows[number]) >= 0.75 * width)
    if _gaps_named_below(top, rows, number):
        pairs = zip(rows[number], rows[number + 1], strict=True)
        return number + 1, [upper if lower is None else lower for upper, lower in pairs]
    return number, rows[number]


def _gaps_named_below(top: pd.DataFrame, rows: dict[int, Row], number: int) -> bool:
    """Say whether this is the upper row of a header of two, with titles over groups of columns."""
    if number + 1 not in rows:
        return False
    pairs = list(zip(rows[number], rows[number + 1], strict=True))
    fills_gap = any(upper is None and lower is not None for upper, lower in pairs[1:])
    return fills_gap and number + 1 in _heading_rows(top.loc[number + 1 :])


def _header_again(body: pd.DataFrame, header: Row) -> list[int]:
    """List the rows that repeat the header."""
    place = next(place for place, cell in enumerate(header) if cell is not None)
    alike = body[place] == header[place]
    return [n for n, row in _rows(body[alike]).items() if row == header] if alike.any() else []


def _footer_rows(body: pd.DataFrame, lengths: pd.Series, columns: int) -> int:
    """Count the last rows that say only "Total" or the like, or are a note in one cell."""
    rows = _rows(body.tail(limits.TOP_ROWS))
    footer = 0
    for count, number in enumerate(reversed(rows), 1):
        row = rows[number]
        place, first = next(((i, c) for i, c in enumerate(row) if c is not None), (0, None))
        if not isinstance(first, str):
            break
        if _filled(row) == 1 and columns > 2:
            # Otherwise it may be a row of data with nothing but a name.
            is_apart = number - 1 not in rows and count < len(rows)
            if lengths[number] == 1 or is_apart or SENTENCE.fullmatch(first):
                footer = count
            continue
        if STATISTIC.fullmatch(folded(first)):
            continue  # Max may be a person, unless a total or a mean stands above
        is_total = BARE_TOTAL.fullmatch(folded(first))
        # "average" may be a level like any other.
        if not is_total or sum(folded(c) == folded(first) for c in body[place].tolist()) > 1:
            break
        footer = count
    return footer


def _heading_rows(cells: pd.DataFrame) -> list[int]:
    """List the first rows, as long as they are units or question texts, unlike all below them."""
    top = cells.iloc[: limits.TOP_ROWS, :MOST_COLUMNS]
    columns = [list(column) for column in top.to_numpy(object, na_value=None).T]
    rows = []
    for place, number in enumerate(top.index[:MOST_HEADINGS].tolist()):
        signs = Counter(_sign(column, place) for column in columns if column[place] is not None)
        odd = signs["text over numbers"] + signs["text over labels"]
        is_plain = signs["text over numbers"] or (odd >= 3 and not signs["ordinary"])
        # One odd cell beside ordinary ones is stray text, which is the column's matter.
        if not (is_plain and odd > 2 * signs["ordinary"]):
            break
        rows.append(number)
    return rows


def _sign(column: list[object], place: int) -> str:
    cell = column[place]
    below = Counter(each for each in column[MOST_HEADINGS:] if each is not None)
    if cell in below or is_number(cell):
        return "ordinary"
    if below.total() < 10:
        return "unclear"
    if sum(count for each, count in below.items() if is_number(each)) > 0.9 * below.total():
        return "ordinary" if str(cell)[0] in "<>≤≥" else "text over numbers"
    if len(below) < below.total() / 4:
        return "text over labels"
    return "unclear"


def _check_headings(cells: pd.DataFrame, header_row: int) -> None:
    rows = _heading_rows(cells)
    if rows:
        count = rows[-1] - header_row
        which = f"Rows {rows[0]} to {rows[-1]} hold" if rows[1:] else f"Row {rows[0]} holds"
        example = cells.loc[rows[0]].dropna().iloc[0]
        raise refusal(
            f"{which} text such as {str(example)[:60]!r} under the header, and no data. "
            f"Pass --skip-rows {count}, or give the table a header of one row.",
            skip_rows=count,
        )


def _lacks_row_names(header: Row, body: pd.DataFrame, lengths: pd.Series) -> bool:
    """R's `write.table` gives the column of row names no cell in the header."""
    return bool(
        (lengths == len(header) + 1).all()
        and None not in header
        and "id" not in words(str(header[0]))  # then it is the last name that is missing
        and body[len(header)].notna().any()
        and body[0].nunique() == len(body)
    )


def _check_lengths(header: Row, body: pd.DataFrame, lengths: pd.Series) -> None:
    named = max(count for count, cell in enumerate(header, 1) if cell is not None)
    wrong = (lengths < named) | body.iloc[:, len(header) :].notna().any(axis="columns")
    if wrong.any():
        number = wrong.idxmax()
        raise Refused(
            f"Row {number} has {lengths[number]} cells, but the header has {named}. Look there for "
            "a stray separator or quote, or name the separator with --sep."
        )
