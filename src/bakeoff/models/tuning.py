"""The one tuner: a search over settings on a study's folds, with early stopping if asked for."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from bakeoff.models.contract import Fitted, Folds, Model, Training
from bakeoff.outcomes import Binary, Outcome

Candidate = dict[str, Any]
Inputs = Any  # rows by columns: a matrix, or the frame itself
LEAST_GAIN = 1e-4  # the share by which further rounds must lower the loss


class Trained(NamedTuple):
    """A model that is ready to predict."""

    predict: Callable[[Inputs], np.ndarray]  # the responses, as the outcome defines them
    size: int | None
    predictors: list[str] | None = None
    in_words: str = ""


class Growing(NamedTuple):
    """In place of `Trained` while tuning, for a model that all folds stop early together."""

    stages: Callable[[Inputs], Iterator[tuple[int, np.ndarray]]]  # rounds so far, and responses
    patience: int  # rounds without a better loss
    stopped: Callable[[int], Trained]  # as it was after so many rounds


class Watching(NamedTuple):
    """In place of `Trained` while tuning, for a model that stops itself by the held-out rows."""

    train: Callable[[Inputs, Outcome], Trained]


class Tried(NamedTuple):
    """A candidate after cross-validation."""

    candidate: Candidate  # with its rounds, if it was stopped early
    responses: np.ndarray  # out of fold
    models: list[Trained]  # one a fold, if they are kept


# Trains the candidates in order. It gets them all at once so that it can share work among them.
Learner = Callable[[Inputs, Outcome, list[Candidate], int], Iterable[Trained | Growing | Watching]]


class Tuned(Model):
    """A model whose settings are chosen from a grid by cross-validation."""

    binary_metric: Literal["log_loss", "accuracy"] = "log_loss"
    max_tuning_rows: int | None = Field(default=None, ge=100)

    def settings(self, outcome: type[Outcome] | None = None) -> dict[str, Any]:
        unused = set() if outcome in (None, Binary) else {"binary_metric"}
        return self.model_dump(mode="json", exclude=unused)

    def search(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"binary_metric"})

    def tune(
        self,
        training: Training,
        encode: Callable[[pd.DataFrame], Inputs],
        candidates: list[Candidate],
        learner: Learner,
        *,
        final_learner: Learner | None = None,
        decision_values: bool = False,
        average: bool = False,
    ) -> Fitted:
        """Choose the candidate with the best mean over folds, and refit it on all training rows.

        With `average`, the mean of its models in the folds takes the place of the refit.
        """
        x = encode(training.predictors)
        outcome = training.outcome
        interpreter = partial(outcome.interpreter, are_decisions=decision_values)
        cross_validate = partial(_cross_validate, training, x, learner, keep=average)

        folds = thinned_folds(training, self.max_tuning_rows if len(candidates) > 1 else None)
        tuning = training.finished_search
        tried = []
        if tuning is None:
            tried = cross_validate(folds, candidates)
            tuning = _tuning(outcome, folds, interpreter, tried)
        best = self._best(tuning, outcome) if len(candidates) > 1 else 0
        if tried and folds is training.folds:
            chosen = tried[best]
        else:
            # Every row needs an out-of-fold response, though tuning saw only a sample.
            trains = [train for train, _ in (training.folds if average else folds)]
            held_outs = [held_out for _, held_out in training.folds]
            [chosen] = cross_validate(list(zip(trains, held_outs, strict=True)), [candidates[best]])
        if average:
            final = _averaged(chosen.models)
        else:
            [refitted] = (final_learner or learner)(x, outcome, [chosen.candidate], training.seed)
            assert isinstance(refitted, Trained)
            final = refitted
        interpret = interpreter(chosen.responses)
        return Fitted(
            predict=lambda predictors: interpret(final.predict(encode(predictors)).astype(float)),
            out_of_fold=interpret(chosen.responses),
            size=final.size,
            chosen=chosen.candidate,
            tuning=tuning,
            predictors=final.predictors,
            in_words=final.in_words,
        )

    def _best(self, tuning: pd.DataFrame, outcome: Outcome) -> int:
        by_candidate = tuning.groupby("candidate")
        if self.binary_metric == "accuracy" and "accuracy" in tuning:
            # Rounded, so that a tie goes to the earlier candidate and not to a rounding error.
            return int(by_candidate["accuracy"].mean(skipna=False).round(12).idxmax())
        return int(by_candidate[outcome.tuned_by].mean(skipna=False).idxmin())


def combinations(grid: dict[str, list[Any]]) -> list[Candidate]:
    """Every setting of a grid, in the order in which ties are settled."""
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def one_by_one(train: Callable[[Inputs, Outcome, Candidate, int], Trained]) -> Learner:
    """A learner that shares no work among the candidates."""
    return lambda x, y, tried, seed: (train(x, y, candidate, seed) for candidate in tried)


def unchecked() -> AbstractContextManager[None]:
    """Skip scikit-learn's checks, which outlast a fit on a small table. The input is encoded."""
    import sklearn

    return sklearn.config_context(skip_parameter_validation=True, assume_finite=True)


def thinned_folds(training: Training, max_rows: int | None) -> Folds:
    """The folds on a sample of the rows, in which a rare class keeps its share."""
    y = training.outcome.values
    if max_rows is None or len(y) <= max_rows:
        return training.folds
    fold_of = np.full(len(y), -1)
    for number, (_, held_out) in enumerate(training.folds):
        fold_of[held_out] = number
    shuffle = np.random.default_rng(training.seed).random(len(y))
    order = np.lexsort((shuffle, y, training.outcome.strata(), fold_of))
    sample = order[np.linspace(0, len(y) - 1, max_rows).astype(int)]
    return [
        (np.intersect1d(train, sample), np.intersect1d(held_out, sample))
        for train, held_out in training.folds
    ]


def _cross_validate(
    training: Training,
    x: Inputs,
    learner: Learner,
    folds: Folds,
    candidates: list[Candidate],
    keep: bool,
) -> list[Tried]:
    """Each candidate's out-of-fold responses; with `keep`, its models too."""
    y = training.outcome
    tried = [Tried(candidate, y.no_responses(), []) for candidate in candidates]
    growing: dict[int, list[Growing]] = {}
    for fold, (train, held_out) in enumerate(folds, start=1):
        models = learner(x.take(train, axis=0), y.take(train), candidates, training.seed + fold)
        new = x.take(held_out, axis=0)
        for number, model in enumerate(models):
            if isinstance(model, Growing):
                growing.setdefault(number, []).append(model)
                continue
            trained = model.train(new, y.take(held_out)) if isinstance(model, Watching) else model
            tried[number].responses[held_out] = trained.predict(new)
            if keep:
                tried[number].models.append(trained)
    for number, in_folds in growing.items():
        rows = np.concatenate([held_out for _, held_out in folds])
        stages = [
            model.stages(x.take(held_out, axis=0))
            for model, (_, held_out) in zip(in_folds, folds, strict=True)
        ]
        responses = y.no_responses()
        rounds, responses[rows] = _stop_early(y.take(rows), stages, in_folds[0].patience)
        stopped = [model.stopped(rounds) for model in in_folds if keep]
        tried[number] = Tried(candidates[number] | {"rounds": rounds}, responses, stopped)
    return tried


def _averaged(models: list[Trained]) -> Trained:
    size = sum(model.size or 0 for model in models) or None
    return Trained(lambda new: np.mean([model.predict(new) for model in models], axis=0), size)


def _stop_early(
    outcome: Outcome, stages: list[Iterator[tuple[int, np.ndarray]]], patience: int
) -> tuple[int, np.ndarray]:
    """Grow all folds in step, until their pooled loss has stopped falling."""
    best_loss = np.inf
    best_rounds = 0
    best = outcome.no_responses()
    for in_folds in zip(*stages, strict=True):
        rounds = in_folds[0][0]
        pooled = np.concatenate([response for _, response in in_folds])
        loss = outcome.loss(outcome.prediction(pooled))
        if loss < best_loss * (1 - LEAST_GAIN):
            best_loss, best_rounds, best = loss, rounds, pooled
        elif rounds - best_rounds >= patience:
            break
    return best_rounds, best


def _tuning(
    outcome: Outcome, folds: Folds, interpreter: Callable, tried: list[Tried]
) -> pd.DataFrame:
    """Each candidate's scores in each fold."""
    lines = []
    for number, (candidate, response, _) in enumerate(tried):
        interpret = interpreter(response)
        for fold, (_, rows) in enumerate(folds):
            scores = outcome.take(rows).fold_scores(interpret(response[rows]))
            lines.append({"candidate": number, "fold": fold} | candidate | scores)
    return pd.DataFrame(lines)
