"""Store one dataset's test rows and tuning folds."""

from bakeoff.datasets.splits import make_split
from bakeoff.engine.plan.plan import Split
from bakeoff.store.records import write_record
from bakeoff.store.results import SPLIT, read_dataset


def main(job: Split) -> None:
    split = make_split(read_dataset(job.data), job.dataset, job.seed, job.design)
    record = {"dataset": job.dataset, "repeats": sorted(map(int, split["repeat"].unique()))}
    write_record(job.folder, record, {SPLIT: split.to_csv(index=False).encode()})
