import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from bakeoff.srl import (
    EquationClassifier,
    EquationRegressor,
    EquationSurvival,
    SparsityRankedClassifier,
    SparsityRankedRegressor,
    SparsityRankedSurvival,
    SRLPlusRegressor,
    from_json,
)
from bakeoff.srl.explain.effects import contrast
from bakeoff.srl.inference import intervals
from bakeoff.srl.inference.fitting import FORCED_WIDENING
from bakeoff.srl.storage import load_equation

TERMS = ["a", "max(b, 0)", "a * c"]


def table(seed, rows=300):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 6)), columns=list("abcdef"))
    truth = X.a + np.sin(1.5 * X.b) + 0.4 * X.a * X.c + 0.1 * (X.d - X.e)
    return X, truth.to_numpy(), rng


def times(truth, rng):
    ends = rng.exponential(np.exp(-truth))
    return np.column_stack([ends < 2, ends.clip(max=2)])


def share_held(ends, truth):
    return np.mean((ends[..., 0] <= truth) & (truth <= ends[..., 1]))


@pytest.mark.parametrize("outcome", ["number", "classes", "count", "times"])
def test_given_terms_have_the_intervals_of_statsmodels(outcome):
    X, truth, rng = table(0)
    y = {
        "number": truth + rng.normal(size=300),
        "classes": rng.random(300) < expit(truth),
        "count": rng.poisson(np.exp(truth / 2)),
        "times": times(truth, rng),
    }[outcome]
    model = {
        "number": EquationRegressor(terms=TERMS),
        "classes": EquationClassifier(terms=TERMS),
        "count": EquationRegressor(terms=TERMS, family="poisson"),
        "times": EquationSurvival(terms=TERMS),
    }[outcome].fit(X, y)
    design = sm.add_constant(model.transform(X).to_numpy())
    if outcome == "times":
        expected = sm.PHReg(y[:, 1], design[:, 1:], y[:, 0]).fit().conf_int()
    else:
        family = {"number": None, "classes": sm.families.Binomial(), "count": sm.families.Poisson()}
        options = {} if outcome == "classes" else {"scale": "X2", "use_t": True}
        fit = sm.GLM(y * 1.0, design, family[outcome]).fit(tol=1e-12, **options)
        expected = fit.conf_int()[1:]
        rows = fit.get_prediction(design).conf_int(alpha=0.2)
        np.testing.assert_allclose(model.predict_interval(X, level=0.8), rows, 3e-3, 3e-3)
    terms = model.summary().terms
    np.testing.assert_allclose(terms[["low", "high"]], expected, atol=1e-6)
    np.testing.assert_allclose(terms["estimate"], model.equation_table()["coefficient"][1:])
    assert terms["forced"].all()


def test_weights_and_groups_get_a_sandwich():
    X, truth, rng = table(1)
    weights = rng.lognormal(size=300)
    y = truth + rng.normal(size=300)
    model = EquationRegressor(terms=TERMS).fit(X, y, sample_weight=weights)
    design = sm.add_constant(model.transform(X).to_numpy())
    expected = sm.WLS(y, design, weights).fit(cov_type="HC2", use_t=True).conf_int()[1:]
    alone = model.summary().terms[["low", "high"]]
    np.testing.assert_allclose(alone, expected, atol=1e-6)
    rows = np.repeat(np.arange(300), 4)  # copies of a row are no further evidence
    model.fit(X.iloc[rows], y[rows], groups=rows, sample_weight=weights[rows])
    np.testing.assert_allclose(model.summary().terms[["low", "high"]], alone, atol=1e-3)


def test_the_risk_with_no_terms_has_the_interval_of_nelson_and_aalen():
    X, truth, rng = table(2)
    y = times(truth, rng)
    model = EquationSurvival(terms=[]).fit(X, y, horizons=[0.5])
    at_risk = 300 - np.arange(np.count_nonzero(y[:, 1] <= 0.5))
    hazard = np.sum(1 / at_risk)
    factors = np.exp(np.array([-1.959964, 1.959964]) * np.sqrt(np.sum(at_risk**-2.0)) / hazard)
    np.testing.assert_allclose(
        model.predict_interval(X[:1], horizon=0.5)[0], -np.expm1(-hazard * factors), 1e-5
    )


def test_a_search_s_intervals_hold_the_truth_and_are_not_wide():
    held, widths, squares = [], [], []
    for seed in range(10):
        X, truth, rng = table(seed)
        model = SparsityRankedRegressor(cv=3).fit(X, truth + rng.normal(size=300))
        ends = model.predict_interval(X)
        held.append(share_held(ends, truth))
        widths.append(np.ptp(ends, axis=1).mean())
        squares.append(np.mean((model.predict(X) - truth) ** 2))
    assert 0.9 < np.mean(held) < 0.99
    assert np.mean(widths) < 5 * np.sqrt(np.mean(squares))


def test_each_size_has_honest_intervals_under_a_log_link():
    X, truth, rng = table(3, 600)
    means = np.exp(truth / 2)
    model = SRLPlusRegressor(cv=2, max_terms=8).fit(X, means * rng.gamma(20, 1 / 20, 600))
    assert model.link_ == "log"
    widths = []
    for size in (0, 2, 8):
        ends = from_json(model.with_terms(size).to_json()).predict_interval(X)
        assert share_held(ends, means) > 0.85
        widths.append(np.ptp(ends, axis=1).mean())
    assert widths[0] > 1.5 * widths[1] > 2 * widths[2]


def test_a_forced_term_is_adjusted_for_the_confounders_that_the_equation_lacks():
    X, truth, rng = table(4, 1000)
    X["site"] = rng.choice(list("pqr"), 1000)
    X["arm"] = (X.a + (X.site == "p") + rng.normal(size=1000) > 0).astype(int)
    y = X.a + 0.5 * X.arm + 0.5 * (X.site == "p") + rng.normal(size=1000)
    model = SRLPlusRegressor(always=["arm"], cv=2, max_terms=3).fit(X, y)
    full = EquationRegressor().fit(X, y).summary().terms.set_index("term").loc["arm"]
    [alone] = model.with_terms(1).summary().terms.itertuples()
    assert alone.forced and alone.high >= alone.estimate > 1.5
    widened = full.estimate - FORCED_WIDENING * (full.estimate - full.low)
    assert alone.low == pytest.approx(widened, abs=0.03)
    assert model.summary().terms["forced"].tolist().count(True) == 1
    [site] = contrast(model.equation_, "site", "q", "p").itertuples()
    assert 0.1 < site.low < 0.5 < site.high < 0.9


@pytest.mark.parametrize("outcome", ["two", "three", "times"])
def test_a_loaded_equation_has_the_same_intervals_from_its_own_columns(outcome):
    X, truth, rng = table(5)
    noisy = truth + rng.logistic(size=300)
    y = {"two": noisy > 0, "three": np.digitize(noisy, [-1, 1]), "times": times(truth, rng)}
    cls = SparsityRankedSurvival if outcome == "times" else SparsityRankedClassifier
    model = cls(max_terms=3, cv=3).fit(X, y[outcome])
    options = {"horizon": 1.0} if outcome == "times" else {}
    ends = model.predict_interval(X, **options)
    predicted = model.predict_risk(X, 1) if options else model.predict_proba(X)
    predicted = predicted[:, 1] if outcome == "two" else predicted
    assert ends.shape == (*predicted.shape, 2)
    assert (ends[..., 0] <= predicted + 1e-12).all() and (predicted - 1e-12 <= ends[..., 1]).all()
    assert 0 < ends.min() < ends.max() <= 1

    equation = load_equation(json.loads(model.to_json()))
    assert len(equation.columns) < 6
    encoded = equation.encode(X[list(equation.columns)])
    np.testing.assert_allclose(intervals.of_predictions(equation, encoded, 300, **options), ends)
    with pytest.raises(ValueError, match="no confidence intervals"):
        intervals.of_predictions(equation.take([0]), encoded, 300)


def test_a_bad_level_and_damaged_intervals_are_refused():
    X, truth, _ = table(6)
    model = EquationRegressor(terms=TERMS).fit(X, truth)
    with pytest.raises(ValueError, match="level must be between 0 and 1"):
        model.predict_interval(X, level=95)
    for key, value in ("centres", [0.0]), ("terms", [0, 0, 1]), ("extras", [["z", 1]]):
        saved = model.to_dict()
        saved["uncertainty"][key] = value
        with pytest.raises(ValueError, match="damaged: its uncertainty"):
            load_equation(saved)
    saved = model.to_dict()
    saved["uncertainty"]["of_effects"]["float32"] = "AAAA"
    with pytest.raises(ValueError, match="damaged: uncertainty.of_effects"):
        load_equation(saved)


def test_given_terms_are_fitted_and_saved_without_intervals():
    X, truth, _ = table(7)
    model = from_json(EquationRegressor(terms=TERMS, intervals=False).fit(X, truth).to_json())
    assert model.summary().terms[["z", "low", "high"]].isna().all(axis=None)
    assert (model.coef_ == EquationRegressor(terms=TERMS).fit(X, truth).coef_).all()
