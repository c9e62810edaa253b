import numpy as np
import pytest

from bakeoff.srl.terms.rounding import quantiles


@pytest.mark.parametrize("rows", [1, 2, 7, 100, 1001])
def test_quantiles_are_those_of_numpy(rows):
    random = np.random.default_rng(rows)
    shares = np.array([0, 1, 0.5, *random.uniform(size=50)])
    for values in (random.lognormal(size=rows), random.integers(3, size=rows).astype(float)):
        assert np.array_equal(quantiles(np.sort(values), shares), np.quantile(values, shares))
