"""What a comparison's page says of its equation."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.checks import caution_items, movement_in_words, predictor_table
from bakeoff.comparison.effect_plots import effect_gallery
from bakeoff.comparison.effects import as_ratio, effect_table, effects_in_words, effects_of
from bakeoff.comparison.equation_section import term_table
from bakeoff.comparison.model import StoredModel
from bakeoff.datasets.dataset import Dataset
from bakeoff.reading.user_file import UserFile
from bakeoff.render.page import Page, Section
from bakeoff.srl import EquationRegressor

SIZES = ["<=20", "20-50", ">50"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    random = np.random.default_rng(0)
    town = random.integers(12, size=600)
    size = random.integers(3, size=600)
    table = pd.DataFrame(
        {
            "town": np.array(list("abcdefghijkl"))[town],
            "size": np.array(SIZES)[size],
            "stage": random.choice([1.0, 2.0, 3.0], 600),
            "share": random.random(600),
            "bmi": random.uniform(15, 35, 600),
        }
    )
    mean = random.normal(size=12)[town] + size - table["stage"] + 3 * table["share"]
    table["y"] = random.normal(mean + (table["bmi"] - 25) ** 2 / 20)
    path = tmp_path_factory.mktemp("towns") / "towns.csv"
    table.to_csv(path, index=False)
    return Dataset.of_file(UserFile(path=path, target="y"))


@pytest.fixture(scope="module")
def stored(dataset):
    terms = ["town", "size", "stage", "share", "bmi", "bmi^2"]
    model = EquationRegressor(terms=terms, cv=None).fit(dataset.predictors, dataset.outcome.values)
    return StoredModel.of_fit(model.to_dict(), dataset.schema, 0.5, {}, {})


def cells(table):
    return pd.DataFrame(table.cells, columns=table.header)


def numbers(text):
    return [float(each) for each in re.findall(r"-?[\d.]+", text.replace("−", "-"))]


def without(equation, name):
    return equation.take([j for j, term in enumerate(equation.terms) if name not in term.columns])


def test_the_model_in_words(stored):
    words = effects_in_words(effects_of(stored.equation), "predicted y")
    for clause in ("rises with share", "falls with stage", "first falls and then rises with bmi"):
        assert clause in words
    assert re.search("differs by (town and size|size and town)", words)


def test_a_u_shape_has_an_effect_for_each_side_with_the_truth_in_its_interval(stored):
    table = cells(effect_table(effects_of(stored.equation), stored, forced=["stage"]))
    [at] = table.index[table["Predictor"] == "bmi"]
    assert table["Shape"][at] == "U-shaped"
    for line in (at, at + 1):
        start, end = numbers(table["Going from"][line])
        _, low, high = numbers(table["Change in y"][line])
        assert low < ((end - 25) ** 2 - (start - 25) ** 2) / 20 < high
    assert "stage (forced)" in set(table["Predictor"])
    assert "by level; the 8 largest of 11 effects" in set(table["Shape"])


@pytest.mark.parametrize(
    ("ratios", "text"),
    [
        ((1.747, 0.71, 7.5), "1.75 (0.71 to 7.50)"),
        ((1.0021, 1.0012, 1.003), "1.002 (1.001 to 1.003)"),
        ((0.0123, 0.00002, 150.2), "0.012 (2.0e-05 to 150)"),
        ((2, np.nan, np.nan), "2.00"),
    ],
)
def test_a_ratio_shows_enough_figures(ratios, text):
    assert as_ratio(dict(zip(["estimate", "low", "high"], np.log(ratios), strict=True))) == text


def test_a_forced_term_is_called_so_and_whole_numbers_go_by_whole_steps(stored, dataset):
    equation = stored.equation
    forced = frozenset(term for term in equation.terms if term.columns == ("stage",))
    in_parts = [equation, equation.take([])]
    rows = equation.encode(dataset.predictors)
    table = cells(term_table(replace(equation, forced=forced), in_parts, rows, "Ratio"))
    table = table.set_index("Term")
    assert table["Fits that use it"][["stage", "share"]].tolist() == ["forced", "1 of 2"]
    assert table["Per"][["stage", "share"]].tolist() == ["1", "0.1"]
    assert table["Ratio"].filter(like="**2").tolist() == ["–"]


def test_a_predictor_is_stable_whichever_of_its_terms_a_fit_has(stored):
    equation = replace(stored.equation, forced=frozenset())
    of_bmi = [j for j, term in enumerate(equation.terms) if term.columns == ("bmi",)]
    in_parts = [*(equation.take([j]) for j in of_bmi), equation]
    first, second = predictor_table(without(equation, "town"), in_parts).cells
    assert first == ["3 of 3", "bmi"]
    assert second[0] == "1 of 3" and "town" not in second[1]
    lacking = predictor_table(without(equation, "bmi"), in_parts)
    assert lacking.cells[0][1] == "[bmi]" and "not in the model" in lacking.notes[0]


def test_a_rows_movement_is_its_mean_distance_from_the_stored_model(stored, dataset):
    equation = stored.equation
    in_parts = [replace(equation, intercept=equation.intercept + shift) for shift in (-1, 2)]
    assert numbers(movement_in_words(stored, in_parts, dataset.predictors).strip(".")) == [1.5, 1.5]


def test_a_reversal_is_listed_with_its_rows(stored, dataset):
    _, table = caution_items(stored.equation, stored.schema)[0].items
    [[name, kind, where, rows, edit]] = table.cells
    above = (dataset.predictors["bmi"] > numbers(where)[0]).sum()
    assert (name, kind, int(rows)) == (
        "bmi",
        "reversal",
        above if "above" in where else 600 - above,
    )
    assert "bmi" in edit
    assert not caution_items(replace(stored.equation, uncertainty=None), stored.schema)


def test_levels_are_drawn_in_their_own_order_or_if_many_in_that_of_their_effect(stored):
    gallery = effect_gallery(stored.equation, stored.schema, "y")
    axes = {chart.title: chart.figure.axes[0] for chart in gallery.charts}
    assert [label.get_text() for label in axes["Effect of size"].get_xticklabels()] == SIZES
    [dots] = axes["Effect of town"].lines
    assert (np.diff(dots.get_ydata()) >= 0).all()


def test_every_figure_and_table_is_a_file_with_the_version_and_seed(stored):
    effects = effects_of(stored.equation)
    table = effect_table(effects, stored, [])
    gallery = effect_gallery(without(without(stored.equation, "town"), "size"), stored.schema, "y")
    stamp = "bakeoff 9.9, seed 7"
    files = Page("", [], [Section("", [table, gallery, table])], subtitle=stamp).files()
    assert {"figures/effect_of_bmi.svg", "tables/effects.csv", "tables/effects_4.tex"} <= set(files)
    assert all(stamp.encode() in content for content in files.values())
    assert f"{effects[0]['low']:.12f}"[:-1].encode() in files["tables/effects.csv"]
