"""Gather a study's scores, its selection, its datasets' facts and its provenance."""

import importlib.metadata
import json
import os
import platform
import subprocess
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.data.catalog import catalog
from bakeoff.report.table import to_csv
from bakeoff.steps.score import SCORES, dataset_scores_file, scores_of
from bakeoff.study.files import fingerprint, sha256, write_text
from bakeoff.study.plan import DESCRIBED_ONLY, Plan
from bakeoff.study.records import read_record, write_record
from bakeoff.study.resources import PACKAGE, ROOT

DATASETS = "datasets.csv"
PACKAGES = {"numpy", "pandas", "scipy", "scikit-learn", "numba", "statsmodels", "snakemake"}
PACKAGES |= {"xgboost", "xgboost-cpu", "interpret-core", "pmlb"}


def main(plan_file: str) -> None:
    plan = Plan.read(Path(plan_file))
    scores = scores_of(plan.fits, plan.config)
    for dataset, lines in scores.groupby("dataset"):
        write_text(dataset_scores_file(plan.config, str(dataset)), to_csv(lines))
    files = {
        SCORES: to_csv(scores),
        "selection.csv": to_csv(pd.DataFrame(choice.model_dump() for choice in plan.selection)),
        DATASETS: to_csv(_datasets(plan)),
        "provenance.json": json.dumps(_provenance(plan), indent=1, ensure_ascii=False) + "\n",
    }
    for label, variant in plan.variants.items():
        files[variant_scores_file(label)] = to_csv(scores_of(variant.fits, variant.config))
    write_record(plan.config.results, {}, {name: text.encode() for name, text in files.items()})


def variant_scores_file(label: str) -> str:
    return f"variants/{label}.csv"


def _datasets(plan: Plan) -> pd.DataFrame:
    """As in the paper, PMLB's datasets are described by its catalog, before any cleaning."""
    lines = []
    for choice in plan.selection:
        if choice.included:
            fetch = plan.fetches[choice.dataset]
            record = read_record(fetch.folder)
            facts = asdict(catalog()[choice.dataset]) if fetch.url else record["facts"]
            lines.append(
                facts | {"dataset": choice.dataset, "task": record["task"], "fitted": True}
            )
        elif choice.reason == DESCRIBED_ONLY:
            facts = asdict(catalog()[choice.dataset])
            lines.append(facts | {"dataset": choice.dataset, "fitted": False})
    table = pd.DataFrame(lines)
    table["categorical_features"] = table["features"] - table["numeric_features"]
    sizes = ["rows", "features", "numeric_features", "categorical_features"]
    return table[["dataset", "task", "endpoint", *sizes, "imbalance", "fitted"]]


def _provenance(plan: Plan) -> dict[str, Any]:
    installed = {package.name: package.version for package in importlib.metadata.distributions()}
    inputs = {name: read_record(job.folder)["inputs"] for name, job in plan.fetches.items()}
    if splits := plan.config.splits.file:
        inputs["(splits)"] = {splits.name: sha256(splits)}
    return {
        "code": {
            "version": importlib.metadata.version("bakeoff"),
            "commit": _commit(),
            "source": fingerprint([sha256(path) for path in sorted(PACKAGE.rglob("*.py"))]),
        },
        "packages": {"python": platform.python_version()}
        | {name: installed[name] for name in sorted(PACKAGES & set(installed))},
        "hardware": {
            "system": platform.system(),
            "machine": platform.machine(),
            "processor": _processor(),
            "cores": os.cpu_count(),
            "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        },
        "config": plan.config.model_dump(mode="json"),
        "inputs": inputs,
    }


def _commit() -> str | None:
    if not (ROOT / ".git").exists():
        return None
    command = ["git", "-C", str(ROOT), "describe", "--always", "--dirty", "--abbrev=12"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None


def _processor() -> str:
    details = Path("/proc/cpuinfo")  # on Linux, platform.processor() tells only the architecture
    lines = details.read_text().splitlines() if details.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())
