"""Store one dataset, from wherever it comes, as a typed table."""

from pathlib import Path

import numpy as np

from bakeoff.data import bundled, pmlb
from bakeoff.data.dataset import Dataset
from bakeoff.data.pmlb_source import cache_folder, files_of, local_folder, require_reachable
from bakeoff.study.files import sha256
from bakeoff.study.plan import Fetch
from bakeoff.study.records import write_record
from bakeoff.study.stored import TABLE


def main(job: Fetch) -> None:
    dataset, inputs = _load(job)
    record = {
        "dataset": job.dataset,
        "task": dataset.outcome.task,
        "inputs": {path.name: sha256(path) for path in inputs},
        "facts": _facts(dataset),
    }
    write_record(job.folder, record, {TABLE: dataset.to_parquet()})


def check_ahead(jobs: list[Fetch], url: str) -> None:
    """Refuse bad files, or a missing network, once and before any job starts."""
    downloads = [job.dataset for job in jobs if job.url and not local_folder(job.dataset)]
    require_reachable(url, downloads)
    for job in jobs:
        if job.source != "bundled" and job.dataset not in downloads:
            _load(job)


def _load(job: Fetch) -> tuple[Dataset, list[Path]]:
    if job.file:
        from bakeoff.data.files.load import load

        return load(job.file), [job.file.path]
    if job.url:
        local = local_folder(job.dataset)
        folder = local or pmlb.download(job.dataset, job.url, cache_folder(job.url))
        return pmlb.read(folder), list(files_of(folder))
    return bundled.load(job.dataset), []


def _facts(dataset: Dataset) -> dict[str, object]:
    """What PMLB's catalog tells of a dataset, for those that are not in it."""
    _, counts = np.unique(dataset.outcome.values, return_counts=True)
    k = len(counts)
    return {
        "endpoint": "binary" if dataset.outcome.task == "binary" else "numeric",
        "rows": len(dataset.outcome.values),
        "features": dataset.predictors.shape[1],
        "numeric_features": dataset.predictors.select_dtypes("number").shape[1],
        "imbalance": float(k / max(k - 1, 1) * np.sum((counts / counts.sum() - 1 / k) ** 2)),
    }
