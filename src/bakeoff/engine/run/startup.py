"""Before the first job of a run: finding what cannot stand, and then clearing it."""

import sys
from collections.abc import Collection
from pathlib import Path

from bakeoff.engine.plan import inheriting, outputs
from bakeoff.engine.plan.plan import Job, Plan
from bakeoff.errors import Damaged, Refused
from bakeoff.store import lock
from bakeoff.store.ownership import set_aside
from bakeoff.store.records import changed_files, read_record


def outdated(plan: Plan, paths: list[Path]) -> set[Path]:
    """The outputs to make again even if they exist. `paths` are all that the study may write.

    It changes nothing, but refuses if another's file is in the way.
    """
    results, owner = plan.config.results, outputs.owner(plan.config)
    inputs = [path for fetch in plan.fetches.values() for path in fetch.source.paths()]
    inputs += filter(None, [plan.config.splits.file, *dict(plan.config.audit).values()])
    for path in {path.resolve() for path in inputs} & {path.resolve() for path in paths}:
        raise Refused(f"{path} is an input, and the study would write over it. Change `folder`.")
    found = set()
    for job in plan.jobs:
        if not _is_usable(job, plan):
            scores = outputs.SCORES, outputs.dataset_scores(job.dataset)
            found |= {job.record, *(results / name for name in scores)}
    written = owner.written()
    changed = owner.check({*paths, *written})
    if changed or not all(map(Path.exists, written)) or not is_current(plan):
        found.add(results / outputs.PLAN)  # all that follows from the fits follows from it
    return found


def begin(plan: Plan, paths: list[Path], made: Collection[Path]) -> None:
    """Lock the folder, and remove the answers that would contradict the outputs to be `made`."""
    results, owner = plan.config.results, outputs.owner(plan.config)
    lock.hold(results)
    current = is_current(plan)
    if plan.inheritance:
        print(inheriting.in_words(plan.inheritance, plan.config.extends), flush=True)
    owner.claim({*paths, *owner.written()})
    for job in (job for job in plan.jobs if job.record in made):
        for path in changed_files(job.folder):
            if path.exists():
                set_aside(path)
            else:
                print(Damaged(path), file=sys.stderr)
    if current and not any(fit.record in made for fit in plan.all_fits):
        return
    touched = {fit.dataset for fit in plan.fits if fit.record in made}
    valid = [outputs.PLAN, outputs.DUPLICATES, *([] if touched else [outputs.PREDICTIONS])]
    valid += [outputs.dataset_scores(name) for name in plan.fetches if name not in touched]
    removed = owner.discard({results / name for name in valid if current})
    if (scores := results / outputs.SCORES) in removed and scores not in made:
        print(f"Removed as out of date: {scores}, the tables and the report.", file=sys.stderr)


def is_current(plan: Plan) -> bool:
    """Whether the folder's scores and tables, if it has any, follow from this plan."""
    stored = plan.config.results / outputs.PLAN
    return stored.is_file() and stored.read_bytes() == plan.model_dump_json().encode()


def store_plan(plan: Plan) -> None:
    outputs.write(plan.config, {outputs.PLAN: plan.model_dump_json()})


def _is_usable(job: Job, plan: Plan) -> bool:
    """Whole, and no timeout under a lower limit than today's."""
    try:
        record = read_record(job.folder)
    except Damaged:
        return False
    limit = plan.config.time_limit or float("inf")
    return record.get("status") != "timeout" or record["time_limit"] >= limit
