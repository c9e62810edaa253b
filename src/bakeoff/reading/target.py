"""Reading the column to be predicted: a number, a class, a count or a time to an event."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import Binary, Count, Multiclass, Outcome, Regression, Survival
from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column, is_spoilt, stray_text, strays_as_missing
from bakeoff.reading.columns.dates import holds_dates
from bakeoff.reading.columns.labels import (
    MAYBE_MEANT,
    NO,
    NOTHING,
    YES,
    are_two_capitals,
    as_factor,
    label_key,
)
from bakeoff.reading.columns.numbers import MISSING, Reading
from bakeoff.reading.companions import check_counts, read_amounts, read_event
from bakeoff.reading.guards.missing_codes import missing_codes
from bakeoff.reading.matching import quoted_list
from bakeoff.reading.objections import Objected, flag, refusal
from bakeoff.reading.user_file import UserFile

AFFIRMATIVE = re.compile(rf"{YES.pattern}|positive|pos|\+|present|case")
NEGATED = re.compile(
    r"(no|non|not|never)\b|(no|non|not)_|(false|negative|absent|control|none|nil)$"
)


MOST_DOUBTFUL_VALUES = 6  # so few whole numbers may be classes, a scale or counts


@dataclass(frozen=True)
class Target:
    values: pd.Series  # NaN where the outcome is missing
    kind: type[Outcome]
    classes: tuple[str, ...] = ()  # their labels, in the order of `Outcome.class_rows`
    arrays: Mapping[str, pd.Series] = field(default_factory=dict)  # the outcome's further fields
    constants: Mapping[str, Any] = field(default_factory=dict)
    event_label: str | None = None

    def of(self, rows: pd.Index) -> "Target":
        arrays = {name: each.loc[rows] for name, each in self.arrays.items()}
        return replace(self, values=self.values.loc[rows], arrays=arrays)

    @property
    def outcome(self) -> Outcome:
        arrays: dict[str, Any] = {name: each.to_numpy() for name, each in self.arrays.items()}
        return self.kind(self.values.to_numpy(), **arrays, **self.constants)


def read_target(
    cells: Mapping[str, pd.Series],
    readings: Mapping[str, Reading],
    spec: UserFile,
    label: str | None,
) -> Target:
    """With the columns that belong to it. `label` is the event's, if the user gave one."""
    readers = {Survival.task: _survival, Count.task: _count}
    target = readers.get(_task(spec) or "", _number_or_classes)(cells, readings, spec, label)
    if name := spec.weights:
        weights = read_amounts(cells[name], readings[name], "a weight")
        # Only their proportions count: an SVM, or the evidence for a term, would heed their scale.
        weights = weights.where(weights > 0) / weights[weights > 0].mean()
        return replace(target, arrays={**target.arrays, "weights": weights})
    return target


def _task(spec: UserFile) -> str | None:
    asked = {"--event": Survival.task, "--horizon": Survival.task, "--exposure": Count.task}
    asked |= {"--positive": Binary.task, "--task": str(spec.task)}
    asked = {
        option: task for option, task in asked.items() if getattr(spec, option[2:]) is not None
    }
    if len(set(asked.values())) > 1:
        raise Refused(f"{' and '.join(asked)} ask for different kinds of outcome. Leave one out.")
    return next(iter(asked.values()), None)


def _survival(
    cells: Mapping[str, pd.Series],
    readings: Mapping[str, Reading],
    spec: UserFile,
    label: str | None,
) -> Target:
    if spec.event is None:
        raise Refused("A time to an event needs --event COLUMN, which says who had the event.")
    time = _amounts(cells[spec.target], readings[spec.target], spec, "a time")
    event, label = read_event(cells[spec.event], label)
    first, typical = time[event == 1].min(), float(f"{time[time > 0].median():.2g}")
    horizon = spec.horizon or float(min(max(typical, first), time.max()))
    if horizon > time.max():
        raise Refused(f"--horizon: no row of {spec.target!r} is watched for over {time.max():g}.")
    if horizon < first:
        unit = readings[spec.target].unit
        raise Refused(f"--horizon: the first event is only at {f'{first:g} {unit}'.strip()}.")
    return Target(time, Survival, (), {"event": event}, {"horizon": horizon}, label)


def _count(
    cells: Mapping[str, pd.Series], readings: Mapping[str, Reading], spec: UserFile, _: str | None
) -> Target:
    counts = _amounts(cells[spec.target], readings[spec.target], spec, "a count")
    exposure = pd.Series(1.0, counts.index)
    if name := spec.exposure:
        exposure = read_amounts(cells[name], readings[name], "an exposure")
    check_counts(counts, exposure, spec.target, spec.exposure)
    return Target(counts, Count, (), {"exposure": exposure.where(exposure > 0)})


def _amounts(cells: pd.Series, reading: Reading, spec: UserFile, what: str) -> pd.Series:
    column = Column(reading.values.rename(cells.name))
    if reading.is_numeric and spec.target not in spec.keep and (objection := missing_codes(column)):
        raise Objected([objection])
    return read_amounts(cells, reading, what)


def _number_or_classes(
    all_cells: Mapping[str, pd.Series],
    readings: Mapping[str, Reading],
    spec: UserFile,
    _: str | None,
) -> Target:
    cells, reading, positive = all_cells[spec.target], readings[spec.target], spec.positive
    kept, wants_number = spec.target in spec.keep, spec.task == Regression.task
    name, are_labels = str(cells.name), cells.dtype == "category"
    wordy = cells[reading.values.isna()].dropna()
    nothing = wordy[wordy.isin([c for c in wordy.unique().tolist() if label_key(c) in NOTHING])]
    if reading.is_numeric and len(nothing):
        reading = replace(reading, unread=nothing)
    if reading.is_numeric:
        column = Column(reading.values.rename(name))
        if not kept and (objection := missing_codes(column)):
            raise Objected([objection])
        count = len(column.distinct)
        if wants_number or (count > 2 and _task(spec) is None and not are_labels):
            if not (wants_number or kept) and column.is_whole and count <= MOST_DOUBTFUL_VALUES:
                raise _few_values(column)
            return Target(reading.values, Regression)
        if count > limits.MOST_CLASSES:
            raise Refused(f"Classes are asked for, but {name!r} has {count:,} different numbers.")
        texts = [f"{value:.15g}" for value in column.distinct]
        classes = as_factor(reading.values.map(dict(zip(column.distinct, texts, strict=True))))
        classes = classes.cat.reorder_categories(list(dict.fromkeys(texts)))
    elif wants_number or (
        not are_labels
        and is_spoilt(reading)
        and (_task(spec) is None or reading.values.nunique() > 20)
    ):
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
        _check_classes(cells, classes, spec.task)
        codes = classes.cat.codes.astype(float).where(classes.notna())
        return Target(codes, Multiclass, tuple(levels), constants={"classes": len(levels)})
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


def _few_values(column: Column) -> Refused:
    values = ", ".join(f"{value:g}" for value in column.distinct)
    text = (
        f"The outcome {column.name!r} has only the values {values}. Pass --task multiclass if they "
        "are classes, --task regression if they are a scale, --task count if they are counts, or "
        "--positive VALUE to predict one against the rest."
    )
    can_be_classes = column.counts.min() >= limits.FEWEST_EVENTS
    return refusal(text, task=(Multiclass if can_be_classes else Regression).task)


def _check_classes(cells: pd.Series, classes: pd.Series, task: str | None) -> None:
    """Refuse more than two labels that are not plainly meant as classes."""
    name, counts = str(cells.name), classes.value_counts(sort=False)
    if holds_dates(cells):
        raise Refused(f"The outcome {name!r} holds dates. It must hold numbers or classes.")
    text = (
        f"The outcome {name!r} holds {len(counts):,} classes: {quoted_list(counts.index)}. Pass "
        "--positive LABEL to predict one class against the rest, or --na-values LABEL to leave out "
        "the rows of one"
    )
    if len(counts) > limits.MOST_CLASSES:
        raise Refused(f"{text}. The limit is {limits.MOST_CLASSES} classes.")
    if task == Binary.task:
        raise Refused(f"{text}.")
    keys = {level: label_key(level) for level in counts.index}
    unsure = [level for level, key in keys.items() if key in MAYBE_MEANT]
    rest = [key for level, key in keys.items() if level not in unsure]
    is_answer = any(NO.fullmatch(key) or key == "0" for key in rest)
    if task is None and len(rest) == 2 and (is_answer or not set(keys.values()) & set(NOTHING)):
        text += f", or --task multiclass if {unsure[0]!r} is a class like the others."
        raise refusal(text, na_values=[f"{name}={level}" for level in unsure])


def _named_level(typed: str, levels: list[str], name: str) -> str:
    for key in (label_key(typed), label_key(typed.removeprefix("+"))):
        for level in levels:
            if label_key(level) == key:
                return level
    raise Refused(f"--positive: {name!r} has no label {typed!r}. It has {quoted_list(levels)}.")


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
            if count >= limits.PARTS:
                raise refusal(text, keep=[name])
            if len(target.classes) == 2:
                raise Refused(text)
            left_out = f"{name}={label}"
            text += f" {flag('na_values', left_out)} leaves its rows out."
            raise refusal(text, na_values=[left_out])
    events = None if target.classes else target.outcome.event_count()
    if events is not None and events < limits.FEWEST_EVENTS:
        raise Refused(f"{name!r} has {events} events; at least {limits.FEWEST_EVENTS} are needed.")
    if Column(target.values).is_constant:
        raise Refused(f"The outcome {name!r} has only one value, so there is nothing to predict.")
