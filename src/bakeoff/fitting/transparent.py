"""Fitting an estimator of `bakeoff.srl` on a study's folds, and keeping what explains it."""

from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Explanation, Fitted, Prediction, Training


def fit_transparent(estimator: Any, training: Training) -> Fitted:
    estimator.set_params(cv=training.folds, random_state=training.seed)
    estimator.fit(training.predictors, training.outcome)

    def predict(predictors: pd.DataFrame) -> Prediction:
        if training.task == "binary":
            return Prediction.of(estimator.predict_proba(predictors)[:, 1], "binary")
        return Prediction.of(estimator.predict(predictors), "regression")

    names = np.array([term.name for term in estimator.terms_], dtype=object)
    curve = {
        "lambda": estimator.lambdas_,
        "cv_error": estimator.cv_error_,
        "cv_se": estimator.cv_se_,
    }
    return Fitted(
        predict=predict,
        out_of_fold=Prediction.of(estimator.cv_predictions_, training.task),
        size=int(np.count_nonzero(estimator.coef_)),
        chosen={"lambda": float(estimator.lambda_)},
        tuning=pd.DataFrame(curve),
        explanation=Explanation(
            model=estimator.to_json(),
            coefficients=estimator.summary().terms,
            equation=estimator.equation(),
            fold_terms=[names[support].tolist() for support in estimator.fold_support_],
            candidates=len(names),
        ),
    )


def toy_training(task: Task) -> Training:
    """A tiny problem whose fit loads the compiled solver."""
    random = np.random.default_rng(0)
    x, rows = random.normal(size=40), np.arange(40)
    y = x + random.normal(size=40)
    predictors = pd.DataFrame({"x": x, "g": pd.Categorical(random.choice(["a", "b"], 40))})
    folds = [(rows[:20], rows[20:]), (rows[20:], rows[:20])]
    return Training(predictors, (y > 0) * 1.0 if task == "binary" else y, task, folds, seed=0)
