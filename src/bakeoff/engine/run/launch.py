"""Running the workflow for a command or for Python. As a program, this is the workflow's side.

Snakemake gets a process of its own, because it changes the environment, the logging and the
handlers of signals, and because each fit would otherwise run the caller's script again.
"""

import gc
import importlib
import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import yaml

from bakeoff.engine.resources import PROFILES, SNAKEFILE
from bakeoff.engine.run import watch
from bakeoff.errors import Refused, Stopped

# It names the plan.json of a run that has begun. A Snakemake that finds it only does the jobs.
PLAN_VARIABLE = "BAKEOFF_PLAN"


class Workflow:
    """A Snakemake process that loads its libraries while the caller reads and plans.

    With `preload`, a study file, the libraries of that study's models are loaded too. The process
    ends when the `with` block does, or when the caller dies.
    """

    def __init__(self, preload: Path | None = None) -> None:
        if not hasattr(os, "fork") or not all(map(_can_import, ["fcntl", "resource"])):
            raise Refused(
                "Fitting needs Linux or macOS; on Windows, use WSL. `inspect`, `predict`, "
                "`validate`, `export` and `tables` work here."
            )
        kinds = yaml.safe_load(preload.read_bytes())["models"] if preload else []
        environment = os.environ | watch.ONE_THREAD
        environment.pop("SNAKEMAKE_PROFILE", None)  # it is for the user's own workflows
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._has_work = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *kinds],
            env=environment,
            stdin=subprocess.PIPE,
            stderr=self._errors,
            bufsize=0,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._has_work:
            self._process.kill()
        self._process.communicate()
        self._errors.close()

    def run(self, plan_file: Path, arguments: Sequence[object]) -> None:
        """Do the jobs of a stored plan. `arguments` are those of the `snakemake` command."""
        assert self._process.stdin
        fixed = ["--snakefile", SNAKEFILE, "--workflow-profile", PROFILES / "default"]
        request = json.dumps([str(each) for each in (plan_file.resolve(), *fixed, *arguments)])
        self._has_work = True
        try:
            with suppress(BrokenPipeError):  # it has ended, and has said why
                self._process.stdin.write(request.encode() + b"\n")
            self._process.wait()
        finally:  # after an interruption too, it must end while the caller still holds the lock
            self._process.communicate()
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").splitlines()
        said = "\n".join(line for line in lines if not line.startswith("Using ")).strip()
        if self._process.returncode:
            raise Stopped(said.removeprefix("Error: ") or "The workflow was stopped.")
        if said:
            print(said, file=sys.stderr)


def _can_import(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        return False
    return True


def _serve(kinds: list[str]) -> None:
    """Load the libraries, wait for the caller's request, and hand it to Snakemake."""
    gc.set_threshold(100_000)  # imports make no garbage, and the search for it slows them
    if kinds:
        watch.start_server([(kind, {}) for kind in kinds])
    from snakemake.cli import main

    importlib.import_module("bakeoff.engine.run.hooks")
    request = sys.stdin.readline()
    if not request:
        return
    os.environ[PLAN_VARIABLE], *arguments = json.loads(request)
    threading.Thread(target=_end_with_caller, daemon=True).start()
    logging.disable(logging.WARNING)
    try:
        main(arguments)
    finally:
        gc.freeze()  # Python then ends without searching all that was imported


def _end_with_caller() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    _serve(sys.argv[1:])
