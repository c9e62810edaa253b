"""Labels: which spellings are one level, and which cells are missing."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from bakeoff.reading.columns.numbers import read_numbers
from bakeoff.reading.matching import folded, name_key

# `NA` and `None` are not here: they may be North America and "no treatment".
MISSING_LABEL = re.compile(
    r"n/a|nan|<na>|null|\\n|#n/a|#nv|#name\?|#[¡¿]?[^\W\d_][\w/]*!|\.[a-z_]|"
)
NOTHING = ("none", "nil")  # a class, or zero, as often as a missing value
MAYBE_MEANT = (*NOTHING, "unknown", "missing", "nd", "nat")  # missing only among numbers
BLANK = "(blank)"  # the second level of a column that is ticked or left blank
YES = re.compile(r"yes|y|true|t|ja|wahr|oui|vrai|s[ií]|sim|да")
NO = re.compile(r"no|n|false|f|nein|falsch|non|faux|não|nee|нет")


def scopes(na_value: str) -> list[tuple[str, str]]:
    """The ways to read `age=99` as a column and a value, either of which may hold a `=`."""
    signs = [place for place, letter in enumerate(na_value) if letter == "="]
    is_comparison = na_value.startswith(("<=", ">=")) and len(signs) == 1
    return [] if is_comparison else [(na_value[:place], na_value[place + 1 :]) for place in signs]


def without(cells: pd.Series, na_values: Collection[str], decimal: str) -> pd.Series:
    """Blank the cells that the user calls missing, everywhere or as in `age=99`.

    -999 also stands for -999.0.
    """
    name = name_key(cells.name)
    missing = [value for value in na_values if not scopes(value)]
    missing += [v for each in na_values for column, v in scopes(each) if name_key(column) == name]
    if not missing:
        return cells
    codes = read_numbers(pd.Series(missing, dtype=object), ".")
    reading = read_numbers(cells, decimal)
    # A cell that is a plain number is matched by its value, and any other by its text.
    texts = cells if reading.unit or decimal != "." else cells[reading.values.isna()]
    keys = {folded(value) for value in missing}
    named = [cell for cell in texts.dropna().unique().tolist() if folded(cell) in keys]
    return cells.mask(cells.isin(named) | reading.values.isin(codes.values.dropna()))


def are_two_capitals(labels: Collection[str]) -> bool:
    """Among codes such as EU and AS, NA is one more."""
    return len(labels) > 1 and all(re.fullmatch("[A-Z]{2}", label) for label in labels)


def label_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def label_key(cell: object) -> str:
    """Equal for all spellings of one label, such as `Yes` and `yes`, or `2` and `2.0`."""
    key = folded(cell)
    whole, _, fraction = key.replace(",", ".").partition(".")
    return whole if fraction in ("0", "00") and whole.lstrip("-").isdigit() else key


def as_factor(cells: pd.Series, merge_case: bool = True) -> pd.Series:
    """Levels stand in order of first appearance, so that no fit depends on their spelling."""
    codes, distinct = pd.factorize(cells)
    texts = [label_text(cell) for cell in distinct.tolist()]
    counts = np.bincount(codes + 1)[1:].tolist()
    merge_case &= cells.dtype != "category"  # those that were declared are meant
    spellings = defaultdict(list)
    for place, text in enumerate(texts):
        if not MISSING_LABEL.fullmatch(key := label_key(text)):
            spellings[key if merge_case else text].append(place)
    levels = []
    level_of = [-1] * (len(texts) + 1)
    for level, (key, places) in enumerate(spellings.items()):
        levels.append(texts[max(places, key=lambda place: (counts[place], texts[place] == key))])
        for place in places:
            level_of[place] = level
    factor = pd.Categorical.from_codes(np.array(level_of)[codes], levels)
    return pd.Series(factor, cells.index, name=cells.name)
