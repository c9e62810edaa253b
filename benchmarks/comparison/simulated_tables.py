"""The table on which the commands are timed: a line, a product, a wave and a level, in noise."""

from pathlib import Path

import numpy as np
import pandas as pd


def write_table(
    path: Path, rows: int, predictors: int, binary: bool = False, seed: int = 0
) -> Path:
    """A fifth of its predictors are factors."""
    random, factors = np.random.default_rng(seed), max(predictors // 5, 1)
    x = random.normal(size=(rows, predictors - factors)).round(3)
    levels = pd.DataFrame(random.choice(list("abcd"), (rows, factors))).add_prefix("f")
    y = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + (levels["f0"] == "a")
    y = (y + random.normal(size=rows)).round(3)
    table = pd.DataFrame(x).add_prefix("x").join(levels)
    table.assign(y=np.where(y > 0.5, "yes", "no") if binary else y).to_csv(path, index=False)
    return path
