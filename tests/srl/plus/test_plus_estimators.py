"""Which equations it finds in tables whose truth is known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from bakeoff.srl import SRLPlusClassifier as Classifier
from bakeoff.srl import SRLPlusRegressor as Regressor
from bakeoff.srl import from_json
from bakeoff.srl.plus import frontier

strict = pytest.mark.filterwarnings("error")


def names(model):
    return [term.name for term in model.terms_]


WEIGHTS_ARE_NO_ROWS = {
    "check_sample_weight_equivalence_on_dense_data": "Only the weights' proportions matter."
}


@parametrize_with_checks(
    [Regressor(cv=2, max_terms=5), Classifier(cv=2, max_terms=5)],
    expected_failed_checks=lambda model: WEIGHTS_ARE_NO_ROWS,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@strict
def test_a_skewed_outcome_gets_a_log_link_only_if_it_multiplies(numbers):
    X, noise = numbers(400, 3)
    y = 1000 * np.exp((X["x0"] + X["x1"] + noise / 3) / 2)
    model = Regressor(cv=2).fit(X, y)
    assert model.link_ == "log"
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=1e-3)
    assert Regressor(cv=2).fit(np.exp(X), 5 + np.exp(X).sum(axis=1) + noise / 3).link_ == "identity"


def corner(numbers):
    """Three numbers whose effects multiply. No training row is high in all of them."""
    X, noise = numbers(900, 3)
    X = X.clip(-2, 2)
    return X[X.sum(axis=1) < 2], noise[X.sum(axis=1) < 2], X[:1] * 0 + 2


def test_a_log_link_stops_a_little_above_the_largest_outcome(numbers, by_hand):
    X, noise, far = corner(numbers)
    y = np.exp(X.sum(axis=1) + noise / 5)
    model = Regressor(cv=2).fit(X, y)
    assert model.link_ == "log"
    assert y.max() < model.predict(far).item() <= 1.5 * y.max()
    assert from_json(model.to_json()).predict(far) == model.predict(far)
    assert by_hand(model.equation(), far) == pytest.approx(model.predict(far))
    assert model.cv_predictions_.max() <= 1.5 * y.max()


def test_so_does_a_rate(numbers):
    X, _, far = corner(numbers)
    counts = np.random.default_rng(0).poisson(10 * np.exp(X.sum(axis=1)))
    model = Regressor(cv=2).fit(X, counts, exposure=np.full(len(X), 10.0))
    assert model.predict(far).item() <= 1.5 * counts.max() / 10


def test_an_outcome_that_piles_up_at_its_ends_is_not_predicted_beyond_them(numbers):
    X, noise = numbers(500, 3)
    y = (50 + 25 * X.sum(axis=1) + 5 * noise).clip(0, 100)
    model = Regressor(cv=2).fit(X, y)
    predictions = model.predict(2 * X)
    assert (predictions.min(), predictions.max()) == (0, 100)
    assert names(model) == ["x0", "x1", "x2"]  # none is spent on levelling off
    assert model.equation_.coefs_in_units == pytest.approx([25, 25, 25], rel=0.05)
    terms = model.summary().terms
    assert terms["low"].between(22, 25).all() and terms["high"].between(24, 28).all()


def test_an_outcome_that_is_never_negative_has_a_floor_if_it_could_matter(numbers):
    X, noise, far = corner(numbers)
    y = 3 - X.sum(axis=1) + noise / 5
    assert Regressor(cv=2).fit(X, y).predict(far) == 0
    assert Regressor(cv=2).fit(X, y + 100).equation_.bounds is None


@pytest.mark.parametrize("other", ["day", "size"])
def test_a_log_link_takes_products_of_a_number_whose_centre_is_zero(numbers, other):
    X, noise = numbers(800, 1)
    X["x0"] = np.where(X["x0"] > 1.7, np.arange(800) % 40, 0)  # its round centre is its origin
    X["day"] = np.resize(["Mon", "Tue", "Wed"], 800)
    X["size"] = np.resize(np.arange(7.0), 800)
    marked = (X[other] == X[other][0]).to_numpy()
    y = np.exp(X["x0"] / 15 * marked + marked + noise / 5)
    model = Regressor(cv=2).fit(X, y)
    assert model.link_ == "log" and model.score(X, y) > 0.8


def test_a_linear_truth_gets_its_own_terms(numbers):
    X, noise = numbers(300, 6)
    model = Regressor().fit(X, 2 * X["x0"] - X["x1"] + noise / 2)
    assert names(model) == ["x0", "x1"]


def test_a_small_difference_between_near_copies_is_found(numbers):
    X, noise = numbers(500, 3)
    X["x1"] = X["x0"] + X["x1"] / 30
    assert Regressor(cv=2).fit(X, 30 * (X["x1"] - X["x0"]) + noise / 3).cv_r2_ > 0.85


def test_a_smooth_curve_gets_no_cliff_and_no_term_at_the_filled_value(numbers):
    X, noise = numbers(1500, 3)
    blank = np.arange(len(X)) % 5 == 0
    y = np.where(blank, 3, np.tanh(2 * X["x0"])) + noise / 2
    model = Regressor(cv=2).fit(X.assign(x0=X["x0"].mask(blank)), y)
    assert "missing(x0)" in names(model)
    assert not any(">" in name or "<" in name for name in names(model))
    assert model.predict(X[:1].assign(x0=np.nan)) == pytest.approx(3, abs=0.15)


def test_close_bends_do_not_spell_a_forbidden_cliff(numbers):
    X, noise = numbers(2000, 1)
    model = Regressor(steps=False, cv=2).fit(X, 3 * (X["x0"] > 0.2) + noise / 4)
    grid = pd.DataFrame({"x0": np.linspace(-1, 1, 201)})
    assert np.abs(np.diff(model.predict(grid))).max() / 0.01 < 12


def test_folds_of_groups_cut_terms_that_only_tell_the_groups_apart(numbers):
    X, noise = numbers(600, 1)
    by_group, effects = numbers(40, 6, seed=1)
    groups = np.arange(600) // 15
    X = X.join(by_group.add_prefix("group_").iloc[groups].reset_index(drop=True))
    model = Regressor().fit(X, 2 * X["x0"] + effects[groups] + noise / 2, groups=groups)
    assert names(model) == ["x0"] and model.frontier_["terms"].max() > 10


def test_codes_enter_as_levels_and_levels_as_sets(numbers):
    X, noise = numbers(600, 1)
    X = X.assign(race=np.resize([1, 2, 3], 600), site=np.resize(list("abcdefg"), 600))
    model = Regressor(cv=2).fit(X, 2 * (X["race"] == 2) + 2 * X["site"].isin(list("beg")) + noise)
    assert names(model.with_terms(2)) == ["race=2", "site in {b, e, g}"]


def test_a_hundred_towns_are_one_lookup_table(numbers):
    X, noise = numbers(2000, 1)
    town = np.arange(2000) % 100
    X["town"], effects = [f"t{at}" for at in town], np.random.default_rng(1).normal(size=100)
    model = Regressor(cv=3).fit(X, X["x0"] + effects[town] + noise / 2)
    assert names(model) == ["lookup(town, 100 levels)", "x0"]
    assert model.cv_r2_ > 0.85
    assert model.contributions(X[:1].assign(town="new"))["town"].item() == 0


def test_a_line_follows_a_trend_but_not_a_wild_value(numbers):
    X, noise = numbers(400, 2)
    X["day"] = 19000.0 + np.arange(400)
    y = (X["day"] - 19000) / 10 + X["x0"] * X["x1"] + noise
    model = Regressor(cv=TimeSeriesSplit(3)).fit(X[:300], y[:300])
    assert np.abs(model.predict(X[300:]) - y[300:]).mean() < 1.2
    assert np.abs(model.predict(X.assign(day=1e12, x0=-1e9))).max() < 3 * y.max()


def test_one_wild_training_cell_does_not_spoil_the_model(numbers):
    X, noise = numbers(600, 3)
    y, spoiled = 3 * X["x0"] + X["x1"] + noise / 2, X[:300].copy()
    spoiled.loc[0, "x0"] = 300
    model = Regressor().fit(spoiled, y[:300])
    assert model.score(X[300:], y[300:]) > 0.95
    assert names(model).count("x0") <= 1


@pytest.mark.parametrize("seed", range(3))
def test_two_wild_outcomes_get_no_term_to_themselves(numbers, seed):
    X, noise = numbers(1000, 4, seed)
    y = X["x0"] + X["x1"] + noise / 2
    wild = X.prod(axis=1).nlargest(2).index
    y[wild] += 15
    model = Regressor(cv=2).fit(X, y).with_terms(20)
    table = model.encoder_.encode(X)
    design = np.column_stack([np.ones(len(X)), *(term.values(table) for term in model.terms_)])
    leverage = (np.linalg.qr(design)[0] ** 2).sum(axis=1)
    assert leverage[wild].max() < 0.6


def test_it_finds_a_parity_that_no_part_betrays():
    X = pd.DataFrame(product([False, True], repeat=8)).add_prefix("bit")
    model = Classifier(cv=2).fit(X, X.iloc[:, :4].sum(axis=1) % 2)
    assert [term.columns for term in model.terms_] == [("bit0", "bit1", "bit2", "bit3")]


def test_searching_thousands_of_terms_vouches_for_none_in_noise(numbers):
    tables = [numbers(150, 12, seed) for seed in range(5)]
    models = [Regressor().fit(X, noise) for X, noise in tables]
    assert min(len(model.coef_) for model in models) == 0
    for model, (X, noise) in zip(models, tables, strict=True):
        assert model.cv_r2_ < 0.08 and (model.local_fdr_ > 0.01).all()
        assert model.predict(X).var() < 0.1 * noise.var()


@strict
def test_time_ordered_folds_on_a_sample_of_a_long_table(monkeypatch, numbers):
    monkeypatch.setattr(frontier, "MAX_ROWS", 400)
    X, noise = numbers(3000, 3)
    y = X["x0"] * X["x1"] + noise / 2 > 2.5  # about 2% are events
    model = Classifier(cv=list(TimeSeriesSplit(3).split(X))).fit(X, y)
    assert "x0 × x1" in names(model)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.02)
    assert np.isnan(model.cv_predictions_).tolist() == [row < 750 for row in range(3000)]
    assert model.fold_support_.shape == (3, len(model.terms_))


@strict
def test_a_wide_table_with_many_levels(numbers):
    X, noise = numbers(120, 400)
    X["id"], X["town"] = [f"id{row}" for row in range(120)], [f"t{row % 20}" for row in range(120)]
    model = Regressor(cv=2).fit(X, 3 * X["x377"] + noise)
    assert model.summary().terms["term"][0] == "x377"
    assert np.isfinite(model.predict(X.assign(id="new", town="new", x377=np.nan))).all()


@strict
@pytest.mark.parametrize(
    ("estimator", "X", "y"),
    [
        (Regressor, pd.DataFrame({"x": np.arange(30.0)}), np.full(30, 2.5)),
        (Regressor, pd.DataFrame({"x": np.arange(30.0)}), np.arange(30.0)),
        (Regressor, pd.DataFrame({"same": ["a"] * 30}), np.arange(30.0)),
        (Regressor, pd.DataFrame({"tick": ["x", None] * 15}), np.arange(30.0)),
        (Regressor, pd.DataFrame({"x": [1.0, 2.0]}), np.array([0.0, 1.0])),
        (Regressor, pd.DataFrame({"x": np.arange(30.0)}), 9.0 * (np.arange(30) == 4)),
        (Classifier, pd.DataFrame({"x": np.arange(30.0)}), np.arange(30) == 4),
        (Classifier, pd.DataFrame({"x": np.arange(30.0)}), np.arange(30) > 14),
    ],
    ids=[
        "constant",
        "exact",
        "no term",
        "tick",
        "two rows",
        "one nonzero",
        "one event",
        "separable",
    ],
)
def test_degenerate_tables_get_the_right_mean(estimator, X, y):
    model = from_json(estimator().fit(X, y).to_json())
    predictions = model.predict(X) if estimator is Regressor else model.predict_proba(X)[:, 1]
    assert predictions.mean() == pytest.approx(y.mean(), rel=0.01)
    assert " at size = " in str(model.summary())
