"""Labels: which spellings are one level, and which cells the user calls missing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd

from bakeoff.reading.columns.numbers import read_numbers
from bakeoff.reading.lexicon import BLANK, NO_LABEL, answer, is_missing, label_key, label_text
from bakeoff.reading.matching import find, name_key

NUMERAL = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+(e[-+]?[0-9]{1,3})?")


def as_factor(cells: pd.Series, merge_case: bool = True) -> pd.Series:
    """Find the levels of a column, each in its commonest spelling.

    Levels stand in order of first appearance, so that no fit depends on their spelling.
    """
    codes, distinct = pd.factorize(cells)
    rows_of: Counter[str] = Counter()
    texts = [label_text(cell) for cell in distinct.tolist()]
    for text, count in zip(texts, np.bincount(codes + 1)[1:].tolist(), strict=True):
        rows_of[text] += count
    merge_case = merge_case and cells.dtype != "category"  # declared categories are meant
    spellings = defaultdict(list)
    for text in rows_of:
        key = label_key(text)
        if key not in NO_LABEL:
            spellings[key if merge_case else text].append(text)
    level_of: dict[str, str] = {}
    for key, alike in spellings.items():
        commonest = max(alike, key=lambda text: (rows_of[text], text == key))
        level_of |= dict.fromkeys(alike, commonest)
    levels = list(dict.fromkeys(level_of.values()))
    return _factor(cells, codes, [*map(level_of.get, texts), None], levels)


def _factor(
    cells: pd.Series, codes: np.ndarray, labels: Sequence[str | None], levels: list[str]
) -> pd.Series:
    """`labels` has one for each distinct cell, and a last one for blanks, whose code is -1."""
    place_of = {level: place for place, level in enumerate(levels)}
    places = np.array([-1 if label is None else place_of[label] for label in labels])
    return pd.Series(pd.Categorical.from_codes(places[codes], levels), cells.index, name=cells.name)


def read_labels(
    cells: pd.Series, levels: Sequence[str], coded: Mapping[str, str] | None = None
) -> pd.Series:
    """Read the cells as a factor with these levels, followed by any new labels."""
    codes, distinct = pd.factorize(cells)
    labels = spelled([*map(label_text, distinct.tolist()), ""], levels, coded)
    return _factor(cells, codes, labels, list(dict.fromkeys([*levels, *filter(None, labels)])))


def spelled(
    texts: Sequence[str], levels: Sequence[str], coded: Mapping[str, str] | None = None
) -> list[str | None]:
    """Give the level that each text spells: None if it is missing, and itself if it is new.

    A text matches a level as it is written, or else by its key, as a yes or no, or by its value,
    since a spreadsheet saves the code 042 as 42. `coded` has the level of each value label's code.
    """
    exact = set(levels)
    by_key = dict(coded or {}) | {label_key(level): level for level in levels}
    by_answer = yes_and_no(levels)
    by_value = _by_value([level for level in levels if NUMERAL.fullmatch(level)])

    def level(text: str) -> str | None:
        key = label_key(text)
        if text in exact:
            return text
        if key in by_key:
            return by_key[key]
        if BLANK in exact and is_missing(text):
            return BLANK
        if key in NO_LABEL:
            return None
        if answer(text) in by_answer:
            return by_answer[answer(text)]
        return by_value.get(_value(key), text) if NUMERAL.fullmatch(key) else text

    return [level(text) for text in texts]


def _by_value(numerals: list[str]) -> dict[Decimal, str]:
    """0.3 may also come as a float32 that was widened: 0.30000001192092896, or 15 digits of it."""
    exact = {_value(level): level for level in numerals}
    short = {level: value for value, level in exact.items() if 0 < abs(value) < 10**6}
    widened = {level: float(np.float32(float(value))) for level, value in short.items()}
    return {
        Decimal(form.format(value)): level
        for level, value in widened.items()
        for form in ("{!r}", "{:.15g}")
    } | exact


def _value(numeral: str) -> Decimal:
    return Decimal(numeral.replace(",", "."))


def yes_and_no(levels: Sequence[str]) -> dict[bool | None, str]:
    """Give the level that means yes and the one that means no, if there are just those two."""
    by_answer = {answer(level): level for level in levels}
    return by_answer if len(levels) == 2 and set(by_answer) == {True, False} else {}


def are_two_capitals(labels: Collection[object]) -> bool:
    """Say whether these are codes such as EU and AS, among which NA is one more."""
    return len(labels) > 1 and all(re.fullmatch("[A-Z]{2}", str(label)) for label in labels)


def has_value(cells: pd.Series, meant: Collection[str] = ()) -> pd.Series:
    """Say which rows name a subject or a time. The words whose keys are `meant` do."""
    distinct = cells.dropna().unique().tolist()
    if are_two_capitals(distinct):
        return cells.notna()
    missing = [cell for cell in distinct if is_missing(cell) and label_key(cell) not in meant]
    return cells.notna() & ~cells.isin(missing)


def scopes(typed: str) -> list[tuple[str, str]]:
    """List the ways to read `age=99` as a column and a value, either of which may hold a `=`."""
    signs = [place for place, letter in enumerate(typed) if letter == "="]
    is_comparison = typed.startswith(("<=", ">=")) and len(signs) == 1
    return [] if is_comparison else [(typed[:place], typed[place + 1 :]) for place in signs]


def check_scopes(na_values: Collection[str], names: Collection[str]) -> None:
    """Refuse a missing value that is given for a column that the table lacks."""
    keys = set(map(name_key, names))
    for ways in filter(None, map(scopes, na_values)):
        if not any(name_key(column) in keys for column, _ in ways):
            find(ways[-1][0], names, "--na-values: no column")


def declared_missing(name: str, na_values: Collection[str]) -> tuple[list[str], list[float]]:
    """Give what `--na-values` names for a column: as the keys of labels, and as numbers."""
    texts = [each for each in na_values if not scopes(each)]
    for each in na_values:
        texts += [value for column, value in scopes(each) if name_key(column) == name_key(name)]
    if not texts:
        return [], []
    numbers = read_numbers(pd.Series(texts, dtype=object), ".").values.dropna()
    return [label_key(text) for text in texts], numbers.tolist()


def without(
    cells: pd.Series, na_values: Collection[str], decimal: str, is_event: bool = False
) -> pd.Series:
    """Blank the cells that the user calls missing. -999 also stands for -999.0.

    In an event's column a blank may mean censored, so there they become the word `missing`.
    """
    keys, numbers = declared_missing(str(cells.name), na_values)
    if not keys:
        return cells
    reading = read_numbers(cells, decimal)
    # A cell that is a plain number is matched by its value, and any other by its text.
    texts = cells if reading.unit or decimal != "." else cells[reading.values.isna()]
    named = [cell for cell in texts.dropna().unique().tolist() if label_key(cell) in keys]
    is_named = cells.isin(named) | reading.values.isin(numbers)
    return cells.astype(object).mask(is_named, "missing") if is_event else cells.mask(is_named)
