"""Grid search on a study's folds, for every black box that has a grid."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from bakeoff.fitting.contract import Fitted, Folds, ModelSettings, Prediction, Training
from bakeoff.fitting.encoding import Encoder
from bakeoff.fitting.losses import fold_metrics

Candidate = dict[str, Any]


class Trained(NamedTuple):
    predict: Callable[[np.ndarray], np.ndarray]  # numbers, probabilities or decision values
    size: int | None


# Trains the candidates in order. It gets them all at once so that it can share work among them.
Learner = Callable[[np.ndarray, np.ndarray, list[Candidate], int], Iterable[Trained]]


class GridSettings(ModelSettings):
    SOURCES = ("fitting/encoding.py", "fitting/losses.py", "fitting/tuning.py")

    binary_metric: Literal["log_loss", "accuracy"] = "log_loss"
    max_tuning_rows: int | None = Field(None, ge=100)


def combinations(grid: dict[str, list[Any]]) -> list[Candidate]:
    """Every setting of a grid, in the order in which ties are settled."""
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def tune(
    training: Training,
    settings: GridSettings,
    encoder: Encoder,
    candidates: list[Candidate],
    learner: Learner,
    *,
    final_learner: Learner | None = None,
    decision_values: bool = False,
) -> Fitted:
    """Choose the candidate with the best mean over folds, and refit it on all training rows."""
    x, y, task = encoder(training.predictors), training.outcome, training.task

    def cross_validate(tried: list[Candidate], folds: Folds) -> np.ndarray:
        responses = np.full((len(tried), len(y)), np.nan)
        for number, (train, held_out) in enumerate(folds, start=1):
            models = learner(x[train], y[train], tried, training.seed + number)
            for response, model in zip(responses, models, strict=True):
                response[held_out] = model.predict(x[held_out])
        return responses

    def interpreter(out_of_fold: np.ndarray) -> Callable[[np.ndarray], Prediction]:
        if decision_values and task == "binary":
            return _calibrator(out_of_fold, y)
        return lambda response: Prediction.of(response, task)

    folds = thinned_folds(training, settings.max_tuning_rows if len(candidates) > 1 else None)
    responses = cross_validate(candidates, folds)
    tuning = pd.concat(
        tuning_rows(training, folds, number, candidate, interpreter(response)(response))
        for number, (candidate, response) in enumerate(zip(candidates, responses, strict=True))
    )
    best = best_candidate(tuning, "rmse" if task == "regression" else settings.binary_metric)
    out_of_fold = responses[best]
    if folds is not training.folds:
        pairs = zip(folds, training.folds, strict=True)
        every_row_held_out = [(thin[0], whole[1]) for thin, whole in pairs]
        [out_of_fold] = cross_validate([candidates[best]], every_row_held_out)
    [final] = (final_learner or learner)(x, y, [candidates[best]], training.seed)
    interpret = interpreter(out_of_fold)
    return Fitted(
        predict=lambda predictors: interpret(final.predict(encoder(predictors)).astype(float)),
        out_of_fold=interpret(out_of_fold),
        size=final.size,
        chosen=candidates[best],
        tuning=tuning,
    )


def tuning_rows(
    training: Training, folds: Folds, number: int, candidate: Candidate, prediction: Prediction
) -> pd.DataFrame:
    return pd.DataFrame(
        {"candidate": number, "fold": fold}
        | candidate
        | fold_metrics(training.outcome, prediction, held_out, training.task)
        for fold, (_, held_out) in enumerate(folds)
    )


def best_candidate(tuning: pd.DataFrame, metric: str) -> int:
    means = tuning.groupby("candidate")[metric].mean(skipna=False)
    # Rounded, so that a tie goes to the earlier candidate and not to a rounding error.
    return int(means.round(12).idxmax() if metric == "accuracy" else means.idxmin())


def thinned_folds(training: Training, max_rows: int | None) -> Folds:
    """The folds on a sample of the rows, in which a rare class keeps its share."""
    y = training.outcome
    if max_rows is None or len(y) <= max_rows:
        return training.folds
    fold_of = np.full(len(y), -1)
    for number, (_, held_out) in enumerate(training.folds):
        fold_of[held_out] = number
    order = np.lexsort((np.random.default_rng(training.seed).random(len(y)), y, fold_of))
    sample = order[np.linspace(0, len(y) - 1, max_rows).astype(int)]
    return [(np.intersect1d(a, sample), np.intersect1d(b, sample)) for a, b in training.folds]


def _calibrator(out_of_fold: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], Prediction]:
    """Platt's scaling of decision values, learned from out-of-fold ones."""
    from scipy.special import expit
    from sklearn.linear_model import LogisticRegression

    known = ~np.isnan(out_of_fold)
    values, positive = out_of_fold[known], y[known] == 1
    # Platt's softened targets keep the slope finite when the classes are separable.
    target = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
    line = LogisticRegression(C=1e6).fit(
        np.tile(values, 2)[:, None],
        np.repeat([1, 0], len(values)),
        sample_weight=np.concatenate([target, 1 - target]),
    )
    return lambda score: Prediction(
        score,
        expit(line.coef_[0, 0] * score + line.intercept_[0]),
        np.where(np.isnan(score), np.nan, score > 0),
    )
