import json

import numpy as np
import pandas as pd
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.errors import Refused
from bakeoff.reading.user_file import UserFile


def test_types_and_missing_cells(loans, read, tmp_path):
    loans = loans.astype({"share": object}).replace("east", "NA")
    loans.loc[:2, "share"] = ["", "NA", "?"]
    loans.loc[0, "region"] = ""
    dataset = read(loans.assign(children=["0", "1", "2", "3+"] * 50, gene=["AA", "Aa"] * 100))
    columns = dataset.schema.columns
    assert (columns["share"].missing, columns["region"].missing) == (3, 1)
    assert "NA" in columns["region"].levels
    assert columns["children"].levels == ["0", "1", "2", "3+"]
    assert columns["gene"].levels == ["AA", "Aa"]
    (tmp_path / "stored").write_bytes(dataset.to_parquet())
    assert Dataset.from_parquet(tmp_path / "stored").schema == dataset.schema


def test_the_spelling_of_levels_changes_nothing(loans, read, same):
    respelt = loans.replace({"east": "Z", "west": "a"})
    respelt.loc[respelt.index[respelt.region == "north"][-1], "region"] = " NORTH"
    assert same(read(respelt), read(loans))


def test_stray_text_among_numbers_is_refused(loans, read):
    loans = loans.astype({"share": object})
    loans.loc[4, "share"] = "<0.01"
    with pytest.raises(Refused, match="'share'.*row 6 has '<0.01'.*--na-values"):
        read(loans)
    assert read(loans, na_values=["<0.01"]).schema.columns["share"].missing == 1


def test_categorical_makes_levels_of_numbers(loans, read):
    dataset = read(loans.assign(site=[3, 1, 2, 1] * 50), categorical=["Site"])
    assert list(dataset.predictors["site"].cat.categories) == ["3", "1", "2"]


def test_too_many_levels_are_refused(loans, read):
    table = loans.sample(3000, replace=True, random_state=0)
    with pytest.raises(Refused, match="1,001 levels.*limit is 1,000"):
        read(
            table.assign(site=np.arange(3000) % 1001), categorical=["site"], keep=["site", "income"]
        )


def test_copied_rows_stay_together(loans, read):
    groups = read(pd.concat([loans, loans[:50]])).groups
    assert np.array_equal(groups[200:], groups[:50])
    assert read(loans).groups is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": ["incme"]}, "Did you mean 'income'"),
        ({"drop": ["y"]}, "both --target and --drop"),
        ({"drop": ["income", "share", "change", "region"]}, "No column is left"),
        ({"group": "region"}, "3 groups"),
        ({"time": "region"}, "no date"),
        ({"na_values": ["shar=1"]}, "'share'"),
        ({"decimal": ";"}, "--decimal"),
        ({"sep": ";;"}, "--sep"),
        ({"encoding": "klingon"}, "--encoding"),
        ({"sheet": "One"}, "--sheet"),
    ],
)
def test_bad_options_are_refused(loans, read, options, message):
    with pytest.raises(Refused, match=message):
        read(loans, **options)


def test_acceptance_tables(shared, same):
    first = {}
    for case in json.loads((shared / "inputs" / "cases.json").read_text()):
        flags = zip(case["args"][::2], case["args"][1::2], strict=True)
        options = {f[2:]: [value] if f in ("--drop", "--keep") else value for f, value in flags}
        spec = UserFile(path=shared / "inputs" / case["file"], target=case["target"], **options)
        expect = case["expect"]
        if expect["exit"] == 2:
            with pytest.raises(Refused) as refusal:
                Dataset.of_file(spec)
            assert all(part in str(refusal.value) for part in expect["stderr_has"]), case
            continue
        dataset = Dataset.of_file(spec)
        first.setdefault(case["file"], dataset)
        assert (dataset.outcome.task, len(dataset.outcome.values)) == (
            expect["task"],
            expect["rows_used"],
        ), case
        assert list(dataset.schema.dropped_columns) == expect.get(
            "dropped_columns", [spec.group] if spec.group else []
        ), case
        if "positive_class" in expect:
            assert dataset.schema.outcome.positive_class.lower() == expect["positive_class"].lower()
        if "same_as" in expect:
            assert same(dataset, first[expect["same_as"]]), case


def test_copies_of_coarse_rows_stay_together(read):
    rng = np.random.default_rng(7)
    answers = pd.DataFrame(rng.integers(1, 6, (80, 10))).assign(y=rng.normal(size=80))
    groups = read(pd.concat([answers, answers])).groups
    assert np.array_equal(groups[:80], groups[80:])
    few = answers[[0, 1, 2, "y"]]
    assert read(few).groups is None  # 80 rows in 125 cells agree by chance
    assert len(set(read(pd.concat([few, few])).groups)) == 80


def test_values_only_in_rows_with_no_outcome(loans, read):
    labs = pd.DataFrame({"hba1c": np.linspace(5, 9, 30)})
    dropped = read(pd.concat([loans.assign(blank=None), labs])).schema.dropped_columns
    assert "only in rows with no outcome" in dropped["hba1c"]
    assert dropped["blank"] == "empty"
