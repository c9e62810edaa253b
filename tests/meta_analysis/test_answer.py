from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bakeoff.meta_analysis.sections.answer import answer_section
from bakeoff.meta_analysis.statistics.findings import OPTIONAL_NUMBERS, Findings


def findings(lead, spread, **more):
    """The SRL leads the forest by `lead`, give or take `spread`."""
    forest = 0.8 - lead + spread * np.resize([1, -1], 20)
    scores = pd.DataFrame({"srl": 0.8, "rf": forest}).reset_index(names="dataset")
    scores = scores.melt("dataset", var_name="model", value_name="test_auc")
    scores = scores.reindex(columns=["dataset", "model", *OPTIONAL_NUMBERS])
    scores = scores.assign(
        task="binary", repeat=0, status="ok", transparent=scores["model"] == "srl"
    )
    scores["dataset"] = "d" + scores["dataset"].astype(str)
    return Findings(scores, "srl", 0.02, labels={"srl": "SRL", "rf": "RF"}, **more)


def sentences(*arguments, **more):
    return answer_section(findings(*arguments, **more)).paragraphs


@pytest.mark.parametrize(
    ("lead", "spread", "opening", "relation"),
    [
        (0.05, 0.01, "SRL predicts better than every black box", "is better than RF"),
        (-0.05, 0.01, "SRL predicts worse than RF on binary outcomes", "is worse than RF"),
        (
            0,
            0.01,
            "no black box predicts better than SRL by as much as 2 points",
            "equivalent to RF",
        ),
        (
            0,
            0.1,
            "cannot rule out that it loses more than 2 points to RF",
            "cannot be told from RF",
        ),
    ],
)
def test_the_answer_follows_the_numbers(lead, spread, opening, relation):
    first, second, _ = sentences(lead, spread)
    assert opening in first
    assert relation in second


def test_it_quotes_the_interval_and_the_ranks():
    _, second, third = sentences(-0.05, 0.01)
    assert "lead in test AUC is −5.0 points (95% interval −5.5 to −4.5)" in second
    assert "RF has the best mean rank, 1.00 among 2 models, and SRL has 2.00" in third
    assert third.endswith("set SRL apart from RF.")


def test_the_headline_leaves_out_development_data_and_their_duplicates():
    twins = pd.DataFrame({"first": ["d0", "d5"], "second": ["d1", "d6"], "duplicate": True})
    designed_on = {"srl": ["d0", "d2"], "not in the study": ["d3"]}
    found = findings(0, 0.01, designed_on=designed_on, duplicates=twins)
    found.scores.loc[
        found.scores.eval("model == 'srl' and dataset in ['d1', 'd2']"), "test_auc"
    ] = 1
    [row] = found.comparisons.itertuples()
    assert (row.datasets, row.verdict) == (16, "equivalent")
    assert found.rankings["binary"].models["datasets"].tolist() == [16, 16]
    assert answer_section(found).paragraphs[-1] == (
        "The conclusions leave out the 3 datasets on which SRL was designed, and rest on the "
        "other 17. Duplicates count once, so 17 datasets count as 16."
    )


def test_it_says_if_all_is_development_data_or_a_name_is_unknown():
    every = {"srl": [f"d{number}" for number in range(20)]}
    assert "no fair test" in sentences(0, 0.01, designed_on=every)[-1]
    assert "not in the study: slr and d20." in sentences(0, 0.01, declared={"slr": ["d20"]})[-1]


def test_it_names_a_dataset_that_decides_a_verdict():
    found = findings(0, 0.01)
    found.scores.loc[found.scores.eval("model == 'rf' and dataset == 'd7'"), "test_auc"] = 0.5
    assert "against RF (to “equivalent” without d7)" in answer_section(found).paragraphs[1]


def test_a_baseline_does_not_stretch_the_headlines_axis():
    found = findings(0, 0.01)
    guess = found.scores.query("model == 'rf'").assign(model="guess", test_auc=0.5)
    found = replace(found, scores=pd.concat([found.scores, guess]), guesses=["guess"])
    [chart] = answer_section(found).exhibits
    assert chart.figure.axes[0].get_xlim()[1] < 3 and "Not drawn: guess" in chart.caption
