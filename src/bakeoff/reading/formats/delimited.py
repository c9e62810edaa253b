"""From delimited text to a grid, a batch at a time, so that a limit stops the reading."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.cells import INVISIBLE
from bakeoff.reading.formats.grid import FileTable
from bakeoff.reading.user_file import FileOptions

SEPARATORS = "\t;|,"  # the comma loses a tie, because it may be the decimal mark
QUOTED_NAMES = re.compile(r'"[^"\n]*"( "[^"\n]*")+\n')  # as R's write.table saves them
# A table has too few words to tell more encodings apart; the others need --encoding.
UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
CODE_PAGES = ("cp1250", "cp1251", "cp1252")
ENCODING_BYTES = 20_000_000
MOST_EMPTY_ROWS = 2_000_000  # more than a spreadsheet has
BATCH = 200_000  # of cells, or of characters


def read_delimited(file: FileOptions, code_pages: Sequence[str]) -> FileTable:
    """Read text in the given encoding, or else in Unicode or one of the `code_pages`."""
    path = file.path
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as content:
            encoding = file.encoding or _encoding(content.read(ENCODING_BYTES), code_pages)
        with opener(path, "rt", encoding=encoding) as text:
            sep = _separator(INVISIBLE.sub("", text.read(csv.field_size_limit())), file.sep)
            cells, lengths = _cells(_lines(text, path), sep, path)
    except (OSError, EOFError, zlib.error) as error:
        raise Refused(f"{path} cannot be read: {error}") from error
    except (ValueError, LookupError) as error:
        raise Refused(
            f"{path} cannot be read as text ({error}). If it is text, name its encoding with "
            "--encoding. Otherwise save it as CSV, xlsx or Parquet."
        ) from error
    if codecs.lookup(encoding).name.startswith("utf"):
        return FileTable(cells, sep=sep, lengths=lengths)
    guess = f"The text was read as {encoding}. If names or labels look garbled, pass --encoding."
    notes = () if file.encoding else (guess,)
    return FileTable(cells, sep=sep, lengths=lengths, encoding=encoding, notes=notes)


def _encoding(content: bytes, code_pages: Sequence[str]) -> str:
    found = chardet.detect(
        content,
        max_bytes=ENCODING_BYTES,
        include_encodings=[*UNICODE, *code_pages],
        no_match_encoding="utf-8",
    )
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def _separator(top: str, given: str | None) -> str:
    """Find what cuts most rows into equally many cells. `csv.Sniffer` trips on titles."""

    def agreeing_rows(sep: str) -> int:
        rows = islice(_reader(io.StringIO(top), sep), limits.TOP_ROWS)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    if given is None and QUOTED_NAMES.match(top):
        return " "
    sep = {"\\t": "\t", "tab": "\t"}.get(given or "", given) or max(SEPARATORS, key=agreeing_rows)
    if len(sep) != 1 or sep in '"\r\n':
        raise Refused(f"--sep takes one character, or 'tab', not {sep!r}.")
    return sep


def _reader(lines: Iterable[str], sep: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def _lines(text: TextIO, path: Path) -> Iterator[str]:
    """Yield the lines from the start, without invisible characters."""
    text.seek(0)
    size = 0
    while batch := text.read(BATCH) + text.readline(limits.LONGEST_LINE):
        size += len(batch)
        limits.check_unpacked(path, size)
        if len(batch) >= BATCH + limits.LONGEST_LINE:
            raise Refused(f"{path} has a line of over {limits.LONGEST_LINE:,} characters.")
        if any(mark in batch for mark in "\x1b\x00\x1a\u200b\ufeff"):  # quicker than the pattern
            batch = INVISIBLE.sub("", batch)
        yield from io.StringIO(batch)


def _cells(lines: Iterable[str], sep: str, path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Python's reader takes rows of any length, as titles and notes have; Arrow stores them."""
    tables = []
    lengths: dict[int, int] = {}
    for cells, batch_lengths in _batches(lines, sep, path):
        lengths |= batch_lengths
        columns = _as_columns(_trimmed(cells), np.array(list(batch_lengths.values())))
        tables.append(pa.table(columns, names=[str(place) for place in range(len(columns))]))
    whole = pa.concat_tables(tables, promote_options="default").columns if tables else []
    index = pd.Index(np.array(list(lengths), dtype=int))
    frame = pd.DataFrame({i: pd.array(each, dtype="str") for i, each in enumerate(whole)}, index)
    return frame, pd.Series(np.array(list(lengths.values()), dtype=int), index)


def _batches(
    lines: Iterable[str], sep: str, path: Path
) -> Iterator[tuple[list[str], dict[int, int]]]:
    """Yield the cells of some rows, end to end, and those rows' lengths by their numbers."""
    cells: list[str] = []
    lengths: dict[int, int] = {}
    number = empty = width = 0
    try:
        # Strict, or a stray quote would swallow the rows below it.
        for number, row in enumerate(_reader(lines, sep, strict=True), 1):
            if any(map(str.strip, row)):
                cells += row
                lengths[number] = len(row)
            else:
                empty += 1
            if empty > MOST_EMPTY_ROWS:
                raise Refused(f"{path} has over {MOST_EMPTY_ROWS:,} empty rows. Delete them.")
            if len(cells) > BATCH:
                width = max(width, *lengths.values())
                limits.check_size(number - empty - limits.TOP_ROWS, width)
                yield cells, lengths
                cells = []
                lengths = {}
    except csv.Error as error:
        raise Refused(f"Row {number + 1} of {path} has a stray quote ({error}).") from error
    if cells:
        limits.check_size(number - empty - limits.TOP_ROWS, max(width, *lengths.values()))
        yield cells, lengths


def _as_columns(cells: pa.Array, lengths: np.ndarray) -> list[pa.Array]:
    places = np.arange(lengths.max())[:, None]
    rows = len(lengths)
    wanted = (lengths.cumsum() - lengths + places).ravel()
    by_column = cells.take(pa.array(wanted, mask=(places >= lengths).ravel()))
    return [by_column.slice(start, rows) for start in range(0, len(by_column), rows)]


def _trimmed(batch: list[str]) -> pa.Array:
    cells = pa.array(batch, pa.large_string())
    if pc.any(pc.starts_with(cells, '="')).as_py():  # how exports keep Excel from retyping a cell
        cells = pc.replace_substring_regex(cells, r'^="([^"]*)"\s*$', r"\1")
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells)
