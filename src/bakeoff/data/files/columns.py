"""Deciding whether a column holds numbers or labels."""

from collections import defaultdict
from collections.abc import Collection

import pandas as pd

from bakeoff.data.files.names import folded, name_key
from bakeoff.data.files.numbers import Reading, read_numbers
from bakeoff.errors import Refused

# `NA` and `None` are not here: they may be North America and "no treatment".
MISSING_LABELS = {"n/a", "#n/a", "nan", "<na>", "null", "\\n"}


def without(cells: pd.Series, na_values: Collection[str], decimal: str) -> pd.Series:
    """Blank the cells that the user calls missing, everywhere or as in `age=99`.

    -999 also stands for -999.0.
    """
    scoped = [value.rpartition("=") for value in na_values]
    na_values = [
        *(value for value in na_values if "=" not in value),
        *(value for column, _, value in scoped if name_key(column) == name_key(cells.name)),
    ]
    if not na_values:
        return cells
    codes = read_numbers(pd.Series(list(na_values), dtype=object), ".").values.dropna()
    keys = {folded(value) for value in na_values}
    named = [cell for cell in cells.dropna().unique() if folded(cell) in keys]
    return cells.mask(cells.isin(named) | read_numbers(cells, decimal).values.isin(codes), None)


def label_key(cell: object) -> str:
    """Equal for all spellings of one label, such as `Yes` and `yes`, or `2` and `2.0`."""
    key = folded(cell)
    whole, _, fraction = key.replace(",", ".").partition(".")
    return whole if fraction in ("0", "00") and whole.lstrip("-").isdigit() else key


def as_factor(cells: pd.Series, merge_case: bool = True) -> pd.Series:
    """Levels stand in order of first appearance, so that no fit depends on their spelling."""
    counts = cells.value_counts(sort=False)
    spellings = defaultdict(list)
    for cell in cells.dropna().unique():
        if (key := label_key(cell)) not in MISSING_LABELS:
            spellings[key if merge_case else str(cell)].append(cell)
    levels: list[str] = []
    code: dict[object, int] = {}
    for key, forms in spellings.items():
        code |= dict.fromkeys(forms, len(levels))
        levels.append(key if key in forms else str(max(forms, key=counts.__getitem__)))
    codes = [code.get(cell, -1) for cell in cells.to_numpy()]
    return pd.Series(pd.Categorical.from_codes(codes, levels), cells.index, name=cells.name)


def as_predictor(cells: pd.Series, reading: Reading) -> pd.Series:
    """Numbers if the cells are numbers, a factor if they are labels, a refusal if they are both."""
    if reading.is_numeric:
        return reading.values.rename(cells.name)
    if is_spoilt(reading):
        raise Refused(
            f"{stray_text(cells, reading)} Correct it, or pass --na-values to read it as missing, "
            f"--categorical to read the column as labels, or --drop to leave the column out."
        )
    factor = as_factor(cells)
    # Where only the case tells the labels apart, as in the genotypes AA, Aa and aa, it is meant.
    return factor if factor.nunique() > 1 else as_factor(cells, merge_case=False)


def is_spoilt(reading: Reading) -> bool:
    """Whether this is a column of numbers with stray text, unlike the labels 0, 1, 2 and 3+."""
    numbers, stray = reading.values.count(), len(reading.unread)
    if not stray or numbers < stray:
        return False
    return reading.values.nunique() > 10 or stray < 0.02 * numbers


def stray_text(cells: pd.Series, reading: Reading) -> str:
    unread = reading.unread
    others = f" (and {len(unread) - 1:,} more rows are like it)" if len(unread) > 1 else ""
    unit = f" in {reading.unit}" if reading.unit else ""
    return (
        f"Column {cells.name!r} holds numbers{unit}, but row {unread.index[0]} has "
        f"{str(unread.iloc[0])[:60]!r}{others}."
    )
