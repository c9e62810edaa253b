"""What a dry run of a large simulation costs: 2,500 datasets and four models, so 10,000 fits.

python benchmarks/studies/simulations.py [REPLICATES]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from bakeoff.engine.resources import SNAKEFILE

MODELS = ["lasso", "srl", "srl_plus", "xgb_tuned"]
GRID = {
    "generator": "bakeoff.datasets.generators.linear",
    "rows": [50, 100, 200, 500, 1000],
    "parameters": {"noise": [0.25, 0.5, 1, 2, 4]},
}


def main(replicates: int = 100) -> None:
    simulations = {"linear": GRID | {"replicates": replicates}}
    study = {"name": "trial", "simulations": simulations, "models": MODELS}
    command = [sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE, "--cores", "1"]
    command += ["--dry-run", "--configfile", "study.yaml"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(yaml.safe_dump(study))
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        wall = time.perf_counter() - started
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    fits = 25 * replicates * len(MODELS)
    print(f"{fits:,} fits: {wall:.1f} s, {used.ru_utime + used.ru_stime:.1f} CPU s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
