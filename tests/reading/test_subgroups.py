import numpy as np
import pandas as pd
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.errors import Refused
from bakeoff.reading.subgroups import cuts_of, subgroups


def sizes(column, are_days=False):
    groups = subgroups(column, cuts_of(column), are_days)
    assert (np.sum(list(groups.values()), axis=0) == 1).all()
    return {name: rows.sum() for name, rows in groups.items()}


def test_a_number_is_cut_at_round_quartiles_unless_it_has_few_values():
    assert sizes(pd.Series([*np.arange(0.5, 400), np.nan])) == {
        "up to 100": 100,
        "over 100, up to 200": 100,
        "over 200, up to 300": 100,
        "over 300": 100,
        "(missing)": 1,
    }
    assert sizes(pd.Series([1.0, 2.5] * 10)) == {"1": 10, "2.5": 10}
    assert sizes(pd.Series([*range(8), *[9.0] * 90])) == {"up to 7": 8, "over 7": 90}


def test_a_rare_level_is_not_named():
    column = pd.Series(["a"] * 10 + ["Dr Who"] * 9, dtype="category")
    assert sizes(column) == {"a": 10, "(all other)": 9}


def test_a_dropped_column_forms_groups_and_is_no_predictor(loans, read, tmp_path):
    day = pd.date_range("2023-01-01", periods=200).astype(str)
    dataset = read(
        loans.assign(day=day), drop=["region", "day"], subgroup=["Region", "day", "income"]
    )
    (tmp_path / "table").write_bytes(dataset.to_parquet())
    again = Dataset.from_parquet(tmp_path / "table")
    pd.testing.assert_frame_equal(again.predictors, read(loans, drop=["region"]).predictors)
    assert sizes(again.aside["region"]) == loans["region"].value_counts().to_dict()
    assert next(iter(sizes(again.aside["day"], are_days=True))).startswith("up to 2023-02-")


@pytest.mark.parametrize(
    ("name", "message"), [("regoin", "Did you mean"), ("note", "forms no groups"), ("odd", "row 2")]
)
def test_what_forms_no_groups_is_refused(loans, read, name, message):
    table = loans.assign(note=[f"n{row}" for row in range(200)], odd=["high", *range(199)])
    with pytest.raises(Refused, match=message):
        read(table, drop=["odd"], subgroup=[name])
