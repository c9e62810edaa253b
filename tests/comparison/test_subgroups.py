import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.evidence.subgroups import cuts_of, subgroups
from bakeoff.datasets.dataset import Dataset
from bakeoff.errors import Refused
from bakeoff.reading.user_file import UserFile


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


@pytest.mark.parametrize("seed", range(5))
def test_no_cut_is_one_persons_value_even_if_most_are_at_a_cap(seed):
    own = np.random.default_rng(seed).uniform(100, 1000, 20).round(2)
    for column in (pd.Series(own), pd.Series([*own, *[1000.0] * 200])):
        cuts = cuts_of(column)
        assert cuts and not set(cuts) & set(own)
        assert len(sizes(column)) > 1


def test_a_rare_level_is_not_named():
    column = pd.Series(["a"] * 10 + ["Dr Who"] * 9, dtype="category")
    assert sizes(column) == {"a": 10, "(all other)": 9}


def read(path, **options):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "income": random.normal(50, 10, 200).round(1),
            "region": random.choice(["north", "south"], 200),
            "day": pd.date_range("2023-01-01", periods=200).astype(str),
            "note": [f"n{row}" for row in range(200)],
            "odd": ["high", *range(199)],
            "late": random.integers(2, size=200),
        }
    )
    table.to_csv(path, index=False)
    return table, Dataset.of_file(UserFile(path=path, target="late", **options))


def test_a_dropped_column_forms_groups_and_is_no_predictor(tmp_path):
    options = {"drop": ["region", "day", "odd"], "subgroup": ["Region", "day", "income"]}
    table, dataset = read(tmp_path / "loans.csv", **options)
    (tmp_path / "table").write_bytes(dataset.to_parquet())
    again = Dataset.from_parquet(tmp_path / "table")
    assert list(again.predictors) == ["income"]
    assert sizes(again.aside["region"]) == table["region"].value_counts().to_dict()
    assert next(iter(sizes(again.aside["day"], are_days=True))).startswith("up to 2023-02-")


@pytest.mark.parametrize(
    ("name", "message"), [("regoin", "Did you mean"), ("note", "forms no groups"), ("odd", "row 2")]
)
def test_what_forms_no_groups_is_refused(tmp_path, name, message):
    with pytest.raises(Refused, match=message):
        read(tmp_path / "loans.csv", drop=["odd"], subgroup=[name])
