"""Store a dataset, from wherever it comes, as a typed table; and store its split."""

from collections.abc import Collection

import numpy as np

from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.sources.pmlb_files import require_reachable
from bakeoff.datasets.sources.simulated import SimulatedSource
from bakeoff.datasets.sources.source import FileSource, PmlbSource
from bakeoff.datasets.splits import make_split
from bakeoff.engine.plan.plan import Fetch, Plan, Split
from bakeoff.store import layout
from bakeoff.store.csv_files import to_csv
from bakeoff.store.records import write_record
from bakeoff.store.results import read_dataset

ENDPOINTS = {"regression": "numeric", "multiclass": "multi-class"}  # as the paper calls the tasks


def check_ahead(plan: Plan, datasets: Collection[str]) -> None:
    """Refuse a user's bad file or generator, or a missing network, before any job starts."""
    due = [plan.fetches[name] for name in datasets if not plan.fetches[name].record.exists()]
    sources = [job.source for job in due]
    remote = [each.name for each in sources if isinstance(each, PmlbSource) and not each.paths()]
    require_reachable(plan.config.pmlb_url, remote)
    for source in sources:
        if isinstance(source, FileSource):
            source.load()
    scenarios = {each.scenario: each for each in sources if isinstance(each, SimulatedSource)}
    for simulated in scenarios.values():
        simulated.check()


def fetch(job: Fetch) -> None:
    store(job, job.source.load())


def store(job: Fetch, dataset: Dataset) -> None:
    record = {
        "dataset": job.dataset,
        "task": dataset.outcome.task,
        "inputs": job.inputs,
        "facts": _facts(dataset),
    }
    write_record(job.folder, record, {layout.TABLE: dataset.to_parquet()})


def split(job: Split) -> None:
    rows = make_split(read_dataset(job.data), job.dataset, job.seed, job.design, job.train_rows)
    record = {"dataset": job.dataset, "repeats": sorted(map(int, rows["repeat"].unique()))}
    write_record(job.folder, record, {layout.SPLIT: to_csv(rows).encode()})


def _facts(dataset: Dataset) -> dict[str, object]:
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
