"""Put a study's report.html together from the sections that other steps left, and from its fits."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from bakeoff.analysis import metrics
from bakeoff.analysis.findings import Findings
from bakeoff.report import curves
from bakeoff.report.study_page import FitDetails, study_page
from bakeoff.steps.findings import study_findings
from bakeoff.steps.sections import load_images, load_sections
from bakeoff.study.derived import write_derived
from bakeoff.study.plan import Plan
from bakeoff.study.stored import StoredFit


def main(plan_file: str, *outlines: str) -> None:
    """The analysis's outline comes first, since it holds the answer."""
    plan = Plan.read(Path(plan_file))
    findings, results = study_findings(plan), plan.config.results
    tasks = findings.scores.groupby("dataset")["task"].first()
    details: dict[str, dict[str, FitDetails]] = defaultdict(dict)
    for fit in plan.fits:
        stored = StoredFit.read(fit)
        if fit.dataset in tasks and stored.repeats[0]["status"] == "ok":
            details[fit.dataset][fit.model] = _details(stored, tasks[fit.dataset])
    paths = [Path(outline) for outline in outlines]
    write_report(
        results / "report.html", plan.config.name, findings, paths, results / "figures", details
    )


def write_report(
    path: Path,
    name: str,
    findings: Findings,
    outlines: list[Path],
    figures: Path,
    details: Mapping[str, Mapping[str, FitDetails]],
) -> None:
    sections = load_sections(outlines)
    page = study_page(name, findings, sections, load_images(sections, figures), details)
    write_derived(path, page.encode(), {})


def _details(stored: StoredFit, task: str) -> FitDetails:
    first, predictions = stored.repeats[0], stored.predictions()
    test = predictions[(predictions["repeat"] == first["repeat"]) & (predictions["part"] == "test")]
    return FitDetails(
        _plots(test, task),
        first["chosen"],
        first.get("equation", ""),
        first.get("terms_by_kind", {}),
        first["warnings"],
    )


def _plots(test: pd.DataFrame, task: str) -> list[curves.Plot]:
    y, score = test["y"].to_numpy(), test["score"].to_numpy()
    if test["y"].nunique() < 2:
        return []
    if task == "regression":
        return [curves.scatter_plot(y, score)]
    return [
        curves.roc_plot(*metrics.roc_curve(y, score)),
        curves.precision_recall_plot(*metrics.precision_recall_curve(y, score)),
    ]
