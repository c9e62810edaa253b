"""Rows under the header that are headings too: units, question texts, or further names."""

from collections import Counter

import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns.numbers import is_number

MOST_HEADINGS = 5
MOST_COLUMNS = 50  # that are looked at


def heading_rows(cells: pd.DataFrame) -> list[int]:
    """The first rows, as long as most of their cells are unlike all below them."""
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
