"""Reading the outcome: a number, or one of two classes."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.data.files import limits
from bakeoff.data.files.columns import as_factor, is_spoilt, label_key, stray_text
from bakeoff.data.files.dates import holds_dates
from bakeoff.data.files.missing_codes import check_missing_codes
from bakeoff.data.files.names import listing
from bakeoff.data.files.numbers import MISSING, read_numbers
from bakeoff.errors import Refused

AFFIRMATIVE = re.compile(r"yes|y|true|t|positive|pos|\+|present|case|ja|wahr|oui|vrai|s[ií]|sim")
NEGATED = re.compile(r"(no|non|not|never)\b|(no|non|not)_|(false|negative|absent|control)$")


@dataclass(frozen=True)
class Outcome:
    values: pd.Series  # NaN where the outcome is missing
    task: str
    positive: str | None = None
    negative: str | None = None


def read_outcome(cells: pd.Series, decimal: str, positive: str | None, kept: bool) -> Outcome:
    """`kept` says that the user has vouched for the column with --keep."""
    name = cells.name
    reading = read_numbers(cells, decimal)
    if reading.is_numeric:
        if not kept:
            check_missing_codes(reading.values.rename(name))
        distinct = np.sort(reading.values.dropna().unique())
        if len(distinct) > 3 or (len(distinct) == 3 and kept):
            if positive is None:
                return Outcome(reading.values, "regression")
            if len(distinct) > 20:
                raise Refused(f"--positive {positive} needs classes, but {name!r} is numeric.")
        labels = reading.values.map({value: f"{value:.15g}" for value in distinct})
        classes = as_factor(labels).cat.reorder_categories([f"{v:.15g}" for v in distinct])
    elif is_spoilt(reading):
        raise Refused(f"{stray_text(cells, reading)} Correct it, or pass it to --na-values.")
    else:
        classes = as_factor(cells)
        blanks = [level for level in classes.cat.categories if MISSING.fullmatch(level)]
        if classes.nunique() - len(blanks) >= 2:
            classes = classes.cat.remove_categories(blanks)

    levels = list(classes.cat.categories)
    if len(levels) < 2:
        found = f"only one value, {levels[0]!r}" if levels else "no values"
        raise Refused(f"The outcome {name!r} has {found}, so there is nothing to predict.")
    if positive is not None:
        chosen = _named_level(positive, levels, str(name))
    elif len(levels) > 2:
        found = "dates" if holds_dates(cells) else f"{len(levels):,} classes: {listing(levels)}"
        as_number = f", or --keep {name!r} to predict it as a number" if reading.is_numeric else ""
        raise Refused(
            f"The outcome {name!r} holds {found}. The outcome must be numeric or have two classes. "
            "Pass --positive LABEL to predict one class against the rest, or --na-values LABEL "
            f"to leave out the rows of one{as_number}."
        )
    else:
        chosen = levels[-1] if reading.is_numeric else _event(classes)
    values = (classes == chosen).astype(float).where(classes.notna())
    others = " or ".join(level for level in levels if level != chosen)
    return Outcome(values, "binary", chosen, others if len(levels) <= 6 else "any other")


def _named_level(typed: str, levels: list[str], name: str) -> str:
    for level in levels:
        if label_key(level) == label_key(typed.removeprefix("+") or typed):
            return level
    raise Refused(f"--positive: {name!r} has no label {typed!r}. It has {listing(levels)}.")


def _event(classes: pd.Series) -> str:
    """The label that says yes, or the one whose partner says no, or else the rarer one."""
    counts = classes.value_counts(sort=False)

    def rank(level: str) -> tuple[bool, bool, int]:
        key = label_key(level)
        return not AFFIRMATIVE.fullmatch(key), bool(NEGATED.match(key)), counts[level]

    return min(counts.index, key=rank)


def check_enough(outcome: Outcome, name: str, kept: bool) -> None:
    rows = len(outcome.values)
    if rows < limits.FEWEST_ROWS:
        raise Refused(
            f"Only {rows} rows have a value of {name!r}; at least {limits.FEWEST_ROWS} are needed."
        )
    if outcome.task == "regression":
        return
    events = int(outcome.values.sum())
    count, label = min((events, outcome.positive), (rows - events, outcome.negative))
    if count < (limits.PARTS if kept else limits.FEWEST_EVENTS):
        raise Refused(
            f"Class {label!r} of {name!r} has only {count} rows; at least {limits.FEWEST_EVENTS} "
            f"are needed to compare models. With {limits.PARTS} or more, one for each test part, "
            f"--keep {name!r} runs all the same."
        )
