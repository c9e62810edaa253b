"""The hard datasets, where a black box beats the lasso. Only there can transparency cost much."""

import pandas as pd

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import lead_columns, stacked, verdicts_chart
from bakeoff.meta_analysis.findings import FEWEST_HARD, Findings
from bakeoff.meta_analysis.statistics.hard import CV_COLUMNS
from bakeoff.outcomes import OUTCOMES
from bakeoff.render import text
from bakeoff.render.names import in_sentence
from bakeoff.render.page import Item, Section
from bakeoff.render.tables import Column, Table


def hard_section(findings: Findings) -> Section | None:
    if findings.hard is None or findings.hard.empty:
        return None
    views = {"": findings.view} | findings.subsets
    rows = stacked({name: findings.hard_in(view) for name, view in views.items()}, "subset")
    items: list[Item] = [hard_methods(findings)]
    counted = rows[rows["subset"] == ""]
    enough = counted.groupby("task")["datasets"].transform("max") >= FEWEST_HARD
    chart = verdicts_chart(findings, counted[enough], "hard", "hard ")
    items += [chart] if chart else []
    listed = Section("Which datasets are hard", [_datasets(findings)], folded=True)
    return Section("The hard datasets", [*items, _leads(findings, rows), listed])


def hard_methods(findings: Findings) -> str:
    """Say how the hard datasets were chosen, if the study has any."""
    hard = findings.hard
    if hard is None or hard.empty:
        return ""
    measures = hard.drop_duplicates(["task", "measure"])
    by = dict.fromkeys(map(_measure, measures["task"], measures["measure"]))
    said = [
        "A dataset counted as hard if some black box beat the lasso by over "
        f"{text.margin(findings.margin)} of {' or '.join(by)} in cross-validation within its "
        "training rows, so no test row took part in the choice."
    ]
    if findings.scores["repeat"].nunique() > 1:
        said.append(
            "As one split's training rows hold another's test rows, each split was judged for "
            "itself, and a dataset's score is the mean over its hard splits alone."
        )
    validated = findings.scores.groupby("model")[CV_COLUMNS].count().any(axis=1)
    absent = [model for model in validated.index[~validated] if model not in findings.transparent]
    if absent:
        said.append(
            f"The choice had to ignore {wording.labels(findings, absent)}, for want of "
            "cross-validated scores."
        )
    return wording.paragraph(said)


def _measure(task: str, column: str) -> str:
    return "log loss" if column == "cv_loss" else in_sentence(OUTCOMES[task].headline)


def _leads(findings: Findings, rows: pd.DataFrame) -> Table:
    def heading(row: dict) -> str:
        subset = f", in the subset {row['subset']}" if row["subset"] else ""
        return wording.judged_heading(findings)(row) + subset

    reference = findings.label(findings.reference)
    columns = [Column("Against", "model", findings.label), *lead_columns(reference)]
    notes = [
        f"The lead is {wording.lead(findings)}, and the intervals allow for as many comparisons as "
        f"over all datasets. Fewer than {FEWEST_HARD} datasets are too few to conclude from.",
        wording.counted_datasets(findings),
        "A subset counts all of its members, seen or not." if findings.subsets else "",
    ]
    title = f"{reference} is compared with each model on the hard datasets alone, in points."
    return Table(title, rows, columns, notes, "hard", heading)


def _datasets(findings: Findings) -> Table:
    assert findings.hard is not None
    by_dataset = findings.hard.groupby(["task", "measure", "dataset"], sort=False)
    rows = by_dataset.agg(hard_splits=("lead", "size"), lead=("lead", "mean")).reset_index()
    rows["splits"] = rows["dataset"].map(findings.scores.groupby("dataset")["repeat"].nunique())
    rows["development"] = rows["dataset"].isin(set().union(*findings.development.values()))
    columns = [Column("Dataset", "dataset"), Column("Lead", "lead", text.points)]
    if rows["splits"].max() > 1:
        columns.append(Column("Hard splits", "{hard_splits} of {splits}".format_map))
    if findings.development:
        columns.append(Column("Development data", lambda row: "yes" if row["development"] else ""))

    def heading(row: dict) -> str:
        measure = _measure(row["task"], row["measure"])
        return f"{wording.TASKS[row['task']]} outcomes: cross-validated {measure}"

    title = "These datasets are hard. The lead is the best black box's over the lasso, in points."
    return Table(title, rows, columns, name="hard_datasets", heading=heading)
