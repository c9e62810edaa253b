import pandas as pd
import pytest

from bakeoff.comparison.evidence.profiles import Profile


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([0, 0, 0, 1], "1: 25.0%"),
        ([2, 1, 2, 2], "1: 25.0%, 2: 75.0%"),
        ([10, 20, 20, 30, 40], "20 (20 to 30)"),
    ],
)
def test_a_number_with_few_values_is_shown_by_their_shares(values, words):
    assert Profile.of(pd.Series(10 * values, dtype=float)).in_words(is_day=False) == words


def test_the_mean_does_not_give_away_the_one_row_that_differs():
    profile = Profile.of(pd.Series([0.0] * 99 + [4321.0]))
    assert (profile.mean, profile.sd, profile.levels) == (0, 0, {"0": 99})
