"""The models that are estimators of `bakeoff.srl`, fitted on a study's folds."""

from abc import abstractmethod
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import create_model

from bakeoff.models.contract import Explanation, Fitted, Model, Training
from bakeoff.outcomes import Binary, Count, Multiclass, Outcome, Prediction, Regression, Survival


def settings_from(parameters: type, without: set[str]) -> Any:
    """A base class whose settings are the fields of an estimator's dataclass of parameters."""
    supplied = without | {"cv", "intervals", "n_jobs", "random_state"}  # by the study
    declared: dict[str, Any] = {
        each.name: (each.type, each.default)
        for each in fields(parameters)
        if each.name not in supplied
    }
    return create_model(parameters.__name__, __base__=Transparent, **declared)


def arguments_of_fit(outcome: Outcome) -> tuple[Any, dict[str, Any]]:
    """The `y` and the keywords for an estimator of ours."""
    y, keywords = outcome.for_estimator()
    if isinstance(outcome, Survival):
        keywords["horizons"] = [outcome.horizon]  # so that the stored hazard is exact there
    return y, keywords


class Transparent(Model):
    """A model whose settings are its estimator's parameters."""

    TRANSPARENT = True
    MODULES = ("bakeoff.srl", "numba", "sklearn")
    OUTCOMES = (Regression, Binary, Multiclass, Count, Survival)
    ESTIMATORS: ClassVar[str]  # how their names in bakeoff.srl begin

    def fit(self, training: Training) -> Fitted:
        from bakeoff import srl

        outcome = training.outcome
        estimator = getattr(srl, self.ESTIMATORS + outcome.role)(**self._parameters())
        estimator.set_params(cv=training.folds, random_state=training.seed)
        estimator.set_params(intervals=training.is_final)  # any other fit is only scored
        y, keywords = arguments_of_fit(outcome)
        estimator.fit(training.predictors, y, groups=training.groups, **keywords)
        out_of_fold = outcome.widened(estimator, estimator.cv_predictions_)
        interpret = outcome.interpreter(out_of_fold)

        def by_size(new: pd.DataFrame) -> dict[int, Prediction]:
            found = self._by_size(estimator, new).items()
            return {size: interpret(outcome.widened(estimator, each)) for size, each in found}

        terms = estimator.summary().terms
        chosen, tuning = self._tuned(estimator)
        saved = self._saved(estimator) | {"fitted_numbers": estimator.equation_.fitted_numbers}
        return Fitted(
            predict=lambda new: interpret(outcome.respond(estimator, new)),
            out_of_fold=interpret(out_of_fold),
            size=len(terms),
            chosen=chosen,
            predictors=list(estimator.equation_.columns),
            tuning=tuning,
            explanation=Explanation(saved, terms, estimator.equation(), by_size),
        )

    def _parameters(self) -> dict[str, Any]:
        return self.model_dump()

    def _saved(self, estimator: Any) -> dict[str, Any]:
        return estimator.to_dict()

    @abstractmethod
    def _tuned(self, estimator: Any) -> tuple[dict[str, Any], pd.DataFrame]:
        """What cross-validation chose, and from what."""

    def _by_size(self, estimator: Any, new: pd.DataFrame) -> dict[int, np.ndarray]:
        """The responses of the best equation of at most so many terms, if it knows them."""
        return {}

    @classmethod
    def warm_up(cls, settings: dict[str, Any]) -> None:
        solver = {key: settings[key] for key in ("penalty", "l1_ratio") if key in settings}
        random = np.random.default_rng(0)
        rows = np.arange(40)
        x = random.normal(size=40)
        levels = pd.Categorical(random.choice(["a", "b"], 40))
        y = x + random.normal(size=40)
        folds = [(rows[:20], rows[20:]), (rows[20:], rows[:20])]
        for outcome in (Regression(y), Binary((y > 0) * 1.0)):
            cls(**solver).fit(Training(pd.DataFrame({"x": x, "g": levels}), outcome, folds, seed=0))
