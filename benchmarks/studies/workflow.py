"""What the workflow costs besides fitting, and whether it survives being killed.

python benchmarks/studies/workflow.py cores    # one core against two; needs BAKEOFF_PMLB_DIR
python benchmarks/studies/workflow.py dry-run  # 672 fits, and ten times as many
python benchmarks/studies/workflow.py kills    # twenty kills at random moments
python benchmarks/studies/workflow.py script   # a script's fit, beyond its interpreter's start
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from bakeoff.engine.config.loading import load_config
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.resources import SNAKEFILE
from bakeoff.engine.steps.fitting import cpu_seconds
from bakeoff.store.records import read_record

PROGRAMS = Path(sys.executable).parent
SNAKEMAKE = [PROGRAMS / "snakemake", "--snakefile", SNAKEFILE, "--configfile", "study.yaml"]
RESULTS = Path("results/trial")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
# Scripts that predict 0 for every row, and so do next to nothing but start.
IDLE_SCRIPTS = {
    "idle.py": (
        sys.executable,
        "rows = len(open('test.csv').readlines()) - 1\n"
        "print('prediction', *[0] * rows, sep='\\n', file=open('predictions.csv', 'w'))",
    ),
    "idle.R": (
        "Rscript",
        "rows <- length(readLines('test.csv')) - 1\n"
        "writeLines(c('prediction', rep(0, rows)), 'predictions.csv')",
    ),
}


def write_study(**keys: object) -> None:
    Path("study.yaml").write_text(yaml.safe_dump({"name": "trial", "case_studies": None} | keys))
    shutil.rmtree(RESULTS, ignore_errors=True)


def seconds_of(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, **QUIET)
    return time.perf_counter() - started


def cores() -> None:
    """Every seventh of the study's datasets with under 2,000 rows, up to scores.csv."""
    small = load_config([], {"selection": {"rows_below": 2000}})
    sample = list(make_plan(small).fetches)[::7]
    wall = {}
    for count in (1, 2):
        write_study(datasets=sample)
        before = busy_seconds()
        wall[count] = seconds_of(*SNAKEMAKE, "--cores", count, "collect_scores")
        busy, fits = busy_seconds() - before, pd.read_csv(RESULTS / "scores.csv")["fit_seconds"]
        print(
            f"{count} cores: {wall[count]:.1f} s for {len(fits)} fits; {fits.sum():.1f} CPU s "
            f"fitting, and {(busy - fits.sum()) / len(fits):.2f} CPU s a fit besides"
        )
    print(f"Two cores are {wall[1] / wall[2]:.2f} times as fast as one.")


def busy_seconds() -> float:
    """Of the whole machine (Linux), because the fits are not our own children."""
    user, nice, system = Path("/proc/stat").read_text().split()[1:4]
    return (int(user) + int(nice) + int(system)) / os.sysconf("SC_CLK_TCK")


def dry_run() -> None:
    wall = {}
    for copies in (1, 10):
        kinds = load_config().models
        entries = {f"{kind}{copy}": {"kind": kind} for kind in kinds for copy in range(copies)}
        write_study(models=list(entries), settings=entries)
        wall[copies] = seconds_of(*SNAKEMAKE, "--cores", 2, "--dry-run")
        print(f"{672 * copies} fits: {wall[copies]:.1f} s")
    print(f"Ten times the fits take {wall[10] / wall[1]:.1f} times as long.")


def kills(count: int = 20) -> None:
    keys = {"source": "bundled", "datasets": ["ccard", "wine"], "models": ["srl", "rf", "nn"]}
    # Started in the background, we and the runs would ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [PROGRAMS / "bakeoff", "run", "study.yaml"]
    write_study(**keys)
    duration, unbroken = seconds_of(*command), scores()
    moments, kills_made, same = random.Random(0), 0, 0
    while kills_made < count:
        write_study(**keys)
        ending = (signal.SIGKILL, signal.SIGINT)[kills_made % 2]
        moment = moments.uniform(0, duration)
        run = subprocess.Popen(command, start_new_session=True, **QUIET)
        time.sleep(moment)
        if run.poll() is not None:
            duration = moment  # it had already ended, so this was no kill
            continue
        os.killpg(run.pid, ending)
        run.wait()
        kills_made += 1
        finished = fits()
        seconds_of(*command)
        good = scores().equals(unbroken) and finished.items() <= fits().items()
        same += good
        print(f"{ending.name} at {moment:.1f} s, {len(finished)} fits done: {good}", flush=True)
    print(f"{same} of {count} ended in the same scores and repeated no fit.")
    sys.exit(same < count)


def script() -> None:
    """A whole fit's CPU time, with reading and storing, less that of the script run by hand."""
    files = {}
    for rows, columns in [(500, 10), (5000, 20), (5000, 60)]:
        name = f"{rows}x{columns}"
        values = np.random.default_rng(0).normal(size=(rows, columns + 1)).round(4)
        pd.DataFrame(values).add_prefix("x").to_csv(f"{name}.csv", index=False)
        files[name] = {"path": f"{name}.csv", "target": "x0"}
    Path("test.csv").write_text("x\n1\n")
    starts = {}
    for name, (interpreter, text) in IDLE_SCRIPTS.items():
        if shutil.which(interpreter):
            Path(name).write_text(text + "\n")
            starts[name] = min(cpu_seconds_of(interpreter, name) for _ in range(3))
    settings = {name: {"kind": "script", "script": name} for name in starts}
    write_study(files=files, models=list(starts), settings=settings)
    seconds_of(*SNAKEMAKE, "--cores", 1, "collect_scores")
    for path in sorted(fits()):
        record = read_record(path.parent)
        start = starts[record["model"]]
        overhead = record["cpu_seconds"] - start
        print(f"{record['model']} on {record['dataset']}: {overhead:.2f} CPU s beyond {start:.2f}")


def cpu_seconds_of(*command: object) -> float:
    before = cpu_seconds()
    seconds_of(*command)
    return cpu_seconds() - before


def scores() -> pd.DataFrame:
    return pd.read_csv(RESULTS / "scores.csv").drop(columns="fit_seconds")


def fits() -> dict[Path, int]:
    records = RESULTS.glob("datasets/*/fits/*/*/record.json")
    return {path: path.stat().st_mtime_ns for path in records}


if __name__ == "__main__":
    benchmark = {"cores": cores, "dry-run": dry_run, "kills": kills, "script": script}[sys.argv[1]]
    if local := os.environ.get("BAKEOFF_PMLB_DIR"):
        os.environ["BAKEOFF_PMLB_DIR"] = str(Path(local).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        benchmark()
