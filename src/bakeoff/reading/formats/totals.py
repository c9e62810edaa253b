"""Rows that total other rows. What proves one is its arithmetic; a word only points to it."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from bakeoff.reading.columns.numbers import Reading, read_numbers

TOTAL = "a total of other rows"  # why such a row is left out
WORDS = (
    r"(?:grand |sub-? ?)?totals?|sum|mean|average|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|"
    r"mittelwert|(?:gesamt)?ergebnis|sous-total|moyenne|totaal|totale|totalt|suma|razem|итого?|"
    r"всего|合計|合计|小計"
)
BARE_TOTAL = re.compile(rf"({WORDS})( général| general| \(.*\))? ?:?")
STATISTIC = re.compile(r"(sd|se|std\.? ?(dev)?|stdev|standard deviation|median|min|max|count|n):?")
WITH_TOTAL = rf"(.*[ (])?({WORDS})([ :)].*)?"
SMALLEST_SUM = 20  # of a row with no such word: small numbers add up by chance
MOST_COLUMNS = 30  # that are added up


def total_rows(readings: Mapping[str, Reading], also_unnamed: bool) -> list[int]:
    """List the totals. `also_unnamed` adds those that no word we know points to."""
    numeric = [each.values for each in readings.values() if each.values.count() > len(each.unread)]
    if not numeric:
        return []
    columns = [each.to_numpy() for each in numeric[:MOST_COLUMNS]]
    numbers = numeric[0].index
    labels = _total_labels(readings)
    places = numbers.get_indexer(labels.index)
    adds_up = pd.Series(_add_up(columns, places), labels.index, dtype=float)
    # One row of a level such as "total hip replacement" may add up by chance.
    is_total = adds_up.groupby(labels).transform("mean") > 0.6
    if is_total.any() or not also_unnamed:
        return labels.index[is_total].tolist()
    return numbers[_first_is_total(columns) or _unnamed_totals(columns)].tolist()


def named_totals(cells: pd.DataFrame, decimal: str) -> list[int]:
    """List only the totals that a word points to. To score any other is the lesser harm."""
    texts = (column.astype("str") for _, column in cells.items() if column.dtype.kind not in "iuf")
    if not any(text.str.contains(WORDS, case=False).any() for text in texts):
        return []  # without reading every column as numbers
    readings = {name: read_numbers(column, decimal) for name, column in cells.items()}
    return total_rows(readings, also_unnamed=False)


def _total_labels(readings: Mapping[str, Reading]) -> pd.Series:
    """Give, for each row with a word like "total", the cell that has it."""
    found: dict[int, str] = {}
    for reading in readings.values():
        if not reading.unread.empty:
            text = reading.unread.astype("str")
            found |= text[text.str.lower().str.fullmatch(WITH_TOTAL)].to_dict()
    return pd.Series(found, dtype="str").sort_index()


def _add_up(columns: list[np.ndarray], places: np.ndarray) -> list[bool]:
    """Say whether each of these rows is the sum or mean of the block above, below, or of all."""
    if not 0 < len(places) <= len(columns[0]) / 3:
        return [False] * len(places)
    values = np.column_stack(columns)
    data = values.copy()
    data[places] = np.nan
    sums = _running(np.nan_to_num(data))
    counts = _running(~np.isnan(data))
    spread = np.nan_to_num(pd.DataFrame(data).std().to_numpy())
    largest = np.abs(np.nan_to_num(data)).max(axis=0)

    def totals(row: np.ndarray, start: int, end: int) -> bool:
        total = sums[end] - sums[start]
        count = counts[end] - counts[start]
        is_sum = (count >= 2) & (row != 0) & (np.abs(row - total) <= 1e-3 * np.abs(row))
        is_mean = (count >= 5) & (np.abs(row - total / np.maximum(count, 1)) < 0.02 * spread)
        filled = np.count_nonzero(~np.isnan(row))
        # A total may be out of date, or count rows that were filtered out since.
        is_near_sum = (np.abs(row - total) <= np.abs(row) / 4) & (np.abs(row) > 3 * largest)
        if ((count >= 5) & (is_near_sum | (is_sum & (np.abs(row) > largest)))).any():
            return True  # the other columns may be rates or years
        # An ordinary row is often near the mean, so a mean must hold in every column.
        return bool(
            2 * is_sum.sum() > filled or (filled >= 2 and (is_sum | is_mean).sum() == filled)
        )

    edges = [-1, *places.tolist(), len(values)]
    return [
        totals(values[place], before + 1, place)
        or totals(values[place], place + 1, after)
        or totals(values[place], 0, len(values))
        for before, place, after in zip(edges, edges[1:], edges[2:], strict=False)
    ]


def _first_is_total(columns: list[np.ndarray]) -> list[int]:
    """List the first row, if it is the sum of all below it."""
    first, rest = np.array([(column[0], np.nansum(column[1:])) for column in columns]).T
    return [0] if _agreeing(first, rest) >= max(2, len(columns) / 2) else []


def _agreeing(row: np.ndarray, sums: np.ndarray) -> int:
    return int(np.sum((row >= SMALLEST_SUM) & (np.abs(row - sums) <= 1e-3 * row)))


def _unnamed_totals(columns: list[np.ndarray]) -> list[int]:
    """List the rows that are, in half their columns and at least two, the sum of rows above."""
    filled = np.zeros(len(columns[0]), np.int8)
    large = np.zeros(len(columns[0]), np.int8)  # how many cells outweigh the five above them
    for column in columns:
        data = np.where(np.isnan(column), 0, column)
        filled += ~np.isnan(column)
        sums = data.cumsum()
        five_above = sums[4:-1] - sums[:-5] + data[:-5]
        large[5:] += (five_above > 0) & (data[5:] >= np.maximum(0.999 * five_above, SMALLEST_SUM))
    needed = np.maximum(2, (filled + 1) // 2)
    if filled[-1] == 1 and len(columns) > 1:  # a sum at the foot of one column
        needed[-1] = 1
    places = np.flatnonzero(large >= needed)
    if not len(places):
        return []
    rows = np.nan_to_num(np.column_stack([column[places] for column in columns]))
    above = np.column_stack([np.nancumsum(column)[places - 1] for column in columns])
    found = []
    before_block = subtotals = np.zeros(len(columns))
    for place, row, all_above in zip(places.tolist(), rows, above, strict=True):
        of_block = all_above - before_block
        of_all = all_above - subtotals
        if max(_agreeing(row, of_block), _agreeing(row, of_all)) >= needed[place]:
            found.append(place)
            before_block = all_above + row
            subtotals = subtotals + row
    return found


def _running(values: np.ndarray) -> np.ndarray:
    """Row i is the sum of the rows before i."""
    return np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
