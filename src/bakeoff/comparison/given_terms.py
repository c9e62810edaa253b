"""An equation of the user's own terms, and a test of it that the search does not flatter.

Terms that were searched for on all rows have seen every test part. So each part fits three sets of
terms to its training rows: the given ones, those searched for on all rows, and those that it found
by itself. The second less the third is what seeing the test rows added to a prediction. That is
taken off the given terms' prediction, in the share in which they have kept it.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bakeoff import srl
from bakeoff.comparison.cross_validation import GIVEN, CrossValidation
from bakeoff.comparison.model import response
from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.steps.score import test_scores
from bakeoff.errors import Refused
from bakeoff.models.transparent import arguments_of_fit
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.terms_file import term_lines

FAMILIES = {"log": "poisson", "identity": "gaussian"}  # of a regressor, by link
ROUNDING = 1e-12  # a smaller share of a variance is none


def fit_terms(terms: str | list[str], dataset: Dataset, **parameters: Any) -> Any:
    """Fit the estimator of exactly these terms. Its `notes_` have its warnings."""
    outcome = dataset.outcome
    y, keywords = arguments_of_fit(outcome)
    estimator = getattr(srl, f"Equation{outcome.role}")(terms=terms, cv=None, **parameters)
    try:
        with warnings.catch_warnings(action="ignore"):
            return estimator.fit(dataset.predictors, y, groups=dataset.groups, **keywords)
    except ValueError as error:
        raise Refused(f"--terms: {error}") from None


def _refitted(equation: Equation, link: str, training: Dataset) -> Any:
    """Fit an equation's terms to a part, without those that its rows cannot bear."""
    family = {"family": FAMILIES[link]} if link in FAMILIES else {}
    return fit_terms(term_lines(equation), training, strict=False, intervals=False, **family)


def _eta(equation: Equation, rows: pd.DataFrame) -> np.ndarray:
    return equation.linear_predictor(equation.encode(rows), len(rows))


@dataclass(frozen=True)
class Part:
    """A part's rows, and two sets of terms that are fitted to its training rows."""

    train: np.ndarray
    test: np.ndarray
    training: Dataset
    searched: Equation  # those that the search found on all rows
    own: Equation  # those that it found on these training rows

    def unexplained(self, *more: Equation) -> float:
        """The variance of `searched` that its own terms, and any more, cannot express."""
        rows = self.training.predictors
        columns = [np.ones(len(rows))]
        for equation in (self.own, *more):
            table = equation.encode(rows)
            columns += [term.values(table) for term in equation.terms]
        design = np.column_stack(columns)
        design /= np.abs(design).max(axis=0)
        target = _eta(self.searched, rows).T
        coefs, _, rank, _ = np.linalg.lstsq(design, target)
        variance = np.square(target - design @ coefs).sum() / max(len(rows) - rank, 1)
        return float(variance) if variance > ROUNDING * target.var() else 0.0


def parts_of(
    dataset: Dataset,
    split: pd.DataFrame,
    searched: Equation,
    in_parts: Mapping[int, Equation],
    link: str,
) -> dict[int, Part]:
    """Refit the searches' terms with the given terms' link, so that predictions can be added."""
    parts = {}
    for number, own in in_parts.items():
        rows = split[split["repeat"] == number]
        train, test = (rows["row"][rows["test"] == side].to_numpy() for side in (0, 1))
        training = Dataset(dataset.predictors.iloc[train], dataset.outcome.take(train))
        refitted = (_refitted(each, link, training).equation_ for each in (searched, own))
        parts[number] = Part(train, test, training, *refitted)
    return parts


class Trial:
    """The terms of a given equation, fitted in each part."""

    def __init__(self, dataset: Dataset, parts: dict[int, Part], given: Equation) -> None:
        self.dataset = dataset
        self.parts = parts
        self.estimators = {
            number: _refitted(given, given.link.name, part.training)
            for number, part in parts.items()
        }
        self.equations = {number: each.equation_ for number, each in self.estimators.items()}

    @cached_property
    def share(self) -> float:
        """How much the given terms keep of what the search found only with the test rows' help.

        It is 1 for the searched terms themselves, and 0 for terms that every part found too.
        """
        alone = sum(part.unexplained() for part in self.parts.values())
        helped = sum(part.unexplained(self.equations[n]) for n, part in self.parts.items())
        return max(1 - helped / alone, 0.0) if alone else 0.0

    def predictions(self, share: float) -> pd.DataFrame:
        """Those of the test rows, as a fit stores them, less this share of the leak."""
        outcome = self.dataset.outcome
        rows = self.dataset.predictors
        frames = []
        for number, part in self.parts.items():
            given = self.equations[number]
            leak = _eta(part.searched, rows) - _eta(part.own, rows)
            corrected = response(given, _eta(given, rows) - share * leak)
            responses = outcome.widened(self.estimators[number], corrected)
            interpret = outcome.take(part.train).interpreter(responses[part.train])
            place = {"repeat": number, "row": part.test, "part": "test"}
            frames.append(pd.DataFrame(place | dict(interpret(responses[part.test]))))
        return pd.concat(frames, ignore_index=True)

    def beside(self, tested: CrossValidation, share: float) -> CrossValidation:
        """Add the given terms to the models that were tested, as the transparent choice."""
        predictions = self.predictions(share)
        lines = [
            {"model": GIVEN, "repeat": number, "status": "ok", "transparent": True}
            | {"n_terms": len(self.equations[number].terms)}
            | test_scores(self.dataset.outcome, own, one_scale=True)
            for number, own in predictions.groupby("repeat")
        ]
        return replace(
            tested,
            lines=pd.concat([pd.DataFrame(lines), tested.lines], ignore_index=True),
            predictions=tested.predictions | {GIVEN: predictions},
        )
