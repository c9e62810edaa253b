"""Only the proportions of the weights matter."""

import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from bakeoff.srl import SparsityRankedRegressor, SRLPlusClassifier, SRLPlusRegressor

UNITS = {"shares": lambda w: w / w.sum(), "thousands": lambda w: 1000 * w}


@pytest.fixture
def weighted(numbers):
    """300 training rows with weights of 1 to 20, and 1,000 test rows."""
    X, noise = numbers(1300, 8)
    y = X["x0"] - X["x1"] / 2 + 1.3 * noise
    return X[:300], y[:300], np.random.default_rng(1).integers(1, 21, 300), X[300:], y[300:]


@pytest.mark.parametrize("unit", UNITS)
def test_whole_weights_give_the_same_classifier_as_in_any_other_unit(weighted, unit):
    X, y, weights, new, truth = weighted
    whole = SRLPlusClassifier().fit(X, y > 0, sample_weight=weights)
    scaled = SRLPlusClassifier().fit(X, y > 0, sample_weight=UNITS[unit](weights))
    assert whole.equation() == scaled.equation()
    assert roc_auc_score(truth > 0, whole.decision_function(new)) > 0.77


@pytest.mark.parametrize("estimator", [SRLPlusRegressor, SparsityRankedRegressor])
def test_the_same_holds_for_numbers(weighted, estimator):
    X, y, weights, new, truth = weighted
    whole = estimator().fit(X, y, sample_weight=weights)
    shares = estimator().fit(X, y, sample_weight=weights / weights.sum())
    assert whole.equation() == shares.equation()
    assert r2_score(truth, whole.predict(new)) > 0.33


def test_equal_weights_are_no_weights(weighted):
    X, y, *_ = weighted
    heavy = SRLPlusRegressor(cv=2).fit(X, y, sample_weight=np.full(len(y), 7))
    assert heavy.equation() == SRLPlusRegressor(cv=2).fit(X, y).equation()


def test_a_row_of_no_weight_is_left_out(weighted):
    X, y, weights, *_ = weighted
    kept = weights > 5
    zeroed = SRLPlusRegressor(cv=2).fit(X, y.where(kept, 99), sample_weight=weights * kept)
    dropped = SRLPlusRegressor(cv=2).fit(X[kept], y[kept], sample_weight=weights[kept])
    np.testing.assert_allclose(zeroed.with_terms(2).predict(X), dropped.with_terms(2).predict(X))
