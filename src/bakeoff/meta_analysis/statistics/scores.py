"""From one row a fit to one number a dataset and model, which is what every comparison uses."""

import pandas as pd

from bakeoff.meta_analysis.statistics.metrics import comparable, direction, judged_by
from bakeoff.outcomes import METRICS, OUTCOMES, Metric

TEST_METRIC = {task: kind.headline.name for task, kind in OUTCOMES.items()}
# Scores that agree to this many decimals are tied: sums in another order differ beyond it.
TIE_DECIMALS = 12


def values(scores: pd.DataFrame, metric: str, floor: bool = True) -> pd.DataFrame:
    """dataset, model, value for each successful fit that has the metric. R² is floored at 0."""
    value = comparable(scores, metric).where(scores["status"] == "ok")
    if floor and metric in METRICS and METRICS[metric].floored:
        value = value.clip(lower=0)
    return scores[["dataset", "model"]].assign(value=value).dropna(subset="value")


def dataset_means(scores: pd.DataFrame, metric: str, floor: bool = True) -> pd.DataFrame:
    """Datasets by models: the mean over repeats, so that a dataset always counts once."""
    means = values(scores, metric, floor).groupby(["dataset", "model"])["value"].mean()
    return means.unstack().astype(float)


def reported(task: str, chosen: str | None = None) -> list[Metric]:
    """The metrics of Tables 2 and 3."""
    kind, judged = OUTCOMES[task], judged_by(task, chosen)
    return (
        [kind.tuning_score, judged] if kind.tuning_score and judged == kind.headline else [judged]
    )


def by_task(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {task: fits for task in TEST_METRIC if len(fits := scores[scores["task"] == task])}


def held_out_means(
    scores: pd.DataFrame, floor: bool = True, metric: str | None = None
) -> dict[str, pd.DataFrame]:
    """For each task that has any, the dataset means of its test score. A loss changes its sign."""
    means = {}
    for task, fits in by_task(scores).items():
        judged = judged_by(task, metric)
        means[task] = direction(judged) * dataset_means(fits, judged.name, floor)
    return {task: frame for task, frame in means.items() if not frame.empty}


def model_order(scores: pd.DataFrame, reference: str) -> list[str]:
    """The reference, then the others by name, as in the paper."""
    return sorted(scores["model"].unique(), key=lambda model: (model != reference, model))


def missing(scores: pd.DataFrame, metric: str | None = None) -> pd.DataFrame:
    """dataset, task, model, status, reason, fits: whatever did not give a test score."""
    grid = scores[["dataset", "task", "repeat"]].drop_duplicates()
    grid = grid.merge(scores[["model"]].drop_duplicates(), how="cross")
    fits = grid.merge(scores, how="left").fillna({"status": "not run", "reason": ""})
    judged = (comparable(of, judged_by(task, metric).name) for task, of in by_task(fits).items())
    undefined = (fits["status"] == "ok") & pd.concat(judged).isna()
    fits.loc[undefined, ["status", "reason"]] = "no score", "The test score is undefined or empty."
    keys = ["dataset", "task", "model", "status", "reason"]
    return fits[fits["status"] != "ok"].groupby(keys).size().reset_index(name="fits")
