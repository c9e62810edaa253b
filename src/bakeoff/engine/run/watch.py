"""Running a fit in a process of its own, so that a hang or a crash costs only that fit.

The processes are forked from a server that has already imported the libraries. Importing them
anew would take longer than most fits do.
"""

import json
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import forkserver
from multiprocessing.connection import Connection, wait
from multiprocessing.util import get_temp_dir
from pathlib import Path
from typing import Any
from unittest.mock import patch

from bakeoff.errors import KNOWN_ERRORS

CONTEXT = multiprocessing.get_context("forkserver")
MODELS_VARIABLE = "BAKEOFF_PRELOAD"
THREAD_VARIABLES = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
THREAD_VARIABLES += ["VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"]
INTERRUPTIONS = (-signal.SIGINT, -signal.SIGTERM, -signal.SIGHUP)
LONGEST_SOCKET_FOLDER = 60  # the server's socket lies below it, and has a path of at most 104 bytes
# Starting a process collects the exit codes of the others, and is not safe beside a join.
_PROCESSES = threading.Lock()


@dataclass(frozen=True)
class Accident:
    status: str
    reason: str


def prepare(models: list[tuple[str, dict[str, Any]]]) -> None:
    """Call it before the server starts, which loads these kinds of model, with these settings."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    os.environ[MODELS_VARIABLE] = json.dumps(models)
    # Each process imports the program that was started, which may be Snakemake.
    program = ["snakemake.cli"] if "snakemake" in Path(sys.argv[0]).parts[-2:] else []
    CONTEXT.set_forkserver_preload([*program, "bakeoff.engine.run.preload"])


def start_server() -> None:
    """It returns at once, and does nothing if the server runs."""
    with _PROCESSES:
        if len(os.fsencode(tempfile.gettempdir())) > LONGEST_SOCKET_FOLDER:
            with patch.object(tempfile, "tempdir", "/tmp"):
                get_temp_dir()  # multiprocessing keeps its first answer
        forkserver.ensure_running()


def allow_threads(wanted: int) -> None:
    """In a fit's process, for the libraries that are loaded and for those to come."""
    if wanted > 1:
        from joblib import cpu_count
        from threadpoolctl import threadpool_limits

        threads = min(wanted, cpu_count())
        threadpool_limits(threads)
        # numba refuses a change once it has started.
        os.environ.update({name: str(threads) for name in THREAD_VARIABLES if "NUMBA" not in name})


def run_watched(work: Callable[[], None], time_limit: float | None) -> Accident | None:
    """Trouble with files, or an interruption, is no fault of the fit's, and is raised here."""
    receiver, sender = CONTEXT.Pipe(duplex=False)
    with receiver, sender:
        child = CONTEXT.Process(target=_as_child, args=(work, sender))
        start_server()
        with _PROCESSES:
            child.start()
        ended = wait([child.sentinel], time_limit)
        with _PROCESSES:
            if not ended:
                child.kill()
            child.join()
        messages = []
        while receiver.poll():
            messages.append(receiver.recv())
    code = child.exitcode or 0
    if not ended:
        return Accident("timeout", f"not finished within the time limit of {time_limit:g} s")
    if not messages or code in INTERRUPTIONS:
        raise InterruptedError("the fit was interrupted")
    if messages[-1] != "started":
        raise OSError(messages[-1])
    if code == 0:
        return None
    # If the whole run is being killed, our turn comes at once, and the fit is not to blame.
    time.sleep(2)
    if code > 0:
        return Accident("failed", f"the fit exited with code {code}")
    hint = ", perhaps for lack of memory" if code == -signal.SIGKILL else ""
    return Accident("failed", f"killed by {signal.Signals(-code).name}{hint}")


def _as_child(work: Callable[[], None], messages: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    messages.send("started")
    try:
        work()
    except KNOWN_ERRORS as error:
        messages.send(str(error))


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
