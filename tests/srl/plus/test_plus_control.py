"""always, monotone, interactions, steps and with_terms."""

import numpy as np
import pytest

from bakeoff.srl import EquationRegressor, from_json
from bakeoff.srl import SRLPlusClassifier as Classifier
from bakeoff.srl import SRLPlusRegressor as Regressor
from bakeoff.srl.terms.pieces.numbers import Code, Step, StepSign

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("binary", [False, True])
def test_an_always_column_is_in_every_equation_and_is_not_shrunk(numbers, binary):
    X, noise = numbers(300, 5)
    X["arm"] = np.where(X.pop("x4") > 0, "treated", "control")
    X["site"] = np.resize(["a", "b", "c"], len(X))
    y = X["x0"] + 0.1 * (X["arm"] == "treated") + noise
    y = (y > 0).astype(float) if binary else y
    model = (Classifier if binary else Regressor)(always=["arm", "site"], cv=2).fit(X, y)
    assert model.frontier_["terms"].min() == 3
    for shorter in map(model.with_terms, model.frontier_["terms"]):
        for equation in (shorter.equation_, *shorter.fold_models_):
            assert {"arm=treated", "site=b", "site=c"} <= {term.name for term in equation.terms}
        # An unshrunk coefficient leaves no mean residual in its own rows.
        residual = y - shorter.equation_.link.mean(shorter._linear_predictor(X))
        assert abs(residual[X["arm"] == "treated"].mean()) < 1e-3
    with pytest.raises(ValueError, match="shortest equation has 3 terms"):
        model.with_terms(2)


def test_always_takes_terms_and_fits_them_unshrunk(tangled):
    X, y = tangled(0)
    always = ["max(age - 60, 0)", "flag * (site == 'a')", "race", "age / max(income, 1)"]
    model = Regressor(always=always, cv=2).fit(X, y)
    assert model.summary().terms["forced"].sum() == 4 < len(model.terms_)
    alone = EquationRegressor(terms=always, cv=None).fit(X, y)
    assert model.with_terms(4).predict(X) == pytest.approx(alone.predict(X), abs=0.05)


@pytest.mark.parametrize("always", [None, ["site", "smoker"]])
def test_monotone_orders_levels_and_signs_a_yes_no_column(tangled, always):
    X, y = tangled(3)
    X["smoker"] = np.where(X.pop("flag"), "Yes", "No")
    X.loc[:1, "site"] = "rare"
    order = [*"fbdace", "rare"]
    y = y + X["site"].map(order.index) / 2 - (X["smoker"] == "Yes")
    model = Regressor(monotone={"site": order, "smoker": -1}, always=always, cv=2).fit(X, y)
    for name, levels in {"site": order, "smoker": ["Yes", "No"]}.items():
        steps = np.diff([model.predict(X.assign(**{name: level})) for level in levels], axis=0)
        assert steps.min() > -1e-12 and steps.max() > 0


def test_a_monotone_fit_keeps_the_half_of_a_valley_that_it_may(numbers):
    X, noise = numbers(500, 2)
    model = Regressor(monotone={"x0": 1}, cv=2).fit(X, 2 * X["x0"].abs() + noise / 4)
    low, middle, high = model.predict(X[:3].assign(x0=[-2, 0, 2], x1=0))
    assert middle - low < 0.3 and high - middle > 2


@pytest.mark.parametrize(("interactions", "most"), [(False, 1), (0, 1), (1, 2), (2, 3), (True, 3)])
def test_interactions_bounds_the_pieces_of_a_term(numbers, interactions, most):
    X, noise = numbers(300, 3)
    y = X["x0"] + X["x0"] * X["x1"] + X.prod(axis=1) + noise / 4
    model = Regressor(interactions=interactions, cv=2).fit(X, y)
    assert max(len(term.pieces) for term in model.terms_) == most


@pytest.mark.parametrize("steps", [True, False])
def test_a_real_cliff_is_found_at_its_round_knot_unless_steps_are_forbidden(numbers, steps):
    X, noise = numbers(1500, 2)
    X["age"] = np.random.default_rng(1).integers(18, 90, len(X))
    model = Regressor(steps=steps, cv=2).fit(X, 3 * (X["age"] > 65) + X["x0"] + noise / 2)
    pieces = [piece for term in model.terms_ for piece in term.pieces]
    jumps = [piece.name for piece in pieces if isinstance(piece, Step | StepSign | Code)]
    assert jumps == (["(age > 65)"] if steps else [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"always": ["agee"]}, "line 1.*agee"),
        ({"always": ["age**2"], "monotone": {"age": 1}}, "could turn against monotone"),
        ({"monotone": {"site": ["north"]}}, "List them all"),
        ({"monotone": {"age": ["young", "old"]}}, "must be 1 or -1"),
        ({"monotone": {"agee": 1}}, r"monotone names \['agee'\]"),
        ({"monotone": {"site": 1}}, "'site', whose values are labels"),
        ({"monotone": {"age": 2}}, "must be 1 or -1"),
        ({"always": ["age", "grade"], "max_terms": 2}, "needs 3 terms, but max_terms is 2"),
        ({"always": ["same"]}, "all alike"),
        ({"max_terms": 0}, "max_terms"),
    ],
)
def test_bad_settings_are_refused(mixed, settings, message):
    X, y = mixed
    with pytest.raises(ValueError, match=message):
        Regressor(**settings).fit(X.assign(same=1), y)


def test_with_terms_gives_a_whole_model_and_leaves_the_first_alone(mixed):
    X, y = mixed
    model = Regressor(cv=3).fit(X, y)
    before, short = model.to_json(), model.with_terms(2)
    assert model.to_json() == before
    assert len(short.summary().terms) == 2 and short.cv_r2_ < model.cv_r2_
    row = short.frontier_.query("chosen").squeeze()
    assert row["cv_error"] == pytest.approx(np.mean((y - short.cv_predictions_) ** 2))
    assert model.with_terms(0).predict(X) == pytest.approx(y.mean())
    with pytest.raises(ValueError, match="loaded from JSON"):
        from_json(before).with_terms(2)


def test_the_plots_run_along_the_frontier(tangled):
    from matplotlib.figure import Figure

    model = Regressor(cv=2).fit(*tangled(0))
    curve = model.plot_frontier(Figure().subplots()).lines[0]
    assert curve.get_xydata().tolist() == model.frontier_[["terms", "cv_error"]].to_numpy().tolist()
    at_chosen = [
        line.get_ydata()[model.tuning_.index]
        for line in model.plot_path(Figure().subplots()).lines[:-1]
    ]
    assert sorted(filter(None, at_chosen)) == sorted(model.coef_)


def test_each_size_predicts_as_its_own_model_does(numbers):
    X, noise = numbers(200, 4)
    model = Classifier(cv=2).fit(X, X["x0"] + X["x1"] * X["x2"] > noise)
    own = [model.with_terms(terms).predict_proba(X)[:, 1] for terms in model.frontier_["terms"]]
    assert len(own) > 2 and np.array(model.predict_by_size(X)) == pytest.approx(np.array(own))
