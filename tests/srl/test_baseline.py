"""A survival model's risk follows the step function of its baseline hazard."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import SparsityRankedSurvival, SRLPlusSurvival, from_json


def efron(events, times, eta, horizon):
    """The cumulative baseline hazard, from its definition. Without ties it is Breslow's."""
    total = 0.0
    for time in np.unique(times[events & (times <= horizon)]):
        tied = np.exp(eta[events & (times == time)])
        at_risk = np.exp(eta[times >= time]).sum()
        total += (1 / (at_risk - np.arange(len(tied)) / len(tied) * tied.sum())).sum()
    return total


def cohort(shape, n=600):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=n), "noise": rng.normal(size=n)})
    times = rng.exponential(800 * np.exp(-X["x"].to_numpy() / 2))
    at_visit = (times > 365) & (rng.random(n) < 0.5)
    times = {
        "smooth": times,
        "a visit on day 365": np.where(at_visit, 365, np.ceil(times)),
        "a visit around day 365": np.where(at_visit, rng.uniform(364.5, 365.5, n), times),
        "quarterly visits": np.ceil(times / 91) * 91,
    }[shape]
    return X, times <= 1000, np.minimum(times, 1001)


def exact_risk(model, X, events, times, horizon):
    eta = model.predict(X)
    return -np.expm1(-efron(events, times, eta, horizon) * np.exp(eta))


@pytest.mark.parametrize("estimator", [SparsityRankedSurvival, SRLPlusSurvival])
@pytest.mark.parametrize(
    ("shape", "tolerance"),
    [
        ("smooth", 0.01),
        ("a visit on day 365", 0.01),
        ("a visit around day 365", 0.01),
        ("quarterly visits", 1e-12),
    ],
)
def test_the_risk_at_any_horizon_is_the_step_functions(estimator, shape, tolerance):
    X, events, times = cohort(shape)
    model = estimator(cv=2).fit(X, np.column_stack([events, times]))
    loaded = from_json(model.to_json())
    for horizon in [0, 0.5, 30, 90.9, 91, 200, 363, 364, 364.99, 365, 366, 700, 999]:
        expected = exact_risk(model, X, events, times, horizon)
        assert np.abs(model.predict_risk(X, horizon) - expected).mean() < tolerance
        assert (loaded.predict_risk(X, horizon) == model.predict_risk(X, horizon)).all()


@pytest.mark.parametrize("shape", ["smooth", "a visit on day 365"])
def test_named_horizons_are_exact_and_no_private_time_is_saved(shape):
    X, events, times = cohort(shape)
    horizons = [17.25, 364.75]
    model = SparsityRankedSurvival(cv=2).fit(X, np.column_stack([events, times]), horizons=horizons)
    loaded = from_json(model.to_json())
    for horizon in horizons:
        expected = exact_risk(model, X, events, times, horizon)
        np.testing.assert_allclose(loaded.predict_risk(X, horizon), expected, rtol=1e-10)
    values, counts = np.unique(times, return_counts=True)
    assert not loaded.baseline_["time"].isin(values[counts < 5]).any()


def test_a_row_that_counts_many_events_keeps_its_jump():
    X, events, times = cohort("smooth")
    weights = np.ones(len(X))
    events[0], times[0], weights[0] = True, 365, 200
    model = SparsityRankedSurvival(cv=2)
    model.fit(X, np.column_stack([events, times]), sample_weight=weights)
    early, before, on_the_day = (model.predict_risk(X, h).mean() for h in (360, 364.9, 365))
    assert before - early < 0.01 and on_the_day - before > 0.15


def test_a_float32_time_is_the_time_that_was_written():
    X, events, _ = cohort("smooth")
    times = np.where(X["x"] > 0, 0.3, 0.7).astype(np.float32)
    model = SparsityRankedSurvival(cv=2).fit(X, pd.DataFrame({"event": events, "time": times}))
    assert model.predict_risk(X, 0.29).max() == 0 < model.predict_risk(X, 0.3).min()
