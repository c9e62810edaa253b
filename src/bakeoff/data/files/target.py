"""Reading the column to be predicted: a number, or one of two classes."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from bakeoff.data.files import limits
from bakeoff.data.files.columns import Column, is_spoilt, stray_text, strays_as_missing
from bakeoff.data.files.dates import holds_dates
from bakeoff.data.files.labels import (
    MAYBE_MEANT,
    NO,
    NOTHING,
    YES,
    are_two_capitals,
    as_factor,
    label_key,
)
from bakeoff.data.files.missing_codes import missing_codes
from bakeoff.data.files.names import listing
from bakeoff.data.files.numbers import MISSING, Reading
from bakeoff.data.files.objections import Objected, flag, refusal
from bakeoff.errors import Refused
from bakeoff.outcomes import Binary, Outcome, Regression

AFFIRMATIVE = re.compile(rf"{YES.pattern}|positive|pos|\+|present|case")
NEGATED = re.compile(
    r"(no|non|not|never)\b|(no|non|not)_|(false|negative|absent|control|none|nil)$"
)


@dataclass(frozen=True)
class Target:
    values: pd.Series  # NaN where the outcome is missing
    kind: type[Outcome]
    classes: tuple[str, ...] = ()  # their labels, in the order of `Outcome.class_rows`

    def of(self, rows: pd.Index) -> "Target":
        return replace(self, values=self.values.loc[rows])

    @property
    def outcome(self) -> Outcome:
        return self.kind(self.values.to_numpy())


def read_target(cells: pd.Series, reading: Reading, positive: str | None, kept: bool) -> Target:
    """`kept` says that the user has vouched for the column with --keep."""
    name = str(cells.name)
    wordy = cells[reading.values.isna()].dropna()
    nothing = wordy[wordy.isin([c for c in wordy.unique().tolist() if label_key(c) in NOTHING])]
    if reading.is_numeric and len(nothing):
        reading = replace(reading, unread=nothing)
    if reading.is_numeric:
        column = Column(reading.values.rename(name))
        if not kept and (objection := missing_codes(column)):
            raise Objected([objection])
        count = len(column.distinct)
        if positive is None and count > (2 if kept else 3):
            return Target(reading.values, Regression)
        if count > 20:
            raise Refused(f"--positive {positive} needs classes, but {name!r} is numeric.")
        texts = [f"{value:.15g}" for value in column.distinct]
        classes = as_factor(reading.values.map(dict(zip(column.distinct, texts, strict=True))))
        classes = classes.cat.reorder_categories(list(dict.fromkeys(texts)))
    elif is_spoilt(reading) and (positive is None or reading.values.nunique() > 20):
        text = f"{stray_text(cells, reading)} Correct it, or pass it to --na-values."
        raise refusal(text, **strays_as_missing(cells, reading))
    else:
        classes = _labelled_classes(cells, positive)

    levels = list(classes.cat.categories)
    if len(levels) < 2:
        found = f"only one value, {levels[0]!r}" if levels else "no values"
        raise Refused(f"The outcome {name!r} has {found}, so there is nothing to predict.")
    if positive is not None:
        chosen = _named_level(positive, levels, name)
    elif len(levels) > 2:
        raise _many_classes(cells, classes, reading.is_numeric)
    else:
        chosen = levels[-1] if reading.is_numeric else _event(classes)
    values = (classes == chosen).astype(float).where(classes.notna())
    others = classes.value_counts(sort=False).drop(chosen)
    can_name = len(others) <= 5 and (len(others) == 1 or others.min() >= limits.FEWEST_TO_NAME)
    return Target(values, Binary, (" or ".join(others.index) if can_name else "any other", chosen))


def _labelled_classes(cells: pd.Series, positive: str | None) -> pd.Series:
    """Beside two other classes, `NA` and `?` are missing. `None` and `unknown` are classes."""
    classes = as_factor(cells)
    levels = classes.cat.categories
    meant = [*MAYBE_MEANT, label_key(positive or "")]
    if "+" in levels:
        meant.append("-")
    if are_two_capitals(levels):
        meant.append("na")
    blanks = [each for each in levels if MISSING.fullmatch(each) and label_key(each) not in meant]
    return classes.cat.remove_categories(blanks) if len(levels) - len(blanks) >= 2 else classes


def _many_classes(cells: pd.Series, classes: pd.Series, is_numeric: bool) -> Refused:
    name, counts = str(cells.name), classes.value_counts(sort=False)
    if holds_dates(cells):
        return Refused(f"The outcome {name!r} holds dates. It must be numeric or have two classes.")
    as_number = f", or {flag('keep', name)} to predict it as a number" if is_numeric else ""
    text = (
        f"The outcome {name!r} holds {len(counts):,} classes: {listing(counts.index)}. The outcome "
        "must be numeric or have two classes. Pass --positive LABEL to predict one class against "
        f"the rest, or --na-values LABEL to leave out the rows of one{as_number}."
    )
    keys = {level: label_key(level) for level in counts.index}
    unsure = [level for level, key in keys.items() if key in MAYBE_MEANT]
    rest = [key for level, key in keys.items() if level not in unsure]
    is_answer = any(NO.fullmatch(key) or key == "0" for key in rest)
    if len(rest) == 2 and (is_answer or not set(keys.values()) & set(NOTHING)):
        return refusal(text, na_values=[f"{name}={level}" for level in unsure])
    if is_numeric:
        return refusal(text, keep=[name])
    large = counts[counts >= limits.FEWEST_EVENTS]
    return refusal(text, positive=large.idxmin()) if len(large) else Refused(text)


def _named_level(typed: str, levels: list[str], name: str) -> str:
    for key in (label_key(typed), label_key(typed.removeprefix("+"))):
        for level in levels:
            if label_key(level) == key:
                return level
    raise Refused(f"--positive: {name!r} has no label {typed!r}. It has {listing(levels)}.")


def _event(classes: pd.Series) -> str:
    """The label that says yes, or the one whose partner says no, or else the rarer one."""
    counts = classes.value_counts(sort=False)

    def rank(level: str) -> tuple[bool, bool, int]:
        key = label_key(level)
        return not AFFIRMATIVE.fullmatch(key), bool(NEGATED.match(key)), counts[level]

    return min(counts.index, key=rank)


def check_enough(target: Target, name: str, kept: bool) -> None:
    rows = len(target.values)
    if rows < limits.FEWEST_ROWS:
        raise Refused(
            f"Only {rows} rows have a value of {name!r}; at least {limits.FEWEST_ROWS} are needed."
        )
    for label, members in zip(target.classes, target.outcome.class_rows(), strict=True):
        if (count := members.sum()) < (limits.PARTS if kept else limits.FEWEST_EVENTS):
            text = (
                f"Class {label!r} of {name!r} has only {count} rows; at least "
                f"{limits.FEWEST_EVENTS} are needed to compare models. With {limits.PARTS} or "
                f"more, one for each test part, {flag('keep', name)} runs all the same."
            )
            raise refusal(text, keep=[name]) if count >= limits.PARTS else Refused(text)
    if Column(target.values).is_constant:
        raise Refused(f"The outcome {name!r} has only one value, so there is nothing to predict.")
