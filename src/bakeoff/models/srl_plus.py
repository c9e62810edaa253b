"""The sparsity-ranked lasso with further kinds of term. It has one set of defaults for all data."""

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Fitted, ModelSettings, Training
from bakeoff.fitting.transparent import fit_transparent, toy_training


class Settings(ModelSettings):
    SOURCES = ("srl/**/*.py", "fitting/transparent.py")
    TRANSPARENT = True
    COST = 0.03

    def warm_up(self, task: Task) -> None:
        fit(toy_training(task), self)


def fit(training: Training, settings: Settings) -> Fitted:
    from bakeoff.srl import SRLPlusClassifier, SRLPlusRegressor

    estimator = SRLPlusClassifier if training.task == "binary" else SRLPlusRegressor
    return fit_transparent(estimator(), training)
