"""Terms that experts write: ratios, differences, distances, cycles, slopes and tables."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from bakeoff.srl import SRLPlusClassifier as Classifier
from bakeoff.srl import SRLPlusRegressor as Regressor
from bakeoff.srl import SRLPlusSurvival as Survival
from bakeoff.srl import from_json
from bakeoff.srl.terms.expressions import evaluate

pytestmark = pytest.mark.filterwarnings("error", "ignore:The effect of")
N = 1500
KINDS = ("ratio", "difference", "distance", "cycle", "slopes", "two-way", "one-way")


@cache
def simulated(kind):
    """Columns, the signal of one kind of term in them, and a part of that term's name."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"other": rng.normal(size=N)})
    if kind == "ratio":
        X["income"] = rng.lognormal(10, 0.6, N)
        X["debt"] = X["income"] * rng.uniform(0, 1, N) * rng.uniform(0.5, 1.5, N)
        return X, 6 * (X["debt"] / X["income"] - 0.4).clip(0), "debt / income"
    if kind == "difference":
        X["systolic"] = rng.normal(130, 15, N)
        X["diastolic"] = rng.normal(80, 12, N)
        return X, (X["systolic"] - X["diastolic"] - 50).abs() / 8, "systolic - diastolic"
    if kind == "distance":
        X["lat"] = rng.uniform(50, 52, N)
        X["lon"] = rng.uniform(-2, 1, N)
        km = 111 * np.hypot(X["lat"] - 51.3, 0.63 * (X["lon"] + 0.2))
        return X, (70 - km).clip(0) / 10, "km from (51."
    if kind == "cycle":
        X["hour"] = rng.integers(0, 24, N)
        return X, 2 * np.cos(2 * np.pi * (X["hour"] - 3) / 24), "cycle(hour, period 24, peak 3)"
    if kind == "one-way":
        X["store"] = rng.integers(0, 60, N)
        return X, 4.0 * X["store"].isin([3, 11, 19, 20, 28, 35, 41, 47, 55]), "table(store, "
    site = rng.integers(0, 24 if kind == "slopes" else 8, N)
    X["site"] = [f"s{at}" for at in site]
    dose = rng.uniform(0, 10, N)
    if kind == "slopes":
        X["dose"] = dose
        return X, rng.normal(size=24)[site] * (X["dose"] - 5) / 2, "lookup(site, 24 levels) × dose"
    X["plan"] = rng.choice(list("abcdefg"), N)
    cells = rng.normal(size=(8, 7))[site, pd.factorize(X["plan"])[0]]
    return X, 2 * cells, "table(site, plan, 72 cells)"


@cache
def fitted(kind):
    X, signal, _ = simulated(kind)
    noise = np.random.default_rng(1).normal(size=N)
    return Regressor(cv=2).fit(X, signal + X["other"] / 2 + noise / 2)


def has(model, part):
    return any(part in term.name for term in model.terms_)


@pytest.mark.parametrize("kind", KINDS)
def test_the_true_term_is_found_and_little_else(kind):
    X, signal, name = simulated(kind)
    model = fitted(kind)
    assert has(model, name) and len(model.terms_) <= 6
    assert (model.predict(X) - signal - X["other"] / 2).std() < 0.2


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_printed_stored_and_drawn(kind, by_hand):
    X = simulated(kind)[0]
    model = fitted(kind)
    rows = X[:40].copy()
    for name in X.columns[1:]:  # a blank, a zero or a new level, and a wild value
        odd = [None, "new", "new"] if name in ("site", "plan") else [np.nan, 0, -1e6]
        rows[name] = [*rows[name][:-3], *odd]
    predictions = model.predict(rows)
    assert np.abs(predictions).max() < 3 * np.abs(model.predict(X)).max()
    complete = rows.notna().all(axis=1).to_numpy()
    np.testing.assert_allclose(by_hand(model.equation(14), rows[complete]), predictions[complete])
    table = model.encoder_.encode(rows)
    for term in model.terms_:  # the exports are written from the expression
        np.testing.assert_allclose(evaluate(term.expression, table), term.values(table) * term.unit)
    assert (from_json(model.to_json()).predict(rows) == predictions).all()
    ax = model.plot_effect(*X.columns.drop("other")[::-1][:2], ax=Figure().subplots())
    assert np.ptp(ax.get_ylim()) > 2


@pytest.mark.parametrize("outcome", ["two classes", "three classes", "time", "count"])
@pytest.mark.parametrize("kind", ["ratio", "two-way"])
def test_it_serves_every_outcome(kind, outcome):
    X, signal, name = simulated(kind)
    rng = np.random.default_rng(2)
    score = 1.5 * (signal - signal.mean()) / signal.std()
    if outcome == "time":
        times = rng.exponential(np.exp(-score))
        model = Survival(cv=2).fit(X, np.column_stack([times < 3, times.clip(max=3)]))
    elif outcome == "count":
        model = Regressor(cv=2, family="poisson").fit(X, rng.poisson(np.exp(1 + score / 3)))
    elif outcome == "two classes":
        model = Classifier(cv=2).fit(X, 1.5 * score + rng.logistic(size=N) > 0)
    else:
        model = Classifier(cv=2).fit(X, np.digitize(2 * score + rng.logistic(size=N), [-0.7, 0.7]))
    assert has(model, name)


@pytest.mark.parametrize(
    ("kind", "signs"),
    [
        ("ratio", {"debt": 1, "income": -1}),
        ("ratio", {"debt": 1, "income": 1}),
        ("difference", {"diastolic": -1}),
        ("distance", {"lat": 1}),
        ("cycle", {"hour": -1}),
        ("slopes", {"dose": 1}),
        ("one-way", {"store": 1}),
    ],
)
def test_monotone_holds(kind, signs):
    X, signal, name = simulated(kind)
    noise = np.random.default_rng(1).normal(size=N)
    model = Regressor(cv=2, monotone=signs).fit(X, signal + noise / 2)
    if signs == {"debt": 1, "income": -1}:
        assert has(model, name)
    for column, sign in signs.items():
        grid = np.linspace(X[column].min() - X[column].std(), X[column].max(), 100)
        swept = X.loc[np.repeat(range(30), 100)].assign(**{column: np.tile(grid, 30)})
        assert (sign * np.diff(model.predict(swept).reshape(30, -1)) >= -1e-12).all()


@pytest.mark.parametrize("kind", ["ratio", "distance", "two-way"])
def test_without_interactions_no_term_reads_two_columns(kind):
    X, signal, _ = simulated(kind)
    model = Regressor(cv=2, interactions=False).fit(X, signal + X["other"])
    assert {len(term.columns) for term in model.terms_} == {1}


def test_unlike_quantities_are_never_subtracted():
    X, signal, _ = simulated("difference")
    X = X.set_axis(["other", "height", "age"], axis=1)
    assert not has(Regressor(cv=2).fit(X, signal + X["other"]), "height - age")


def test_there_are_at_most_two_tables_and_their_numbers_are_counted():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 9, size=(6, 4000))
    X = pd.DataFrame(codes.T).add_prefix("f").map("abcdefghi".__getitem__)
    y = sum(rng.normal(size=(9, 9))[codes[j], codes[j + 1]] for j in (0, 2, 4))
    model = Regressor(cv=2).fit(X, y + rng.normal(size=4000))
    tables = [term.pieces[0] for term in model.terms_ if term.kind == "table"]
    assert [len(table.entries) for table in tables] == [100, 100]
    assert model.summary().fitted_numbers >= 200 + len(model.terms_) - 2
    assert model.frontier_.query("chosen")["numbers"].item() == model.summary().fitted_numbers


def test_a_larger_budget_lets_the_frontier_go_on(numbers):
    X, noise = numbers(1500, 45)
    model = Regressor(cv=2, max_terms=60).fit(X, X.sum(axis=1) + noise)
    assert len(model.terms_) >= 45 and model.cv_r2_ > 0.97
