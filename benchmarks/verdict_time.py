"""Wall time and peak memory of a whole `bakeoff compare` run, on two cores.

python benchmarks/verdict_time.py               # 1,000 simulated rows and 15 predictors
python benchmarks/verdict_time.py FILE TARGET
"""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil


def simulated(path: Path) -> Path:
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 12)).round(3)
    table = pd.DataFrame(x).add_prefix("x")
    for name in ("f", "g", "h"):
        table[name] = random.choice(list("abcd"), 1000)
    signal = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + (table["f"] == "a")
    table.assign(y=signal + random.normal(size=1000)).to_csv(path, index=False)
    return path


def main(folder: Path) -> None:
    file, target = sys.argv[1:] or (simulated(folder / "table.csv"), "y")
    command = [Path(sys.executable).with_name("bakeoff"), "compare", file, "--target", target]
    started, peak = time.perf_counter(), 0
    run = psutil.Popen([*command, "--out", folder / "out", "--cores", "2"])
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [run, *run.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.25)
    print(
        f"exit {run.returncode}: {time.perf_counter() - started:.0f} s, "
        f"peak {peak / 1e9:.2f} GB over all processes"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
