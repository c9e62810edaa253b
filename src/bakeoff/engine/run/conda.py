"""A model's own conda environment. Snakemake makes it, and we run the model's script in it."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

from bakeoff.engine.plan.plan import Fit
from bakeoff.engine.resources import R_ENVIRONMENT
from bakeoff.errors import Stopped
from bakeoff.models.scripts import CONDA_VARIABLE, OUR_R

# Emptied, so that no library from outside the environment is found. R would take "" as unset.
SEARCH_PATHS = {"PYTHONPATH": "", "PYTHONNOUSERSITE": "1", "R_LIBS": "", "R_LIBS_USER": "NULL"}


def environment_file(fit: Fit) -> Path | None:
    if fit.needs.conda is None:
        return None
    return R_ENVIRONMENT if fit.needs.conda == OUR_R else Path(fit.needs.conda).absolute()


@cache
def activated(folder: str | None) -> dict[str, str]:
    """Find the variables of an active environment, once, since that takes longer than many fits."""
    if folder is None:
        raise Stopped("A model has a `conda` environment, so Snakemake needs `--sdm conda`.")
    report = "import json, os; print(); print(json.dumps(dict(os.environ)))"
    command = ["conda", "run", "--prefix", folder, sys.executable, "-I", "-c", report]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Stopped(f"The conda environment {folder} cannot be activated: {done.stderr}")
    variables = json.loads(done.stdout.strip().splitlines()[-1])
    return variables | SEARCH_PATHS | {CONDA_VARIABLE: str(Path(folder).absolute())}
