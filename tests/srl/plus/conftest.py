import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def numbers():
    """Makes normal columns x0, x1 and so on, and normal noise."""

    def make(n_rows, n_columns, seed=0):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("x")
        return X, rng.normal(size=n_rows)

    return make


@pytest.fixture
def tangled():
    """Makes a table of every kind of column, whose outcome turns and interacts at random."""

    def make(seed, n_rows=400):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(
            {
                "age": rng.normal(50, 12, n_rows),
                "income": rng.lognormal(3, 1, n_rows),
                "race": rng.integers(1, 4, n_rows),
                "flag": rng.integers(0, 2, n_rows),
                "site": rng.choice(list("abcdef"), n_rows),
                "town": rng.choice([f"t{k}" for k in range(15)], n_rows),
            }
        )
        age, income = (X["age"] - 50) / 12, np.log(X["income"]) - 3
        towns = rng.normal(size=15)[pd.factorize(X["town"])[0]]
        parts = [age, np.sin(2 * age), income, X["race"] == 2, X["site"] < "c", towns]
        parts += [age * (2 * X["flag"] - 1), age * income, (income > 0.5) * X["flag"]]
        y = rng.normal(size=len(parts)) @ np.array(parts, float) + rng.normal(size=n_rows) / 2
        X.loc[rng.random(n_rows) < 0.1, "income"] = np.nan
        return X, y + X["income"].isna().to_numpy()

    return make
