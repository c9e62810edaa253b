"""Starting the workflow for a command. As a program, it runs one study for `run_apart`."""

import io
import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path
from unittest.mock import patch

from bakeoff.engine.resources import COMPARE, PROFILES, SNAKEFILE
from bakeoff.engine.run import watch
from bakeoff.errors import Refused, Stopped, exit_on_known_errors
from bakeoff.store import lock

# Tells the Snakefile that the command prints the closing summary, even if no job had to run.
LAUNCHED_VARIABLE = "BAKEOFF_LAUNCHED"


def run_workflow(
    study_files: Sequence[Path],
    cores: int | None,
    targets: Sequence[Path | str] = (),
    again: Sequence[Path] = (),
    slurm: bool = False,
    gpus: int = 0,
) -> None:
    """Run Snakemake in this process, so that whatever ends one ends both. Exits if it fails."""
    from snakemake.cli import args_to_api, parse_args
    from snakemake.logging import logger

    arguments = ["--snakefile", SNAKEFILE, "--workflow-profile", PROFILES / "default"]
    arguments += ["--profile", PROFILES / "slurm"] if slurm else ["--cores", str(cores or "all")]
    # On one machine, the fits that ask for a GPU take turns.
    arguments += ["--resources", f"gpu={gpus}"] if gpus and not slurm else []
    arguments += ["--configfile", *study_files] if study_files else []
    arguments += ["--forcerun", *again] if again else []
    arguments += ["--", *targets] if targets else []
    logger.addFilter(lambda record: record.levelno >= logging.ERROR)
    with patch.dict(os.environ, {LAUNCHED_VARIABLE: "1"}):
        os.environ.pop("SNAKEMAKE_PROFILE", None)  # it is for the user's own workflows
        with redirect_stderr(io.StringIO()):  # it would say which profile it uses
            parser, parsed = parse_args([str(argument) for argument in arguments])
        if not args_to_api(parsed, parser):
            sys.exit(1)


def prepare_comparison() -> None:
    """Start loading the models' libraries, while this process reads the table and plans."""
    import yaml

    kinds = yaml.safe_load(COMPARE.read_bytes())["models"]
    watch.prepare([(kind, {}) for kind in kinds])
    watch.start_server()


def run_apart(study_file: Path, cores: int | None) -> None:
    """Run a comparison whose folder we have locked, and leave this process as it is.

    Snakemake changes the environment, the logging and the handlers of signals, and each fit would
    run the caller's script again.
    """
    command = [sys.executable, "-P", "-m", __name__, study_file.name, str(cores or 0)]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command,
            cwd=study_file.parent,
            env=os.environ | {"TQDM_DISABLE": "1"},
            stdin=subprocess.PIPE,  # it ends when this is closed
            stdout=log,
            stderr=log,
        ) as workflow,
    ):
        code = workflow.wait()
        log.seek(0)
        said = log.read().decode(errors="replace").strip()
    if code:
        raise (Refused if code == 2 else Stopped)(said.removeprefix("Error: "))
    if said:  # such as that an edited file was set aside
        print(said, file=sys.stderr)


def _end_with_the_caller() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_caller, daemon=True).start()
    prepare_comparison()
    lock.held_by_caller(Path())
    with exit_on_known_errors():
        run_workflow([Path(sys.argv[1])], int(sys.argv[2]))
