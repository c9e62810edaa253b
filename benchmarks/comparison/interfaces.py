"""Wall time of each command against another release's, in turns, on two cores.

python benchmarks/comparison/interfaces.py OTHER_BAKEOFF [WORD]

WORD keeps the cases whose name holds it. Most are the median of three turns.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from simulated_tables import write_table

from bakeoff.engine.resources import REFERENCE

OURS = Path(sys.executable).with_name("bakeoff")
# Each program writes `out`. Its first turn compiles, and leaves a `model` to predict with.
CASES = {
    "compare, 120 × 6": ("compare ../small.csv --target y --out out --cores 2", 3),
    "compare, 120 × 6, two classes": ("compare ../small2.csv --target y --out out --cores 2", 3),
    "compare, 1,000 × 15": ("compare ../medium.csv --target y --out out --cores 2", 3),
    "compare, 1,000 × 15, two classes": (
        "compare ../medium2.csv --target y --out out --cores 2",
        3,
    ),
    "predict, 1,000 rows": ("predict model ../new.csv --out out/scored.csv", 3),
    "predict, 200,000 rows": ("predict model ../long.csv --out out/scored.csv", 1),
    "validate, 1,000 rows": ("validate model ../new.csv --out out", 3),
    "validate, 200,000 rows": ("validate model ../long.csv --out out", 1),
    "export, a workbook": ("export model --out out/model.xlsx", 1),
    "inspect, 120 rows": ("inspect ../small.csv --target y", 3),
    "inspect, 200,000 rows": ("inspect ../long.csv --target y", 1),
    "status, 112 datasets": ("status", 3),
    "tables, 112 datasets": ("tables ../scores.csv --out out", 3),
}


def seconds(program: Path, folder: Path, command: str) -> float:
    """NaN if that release has no such command."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir(parents=True)
    started = time.perf_counter()
    done = subprocess.run([program, *command.split()], cwd=folder, capture_output=True, text=True)
    if "No such command" in done.stderr:
        return float("nan")
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


def main(home: Path, other: str, word: str = "") -> None:
    for name, size in {"small": (120, 6), "medium": (1000, 15)}.items():
        write_table(home / f"{name}.csv", *size, seed=1)
        write_table(home / f"{name}2.csv", *size, binary=True, seed=1)
    write_table(home / "new.csv", 1000, 6, seed=2)
    write_table(home / "long.csv", 200_000, 6, seed=3)
    shutil.copy(REFERENCE / "pmlb" / "scores.csv", home)
    programs = {home / "other": Path(other).absolute(), home / "ours": OURS}
    for folder, program in programs.items():
        seconds(program, folder, "compare ../small.csv --target y --out model")
    print("| | The other release | Ours | Times as fast |\n|---|--:|--:|--:|")
    for name, (command, turns) in CASES.items():
        if word in name:
            times = [[seconds(p, f, command) for f, p in programs.items()] for _ in range(turns)]
            theirs, ours = map(statistics.median, zip(*times, strict=True))
            print(f"| {name} | {theirs:.1f} s | {ours:.1f} s | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
