"""Test the model that a comparison stored on further labelled rows. Nothing is refitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bakeoff.comparison import validation_page
from bakeoff.comparison.evidence.performance import Measured, Subgroups, Tested
from bakeoff.comparison.evidence.profiles import Profile, Shift
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.validation import Validation
from bakeoff.engine.plan.outputs import REPORT
from bakeoff.errors import Refused
from bakeoff.outcomes.estimates import LEVEL
from bakeoff.reading.matching import name_key
from bakeoff.reading.new_outcome import further_column, has_column, read_outcome
from bakeoff.reading.new_rows import Given, NewRows
from bakeoff.reading.subgroups import cuts_of, subgroups
from bakeoff.reading.user_file import FileOptions
from bakeoff.store.ownership import Owner

VALIDATION = "validation.json"


@dataclass(frozen=True)
class Validated:
    validation: Validation
    page: str

    def __repr__(self) -> str:
        return "\n".join([*self.validation.in_words, *self.validation.notes])

    def _repr_html_(self) -> str:
        return validation_page.framed(self.page)


def validate(
    folder: Path, given: Given, out: Path | None = None, subgroup: Sequence[str] = ()
) -> Validated:
    """`given` is a frame or a file. The report and validation.json go to `out`, if there is one."""
    if out and out.exists() and not out.is_dir():
        raise Refused(f"--out: {out} is a file. Name a folder.")
    stored = StoredModel.read(folder)
    rows, about = stored.rows(given), stored.about
    labelled = read_outcome(rows, stored.kind, about)
    outcome, kept = labelled.outcome, labelled.kept
    predictors = rows.predictors.iloc[kept]
    prediction = stored.prediction(stored.linear_predictor(stored.encoded(predictors)))
    tested = Tested(outcome, np.arange(len(kept)), labelled.subjects, about)
    performance = tested.performance(prediction, _subgroups(stored, rows, kept, subgroup))
    evidence = outcome.evidence({"the model": prediction}, len(kept), about)
    headline, shifts = performance.statistics[outcome.headline.key], _shifts(stored, rows, kept)
    if headline.value is None:
        raise Refused(f"These rows have too little variety in {about['target']!r} for a score.")
    validation = Validation(
        **dict(performance),
        metric=outcome.headline.key,
        score=headline.value,
        interval=headline.interval,
        interval_level=LEVEL,
        task=outcome.task,
        target=about["target"],
        threshold=about["threshold"],
        rows_used=len(kept),
        events=outcome.event_count(),
        dropped_rows={why: n for why, n in (rows.skipped | labelled.dropped).items() if n},
        training={n: Measured(**m) for n, m in stored.training.get("statistics", {}).items()},
        predictors=shifts,
        curves={
            panel.title: {name: (x.tolist(), y.tolist()) for name, (x, y) in panel.lines.items()}
            for panel in evidence.panels + evidence.further
        },
        notes=[*labelled.notes, *filter(None, [evidence.gap]), *_strange(shifts), *_doubts(shifts)],
    )
    validation.in_words = validation_page.in_words(validation)
    source = given.path.name if isinstance(given, FileOptions) else "a data frame"
    page = validation_page.page(source, validation, evidence, outcome.in_words(about), about)
    if out:
        files = {REPORT: page, VALIDATION: validation.model_dump_json(indent=1) + "\n"}
        Owner(out, "`bakeoff validate`").write(
            {out / n: text.encode() for n, text in files.items()}
        )
    return Validated(validation, page)


def _subgroups(
    stored: StoredModel, rows: NewRows, kept: np.ndarray, asked: Sequence[str]
) -> Subgroups:
    """Those of the comparison too, where the rows have them; a number is cut where it was there."""
    earlier = stored.training.get("subgroups", {})
    spelled = {name_key(name): name for name in earlier}
    found = {}
    for name in [*(name for name in earlier if has_column(rows, name)), *asked]:
        if name_key(name) == name_key(stored.about["target"]):
            raise Refused(f"--subgroup: {name!r} is the outcome, so its groups have no score.")
        column = further_column(rows, name, "--subgroup")
        values = column.values.iloc[kept]
        name = spelled.get(name_key(name), column.name)
        cuts = [] if column.is_factor else earlier.get(name) or cuts_of(values)
        found[name] = subgroups(values, cuts, bool(column.date_form))
    return found


def _shifts(stored: StoredModel, rows: NewRows, kept: np.ndarray) -> dict[str, Shift]:
    profiles, shifts = stored.training.get("predictors", {}), {}
    for name in stored.columns:
        _, unfamiliar = rows.doubts[name].values()
        shifts[name] = Shift.between(
            Profile(**profiles[name]) if name in profiles else None,
            Profile.of(rows.predictors[name].iloc[kept]),
            float(unfamiliar.iloc[kept].mean()),
        )
    return dict(sorted(shifts.items(), key=lambda each: -abs(each[1].difference or 0)))


def _strange(shifts: dict[str, Shift]) -> list[str]:
    return [
        f"Most values of {name} are new to the model. Are its unit and coding those of training?"
        for name, each in shifts.items()
        if each.unfamiliar > (1 - each.new.missing / each.new.rows) / 2
    ]


def _doubts(shifts: dict[str, Shift]) -> list[str]:
    if all(each.training is None for each in shifts.values()):
        return [
            "This model was stored without a summary of its training rows and scores. Run "
            "`bakeoff compare` again to see these rows beside them."
        ]
    if all(
        s.training and s.training.rows == s.new.rows and abs(s.difference or 0) < 1e-9
        for s in shifts.values()
    ):
        return ["These seem to be the rows that the model was fitted to, which flatter it."]
    return []
