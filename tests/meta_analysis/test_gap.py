import numpy as np
import pandas as pd
import pytest

from bakeoff.meta_analysis.sections.gap import gap_section


def test_outliers_are_named_unless_they_lie_within_the_margin(analyse, fits):
    srl = np.linspace(0.5, 0.7, 20)
    gap = np.r_[0.2, -0.1, 0.015, np.linspace(-0.001, 0.001, 17)]
    chart = gap_section(analyse(fits(pd.DataFrame({"srl": srl, "rf": srl + gap})))).items[1]
    assert chart.figure.axes[0].get_legend_handles_labels()[1] == ["b0", "b1"]


def test_it_finds_a_gap_that_grows_with_the_rows(analyse, fits):
    rng = np.random.default_rng(0)
    traits = pd.DataFrame(
        {"rows": 10 ** rng.uniform(2, 4, 60), "features": rng.integers(2, 40, 60), "imbalance": 0.0}
    )
    srl = rng.uniform(0.3, 0.8, 60)
    forest = srl + 0.05 * (np.log10(traits["rows"]) - 3) + rng.normal(0, 0.005, 60)
    means = pd.DataFrame({"srl": srl, "rf": forest, "nn": srl - 0.1, "lasso": srl + 0.01})
    known = {
        "datasets": traits.assign(dataset=[f"b{number}" for number in range(60)]),
        "duplicates": pd.DataFrame({"first": ["b0"], "second": ["b1"], "duplicate": True}),
    }

    def regression(scores):
        return gap_section(analyse(fits(scores), known)).items[-1].rows

    found = regression(means)
    assert set(zip(found["rival"], found["datasets"], strict=True)) == {("rf", 59)}
    slopes = found.set_index("trait")["estimate"].to_dict()
    assert slopes == pytest.approx({"rows": 0.05, "features": 0, "signal": 0}, abs=0.008)
    assert regression(means.head(5)).empty
    assert gap_section(analyse(fits(means[["srl", "lasso"]]), known)) is None
