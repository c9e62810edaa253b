"""The rule by which training and `validate` both read the outcome of a table's rows."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.options import Options
from bakeoff.outcomes import OUTCOMES, Binary, Outcome, Regression
from bakeoff.reading import limits
from bakeoff.reading.columns.rules import NumberRule
from bakeoff.reading.objections import flag
from bakeoff.reading.outcome.coding import ANY_OTHER, Coding
from bakeoff.reading.outcome.events import CENSORED, COMPETING, EVENT, EventCoding, time_at_risk

Cells = Mapping[str, pd.Series]


@dataclass(frozen=True)
class Observed:
    """The outcome of the rows that count."""

    outcome: Outcome
    rows: pd.Index  # the table's row of each value; a frequency table's rows repeat
    dropped: dict[str, int]  # how many rows were left out, by reason
    notes: list[str]

    def once(self) -> Self:
        """Keep one value for each row of the table, however many people the row counts."""
        first = np.flatnonzero(~self.rows.duplicated())
        return replace(self, outcome=self.outcome.take(first), rows=self.rows[first])


def fields_of(kind: type[Outcome]) -> set[str]:
    """Name what a kind of outcome is made of, such as `event`, `exposure` or `classes`."""
    return {field.name for field in fields(kind)}


class OutcomeRule(Options):
    """Which columns make the outcome, and what their cells mean."""

    target: str
    task: str
    target_rule: NumberRule | None = None  # if the target holds numbers
    classes: tuple[str, ...] = ()  # their names by code, so the positive one of two is last
    class_coding: Coding | None = None
    event: str | None = None
    event_coding: EventCoding | None = None
    horizon: float | None = None
    exposure: str | None = None
    exposure_rule: NumberRule | None = None
    weights: str | None = None
    frequencies: bool = False  # the weights count people, and each person becomes a row

    @property
    def kind(self) -> type[Outcome]:
        return OUTCOMES[self.task]

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.target, self.event, self.exposure, self.weights) if name]

    @property
    def negative_class(self) -> str | None:
        return self.classes[0] if len(self.classes) == 2 else None

    @property
    def positive_class(self) -> str | None:
        return self.classes[1] if len(self.classes) == 2 else None

    @property
    def event_label(self) -> str | None:
        return self.event_coding.labels(EVENT)[0] if self.event_coding else None

    @property
    def competing(self) -> tuple[str, ...]:
        """The labels of competing events. If there are any, a risk is a cumulative incidence."""
        return self.event_coding.labels(COMPETING) if self.event_coding else ()

    def apply(self, cells: Cells, decimal: str) -> Observed:
        """Read the outcome from the columns of a table. The weights may be absent."""
        parts = self._read(cells, decimal)
        table = pd.DataFrame(parts)
        notes = []
        if self.weights and "weights" not in table:
            notes.append(f"There is no column {self.weights}, so each row counts alike.")
        elif self.frequencies and not (table["weights"] % 1 > 0).any():
            counts = table.pop("weights").fillna(0).to_numpy()
            most = min(limits.MOST_ROWS, limits.MOST_CELLS // len(cells))
            table = table.loc[table.index.repeat(_at_most(counts, most))]
            each = "each" if counts.sum() <= most else f"each of a sample of {len(table):,}"
            notes.append(
                f"Column {self.weights} counts {counts.sum():,.0f} people or cases in the table's "
                f"{len(counts):,} rows, and {each} is taken as a row."
            )

        dropped = {}
        for field in table.columns:
            nothing = "no value, or 0," if field in ("exposure", "weights") else "no value"
            dropped[f"{nothing} of {parts[field].name}"] = int(table[field].isna().sum())
            table = table.dropna(subset=field)
        return Observed(self._outcome(table), table.index, dropped, notes)

    def _read(self, cells: Cells, decimal: str) -> dict[str, pd.Series]:
        """Read each column as floats, under its name in `Outcome`. NaN leaves a row out."""
        reader = self.class_coding or self.target_rule
        assert reader is not None
        parts = {"values": reader.apply(cells[self.target], decimal)}
        if self.event and self.event_coding:
            _check_not_negative(parts["values"], "a time")
            parts["event"] = self.event_coding.apply(cells[self.event], decimal)
        if "exposure" in fields_of(self.kind):
            _check_counts(parts["values"])
        if self.exposure and self.exposure_rule:
            exposure = self.exposure_rule.apply(cells[self.exposure], decimal)
            _check_exposure(exposure, parts["values"])
            parts["exposure"] = exposure.replace(0, np.nan)
        if self.weights and self.weights in cells:
            weights = NumberRule(unit=None).apply(cells[self.weights], decimal)
            _check_not_negative(weights, "a weight")
            parts["weights"] = weights.replace(0, np.nan)
        return parts

    def _outcome(self, table: pd.DataFrame) -> Outcome:
        """Fill those fields that this kind of outcome has."""
        known: dict[str, Any] = {
            "exposure": np.ones(len(table)),
            "horizon": self.horizon,
            "classes": len(self.classes),
        }
        known |= {field: values.to_numpy(float) for field, values in table.items()}
        if "weights" in table:
            # Only proportions count: an SVM, or the evidence for a term, would heed the scale.
            known["weights"] = known["weights"] / table["weights"].mean()
        if "event" in table:
            known["values"] = time_at_risk(known["values"], known["event"], known.get("weights"))
            known["event"] = (known["event"] == EVENT).astype(float)
        return self.kind(**{field: known[field] for field in fields_of(self.kind) & set(known)})

    @classmethod
    def from_about(cls, about: Mapping[str, Any]) -> Self:
        """Upgrade the description of a table in format 1 or 2. Format 1 did not name the task."""
        two = [about[key] for key in ("negative_class", "positive_class") if about.get(key)]
        classes = about.get("classes") or two
        rule: dict[str, Any] = {
            key: about.get(key) for key in ("target", "event", "horizon", "exposure", "weights")
        }
        rule["task"] = about.get("task") or (Binary if classes else Regression).task
        for key in ("target_rule", "exposure_rule"):
            if about.get(key):
                rule[key] = NumberRule(unit=about[key]["unit"], range=about[key]["range"])
        if classes:
            codes = dict.fromkeys(classes[0].split(" or "), 0) if two else {}
            codes |= {label: code for code, label in enumerate(classes)}
            rule["class_coding"] = Coding(codes=codes, other=0 if ANY_OTHER in two else None)
        else:
            rule.setdefault("target_rule", NumberRule(unit=None))
        if rule["event"]:
            labels = about.get("event_labels", [])
            codes = dict.fromkeys(labels, CENSORED) | {about["event_label"]: EVENT}
            other = None if len(labels) == 2 else CENSORED
            rule["event_coding"] = EventCoding(codes=codes, other=other)
        return cls(classes=tuple(classes), **rule)


def _at_most(counts: np.ndarray, most: int) -> np.ndarray:
    """Thin the counts evenly, until they add up to no more than `most`."""
    share = min(most / max(counts.sum(), 1), 1)
    return np.diff(np.floor(counts.cumsum() * share), prepend=0).astype(int)


def _check_not_negative(values: pd.Series, what: str) -> None:
    negative = values[values < 0]
    if len(negative):
        raise Refused(
            f"Row {negative.index[0]} has {negative.iloc[0]:g} in {values.name!r}, but {what} "
            "cannot be negative. Correct it, or pass it to --na-values if it means missing."
        )


def _check_counts(counts: pd.Series) -> None:
    _check_not_negative(counts, "a count")
    broken = counts[counts % 1 > 0]
    if len(broken):
        raise Refused(
            f"Row {broken.index[0]} has {broken.iloc[0]:g} in {counts.name!r}, but a count is a "
            "whole number. Predict the count itself, and give its denominator to --exposure."
        )


def _check_exposure(exposure: pd.Series, counts: pd.Series) -> None:
    _check_not_negative(exposure, "an exposure")
    impossible = counts[(exposure == 0) & (counts > 0)]
    if len(impossible):
        raise Refused(
            f"Row {impossible.index[0]} has {impossible.iloc[0]:g} {counts.name}, but its exposure "
            f"{exposure.name!r} is 0. Correct it, or pass "
            f"{flag('na_values', f'{exposure.name}=0')}."
        )
