"""Store one dataset, from wherever it comes, as a typed table."""

import numpy as np

from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.sources.pmlb_files import require_reachable
from bakeoff.datasets.sources.source import FileSource
from bakeoff.engine.plan.plan import Fetch
from bakeoff.store.records import write_record
from bakeoff.store.results import TABLE

ENDPOINTS = {"regression": "numeric", "multiclass": "multi-class"}  # as the paper calls them


def main(job: Fetch) -> None:
    store(job, job.source.load())


def store(job: Fetch, dataset: Dataset) -> None:
    about = {"dataset": job.dataset, "task": dataset.outcome.task, "inputs": job.inputs}
    write_record(job.folder, about | {"facts": facts(dataset)}, {TABLE: dataset.to_parquet()})


def facts(dataset: Dataset) -> dict[str, object]:
    """Describe a dataset as PMLB's catalog does."""
    _, counts = np.unique(dataset.outcome.values, return_counts=True)
    k = len(counts)
    return {
        "endpoint": ENDPOINTS.get(dataset.outcome.task, dataset.outcome.task),
        "rows": len(dataset.outcome),
        "features": dataset.predictors.shape[1],
        "numeric_features": dataset.predictors.select_dtypes("number").shape[1],
        "imbalance": float(k / max(k - 1, 1) * np.sum((counts / counts.sum() - 1 / k) ** 2)),
    }


def check_ahead(jobs: list[Fetch], url: str) -> None:
    """Refuse a user's bad file, or a missing network, before any job starts."""
    require_reachable(url, [job.dataset for job in jobs if not job.source.paths()])
    for job in jobs:
        if isinstance(job.source, FileSource):
            job.source.load()
