"""Running a fit in a child process, so that a hang or a crash costs only that fit."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

OWN_ERROR = 75  # the child's exit code when it has itself told the user what went wrong


@dataclass(frozen=True)
class Accident:
    status: str
    reason: str


def run_watched(work: Callable[[], None], time_limit: float | None) -> Accident | None:
    child = multiprocessing.get_context("fork").Process(target=_as_child, args=(work,))
    child.start()
    try:
        child.join(time_limit)
        code = child.exitcode
    finally:
        child.kill()
    if code is None:
        return Accident("timeout", f"not finished within the time limit of {time_limit:g} s")
    if code in (OWN_ERROR, -signal.SIGINT, -signal.SIGTERM, -signal.SIGHUP):
        sys.exit(1)
    if code >= 0:
        return Accident("failed", f"the fit exited with code {code}") if code else None
    # If the whole run is being killed, our turn comes at once, and the fit is not to blame.
    time.sleep(2)
    hint = ", perhaps for lack of memory" if code == -signal.SIGKILL else ""
    return Accident("failed", f"killed by {signal.Signals(-code).name}{hint}")


def _as_child(work: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    work()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(OWN_ERROR)
