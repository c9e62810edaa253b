import numpy as np
import pytest

from bakeoff.analysis.transparency import stability


def test_it_is_one_for_the_same_terms_and_near_zero_for_random_ones():
    assert stability([["a", "b"], ["b", "a"]], 10) == 1
    rng = np.random.default_rng(0)
    random = [list(rng.choice(50, 10, replace=False)) for _ in range(200)]
    assert stability(random, 50) == pytest.approx(0, abs=0.01)


def test_two_folds_of_equal_size_give_kunchevas_index():
    common, size, candidates = 2, 3, 10
    expected = (common * candidates - size**2) / (size * (candidates - size))
    assert stability([list("abc"), list("abd")], candidates) == pytest.approx(expected)


@pytest.mark.parametrize("folds", [[], [["a"]], [[], []], [["a", "b"], ["a", "b"]]])
def test_it_is_undefined_where_chance_would_agree_too(folds):
    assert np.isnan(stability(folds, 2))
