"""Running a program so that its children are timed with it, and none of them outlives the fit."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO

# A killed fit cannot tidy up. This shell does it, once the pipe from that fit has closed.
GUARD = 'read -r _; rm -rf -- "$0"; kill -s KILL 0'
PR_SET_CHILD_SUBREAPER = 36
LINES_KEPT = 4  # of what the program writes to standard error
LONGEST_MESSAGE = 500


class ScriptError(Exception):
    """A script has crashed, or has not written what it should."""


def run(command: list[str], folder: Path, variables: dict[str, str]) -> None:
    """Run a command in a temporary folder, which is removed if this process is killed."""
    if sys.platform == "linux":  # adopt its orphans, such as R's cluster workers, to time them
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    last_lines: deque[str] = deque(maxlen=LINES_KEPT)
    guard = subprocess.Popen(["sh", "-c", GUARD, folder], stdin=subprocess.PIPE, process_group=0)
    with guard:
        program = subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            errors="replace",
            process_group=guard.pid,
        )
        copier = threading.Thread(target=_copy, args=(program.stderr, last_lines), daemon=True)
        copier.start()
        code = program.wait()
        _end_group(guard.pid)
    copier.join(timeout=2)  # a child that has left the group may keep the pipe open
    if code:
        ending = (
            f"exited with code {code}" if code > 0 else f"was killed: {signal.strsignal(-code)}"
        )
        said = " ".join(last_lines)[-LONGEST_MESSAGE:]
        raise ScriptError(f"the script {ending}. {said}".strip())


def _copy(errors: IO[str], last_lines: deque[str]) -> None:
    with errors:
        for line in errors:
            print(line, end="", file=sys.stderr, flush=True)
            if any(map(str.isalnum, line)):
                last_lines.append(line.strip())


def _end_group(group: int) -> None:
    """Kill what is left of a group, and wait for it, which adds its CPU time to ours."""
    with suppress(ProcessLookupError, ChildProcessError):
        os.killpg(group, signal.SIGKILL)
        while True:
            os.waitpid(-group, 0)
