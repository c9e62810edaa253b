"""Turn stored fits into lines of `scores.csv`. As a step, it does so for one dataset."""

from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.datasets.dataset import Truth
from bakeoff.engine.config.config import Config
from bakeoff.engine.plan.inheriting import stored_predictions, taken_over
from bakeoff.engine.plan.plan import Fit, Inheritance, Plan
from bakeoff.outcomes import Metric, Outcome
from bakeoff.store import layout
from bakeoff.store.csv_files import to_csv
from bakeoff.store.files import fingerprint
from bakeoff.store.results import StoredFit, read_dataset
from bakeoff.store.scores import join_scores

FIRST_COLUMNS = [
    *("study", "dataset", "task", "model", "repeat", "status"),
    *("cv_r2", "test_r2", "test_rmse", "test_auc", "fit_seconds", "n_terms"),
]
LAST_COLUMNS = ["reason", "split", "libraries", "fit"]
FROM_THE_RECORD = ["repeat", "status", "reason", "fit_seconds", "cv_loss", "size"]


def main(plan: Plan, dataset: str) -> None:
    scores = with_inherited(plan, [dataset], plan.fits_on(dataset))
    if plan.inheritance:
        _complete(scores, plan, plan.inheritance, dataset)
    plan.write({layout.dataset_scores(dataset): to_csv(scores)})


def with_inherited(plan: Plan, datasets: list[str], fits: list[Fit]) -> pd.DataFrame:
    """Score these fits, and join the lines that the study takes over for these datasets."""
    lines = scores_of(fits, plan.config)
    if not plan.inheritance:
        return lines
    inherited = taken_over(plan, layout.SCORES)
    inherited = inherited.drop(columns=plan.inheritance.to_score, errors="ignore")
    lines = join_scores(inherited[inherited["dataset"].isin(datasets)], lines).scores
    for model, settings in plan.config.settings.items():
        if settings.get("label"):
            lines.loc[lines["model"] == model, "label"] = settings["label"]
    place = lines["model"].map(plan.config.models.index)
    return arranged(lines.iloc[place.argsort(kind="stable")].reset_index(drop=True))


def _complete(lines: pd.DataFrame, plan: Plan, taken: Inheritance, dataset: str) -> None:
    """Give a dataset's inherited lines the metrics that they lack, from the stored predictions."""
    outcome, _ = _answers(plan.fetches[dataset].folder)
    metrics = [*outcome.metrics, *plan.config.own_metrics(outcome.task)]
    metrics = [metric for metric in metrics if metric.name in taken.to_score]
    if not metrics:
        return
    tested = stored_predictions(taken.folder, filters=[("dataset", "==", dataset)])
    for model, own in tested[tested["model"].isin(taken.models[dataset])].groupby("model"):
        for repeat, scores in _further_scores(outcome, own, metrics).items():
            is_line = (lines["model"] == model) & (lines["repeat"] == repeat)
            lines.loc[is_line, list(scores)] = list(scores.values())


def scores_of(fits: list[Fit], config: Config) -> pd.DataFrame:
    return arranged(pd.DataFrame([line for fit in fits for line in _lines(fit, config)]))


def arranged(scores: pd.DataFrame) -> pd.DataFrame:
    """Put the columns in order, and count 0 terms of each kind that an equation lacks."""
    middle = [name for name in scores if name not in FIRST_COLUMNS + LAST_COLUMNS]
    scores = scores.reindex(columns=FIRST_COLUMNS + middle + LAST_COLUMNS)
    kinds = [name for name in scores if name.startswith("n_terms_")]
    by_kind = scores[kinds].notna().any(axis="columns") | (scores["n_terms"] == 0)
    scores.loc[by_kind, kinds] = scores[kinds].fillna(0)
    counts = [name for name in ("n_terms", "size", *kinds) if name in scores]
    return scores.astype(dict.fromkeys(counts, "Int64"))


def test_scores(
    whole: Outcome, predictions: pd.DataFrame, one_scale: bool = False, by_labels: bool = False
) -> dict[str, float]:
    """Score one repeat's test rows, given the outcome of all rows.

    `one_scale` measures R² against the variance of all rows. `by_labels` takes the headline from
    predicted labels, as the paper did for the SVM.
    """
    test = predictions[predictions["part"] == "test"]
    if test.empty:
        return {}
    outcome = whole.take(test["row"].to_numpy())
    ranked = test.assign(score=test["label"]) if by_labels and "label" in test else test
    headline = outcome.headline_score(ranked, whole if one_scale else None)
    return {whole.headline.name: headline} | outcome.other_scores(test)


def tuning_score(
    whole: Outcome, predictions: pd.DataFrame, grid: pd.DataFrame | None = None
) -> dict[str, float]:
    """Score the pooled folds. Given a grid's scores by fold, CV R² is its best setting's mean."""
    cv = predictions[predictions["part"] == "cv"]
    if cv.empty:
        return {}
    pooled = whole.take(cv["row"].to_numpy()).headline_score(cv)
    scores = {"cv_score": pooled}
    if whole.tuning_score:
        name = whole.tuning_score.name
        column = name.removeprefix("cv_")
        scores[name] = pooled
        if grid is not None and column in grid:
            scores[name] = float(grid.groupby("candidate")[column].mean().max())
    return scores


@cache
def _metrics(
    folder: Path, data: Path, checksum: str, one_scale: bool, by_labels: bool, by_grid: bool
) -> dict[int, dict[str, float]]:
    """Score each repeat of a fit. Its `checksum` keeps the cache true if it is made again."""
    stored = StoredFit.read(folder)
    outcome, truth = _answers(data)
    tuning = stored.tuning() if by_grid else None
    metrics = {}
    for repeat, own in stored.predictions().groupby("repeat"):
        grid = None if tuning is None else tuning[tuning["repeat"] == repeat]
        metrics[repeat] = test_scores(outcome, own, one_scale, by_labels)
        metrics[repeat] |= tuning_score(outcome, own, grid)
        if truth and truth.mean is not None:
            metrics[repeat]["excess_loss"] = _excess_loss(outcome, truth.mean, own)
    return metrics


def _further_scores(
    whole: Outcome, tested: pd.DataFrame, metrics: list[Metric]
) -> dict[int, dict[str, float]]:
    """Score each repeat's test rows by these metrics."""
    return {
        repeat: {each.name: each.score(whole.take(own["row"].to_numpy()), own) for each in metrics}
        for repeat, own in tested.groupby("repeat")
    }


def _excess_loss(whole: Outcome, mean: np.ndarray, predictions: pd.DataFrame) -> float:
    """The loss on the test rows, less that of their true means."""
    test = predictions[predictions["part"] == "test"]
    rows = test["row"].to_numpy()
    outcome = whole.take(rows)
    return outcome.loss(test) - outcome.loss(outcome.prediction(mean[rows]))


def _against_the_truth(truth: Truth, used: list[str] | None) -> dict[str, Any]:
    """A fit's scenario, the share of the true predictors that it uses, and how many others."""
    if used is None or truth.predictors is None:
        return {"scenario": truth.scenario}
    found = len(set(used) & set(truth.predictors))
    return {
        "scenario": truth.scenario,
        "predictors_found": found / len(truth.predictors) if truth.predictors else np.nan,
        "predictors_false": len(set(used)) - found,
    }


@lru_cache(maxsize=8)
def _answers(data: Path) -> tuple[Outcome, Truth | None]:
    dataset = read_dataset(data)
    return dataset.outcome, dataset.truth


def _lines(fit: Fit, config: Config) -> Iterator[dict[str, Any]]:
    stored = StoredFit.read(fit.folder)
    metrics = _metrics(
        fit.folder,
        fit.split.data,
        checksum=fingerprint(stored.record["files"]),
        one_scale=config.scoring.r2_variance == "all_rows",
        by_labels=fit.model in config.scoring.auc_from_labels,
        by_grid=config.scoring.cv_r2 == "best_fold_mean",
    )
    outcome, truth = _answers(fit.split.data)
    own_scores = {}
    if metrics and config.metrics:
        tested = stored.predictions().query("part == 'test'")
        own_scores = _further_scores(outcome, tested, config.own_metrics(outcome.task))
    packages = stored.record["environment"]["packages"]
    shared = {
        "study": config.name,
        "dataset": fit.dataset,
        "task": outcome.task,
        "model": fit.model,
        "transparent": fit.transparent,
        "split": fit.split.folder.name,
        "libraries": "; ".join(f"{name} {version}" for name, version in packages.items()),
        "fit": fit.folder.relative_to(config.results).as_posix(),
    }
    if fit.label:
        shared["label"] = fit.label
    for repeat in stored.repeats:
        line = shared | {key: repeat[key] for key in FROM_THE_RECORD if key in repeat}
        line |= metrics.get(repeat["repeat"], {}) | own_scores.get(repeat["repeat"], {})
        if truth:
            line |= _against_the_truth(truth, repeat.get("predictors"))
        if "terms_by_kind" in repeat or (fit.transparent and repeat.get("size")):
            line["n_terms"] = repeat["size"]
        yield line | {f"n_terms_{kind}": n for kind, n in repeat.get("terms_by_kind", {}).items()}
