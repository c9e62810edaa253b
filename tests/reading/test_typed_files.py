import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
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
    assert loaded(tmp_path / "a.parquet", target="region").schema.outcome.classes == ("1", "2", "3")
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


def written(table, path, **options):
    kind = {".sav": "sav", ".dta": "dta", ".xpt": "xport"}[path.suffix]
    getattr(pyreadstat, f"write_{kind}")(table, path, **options)
    return path


@pytest.mark.parametrize(
    ("name", "display", "per_second"),
    [
        ("a.sav", "TIME8", 1),
        ("a.sav", "DTIME11", 1),
        ("a.xpt", "TIME8.", 1),
        ("a.xpt", "HHMM5.", 1),
        ("a.dta", "%tcHH:MM:SS", 1000),
    ],
)
def test_a_duration_keeps_its_days(survey, tmp_path, name, display, per_second):
    seconds = (survey["age"] * 3660 - 90_000).mask(survey.index == 3)
    table = survey.assign(stay=seconds * per_second)
    dataset = loaded(written(table, tmp_path / name, variable_format={"stay": display}))
    np.testing.assert_array_equal(dataset.predictors["stay"], seconds)
    assert dataset.schema.columns["stay"].unit == "seconds"


@pytest.mark.parametrize(
    ("name", "display", "first", "step", "dates"),
    [
        ("a.dta", "%td", 22_000, 1, ["2020-03-26", "2020-03-27"]),
        ("a.dta", "%tdDD/NN/CCYY", 22_000, 1, ["2020-03-26", "2020-03-27"]),
        ("a.dta", "%-tdDD_Mon_CCYY", -1, 1, ["1959-12-31", "1960-01-01"]),
        ("a.dta", "%dD_m_Y", 22_000, 1, ["2020-03-26", "2020-03-27"]),
        ("a.dta", "%tw", 3171, 1, ["2020-12-23", "2021-01-01"]),
        ("a.dta", "%tmMon_CCYY", 731, 1, ["2020-12-01", "2021-01-01"]),
        ("a.dta", "%tq", 243, 1, ["2020-10-01", "2021-01-01"]),
        ("a.dta", "%th", 121, 1, ["2020-07-01", "2021-01-01"]),
        ("a.dta", "%tcCCYY-NN-DD_HH", 19008e8, 216e5, ["2020-03-26", "2020-03-26 06:00"]),
        ("a.sav", "EDATE10", 138045600e2, 86_400, ["2020-03-26", "2020-03-27"]),
        ("a.sav", "MOYR8", 138045600e2, 86_400, ["2020-03-26", "2020-03-27"]),
        ("a.xpt", "WORDDATE18.", 22_000, 1, ["2020-03-26", "2020-03-27"]),
        ("a.xpt", "DATETIME20.", 19008e5, 21_600, ["2020-03-26", "2020-03-26 06:00"]),
    ],
)
def test_every_date_format_is_a_date(
    read_again, survey, tmp_path, name, display, first, step, dates
):
    table = survey.assign(seen=first + step * (survey.index % 40.0))
    path = written(table, tmp_path / name, variable_format={"seen": display})
    assert "a date" in loaded(path).schema.dropped_columns["seen"]
    dataset = loaded(path, time="seen")
    days = (pd.to_datetime(dates, format="ISO8601") - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert dataset.predictors["seen"].tolist()[:2] == days.tolist()
    assert read_again(dataset.schema, "seen", pd.Series(dates)) == days.tolist()


def test_value_labels_keep_their_codes(read_again, survey, tmp_path):
    table = survey.assign(ill=np.resize([1.0, 1, 0], 120), region=survey["region"] % 2)
    labels = {"ill": {0: "Home", 1: "Ward"}, "region": {0: "yes", 1: "no"}}
    path = written(table, tmp_path / "a.sav", variable_value_labels=labels)
    schema = loaded(path).schema
    assert schema.outcome.positive_class == "Ward"
    assert loaded(path, positive=0).schema.outcome.positive_class == "Home"
    assert read_again(schema, "region", pd.Series([0, 1])) == ["yes", "no"]


@pytest.mark.parametrize(("positive", "label"), [(1, "TRUE"), (0, "FALSE"), (np.True_, "TRUE")])
def test_a_truth_value_can_be_named_by_its_number(survey, tmp_path, positive, label):
    survey.assign(ill=survey["ill"] == 1).to_parquet(tmp_path / "a.parquet")
    assert loaded(tmp_path / "a.parquet", positive=positive).schema.outcome.positive_class == label


@pytest.mark.parametrize("kind", [pa.binary(), pa.dictionary(pa.int8(), pa.binary())])
def test_text_stored_as_bytes_is_text(survey, tmp_path, kind):
    regions = pa.array(survey["region"].map(REGIONS).str.encode("utf-8").tolist(), kind)
    pq.write_table(pa.table(survey).set_column(0, "region", regions), tmp_path / "a.parquet")
    assert set(loaded(tmp_path / "a.parquet").predictors["region"]) == set(REGIONS.values())


def test_feather_is_read(survey, tmp_path):
    survey.to_feather(tmp_path / "a.feather")
    assert loaded(tmp_path / "a.feather").predictors["age"].tolist() == survey["age"].tolist()


@pytest.mark.parametrize("year", ["9999", "12000"])
@pytest.mark.parametrize("kind", ["int96", "date", "zoned", "spss"])
def test_a_far_date_is_named_and_not_wrapped_around(survey, tmp_path, kind, year):
    days = np.datetime64("2020-01-01") + np.arange(120)
    days[5] = np.datetime64(f"{year}-12-31")
    path = tmp_path / ("a.sav" if kind == "spss" else "a.parquet")
    if kind == "spss":
        seconds = (days - np.datetime64("1582-10-14")).astype(float) * 86_400
        written(survey.assign(seen=seconds), path, variable_format={"seen": "DATE11"})
    else:
        seen = pa.array(days if kind == "date" else days.astype("datetime64[us]"))
        seen = seen.cast(pa.timestamp("us", "Europe/Paris")) if kind == "zoned" else seen
        table = pa.table(survey).append_column("seen", seen)
        pq.write_table(table, path, use_deprecated_int96_timestamps=kind == "int96")
    assert "a date" in loaded(path).schema.dropped_columns["seen"]
    with pytest.raises(Refused, match=f"{year}-12-31.* row 6 of 'seen'"):
        loaded(path, time="seen")
