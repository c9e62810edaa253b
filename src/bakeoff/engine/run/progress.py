"""One progress bar for a run. It reads the fits' folders, so it is right wherever they run."""

import sys
import threading
import time
from pathlib import Path
from typing import Self

from tqdm import tqdm

from bakeoff.engine.plan.plan import Fit
from bakeoff.store.records import WITHOUT_A_RESULT, read_record

LOG = "log.txt"
PART_DONE = "Finished a split."  # a fit writes this to its log
SECONDS_APART_IN_A_LOG = 60


class Bar:
    """Each fit counts by its guessed cost. In a log file, the bar appears once a minute."""

    def __init__(self, fits: list[Fit]) -> None:
        self.left, self.count, self.started = fits, len(fits), time.time()
        self.ended = threading.Event()
        self.thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        if self.left:
            self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.ended.set()
        if self.thread.is_alive():
            self.thread.join()

    def _follow(self) -> None:
        watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        pause, total = 0.5 if watched else SECONDS_APART_IN_A_LOG, sum(f.cost for f in self.left)
        form = "{percentage:3.0f}% |{bar}| {desc}, {elapsed} so far, about {remaining} left"
        # With no smoothing, the time left follows from the whole run so far.
        with tqdm(
            total=total, bar_format=form, smoothing=0, miniters=0, delay=pause, leave=False
        ) as bar:
            while not self.ended.wait(pause):
                self.left = [fit for fit in self.left if not self._is_new(fit.record)]
                done = total - sum(fit.cost * (1 - self._share_done(fit)) for fit in self.left)
                bar.set_description_str(
                    f"{self.count - len(self.left)} of {self.count} fits", False
                )
                bar.update(max(done - bar.n, 0))

    def _is_new(self, path: Path) -> bool:
        try:
            return path.stat().st_mtime >= self.started - 1  # some file systems round their times
        except FileNotFoundError:
            return False

    def _share_done(self, fit: Fit) -> float:
        log = fit.folder / LOG
        done = log.read_bytes().count(PART_DONE.encode()) if self._is_new(log) else 0
        return min(done / fit.split.design.most_splits, 1)


def unfinished(fits: list[Fit]) -> list[Fit]:
    return [fit for fit in fits if not fit.record.exists()]


def failures(fits: list[Fit]) -> list[str]:
    """A line for each of these ended fits that has no score."""
    lines = []
    for fit in fits:
        if (record := read_record(fit.folder))["status"] in WITHOUT_A_RESULT:
            reason = next(repeat["reason"] for repeat in record["repeats"] if "reason" in repeat)
            lines.append(f"{fit.dataset} {fit.model}: {record['status']}: {reason} ({fit.folder})")
    return lines


def print_failures(fits: list[Fit]) -> int:
    """Returns how many there are."""
    if lines := failures(fits):
        print(f"\nFits without a score: {len(lines)}. `bakeoff run --retry-failed` tries again.")
        print(*(f"  {line}" for line in lines), sep="\n")
    return len(lines)
