"""Descriptive statistics: the paper's Tables 1 and 2, and means of any other columns."""

import numpy as np
import pandas as pd

from bakeoff.datasets.dataset import Dataset
from bakeoff.meta_analysis.statistics.metrics import judged_by
from bakeoff.meta_analysis.statistics.scores import (
    TIE_DECIMALS,
    by_task,
    dataset_means,
    held_out_means,
    reported,
)

CHARACTERISTICS = ["rows", "features", "numeric_features", "categorical_features", "imbalance"]
NEAR_BEST = 0.05


def facts(dataset: Dataset) -> dict[str, object]:
    """What Table 1 tells of a dataset, measured as PMLB's catalog measures it."""
    _, counts = np.unique(dataset.outcome.values, return_counts=True)
    k = len(counts)
    return {
        "endpoint": dataset.outcome.endpoint,
        "rows": len(dataset.outcome),
        "features": dataset.predictors.shape[1],
        "numeric_features": dataset.predictors.select_dtypes("number").shape[1],
        "imbalance": float(k / max(k - 1, 1) * np.sum((counts / counts.sum() - 1 / k) ** 2)),
    }


def describe_datasets(datasets: pd.DataFrame) -> pd.DataFrame:
    """endpoint, datasets, characteristic, mean, sd; overall and for each endpoint."""
    groups = {"overall": datasets} | dict(list(datasets.groupby("endpoint")))
    return pd.DataFrame(
        [
            (endpoint, len(group), name, group[name].mean(), group[name].std())
            for endpoint, group in groups.items()
            for name in CHARACTERISTICS
        ],
        columns=["endpoint", "datasets", "characteristic", "mean", "sd"],
    )


def performance(scores: pd.DataFrame, chosen: str | None = None) -> pd.DataFrame:
    """task, statistic, model, value: Table 2, with every score and share as a proportion."""
    rows = []
    for task, fits in by_task(scores).items():
        metric = judged_by(task, chosen)
        statistics: dict[str, pd.Series] = {}
        for name in [*(each.name for each in reported(task, chosen)), "fit_seconds"]:
            means = dataset_means(fits, name)
            statistics |= {f"{name}_mean": means.mean(), f"{name}_sd": means.std()}
        means = dataset_means(fits, metric.name).round(TIE_DECIMALS)
        if metric.higher_is_better:
            best = means.max(axis=1)
            near = means.gt((1 - NEAR_BEST) * best, axis=0)
        else:
            best = means.min(axis=1)
            near = means.le((1 + NEAR_BEST) * best, axis=0)
        statistics |= {
            "best": means.eq(best, axis=0).sum() / means.count(),
            "within_5_percent": near.sum() / means.count(),
            "datasets": means.count(),
        }
        rows += [
            (task, statistic, model, value)
            for statistic, of_models in statistics.items()
            for model, value in of_models.items()
        ]
    return pd.DataFrame(rows, columns=["task", "statistic", "model", "value"])


def per_dataset(scores: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """task, dataset, model and each column's mean over the successful repeats, unfloored."""
    fits = scores[scores["status"] == "ok"]
    return fits.groupby(["task", "dataset", "model"])[columns].mean().reset_index()


def per_model(scores: pd.DataFrame, columns: list[str], statistic: str = "mean") -> pd.DataFrame:
    """task, model, the mean test score, and a statistic over datasets of each column."""
    groups = per_dataset(scores, columns).groupby(["task", "model"])[columns]
    summary = groups.agg(statistic).dropna(how="all").reset_index()
    means = {task: frame.mean() for task, frame in held_out_means(scores).items()}
    score = [means.get(row.task, {}).get(row.model) for row in summary.itertuples()]
    summary.insert(2, "score", pd.Series(score, dtype=float))
    return summary
