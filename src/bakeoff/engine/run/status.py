"""How far a study has come."""

from collections import Counter
from dataclasses import dataclass

from bakeoff.engine.plan.plan import Fit
from bakeoff.errors import Damaged
from bakeoff.store.records import read_record


@dataclass(frozen=True)
class Progress:
    counts: Counter[str]  # by status: ok, failed, timeout, left
    seconds_left: list[float]  # an estimate for each fit that is left


def status_of(fit: Fit) -> tuple[str, float]:
    """The fit's status, and the CPU seconds that it took."""
    try:
        record = read_record(fit.folder)
    except Damaged:
        return "left", 0.0
    return record["status"], record.get("cpu_seconds", 0.0)


def progress_of(fits: list[Fit]) -> Progress:
    """For one model's fits. The guessed costs are scaled by what the finished ones took."""
    states = [(fit.cost, *status_of(fit)) for fit in fits]
    done = [(cost, seconds) for cost, status, seconds in states if status == "ok"]
    pace = sum(seconds for _, seconds in done) / sum(cost for cost, _ in done) if done else 1.0
    return Progress(
        Counter(status for _, status, _ in states),
        [cost * pace for cost, status, _ in states if status == "left"],
    )
