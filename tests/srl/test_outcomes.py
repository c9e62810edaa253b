"""Several classes, times to an event, counts and weights, through both kinds of estimator."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.special import softmax
from sklearn.model_selection import PredefinedSplit

from bakeoff import srl

N = 400
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.uniform(-1.8, 1.8, (N, 3)), columns=["a", "b", "noise"])
X["site"] = RNG.choice(["north", "south", "west"], N)
ETA = (X["a"] + 0.8 * (X["b"] ** 2 - 1) - (X["site"] == "north")).to_numpy()
SCORES = np.column_stack([0 * ETA, 1.5 * ETA, -2 * X["a"]])
CLASSES = np.array(["low", "mid", "top"])[(SCORES + RNG.gumbel(size=(N, 3))).argmax(axis=1)]
TIMES, ENDS = RNG.exponential(np.exp(-ETA)), RNG.exponential(3, N)
SURVIVAL = np.column_stack([TIMES <= ENDS, np.minimum(TIMES, ENDS)])
EXPOSURE = RNG.gamma(1, 5, N)
COUNTS = RNG.poisson(EXPOSURE * np.exp(ETA / 2))
NUMBERS = ETA + RNG.normal(size=N)
OUTCOMES = {
    "numbers": ("Regressor", NUMBERS),
    "binary": ("Classifier", NUMBERS > 0),
    "classes": ("Classifier", CLASSES),
    "survival": ("Survival", SURVIVAL),
    "counts": ("Regressor", COUNTS),
}
NEW = ["classes", "survival", "counts"]
FOLD = np.arange(N) % 2

pytestmark = pytest.mark.filterwarnings("error", "ignore:The effect of")


@pytest.fixture(params=["SparsityRanked", "SRLPlus"])
def method(request):
    return request.param


def fit(method, outcome, rows=slice(None), y=None, weights=None, **parameters):
    kind, usual = OUTCOMES[outcome]
    model = getattr(srl, method + kind)(cv=PredefinedSplit(FOLD[rows]), **parameters)
    exposure = {"exposure": EXPOSURE[rows]} if outcome == "counts" else {}
    y = usual[rows] if y is None else y
    return model.fit(X.iloc[rows], y, sample_weight=weights, **exposure)


fitted = cache(fit)


def predictions(model):
    return getattr(model, "predict_proba", model.predict)(X)


def test_several_classes_share_their_terms(method):
    model = fitted(method, "classes")
    assert model.link_ == "multinomial"
    assert model.coef_.shape == (len(model.terms_), 3)
    assert (model.coef_.all(axis=1) == model.coef_.any(axis=1)).all()
    assert np.abs(model.predict_proba(X) - softmax(SCORES, axis=1)).mean() < 0.06
    assert np.abs(model.cv_predictions_ - softmax(SCORES, axis=1)).mean() < 0.09
    assert (model.predict(X) == model.classes_[model.predict_proba(X).argmax(axis=1)]).all()
    assert model.summary().terms["term"][0] == "a"
    assert model.summary().terms["local_fdr"][0] < 0.01


def test_each_class_is_explained(method):
    saved = fitted(method, "classes").to_dict() | {"classes_": ["x", "y", "z"]}
    model = srl.from_json(json.dumps(saved))
    scores, parts, row = model.decision_function(X), model.contributions(X), X.iloc[0].to_dict()
    exec(model.equation(digits=10), row)
    np.testing.assert_allclose([row["scores"][label] for label in "xyz"], scores[0], atol=1e-7)
    np.testing.assert_allclose(parts["y"].sum(axis=1), scores[:, 1])
    assert model.equation_table().columns.tolist() == ["term", "x", "y", "z"]
    curves = model.effect_curves("a", by="site")
    np.testing.assert_allclose(curves.groupby(["value", "by"])["prediction"].sum(), 1)
    assert curves["class"].unique().tolist() == ["x", "y", "z"]
    assert curves["prediction"].between(curves["prediction_low"], curves["prediction_high"]).all()


def test_a_fold_may_lack_a_class(method):
    model = fit(method, "classes", y=np.append("alone", CLASSES[1:]))
    np.testing.assert_allclose(model.cv_predictions_.sum(axis=1), 1)
    assert model.cv_predictions_[0, 0] < 1e-6
    assert model.cv_r2_ > 0.3


def test_survival_finds_the_hazard_and_the_risk(method):
    model = fitted(method, "survival")
    assert model.link_ == "hazard"
    assert model.predict(X).mean() == pytest.approx(0, abs=1e-9)
    assert np.corrcoef(model.cv_predictions_, ETA)[0, 1] > 0.9
    assert np.abs(model.predict_risk(X, 1) + np.expm1(-np.exp(ETA))).mean() < 0.06
    assert not model.predict_risk(X, 0).any()
    assert 0.75 < model.score(X, SURVIVAL) < 0.85
    curve = model.effect_curves("a")
    np.testing.assert_allclose(curve["prediction"], np.exp(curve["effect"]))
    with pytest.warns(UserWarning, match="followed past"):
        model.predict_risk(X, 1000)


def test_a_saved_baseline_has_nobodys_time(method):
    model = fitted(method, "survival")
    grid = json.loads(model.to_json())["baseline_"]["data"]["time"]
    assert not np.isin(grid, SURVIVAL[:, 1]).any()
    assert (srl.from_json(model.to_json()).predict_risk(X, 1) == model.predict_risk(X, 1)).all()


def test_every_form_of_a_survival_outcome():
    events, times = SURVIVAL.T
    structured = np.rec.fromarrays([events > 0, times], names=["status", "days"])
    for y in (structured, pd.DataFrame({"days": times, "died": events > 0}), SURVIVAL.tolist()):
        model = fit("SparsityRanked", "survival", y=y)
        assert (model.coef_ == fitted("SparsityRanked", "survival").coef_).all()


def test_counts_are_rates_times_exposure(method):
    model = fitted(method, "counts")
    assert model.link_ == "log"
    np.testing.assert_allclose(model.predict(X, EXPOSURE), model.predict(X) * EXPOSURE)
    assert model.predict(X, EXPOSURE).sum() == pytest.approx(COUNTS.sum(), rel=1e-3)
    assert np.median(np.abs(np.log(model.cv_predictions_) - ETA / 2)) < 0.1


def test_the_poisson_family_is_an_exposure_of_one(method):
    estimator = getattr(srl, f"{method}Regressor")
    plain = estimator(family="poisson", cv=2).fit(X, COUNTS)
    assert (plain.predict(X) == estimator(cv=2).fit(X, COUNTS, exposure=1).predict(X)).all()


@pytest.mark.parametrize("outcome", NEW)
def test_saving_budgets_and_plots(method, outcome):
    model = fitted(method, outcome)
    loaded = srl.from_json(model.to_json())
    assert (predictions(loaded) == predictions(model)).all()
    assert (loaded.equation(), str(loaded.summary())) == (model.equation(), str(model.summary()))
    assert len(loaded.terms_) == len(model.summary().terms)
    pd.testing.assert_frame_equal(loaded.effect_curves("b"), model.effect_curves("b"))
    data = None if outcome == "classes" else (X, OUTCOMES[outcome][1])
    assert model.plot_effect("b", data=data, ax=Figure().subplots()).lines
    assert model.plot_path(Figure().subplots()).lines

    short = fit(method, outcome, max_terms=2)
    assert 0 < len(short.summary().terms) <= 2
    assert max(len(fold.terms) for fold in short.fold_models_) <= 2


@pytest.mark.parametrize("outcome", NEW)
def test_a_model_with_no_term_saves_and_explains(method, outcome):
    kind, y = OUTCOMES[outcome]
    model = getattr(srl, method + kind)(cv=2).fit(np.ones((N, 1)), y)
    loaded = srl.from_json(model.to_json())
    assert loaded.summary().terms.empty
    assert loaded.equation() == model.equation()
    assert loaded.equation_table()["term"].tolist() == ["(intercept)"]


@pytest.mark.parametrize("outcome", NEW)
def test_srl_plus_obeys_its_rules(outcome):
    monotone = None if outcome == "classes" else {"b": 1}
    model = fit("SRLPlus", outcome, always="noise", monotone=monotone)
    assert [term.name for term in model.with_terms(1).terms_] == ["noise"]
    assert model.frontier_["cv_error"].iloc[-1] < model.frontier_["cv_error"][0]
    if monotone:
        assert (model.effect_curves("b")["effect"].diff()[1:] >= 0).all()
    if outcome == "survival":
        assert model.with_terms(1).baseline_.ne(model.baseline_).any(axis=None)


@pytest.mark.parametrize("outcome", ["numbers", "binary", "classes", "counts"])
def test_in_the_lasso_whole_weights_predict_as_repeated_rows_do(outcome):
    weights = np.random.default_rng(1).integers(0, 3, N)
    rows = np.repeat(np.arange(N), weights)
    weighted = fit("SparsityRanked", outcome, weights=weights)
    repeated = fit("SparsityRanked", outcome, rows)
    np.testing.assert_allclose(predictions(weighted), predictions(repeated))
    np.testing.assert_allclose(weighted.cv_predictions_[rows], repeated.cv_predictions_)
    assert np.isfinite(weighted.cv_predictions_).all()
    assert weighted.rows_.max() == np.count_nonzero(weights)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_rows_of_little_weight_hardly_count(method, outcome):
    y, slight = OUTCOMES[outcome][1].copy(), np.arange(N) >= 300
    y[slight] = y[slight][::-1]
    weighted = fit(method, outcome, y=y, weights=np.where(slight, 1e-4, 1))
    alone, misled = fit(method, outcome, slice(300)), fit(method, outcome, y=y)
    gaps = [np.abs(predictions(m) - predictions(alone)).mean() for m in (weighted, misled)]
    assert gaps[0] < 0.6 * gaps[1]
    assert weighted.cv_r2_ == pytest.approx(alone.cv_r2_, abs=0.05)


@pytest.mark.parametrize(
    ("kind", "y", "options", "message"),
    [
        ("Regressor", NUMBERS, {"sample_weight": NUMBERS}, "must not be negative"),
        ("Regressor", NUMBERS, {"sample_weight": FOLD[1:]}, "one number for each of 400"),
        ("Regressor", COUNTS, {"exposure": FOLD}, "Events need some exposure"),
        ("Regressor", COUNTS, {"exposure": -EXPOSURE}, "exposure must not be negative"),
        ("Regressor", NUMBERS, {"exposure": EXPOSURE}, "at least 0"),
        ("Survival", TIMES, {}, "two columns"),
        ("Survival", SURVIVAL + 1, {}, "for an event"),
        ("Survival", SURVIVAL * [1, -1], {}, "must not be negative"),
        ("Survival", SURVIVAL * [0, 1], {}, "no event"),
    ],
)
def test_bad_outcomes_are_refused(method, kind, y, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(srl, method + kind)().fit(X, y, **options)


def test_options_with_no_meaning_are_refused():
    with pytest.raises(ValueError, match='penalty="lasso"'):
        fit("SparsityRanked", "survival", penalty="mcp")
    with pytest.raises(ValueError, match="more than two classes"):
        fit("SRLPlus", "classes", monotone={"a": 1})
    with pytest.raises(ValueError, match="takes no exposure"):
        fitted("SparsityRanked", "numbers").predict(X, EXPOSURE)
