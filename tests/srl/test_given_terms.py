"""The Equation estimators, against statsmodels and R's coxph."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.utils.estimator_checks import parametrize_with_checks

from bakeoff.srl import (
    EquationClassifier,
    EquationRegressor,
    EquationSurvival,
    SparsityRankedRegressor,
    SRLPlusRegressor,
    from_json,
)

TERMS = ["age", "age^2", "site", "debt / income", 'age * (sex == "m")', "log(income)"]


def cohort(n=400):
    """A table, the values of TERMS as one would compute them, and an outcome of each kind."""
    rng = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "age": rng.uniform(20, 80, n),
            "site": rng.choice(["a", "b", "c"], n),
            "debt": rng.gamma(2, 5, n),
            "income": rng.lognormal(3, 0.5, n),
            "sex": rng.choice(["f", "m"], n),
        }
    )
    values = [X.age, X.age**2, X.site == "b", X.site == "c", X.debt / X.income]
    design = np.column_stack([*values, X.age * (X.sex == "m"), np.log(X.income)]).astype(float)
    eta = (X.age - 50) / 30 + 0.5 * (X.site == "b") + 0.3 * X.debt / X.income
    outcomes = pd.DataFrame({"weight": rng.uniform(0.2, 3, n), "years": rng.uniform(0.5, 2, n)})
    outcomes["number"] = np.exp(eta) * rng.gamma(4, 1e4, n)
    outcomes["count"] = rng.poisson(np.exp(eta) * outcomes.years)
    outcomes["grade"] = np.digitize(eta + rng.logistic(size=n), [0, 1.5])
    outcomes["time"] = np.ceil(10 * rng.exponential(np.exp(-eta)))  # with many ties
    outcomes["event"] = rng.random(n) < 0.7
    return X, design, outcomes


X, DESIGN, Y = cohort()


def coefficients(model):
    return np.concatenate([[model.intercept_], model.coef_])


@pytest.mark.parametrize("weights", [None, Y.weight])
@pytest.mark.parametrize(
    ("model", "y", "family", "keywords"),
    [
        (EquationRegressor(), Y.number, sm.families.Gaussian(), {}),
        (EquationRegressor(family="poisson"), Y.number, sm.families.Poisson(), {}),
        (EquationRegressor(), Y["count"], sm.families.Poisson(), {"exposure": Y.years}),
        (EquationClassifier(), (Y.grade > 0) * 1, sm.families.Binomial(), {}),
    ],
)
def test_coefficients_equal_statsmodels(model, y, family, keywords, weights):
    model.set_params(terms=TERMS).fit(X, y, sample_weight=weights, **keywords)
    theirs = sm.GLM(y, sm.add_constant(DESIGN), family, var_weights=weights, **keywords)
    expected = theirs.fit(tol=1e-12, tol_criterion="params", rtol=1e-10).params
    np.testing.assert_allclose(coefficients(model), expected, rtol=1e-6)
    assert not model.notes_


@pytest.mark.parametrize("repeats", [np.ones(len(X), int), np.ceil(Y.weight).astype(int)])
def test_coefficients_of_three_classes_equal_statsmodels(repeats):
    model = EquationClassifier(terms=TERMS).fit(X, Y.grade, sample_weight=repeats)
    rows = np.repeat(np.arange(len(X)), repeats)
    theirs = sm.MNLogit(Y.grade.to_numpy()[rows], sm.add_constant(DESIGN[rows])).fit(disp=0)
    np.testing.assert_allclose(coefficients(model)[:, 1:], theirs.params, rtol=1e-6)
    assert not coefficients(model)[:, 0].any()


# coef(coxph(Surv(time, event) ~ DESIGN, weights = ..., control = coxph.control(eps = 1e-11)))
COXPH = {
    None: [
        0.0008846148756,
        0.0002745452443,
        0.4447625189,
        0.08068541378,
        0.2456566412,
        0.003924002105,
        -0.0679937376,
    ],
    "weight": [
        -0.01199096856,
        0.0004060395982,
        0.5892308652,
        0.04370751229,
        0.2333808835,
        0.004487601354,
        -0.06918349612,
    ],
}


@pytest.mark.parametrize("weights", COXPH)
def test_cox_coefficients_equal_those_of_r(weights):
    model = EquationSurvival(terms=TERMS).fit(X, Y[["time", "event"]], sample_weight=Y.get(weights))
    np.testing.assert_allclose(model.coef_, COXPH[weights], rtol=1e-6)
    assert abs(np.average(model.predict(X), weights=Y.get(weights))) < 1e-6
    assert model.outcome_names_ == {"target": "time", "event": "event"}


@pytest.mark.filterwarnings("ignore:There is separation", "ignore:The term of")
@parametrize_with_checks([EquationRegressor(cv=2), EquationClassifier(cv=None)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cv", [3, None])
@pytest.mark.parametrize("terms", [[*TERMS, "debt / (debt + income)"], []])
@pytest.mark.parametrize(
    ("kind", "y"),
    [
        (EquationRegressor, Y.number),
        (EquationClassifier, Y.grade),
        (EquationSurvival, Y[["event", "time"]]),
    ],
)
def test_it_explains_and_saves_itself(kind, y, terms, cv):
    model = kind(terms=terms, cv=cv).fit(X, y)
    loaded = from_json(model.to_json())
    assert (loaded.predict(X) == model.predict(X)).all()
    assert loaded.equation() == model.equation()
    assert str(loaded.summary()) == str(model.summary())
    assert model.equation_.forced == set(model.terms_)
    assert len(model.effect_curves("income", by="debt")) > 1


def test_inputs_are_clipped_to_the_training_range_and_no_further():
    model = EquationRegressor(terms=["income"]).fit(X, Y.number)
    top = model.encoder_.by_name["income"].high
    clipped = model.transform(X.head(3).assign(income=[X.income.max(), top, 1e6]))["income"]
    assert clipped.tolist() == [X.income.max(), top, top]


@pytest.mark.parametrize("model", [SparsityRankedRegressor(cv=3), SRLPlusRegressor(cv=2)])
def test_a_searched_equation_can_be_handed_on_and_refitted(model, mixed):
    X, y = mixed
    values = model.fit(X, y).transform(X)
    table = model.equation_table().set_index("term")["coefficient"]
    np.testing.assert_allclose(table.iloc[0] + values @ table.iloc[1:], model.predict(X))
    refitted = EquationRegressor(terms=model.terms_text(), strict=False).fit(X, y)
    expected = sm.OLS(y, sm.add_constant(values)).fit().fittedvalues
    np.testing.assert_allclose(refitted.predict(X), expected, atol=1e-3)


def test_the_text_of_the_terms_keeps_a_log_link():
    text = EquationRegressor(terms=TERMS, family="poisson").fit(X, Y.number).terms_text()
    for terms in (text, text.splitlines(), "\ufeff" + text.replace("\n", "\r\n")):
        assert EquationRegressor(terms=terms).fit(X, Y.number).link_ == "log"
    assert EquationRegressor(terms=text, family="gaussian").fit(X, Y.number).link_ == "identity"


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("age\n# note\ndebt\nage - debt", r"line 4 \(age - debt\) is collinear with line 1 .* 3"),
        ('site\nsite == "a"', r"line 2 .* is collinear with line 1 \(site\)"),
        ('site == "c"\nsite', r"site=c in line 2 \(site\) is collinear with line 1"),
        ("age\nage > 90", r"line 2 \(age > 90\) is the same in every row"),
        ("missing(age)", r"line 1 .* is the same in every row"),
        ("one * age", r"line 1 .* values of one are all alike"),
        ('site in ["a", "z"]', 'line 1 .* site has no level "z"'),
    ],
)
def test_a_term_with_no_coefficient_is_refused_unless_in_a_fold(terms, message):
    rows = X.assign(one=1)
    with pytest.raises(ValueError, match=message):
        EquationRegressor(terms=terms).fit(rows, Y.number)
    assert np.isfinite(EquationRegressor(terms=terms, strict=False).fit(rows, Y.number).coef_).all()


YOUNG = X.age < 25


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (EquationClassifier(), (Y.grade > 0) & ~YOUNG, "class"),
        (EquationClassifier(), Y.grade.where(~YOUNG, Y.grade.clip(upper=1)), "class"),
        (EquationRegressor(family="poisson"), Y["count"] * ~YOUNG, "is 0 in all"),
        (EquationSurvival(), np.c_[Y.event & ~YOUNG, Y.time], "monotone likelihood"),
        (EquationSurvival(), np.c_[Y.event, Y.time - YOUNG * (Y.time - 0.5)], "monotone"),
    ],
)
def test_separation_is_named_by_its_line(model, y, message):
    model.set_params(terms=["debt", "age < 25", "site"])
    with pytest.warns(UserWarning, match=rf"separation in line 2 \(age < 25\): .*{message}"):
        model.fit(X, y)
    assert 1 < np.abs(model.coef_).max() < 12
    assert "separation in line 2" in str(from_json(model.to_json()).summary())
    with warnings.catch_warnings(action="error"):
        model.set_params(strict=False).fit(X, y)


def test_rare_levels_are_kept_only_if_the_terms_need_them():
    rows = X.assign(site=["x", "y", "z", *X.site[3:]])

    def levels(*terms):
        return EquationRegressor(terms=terms).fit(rows, Y.number).encoder_.by_name["site"].levels

    assert levels("site") == ("a", "b", "c", "x", "y", "z")
    assert levels('site in ["a", "y"]') == ("a", "b", "c", "y")
    with pytest.warns(UserWarning, match=r"No row has the levels \['gone'\], which line 1"):
        assert levels('{"a": 0.5, "gone": 1}.get(site, 0)') == ("a", "b", "c", "gone")


def test_z_is_that_of_statsmodels():
    theirs = sm.OLS(Y.number, sm.add_constant(DESIGN)).fit().tvalues[1:]
    np.testing.assert_allclose(EquationRegressor(terms=TERMS).fit(X, Y.number).z_, theirs, 1e-4)


def test_a_notebook_shows_the_equation_as_text():
    model = EquationRegressor(terms=["`<b>`"])
    assert "prediction" not in model._repr_html_()
    shown = model.fit(X.rename(columns={"age": "<b>"}), Y.number)._repr_html_()
    assert "prediction = (" in shown
    assert "&lt;b&gt;" in shown
    assert "<b>" not in shown
