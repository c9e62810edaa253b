"""How far a study has come. It is read from the fits' folders, so it is right wherever they run."""

import sys
import threading
import time
from pathlib import Path
from typing import Self

from tqdm import tqdm

from bakeoff.engine.plan.plan import Fit
from bakeoff.errors import Damaged
from bakeoff.store.layout import LOG
from bakeoff.store.records import read_record

LEFT = "left"  # in place of a status, for a fit that has no whole record
PART_DONE = "Finished a split."  # a fit writes this to its log
SECONDS_APART_IN_A_LOG = 60
BAR_FORMAT = "{percentage:3.0f}% |{bar}| {desc}, {elapsed} so far, about {remaining} left"


def status_of(fit: Fit) -> str:
    try:
        return read_record(fit.folder)["status"]
    except Damaged:
        return LEFT


def seconds_left(fits: list[Fit]) -> list[float]:
    """Estimate each of one model's fits that is left, by the pace of those that are done."""
    statuses = [(fit, status_of(fit)) for fit in fits]
    done = [fit for fit, status in statuses if status == "ok"]
    taken = sum(read_record(fit.folder)["cpu_seconds"] for fit in done)
    pace = taken / sum(fit.cost for fit in done) if done else 1.0
    return [fit.cost * pace for fit, status in statuses if status == LEFT]


class Bar:
    """One bar, in which each fit counts by its guessed cost. A log file gets it once a minute."""

    def __init__(self, fits: list[Fit]) -> None:
        self._fits = fits
        self._started = time.time()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        if self._fits:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._thread.is_alive():
            self._thread.join()

    def _follow(self) -> None:
        is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        pause = 0.5 if is_watched else SECONDS_APART_IN_A_LOG
        left = self._fits
        total = sum(fit.cost for fit in left)
        # With no smoothing, the time left follows from the whole run so far.
        with tqdm(
            total=total, bar_format=BAR_FORMAT, smoothing=0, miniters=0, delay=pause, leave=False
        ) as bar:
            while not self._ended.wait(pause):
                left = [fit for fit in left if not self._is_new(fit.record)]
                done = total - sum(fit.cost * (1 - self._share_done(fit)) for fit in left)
                ended = len(self._fits) - len(left)
                bar.set_description_str(f"{ended} of {len(self._fits)} fits", refresh=False)
                bar.update(max(done - bar.n, 0))

    def _is_new(self, path: Path) -> bool:
        try:
            return path.stat().st_mtime >= self._started - 1  # some file systems round their times
        except FileNotFoundError:
            return False

    def _share_done(self, fit: Fit) -> float:
        log = fit.folder / LOG
        done = log.read_bytes().count(PART_DONE.encode()) if self._is_new(log) else 0
        return min(done / fit.split.design.most_splits, 1)
