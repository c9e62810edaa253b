"""Time and peak memory of `bakeoff compare` on two cores, under a cap on memory.

python benchmarks/comparison/limits.py ROWS COLUMNS GIGABYTES

The run is killed if all its processes together hold more than the cap.
"""

import json
import resource
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from simulated_tables import write_table


def main(folder: Path, rows: int, columns: int, gigabytes: int) -> None:
    file = write_table(folder / "table.csv", rows, columns - 1)
    command = [Path(sys.executable).with_name("bakeoff"), "compare", file, "--target", "y"]
    started = time.perf_counter()
    peak = 0.0
    run = psutil.Popen([*command, "--out", folder / "out", "--cores", "2"])
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [run, *run.children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in family) / 1e9)
        if peak > gigabytes:
            run.kill()
        time.sleep(1)
    records = [json.loads(path.read_bytes()) for path in folder.glob("out/**/fits/*/*/record.json")]
    for record in records:
        print(*(record.get(key) for key in ("model", "status", "cpu_seconds", "peak_mb")))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)  # the fits' server is no child of ours
    seconds = used.ru_utime + used.ru_stime + sum(each.get("cpu_seconds", 0) for each in records)
    print(
        f"exit {run.returncode}: {time.perf_counter() - started:.0f} s, "
        f"{seconds:.0f} CPU s, at most {peak:.1f} GB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))
