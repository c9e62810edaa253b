import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from bakeoff.meta_analysis.sections.stack import stack, stack_weights, summarise
from bakeoff.outcomes import Regression


def test_the_weights_are_those_of_a_general_solver():
    rng = np.random.default_rng(0)
    y = rng.normal(size=100)
    predicted = y[:, None] * [1, 0.8, -1, 1] + rng.normal(0, [0.3, 0.3, 2, 0.9], (100, 4))
    peer = minimize(
        lambda w: np.mean((predicted @ w - y) ** 2),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    )
    for scale in (1e-6, 1, 1e9):
        assert stack_weights(scale * predicted, scale * y) == pytest.approx(peer.x, abs=1e-5)


def test_test_rows_and_later_splits_do_not_shape_the_weights():
    y = np.arange(8.0)

    def predictions(cv_error, test_error):
        first = pd.DataFrame({"row": range(8), "y": y, "part": ["cv"] * 4 + ["test"] * 4})
        first["score"] = y + np.repeat([cv_error, test_error], 4)
        return pd.concat([first.assign(repeat=0), first.assign(repeat=1, score=0.0)])

    fits = {"srl": predictions(1, 1), "rf": predictions(-3, 0)[::-1]}
    assert stack(fits, Regression(y), {"srl"}) == pytest.approx(
        {
            "score": 1 - 0.75**2 / 1.25,
            "transparent_share": 0.75,
            "weight_srl": 0.75,
            "weight_rf": 0.25,
        }
    )
    assert stack({"srl": fits["srl"]}, Regression(y), {"srl"}) is None


def test_a_model_that_took_no_part_has_no_weight():
    stacks = pd.DataFrame({"dataset": ["a", "b"], "task": "binary", "score": [0.9, 0.8]})
    stacks = stacks.assign(transparent_share=1.0, weight_srl=1.0)
    scores = pd.DataFrame(
        {"dataset": list("aabb"), "model": ["srl", "ebm"] * 2, "test_auc": [0.9, 0.7, 0.7, 0.8]}
    ).assign(task="binary", repeat=0, status="ok")
    weights = summarise(stacks, scores, 0.02).set_index("model")["weight"]
    assert weights["srl"] == 1 and pd.isna(weights["ebm"])
