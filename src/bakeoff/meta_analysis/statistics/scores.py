"""From one row a fit to the numbers that are compared: each split's score, and its means."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from bakeoff.meta_analysis.statistics.metrics import ERRORS
from bakeoff.outcomes import METRICS, OUTCOMES, Metric

# Scores that agree to this many decimals are tied: sums in another order differ beyond it.
TIE_DECIMALS = 12
NUMBERS = [*METRICS, "fit_seconds", "n_terms", "size"]  # the columns of scores.csv that we read


def by_task(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The fits of each task that has any, in the order of the kinds of outcome."""
    groups = dict(list(scores.groupby("task")))
    return {task: groups[task] for task in OUTCOMES if task in groups}


def in_task_order(table: pd.DataFrame) -> pd.DataFrame:
    places = table["task"].map(list(OUTCOMES).index)
    return table.iloc[places.argsort(kind="stable")].reset_index(drop=True)


def comparable(fits: pd.DataFrame, column: str, floor: bool = True) -> pd.Series:
    """A column on a scale that all datasets share, with R² floored at 0. NaN if the fit failed."""
    values = fits[column]
    if column in ERRORS:
        ratio = 1 if column == "test_rmse" else (values / fits["test_rmse"]).mask(values == 0, 0)
        values = ratio * np.sqrt((1 - fits["test_r2"]).clip(lower=0))  # the root is RMSE ÷ SD
    if floor and column in METRICS and METRICS[column].floored:
        values = values.clip(lower=0)
    return values.where(fits["status"] == "ok")


def split_scores(fits: pd.DataFrame, column: str, floor: bool = True) -> pd.DataFrame:
    """A frame with a row for each dataset and repeat, and a column for each model with a score."""
    values = fits[["dataset", "repeat", "model"]].assign(value=comparable(fits, column, floor))
    return values.dropna().pivot(index=["dataset", "repeat"], columns="model", values="value")


def dataset_means(fits: pd.DataFrame, column: str) -> pd.DataFrame:
    """Datasets by models: the mean over repeats, so that a dataset always counts once."""
    return split_scores(fits, column).groupby("dataset").mean()


def well_covered(splits: pd.DataFrame) -> list[str]:
    """The models of `split_scores` that have a score on at least half of its datasets."""
    scored = splits.notna().groupby("dataset").any()
    return list(scored.columns[scored.mean() >= 0.5])


def shared_fits(fits: pd.DataFrame, column: str, models: Collection[str]) -> pd.DataFrame:
    """These models' fits on the splits where every one of them has a score.

    Means over these compare like with like. Over each model's own fits they would flatter a model
    that fails on hard datasets.
    """
    complete = split_scores(fits, column).reindex(columns=list(models)).dropna().index
    is_shared = pd.MultiIndex.from_frame(fits[["dataset", "repeat"]]).isin(complete)
    return fits[is_shared & fits["model"].isin(models)]


def per_dataset(scores: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """task, dataset, model and each column's mean over the successful repeats, unfloored."""
    fits = scores[scores["status"] == "ok"]
    return fits.groupby(["task", "dataset", "model"])[columns].mean().reset_index()


def per_model(scores: pd.DataFrame, columns: list[str], statistic: str) -> pd.DataFrame:
    """task, model, its mean headline `score`, and a statistic over datasets of each column.

    Within a task, all rest on the same splits. A model with few scores is left out.
    """
    tables = []
    for task, fits in by_task(scores).items():
        headline = OUTCOMES[task].headline.name
        shared = shared_fits(fits, headline, well_covered(split_scores(fits, headline)))
        table = per_dataset(shared, columns).groupby("model")[columns].agg(statistic)
        table = table.dropna(how="all")
        table.insert(0, "score", dataset_means(shared, headline).mean().reindex(table.index))
        tables.append(table.reset_index().assign(task=task))
    names = ["task", "model", "score", *columns]
    return pd.concat(tables, ignore_index=True)[names] if tables else pd.DataFrame(columns=names)


def missing(scores: pd.DataFrame, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    """dataset, task, model, status, reason, fits: whatever has no score in its task's metric."""
    grid = scores[["dataset", "task", "repeat"]].drop_duplicates()
    grid = grid.merge(scores[["model"]].drop_duplicates(), how="cross")
    fits = grid.merge(scores, how="left").fillna({"status": "not run", "reason": ""})
    values = [comparable(own, metrics[task].name) for task, own in by_task(fits).items()]
    undefined = (fits["status"] == "ok") & pd.concat(values).isna()
    fits.loc[undefined, "status"] = "no score"
    fits.loc[undefined, "reason"] = "The test score is undefined or empty."
    keys = ["dataset", "task", "model", "status", "reason"]
    return fits[fits["status"] != "ok"].groupby(keys).size().reset_index(name="fits")
