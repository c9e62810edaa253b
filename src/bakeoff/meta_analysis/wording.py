"""The words and sentences that several sections of a study's report share."""

from collections.abc import Callable, Iterable
from math import isfinite
from typing import Any

from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.metrics import ERRORS
from bakeoff.meta_analysis.statistics.views import ALL_TASKS
from bakeoff.outcomes import METRICS, OUTCOMES, Metric
from bakeoff.render import names, text
from bakeoff.render.text import count, listing

TASKS = {task: kind.label for task, kind in OUTCOMES.items()} | {ALL_TASKS: "All tasks"}
# Of the columns of scores.csv. No digits means a proportion, which is shown in points.
LABELS = {name: metric.label for name, metric in METRICS.items()}
LABELS |= {"fit_seconds": "Run time (s)", "n_terms": "Terms"}
DIGITS = {name: metric.digits for name, metric in METRICS.items()}
DIGITS |= {"fit_seconds": 2, "n_terms": 0}
HANGS = "‡"
HANGS_NOTE = f"{HANGS} Leaving out a single dataset changes the verdict."


def paragraph(sentences: Iterable[str]) -> str:
    """Join the sentences that are not empty."""
    return " ".join(filter(None, sentences))


def value_of(column: str, value: float) -> str:
    """A value of scores.csv: a score in points, anything else in its own units."""
    if column in ERRORS and isfinite(value):
        return text.number(value, 0) if value >= 1000 else f"{value:.4g}"
    digits = DIGITS.get(column, 3)
    return text.points(value) if digits is None else text.number(value, digits)


def term_kind(kind: str) -> str:
    """'power2' is 'Squares', and 'interaction1' is 'Products of 2'."""
    name = kind.rstrip("0123456789")
    order = kind.removeprefix(name)
    if name == "interaction" and order:
        return f"Products of {int(order) + 1}"
    plain = {"main": "Main effects", "power2": "Squares", "power3": "Cubes"}
    return plain.get(kind, f"{name.replace('_', ' ').capitalize()} {order}".strip())


def task_score(task: str, metric: Metric | None = None) -> str:
    """'Binary outcomes: test AUC'."""
    return f"{TASKS[task]} outcomes: test {names.in_sentence(metric or OUTCOMES[task].headline)}"


def task_name(row: dict[str, Any]) -> str:
    return TASKS[row["task"]]


def task_heading(row: dict[str, Any]) -> str:
    """The heading of a table's row, which names its task and that task's headline metric."""
    return task_score(row["task"])


def judged_heading(findings: Findings) -> Callable[[dict[str, Any]], str]:
    """Like `task_heading`, with the metric by which the study compares its models."""
    return lambda row: task_score(row["task"], findings.judged_by(row["task"]))


def with_outcome(task: str) -> str:
    return f"with a {TASKS[task].lower()} outcome"


def on_outcomes(task: str) -> str:
    return f"on {TASKS[task].lower()} outcomes"


def labels(findings: Findings, models: Iterable[str]) -> str:
    return listing(map(findings.label, models))


def glossary(findings: Findings) -> str:
    """Explain the labels that are our own."""
    own = [model for model in findings.models if findings.label(model) == names.model_name(model)]
    return names.glossary(own)


def lead(findings: Findings) -> str:
    """Say what a study's differences are. Above 0, the reference is always the better."""
    metrics = [
        each for each in map(findings.judged_by, findings.headline) if not each.higher_is_better
    ]
    losses = listing(dict.fromkeys(map(names.in_sentence, metrics)))
    turned = f" (for {losses}, where less is better, the reverse)" if losses else ""
    return f"{findings.label(findings.reference)} minus the model{turned}"


def counted_datasets(findings: Findings) -> str:
    """Say which datasets the conclusions rest on, if not simply on all."""
    datasets = findings.study.dataset_names
    said = []
    for model, seen in findings.development.items():
        if model in findings.view.seen:
            said.append(
                f"Comparisons with {findings.label(model)} leave out the "
                f"{count(len(seen), 'dataset')} on which it was designed."
            )
        else:
            said.append(
                f"{findings.label(model)} was designed on these datasets, so this is no fair test."
            )
    if findings.reference in findings.view.seen:
        datasets = datasets.difference(findings.view.seen[findings.reference])
    distinct = len({findings.family.get(name, name) for name in datasets})
    if distinct < len(datasets):
        said.append(f"Duplicates count once, so {len(datasets)} datasets count as {distinct}.")
    return paragraph(said)


def datasets_of(findings: Findings, number: int, kind: str = "") -> str:
    """'23 unseen datasets', where the reference was designed on others."""
    if findings.reference in findings.development:
        kind += "unseen " if findings.reference in findings.view.seen else "development "
    return count(number, f"{kind}dataset")


def including_development(findings: Findings) -> str:
    """The note for what counts every dataset, if one of them flatters a model."""
    designed = [
        f"the {count(len(seen), 'dataset')} on which {findings.label(model)} was designed"
        for model, seen in findings.development.items()
    ]
    return f"This includes {listing(designed)}." if designed else ""


def on_shared_splits(findings: Findings) -> str:
    """The note for means over datasets, if some fit has no score."""
    if findings.missing.empty:
        return ""
    return (
        "This rests on the splits on which every model shown has a score. "
        "A model with scores on under half of the datasets is left out."
    )
