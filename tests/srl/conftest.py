import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from bakeoff.srl.terms.notation import variable

TEXT_OR_NAME = re.compile(r'"(?:\\.|[^"\\\n])*"|(`[^`]*`)')


@pytest.fixture
def mixed():
    """A table of every column type with missing cells, and a numeric outcome."""
    rng = np.random.default_rng(0)
    n = 300
    X = pd.DataFrame(
        {
            "age": rng.normal(50, 10, n),
            "dose": rng.gamma(2, 3, n),
            "site": rng.choice(["north", "south", "rare", "rarer"], n, p=[0.5, 0.44, 0.03, 0.03]),
            "smoker": rng.random(n) < 0.4,
            "flag": rng.integers(0, 2, n),
            "grade": pd.Categorical(rng.integers(1, 4, n)),
        }
    )
    y = (
        0.2 * X["age"]
        + 0.02 * (X["age"] - 50) ** 2
        + 0.6 * X["dose"] * X["smoker"]
        + 2 * (X["site"] == "north")
        - 4 * X["site"].str.startswith("rare")
        + rng.normal(size=n)
    )
    X.loc[:9, "age"] = np.nan
    X.loc[5:14, "site"] = None
    return X, y.to_numpy()


@pytest.fixture
def by_hand():
    """Evaluates a printed equation row by row, as a reader would."""

    def evaluate(equation, X):
        predictions = []
        for row in X.to_dict("records"):
            cells = {
                variable(name): cell if X[name].dtype.kind in "if" or pd.isna(cell) else str(cell)
                for name, cell in row.items()
            }
            names = {"log": np.log, "cos": np.cos, "sin": np.sin, "exp": np.exp, "cells": cells}
            names |= cells
            exec(TEXT_OR_NAME.sub(lambda m: f"cells[{m[0]!r}]" if m[1] else m[0], equation), names)
            if "log_odds" in names:
                predictions.append(expit(names["log_odds"]))
            elif "log_prediction" in names:
                predictions.append(np.exp(names["log_prediction"]))
            else:
                predictions.append(names["prediction"])
        return np.array(predictions)

    return evaluate
