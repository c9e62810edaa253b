"""From a user's file of any format, or a frame, to a table of cells."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.delimited import CODE_PAGES, read_delimited
from bakeoff.reading.formats.frames import ARROW, frame_cells, read_arrow
from bakeoff.reading.formats.grid import FileTable, table_in
from bakeoff.reading.formats.labelled import LABELLED, read_labelled
from bakeoff.reading.formats.workbook import WORKBOOKS, read_workbook
from bakeoff.reading.user_file import FileOptions

UNCALCULATED = "formulas with no saved value; calculate the workbook in a spreadsheet, and save it"
ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"}
OTHER_FORMATS = {".rds", ".rda", ".rdata", ".pkl", ".pickle", ".json", ".db", ".sqlite", ".numbers"}


def read_file(
    file: FileOptions, wanted: Collection[str], code_pages: Sequence[str] = CODE_PAGES
) -> FileTable:
    """Read a user's table. The `wanted` column names help to find the sheet and the header."""
    _check_file(file)
    suffix = file.path.suffix.lower()
    if suffix in ARROW:
        table = _skipping(FileTable(read_arrow(file.path)), file.skip_rows)
    elif suffix in LABELLED:
        table = _skipping(read_labelled(file.path, file.encoding), file.skip_rows)
    elif suffix in WORKBOOKS:
        table = table_in(read_workbook(file.path, file.sheet, wanted), wanted, file)
    else:
        table = table_in(read_delimited(file, code_pages), wanted, file)
    return _checked(table)


def frame_table(frame: pd.DataFrame) -> FileTable:
    """Take every row of a frame as data."""
    if frame.empty:
        raise Refused("The frame has no rows, or no columns.")
    return _checked(FileTable(frame_cells(frame)))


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


def _skipping(table: FileTable, rows: int) -> FileTable:
    skipped = {"--skip-rows": min(rows, len(table.cells))}
    return replace(table, cells=table.cells.iloc[rows:], skipped=skipped)


def _checked(table: FileTable) -> FileTable:
    names = table.cells.columns
    if not names.is_unique:
        raise Refused(
            f"More than one column is called {names[names.duplicated()][0]!r}. Give each its own "
            "name, in a header of one row."
        )
    return table
