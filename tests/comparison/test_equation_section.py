import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.effects import effect_gallery, effect_table, effects_of
from bakeoff.comparison.equation_section import term_table
from bakeoff.datasets.dataset import Dataset
from bakeoff.reading.user_file import UserFile
from bakeoff.srl import SRLPlusRegressor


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
    table = effect_table(effects_of(equation, as_ratios=False), schema, ratio="")
    per_unit = {row[0]: row[-1] for row in table.cells}
    assert float(per_unit["share"]) == pytest.approx(3, abs=0.3)
    assert per_unit["town"] == "–"


def test_many_levels_are_drawn_in_order_of_their_effect(fitted):
    equation, schema = fitted
    [chart] = effect_gallery(equation, [], ["town"], schema, "").charts
    [dots] = chart.figure.axes[0].lines
    assert (np.diff(dots.get_ydata()) >= 0).all()
