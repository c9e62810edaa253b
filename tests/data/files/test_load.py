import json

import numpy as np
import pandas as pd
import pytest

from bakeoff.data.dataset import Dataset
from bakeoff.data.files.load import load
from bakeoff.data.files.options import UserFile
from bakeoff.errors import Refused

DAYS = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(200) * 37 % 400, "D")


def test_types_and_missing_cells(loans, read, tmp_path):
    loans = loans.astype({"share": object}).replace("east", "NA")
    loans.loc[:2, "share"] = ["", "NA", "?"]
    loans.loc[0, "region"] = ""
    dataset = read(loans.assign(children=["0", "1", "2", "3+"] * 50, gene=["AA", "Aa"] * 100))
    columns = dataset.about["columns"]
    assert (columns["share"]["missing"], columns["region"]["missing"]) == (3, 1)
    assert "NA" in columns["region"]["levels"]
    assert columns["children"]["levels"] == ["0", "1", "2", "3+"]
    assert columns["gene"]["levels"] == ["AA", "Aa"]
    (tmp_path / "stored").write_bytes(dataset.to_parquet())
    assert Dataset.from_parquet(tmp_path / "stored").about == dataset.about


def test_the_spelling_of_levels_changes_nothing(loans, read, same):
    respelt = loans.replace({"east": "Z", "west": "a"})
    respelt.loc[respelt.index[respelt.region == "north"][-1], "region"] = " NORTH"
    assert same(read(respelt), read(loans))


def test_stray_text_among_numbers_is_refused(loans, read):
    loans = loans.astype({"share": object})
    loans.loc[4, "share"] = "<0.01"
    with pytest.raises(Refused, match="'share'.*row 6 has '<0.01'.*--na-values"):
        read(loans)
    assert read(loans, na_values=["<0.01"]).about["columns"]["share"]["missing"] == 1


def test_categorical_makes_levels_of_numbers(loans, read):
    dataset = read(loans.assign(site=[3, 1, 2, 1] * 50), categorical=["Site"])
    assert list(dataset.predictors["site"].cat.categories) == ["3", "1", "2"]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%Y%m%d",
        "%Y-%m-%dT%H:%M:%SZ",
    ],
)
def test_dates_are_dropped_or_give_the_order(loans, read, same, form):
    dated = loans.assign(day=DAYS.strftime(form))
    dataset = read(dated)
    assert same(dataset, read(loans))
    assert "ignore time" in dataset.about["dropped_columns"]["day"]
    assert np.array_equal(read(dated, time="day").time, pd.Series(DAYS).rank(method="dense"))


def test_dates_that_read_two_ways_give_no_order(loans, read):
    days = [f"{1 + row % 12}/{1 + row % 7}/2024" for row in range(200)]
    with pytest.raises(Refused, match="day or the month first"):
        read(loans.assign(day=days), time="day")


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
                load(spec)
            assert all(part in str(refusal.value) for part in expect["stderr_has"]), case
            continue
        dataset = load(spec)
        first.setdefault(case["file"], dataset)
        assert (dataset.outcome.task, len(dataset.outcome.values)) == (
            expect["task"],
            expect["rows_used"],
        ), case
        assert list(dataset.about["dropped_columns"]) == expect.get(
            "dropped_columns", [spec.group] if spec.group else []
        ), case
        if "positive_class" in expect:
            assert dataset.about["positive_class"] == expect["positive_class"], case
        if "same_as" in expect:
            assert same(dataset, first[expect["same_as"]]), case
