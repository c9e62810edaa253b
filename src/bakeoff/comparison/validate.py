"""Test a stored model on further labelled rows, and perhaps recalibrate it to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.evidence.estimates import LEVEL
from bakeoff.comparison.evidence.general import Evidence, Exhibits
from bakeoff.comparison.evidence.hazards import hazard_tests
from bakeoff.comparison.evidence.performance import Subgroups, evidence_of, measure, performance_of
from bakeoff.comparison.evidence.profiles import Profile, Shift
from bakeoff.comparison.evidence.subgroups import cuts_of, subgroups
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.validation import Update, Validation, in_words, page
from bakeoff.errors import Refused
from bakeoff.reading.matching import name_key
from bakeoff.reading.rows import LabelledRows, Rows
from bakeoff.reading.schema import Given
from bakeoff.reading.user_file import FileOptions
from bakeoff.render.figures import keeping_users_style
from bakeoff.render.page import framed
from bakeoff.store.layout import MODEL, REPORT
from bakeoff.store.ownership import Owner

VALIDATION = "validation.json"


@dataclass(frozen=True)
class Validated:
    """The result of validating a model. It prints as its paragraphs; a notebook shows its report.

    Attributes
    ----------
    validation : Validation
        The numbers, as validation.json has them.
    page : str
        The report, as HTML.

    Examples
    --------
    >>> result.validate(later)
    The model explains ... on these 100 rows, ...
    """

    validation: Validation
    page: str

    def __repr__(self) -> str:
        return "\n".join([*self.validation.in_words, *self.validation.notes])

    def _repr_html_(self) -> str:
        return framed(self.page)


def validate(
    stored: StoredModel,
    given: Given,
    out: Path | None = None,
    subgroup: Sequence[str] = (),
    na_values: Any = (),
    update: Any = None,
) -> Validated:
    """`given` is a frame or a file. The results and any updated model go to `out`."""
    if out and out.exists() and not out.is_dir():
        raise Refused(f"--out: {out} is a file. Name a folder.")
    if update not in (None, "intercept", "slope"):
        raise Refused(f"--update is intercept or slope, not {update!r}.")
    if update and not out:
        raise Refused("An update needs `out`, the folder in which to store the model.")
    rows = stored.rows(given, na_values)
    labelled = stored.schema.labelled(rows)
    rule = stored.schema.outcome
    evidence = evidence_of(labelled.outcome, rule, stored.threshold, labelled.subjects)
    validation, exhibits = _validation(stored, rows, labelled, evidence, subgroup)
    files = {}
    if update:
        predictors = rows.predictors.iloc[labelled.kept]
        updated, validation.update = _updated(stored, predictors, evidence, update)
        files[MODEL] = updated.to_json().encode()
    validation.in_words = in_words(validation)
    source = given.path.name if isinstance(given, FileOptions) else "a data frame"
    with keeping_users_style():
        report = page(validation, source, evidence, exhibits, stored.schema)
        report = replace(report, subtitle=stored.stamp)
        html = report.html()
        if out:
            numbers = validation.model_dump_json(indent=1) + "\n"
            files |= {REPORT: html.encode(), VALIDATION: numbers.encode(), **report.files()}
            _write(out, files)
    return Validated(validation, html)


def _write(out: Path, files: dict[str, bytes]) -> None:
    """An earlier run's figures and tables go, but a model that it stored stays."""
    owner = Owner(out, "`bakeoff validate`")
    paths = {out / name: content for name, content in files.items()}
    owner.check(paths)
    owner.discard(keep=[*paths, out / MODEL])
    owner.write(paths)


def _updated(
    stored: StoredModel, predictors: pd.DataFrame, evidence: Evidence, kind: Any
) -> tuple[StoredModel, Update]:
    """Recalibrate the model. These rows then stand as its training rows, with no test results."""
    from bakeoff.comparison.recalibration import recalibrated  # slow to import

    outcome = evidence.outcome
    eta = stored.equation.linear_predictor(stored.encoded(predictors))
    equation, shift, slope = recalibrated(stored.equation, eta, outcome, kind == "slope")
    profiles = {name: Profile.of(predictors[name]).model_dump() for name in equation.columns}
    training = {"predictors": profiles, "subgroups": stored.training.get("subgroups", {})}
    prediction = stored.with_equation(equation, training, {}).prediction(predictors, outcome)
    updated = stored.with_equation(equation, training, evidence.learned(prediction))
    statistics = measure(evidence, prediction)
    intercept = None if shift is None else shift.tolist()
    return updated, Update(kind=kind, intercept=intercept, slope=slope, statistics=statistics)


def _validation(
    stored: StoredModel,
    rows: Rows,
    labelled: LabelledRows,
    evidence: Evidence,
    asked: Sequence[str],
) -> tuple[Validation, Exhibits]:
    rule = stored.schema.outcome
    outcome = labelled.outcome
    predictors = rows.predictors.iloc[labelled.kept]
    prediction = stored.prediction(predictors, outcome)
    groups = _subgroups(stored, rows, labelled.kept, asked)
    performance = performance_of(evidence, prediction, groups)
    table = stored.encoded(predictors)
    performance.hazards = hazard_tests(outcome, evidence.subjects, stored.equation, table)
    headline = performance.statistics[outcome.headline.key]
    if headline.value is None:
        raise Refused(f"These rows have too little variety in {rule.target!r} for a score.")
    exhibits = evidence.exhibits({"the model": prediction})
    shifts = _shifts(stored, rows, labelled.kept)
    validation = Validation(
        **dict(performance),
        metric=outcome.headline.key,
        score=headline.value,
        interval=headline.interval,
        interval_level=LEVEL,
        task=outcome.task,
        target=rule.target,
        threshold=stored.threshold,
        horizon=rule.horizon,
        rows_used=len(outcome),
        events=outcome.event_count(),
        dropped_rows={why: n for why, n in (rows.skipped | labelled.dropped).items() if n},
        training=stored.training.get("statistics", {}),
        predictors=shifts,
        curves={
            panel.title: {name: (x.tolist(), y.tolist()) for name, (x, y) in panel.lines.items()}
            for panel in [*exhibits.panels, *exhibits.further]
        },
        notes=[*labelled.notes, *filter(None, [exhibits.gap]), *_warnings(shifts)],
    )
    return validation, exhibits


def _subgroups(
    stored: StoredModel, rows: Rows, kept: np.ndarray, asked: Sequence[str]
) -> Subgroups:
    """Those of the comparison too, where the rows have them; a number is cut where it was there."""
    earlier = stored.training.get("subgroups", {})
    spelled = {name_key(name): name for name in earlier}
    found = {}
    for typed in [*filter(rows.has, earlier), *asked]:
        if name_key(typed) == name_key(stored.schema.outcome.target):
            raise Refused(f"--subgroup: {typed!r} is the outcome, so its groups have no score.")
        column = rows.further_column(typed, "--subgroup")
        values = column.values.iloc[kept]
        name = spelled.get(name_key(typed), column.name)
        cuts = [] if column.is_factor else earlier.get(name) or cuts_of(values)
        found[name] = subgroups(values, cuts, column.is_date)
    return found


def _shifts(stored: StoredModel, rows: Rows, kept: np.ndarray) -> dict[str, Shift]:
    """How each predictor differs from training, the most different first."""
    profiles = stored.training.get("predictors", {})
    shifts = {}
    for name in stored.equation.columns:
        _, unfamiliar = rows.doubts[name].values()
        shifts[name] = Shift.between(
            Profile(**profiles[name]) if name in profiles else None,
            Profile.of(rows.predictors[name].iloc[kept]),
            float(unfamiliar.iloc[kept].mean()),
        )
    return dict(sorted(shifts.items(), key=lambda each: -abs(each[1].difference or 0)))


def _warnings(shifts: dict[str, Shift]) -> list[str]:
    """Reasons to doubt that these rows are a fair test."""
    warnings = [
        f"Most values of {name} are new to the model. Are its unit and coding those of training?"
        for name, shift in shifts.items()
        if shift.unfamiliar > (1 - shift.new.missing / shift.new.rows) / 2
    ]
    if all(shift.training is None for shift in shifts.values()):
        warnings.append(
            "This model was stored without a summary of its training rows and scores, so these "
            "rows are not set beside them."
        )
    elif all(shift.is_nil for shift in shifts.values()):
        warnings.append("These seem to be the rows that the model was fitted to, which flatter it.")
    return warnings
