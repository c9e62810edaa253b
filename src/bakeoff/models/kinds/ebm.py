"""Explainable boosting machine, untuned. It needs the `ebm` extra.

Its hundreds of steps a term can be plotted but not written down, so it counts as a black box.
"""

from dataclasses import replace
from functools import partial

import pandas as pd
from pydantic import PositiveInt

from bakeoff.models.contract import Fitted, Training
from bakeoff.models.tuning import Candidate, Trained, Tuned, one_by_one
from bakeoff.outcomes import Binary, Multiclass, Outcome, Regression

AUTHORS_BAGS = 14  # the only setting in which it may differ from its authors' defaults


class Kind(Tuned):
    LABEL = "EBM"
    IN_FULL = "explainable boosting machine"
    METHOD = "an explainable boosting machine [@Lou2013; @Nori2019] at its authors' defaults"
    REVISION = 1
    OUTCOMES = (Regression, Binary, Multiclass)
    MODULES = ("interpret.glassbox",)
    EXTRA = "ebm"
    COST = 0.3

    outer_bags: PositiveInt = 2
    # Nothing is tuned, so the folds serve only the stack, which reads the first split alone.
    out_of_fold: bool = True

    def method(self) -> str:
        if self.description or self.outer_bags == AUTHORS_BAGS:
            return super().method()
        return f"{self.METHOD}, but with {self.outer_bags} outer bags in place of {AUTHORS_BAGS}"

    def fit(self, training: Training) -> Fitted:
        from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

        classes = training.outcome.class_rows()

        def train(x: pd.DataFrame, outcome: Outcome, _: Candidate, __: int) -> Trained:
            y, keywords = outcome.for_estimator()
            machine = (ExplainableBoostingClassifier if classes else ExplainableBoostingRegressor)(
                feature_types=["nominal" if t == "category" else "continuous" for t in x.dtypes],
                outer_bags=self.outer_bags,
                n_jobs=1,
                random_state=training.seed,
            ).fit(x, y, **keywords)
            size = sum(scores.size for scores in machine.term_scores_)
            return Trained(partial(outcome.respond, machine), size)

        if not self.out_of_fold or training.repeat:
            training = replace(training, folds=[])
        return self.tune(training, lambda frame: frame, [{}], one_by_one(train))
