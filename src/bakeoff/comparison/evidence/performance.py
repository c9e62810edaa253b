"""How well one model predicts some rows: statistics with intervals, in all and by subgroup."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from bakeoff.outcomes.base import About, Outcome, Prediction
from bakeoff.outcomes.evidence import Form, Statistic
from bakeoff.reading.subgroups import FEWEST_ROWS

Subgroups = Mapping[str, Mapping[str, np.ndarray]]  # by column and group, which rows it has


class Measured(BaseModel):
    """None where the rows do not define it. What only a page needs stays out of JSON."""

    value: float | None
    interval: tuple[float, float] | None
    se: float | None
    label: str = Field("", exclude=True)
    form: Form = Field("number", exclude=True)
    is_main: bool = Field(False, exclude=True)
    ideal: str = Field("", exclude=True)


Measures = dict[str, Measured]


class Group(BaseModel):
    rows: int
    events: int | None
    statistics: Measures


class Performance(BaseModel):
    statistics: Measures
    classes: dict[str, Measures] = {}
    subgroups: dict[str, dict[str, Group]] = {}


@dataclass(frozen=True)
class Tested:
    """Rows that a model had not seen. Repeated cross-validation has each of them many times."""

    whole: Outcome
    rows: np.ndarray  # positions in `whole`, one for each prediction
    subjects: np.ndarray  # for each row of `whole`
    about: About

    @property
    def outcome(self) -> Outcome:
        return self.whole.take(self.rows)

    @property
    def different_rows(self) -> int:
        return len(np.unique(self.rows))

    def measured(self, statistics: Iterable[Statistic]) -> Measures:
        subjects = np.unique(self.subjects[self.rows], return_inverse=True)[1]
        found = {}
        for each in statistics:
            estimate = each.estimate
            is_known = bool(np.isfinite(estimate.value))
            ends = estimate.interval(subjects)
            has_interval = is_known and np.isfinite(ends).all()
            found[each.name] = Measured(
                value=estimate.value if is_known else None,
                interval=ends if has_interval else None,
                se=estimate.se(subjects) if has_interval else None,
                **{key: getattr(each, key) for key in ("label", "form", "is_main", "ideal")},
            )
        return found

    def statistics(self, prediction: Prediction) -> Measures:
        with np.errstate(all="ignore"):  # what is undefined is reported as such
            return self.measured(self.outcome.statistics(prediction, self.about))

    def performance(self, prediction: Prediction, subgroups: Subgroups) -> Performance:
        with np.errstate(all="ignore"):
            classes = self.outcome.by_class(prediction, self.about)
            by_class = {label: self.measured(each) for label, each in classes.items()}
        return Performance(
            statistics=self.statistics(prediction),
            classes=by_class,
            subgroups={
                column: {name: self._group(prediction, rows) for name, rows in groups.items()}
                for column, groups in subgroups.items()
            },
        )

    def _group(self, prediction: Prediction, members: np.ndarray) -> Group:
        inside = members[self.rows]
        own = Tested(self.whole, self.rows[inside], self.subjects, self.about)
        if (count := own.different_rows) < FEWEST_ROWS:
            return Group(rows=count, events=None, statistics={})
        return Group(
            rows=count,
            events=self.whole.take(np.unique(own.rows)).event_count(),
            statistics=own.statistics({name: each[inside] for name, each in prediction.items()}),
        )
