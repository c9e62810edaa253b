"""Learning the outcome's rule from a training table and the user's options."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import OUTCOMES, Binary, Count, Multiclass, Outcome, Regression, Survival
from bakeoff.reading import lexicon, limits
from bakeoff.reading.columns.column import Column, is_spoilt
from bakeoff.reading.columns.dates import holds_dates
from bakeoff.reading.columns.labels import are_two_capitals, scopes
from bakeoff.reading.columns.numbers import Reading
from bakeoff.reading.columns.rules import learn_numbers
from bakeoff.reading.guards.missing_codes import missing_codes
from bakeoff.reading.lexicon import answer, is_missing, label_key, says_event
from bakeoff.reading.matching import find, name_key, quoted_list
from bakeoff.reading.objections import Objected, flag, refusal
from bakeoff.reading.outcome import events
from bakeoff.reading.outcome.coding import (
    ANY_OTHER,
    Coding,
    ValueLabels,
    as_labels,
    named_label,
    words_for_nothing,
)
from bakeoff.reading.outcome.rule import OutcomeRule, fields_of
from bakeoff.reading.user_file import UserFile

# For each option, the kind of outcome that it asks for, and the field that another kind must have.
OPTIONS: dict[str, tuple[type[Outcome], str | None]] = {
    "event": (Survival, "event"),
    "horizon": (Survival, "horizon"),
    "censored": (Survival, "event"),
    "competing": (Survival, "event"),
    "exposure": (Count, "exposure"),
    "positive": (Binary, None),
}
MOST_DOUBTFUL_VALUES = 6  # so few whole numbers may be classes, a scale or counts
MOST_LISTED = 5  # labels in the name of the negative class


def event_column(typed: str, names: Iterable[str]) -> str:
    """Take the column from `COLUMN` or `COLUMN=LABEL`, either of which may hold a `=`."""
    keys = set(map(name_key, names))
    ways = [typed, *(column for column, _ in scopes(typed))]
    return next((way for way in ways if name_key(way) in keys), ways[:2][-1])


def learn_outcome(
    readings: Mapping[str, Reading], spec: UserFile, value_labels: Mapping[str, ValueLabels]
) -> OutcomeRule:
    """Decide what the outcome's columns mean, or refuse where only the user can say.

    `spec` names the columns as `readings` does, but has `event` as the user typed it.
    """
    target = readings[spec.target]
    nothing = words_for_nothing(target)
    if target.is_numeric and len(nothing):
        target = replace(target, unread=nothing)
    kind = _kind_asked_for(spec) or _kind_of(target, spec)

    rule: dict[str, Any] = {"target": spec.target, "task": kind.task}
    if kind.has_classes:
        rule |= _classes(target, spec, value_labels.get(spec.target, {}))
    else:
        rule["target_rule"] = learn_numbers(_checked_numbers(target, spec))
    if "event" in fields_of(kind):
        rule |= _event(readings, spec, value_labels)
    if spec.exposure:
        rule["exposure_rule"] = learn_numbers(_checked_numbers(readings[spec.exposure], spec))
    if spec.weights:
        _checked_numbers(readings[spec.weights], spec)
    return OutcomeRule(exposure=spec.exposure, weights=spec.weights, **rule)


def _kind_asked_for(spec: UserFile) -> type[Outcome] | None:
    given = {option: OPTIONS[option] for option in OPTIONS if getattr(spec, option)}
    if not given:
        return OUTCOMES[spec.task] if spec.task else None
    kind = OUTCOMES[spec.task] if spec.task else next(own for own, _ in given.values())
    if not all(kind is own or field in fields_of(kind) for own, field in given.values()):
        options = " and ".join(f"--{each}" for each in (*given, "task") if getattr(spec, each))
        raise Refused(f"{options} ask for different kinds of outcome. Leave one out.")
    return kind


def _kind_of(reading: Reading, spec: UserFile) -> type[Outcome]:
    """Tell numbers from classes. `_classes` decides whether there are two or more."""
    if reading.cells.dtype == "category":
        return Multiclass
    if not reading.is_numeric:
        return Regression if is_spoilt(reading) else Multiclass
    column = _checked_numbers(reading, spec)
    if len(column.distinct) <= 2:
        return Multiclass
    is_doubtful = column.is_whole and len(column.distinct) <= MOST_DOUBTFUL_VALUES
    if is_doubtful and column.name not in spec.keep:
        values = ", ".join(f"{value:g}" for value in column.distinct)
        likely = Multiclass if column.counts.min() >= limits.FEWEST_EVENTS else Regression
        raise refusal(
            f"The outcome {column.name!r} has only the values {values}. Pass --task multiclass if "
            "they are classes, --task regression if they are a scale, --task count if they are "
            "counts, or --positive VALUE to predict one against the rest.",
            task=likely.task,
        )
    return Regression


def _checked_numbers(reading: Reading, spec: UserFile) -> Column:
    """Refuse stray text and codes for a missing value."""
    if not reading.unread.empty:
        raise refusal(reading.stray_text(), **reading.strays_as_missing())
    column = Column(reading.values, reading.unit)
    if not len(column.distinct):
        raise Refused(f"Column {column.name!r} has no values, so no row has an outcome.")
    objection = None if column.name in spec.keep else missing_codes(column)
    if objection:
        raise Objected(objection)
    return column


def _event(
    readings: Mapping[str, Reading], spec: UserFile, value_labels: Mapping[str, ValueLabels]
) -> dict[str, Any]:
    """Learn the event's column and labels, and the horizon."""
    if spec.event is None:
        raise Refused("A time to an event needs --event COLUMN, which says who had the event.")
    typed = event_column(spec.event, readings)
    name = find(typed, readings, "--event: no column")
    label = spec.event[len(typed) + 1 :] if typed != spec.event else None
    times = readings[spec.target]
    labels = events.event_labels(readings[name])[times.values.notna()]
    time = times.values.dropna()
    coding = events.learn_events(labels, time, label, spec, value_labels.get(name, {}))

    first = time[labels.map(coding.codes | coding.rare) == events.EVENT].min()
    typical = float(f"{time[time > 0].median():.2g}")
    horizon = spec.horizon or float(np.fmin(np.fmax(typical, first), time.max()))
    if horizon > time.max():
        raise Refused(f"--horizon: no row of {spec.target!r} is watched for over {time.max():g}.")
    if horizon < first:
        raise Refused(f"--horizon: the first event is only at {f'{first:g} {times.unit}'.strip()}.")
    return {"event": name, "event_coding": coding, "horizon": horizon}


def _classes(reading: Reading, spec: UserFile, numbers: ValueLabels) -> dict[str, Any]:
    """Learn the classes, of which there are two if one is the positive class."""
    name = spec.target
    is_measured = is_spoilt(reading) and reading.values.nunique() > limits.MOST_CLASSES
    if reading.is_numeric or is_measured:
        count = len(_checked_numbers(reading, spec).distinct)
        if count > limits.MOST_CLASSES:
            raise Refused(f"Classes are asked for, but {name!r} has {count:,} different numbers.")
    counts = _class_counts(as_labels(reading), spec.positive)
    labels = list(counts.index)
    if len(labels) < 2:
        found = f"only one value, {labels[0]!r}" if labels else "no values"
        raise Refused(f"The outcome {name!r} has {found}, so there is nothing to predict.")

    if spec.positive is None and len(labels) > 2:
        _check_classes(reading.cells, labels, spec.task)
        codes = {label: code for code, label in enumerate(labels)}
        return {"classes": labels, "class_coding": Coding.learn(codes, counts, numbers, labels)}

    if spec.positive is None:
        positive = labels[-1] if reading.is_numeric else _positive(counts, numbers)
    else:
        positive = named_label(spec.positive, labels, numbers)
    if positive is None:
        has = quoted_list(labels)
        raise Refused(f"--positive: {name!r} has no label {spec.positive!r}. It has {has}.")
    others = counts.drop(positive)
    can_list = len(others) <= MOST_LISTED and others.min() >= limits.FEWEST_TO_NAME
    negative = " or ".join(others.index) if can_list or len(others) == 1 else ANY_OTHER
    codes = {label: int(label == positive) for label in labels}
    coding = Coding.learn(codes, counts, numbers, named=[negative, positive])
    return {"task": Binary.task, "classes": (negative, positive), "class_coding": coding}


def _class_counts(labels: pd.Series, positive: str | None) -> pd.Series:
    """Count each class. Beside two others, `NA` and `?` are missing, but `None` is a class."""
    counts = labels.value_counts(sort=False)
    meant = {*lexicon.MAYBE_MEANT, label_key(positive or "")}
    if "+" in counts:
        meant.add("-")
    if are_two_capitals(counts.index):
        meant.add("na")
    blanks = [
        label for label in counts.index if is_missing(label) and label_key(label) not in meant
    ]
    return counts.drop(blanks) if len(counts) - len(blanks) >= 2 else counts


def _positive(counts: pd.Series, value_labels: ValueLabels) -> str:
    """Choose by a yes or a no, then the larger code, then a word such as `dead`, then rarity."""

    def rank(label: str) -> tuple[Any, ...]:
        key = label_key(label)
        is_yes = bool(answer(label)) or key in lexicon.AFFIRMATIVE
        is_no = answer(label) is False or key in lexicon.PLACEHOLDERS or lexicon.NEGATIVE.match(key)
        code = value_labels[label] if set(counts.index) <= set(value_labels) else 0
        return is_yes, not is_no, code, bool(says_event(label)), -counts[label]

    return max(counts.index, key=rank)


def _check_classes(cells: pd.Series, labels: list[str], task: str | None) -> None:
    """Refuse more than two labels that are not plainly meant as classes."""
    name = str(cells.name)
    if holds_dates(cells):
        raise Refused(f"The outcome {name!r} holds dates. It must hold numbers or classes.")
    text = (
        f"The outcome {name!r} holds {len(labels):,} classes: {quoted_list(labels)}. Pass "
        "--positive LABEL to predict one class against the rest, or --na-values LABEL to leave out "
        "the rows of one"
    )
    if len(labels) > limits.MOST_CLASSES:
        raise Refused(f"{text}. The limit is {limits.MOST_CLASSES} classes.")
    if task and "classes" not in fields_of(OUTCOMES[task]):
        raise Refused(f"{text}.")
    unsure = [label for label in labels if label_key(label) in lexicon.MAYBE_MEANT]
    rest = [label for label in labels if label not in unsure]
    # `None` is plainly a class beside `Minor` and `Major`, but not beside `Yes` and `No`.
    has_no = any(answer(label) is False for label in rest)
    has_nothing = any(label_key(label) in lexicon.NOTHING for label in unsure)
    if task is None and len(rest) == 2 and (has_no or not has_nothing):
        text += f", or --task multiclass if {unsure[0]!r} is a class like the others."
        raise refusal(text, na_values=[f"{name}={label}" for label in unsure])


def check_enough(outcome: Outcome, rule: OutcomeRule, spec: UserFile) -> None:
    """Refuse an outcome with too few rows, or too few of a class, to compare models."""
    name = rule.target
    if len(outcome) < limits.FEWEST_ROWS:
        raise Refused(
            f"Only {len(outcome)} rows have a value of {name!r}; at least {limits.FEWEST_ROWS} are "
            "needed."
        )
    fewest = limits.PARTS if name in spec.keep else limits.FEWEST_EVENTS
    for label, members in zip(rule.classes, outcome.class_rows(), strict=True):
        if members.sum() < fewest:
            raise _small_class(label, members.sum(), rule)
    count = outcome.event_count()
    if not rule.classes and count is not None and count < limits.FEWEST_EVENTS:
        raise Refused(f"{name!r} has {count} events; at least {limits.FEWEST_EVENTS} are needed.")
    if Column(pd.Series(outcome.values)).is_constant:
        raise Refused(f"The outcome {name!r} has only one value, so there is nothing to predict.")


def _small_class(label: str, rows: int, rule: OutcomeRule) -> Refused:
    text = (
        f"Class {label!r} of {rule.target!r} has only {rows} rows; at least {limits.FEWEST_EVENTS} "
        f"are needed to compare models. With {limits.PARTS} or more, one for each test part, "
        f"{flag('keep', rule.target)} runs all the same."
    )
    if rows >= limits.PARTS:
        return refusal(text, keep=[rule.target])
    if len(rule.classes) == 2:
        return Refused(text)
    left_out = f"{rule.target}={label}"
    return refusal(
        f"{text} {flag('na_values', left_out)} leaves its rows out.", na_values=[left_out]
    )
