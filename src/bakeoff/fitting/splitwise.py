"""One model on one dataset: a fit for each repeat of the split, and what is kept of it."""

import errno
import time
import traceback
import warnings
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.cleaning import clean, retyped
from bakeoff.data.dataset import Dataset
from bakeoff.data.splits import derive_seed, tuning_folds
from bakeoff.fitting.contract import Fitted, Prediction, Training
from bakeoff.fitting.losses import mean_loss
from bakeoff.fitting.tuning import best_candidate
from bakeoff.study.entries import model_file
from bakeoff.study.plan import Fit
from bakeoff.study.stored import StoredFit


@dataclass
class Outcome:
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    model: str | None = None  # a transparent model's JSON


def fit_repeats(fit: Fit, dataset: Dataset, split: pd.DataFrame) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for repeat in sorted(map(int, split["repeat"].unique())):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                if not outcomes:
                    model_file(fit.kind).Settings(**fit.settings).warm_up(dataset.outcome.task)
                outcome = _fit_once(fit, dataset, split[split["repeat"] == repeat], repeat)
            except (Exception, SystemExit) as error:
                if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise  # no fault of the model's
                traceback.print_exc()
                reason = f"{type(error).__name__}: {error}"
                outcome = Outcome({"status": "failed", "reason": reason})
        messages = sorted({f"{w.category.__name__}: {w.message}" for w in caught})
        outcome.summary = {"repeat": repeat, **outcome.summary, "warnings": messages}
        outcomes.append(outcome)
    return outcomes


def cleaned_predictors(fit: Fit, dataset: Dataset, train: np.ndarray) -> pd.DataFrame:
    predictors, cleaning = dataset.predictors, fit.cleaning
    if cleaning.factors is not None:
        predictors = retyped(predictors, cleaning.factors)
    known = predictors if cleaning.learn_from == "all_rows" else predictors.iloc[train]
    return clean(predictors, known, cleaning.rare_share)


def _fit_once(fit: Fit, dataset: Dataset, split: pd.DataFrame, repeat: int) -> Outcome:
    model = model_file(fit.kind)
    searched = _finished_search(fit, repeat, dataset.outcome.task)
    settings = model.Settings(**_with_winner_only(fit.settings, searched))
    training_rows = split[split["test"] == 0]
    train, test = training_rows["row"].to_numpy(), split["row"][split["test"] == 1].to_numpy()
    seed = derive_seed(fit.split.seed, fit.dataset, repeat, fit.model)
    folds = tuning_folds(dataset, training_rows, fit.model, seed, fit.split.design)
    predictors = cleaned_predictors(fit, dataset, train)
    training = Training(
        predictors.iloc[train].reset_index(drop=True),
        dataset.outcome.values[train],
        dataset.outcome.task,
        folds,
        seed,
        repeat,
    )

    started = time.process_time()  # fits use one thread, and a busy machine should not count
    fitted: Fitted = model.fit(training, settings)
    seconds = time.process_time() - started

    fold_of = np.full(len(train), -1)
    for number, (_, held_out) in enumerate(folds):
        fold_of[held_out] = number
    out_of_fold = _frame(dataset, train, "cv", fold_of, fitted.out_of_fold).dropna(subset="score")
    parts = [out_of_fold]
    if len(test):
        prediction = fitted.predict(predictors.iloc[test])
        if not np.isfinite(prediction.score).all():
            raise ArithmeticError("the model predicted values that are not finite")
        parts.append(_frame(dataset, test, "test", -1, prediction))
    response = out_of_fold[
        "probability" if dataset.outcome.task == "binary" else "score"
    ].to_numpy()
    loss = (
        mean_loss(out_of_fold["y"].to_numpy(), response, dataset.outcome.task)
        if len(response)
        else None
    )
    outcome = Outcome(
        {
            "status": "ok",
            "fit_seconds": seconds,
            "cv_loss": loss,
            "size": fitted.size,
            "chosen": fitted.chosen,
        },
        {"predictions": pd.concat(parts), "tuning": searched if len(searched) else fitted.tuning},
    )
    if explanation := fitted.explanation:
        outcome.model = explanation.model
        outcome.tables["coefficients"] = explanation.coefficients
        outcome.summary |= {
            "equation": explanation.equation,
            "terms_by_kind": explanation.coefficients["kind"].value_counts().to_dict(),
            "candidates": explanation.candidates,
            "fold_terms": explanation.fold_terms,
        }
    return outcome


def _finished_search(fit: Fit, repeat: int, task: str) -> pd.DataFrame:
    """Each setting's metrics in each fold, if another fit has already found them."""
    if fit.same_search is None or task != "binary":
        return pd.DataFrame()
    tuning = StoredFit.read(fit.same_search).tuning()
    return tuning[tuning["repeat"] == repeat].drop(columns="repeat")


def _with_winner_only(settings: dict[str, Any], searched: pd.DataFrame) -> dict[str, Any]:
    if searched.empty:
        return settings
    best = best_candidate(searched, settings["binary_metric"])
    winner = searched[searched["candidate"] == best].to_dict("records")[0]
    return settings | {"grid": {key: [winner[key]] for key in settings["grid"]}}


def _frame(
    dataset: Dataset, rows: np.ndarray, part: str, fold: np.ndarray | int, prediction: Prediction
) -> pd.DataFrame:
    columns = {"row": rows, "part": part, "fold": fold, "y": dataset.outcome.values[rows]}
    return pd.DataFrame(columns | asdict(prediction))
