"""FIGS, a sum of small trees, by imodels. It needs the `figs` extra."""

import numpy as np
from pydantic import Field, PositiveInt

from bakeoff.models.contract import Fitted, Training, Values
from bakeoff.models.encoding import MatrixEncoder
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations, one_by_one, unchecked
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Count, Multiclass, Outcome, Regression, Survival


class Grid(Options):
    max_rules: Values[PositiveInt] = [2, 5, 10, 20]


class Kind(Tuned):
    LABEL = "FIGS"
    IN_FULL = "fast interpretable greedy-tree sums"
    METHOD = "a sum of trees [@Tan2022] whose size, its number of splits, is chosen on the folds"
    REVISION = 1
    OUTCOMES = (Regression, Binary, Multiclass, Count, Survival)
    TRANSPARENT = True
    MODULES = ("imodels", "sklearn")
    EXTRA = "figs"
    COST = 0.05

    grid: Grid = Grid()
    max_tuning_rows: int | None = Field(3000, ge=100)

    def fit(self, training: Training) -> Fitted:
        from imodels import FIGSRegressor

        encoder = MatrixEncoder(training.predictors, all_levels=True)
        # Its classifier makes these same splits on the classes' indicators, but gives no
        # probability beyond about 0.27 to 0.73. So the sums are calibrated, as an SVM's values are.
        has_classes = training.outcome.has_classes

        def train(x: np.ndarray, y: Outcome, candidate: Candidate, seed: int) -> Trained:
            targets, weights = y.as_means()
            np.random.seed(seed % 2**32)  # it settles ties by NumPy's global generator
            trees = FIGSRegressor(**candidate)
            trees.fit(x, targets, feature_names=encoder.names, sample_weight=weights)

            def predict(new: np.ndarray) -> np.ndarray:
                sums = trees.predict(new)
                return sums - 0.5 if has_classes else y.from_means(sums)

            nodes = list(trees.trees_)
            for node in nodes:
                nodes += [node.left, node.right] if node.left else []
            used = encoder.predictors_of(node.feature for node in nodes if node.left)
            return Trained(predict, trees.complexity_, used, str(trees))

        candidates = combinations(self.grid.model_dump())
        with unchecked():
            return self.tune(
                training, encoder, candidates, one_by_one(train), decision_values=has_classes
            )
