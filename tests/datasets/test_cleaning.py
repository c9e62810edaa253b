import gzip
import json

import pandas as pd

from bakeoff.datasets.cleaning import clean
from bakeoff.datasets.sources import pmlb


def factor(**counts):
    cells = [level for level, count in counts.items() for _ in range(count)]
    return pd.DataFrame({"g": pd.Categorical(cells)})


def levels(table, learn_from=None):
    known = table if learn_from is None else learn_from
    return clean(table, known, 0.1)["g"].value_counts(sort=False).to_dict()


def test_levels_with_at_most_a_tenth_of_the_rows_merge_into_a_last_one():
    assert list(levels(factor(a=2, b=15, c=2, d=1)).items()) == [("b", 15), ("Other", 5)]


def test_a_lone_rare_level_keeps_its_name_and_place():
    assert list(levels(factor(a=1, b=19))) == ["a", "b"]


def test_a_level_called_other_is_not_swallowed():
    assert levels(factor(Other=18, a=1, b=1)) == {"Other": 18, "Other (rare)": 2}


def test_a_column_left_with_one_value_is_dropped():
    table = factor(**dict.fromkeys("abcdefghij", 2)).assign(constant=1.0, x=range(20))
    assert list(clean(table, table, 0.1)) == ["x"]


def test_rare_levels_are_judged_by_the_training_rows_alone():
    table = factor(a=18, b=1, c=30, d=5)
    assert levels(table, learn_from=table.head(20)) == {"a": 18, "Other": 36}


def test_a_new_level_does_not_pass_for_a_blank():
    table = pd.DataFrame({"g": pd.Categorical(["a", "b", None, "new"])})
    assert list(clean(table, table.head(3), 0)["g"].isna()) == [False, False, True, False]


def test_types_after_cleaning_are_those_of_the_paper(shared):
    files = list((shared / "reference" / "srl").glob("*.json.gz"))
    assert len(files) == 79
    for file in files:
        reference = json.loads(gzip.decompress(file.read_bytes()))
        table = pmlb.read(shared / "pmlb" / "datasets" / reference["dataset"]).predictors
        types = (
            clean(table, table, 0.1)
            .dtypes.astype(str)
            .replace({"category": "factor", "float64": "numeric"})
        )
        del reference["types"]["target"]
        assert list(types) == list(reference["types"].values()), file.name
