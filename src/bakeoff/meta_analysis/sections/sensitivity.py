"""Whether the verdicts and ranks depend on how the datasets are counted."""

from dataclasses import replace

import pandas as pd

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import Row, by_model, stacked
from bakeoff.meta_analysis.findings import TINY, Findings
from bakeoff.meta_analysis.statistics.metrics import choices
from bakeoff.meta_analysis.statistics.ranks import mean_ranks
from bakeoff.meta_analysis.statistics.views import TaskScores, View, with_all_tasks
from bakeoff.render import text
from bakeoff.render.page import Item, Section
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import listing


def sensitivity_section(findings: Findings) -> Section | None:
    if findings.comparisons.empty:
        return None
    named = views(findings)
    by_view = {name: with_all_tasks(findings.tasks(view)) for name, view in named.items()}
    items: list[Item | None] = [
        "Here the comparisons are repeated, with the datasets counted in other ways. Each such "
        "view is a further look at the same scores, to which the answer's 95% does not extend.",
        _hanging(findings),
        _leads(findings, named),
        _ranks(findings, "sensitivity_ranks", Column("View", "view"), by_view),
        _ranks_by_metric(findings),
        _duplicates(findings),
    ]
    return Section("Sensitivity analyses", [item for item in items if item])


def views(findings: Findings) -> dict[str, View]:
    """Each view by its name. The headline's comes first."""
    headline = findings.view
    every = replace(headline, seen={})
    once = ", duplicates once" if headline.family else ""
    datasets = "unseen datasets" if headline.seen else "datasets"
    found = {}
    if headline.seen:
        development = set().union(*headline.seen.values())
        found[f"Unseen datasets{once}"] = headline
        found[f"Development datasets{once}"] = replace(every, datasets=development)
    if headline.family:
        found["Duplicates counted once"] = every
    found["All datasets"] = replace(every, family={})
    for origin in ("real", "simulated"):
        found[f"{origin.capitalize()} {datasets}{once}"] = findings.view_of(origin)
    if findings.tiny:
        larger = replace(headline, datasets=findings.study.dataset_names - findings.tiny)
        found[f"{datasets.capitalize()} with over {TINY} test rows{once}"] = larger
    found |= {f"Subset: {name}{once}": view for name, view in findings.subsets.items()}
    found["R² not floored"] = replace(headline, floor=False)
    return found


def _ranks_by_metric(findings: Findings) -> Table | None:
    """The headline's ranks by each metric that the study could have chosen."""
    scores: dict[str, dict[str, TaskScores]] = {}
    labels = {}
    for task in findings.headline:
        for name, metric in choices(findings.study.metrics(task)).items():
            scores.setdefault(name, {}).update(
                findings.view.scores(findings.scores, {task: metric})
            )
            labels[name] = metric.short
    return _ranks(findings, "metric_ranks", Column("Metric", "metric", labels.__getitem__), scores)


def _hanging(findings: Findings) -> str:
    said = []
    rows = findings.comparisons
    for task, own in rows[rows["deciding"] > 0].groupby("task", sort=False):
        cases = [
            f"{findings.label(row.model)} (to “{row.verdict_without}” without {row.decided_by}"
            + (f"; {row.deciding} of the {row.datasets} change it)" if row.deciding > 1 else ")")
            for row in own.itertuples()
        ]
        said.append(
            f"Leaving out one dataset {wording.with_outcome(task)} changes the verdict against "
            f"{listing(cases)}."
        )
    return wording.paragraph(said)


def _differs(findings: Findings, row: Row) -> bool:
    """Whether the headline has this comparison, with another verdict."""
    main = findings.comparisons
    same_pair = (main["task"] == row["task"]) & (main["model"] == row["model"])
    return (main["verdict"][same_pair] != row["verdict"]).any()


def _leads(findings: Findings, named: dict[str, View]) -> Table:
    tables = {name: findings.comparisons_in(view) for name, view in named.items()}
    data = stacked({name: table for name, table in tables.items() if len(table)}, "view")
    most = data.groupby(["view", "task"])["datasets"].transform("max")

    def cell(row: Row) -> str:
        lead = text.interval(row["difference"], row["simultaneous_low"], row["simultaneous_high"])
        mark = " †" if _differs(findings, row) else ""
        fewer = f"\n(on {row['datasets']})" if row["datasets"] < row["most"] else ""
        return lead.replace(" (", "\n(") + f"\n{row['verdict']}{mark}{fewer}"

    notes = [
        f"The lead is {wording.lead(findings)}.",
        "† The verdict differs from the headline's, which is the first view. A family of "
        "duplicates counts once, as the mean of its members. Datasets are "
        "model-labelled as real or simulated: a language model made the labels, and no person "
        "has checked them. The package's meta_analysis/origins.csv has the evidence.",
    ]
    unknown = listing(sorted(findings.view_of("unknown").datasets), 6)
    if unknown:
        notes.append(f"No such label is known for {unknown}.")
    if findings.view.seen:
        notes.append("A dataset is unseen if neither of the two models was designed on it.")
    title = (
        f"The lead of {findings.label(findings.reference)} is given for each view, in points, "
        "with simultaneous 95% intervals."
    )
    columns = [Column("View", "view"), Column("Datasets", "most")]
    rows = data.assign(most=most)
    table = Table(
        title, rows, columns, notes, "sensitivity", wording.judged_heading(findings), data
    )
    return by_model(findings, table, cell)


def _ranks(
    findings: Findings, name: str, by: Column, scores: dict[str, dict[str, TaskScores]]
) -> Table | None:
    """Mean ranks for each task, by view or by metric."""
    key = str(by.value)
    tables = [
        mean_ranks(own).assign(**{key: value, "task": task})
        for value, tasks in scores.items()
        for task, own in tasks.items()
        if not own.complete.empty
    ]
    if not tables:
        return None
    data = pd.concat(tables)[[key, "task", "model", "datasets", "mean_rank", "best_share"]]
    title = f"The models' mean ranks are given for each {key}. Rank 1 is best."
    columns = [by, Column("Datasets", "datasets")]
    table = Table(title, data, columns, name=name, heading=wording.task_name)
    return by_model(findings, table, lambda row: text.number(row["mean_rank"], 2))


def _duplicates(findings: Findings) -> Item | None:
    pairs = findings.study.duplicates
    if pairs is None:
        return None
    if not findings.family:
        return "No two of these datasets are duplicates."
    shown = pairs["duplicate"] & pairs[["first", "second"]].isin(list(findings.family)).all(axis=1)
    columns = [
        Column("Dataset", "first"),
        Column("Duplicate", "second", text=True),
        Column("Rows matched", "{rows_matched:,} of {rows:,}".format_map),
        Column("Predictors matched", "{predictors_matched} of {predictors}".format_map),
    ]
    note = (
        "These rows have a twin with the same outcome and the same values in these predictors, "
        "whatever the order of rows and columns, the coding of levels, or the rounding."
    )
    title = "These datasets hold the same data."
    return Table(title, pairs[shown], columns, [note], name="duplicate_pairs", data=pairs)
