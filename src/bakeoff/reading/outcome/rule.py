"""The rule by which training and `validate` both read the outcome of a table's rows."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.options import Options
from bakeoff.outcomes import OUTCOMES, Outcome
from bakeoff.reading import limits
from bakeoff.reading.columns.rules import NumberRule
from bakeoff.reading.objections import flag
from bakeoff.reading.outcome.coding import Coding
from bakeoff.reading.outcome.events import COMPETING, EVENT, EventCoding, until_horizon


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

    def read(
        self, cells: Mapping[str, pd.Series], decimal: str
    ) -> tuple[pd.DataFrame, dict[str, int]]:
        """Read the rows that have an outcome, and count the others by reason.

        The columns are floats, named as in `Outcome`. The weights may be absent from `cells`.
        """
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

        rows = pd.DataFrame(parts)
        dropped = {}
        for field, values in parts.items():
            nothing = "no value, or 0," if field in ("exposure", "weights") else "no value"
            dropped[f"{nothing} of {values.name}"] = int(rows[field].isna().sum())
            rows = rows.dropna(subset=field)
        return rows, dropped

    def as_modelled(self, rows: pd.DataFrame, width: int) -> tuple[pd.DataFrame, list[str]]:
        """Allow for competing events, and make a row of each person that a frequency table counts.

        `width` is the table's number of columns. A note says what became of the counts.
        """
        if self.competing and self.horizon:
            rows = until_horizon(rows, self.horizon)
        if not self.frequencies or "weights" not in rows or (rows["weights"] % 1).any():
            return rows, []
        counts = rows["weights"].to_numpy()
        most = min(limits.MOST_ROWS, limits.MOST_CELLS // width)
        people = rows.loc[rows.index.repeat(_at_most(counts, most))].drop(columns="weights")
        each = "each" if counts.sum() <= most else f"each of a sample of {len(people):,}"
        return people, [
            f"Column {self.weights} counts {counts.sum():,.0f} people or cases in "
            f"{len(counts):,} rows of the table, and {each} is taken as a row."
        ]

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Fill those fields that this kind of outcome has."""
        known: dict[str, Any] = {
            "exposure": np.ones(len(rows)),
            "horizon": self.horizon,
            "classes": len(self.classes),
        }
        known |= {field: values.to_numpy(float) for field, values in rows.items()}
        if "weights" in rows:
            # Only proportions count: an SVM, or the evidence for a term, would heed the scale.
            known["weights"] = known["weights"] / rows["weights"].mean()
        if "event" in rows:
            known["event"] = (known["event"] == EVENT).astype(float)
        return self.kind(**{field: known[field] for field in fields_of(self.kind) & set(known)})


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
