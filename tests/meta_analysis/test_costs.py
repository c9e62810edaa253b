import numpy as np
import pandas as pd
import pytest

from bakeoff.meta_analysis.sections.costs import costs, costs_section

SIZES = {"srl": 10, "lasso": 5, "nn": 10, "xgb": 300, "rf": 9000}


@pytest.fixture
def findings(analyse, fits):
    wobble = np.resize([1e-4, -1e-4], 12)
    leads = {"lasso": -0.003, "nn": -0.001, "xgb": 0.002, "rf": 0.001}
    scores = fits(pd.DataFrame({"srl": 0.8} | {m: 0.8 + wobble + own for m, own in leads.items()}))
    size = scores["model"].map(SIZES)
    return analyse(scores.assign(size=size, fit_seconds=1 / size))


def test_the_front_holds_the_models_that_no_cheaper_one_beats(findings):
    rows = costs(findings).set_index("model")
    assert set(rows.index[rows["size_front"]]) == {"lasso", "srl", "xgb"}
    assert set(rows.index[rows["fit_seconds_front"]]) == {"rf", "xgb"}
    forest = rows.loc["rf"]
    assert forest["simultaneous_low"] < forest["difference"] < forest["simultaneous_high"]
    assert forest["difference"] == pytest.approx(0.001)


def test_a_tie_does_not_fill_the_axis(findings):
    for chart in costs_section(findings).items[:2]:
        low, high = chart.figure.axes[0].get_ylim()
        assert low <= -2 and high >= 2
