"""What the splits must respect: subjects, copied rows, and the order of time."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns import dates
from bakeoff.reading.columns.column import Column
from bakeoff.reading.columns.labels import MISSING_LABEL, are_two_capitals, label_key, label_text
from bakeoff.reading.columns.numbers import MISSING, Reading
from bakeoff.reading.guards.old_subjects import agreement, row_groups
from bakeoff.reading.objections import Objection
from bakeoff.reading.target import Target


def has_value(cells: pd.Series, meant: Collection[str] = ()) -> pd.Series:
    """`NA` is no subject and no time, unless it stands among other codes of two capitals."""
    texts = {cell: label_text(cell) for cell in cells.dropna().unique().tolist()}
    if are_two_capitals(texts.values()):
        return cells.notna()
    missing = [
        cell
        for cell, text in texts.items()
        if (MISSING.fullmatch(text) and label_key(text) not in meant)
        or MISSING_LABEL.fullmatch(label_key(text))
    ]
    return cells.notna() & ~cells.isin(missing)


def unfit_groups(key: Column, target: Target) -> str | None:
    """Why these groups cannot make the test parts, if they cannot."""
    groups, rows = key.codes, len(key.codes)
    parts = {"in all": groups}
    for label, members in zip(target.classes, target.outcome.class_rows(), strict=True):
        parts[f"of class {label!r}"] = groups[members]
    for which, members in parts.items():
        if (count := len(np.unique(members))) < limits.PARTS:
            return (
                f"{key.name!r} has {count} groups with rows {which}; at least {limits.PARTS} are "
                "needed, one for each test part"
            )
    if key.counts.max() > rows / 2:
        return (
            f"the group {label_text(key.distinct[key.counts.argmax()])!r} of {key.name!r} has "
            f"{key.counts.max():,} of the {rows:,} rows, so one test part would be most of them"
        )
    return None


def read_time(cells: pd.Series, reading: Reading) -> Column:
    """Dates come first: as numbers, 31012024 and 3.2024 would be out of order."""
    name = cells.name
    try:
        days, form = dates.read_dates(cells)
        column = Column(days, dates.UNIT, date_form=form)
    except (dates.NoDates, dates.AmbiguousDates) as error:
        column = Column(reading.values.rename(name), reading.unit)
        if not reading.is_numeric or _are_dates_in_digits(cells, error):
            text = f"--time: {error}. Write dates as 2024-01-31."
            return Column(column.values, doubt=Objection(text))
    if len(column.distinct) <= limits.PARTS:
        text = (
            f"--time: {name!r} has {len(column.distinct)} different times; at least "
            f"{limits.PARTS + 1} are needed, one to start from and one for each test part."
        )
        return Column(column.values, doubt=Objection(text))
    return column


def _are_dates_in_digits(cells: pd.Series, error: ValueError) -> bool:
    """Whether numbers that give no calendar order are dates all the same, as 05.02 is."""
    text = pd.Series([label_text(cell) for cell in cells.unique()[:2000].tolist()])
    if text.str.fullmatch(r"0[1-9]\.\d\d").any():
        return True
    if text.str.fullmatch(r"[0-3]?\d[0-3]\d(19|20)\d\d(\d{4}|\d{6})?").mean() > 0.9:
        return True
    if len(text) > 20 and text.str.fullmatch(r"([1-9]|[12]\d|3[01])\.([1-9]|1[0-2])").all():
        return True
    is_run = text.str.fullmatch(r"\d{5,}").all() or text.str.fullmatch(r"0\d{3}").any()
    return isinstance(error, dates.AmbiguousDates) and is_run


def copies(predictors: list[Column], outcome: np.ndarray) -> np.ndarray | None:
    """A group for each distinct row, if many rows are copies that chance would not make."""
    codes = [column.codes for column in predictors]
    for columns in (codes, [*codes, pd.factorize(outcome)[0]]):
        groups = row_groups(columns)
        originals = np.unique(groups, return_index=True)[1]
        rows, repeats = len(groups), len(groups) - len(originals)
        if len(originals) < limits.FEWEST_ROWS or repeats < 0.05 * rows:
            return None
        # The pairs of rows that would agree in every column, were the columns unrelated.
        by_chance = rows**2 / 2 * np.prod([_chance(each[originals]) for each in columns])
        if by_chance < repeats / 10 and np.bincount(groups).max() <= rows / 10:
            return groups
    return None


def _chance(codes: np.ndarray) -> float:
    """That two different rows agree."""
    return max(agreement(codes) - 1 / len(codes), 0.1 / len(codes))
