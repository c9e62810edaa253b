import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.takeaway import explain
from bakeoff.srl import SRLPlusRegressor


@pytest.fixture(scope="module")
def takeaway():
    random = np.random.default_rng(0)
    town = random.integers(30, size=900)
    x = pd.DataFrame(
        {
            "town": pd.Categorical([f"town {each}" for each in town]),
            "stage": random.choice([1.0, 2.0, 3.0], 900),
            "share": random.random(900),
        }
    )
    y = random.normal(size=30)[town] + x["stage"] + 3 * x["share"] + random.normal(size=900)
    model = SRLPlusRegressor(max_terms=3, cv=2, always=["stage", "share"]).fit(x, y)
    return explain(model, [model.terms_], as_ratios=False)


def test_a_lookup_is_named_with_its_size_and_whole_numbers_go_by_whole_steps(takeaway):
    steps = takeaway.terms.set_index("term")["step"].to_dict()
    assert steps == {"lookup(town, 30 levels)": 1, "stage": 1, "share": 0.1}
    assert '"town 7":' in takeaway.equation


def test_many_levels_are_drawn_in_order_of_their_effect(takeaway):
    assert takeaway.curves["town"].curves["prediction"].is_monotonic_increasing
