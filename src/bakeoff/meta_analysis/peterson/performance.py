"""The numbers of the paper's Tables 1 to 3. Scores and shares are proportions."""

from dataclasses import dataclass

import pandas as pd

from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson.mixed_model import CannotFit, fit_mixed_model
from bakeoff.meta_analysis.statistics.scores import (
    TIE_DECIMALS,
    by_task,
    comparable,
    dataset_means,
    shared_fits,
    split_scores,
)
from bakeoff.meta_analysis.study import CHARACTERISTICS
from bakeoff.outcomes import OUTCOMES, Metric

NEAR_BEST = 0.05
# Before the name of a statistic over all datasets, if the plain one rests on fewer.
OVER_ALL = "all_datasets_"


def reported(findings: Findings, task: str) -> list[Metric]:
    """The metrics of Tables 2 and 3: the tuning score, if it has one, beside the headline."""
    kind = OUTCOMES[task]
    judged = findings.judged_by(task)
    return (
        [kind.tuning_score, judged] if kind.tuning_score and judged == kind.headline else [judged]
    )


def characteristics(datasets: pd.DataFrame) -> pd.DataFrame:
    """endpoint, datasets, characteristic, mean, sd: Table 1, overall and for each endpoint."""
    groups = {"overall": datasets} | dict(list(datasets.groupby("endpoint")))
    rows = [
        (endpoint, len(group), name, group[name].mean(), group[name].std())
        for endpoint, group in groups.items()
        for name in CHARACTERISTICS
    ]
    return pd.DataFrame(rows, columns=["endpoint", "datasets", "characteristic", "mean", "sd"])


def performance(findings: Findings) -> pd.DataFrame:
    """task, statistic, model, value: Table 2, on the splits where every model has a score.

    If some model lacks a score, those that lack none are also summarised over all datasets.
    """
    rows = []
    for task, fits in by_task(findings.scores).items():
        metrics = reported(findings, task)
        judged = metrics[-1].name
        splits = split_scores(fits, judged)
        statistics = _summary(shared_fits(fits, judged, splits.columns), metrics)
        statistics["datasets"] = dataset_means(fits, judged).count()
        if splits.isna().any(axis=None):
            statistics["shared_datasets"] = splits.dropna().groupby("dataset").mean().count()
            complete = splits.dropna(axis=1).columns
            over_all = _summary(shared_fits(fits, judged, complete), metrics)
            statistics |= {OVER_ALL + name: values for name, values in over_all.items()}
        rows += [
            (task, statistic, model, value)
            for statistic, values in statistics.items()
            for model, value in values.items()
        ]
    return pd.DataFrame(rows, columns=["task", "statistic", "model", "value"])


def _summary(fits: pd.DataFrame, metrics: list[Metric]) -> dict[str, pd.Series]:
    """Each statistic's value by model. The last metric says which is best."""
    statistics: dict[str, pd.Series] = {}
    for name in [*(metric.name for metric in metrics), "fit_seconds"]:
        means = dataset_means(fits, name)
        statistics |= {f"{name}_mean": means.mean(), f"{name}_sd": means.std()}
    means = dataset_means(fits, metrics[-1].name).round(TIE_DECIMALS)
    if metrics[-1].higher_is_better:
        best = means.max(axis=1)
        near = means.gt((1 - NEAR_BEST) * best, axis=0)
    else:
        best = means.min(axis=1)
        near = means.le((1 + NEAR_BEST) * best, axis=0)
    return statistics | {"best": means.eq(best, axis=0).mean(), "within_5_percent": near.mean()}


@dataclass(frozen=True)
class MixedModels:
    """Table 3: a mixed model for each metric that the study reports."""

    metrics: list[Metric]  # those that have a model
    terms: pd.DataFrame  # metric, term, estimate, se, df, ci_low, ci_high, p
    remarks: list[str]  # why a metric has none, or that its fit is singular


def mixed_models(findings: Findings) -> MixedModels:
    pairs = [(task, each) for task in by_task(findings.scores) for each in reported(findings, task)]
    fitted = {}
    remarks = []
    # Kinds of outcome whose metrics have one name, as two and several classes do, share a model.
    for metric in {each.name: each for _, each in pairs}.values():
        its_tasks = [task for task, each in pairs if each.name == metric.name]
        fits = findings.scores[findings.scores["task"].isin(its_tasks)]
        values = fits[["dataset", "model"]].assign(value=comparable(fits, metric.name)).dropna()
        if values.empty:
            continue
        try:
            fitted[metric] = fit_mixed_model(values, findings.reference)
        except CannotFit as reason:
            remarks.append(f"No mixed model for {metric.label}: {reason}.")
            continue
        if fitted[metric].singular:
            remarks.append(f"For {metric.label} a variance is estimated as zero (a singular fit).")
    columns = ["metric", "term", "estimate", "se", "df", "ci_low", "ci_high", "p"]
    rows = [[metric.name, *row] for metric, fit in fitted.items() for row in fit.terms.to_numpy()]
    return MixedModels(list(fitted), pd.DataFrame(rows, columns=columns), remarks)
