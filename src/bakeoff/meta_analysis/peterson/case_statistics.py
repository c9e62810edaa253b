"""The statistics of the case studies."""

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata


def normalised(values: np.ndarray) -> np.ndarray:
    """The normal quantile of each value's midrank."""
    return np.asarray(norm.ppf((rankdata(values) - 0.5) / len(values)))


def describe(columns: pd.DataFrame) -> pd.DataFrame:
    """A line with the quartiles of each number, and one with the count of each factor's level."""
    lines = []
    for name, column in columns.items():
        if column.dtype == "category":
            counts = column.value_counts(sort=False)
            lines += [
                {"column": name, "level": level, "count": count, "share": count / len(column)}
                for level, count in counts.items()
            ]
        else:
            q1, median, q3 = column.quantile([0.25, 0.5, 0.75])
            lines.append({"column": name, "median": median, "q1": q1, "q3": q3})
    return pd.DataFrame(lines, columns=["column", "level", "count", "share", "median", "q1", "q3"])


def standing_out(importances: pd.Series) -> list[str]:
    """The columns above the widest gap between neighbouring importances."""
    ranked = importances.sort_values(ascending=False)
    count = 1 + int(np.argmax(-np.diff(ranked))) if len(ranked) > 1 else 1
    return [name for name in importances.index if name in ranked.index[:count]]


def outcome_by_sum(bits: pd.DataFrame, outcome: np.ndarray) -> pd.DataFrame:
    """sum, rows and mean_outcome."""
    groups = pd.Series(outcome).groupby(bits.sum(axis=1).to_numpy())
    return groups.agg(rows="size", mean_outcome="mean").reset_index(names="sum")


def spread(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """model, and the count, mean and quartiles of its scores over the splits."""
    table = scores.groupby("model", sort=False)[metric].describe()
    table = table.rename(columns={"count": "splits", "25%": "q1", "50%": "median", "75%": "q3"})
    return table[["splits", "mean", "q1", "median", "q3"]].astype({"splits": int}).reset_index()
