"""CatBoost, searched or at its authors' defaults. It needs the `catboost` extra."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from bakeoff.models.contract import Fitted, Share, Training, Values, added
from bakeoff.models.encoding import Scaler
from bakeoff.models.tuning import Candidate, Trained, Tuned, Watching, combinations, one_by_one
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Multiclass, Outcome, Regression

AT_DEFAULTS = "CatBoost [@Prokhorenkova2018] at its authors' defaults, with no tuning"


class Grid(Options):
    depth: Values[PositiveInt] = [6]
    learning_rate: Values[Share] = [0.06]


class Kind(Tuned):
    LABEL = "CatBoost"
    METHOD = (
        "the mean of one CatBoost model [@Prokhorenkova2018] for each fold, stopped early on that "
        "fold, with its depth chosen by a search"
    )
    REVISION = 1
    OUTCOMES = (Regression, Binary, Multiclass)
    FIXED = {"one_hot_max_size": 10, "max_ctr_complexity": 1, "border_count": 128}
    MODULES = ("catboost",)
    EXTRA = "catboost"
    COST = 0.25

    grid: Grid = Grid()
    max_rounds: PositiveInt = 2000
    patience: PositiveInt = 60  # rounds without a better loss in the fold's held-out rows
    authors_defaults: bool = added(False)  # one model, with none of the above and nothing FIXED
    out_of_fold: bool = added(True)  # at those defaults the folds tune nothing, and may be skipped

    def method(self) -> str:
        return self.description or (AT_DEFAULTS if self.authors_defaults else self.METHOD)

    def keyed_settings(self, outcome: type[Outcome] | None) -> dict[str, Any]:
        if self.authors_defaults:  # the other settings are then unused
            return {"authors_defaults": True, "out_of_fold": self.out_of_fold}
        return super().keyed_settings(outcome)

    def fit(self, training: Training) -> Fitted:
        from catboost import CatBoostClassifier, CatBoostRegressor, Pool

        classes = training.outcome.class_rows()
        factors = list(training.predictors.select_dtypes("category"))
        # It works in float32, which loses a small spread about a large value.
        medians = training.predictors.drop(columns=factors).median().fillna(0)
        target = Scaler(training.outcome.values, active=not classes)

        def encode(frame: pd.DataFrame) -> pd.DataFrame:
            codes = [frame[name].cat.codes for name in factors]
            return pd.concat([*codes, frame[medians.index] - medians], axis=1, ignore_index=True)

        def pool(x: pd.DataFrame, y: Outcome) -> Pool:
            return Pool(x, target(y.values), list(range(len(factors))), weight=y.weights)

        def train(
            x: pd.DataFrame, y: Outcome, parameters: Candidate, seed: int, held_out: Any = None
        ) -> Trained:
            model = (CatBoostClassifier if classes else CatBoostRegressor)(
                random_seed=seed,
                thread_count=1,
                logging_level="Silent",
                allow_writing_files=False,
                **parameters,
            )
            model.fit(pool(x, y), eval_set=held_out)
            size = int(model.get_tree_leaf_counts().sum())
            return Trained(lambda new: target.undo(y.respond(model, new)), size)

        def stop_early(
            x: pd.DataFrame, y: Outcome, candidate: Candidate, seed: int, new: Any, truth: Outcome
        ) -> Trained:
            if classes:  # it refuses to be stopped on a class that it was not trained on
                known = np.flatnonzero(np.isin(truth.values, y.values))
                new = new.take(known)
                truth = truth.take(known)
            rounds = {"iterations": self.max_rounds, "early_stopping_rounds": self.patience}
            return train(x, y, rounds | self.FIXED | candidate, seed, pool(new, truth))

        def learner(
            x: pd.DataFrame, y: Outcome, tried: list[Candidate], seed: int
        ) -> list[Watching]:
            return [Watching(partial(stop_early, x, y, each, seed)) for each in tried]

        if self.authors_defaults:
            folds = training.folds if self.out_of_fold else []
            return self.tune(replace(training, folds=folds), encode, [{}], one_by_one(train))
        candidates = combinations(self.grid.model_dump())
        return self.tune(training, encode, candidates, learner, average=True)
