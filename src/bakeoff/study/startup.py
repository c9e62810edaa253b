"""What happens to a study's folder before the first job of a run."""

import fcntl
import sys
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
    for folder in [*(job.folder for job in plan.jobs), plan.config.results]:
        if not (folder / RECORD).exists():
            continue
        try:
            record = read_record(folder)
        except Damaged as damage:
            print(damage, file=sys.stderr)
            (folder / RECORD).unlink()
            continue
        if record.get("status") == "timeout" and record["time_limit"] < limit:
            (folder / RECORD).unlink()
