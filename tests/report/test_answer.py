import numpy as np
import pandas as pd
import pytest

from bakeoff.analysis.findings import OPTIONAL_NUMBERS, Findings
from bakeoff.report.answer import answer_section


def sentences(lead, spread):
    """The answer when the SRL leads the forest by `lead`, give or take `spread`."""
    forest = 0.8 - lead + spread * np.resize([1, -1], 20)
    scores = pd.DataFrame({"srl": 0.8, "rf": forest}).reset_index(names="dataset")
    scores = scores.melt("dataset", var_name="model", value_name="test_auc")
    scores = scores.reindex(columns=["dataset", "model", *OPTIONAL_NUMBERS])
    scores = scores.assign(
        task="binary", repeat=0, status="ok", transparent=scores["model"] == "srl"
    )
    return answer_section(Findings(scores, "srl", 0.02)).paragraphs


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
    assert "differs by −5.0 points (95% interval −5.5 to −4.5)" in second
    assert "RF has the best mean rank, 1.00 among 2 models, and SRL has 2.00" in third
    assert third.endswith("set SRL apart from RF.")
