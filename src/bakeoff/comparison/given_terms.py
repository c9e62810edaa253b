"""An equation of the user's own terms, and a test of it that the search does not flatter.

Terms that were searched for on all rows have seen every test part. So each part fits three sets of
terms to its training rows: the given ones, those searched for on all rows, and those that it found
by itself. The second less the third is what seeing the test rows added to a prediction. That is
taken off the given terms' prediction, in the share in which they have kept it.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff import srl
from bakeoff.comparison.cross_validation import GIVEN, CrossValidation
from bakeoff.comparison.model import response
from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.steps.score import test_scores
from bakeoff.errors import Refused
from bakeoff.outcomes import Survival
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.terms_file import term_lines


def fit_terms(terms: str | list[str], dataset: Dataset, **parameters: Any) -> Any:
    """Fit the estimator of exactly these terms. Its `notes_` have its warnings."""
    outcome = dataset.outcome
    y, keywords = outcome.for_estimator()
    if isinstance(outcome, Survival):
        keywords["horizons"] = [outcome.horizon]
    estimator = getattr(srl, f"Equation{outcome.role}")(terms=terms, cv=None, **parameters)
    try:
        with warnings.catch_warnings(action="ignore"):
            return estimator.fit(dataset.predictors, y, groups=dataset.groups, **keywords)
    except ValueError as error:
        raise Refused(f"--terms: {error}") from None


@dataclass(frozen=True)
class Part:
    """The given terms in one part. The linear predictors are of all rows."""

    train: np.ndarray
    test: np.ndarray
    estimator: Any
    eta: np.ndarray
    leak: np.ndarray  # that of the terms searched for on all rows, less that of the part's own
    # Of the all-rows equation, the sum of squares that the part's own terms cannot express; and
    # what remains of that once the given terms may help.
    unshared: float
    remaining: float


@dataclass(frozen=True)
class Trial:
    """Given terms in each part of a cross-validation."""

    dataset: Dataset
    parts: dict[int, Part]

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        split: pd.DataFrame,
        given: Equation,
        searched: Equation,
        in_parts: Mapping[int, Equation],
    ) -> "Trial":
        """`given` and `searched` were fitted to all rows; `in_parts` are the parts' searches."""
        parts = {}
        for number, own in in_parts.items():
            rows = split[split["repeat"] == number]
            train, test = (rows["row"][rows["test"] == side].to_numpy() for side in (0, 1))
            parts[number] = _part(dataset, train, test, [given, searched, own])
        return cls(dataset, parts)

    @property
    def share(self) -> float:
        """How much the given terms keep of what the search found only with the test rows' help.

        It is 1 for the searched terms themselves, and 0 for terms that every part found too.
        """
        unshared = sum(part.unshared for part in self.parts.values())
        remaining = sum(part.remaining for part in self.parts.values())
        return float(np.clip(1 - remaining / unshared, 0, 1)) if unshared > 1e-9 else 0.0

    def _predictions(self, share: float) -> pd.DataFrame:
        """Those of the test rows, as a fit stores them, less this share of the leak."""
        outcome = self.dataset.outcome
        frames = []
        for number, part in self.parts.items():
            own = response(part.estimator.equation_, part.eta - share * part.leak)
            responses = outcome.widened(part.estimator, own)
            interpret = outcome.take(part.train).interpreter(responses[part.train])
            place = {"repeat": number, "row": part.test, "part": "test"}
            frames.append(pd.DataFrame(place | dict(interpret(responses[part.test]))))
        return pd.concat(frames, ignore_index=True)

    def beside(self, tested: CrossValidation, share: float) -> CrossValidation:
        """Add the given terms to the models that were tested, as the transparent choice."""
        predictions = self._predictions(share)
        lines = [
            {"model": GIVEN, "repeat": number, "status": "ok", "transparent": True}
            | {"n_terms": len(self.parts[number].estimator.terms_)}
            | test_scores(self.dataset.outcome, own, one_scale=True)
            for number, own in predictions.groupby("repeat")
        ]
        return replace(
            tested,
            lines=pd.concat([pd.DataFrame(lines), tested.lines], ignore_index=True),
            predictions=tested.predictions | {GIVEN: predictions},
        )


def _part(dataset: Dataset, train: np.ndarray, test: np.ndarray, equations: list[Equation]) -> Part:
    training = Dataset(dataset.predictors.iloc[train], dataset.outcome.take(train))
    # All three get the given terms' link, so that their linear predictors can be added.
    families = {"log": {"family": "poisson"}, "identity": {"family": "gaussian"}}
    settings = {"strict": False, **families.get(equations[0].link.name, {})}
    estimators = [fit_terms(term_lines(each), training, **settings) for each in equations]
    given, searched, own = (each.equation_ for each in estimators)
    of_given, of_searched, of_own = (
        each.linear_predictor(each.encode(dataset.predictors), len(dataset.outcome))
        for each in (given, searched, own)
    )
    target = of_searched.T[train] / (of_searched.std() or 1)
    unshared = _unexplained(target, [own], training.predictors)
    remaining = _unexplained(target, [own, given], training.predictors)
    return Part(train, test, estimators[0], of_given, of_searched - of_own, unshared, remaining)


def _unexplained(target: np.ndarray, equations: list[Equation], rows: pd.DataFrame) -> float:
    """The residual sum of squares of a regression on the terms of some equations."""
    columns = [np.ones(len(rows))]
    for equation in equations:
        table = equation.encode(rows)
        columns += [term.values(table) for term in equation.terms]
    design = np.column_stack(columns)
    return float(np.square(target - design @ np.linalg.lstsq(design, target)[0]).sum())
