"""The opening of a study's report: the answer in three sentences, and then in detail."""

import pandas as pd

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.findings import FEWEST_HARD, Findings
from bakeoff.meta_analysis.wording import paragraph
from bakeoff.render import text
from bakeoff.render.names import in_sentence
from bakeoff.render.text import count, listing

RELATIONS = {
    "better": "is better than",
    "equivalent": "is equivalent to",
    "no worse": "is no worse than",
    "worse": "is worse than",
    "cannot tell": "cannot be told from",
}


def answer(findings: Findings) -> list[str]:
    """Three sentences: whether a black box wins, by how much, and how it is on hard datasets."""
    rows = findings.comparisons
    reference = findings.label(findings.reference)
    if rows.empty:
        return [f"Nothing can be compared: no dataset has scores of {reference} and another model."]
    headline = _bottom_line(findings, rows)
    return [
        f"{headline[0].upper()}{headline[1:]}.",
        f"The mean lead of {reference} over the strongest {_rivals(findings, rows)[1]} is "
        f"{_leads(findings, rows)}.",
        _on_hard_datasets(findings),
    ]


def details(findings: Findings) -> list[str]:
    """The paragraphs that qualify the answer, give each verdict and define its terms."""
    rows = findings.comparisons
    if rows.empty:
        return []
    margin = text.margin(findings.margin)
    terms = (
        f"A point is 0.01. “Equivalent” means within {margin} either way, and “no worse” that a "
        f"loss of {margin} is ruled out."
    )
    if len(rows) > 1:
        terms += (
            f" The 95% intervals are simultaneous, to allow for the {len(rows)} comparisons. The "
            "chance of any wrong verdict among them is then at most 5%, or a little more on skewed "
            "scores."
        )
    paragraphs = [
        _on_real_datasets(findings),
        _failures(findings),
        paragraph(_verdicts(findings, task, own) for task, own in rows.groupby("task", sort=False)),
        terms,
        paragraph([wording.counted_datasets(findings), _unknown_names(findings)]),
    ]
    return list(filter(None, paragraphs))


def _leads(findings: Findings, comparisons: pd.DataFrame, kind: str = "") -> str:
    """For each task, '−3.4 points of R² on 37 datasets (against RF; 95% interval …)'."""
    clauses = []
    for task, rows in _rivals(findings, comparisons)[0].groupby("task", sort=False):
        row = rows.sort_values("difference").iloc[0]
        ends = " to ".join(map(text.points, row[["simultaneous_low", "simultaneous_high"]]))
        interval = f"; 95% interval {ends}" if pd.notna(row["se"]) else ""
        clauses.append(
            f"{text.points(row['difference'], signed=True)} points of "
            f"{in_sentence(findings.judged_by(task))} on "
            f"{wording.datasets_of(findings, row['datasets'], kind)} {wording.with_outcome(task)} "
            f"(against {findings.label(row['model'])}{interval})"
        )
    return listing(clauses)


def _on_hard_datasets(findings: Findings) -> str:
    if findings.hard is None:
        lacks = "cross-validated scores of both" if "lasso" in findings.study.kinds.values() else ""
        return (
            "The hard datasets, on which a black box beats the lasso, cannot be shown apart, as "
            f"this study has no {lacks or 'lasso'}."
        )
    margin = text.margin(findings.margin)
    beats = f"a black box beats the lasso by over {margin} in training"
    rows = findings.hard_in(findings.view)
    datasets = rows.groupby("task")["datasets"].max()
    datasets = datasets.reindex(findings.comparisons["task"].unique(), fill_value=0)
    few = datasets[datasets < FEWEST_HARD]
    counts = listing(f"{number} {wording.with_outcome(task)}" for task, number in few.items())
    if len(few) == len(datasets):
        return f"The hard datasets, on which {beats}, are too few to judge: {counts}."
    rows = rows[~rows["task"].isin(few.index)]
    reference = findings.label(findings.reference)
    verdict = {
        "worse": f"{reference} predicts worse",
        "cannot tell": f"a loss of {margin} cannot be ruled out",
        "no worse": f"a loss of {margin} is ruled out",
        "better": f"{reference} predicts better",
    }[_conclusion(findings, rows)[0]]
    others = f"; the other hard datasets are too few ({counts})" if counts else ""
    return f"Where {beats}, that lead is {_leads(findings, rows, 'hard ')}, and {verdict}{others}."


def _rivals(findings: Findings, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The comparisons that answer the study's question, and what to call their models."""
    black_boxes = rows[~rows["model"].isin(findings.transparent)]
    if findings.reference in findings.transparent and len(black_boxes):
        return black_boxes, "black box"
    return rows, "other model"


def _conclusion(findings: Findings, comparisons: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The verdict on all rivals together, and the comparisons that keep it from being better."""
    rows = _rivals(findings, comparisons)[0]
    for verdict in ("worse", "cannot tell"):
        if (rows["verdict"] == verdict).any():
            return verdict, rows[rows["verdict"] == verdict]
    return "better" if (rows["verdict"] == "better").all() else "no worse", rows.head(0)


def _models_by_task(findings: Findings, rows: pd.DataFrame) -> str:
    """'NN and RF on continuous and binary outcomes, and RF on count outcomes'."""
    tasks: dict[str, list[str]] = {}
    for task, models in rows.groupby("task", sort=False)["model"]:
        tasks.setdefault(wording.labels(findings, models), []).append(wording.TASKS[task].lower())
    return ", and ".join(f"{models} on {listing(own)} outcomes" for models, own in tasks.items())


def _bottom_line(findings: Findings, comparisons: pd.DataFrame) -> str:
    verdict, rows = _conclusion(findings, comparisons)
    every, kind = _rivals(findings, comparisons)
    if len(comparisons) < findings.scores["task"].nunique() * (len(findings.models) - 1):
        kind += " that could be compared"
    reference = findings.label(findings.reference)
    margin = text.margin(findings.margin)
    rivals = _models_by_task(findings, rows)
    if verdict == "cannot tell" and len(rows) == len(every) > 2:
        rivals = "any of them"
    average = "on average"
    if (_unscored(findings)["model"] == findings.reference).any():
        average = f"on average over the datasets where {reference} has a score"
    return {
        "worse": f"{average}, {reference} predicts worse than {rivals}",
        "cannot tell": f"no {kind} is shown to predict better than {reference}, but the data "
        f"cannot rule out that it loses more than {margin} to {rivals}",
        "no worse": f"{average}, no {kind} predicts better than {reference} by as much as {margin}",
        "better": f"{average}, {reference} predicts better than every {kind}",
    }[verdict]


def _on_real_datasets(findings: Findings) -> str:
    """The bottom line without the simulated datasets, if that changes it."""
    real = findings.comparisons_in(findings.view_of("real"))
    if real.empty or not findings.view_of("simulated").datasets:
        return ""
    verdict, rows = _conclusion(findings, findings.comparisons)
    real_verdict, real_rows = _conclusion(findings, real)
    same_rivals = _models_by_task(findings, rows) == _models_by_task(findings, real_rows)
    if verdict == real_verdict and (same_rivals or verdict != "worse"):
        return ""
    return f"The real datasets alone give another answer: {_bottom_line(findings, real)}."


def _unscored(findings: Findings) -> pd.DataFrame:
    """The fits that have no score, on the datasets where another model fared better."""
    missing = findings.missing
    lacking = missing.groupby(["dataset", "model"])["fits"].sum().unstack(fill_value=0)
    lacking = lacking.reindex(columns=findings.models, fill_value=0)
    return missing[missing["dataset"].isin(lacking.index[lacking.nunique(axis=1) > 1])]


def _failures(findings: Findings) -> str:
    datasets = findings.scores.groupby("task")["dataset"].nunique()
    said = []
    for model, own in _unscored(findings).groupby("model"):
        places = []
        for task, fits in own.groupby("task", sort=False):
            lacking = fits["dataset"].nunique()
            share = "the" if lacking == datasets[task] else f"{lacking} of the"
            places.append(
                f"{share} {count(datasets[task], 'dataset')} {wording.with_outcome(task)} "
                f"({listing(fits['status'].unique())})"
            )
        said.append(f"{findings.label(model)} lacks scores on {listing(places)}.")
    if said:
        said.append(
            "A comparison rests on the splits where both models have a score, which flatters a "
            "model that fails where it would have done badly."
        )
    return paragraph(said)


def _verdicts(findings: Findings, task: str, rows: pd.DataFrame) -> str:
    """Each verdict of one task."""
    most = rows["datasets"].max()

    def name(model: str, datasets: int) -> str:
        fewer = f" (on {count(datasets, 'dataset')})" if datasets < most else ""
        return findings.label(model) + fewer

    clauses = []
    for verdict, relation in RELATIONS.items():
        own = rows[rows["verdict"] == verdict]
        if len(own):
            clauses.append(f"{relation} {listing(map(name, own['model'], own['datasets']))}")
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    return (
        f"On {wording.datasets_of(findings, most)} {wording.with_outcome(task)}, "
        f"{findings.label(findings.reference)} {', '.join(clauses)}."
    )


def _unknown_names(findings: Findings) -> str:
    """A slip in a name would leave development data in the headline."""
    declared = findings.options.development
    unknown = [model for model in declared if model not in findings.models]
    unknown += sorted(set().union(*declared.values()) - findings.study.dataset_names)
    if not unknown:
        return ""
    return f"These are named in analysis.development, but are not in the study: {listing(unknown)}."
