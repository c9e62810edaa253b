"""CatBoost: the average of one model a fold, each stopped early. It needs the `catboost` extra."""

from functools import partial

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from bakeoff.models.contract import Fitted, Share, Training, Values
from bakeoff.models.encoding import Scaler
from bakeoff.models.tuning import Candidate, Trained, Tuned, Watching, combinations
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Multiclass, Outcome, Regression


class Grid(Options):
    depth: Values[PositiveInt] = [6]
    learning_rate: Values[Share] = [0.06]


class Kind(Tuned):
    LABEL = "CatBoost"
    REVISION = 1
    OUTCOMES = (Regression, Binary, Multiclass)
    FIXED = {"one_hot_max_size": 10, "max_ctr_complexity": 1, "border_count": 128}
    MODULES = ("catboost",)
    EXTRA = "catboost"
    COST = 0.25

    grid: Grid = Grid()
    max_rounds: PositiveInt = 2000
    patience: PositiveInt = 60  # rounds without a better loss in the fold's held-out rows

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
            rows: Pool, candidate: Candidate, seed: int, x: pd.DataFrame, y: Outcome
        ) -> Trained:
            model = (CatBoostClassifier if classes else CatBoostRegressor)(
                iterations=self.max_rounds,
                early_stopping_rounds=self.patience,
                random_seed=seed,
                thread_count=1,
                logging_level="Silent",
                allow_writing_files=False,
                **self.FIXED,
                **candidate,
            )
            if classes:  # it refuses to be stopped on a class that it was not trained on
                known = np.flatnonzero(np.isin(y.values, rows.get_label()))
                x = x.take(known)
                y = y.take(known)
            model.fit(rows, eval_set=pool(x, y))
            size = int(model.get_tree_leaf_counts().sum())
            return Trained(lambda new: target.undo(y.respond(model, new)), size)

        def learner(
            x: pd.DataFrame, y: Outcome, tried: list[Candidate], seed: int
        ) -> list[Watching]:
            return [Watching(partial(train, pool(x, y), each, seed)) for each in tried]

        candidates = combinations(self.grid.model_dump())
        return self.tune(training, encode, candidates, learner, average=True)
