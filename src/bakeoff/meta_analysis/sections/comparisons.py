"""The paired comparisons, and whether they depend on how the datasets are counted."""

from typing import Any

import pandas as pd

from bakeoff.meta_analysis.sections.answer import HANGS, counted_datasets
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.metrics import CHOICES
from bakeoff.meta_analysis.statistics.paired import TESTS
from bakeoff.render import text
from bakeoff.render.section import Section
from bakeoff.render.table import Table, grouped_rows


def comparisons_section(findings: Findings) -> Section | None:
    if findings.comparisons.empty:
        return None
    reference, margin = findings.label(findings.reference), text.margin(findings.margin)
    about = (
        f"Each dataset gives one difference in test score, {text.lead(findings)}, averaged "
        f"over its repeats, with R² floored at 0. If the 95% t interval of their mean lies within "
        f"± {margin}, the two are equivalent. Otherwise {reference} is better if it lies above 0, "
        f"worse if it lies below 0, and no worse if it rules out a loss of {margin}. “Cannot tell” "
        "does not mean that two models are alike."
    )
    rows = grouped_rows(
        findings.comparisons,
        lambda task: text.task_score(task, findings.judged_by(task)),
        lambda row: [
            *verdict_cells(findings, row, f" {HANGS}" * bool(row.deciding)),
            f"{row.wins} / {row.ties} / {row.losses}",
            *(text.p_value(getattr(row, f"{test}_holm")) for test in TESTS),
        ],
    )
    header = ["Against", f"{reference} is", "Datasets", "Lead (CI)", "Wins / ties / losses"]
    notes = [
        f"The lead is {text.lead(findings)}. {counted_datasets(findings)}".strip(),
        "Intervals and verdicts are not adjusted; the p-values are, within each task. Those for "
        "“no worse” and “equivalent” are one-sided: 0.025 matches a 95% interval.",
    ]
    if findings.comparisons["deciding"].any():
        notes.append(f"{HANGS} Leaving out a single dataset changes the verdict.")
    if findings.comparisons["se"].isna().any():
        notes.append("There is no interval from one dataset, or from differences that never vary.")
    table = Table(
        "paired",
        "Paired differences, in points.",
        [*header, "Different", "No worse", "Equivalent"],
        rows,
        findings.comparisons,
        notes,
        spanners=[("", 5), ("Holm-adjusted p", 3)],
        text_columns=2,
    )
    return Section("Paired comparisons", [about], [table])


def verdict_cells(findings: Findings, row: Any, mark: str = "") -> list[str]:
    """The model, verdict, datasets and interval of one paired comparison."""
    interval = text.interval(row.difference, row.ci_low, row.ci_high)
    return [findings.label(row.model), row.verdict + mark, str(row.datasets), interval]


def sensitivity_section(findings: Findings) -> Section | None:
    if findings.comparisons.empty:
        return None
    paragraphs = ["The same comparisons, with the datasets counted in other ways."]
    if findings.duplicates is None:
        paragraphs.append("Duplicates are found from the data, so scores alone cannot show them.")
    elif not findings.family:
        paragraphs.append("No two of these datasets are duplicates.")
    if unknown := [name for name, origin in findings.origin.items() if origin == "unknown"]:
        paragraphs.append(f"Not known to be real or simulated: {text.listing(unknown, 6)}.")
    exhibits = [
        _sensitivity(findings),
        _ranks_by(findings, "view", findings.ranks_by_view, "sensitivity_ranks"),
        _ranks_by(findings, "metric", findings.ranks_by_metric, "metric_ranks"),
        _duplicates(findings),
    ]
    return Section("Sensitivity", paragraphs, [table for table in exhibits if table])


def _sensitivity(findings: Findings) -> Table:
    data = findings.sensitivity
    rows, main = [], findings.comparisons.set_index(["task", "model"])["verdict"].to_dict()
    for task, of_task in data.groupby("task", sort=False):
        rows.append([text.task_score(task, findings.judged_by(task))])
        for view, of_view in of_task.groupby("view", sort=False):
            cells = {
                row.model: _view_cell(row, main.get((task, row.model), row.verdict))
                for row in of_view.itertuples()
            }
            rows.append(_view_row(view, of_view, cells, findings.models[1:]))
    notes = [
        f"The lead is {text.lead(findings)}.",
        "† The verdict differs from the headline's, which is the first view. A family of "
        "duplicates counts once, as the mean of its members. Real and simulated are "
        "model-labelled; the evidence for each dataset is in the package's data/origins.csv.",
    ]
    title = (
        f"The lead of {findings.label(findings.reference)} by view, in points, with 95% intervals."
    )
    header = ["View", "Datasets", *map(findings.label, findings.models[1:])]
    return Table("sensitivity", title, header, rows, data, notes)


def _view_cell(row: Any, headline_verdict: str) -> str:
    lead = text.interval(row.difference, row.ci_low, row.ci_high).replace(" (", "\n(")
    return f"{lead}\n{row.verdict}" + " †" * (row.verdict != headline_verdict)


def _ranks_by(findings: Findings, column: str, data: pd.DataFrame, name: str) -> Table | None:
    rows = []
    for task, of_task in data.groupby("task", sort=False):
        rows.append([text.TASKS[task]])
        for key, own in of_task.groupby(column, sort=False):
            cells = {row.model: text.number(row.mean_rank, 2) for row in own.itertuples()}
            label = CHOICES[key].short if key in CHOICES else key
            rows.append(_view_row(label, own, cells, findings.models))
    header = [column.capitalize(), "Datasets", *map(findings.label, findings.models)]
    return Table(name, f"Mean ranks by {column}; 1 is best.", header, rows, data) if rows else None


def _view_row(view: str, data: pd.DataFrame, cells: dict[str, str], models: list[str]) -> list[str]:
    return [view, str(data["datasets"].max()), *(cells.get(m, text.MISSING) for m in models)]


def _duplicates(findings: Findings) -> Table | None:
    if findings.duplicates is None or not findings.family:
        return None
    rows = [
        [
            pair.first,
            pair.second,
            f"{pair.rows_matched:,} of {pair.rows:,}",
            f"{pair.predictors_matched} of {pair.predictors}",
        ]
        for pair in findings.duplicates.itertuples()
        if pair.duplicate and {pair.first, pair.second} <= findings.family.keys()
    ]
    notes = [
        "These rows have a twin with the same outcome and the same values in these predictors, "
        "whatever the order of rows and columns, the coding of levels, or the rounding."
    ]
    header = ["Dataset", "Duplicate", "Rows matched", "Predictors matched"]
    title = "Duplicates, found from the data."
    return Table("duplicate_pairs", title, header, rows, findings.duplicates, notes, text_columns=2)
