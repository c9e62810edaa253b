"""Running a fit in a process of its own, so that a hang or a crash costs only that fit.

The processes are forked from a server that has already imported the libraries. Importing them
anew would take longer than most fits do.
"""

import gc
import importlib
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from bakeoff.errors import KNOWN_ERRORS

MODELS_VARIABLE = "BAKEOFF_PRELOAD"
THREAD_VARIABLES = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
]
ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")
LONGEST_SOCKET_FOLDER = 60  # the server's socket lies below it, and has a path of at most 104 bytes
# Starting a process collects the exit codes of the others, and is not safe beside a join.
_PROCESSES = threading.Lock()
_IN_WORKER: dict[str, Any] = {}
_STOP_HEARD, _STOP_SAID = multiprocessing.Pipe(duplex=False)


@dataclass(frozen=True)
class Failure:
    status: str
    reason: str


def start_server(models: list[tuple[str, dict[str, Any]]]) -> None:
    """Start the server, unless it runs, and return at once. It loads these kinds and settings."""
    from multiprocessing import forkserver  # Windows lacks it

    # Each process imports the program that was started, which may be Snakemake.
    program = ["snakemake.cli"] if "snakemake" in Path(sys.argv[0]).parts[-2:] else []
    with _PROCESSES:
        os.environ.update(ONE_THREAD | {MODELS_VARIABLE: json.dumps(models)})
        multiprocessing.set_forkserver_preload([*program, "bakeoff.engine.run.preload"])
        usual = tempfile.gettempdir()
        if len(os.fsencode(usual)) > LONGEST_SOCKET_FOLDER:
            tempfile.tempdir = "/tmp"
        forkserver.ensure_running()
        tempfile.tempdir = usual


class Worker(ProcessPoolExecutor):
    """A lasting process from the server. It gets the plan once, and starts importing `modules`."""

    def __init__(self, plan: Any, modules: Sequence[str]) -> None:
        super().__init__(1, multiprocessing.get_context("forkserver"), _end_with_the_run)
        with _PROCESSES:
            self.submit(_prepare, plan, modules)

    def call(self, work: Callable[..., None], *arguments: Any) -> None:
        """Do `work(plan, *arguments)` there, and wait for it."""
        self.submit(_with_plan, work, *arguments).result()


def allow_threads(wanted: int) -> None:
    """Raise the limit on a fit's threads, for the libraries that are loaded and those to come."""
    if wanted > 1:
        from joblib import cpu_count
        from threadpoolctl import threadpool_limits

        threads = min(wanted, cpu_count())
        threadpool_limits(threads)
        # numba refuses a change once it has started.
        os.environ.update({name: str(threads) for name in THREAD_VARIABLES if "NUMBA" not in name})


def stop_all() -> None:
    """Interrupt the fits that run, and any that start later."""
    _STOP_SAID.send("stop")


def run_watched(work: Callable[[], None], time_limit: float | None) -> Failure | None:
    """Do the work in a forked process, and return how it failed, if it did.

    Trouble with files, or an interruption, is no fault of the fit's, and is raised.
    """
    receiver, sender = multiprocessing.Pipe(duplex=False)
    with receiver, sender:
        child = multiprocessing.get_context("forkserver").Process(
            target=_as_child, args=(work, sender)
        )
        with _PROCESSES:
            child.start()
        ready = wait([child.sentinel, _STOP_HEARD], time_limit)
        with _PROCESSES:
            if child.sentinel not in ready:
                child.kill()
            child.join()
        messages = []
        while receiver.poll():
            messages.append(receiver.recv())
    if not ready:
        return Failure("timeout", f"not finished within the time limit of {time_limit:g} s")
    code = child.exitcode or 0
    interruptions = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    if _STOP_HEARD in ready or not messages or -code in interruptions:
        raise InterruptedError("the fit was interrupted")
    if messages[-1] != "started":
        raise OSError(messages[-1])
    return _crash(code) if code else None


def _crash(code: int) -> Failure:
    time.sleep(2)  # if the whole run is being killed, our turn comes, and the fit is not to blame
    if code > 0:
        return Failure("failed", f"the fit exited with code {code}")
    hint = ", perhaps for lack of memory" if code == -signal.SIGKILL else ""
    return Failure("failed", f"killed by {signal.Signals(-code).name}{hint}")


def _as_child(work: Callable[[], None], messages: Connection) -> None:
    _end_with_the_run()
    messages.send("started")
    try:
        work()
    except KNOWN_ERRORS as error:
        messages.send(str(error))


def _prepare(plan: Any, modules: Sequence[str]) -> None:
    gc.set_threshold(100_000)  # imports make no garbage, and the search for it slows them
    _IN_WORKER["plan"] = plan
    for module in modules:
        importlib.import_module(module)


def _with_plan(work: Callable[..., None], *arguments: Any) -> None:
    work(_IN_WORKER["plan"], *arguments)


def _end_with_the_run() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
