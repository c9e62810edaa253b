"""Is reading linear? CPU seconds of `load`, guards included, on tables that grow tenfold.

python benchmarks/comparison/reading.py
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from bakeoff.datasets.dataset import Dataset
from bakeoff.reading.user_file import UserFile

RUNS = 3  # the quickest counts


def integers(rows: int, columns: int) -> pd.DataFrame:
    """Each column has small groups of equal numbers, as a key of subjects would."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 50, (rows, columns - 1))).add_prefix("item ")
    return frame.assign(y=(frame.iloc[:, :5].sum(axis=1) + random.normal(0, 20, rows)).round(2))


def mixed(rows: int, columns: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    kinds = [
        lambda: random.normal(50, 10, rows).round(4),
        lambda: random.integers(0, 90, rows),
        lambda: random.lognormal(5, 1, rows).round(2),
        lambda: random.choice(["north", "south", "east", "west"], rows),
    ]
    frame = pd.DataFrame({f"x{place}": kinds[place % 4]() for place in range(columns - 1)})
    return frame.assign(y=(frame["x0"] + random.normal(0, 10, rows)).round(2))


def seconds(make: Callable[[int, int], pd.DataFrame], shape: tuple[int, int], file: Path) -> float:
    make(*shape).to_csv(file, index=False)
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        Dataset.of_file(UserFile(path=file, target="y"))
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.csv"
        for make, small, large in (
            (integers, (500, 200), (500, 2_000)),
            (integers, (50_000, 20), (500_000, 20)),
            (mixed, (50_000, 20), (500_000, 20)),
        ):
            first, second = seconds(make, small, file), seconds(make, large, file)
            print(
                f"{make.__name__}: {small} {first:.2f} s, {large} {second:.2f} s, "
                f"ratio {second / first:.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
