"""The score of given terms is not flattered by a search of the same rows."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.given_terms import Trial, fit_terms, parts_of
from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.steps.score import test_scores as scores_of
from bakeoff.outcomes import Regression


def split_of(rows):
    parts = [{"repeat": n, "row": range(rows), "test": np.arange(rows) % 3 == n} for n in range(3)]
    return pd.concat(map(pd.DataFrame, parts))


def tried(dataset, given, searched, in_parts):
    def equation(terms):
        return fit_terms(terms, dataset).equation_

    own = dict(enumerate(map(equation, in_parts)))
    link = equation(given).link.name
    parts = parts_of(dataset, split_of(len(dataset.outcome)), equation(searched), own, link)
    return Trial(dataset, parts, equation(given))


def test_noise_that_was_picked_from_all_rows_gains_nothing():
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(150, 200))).add_prefix("x")
    y = x["x0"] + random.normal(size=150)
    dataset = Dataset(x, Regression(y.to_numpy()))

    def search(rows):
        return ["x0", *x[rows].corrwith(y - x["x0"]).drop("x0").abs().nlargest(8).index]

    found = search(x.index >= 0)
    in_parts = [search(x.index % 3 != n) for n in range(3)]

    def r2(trial, share):
        return scores_of(dataset.outcome, trial.predictions(share))["test_r2"]

    true = tried(dataset, ["x0"], found, in_parts)
    assert true.share == pytest.approx(0, abs=1e-9)
    respelled = tried(dataset, [f"max({name}, -2.5)" for name in found], found, in_parts)
    assert respelled.share > 0.95
    assert r2(respelled, 0) > r2(true, 0) + 0.05
    assert r2(respelled, respelled.share) < r2(true, 0) - 0.05
    # The parts often find the strongest chance terms too, so keeping those is corrected least.
    strongest = tried(dataset, found[:5], found, in_parts)
    weakest = tried(dataset, ["x0", *found[5:]], found, in_parts)
    assert 0 < strongest.share < weakest.share < 1
    assert tried(dataset, ["x0", "x1", "x2", "x3"], found, in_parts).share < 0.1


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass", "count", "survival"])
def test_unedited_terms_predict_as_each_parts_own_search(simulate, task):
    dataset = simulate(task, weighted=True)
    searched = ["x", "other", "level"]
    unedited = tried(dataset, searched, searched, [["x"]] * 3)
    honest = tried(dataset, ["x"], ["x"], [["x"]] * 3)
    pd.testing.assert_frame_equal(unedited.predictions(unedited.share), honest.predictions(0))
