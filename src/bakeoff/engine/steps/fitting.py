"""One model on one dataset: a fit for each repeat of the split, and what is kept of it."""

import errno
import os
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
from bakeoff.models.contract import Explanation, Fitted, Folds, Model, Training
from bakeoff.outcomes import Outcome, Prediction
from bakeoff.store.records import NOT_APPLICABLE
from bakeoff.store.results import StoredFit

Columns = dict[str, np.ndarray]


@dataclass
class Repeat:
    """What one fit leaves: its line of the record, and its rows of the stored tables."""

    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    model: dict[str, Any] | None = None  # a transparent model's JSON
    in_words: str = ""
    versions: dict[str, str] = field(default_factory=dict)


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
        messages = sorted({f"{each.category.__name__}: {each.message}" for each in caught})
        repeat.summary = {"repeat": number, **repeat.summary, "warnings": messages}
        yield repeat


def cleaned_predictors(
    fit: Fit, dataset: Dataset, train: np.ndarray, rows: np.ndarray
) -> pd.DataFrame:
    """Return the predictors of `rows` as a model that is trained on `train` gets them."""
    predictors = dataset.predictors
    if fit.cleaning.factors is not None:
        predictors = retyped(predictors, fit.cleaning.factors)
    known = predictors if fit.cleaning.learn_from == "all_rows" else predictors.take(train)
    return clean(predictors.take(rows), known, fit.cleaning.rare_share).reset_index(drop=True)


def cpu_seconds() -> float:
    """The CPU time of this process and its ended children. A busy machine does not add to it."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _fit_once(fit: Fit, model: Model, dataset: Dataset, split: pd.DataFrame, number: int) -> Repeat:
    outcome = dataset.outcome
    if reason := model.lacks(outcome):
        return Repeat({"status": NOT_APPLICABLE, "reason": reason})
    training_rows = split[split["test"] == 0]
    train = training_rows["row"].to_numpy()
    seed = derive_seed(fit.split.seed, fit.dataset, number, fit.model)
    folds = tuning_folds(dataset, training_rows, fit.model, seed, fit.split.design)
    predictors = cleaned_predictors(fit, dataset, train, train)
    test = split["row"][split["test"] == 1].to_numpy()
    training = Training(
        predictors,
        outcome.take(train),
        folds,
        seed,
        repeat=number,
        finished_search=_searched(fit, number),
        groups=None if dataset.groups is None else dataset.groups[train],
        is_final=not len(test),
    )
    new = cleaned_predictors(fit, dataset, train, test)

    started = cpu_seconds()
    fitted = model.fit_for(training, new)
    seconds = cpu_seconds() - started

    cv = _out_of_fold(fitted, outcome, train, folds)
    summary = {
        "status": "ok",
        "fit_seconds": seconds,
        "cv_loss": outcome.take(cv["row"]).loss(cv) if len(cv["row"]) else None,
        "size": fitted.size,
        "chosen": fitted.chosen,
        "predictors": model.predictors_used(fitted, training),
    }
    tables = {"tuning": fitted.tuning, "predictions": pd.DataFrame(cv)}
    repeat = Repeat(summary, tables, in_words=fitted.in_words, versions=fitted.versions)
    if fitted.explanation:
        _add_explanation(repeat, fitted.explanation)
    if len(test):
        _add_test(repeat, fitted, outcome, test, new)
    return repeat


def _out_of_fold(fitted: Fitted, outcome: Outcome, train: np.ndarray, folds: Folds) -> Columns:
    fold_of = np.full(len(train), -1)
    for fold, (_, held_out) in enumerate(folds):
        fold_of[held_out] = fold
    columns = _columns(outcome, train, "cv", fold_of, fitted.out_of_fold)
    is_predicted = ~np.isnan(columns["score"])
    return {name: values[is_predicted] for name, values in columns.items()}


def _add_explanation(repeat: Repeat, explanation: Explanation) -> None:
    repeat.model = explanation.model
    repeat.tables["coefficients"] = explanation.coefficients
    repeat.summary["equation"] = explanation.equation
    repeat.summary["terms_by_kind"] = dict(Counter(explanation.coefficients["kind"]).most_common())


def _add_test(
    repeat: Repeat, fitted: Fitted, outcome: Outcome, test: np.ndarray, predictors: pd.DataFrame
) -> None:
    prediction = fitted.predict(predictors)
    if not np.isfinite(prediction["score"]).all():
        raise ArithmeticError("the model predicted values that are not finite")
    tested = _columns(outcome, test, "test", np.full(len(test), -1), prediction)
    cv = repeat.tables["predictions"]
    repeat.tables["predictions"] = pd.DataFrame(
        {name: np.concatenate([cv[name], tested[name]]) for name in cv}
    )
    by_size = fitted.explanation.by_size(predictors) if fitted.explanation else {}
    if by_size:
        repeat.summary["score_by_size"] = {
            size: outcome.take(test).headline_score(each, outcome) for size, each in by_size.items()
        }


def _columns(
    outcome: Outcome, rows: np.ndarray, part: str, fold: np.ndarray, prediction: Prediction
) -> Columns:
    observed = outcome.take(rows).arrays()
    place = {"row": rows, "part": np.full(len(rows), part), "fold": fold}
    return place | {"y": observed.pop("values")} | observed | dict(prediction)


def _searched(fit: Fit, repeat: int) -> pd.DataFrame | None:
    """Read each setting's scores in each fold, if another fit has already found them."""
    if fit.same_search is None:
        return None
    tuning = StoredFit.read(fit.same_search.folder).tuning()
    own = tuning[tuning["repeat"] == repeat].drop(columns="repeat")
    return own if len(own) else None
