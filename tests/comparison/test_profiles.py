import pandas as pd
import pytest

from bakeoff.comparison.evidence.profiles import Profile
from bakeoff.comparison.evidence.sections import profile_in_words


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([0, 0, 0, 1], "1 in 25.0%"),
        ([2, 1, 2, 2], "1 in 25.0%, 2 in 75.0%"),
        ([10, 20, 20, 30, 40], "20 (20 to 30)"),
    ],
)
def test_a_number_with_few_values_is_shown_by_their_shares(values, words):
    assert profile_in_words(Profile.of(pd.Series(10 * values, dtype=float)), False) == words
