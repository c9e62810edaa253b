"""The datasets one by one: their scores and intervals, curves, chosen settings and equations."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.errors import Damaged
from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import Row, by_model, metrics_table
from bakeoff.meta_analysis.findings import TINY, Findings
from bakeoff.meta_analysis.sections.curves import curves
from bakeoff.meta_analysis.statistics.scores import in_task_order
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
    datasets = text.count(len(findings.study.dataset_names), "dataset")
    about = (
        "Each interval shows how far other test rows could have moved that model's score. Two that "
        "overlap do not show that the models are alike. A test set has "
        f"{TINY} rows or fewer in {len(findings.tiny) or 'none'} of the {datasets}."
    )
    note = (
        "R² is not floored here. AUC has Newcombe's score interval, and other scores a jackknife. "
        "The fitted models count as fixed. A row that several splits test counts once."
    )
    title = "Each dataset's test scores are given in points, with 95% intervals."
    test_rows = data.groupby("dataset")["test_rows"].max()
    columns = [
        Column("Dataset", "dataset"),
        Column("Test rows", lambda row: test_rows[row["dataset"]], "{:,}".format),
    ]
    rows = in_task_order(data.sort_values("dataset"))
    table = Table(title, rows, columns, [note], "by_dataset", wording.task_heading, data)
    return Section("How sure is each score?", [about, by_model(findings, table, _score_interval)])


def _score_interval(fit: Row) -> str:
    ends = f"\n({text.points(fit['ci_low'], 0)}, {text.points(fit['ci_high'], 0)})"
    return text.points(fit["score"]) + (ends if pd.notna(fit["ci_low"]) else "")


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
    plots = _curves(findings)
    incomplete = set(findings.missing["dataset"])
    sections = [
        Section(
            f"{name} (scores missing)" if name in incomplete else name,
            [*_summary(findings, name), *plots.get(name, []), *_fitted(findings, name, records)],
            folded=True,
            id=f"dataset-{number}",
        )
        for number, name in enumerate(sorted(findings.study.dataset_names), start=1)
    ]
    about = (
        "The test scores are in points, averaged over a dataset's splits, and R² is not floored. "
        "Choose a heading to sort, or a name for its details. Open details are printed too."
    )
    index = Index(_index(findings), sections, "Search by name, outcome or origin")
    return Section("Datasets", [about, index], id="datasets")


def _index(findings: Findings) -> Table:
    """Each model's mean test score on each dataset, and what became of its fits that have none."""
    statuses = findings.missing.drop_duplicates(["dataset", "model"])
    rows = findings.per_dataset.merge(statuses, how="outer").sort_values("dataset")
    columns = [
        Column("Dataset", "dataset"),
        Column("Outcome", lambda row: wording.TASKS[row["task"]].lower(), text=True),
        Column("Origin", lambda row: findings.study.origin[row["dataset"]], text=True),
    ]
    if findings.study.datasets is not None:
        rows = rows.merge(findings.study.datasets[["dataset", "rows", "features"]], how="left")
        whole_number = partial(text.number, digits=0)
        columns += [Column("Rows", "rows", whole_number)]
        columns += [Column("Predictors", "features", whole_number)]

    def cell(row: Row) -> str:
        score = row[OUTCOMES[row["task"]].headline.name]
        if pd.isna(row["status"]):
            return text.points(score)
        return row["status"] if pd.isna(score) else f"{text.points(score)}, partly {row['status']}"

    return by_model(findings, Table("", rows, columns), cell)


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


def _summary(findings: Findings, dataset: str) -> Iterator[Item]:
    family = findings.family
    twins = [name for name in family if name != dataset and family[name] == family.get(dataset)]
    if twins:
        yield f"These are the same data as {text.listing(twins)}."
    designed = [model for model, seen in findings.development.items() if dataset in seen]
    if designed:
        yield f"This dataset was used to design {wording.labels(findings, designed)}."
    for fit in findings.missing[findings.missing["dataset"] == dataset].itertuples():
        reason = f" ({fit.reason})" if fit.reason else ""
        yield f"{findings.label(fit.model)}: {fit.status}{reason}"
    means = findings.per_dataset[findings.per_dataset["dataset"] == dataset]
    if len(means):
        labels = {each.name: each.label for each in findings.study.metrics(means["task"].iloc[0])}
        labels |= {name: wording.LABELS[name] for name in ("n_terms", "fit_seconds")}
        yield metrics_table(findings, means, labels)


def _fitted(findings: Findings, dataset: str, records: Records) -> Iterator[Item]:
    """The chosen settings and the equations."""
    models = [model for model in findings.models if (dataset, model) in records]
    own = {findings.label(model): records[dataset, model] for model in models}
    if own:
        columns = [Column("Model", 0), Column("Settings", 1, _settings, text=True)]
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
