import numpy as np
import pandas as pd
import pytest

from bakeoff.meta_analysis.statistics.gap import gap


def test_it_finds_a_gap_that_grows_with_the_rows():
    rng = np.random.default_rng(0)
    traits = pd.DataFrame(
        {"rows": 10 ** rng.uniform(2, 4, 60), "features": rng.integers(2, 40, 60), "imbalance": 0.0}
    )
    srl = rng.uniform(0.3, 0.8, 60)
    forest = srl + 0.05 * (np.log10(traits["rows"]) - 3) + rng.normal(0, 0.005, 60)
    means = pd.DataFrame({"srl": srl, "rf": forest, "nn": srl - 0.1, "lasso": srl + 0.01})
    traits["signal"] = means.max(axis=1)
    found = gap(means, "srl", ["nn", "rf"], traits, {1: 0})
    assert (found.rival, len(found.datasets)) == ("rf", 59)
    slopes = found.slopes.set_index("trait")["estimate"].to_dict()
    assert slopes == pytest.approx({"rows": 0.05, "features": 0, "signal": 0}, abs=0.008)
    assert gap(means.head(5), "srl", ["rf"], traits, {}).slopes.empty
    assert gap(means, "srl", [], traits, {}) is None
