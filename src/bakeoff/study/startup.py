"""What happens to a study's folder before the first job of a run."""

import fcntl
import sys
from pathlib import Path
from typing import IO

from bakeoff.errors import Damaged, Refused
from bakeoff.study.derived import clear_damaged
from bakeoff.study.files import write_text
from bakeoff.study.plan import PLAN_FILE, Plan
from bakeoff.study.records import RECORD, read_record


def begin(plan: Plan) -> IO[str]:
    """Claim the folder, clear what cannot stand, and store the plan.

    The claim lasts while the returned file is open. The system drops it when the run dies.
    """
    results = plan.config.results
    results.mkdir(parents=True, exist_ok=True)
    lock = (results / ".lock").open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise Refused(f"Another run is at work in {results}. Wait for it, or stop it.") from error
    _clear_unusable(plan)
    for folder in (results, results / "sections"):
        clear_damaged(folder)
    stored, current = results / PLAN_FILE, plan.model_dump_json().encode()
    if not stored.exists() or stored.read_bytes() != current:
        write_text(stored, current.decode())
    return lock


def _clear_unusable(plan: Plan) -> None:
    """Remove the record of each damaged result, and of each timeout under a lower limit."""
    limit = plan.config.time_limit or float("inf")
    usable = [_keep_if_usable(job.folder, limit) for job in plan.jobs]
    scores = plan.config.results / RECORD
    if not all(usable):
        scores.unlink(missing_ok=True)  # so that asking for the tables makes the fits too
    elif scores.exists():
        _keep_if_usable(plan.config.results, limit)


def _keep_if_usable(folder: Path, time_limit: float) -> bool:
    if not (folder / RECORD).exists() and not any(folder.glob("*.parquet")):
        return False  # never made
    try:
        record = read_record(folder)
        if record.get("status") != "timeout" or record["time_limit"] >= time_limit:
            return True
    except Damaged as damage:
        print(damage, file=sys.stderr)
    (folder / RECORD).unlink(missing_ok=True)
    return False
