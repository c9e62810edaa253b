"""The files that follow from a study's fits, by their paths in its folder."""

from collections.abc import Iterable
from pathlib import Path

from bakeoff.engine.config.config import Config
from bakeoff.engine.plan.plan import Plan
from bakeoff.store.files import MODEL, VERDICT
from bakeoff.store.ownership import Owner

PLAN = "plan.json"
SCORES, SELECTION, DATASETS = "scores.csv", "selection.csv", "datasets.csv"
PROVENANCE, DUPLICATES, PREDICTIONS = "provenance.json", "duplicates.csv", "predictions.parquet"
REPORT = "report.html"
STACKS, CASE_STUDIES, AUDIT_FITS = "stacks.csv", "case_studies.json", "audit_fits.csv"
WORK = ".bakeoff"  # logs


def owner(config: Config) -> Owner:
    return Owner(config.results, f"the study {config.name}")


def write(config: Config, files: dict[str, str | bytes]) -> None:
    encoded = {n: text.encode() if isinstance(text, str) else text for n, text in files.items()}
    owner(config).write({config.results / name: content for name, content in encoded.items()})


def dataset_scores(dataset: str) -> str:
    return f"datasets/{dataset}/{SCORES}"


def variant_scores(label: str) -> str:
    return f"variants/{label}.csv"


def placed(results: Path, exhibit: str) -> Path:
    if exhibit in (REPORT, AUDIT_FITS):
        return results / exhibit
    return results / ("figures" if exhibit.endswith((".png", ".pdf")) else "tables") / exhibit


def possible(plan: Plan, exhibits: Iterable[str]) -> list[Path]:
    """Whatever the study may write, given the file names of its tables and figures."""
    results = plan.config.results
    names = [PLAN, SCORES, SELECTION, DATASETS, PROVENANCE, REPORT]
    names += [*map(dataset_scores, plan.fetches), *map(variant_scores, plan.variants)]
    if plan.config.analysis.verdict:
        return [results / name for name in [*names, VERDICT, MODEL]]
    names += [DUPLICATES, PREDICTIONS, *([AUDIT_FITS] if plan.config.audit.scores else [])]
    names += [STACKS] if plan.config.analysis.stack else []
    names += [CASE_STUDIES] if plan.config.case_studies else []
    return [*(results / name for name in names), *(placed(results, name) for name in exhibits)]
