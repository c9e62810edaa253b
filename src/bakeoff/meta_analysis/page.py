"""A study's report.html: its sections, then the datasets one by one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any

import pandas as pd

from bakeoff.meta_analysis.curves import Thumbnail
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.scores import TEST_METRIC
from bakeoff.outcomes import OUTCOMES
from bakeoff.render import text
from bakeoff.render.layout import table
from bakeoff.render.page import render
from bakeoff.render.section import Section
from bakeoff.render.table import Table


@dataclass(frozen=True)
class FitDetails:
    """What the page shows of one model on a dataset's first split, besides its scores."""

    plots: list[Thumbnail] = field(default_factory=list)
    chosen: dict[str, Any] | None = None  # this and the rest are known only from the fit's folder
    equation: str = ""
    terms_by_kind: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def study_page(
    name: str,
    findings: Findings,
    sections: Sequence[Section],
    files: Mapping[str, bytes],
    details: Mapping[str, Mapping[str, FitDetails]],
    alerts: Sequence[str] = (),
) -> str:
    """The answer is the first section. `files` has the figures; `details` is by dataset."""
    figures = [e.name for each in sections for e in each.exhibits if not isinstance(e, Table)]
    means = findings.per_dataset.set_index(["dataset", "model"]).to_dict("index")
    traits = (
        {} if findings.datasets is None else findings.datasets.set_index("dataset").to_dict("index")
    )
    tasks = findings.scores.groupby("dataset")["task"].first()
    datasets = [
        _dataset(findings, dataset, task, means)
        | {"traits": traits.get(dataset), "details": details.get(dataset, {})}
        for dataset, task in tasks.items()
    ]
    return render(
        "study.html",
        {figure: files[f"{figure}.png"] for figure in figures},
        alerts=alerts,
        label=findings.label,
        glossary=text.study_glossary(findings),
        title=f"Does a black box predict better? Study: {name}",
        name=name,
        answer=sections[0],
        sections=sections[1:],
        models=findings.models,
        datasets=datasets,
        repeats=findings.scores["repeat"].nunique(),
        missing=int(findings.missing["fits"].sum()),
        has_traits=bool(traits),
    )


def _dataset(findings: Findings, name: str, task: str, means: dict) -> dict[str, Any]:
    def across_models(metric: str) -> list[float]:
        return [means.get((name, model), {}).get(metric, nan) for model in findings.models]

    rows = [
        [text.LABELS[metric], *(text.metric(metric, value) for value in values)]
        for metric in [*(each.name for each in OUTCOMES[task].metrics), "n_terms", "fit_seconds"]
        if pd.notna(values := across_models(metric)).any()
    ]
    header = ["", *map(findings.label, findings.models)]
    missing = findings.missing[findings.missing["dataset"] == name]
    family = findings.family
    return {
        "name": name,
        "task": task,
        "origin": findings.origin.get(name, "unknown"),
        "designed": [findings.label(m) for m, seen in findings.development.items() if name in seen],
        "duplicates": [o for o in family if o != name and family[o] == family.get(name)],
        "scores": dict(zip(findings.models, across_models(TEST_METRIC[task]), strict=True)),
        "missing": {row["model"]: row for row in missing.to_dict("records")},
        "table": table("", [header, *rows]),
    }
