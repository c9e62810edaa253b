"""From a file to rows of cells. A cell is text, a number, or None where it is blank."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path

import chardet
import pandas as pd
import pyarrow
import pyarrow.parquet
import python_calamine

from bakeoff.data.files import limits
from bakeoff.data.files.names import find, listing, name_key
from bakeoff.errors import Refused

Cell = str | float | None
Row = list[Cell]

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
SEPARATORS = "\t;|,"  # the comma loses a tie, because it may be the decimal mark
# A table has too few words to tell more encodings apart; the others need --encoding.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
TOP_ROWS = 200  # where the header and the separator are looked for
INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\u200b\ufeff]")


def read_text(path: Path, sep: str | None, encoding: str | None) -> tuple[list[Row], str]:
    """The rows of a delimited file, and its separator."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content = file.read(limits.MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Refused(f"{path} cannot be read: {error}") from error
    if len(content) > limits.MOST_BYTES:
        raise Refused(f"{path} unpacks to over {limits.MOST_BYTES // 10**6} MB, the limit.")
    try:
        found = chardet.detect(content, max_bytes=limits.MOST_BYTES, include_encodings=ENCODINGS)
        text = content.decode(encoding or found["encoding"] or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise Refused(
            f"{path} cannot be read as text ({error}). Name its encoding with --encoding, "
            "or save it as CSV in UTF-8, xlsx or Parquet."
        ) from error
    text = INVISIBLE.sub("", text)
    sep = {"\\t": "\t", "tab": "\t"}.get(sep or "", sep) or _separator(text)
    if len(sep) != 1 or sep in '"\r\n':
        raise Refused(f"--sep takes one character, or 'tab', not {sep!r}.")
    rows: list[Row] = []
    reader = _reader(text, sep, strict=True)  # or a stray quote would swallow the rows below it
    try:
        for row in reader:
            rows.append([cell.strip() or None for cell in row])
            if len(rows) == TOP_ROWS and '"' not in text:  # then a line is a row: refuse early
                limits.check_size(text.strip().count("\n"), len(row))
            elif len(rows) % 10_000 == 0:
                limits.check_size(len(rows) - TOP_ROWS, len(row))
    except csv.Error as error:
        raise Refused(f"Row {len(rows) + 1} of {path} has a stray quote ({error}).") from error
    return rows, sep


def _reader(text: str, sep: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def _separator(text: str) -> str:
    """The one that cuts most rows into the same number of cells. `csv.Sniffer` trips on titles."""

    def agreeing_rows(sep: str) -> int:
        rows = islice(_reader(text[: csv.field_size_limit()], sep), TOP_ROWS)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    return max(SEPARATORS, key=agreeing_rows)


def read_workbook(path: Path, sheet: str | None, wanted: Collection[str]) -> tuple[list[Row], str]:
    """The rows of the named sheet, or of the only one with a wanted column, and its name."""
    try:
        book = python_calamine.CalamineWorkbook.from_path(path)
        names = book.sheet_names
        if sheet is not None:
            names = [find(sheet, names, "--sheet: no sheet")]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (python_calamine.CalamineError, OSError) as error:
        raise Refused(f"{path} cannot be read as a workbook: {error}") from error
    keys = {name_key(name) for name in wanted}
    filled = [each for each in sheets if each.height] or sheets
    holding = [
        each
        for each in filled
        if any(name_key(cell) in keys for row in each.to_python(nrows=TOP_ROWS) for cell in row)
    ]
    chosen, *others = holding or filled
    if others:
        candidates = listing(each.name for each in holding or filled)
        raise Refused(f"{path} has the sheets {candidates}. Choose one with --sheet.")
    limits.check_size(chosen.height - 1, chosen.width)
    rows = chosen.to_python(skip_empty_area=False)
    return [[_cell(value) for value in row] for row in rows], chosen.name


def read_parquet(path: Path) -> pd.DataFrame:
    try:
        file = pyarrow.parquet.ParquetFile(path)
        limits.check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    except (pyarrow.ArrowException, OSError) as error:
        raise Refused(f"{path} cannot be read as Parquet: {error}") from error
    columns = {
        name: [_cell(value) for value in column.to_pylist()]
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return pd.DataFrame(columns, index=range(1, len(table) + 1), dtype=object)


def _cell(value: object) -> Cell:
    if value is None or value != value:
        return None
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return value
    if isinstance(value, float | Decimal):
        return int(value) if float(value).is_integer() else float(value)
    return INVISIBLE.sub("", str(value)).strip() or None
