"""From delimited text to a grid, a batch at a time, so that a limit stops the reading."""

import codecs
import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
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
from bakeoff.reading.formats.grid import INVISIBLE, Grid

SEPARATORS = "\t;|,"  # the comma loses a tie, because it may be the decimal mark
QUOTED_NAMES = re.compile(r'"[^"\n]*"( "[^"\n]*")+\n')  # as R's write.table saves them
# A table has too few words to tell more encodings apart; the others need --encoding.
UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
CODE_PAGES = ["cp1250", "cp1251", "cp1252"]
ENCODING_BYTES = 20_000_000
MOST_EMPTY_ROWS = 2_000_000  # more than a spreadsheet has
BATCH = 200_000  # of cells, or of characters


def read_delimited(path: Path, sep: str | None, encoding: str | None, expected: str) -> Grid:
    """The file's code page, if it has one, must be able to spell the `expected` text."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file:
            found = encoding or _encoding(file.read(ENCODING_BYTES), expected)
        with opener(path, "rt", encoding=found) as text:
            sep = _separator(INVISIBLE.sub("", text.read(csv.field_size_limit())), sep)
            if _looks_too_large(text, sep):
                for _ in _batches(_lines(text, path), sep, path):
                    pass  # to be refused with nothing in memory; quotes may yet save it
            cells, lengths = _cells(_lines(text, path), sep, path)
    except (OSError, EOFError, zlib.error) as error:
        raise Refused(f"{path} cannot be read: {error}") from error
    except (UnicodeError, LookupError) as error:
        raise Refused(
            f"{path} cannot be read as text ({error}). Name its encoding with --encoding, "
            "or save it as CSV in UTF-8, xlsx or Parquet."
        ) from error
    is_certain = encoding or codecs.lookup(found).name.startswith("utf")
    note = f"The text was read as {found}. If names or labels look garbled, pass --encoding."
    return Grid(cells, lengths, sep, notes=() if is_certain else (note,))


def _encoding(content: bytes, expected: str) -> str:
    expected = unicodedata.normalize("NFC", expected)
    pages = [page for page in CODE_PAGES if len(expected.encode(page, "ignore")) == len(expected)]
    found = chardet.detect(
        content,
        max_bytes=ENCODING_BYTES,
        include_encodings=UNICODE + pages,
        no_match_encoding=pages[-1] if pages else "utf-8",
    )
    name = found["encoding"] or "utf-8"
    return "utf-8" if name == "ascii" else name  # the rest of the file was not looked at


def _separator(top: str, given: str | None) -> str:
    """The one that cuts most rows into the same number of cells. `csv.Sniffer` trips on titles."""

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


def _looks_too_large(text: TextIO, sep: str) -> bool:
    text.seek(0)
    size = lines = separators = 0
    while batch := text.read(BATCH):
        size += len(batch)
        lines += batch.count("\n")
        separators += batch.count(sep)
        is_long = lines > limits.MOST_ROWS + limits.TOP_ROWS
        if is_long or lines + separators > 1.01 * limits.MOST_CELLS or size > limits.MOST_BYTES:
            return True
    return False


def _lines(text: TextIO, path: Path) -> Iterator[str]:
    text.seek(0)
    size = 0
    while batch := text.read(BATCH) + text.readline(limits.LONGEST_LINE):
        if (size := size + len(batch)) > limits.MOST_BYTES:
            raise Refused(f"{path} unpacks to over {limits.MOST_BYTES // 10**6} MB, the limit.")
        if len(batch) >= BATCH + limits.LONGEST_LINE:
            raise Refused(f"{path} has a line of over {limits.LONGEST_LINE:,} characters.")
        if any(mark in batch for mark in "\x1b\x00\x1a\u200b\ufeff"):  # quicker than the pattern
            batch = INVISIBLE.sub("", batch)
        yield from io.StringIO(batch)


def _cells(lines: Iterable[str], sep: str, path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Python's reader takes rows of any length, as titles and notes have; Arrow stores them."""
    batches: list[list[pa.Array]] = []
    numbers: list[int] = []
    lengths: list[int] = []
    for cells, row_numbers, row_lengths in _batches(lines, sep, path):
        numbers += row_numbers
        lengths += row_lengths
        batches.append(_as_columns(_trimmed(cells), np.array(row_lengths)))
    width = max(map(len, batches), default=0)
    for batch in batches:
        batch += [pa.nulls(len(batch[0]), pa.large_string())] * (width - len(batch))
    chunks = zip(*batches, strict=True)
    columns = {i: pd.array(pa.chunked_array(each), dtype="str") for i, each in enumerate(chunks)}
    index = pd.Index(np.array(numbers, dtype=int))
    return pd.DataFrame(columns, index), pd.Series(np.array(lengths, dtype=int), index)


def _batches(
    lines: Iterable[str], sep: str, path: Path
) -> Iterator[tuple[list[str], list[int], list[int]]]:
    """The cells of some rows, end to end, and those rows' numbers and lengths."""
    cells: list[str] = []
    numbers, lengths = [], []
    number = empty = width = 0
    try:
        # Strict, or a stray quote would swallow the rows below it.
        for number, row in enumerate(_reader(lines, sep, strict=True), 1):
            if any(map(str.strip, row)):
                cells += row
                numbers.append(number)
                lengths.append(len(row))
            elif (empty := empty + 1) > MOST_EMPTY_ROWS:
                raise Refused(f"{path} has over {MOST_EMPTY_ROWS:,} empty rows. Delete them.")
            if len(cells) > BATCH:
                width = max(width, *lengths)
                limits.check_size(number - empty - limits.TOP_ROWS, width)
                yield cells, numbers, lengths
                cells, numbers, lengths = [], [], []
    except csv.Error as error:
        raise Refused(f"Row {number + 1} of {path} has a stray quote ({error}).") from error
    if cells:
        limits.check_size(number - empty - limits.TOP_ROWS, max(width, *lengths))
        yield cells, numbers, lengths


def _as_columns(cells: pa.Array, lengths: np.ndarray) -> list[pa.Array]:
    places, rows = np.arange(lengths.max())[:, None], len(lengths)
    wanted = (lengths.cumsum() - lengths + places).ravel()
    by_column = cells.take(pa.array(wanted, mask=(places >= lengths).ravel()))
    return [by_column.slice(start, rows) for start in range(0, len(by_column), rows)]


def _trimmed(batch: list[str]) -> pa.Array:
    cells = pa.array(batch, pa.large_string())
    if pc.any(pc.starts_with(cells, '="')).as_py():  # how exports keep Excel from retyping a cell
        cells = pc.replace_substring_regex(cells, r'^="([^"]*)"\s*$', r"\1")
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells)
