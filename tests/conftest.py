from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.outcomes import Binary, Count, Multiclass, Regression, Survival


@pytest.fixture(scope="session")
def shared():
    """The folder of reference material that may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference material in ../shared")
    return folder


@pytest.fixture(scope="session")
def simulate():
    """160 rows with a strong signal in `x` and `level`, for any kind of outcome."""

    def dataset(task, weighted=False):
        random = np.random.default_rng(1)
        x = random.normal(size=160)
        level = random.choice(list("abcd"), 160, p=[0.5, 0.36, 0.07, 0.07])
        y = 3 * x + 2 * (level == "b") + random.normal(size=160)
        other = np.where(random.random(160) < 0.1, np.nan, random.normal(size=160))
        table = pd.DataFrame({"x": 1000 * x, "level": pd.Categorical(level), "other": other})
        weights = random.uniform(0.5, 3, 160) if weighted else None
        exposure, time, end = random.uniform(1, 9, 160), np.exp(-y / 2), random.exponential(4, 160)
        outcomes = [
            Regression(5000 + 100 * y, weights),
            Binary(1.0 * (y > 1), weights),
            Multiclass(1.0 * np.digitize(y, [-1, 2.5]), weights, classes=3),
            Count(1.0 * random.poisson(exposure * np.exp(y / 4 - 1)), weights, exposure=exposure),
            Survival(np.minimum(time, end), weights, event=1.0 * (time < end), horizon=0.7),
        ]
        return Dataset(table, next(each for each in outcomes if each.task == task))

    return dataset
