"""Finding the table in a file, with its header and the rows that are data."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.delimited import CODE_PAGES, read_delimited
from bakeoff.reading.formats.frames import ARROW, frame_cells, read_arrow
from bakeoff.reading.formats.grid import (
    Grid,
    Row,
    filled,
    find_header,
    footer_rows,
    header_again,
    heading_rows,
)
from bakeoff.reading.formats.labelled import LABELLED, ValueLabels, read_labelled
from bakeoff.reading.formats.workbook import WORKBOOKS, read_workbook
from bakeoff.reading.matching import words
from bakeoff.reading.objections import refusal
from bakeoff.reading.user_file import FileOptions

UNCALCULATED = "formulas with no saved value; calculate the workbook in a spreadsheet, and save it"
ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"}
OTHER_FORMATS = {".rds", ".rda", ".rdata", ".pkl", ".pickle", ".json", ".db", ".sqlite", ".numbers"}


@dataclass(frozen=True)
class FileTable:
    """The cells of a table, and where and how they were found."""

    cells: pd.DataFrame  # indexed by the row's number in the file
    skipped: dict[str, int] = field(default_factory=dict)  # rows that are no data, by reason
    header_row: int | None = None
    sep: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    uncalculated: frozenset[str] = frozenset()  # columns with formulas that have no saved value
    value_labels: ValueLabels = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def read_file(
    file: FileOptions, wanted: Collection[str], code_pages: Sequence[str] = CODE_PAGES
) -> FileTable:
    """Read a user's table. The `wanted` column names help to find the sheet and the header."""
    _check_file(file)
    suffix = file.path.suffix.lower()
    if suffix in ARROW:
        return _typed_table(read_arrow(file.path), {}, file.skip_rows)
    if suffix in LABELLED:
        return _typed_table(*read_labelled(file.path, file.encoding), file.skip_rows)
    if suffix in WORKBOOKS:
        grid = read_workbook(file.path, file.sheet, wanted)
    else:
        grid = read_delimited(file.path, file.sep, file.encoding, code_pages)
    if grid.cells.empty:
        raise Refused(f"{file.path} is empty.")
    table = _table_in(grid, wanted, file)
    _check_headings(table)
    return table


def frame_table(frame: pd.DataFrame) -> FileTable:
    """Take every row of a frame as data."""
    if frame.empty:
        raise Refused("The frame has no rows, or no columns.")
    return _typed_table(frame_cells(frame), {}, 0)


def _check_file(file: FileOptions) -> None:
    path = file.path
    suffix = path.suffix.lower()
    if not path.is_file():
        raise Refused(f"There is no file {path}.")
    if path.stat().st_size > limits.MOST_BYTES:
        raise Refused(f"{path} is larger than {limits.MOST_BYTES // 10**6} MB, the limit.")
    if suffix in ARCHIVES or path.name.lower().endswith(".tar.gz"):
        raise Refused(f"{path} is an archive. Unpack it, and name the table that it holds.")
    if suffix in OTHER_FORMATS:
        raise Refused(f"{path}: {suffix} files are not read. Save it as CSV, xlsx or Parquet.")
    if file.sheet is not None and suffix not in WORKBOOKS:
        raise Refused(f"--sheet is for workbooks, and {path} is not one.")


def _typed_table(cells: pd.DataFrame, value_labels: ValueLabels, skip_rows: int) -> FileTable:
    _check_names(list(cells.columns))
    skipped = {"--skip-rows": min(skip_rows, len(cells))}
    return FileTable(cells.iloc[skip_rows:], skipped, value_labels=value_labels)


def _table_in(grid: Grid, wanted: Collection[str], file: FileOptions) -> FileTable:
    header_row, header = find_header(grid.cells.head(limits.TOP_ROWS), wanted)
    below = grid.cells.loc[header_row + 1 :]
    body = below.loc[header_row + 1 + file.skip_rows :]
    repeats = header_again(body, header)
    skipped = {"--skip-rows": len(below) - len(body), "the header again": len(repeats)}
    body = body.drop(repeats) if repeats else body
    footer = footer_rows(body, grid.lengths, filled(header))
    skipped["a total or note below the table"] = footer
    body = body.iloc[: len(body) - footer]
    if body.empty:
        raise Refused(f"{file.path} has a header but no rows of data.")
    limits.check_size(len(body), filled(header))

    notes = []
    if grid.encoding and not file.encoding:
        notes.append(
            f"The text was read as {grid.encoding}. If names or labels look garbled, "
            "pass --encoding."
        )
    header = header[: grid.lengths[header_row]]
    lengths = grid.lengths[body.index]
    if _lacks_row_names(header, body, lengths):
        header = [None, *header]
        notes.append(
            "The header is one cell short, as R writes it: the first column names the rows."
        )
    _check_lengths(header, body, lengths)
    names = {
        place: f"column {place + 1}" if cell is None else str(cell)
        for place, cell in enumerate(header)
        if cell is not None or body[place].notna().any()
    }
    _check_names(list(names.values()))
    return FileTable(
        body[list(names)].set_axis(list(names.values()), axis="columns"),
        skipped,
        header_row,
        grid.sep,
        grid.encoding,
        grid.sheet,
        uncalculated=frozenset(names[place] for place in grid.uncalculated & names.keys()),
        notes=tuple(notes),
    )


def _check_headings(table: FileTable) -> None:
    rows = heading_rows(table.cells)
    if rows and table.header_row:
        count = rows[-1] - table.header_row
        which = f"Rows {rows[0]} to {rows[-1]} hold" if rows[1:] else f"Row {rows[0]} holds"
        example = table.cells.loc[rows[0]].dropna().iloc[0]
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


def _check_names(names: list[str]) -> None:
    twice = [name for name, count in Counter(names).items() if count > 1]
    if twice:
        raise Refused(
            f"More than one column is called {twice[0]!r}. Give each its own name, in a header "
            "of one row."
        )
