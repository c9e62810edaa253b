"""One model on one dataset: a fit for each repeat of the split, and what is kept of it."""

import errno
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.datasets.cleaning import clean, retyped
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import derive_seed, tuning_folds
from bakeoff.engine.plan.plan import Fit
from bakeoff.models.contract import Model, Training
from bakeoff.outcomes import Prediction
from bakeoff.store.records import NOT_APPLICABLE
from bakeoff.store.results import StoredFit

Columns = dict[str, np.ndarray]


@dataclass
class Repeat:
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    model: dict[str, Any] | None = None  # a transparent model's JSON


def fit_repeats(fit: Fit, dataset: Dataset, split: pd.DataFrame) -> Iterator[Repeat]:
    model = fit.built()
    for number, own in split.groupby("repeat"):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                repeat = _fit_once(fit, model, dataset, own, number)
            except (Exception, SystemExit) as error:
                if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise  # no fault of the model's
                traceback.print_exc()
                repeat = Repeat({"status": "failed", "reason": f"{type(error).__name__}: {error}"})
        messages = sorted({f"{w.category.__name__}: {w.message}" for w in caught})
        repeat.summary = {"repeat": number, **repeat.summary, "warnings": messages}
        yield repeat


def cleaned_predictors(
    fit: Fit, dataset: Dataset, train: np.ndarray, rows: np.ndarray
) -> pd.DataFrame:
    predictors, cleaning = dataset.predictors, fit.cleaning
    if cleaning.factors is not None:
        predictors = retyped(predictors, cleaning.factors)
    known = predictors if cleaning.learn_from == "all_rows" else predictors.take(train)
    return clean(predictors.take(rows), known, cleaning.rare_share).reset_index(drop=True)


def _fit_once(fit: Fit, model: Model, dataset: Dataset, split: pd.DataFrame, number: int) -> Repeat:
    outcome = dataset.outcome
    if reason := model.lacks(outcome):
        return Repeat({"status": NOT_APPLICABLE, "reason": reason})
    training_rows = split[split["test"] == 0]
    train, test = training_rows["row"].to_numpy(), split["row"][split["test"] == 1].to_numpy()
    seed = derive_seed(fit.split.seed, fit.dataset, number, fit.model)
    folds = tuning_folds(dataset, training_rows, fit.model, seed, fit.split.design)
    predictors, searched = cleaned_predictors(fit, dataset, train, train), _searched(fit, number)

    started = time.process_time()  # fits use one thread, and a busy machine should not count
    fitted = model.fit(Training(predictors, outcome.take(train), folds, seed, number, searched))
    seconds = time.process_time() - started

    def columns(rows: np.ndarray, part: str, fold: np.ndarray, prediction: Prediction) -> Columns:
        observed = outcome.take(rows).arrays()
        about = {"row": rows, "part": np.full(len(rows), part), "fold": fold}
        return about | {"y": observed.pop("values")} | observed | dict(prediction)

    fold_of = np.full(len(train), -1)
    for fold, (_, held_out) in enumerate(folds):
        fold_of[held_out] = fold
    cv = columns(train, "cv", fold_of, fitted.out_of_fold)
    cv = {name: values[~np.isnan(cv["score"])] for name, values in cv.items()}
    summary = {
        "status": "ok",
        "fit_seconds": seconds,
        "cv_loss": outcome.take(cv["row"]).loss(cv) if len(cv["row"]) else None,
        "size": fitted.size,
        "chosen": fitted.chosen,
    }
    repeat, parts = Repeat(summary, {"tuning": fitted.tuning}), [cv]
    if explanation := fitted.explanation:
        repeat.model, repeat.tables["coefficients"] = explanation.model, explanation.coefficients
        summary["equation"] = explanation.equation
        summary["terms_by_kind"] = dict(Counter(explanation.coefficients["kind"]).most_common())
    if len(test):
        new = cleaned_predictors(fit, dataset, train, test)
        prediction = fitted.predict(new)
        if not np.isfinite(prediction["score"]).all():
            raise ArithmeticError("the model predicted values that are not finite")
        parts.append(columns(test, "test", np.full(len(test), -1), prediction))
        if explanation and (by_size := explanation.by_size(new)):
            summary["score_by_size"] = {
                size: outcome.take(test).headline_score(each, outcome)
                for size, each in by_size.items()
            }
    joined = {name: np.concatenate([part[name] for part in parts]) for name in cv}
    repeat.tables["predictions"] = pd.DataFrame(joined)
    return repeat


def _searched(fit: Fit, repeat: int) -> pd.DataFrame | None:
    """Each setting's scores in each fold, if another fit has already found them."""
    if fit.same_search is None:
        return None
    tuning = StoredFit.read(fit.same_search.folder).tuning()
    own = tuning[tuning["repeat"] == repeat].drop(columns="repeat")
    return own if len(own) else None
