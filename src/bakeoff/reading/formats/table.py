"""Step one: finding the table in a file, with its header and the rows that are data."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.delimited import read_delimited
from bakeoff.reading.formats.frames import frame_cells, read_parquet
from bakeoff.reading.formats.grid import Cell, Grid
from bakeoff.reading.formats.headings import heading_rows
from bakeoff.reading.formats.labelled import LABELLED, read_labelled
from bakeoff.reading.formats.totals import BARE_TOTAL, STATISTIC
from bakeoff.reading.formats.workbook import WORKBOOKS, read_workbook
from bakeoff.reading.matching import folded, name_key, words
from bakeoff.reading.objections import refusal
from bakeoff.reading.user_file import FileOptions

Row = list[Cell]
PARQUET = {".parquet", ".pq"}
SENTENCE = re.compile(r".*: .*|(\S+\s+){4}.*|[*#(\[].*|.*\brows?\b.*", re.DOTALL)


@dataclass(frozen=True)
class FileTable:
    cells: pd.DataFrame  # indexed by the row's number in the file
    skipped: dict[str, int] = field(default_factory=dict)  # rows that are no data, by reason
    header_row: int | None = None
    sep: str | None = None
    sheet: str | None = None
    uncalculated: frozenset[str] = frozenset()  # columns with formulas that have no saved value
    notes: tuple[str, ...] = ()


def read_file(
    file: FileOptions, wanted: Collection[str], labels: Collection[str] = ()
) -> FileTable:
    """Read a user's table, in which no row under the header may be more heading than data."""
    table = read_table(
        file.path, wanted, file.sheet, file.sep, file.encoding, file.skip_rows, labels
    )
    if table.header_row and (rows := heading_rows(table.cells)):
        count = rows[-1] - table.header_row
        which = f"Rows {rows[0]} to {rows[-1]} hold" if rows[1:] else f"Row {rows[0]} holds"
        example = table.cells.loc[rows[0]].dropna().iloc[0]
        raise refusal(
            f"{which} text such as {str(example)[:60]!r} under the header, and no data. "
            f"Pass --skip-rows {count}, or give the table a header of one row.",
            skip_rows=count,
        )
    return table


def read_table(
    path: Path,
    wanted: Collection[str],
    sheet: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    skip_rows: int = 0,
    labels: Collection[str] = (),
) -> FileTable:
    """The `wanted` column names help to find the sheet, header and, with `labels`, encoding."""
    if not path.is_file():
        raise Refused(f"There is no file {path}.")
    if path.stat().st_size > limits.MOST_BYTES:
        raise Refused(f"{path} is larger than {limits.MOST_BYTES // 10**6} MB, the limit.")
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        grid = read_workbook(path, sheet, wanted)
    elif sheet is not None:
        raise Refused(f"--sheet is for workbooks, and {path} is not one.")
    elif suffix in PARQUET:
        return _typed_table(read_parquet(path), skip_rows)
    elif suffix in LABELLED:
        return _typed_table(read_labelled(path, encoding), skip_rows)
    else:
        grid = read_delimited(path, sep, encoding, "".join([*wanted, *labels]))
    if grid.cells.empty:
        raise Refused(f"{path} is empty.")
    return _table_in(grid, wanted, skip_rows, path)


def frame_table(frame: pd.DataFrame) -> FileTable:
    if frame.empty:
        raise Refused("The frame has no rows, or no columns.")
    return _typed_table(frame_cells(frame), 0)


def _typed_table(cells: pd.DataFrame, skip_rows: int) -> FileTable:
    _check_names(list(cells.columns))
    return FileTable(cells.iloc[skip_rows:], {"--skip-rows": min(skip_rows, len(cells))})


def _table_in(grid: Grid, wanted: Collection[str], skip_rows: int, path: Path) -> FileTable:
    header_row, header = _header(grid.cells.head(limits.TOP_ROWS), wanted)
    below = grid.cells.loc[header_row + 1 :]
    body = below.loc[header_row + 1 + skip_rows :]
    repeats = _header_again(body, header)
    skipped = {"--skip-rows": len(below) - len(body), "the header again": len(repeats)}
    body = body.drop(repeats) if repeats else body
    footer = _footer_rows(body, grid.lengths, _filled(header))
    skipped["a total or note below the table"] = footer
    body = body.iloc[: len(body) - footer]
    if body.empty:
        raise Refused(f"{path} has a header but no rows of data.")
    limits.check_size(len(body), _filled(header))

    notes = grid.notes
    header, lengths = header[: grid.lengths[header_row]], grid.lengths[body.index]
    if _lacks_row_names(header, body, lengths):
        header = [None, *header]
        notes += ("The header is one cell short, as R writes it: the first column names the rows.",)
    _check_lengths(header, body, lengths)
    names = {
        place: f"column {place + 1}" if cell is None else str(cell)
        for place, cell in enumerate(header)
        if cell is not None or body[place].notna().any()
    }
    _check_names(list(names.values()))
    cells = body[list(names)].set_axis(list(names.values()), axis="columns")
    uncalculated = frozenset(names[place] for place in grid.uncalculated & names.keys())
    return FileTable(cells, skipped, header_row, grid.sep, grid.sheet, uncalculated, notes)


def _rows(cells: pd.DataFrame) -> dict[int, Row]:
    return dict(
        zip(cells.index.tolist(), cells.to_numpy(object, na_value=None).tolist(), strict=True)
    )


def _filled(row: Row) -> int:
    return len(row) - row.count(None)


def _header(top: pd.DataFrame, wanted: Collection[str]) -> tuple[int, Row]:
    """The first nearly full row, among those that name a wanted column if any does."""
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
    """Whether this is the upper row of a header of two, with titles over groups of columns."""
    if number + 1 not in rows:
        return False
    pairs = list(zip(rows[number], rows[number + 1], strict=True))
    fills_gap = any(upper is None and lower is not None for upper, lower in pairs[1:])
    return fills_gap and number + 1 in heading_rows(top.loc[number + 1 :])


def _header_again(body: pd.DataFrame, header: Row) -> list[int]:
    place = next(place for place, cell in enumerate(header) if cell is not None)
    alike = body[place] == header[place]
    return [n for n, row in _rows(body[alike]).items() if row == header] if alike.any() else []


def _footer_rows(body: pd.DataFrame, lengths: pd.Series, columns: int) -> int:
    """How many of the last rows say only "Total" or the like, or are a note in one cell."""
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


def _check_names(names: list[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise Refused(
            f"More than one column is called {twice[0]!r}. Give each its own name, in a header "
            "of one row."
        )
