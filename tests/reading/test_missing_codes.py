import numpy as np
import pandas as pd
import pytest

from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.missing_codes import missing_codes

AGES = list(range(18, 90))


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (AGES, 999),
        (AGES, -1),
        (range(18, 66), 99),
        ([1, 2, 3, 4] * 9, 9),
        ([0, 1] * 20, 8),
        ([1, 2, 3, 4, 5, 6, 7] * 9, 9),
        ([1, 2, 3, 4, 5], 99),
        (range(0, 9000, 7), -99),
        ([-2.5, 0, 3], -9999),
    ],
)
def test_codes_are_refused(values, code):
    objection = missing_codes(Column(pd.Series([*values, *[code] * 5], name="x", dtype=float)))
    assert f"{code} in 5 rows" in objection.text
    assert f"--na-values x={code}" in objection.text


def test_real_values_pass(loans, read):
    for values in (
        [*AGES, 99],
        [-1, 0, 1],
        [4, 6, 8],
        [*[0] * 60, *[1] * 25, *[2] * 9, 3, 3, 4, 7, 9, 9],
        range(-1, 30),
        range(-999, 900, 27),
        [5, 400, 650, 999],
    ):
        dataset = read(loans.assign(x=np.resize(values, 200)).sample(frac=1, random_state=0))
        assert dataset.schema.columns["x"].missing == 0


def test_the_flags_settle_it(loans, read):
    loans.loc[:9, "share"] = -999
    loans.loc[10, "change"] = -999
    missing = read(loans, na_values=["-999"]).predictors.isna().sum()
    assert (missing["share"], missing["change"]) == (10, 1)
    missing = read(loans, na_values=["share=-999"]).predictors.isna().sum()
    assert (missing["share"], missing["change"]) == (10, 0)
    assert read(loans, keep=["share"]).predictors["share"].min() == -999
