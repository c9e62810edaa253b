"""The datasets one by one: their scores and intervals, curves, chosen settings and equations."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.errors import Damaged
from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import Line, cells_of, model_labels, models_table
from bakeoff.meta_analysis.findings import TINY, Findings
from bakeoff.meta_analysis.sections.curves import curves
from bakeoff.meta_analysis.statistics.uncertainty import outcome_of
from bakeoff.meta_analysis.study import Study
from bakeoff.outcomes import OUTCOMES
from bakeoff.render import text
from bakeoff.render.page import Code, Index, Item, Section
from bakeoff.render.tables import Column, Table
from bakeoff.store.records import read_record

Records = dict[tuple[str, str], dict[str, Any]]  # by dataset and model, of the first split


def intervals_section(findings: Findings) -> Section | None:
    intervals = findings.study.intervals
    if intervals is None:
        return None
    scored = findings.per_dataset[["task", "dataset", "model"]]
    data = findings.in_order(scored.merge(intervals))
    if data.empty:
        return None
    lines = []
    for task, own in data.groupby("task", sort=False):
        for dataset, fits in own.groupby("dataset"):
            labels = [dataset, f"{fits['test_rows'].max():,}"]
            lines.append(Line(wording.task_score(task), labels, cells_of(fits, _score_interval)))
    datasets = text.count(len(findings.study.dataset_names), "dataset")
    about = (
        f"{len(findings.tiny)} of the {datasets} are tested on {TINY} rows or fewer. Each interval "
        "shows how far other test rows could have moved that model's score. Two that overlap do "
        "not show that the models are alike."
    )
    note = (
        "R² is not floored here. Newcombe's score interval for AUC, and otherwise a jackknife; "
        "the fitted models count as fixed. Test rows are distinct rows, over all splits."
    )
    title = "Test scores on each dataset, in points, with 95% intervals."
    headers = ["Dataset", "Test rows"]
    table = models_table("by_dataset", title, lines, model_labels(findings), data, [note], headers)
    return Section("How sure is each score?", [about, table])


def _score_interval(fit: Any) -> str:
    if pd.isna(fit.ci_low):
        return text.points(fit.score)
    return (
        f"{text.points(fit.score)}\n({text.points(fit.ci_low, 0)}, {text.points(fit.ci_high, 0)})"
    )


def first_fits(findings: Findings) -> pd.DataFrame:
    """The scores of each dataset's first split, where the fit succeeded."""
    first = findings.scores.sort_values("repeat").drop_duplicates(["dataset", "model"])
    return findings.in_order(first[first["status"] == "ok"])


def fit_records(findings: Findings, studies: Sequence[Study]) -> Records:
    """Read the records of the fits whose folders the studies still have."""
    records: Records = {}
    fits = first_fits(findings)
    for fit in fits[fits["fit"] != ""].itertuples():
        for study in reversed(studies):
            with suppress(Damaged):
                records[fit.dataset, fit.model] = read_record(study.path / fit.fit)["repeats"][0]
    return records


def datasets_section(findings: Findings, records: Records) -> Section:
    tasks = findings.scores.groupby("dataset")["task"].first()
    plots = _curves(findings)
    datasets = [_Dataset(findings, name, task) for name, task in tasks.items()]
    columns = [
        Column("Dataset", lambda dataset: dataset.name),
        Column("Outcome", lambda dataset: wording.TASKS[dataset.task].lower(), text=True),
        Column("Origin", lambda dataset: findings.study.origin[dataset.name], text=True),
    ]
    if findings.study.datasets is not None:
        traits = findings.study.datasets.set_index("dataset").reindex(tasks.index)
        columns += [
            Column("Rows", lambda dataset: text.number(traits["rows"][dataset.name], 0)),
            Column("Predictors", lambda dataset: text.number(traits["features"][dataset.name], 0)),
        ]
    columns += [
        Column(findings.label(model), methodcaller("score", model)) for model in findings.models
    ]
    sections = [
        Section(
            f"{dataset.name} (scores missing)" if dataset.missing else dataset.name,
            [*dataset.summary(), *plots.get(dataset.name, []), *dataset.fitted(records)],
            folded=True,
            id=f"dataset-{number}",
        )
        for number, dataset in enumerate(datasets, start=1)
    ]
    about = (
        "Test scores (R² not floored), in points, averaged over a dataset's splits. Choose a "
        "heading to sort, or a name for its details. Details that are open are printed too."
    )
    index = Index(Table("", datasets, columns), sections, "Search by name, outcome or origin")
    return Section("Datasets", [about, index], id="datasets")


def _curves(findings: Findings) -> dict[str, list[Item]]:
    """The plots of each dataset's first split, as far as there are predictions."""
    predictions = findings.study.predictions
    if predictions is None:
        return {}
    rows_of = predictions.groupby(["dataset", "model", "repeat"]).indices
    numbers = predictions.select_dtypes("number")  # taking rows of text is slow
    title = "Test predictions"
    if findings.scores["repeat"].nunique() > 1:
        title += ", first split"
    found: dict[str, list[Item]] = {}
    for dataset, fits in first_fits(findings).groupby("dataset"):
        models = {}
        for fit in fits.itertuples():
            test = numbers.take(rows_of.get((dataset, fit.model, fit.repeat), []))
            if test["y"].nunique() > 1 and np.isfinite(test["score"]).all():
                score = test["score"].to_numpy()
                models[findings.label(fit.model)] = (outcome_of(fit.task, test), score)
        charts = curves(models) if models else []
        if charts:
            found[dataset] = [Section(title, charts)]
    return found


@dataclass(frozen=True)
class _Dataset:
    """One dataset's row of the index, and its details."""

    findings: Findings
    name: str
    task: str

    @cached_property
    def means(self) -> pd.DataFrame:
        table = self.findings.per_dataset
        return table[table["dataset"] == self.name].set_index("model")

    @cached_property
    def missing(self) -> list[dict[str, Any]]:
        table = self.findings.missing
        return table[table["dataset"] == self.name].to_dict("records")

    def score(self, model: str) -> str:
        """A model's mean test score, and what became of its fits that have none."""
        score = self.means[OUTCOMES[self.task].headline.name].get(model, np.nan)
        status = next((fit["status"] for fit in self.missing if fit["model"] == model), None)
        if not status:
            return text.points(score)
        return status if pd.isna(score) else f"{text.points(score)}, partly {status}"

    def summary(self) -> Iterator[Item]:
        findings = self.findings
        family = findings.family
        twins = [n for n in family if n != self.name and family[n] == family.get(self.name)]
        if twins:
            yield f"The same data as {text.listing(twins)}."
        designed = [model for model, seen in findings.development.items() if self.name in seen]
        if designed:
            yield f"Development data of {wording.labels(findings, designed)}."
        for fit in self.missing:
            reason = f" ({fit['reason']})" if fit["reason"] else ""
            yield f"{findings.label(fit['model'])}: {fit['status']}{reason}"
        lines = []
        for name in [
            *(each.name for each in OUTCOMES[self.task].metrics),
            "n_terms",
            "fit_seconds",
        ]:
            values = self.means[name].to_dict()
            if any(map(pd.notna, values.values())):
                cells = {model: wording.value_of(name, value) for model, value in values.items()}
                lines.append(Line("", [wording.LABELS[name]], cells))
        yield models_table("", "", lines, model_labels(findings))

    def fitted(self, records: Records) -> Iterator[Item]:
        """The chosen settings and the equations."""
        own = {
            label: records[self.name, model]
            for model, label in model_labels(self.findings).items()
            if (self.name, model) in records
        }
        if own:
            columns = [
                Column("Model", 0),
                Column("Settings", lambda row: _settings(row[1]), text=True),
            ]
            warnings = [f"{label}: {each}" for label in own for each in own[label]["warnings"]]
            yield Table("Chosen settings", list(own.items()), columns, warnings)
        for label, record in own.items():
            if record.get("equation"):
                kinds = record.get("terms_by_kind", {})
                counts = " ".join(f"{wording.term_kind(kind)}: {n}." for kind, n in kinds.items())
                items: list[Item] = [counts or "No term was chosen.", Code(record["equation"])]
                yield Section(f"The equation of {label}", items)


def _settings(record: dict[str, Any]) -> str:
    pairs = [
        f"{key} = {value:.4g}" if isinstance(value, float) else f"{key} = {value}"
        for key, value in record["chosen"].items()
    ]
    return ", ".join(pairs) or "nothing to tune"
