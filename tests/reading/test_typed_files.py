import numpy as np
import pandas as pd
import pyreadstat
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.frames import as_parquet, frame_cells, read_arrow
from bakeoff.reading.user_file import UserFile

REGIONS = {1: "Nord", 2: "Süd", 3: "West"}
LABELS = {"region": REGIONS, "trust": {1: "none", 9: "full"}, "ill": {1: "yes", 2: "no"}}


@pytest.fixture
def survey():
    random = np.random.default_rng(0)
    ranges = {"region": (1, 4), "trust": (1, 10), "age": (20, 70), "ill": (1, 3)}
    table = pd.DataFrame({name: random.integers(*ends, 120) for name, ends in ranges.items()})
    return table.astype(float)


def loaded(path, **options):
    return Dataset.of_file(UserFile(path=path, **{"target": "ill"} | options))


@pytest.mark.parametrize("name", ["a.sav", "a.ZSAV", "a.dta"])
def test_value_labels_and_declared_missing_codes_give_the_clean_table(survey, tmp_path, name):
    clean = survey.assign(age=survey["age"].mask(survey.index < 9))
    named = clean.assign(**{each: clean[each].map(LABELS[each]) for each in ("region", "ill")})
    named.to_csv(tmp_path / "clean.csv", index=False)
    if name.endswith("dta"):
        coded = survey.astype(int).assign(age=clean["age"].astype(object).fillna("a"))
        declared = {"missing_user_values": {"age": ["a"]}}
        pyreadstat.write_dta(coded, tmp_path / name, variable_value_labels=LABELS, **declared)
    else:
        declared = {"missing_ranges": {"age": [45.5]}, "compress": "Z" in name}
        coded = clean.fillna(45.5)
        pyreadstat.write_sav(coded, tmp_path / name, variable_value_labels=LABELS, **declared)
    ours, theirs = loaded(tmp_path / name), loaded(tmp_path / "clean.csv")
    pd.testing.assert_frame_equal(ours.predictors, theirs.predictors)
    assert list(ours.outcome.values) == list(survey["ill"] == 1)


def test_statas_short_floats_are_the_numbers_that_were_typed(survey, tmp_path):
    (survey / 10).astype("float32").to_stata(tmp_path / "a.dta", write_index=False)
    assert loaded(tmp_path / "a.dta").predictors["age"].tolist() == (survey["age"] / 10).tolist()


def test_a_sas_transport_file_is_read(survey, tmp_path):
    pyreadstat.write_xport(survey, tmp_path / "a.xpt")
    assert loaded(tmp_path / "a.xpt").predictors["age"].tolist() == survey["age"].tolist()


@pytest.mark.parametrize("suffix", ["dta", "sav", "sas7bdat", "xpt"])
def test_a_damaged_file_is_blamed_on_its_format(survey, tmp_path, suffix):
    survey.to_csv(tmp_path / f"a.{suffix}")
    with pytest.raises(Refused, match="cannot be read as a file of (Stata|SPSS|SAS)"):
        loaded(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("kind", ["dta", "xport"])
def test_a_file_past_the_limit_is_refused_and_not_cut(survey, tmp_path, monkeypatch, kind):
    path = tmp_path / f"a.{kind.replace('xport', 'xpt')}"
    getattr(pyreadstat, f"write_{kind}")(survey, path)
    monkeypatch.setattr(limits, "MOST_ROWS", 100)
    with pytest.raises(Refused, match="too many rows"):
        loaded(path)


def test_parquet_keeps_categories_of_numbers_and_of_letter_case(survey, tmp_path):
    table = survey.assign(gene=np.resize(["AA", "Aa", "bb", "aa", "AA"], 120))
    table.astype({"region": "category", "gene": "category"}).to_parquet(tmp_path / "a.parquet")
    factors = loaded(tmp_path / "a.parquet").predictors.select_dtypes("category")
    levels = {name: set(column) for name, column in factors.items()}
    assert levels == {"region": {"1", "2", "3"}, "gene": {"AA", "Aa", "aa", "bb"}}
    assert loaded(tmp_path / "a.parquet", target="region").about["classes"] == ["1", "2", "3"]
    assert "region" not in loaded(tmp_path / "a.parquet", weights="region").predictors
    blanked = loaded(tmp_path / "a.parquet", na_values=["region=3", "bb"]).predictors
    assert set(blanked["region"].dropna()) == {"1", "2"} and "bb" not in set(blanked["gene"])


def test_a_frame_of_any_types_survives_its_file(tmp_path):
    frame = pd.DataFrame(
        {
            "mixed": [1.5, "n/a", None, 2],
            "numbers": pd.Series([1, None, 2.5, 3], dtype=object),
            "whole": pd.array([1, None, 2, 3], dtype="Int64"),
            "flag": pd.array([True, None, False, True], dtype="boolean"),
            "when": pd.to_datetime(["2024-01-31", None, "2024-02-01", "2024-02-02"]),
            "band": pd.cut([1, np.nan, 5, 9], [0, 4, 10]),
            "list": [[1], None, [2], []],
            0: [None] * 4,
        }
    )
    (tmp_path / "a.parquet").write_bytes(as_parquet(frame_cells(frame)))
    cells = read_arrow(tmp_path / "a.parquet")
    first = ["1.5", 1, 1, "TRUE", "2024-01-31 00:00:00", "(0, 4]", "[1]"]
    assert cells.iloc[0, :-1].tolist() == first
    assert cells.iloc[1, 1:].isna().all() and cells["band"].dtype == "category"
