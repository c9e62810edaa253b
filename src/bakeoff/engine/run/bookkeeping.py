"""What bakeoff does in place of Snakemake's lock, metadata and rerun triggers.

workflow/profiles/default turns those three off, because each would break a promise:

- Snakemake's lock outlives a killed run, and covers only the working folder. Ours is the operating
  system's, which ends with its process, and it covers the study's folder from wherever one runs.
- Its metadata lies in `.snakemake/`, so results that are moved or handed on would lose it, and it
  marks a killed job as incomplete. Ours lies beside each result, which is whole or absent.
- Its triggers rerun a job when the rule's code or parameters change, and miss a damaged file. A
  result's folder is named by its key, so a real change asks for a new folder, and checksums find
  the damage.

The files that follow from the fits have fixed names. They stand for as long as the stored
`plan.json` equals the present plan and no result has to be made again.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

from bakeoff.engine.plan.plan import Job, Plan
from bakeoff.errors import Damaged, Refused
from bakeoff.store import layout
from bakeoff.store.ownership import set_aside
from bakeoff.store.records import changed_files, read_record


class Books:
    """The state of a study's folder before a run.

    Making one changes nothing. It refuses a run that would write over an input, or over a file
    that is not the study's. `outputs` are all the files that may follow from the fits.
    """

    def __init__(self, plan: Plan, outputs: Collection[Path]) -> None:
        _check_inputs(plan, outputs)
        self.plan = plan
        self.folder = plan.config.results
        self.owner = plan.config.owner
        written = self.owner.written()
        self.outputs = {*outputs, *written}
        edited = self.owner.check(self.outputs)
        self.unusable = [job for job in plan.jobs if not _is_usable(job, plan)]
        if edited or not all(map(Path.exists, written)) or not is_current(plan):
            self.valid = set()
        elif self.unusable:
            self.valid = self._unaffected_by(self.unusable)
        else:
            self.valid = self.outputs
        self.outdated = (self.outputs - self.valid) | {job.record for job in self.unusable}

    @contextmanager
    def running(self) -> Iterator[None]:
        """Lock the folder, remove what is outdated, and store the plan."""
        scores = self.folder / layout.SCORES
        with _locked(self.folder):
            had_scores = scores.exists()
            self.owner.claim(self.outputs)
            self.owner.discard(keep=self.valid)
            for job in self.unusable:
                if not _is_usable(job, self.plan):  # another run may have just finished it
                    _clear(job)
            if not is_current(self.plan):
                self.plan.write({layout.PLAN: self.plan.model_dump_json()})
            written_at = _modified(scores)
            yield
            # A run that was told to repeat some fits, and to stop there, outdates the tables.
            last_fit = max((_modified(fit.record) for fit in self.plan.all_fits), default=0)
            if 0 < written_at < last_fit and _modified(scores) == written_at:
                self.owner.discard(keep=self._unaffected_by([]))
        if had_scores and not scores.exists():
            print(f"Removed as out of date: {scores}, the tables and the report.", file=sys.stderr)

    def _unaffected_by(self, jobs: list[Job]) -> set[Path]:
        others = set(self.plan.fetches) - {job.dataset for job in jobs}
        names = [layout.PLAN, layout.DUPLICATES, *map(layout.dataset_scores, others)]
        return {self.folder / name for name in names}


def is_current(plan: Plan) -> bool:
    """Tell whether the folder's scores and tables, if it has any, follow from this plan."""
    stored = plan.config.results / layout.PLAN
    return stored.is_file() and stored.read_bytes() == plan.model_dump_json().encode()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # importing it warns where there is no lock to be had

    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / layout.LOCK).acquire(blocking=False)
    except Timeout:
        raise Refused(f"Another run is at work in {folder}. Wait for it, or stop it.") from None
    with held:
        yield


def _check_inputs(plan: Plan, outputs: Collection[Path]) -> None:
    config = plan.config
    inputs = [path for fetch in plan.fetches.values() for path in fetch.source.paths()]
    inputs += filter(None, [config.splits.file, config.audit.tables, config.audit.scores])
    both = {path.resolve() for path in inputs} & {path.resolve() for path in outputs}
    if both:
        raise Refused(
            f"{min(both)} is an input, and the study would write over it. Change `folder`."
        )


def _is_usable(job: Job, plan: Plan) -> bool:
    """Tell whether a result is whole, and is no timeout under a lower limit than today's."""
    try:
        record = read_record(job.folder)
    except Damaged:
        return False
    limit = plan.config.time_limit or inf
    return record.get("status") != "timeout" or record["time_limit"] >= limit


def _clear(job: Job) -> None:
    for path in changed_files(job.folder):
        if path.exists():
            set_aside(path)
        else:
            print(Damaged(path), file=sys.stderr)
    job.record.unlink(missing_ok=True)


def _modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0
