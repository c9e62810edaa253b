"""Store one dataset, from wherever it comes, as a typed table."""

from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.sources.pmlb_files import require_reachable
from bakeoff.datasets.sources.source import FileSource
from bakeoff.engine.plan.plan import Fetch
from bakeoff.meta_analysis.statistics.summaries import facts
from bakeoff.store.records import write_record
from bakeoff.store.results import TABLE


def main(job: Fetch) -> None:
    store(job, job.source.load())


def store(job: Fetch, dataset: Dataset) -> None:
    about = {"dataset": job.dataset, "task": dataset.outcome.task, "inputs": job.inputs}
    write_record(job.folder, about | {"facts": facts(dataset)}, {TABLE: dataset.to_parquet()})


def check_ahead(jobs: list[Fetch], url: str) -> None:
    """Refuse a user's bad file, or a missing network, before any job starts."""
    require_reachable(url, [job.dataset for job in jobs if not job.source.paths()])
    for job in jobs:
        if isinstance(job.source, FileSource):
            job.source.load()
