import numpy as np
import pytest
from scipy.optimize import approx_fprime

from bakeoff.models.bfgs import objective


@pytest.mark.parametrize("binary", [False, True])
def test_the_gradient_is_that_of_the_objective(binary):
    random = np.random.default_rng(0)
    x, y, weights = random.normal(size=(20, 3)), random.random(20).round(), random.normal(size=9)
    numerical = approx_fprime(weights, lambda w: objective(w, x, y, 0.1, binary)[0], 1e-7)
    assert objective(weights, x, y, 0.1, binary)[1] == pytest.approx(numerical, abs=1e-4)
