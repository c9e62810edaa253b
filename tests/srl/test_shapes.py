import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from bakeoff.srl import EquationClassifier, EquationRegressor, from_json
from bakeoff.srl.explain.order import level_order
from bakeoff.srl.terms.columns import Factor

RNG = np.random.default_rng(0)
X = pd.DataFrame({"x": RNG.integers(0, 101, 400), "z": RNG.uniform(1, 2, 400)})
X["flag"] = RNG.integers(0, 2, 400)
x = X["x"]


def fitted(terms, y):
    return EquationRegressor(terms=terms, cv=None).fit(X, y)


@pytest.mark.parametrize(
    ("terms", "y", "shape"),
    [
        (["x"], -x, "falling"),
        (["x", "x^2"], (x - 60) ** 2, "U-shaped"),
        (["x", "max(x - 40, 0)"], -abs(x - 40), "inverted U"),
        (["max(50 - x, 0)"], x.clip(upper=50), "rising, levels off"),
        (["max(x - 50, 0)"], x.clip(lower=50), "flat, then rising"),
        (["x > 30"], x < 31, "step down"),
        (["flag"], X["flag"], "higher at 1"),
        (["x * flag"], x * X["flag"], "depends on flag"),
    ],
)
def test_a_shape_is_named(terms, y, shape):
    assert fitted(terms, y * 1.0).summary().effects["shape"][0].endswith(shape)


def test_a_u_shape_has_an_effect_for_each_arm():
    effects = fitted(["x", "x^2"], (x - 60.0) ** 2).summary().effects
    assert effects["end"][0] == effects["start"][1] == 60
    expected = (effects["end"] - 60) ** 2 - (effects["start"] - 60) ** 2
    np.testing.assert_allclose(effects["estimate"], expected)


@pytest.mark.parametrize(
    ("terms", "y", "kind", "rows", "edit", "edited"),
    [
        (["x", "max(x - 80, 0)"], -abs(x - 80), "reversal", x > 80, "Delete `max(x - 80", ["x"]),
        (["x >= 90"], x >= 90, "cliff", x >= 90, "Replace `(x >= 90)` by `x`", ["x"]),
        (["clip(x, 0, 70)"], x, "cap", x > 70, "Replace `clip(x, 0, 70)` by `x`", ["x"]),
        (["max(x - 20, 0)"], x, "cap", x < 20, "Add `x`", ["max(x - 20, 0)", "x"]),
        (["x / z > 70"], x / X["z"], "cliff", x / X["z"] > 70, "Replace `(x /", ["x / z"]),
    ],
)
def test_a_caution_counts_its_rows_and_its_edit_removes_it(terms, y, kind, rows, edit, edited):
    y = y + 0.0
    [caution] = from_json(fitted(terms, y).to_json()).summary().cautions.itertuples()
    assert (caution.kind, caution.rows) == (kind, rows.sum())
    assert caution.edit.startswith(edit)
    assert kind not in fitted(edited, y).summary().cautions["kind"].tolist()


def test_events_are_counted_and_too_few_are_warned_of():
    y = np.random.default_rng(1).random(400) < expit(x / 50 - 4)
    summary = EquationClassifier(terms=["x", "z", "flag", "x > 60"], cv=None).fit(X, y).summary()
    assert summary.cautions["events"].tolist() == [y[x > 60].sum()]
    assert f"5 fitted numbers, but only {y.sum()} rows of the rarest class" in str(summary)
    assert "but only" not in str(EquationClassifier(terms=["x"], cv=None).fit(X, y).summary())


@pytest.mark.parametrize(
    "levels",
    [
        ("<=20", "20-50", ">50", "unknown"),
        ("under 5", "5 to 10", "10+", "over 1,000"),
        ("(-inf, -2]", "(-2, -0.5]", "(-0.5, inf)"),
        ("1 year", "2 years", "10 years"),
        ("Very low", "Low", "Medium", "High", "Very high"),
        ("stage II", "stage V", "stage IX"),
        ("Mon", "Tue", "Fri"),
    ],
)
def test_levels_are_put_in_the_order_of_their_labels(levels):
    given = tuple(sorted(levels, reverse=True))
    assert tuple(given[at] for at in level_order(Factor("f", given, False, 0))) == levels


def test_other_levels_keep_their_order():
    for levels in ("A1", "A2", "B1"), ("6 months", "1 year"), ("north", "south"):
        assert level_order(Factor("f", levels, False, 0)) is None
    days = pd.Categorical.from_codes(x % 3, ["Sun", "Mon", "Tue"], ordered=True)
    model = EquationRegressor(cv=None).fit(pd.DataFrame({"day": days}), x)
    assert from_json(model.to_json()).effect_curves("day")["value"].tolist() == [
        "Sun",
        "Mon",
        "Tue",
    ]
