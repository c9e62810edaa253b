import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.effects import effect_gallery, effect_of, effect_table
from bakeoff.comparison.equation_section import term_table
from bakeoff.datasets.dataset import Dataset
from bakeoff.reading.user_file import UserFile
from bakeoff.srl import SparsityRankedRegressor, SRLPlusRegressor


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    random = np.random.default_rng(0)
    town = random.integers(20, size=900)
    x = pd.DataFrame(
        {
            "town": [f"town {each}" for each in town],
            "stage": random.choice([1.0, 2.0, 3.0], 900),
            "share": random.random(900),
        }
    )
    y = random.normal(size=20)[town] + x["stage"] + 3 * x["share"] + random.normal(size=900)
    path = tmp_path_factory.mktemp("towns") / "towns.csv"
    x.assign(y=y).to_csv(path, index=False)
    dataset = Dataset.of_file(UserFile(path=path, target="y"))
    model = SRLPlusRegressor(max_terms=3, cv=2, always=["stage", "share"])
    return model.fit(dataset.predictors, y).equation_, dataset.schema


def test_a_lookup_is_named_with_its_size_and_whole_numbers_go_by_whole_steps(fitted):
    equation, _ = fitted
    table = term_table(equation, [equation, equation.take([])], ratio="Ratio")
    cells = pd.DataFrame(table.cells, columns=table.header).set_index("Term")
    assert cells["Per"].to_dict() == {"lookup(town, 20 levels)": "1", "stage": "1", "share": "0.1"}
    assert set(cells["Selected"]) == {"50%"}


def test_a_numbers_effect_per_unit_is_its_slope(fitted):
    equation, schema = fitted
    table = effect_table(equation, schema, ratio="")
    per_unit = {row[0]: row[-1] for row in table.cells}
    assert float(per_unit["share"]) == pytest.approx(3, abs=0.3)
    assert per_unit["town"] == "–"


def test_many_levels_are_drawn_in_order_of_their_effect(fitted):
    equation, schema = fitted
    axes = [chart.figure.axes[0] for chart in effect_gallery(equation, schema, "").charts]
    [dots] = next(ax.lines for ax in axes if ax.get_xlabel() == "town")
    assert (np.diff(dots.get_ydata()) >= 0).all()


def test_a_curve_that_turns_is_measured_between_its_extremes():
    random = np.random.default_rng(0)
    x = pd.DataFrame({"bmi": random.uniform(15, 35, 300)})
    y = (x["bmi"] - 25) ** 2 + random.normal(size=300)
    effect = effect_of(SparsityRankedRegressor(cv=2).fit(x, y).equation_, "bmi", is_ratio=False)
    nearer, farther = sorted([abs(effect.low - 25), abs(effect.high - 25)])
    assert nearer < 0.5 and farther > 7
    assert abs(effect.changes[""]) == pytest.approx(farther**2, rel=0.05)


def test_a_predictor_in_a_product_names_its_partner(fitted):
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(300, 2)), columns=["stage", "share"])
    y = 3 * x["stage"] * x["share"] + random.normal(size=300)
    table = effect_table(SparsityRankedRegressor(cv=2).fit(x, y).equation_, fitted[1], ratio="")
    assert table.header[-1] == "Depends on"
    assert {row[0]: row[-1] for row in table.cells} == {"stage": "share", "share": "stage"}
