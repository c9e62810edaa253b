"""What the Snakefile calls: as jobs are chosen, before the first, for each, and after the last."""

import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from bakeoff.engine.plan.plan import Fit, Job, Plan
from bakeoff.engine.run import conda, progress, summary, watch
from bakeoff.engine.run.bookkeeping import Books
from bakeoff.engine.run.launch import PLAN_VARIABLE
from bakeoff.engine.steps import data, fit, score
from bakeoff.errors import KNOWN_ERRORS, exit_on_known_errors
from bakeoff.store import layout

SECONDS_TO_STOP = 20  # after a signal, for cancelling a cluster's jobs


class Hooks:
    """One reading of the Snakefile.

    `books` is None where another process keeps them: the command that started this Snakemake, or
    the Snakemake that submitted this cluster job. `libraries` are those that the analysis needs.
    """

    def __init__(self, plan: Plan, books: Books | None, libraries: Sequence[str]) -> None:
        self.plan = plan
        self._books = books
        self._wanted: dict[Path, Job] = {}
        self._has_started = False
        self._has_server = False
        self._open = ExitStack()
        self._libraries = libraries
        self._analyst: watch.Worker | None = None
        self._turn = threading.Lock()

    def redo(self, output: Path) -> list[Path]:
        """Give an output that is damaged or outdated a brand-new input, so that its job runs."""
        if not self._books or output not in self._books.outdated or not output.exists():
            return []
        trigger = self.plan.config.results / layout.WORK / "redo"
        trigger.parent.mkdir(exist_ok=True)
        trigger.touch()
        return [trigger]

    def want(self, job: Job) -> list[Path]:
        """Note that the targets need this result, and `redo` it if it is unusable."""
        self._wanted[job.folder] = job
        return self.redo(job.record)

    def start(self) -> None:
        self._has_started = True
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, _interrupt)
        unusable = {job.folder for job in self._books.unusable} if self._books else set()
        forced = not {"--forceall", "-F"}.isdisjoint(sys.argv)
        due = [f for f in self._fits() if forced or f.folder in unusable or not f.record.exists()]
        if due:
            self._start_server(due)
        if not self._books:
            return
        with exit_on_known_errors():
            data.check_ahead(self.plan, {job.dataset for job in self._wanted.values()})
            self._open.enter_context(self._books.running())
        os.environ[PLAN_VARIABLE] = str((self.plan.config.results / layout.PLAN).resolve())
        summary.print_inheritance(self.plan)
        if "--verbose" not in sys.argv:
            logging.disable(logging.INFO)  # one bar takes the place of three lines a job
        self._open.enter_context(progress.Bar(due))

    def step(self, log: Sequence[str], work: Callable[..., None], *arguments: Any) -> None:
        """Do a job, and log how it ended."""
        _cancel_polling()
        try:
            work(*arguments)
        except KNOWN_ERRORS as error:
            _append(Path(log[0]), f"Error: {error}")
            raise WorkflowError(str(error)) from None
        except Exception:
            traceback.print_exc()  # Snakemake would leave out what happened in another process
            raise
        _append(Path(log[0]), "Done.")

    def fit(self, log: Sequence[str], job: Fit, attempts_left: int, conda_env: str | None) -> None:
        """Do a fit. Only a cluster tries a killed one again, since only it can give it more."""
        if not self._has_server:
            self._start_server(self._fits())

        def work(attempts_left: int) -> None:
            variables = conda.activated(conda_env) if job.needs.conda else {}
            fit.main(job, self.plan.config.time_limit, attempts_left, variables)

        if not self._has_started:  # this is a cluster's job
            self.step(log, work, attempts_left)
            return
        # The analysis gets a process that shares the fits' libraries. While they run, it imports
        # its other ones, and scores each fit that ends.
        with self._turn:
            self._analyst = self._analyst or watch.Worker(self.plan, self._libraries)
        self.step(log, work, 0)
        self._analyst.submit(score.scores_of, [job], self.plan.config)

    def analyse(self, log: Sequence[str], work: Callable[..., None], *arguments: Any) -> None:
        """Do a job that follows the fits."""
        if self._analyst:
            self.step(log, self._analyst.call, work, *arguments)
            return
        with self._turn:  # two threads that import one library can leave it half made
            self.step(log, work, self.plan, *arguments)

    def end(self, succeeded: bool) -> None:
        _cancel_polling()
        if self._analyst:
            self._analyst.shutdown(cancel_futures=True)
        self._open.close()
        if not self._books or not succeeded:
            return
        fits = self._fits()
        has_all_fits = {fit.folder for fit in fits} >= {fit.folder for fit in self.plan.fits}
        if has_all_fits and (self.plan.config.results / layout.SCORES).exists():
            summary.print_study(self.plan)
        elif fits:
            summary.print_scores(score.scores_of(fits, self.plan.config))
        summary.print_failures(fits)

    def _start_server(self, fits: list[Fit]) -> None:
        fit.start_server(fits)
        self._has_server = True

    def _fits(self) -> list[Fit]:
        return [job for job in self._wanted.values() if isinstance(job, Fit)]


def _append(log: Path, line: str) -> None:
    with log.open("a", encoding="utf-8") as file:
        print(line, file=file)


def _interrupt(*_: object) -> None:
    """End the run as Ctrl-C does. After SIGTERM, Snakemake would wait for all its jobs."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    signal.alarm(SECONDS_TO_STOP)
    watch.stop_all()
    raise KeyboardInterrupt


def _cancel_polling() -> None:
    """Cancel the timers with which Snakemake polls its limit on jobs a second.

    It starts one more endless chain of them for each finished job, and soon spends a whole core on
    them. No option turns that off. None is needed, since the end of this job wakes it too.
    """
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and _is_snakemakes(thread.function):
            thread.cancel()


def _is_snakemakes(function: Callable[..., Any]) -> bool:
    return str(getattr(function, "__module__", "")).startswith("snakemake.")
