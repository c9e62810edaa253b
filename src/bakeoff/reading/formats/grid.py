"""All of a file's cells, and which rows are no data: its header, headings, and notes below."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns.numbers import is_number
from bakeoff.reading.formats.cells import Cell
from bakeoff.reading.formats.totals import BARE_TOTAL, STATISTIC
from bakeoff.reading.matching import folded, name_key

Row = list[Cell]
SENTENCE = re.compile(r".*: .*|(\S+\s+){4}.*|[*#(\[].*|.*\brows?\b.*", re.DOTALL)
MOST_HEADINGS = 5
MOST_COLUMNS = 50  # in which headings are looked for


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame  # the rows that are not empty, indexed by their number in the file
    lengths: pd.Series  # how many cells each row was written with
    sep: str | None = None
    encoding: str | None = None  # None for Unicode, which is always recognised
    sheet: str | None = None
    uncalculated: frozenset[int] = frozenset()  # positions of columns with unsaved formulas


def _rows(cells: pd.DataFrame) -> dict[int, Row]:
    rows = cells.to_numpy(object, na_value=None).tolist()
    return dict(zip(cells.index.tolist(), rows, strict=True))


def filled(row: Row) -> int:
    """Count the cells that are not blank."""
    return len(row) - row.count(None)


def find_header(top: pd.DataFrame, wanted: Collection[str]) -> tuple[int, Row]:
    """Find the first nearly full row, among those that name a wanted column if any does."""
    rows = _rows(top)
    keys = {name_key(name) for name in wanted}
    width = max(map(filled, rows.values()))
    wide = [number for number, row in rows.items() if 2 * filled(row) >= width]
    naming = [n for n, row in rows.items() if any(name_key(c) in keys for c in set(row) if c)]
    # An export's details may name a column too, as in "Outcome:, defaulted".
    likely = [n for n in naming if n in wide or _gaps_named_below(top, rows, n)] or wide
    width = max(filled(rows[number]) for number in likely)
    number = next(number for number in likely if filled(rows[number]) >= 0.75 * width)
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
    return fills_gap and number + 1 in heading_rows(top.loc[number + 1 :])


def header_again(body: pd.DataFrame, header: Row) -> list[int]:
    """List the rows that repeat the header."""
    place = next(place for place, cell in enumerate(header) if cell is not None)
    alike = body[place] == header[place]
    return [n for n, row in _rows(body[alike]).items() if row == header] if alike.any() else []


def footer_rows(body: pd.DataFrame, lengths: pd.Series, columns: int) -> int:
    """Count the last rows that say only "Total" or the like, or are a note in one cell."""
    rows = _rows(body.tail(limits.TOP_ROWS))
    footer = 0
    for count, number in enumerate(reversed(rows), 1):
        row = rows[number]
        place, first = next(((i, c) for i, c in enumerate(row) if c is not None), (0, None))
        if not isinstance(first, str):
            break
        if filled(row) == 1 and columns > 2:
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


def heading_rows(cells: pd.DataFrame) -> list[int]:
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
