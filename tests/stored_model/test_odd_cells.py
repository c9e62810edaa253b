"""An export gives the answer of `predict` for a cell, or refuses it. It never gives another."""

import datetime
import unicodedata
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bakeoff.comparison.export.writing import export
from bakeoff.comparison.validate import validate
from bakeoff.errors import Refused
from bakeoff.reading import lexicon

from .databases import TABLE, sqlite
from .running import (
    assert_equal,
    in_database,
    in_python,
    in_workbooks,
    needs_libreoffice,
    predicted,
    query_of,
)

USUAL = {"smoker": "No", "town": "east", "code": "2", "band": "0", "ticked": "", "dose": "0.2"}
USUAL |= {"wait": "3.5", "day": "2024-01-31", "share": "0.4"}
# Each cell must get the result of the plain one beside it.
SAME = {
    "smoker": {"nein": "No", "oui": "Yes", "✓": "Yes", "НЕТ": "No", "1.00": "Yes", ".a": ""},
    "town": {
        unicodedata.normalize("NFD", "Zürich"): "Zürich",
        unicodedata.normalize("NFD", "GENÈVE"): "Genève",
        "МОСКВА": "Москва",
        " A\xa0 b.": "a b",
        "#DIV/0!": "",
        "Moved": "",
        "Zurich": "Mars",
        "Besançon": "Mars",
        "大阪": "Mars",
        "Омск": "Mars",
        "İzmir": "Mars",
        "mОСКВА": "Mars",
        "МосКВа": "Москва",
    },
    "code": {"1.50": "1.5", "1,5": "1.5", "002": "2", "99.0": "", "7": "8"},
    "band": {"1-5": "1-5", "0.0": "0", "2-7": "new", "5e": "new"},
    "ticked": {"ja": "x", "n/a": ""},
    "dose": {
        "#DIV/0!": "",
        ".z": "",
        "НЕИЗВЕСТНЫЙ ОБЪЁМ": "",
        " 3e-1 ": "0.3",
        "0.30000001192092896": "0.3",
    },
    "day": {"2024-02-29T06:00:00Z": "2024-02-29 06:00", "NaT": "", "1900-01-01": ""},
}
REFUSED = {
    "smoker": ["2", "-1", "$1"],
    "town": ["3"],
    "dose": ["-999", "9999", "high", "1e200", "0,3", "3 mg"],
    "wait": ["302400000000000", "302400", "3 days 12:00:00"],
    "day": ["31/01/2024", "9999-12-31", "20240131", "2024-01-31 12:00 pm"],
    "share": ["40", "40%"],
}
EITHER = [("town", "ｅａｓｔ"), ("town", "#BEZUG!"), ("town", "a\u2003b"), ("code", "1e0")]


def rows_with(changes):
    return pd.DataFrame([USUAL | {name: cell} for name, cell in changes], dtype=object)


def drawn_changes(count):
    """Words of the lexicon, levels, numbers and dates, with some change to their spelling."""
    random = np.random.default_rng(0)
    words = sorted(lexicon.MISSING_WORDS | lexicon.YES | lexicon.NO | lexicon.TICKS)
    numbers = [
        "0",
        "1",
        "2",
        "0.3",
        "1.5",
        "10.25",
        "-1",
        "99",
        "1e1",
        "+.3",
        "1_0",
        "inf",
        "1.000",
    ]
    dates = ["2024-03-01", "2024-03-01 07:30:15.5", "2024-03-01T07:30:00-05:00", "2024-3-1"]
    own = {"smoker": ["Yes", "No"], "town": ["Zürich", "Genève", "Москва", "a b", "東京", "moved"]}
    own |= {"band": ["1-5", "6+"], "ticked": ["x"], "day": dates}
    changes = [
        *(str.upper, str.title, str.swapcase, str, str),
        *(lambda text, form=form: unicodedata.normalize(form, text) for form in ("NFD", "NFKC")),
        *(lambda text, end=end: text + end for end in (".", " ", "\xa0", "\n", "0", "\u200b", "s")),
        *(lambda text, start=start: start + text for start in ("\t", "0", "\ufeff", "'")),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("i", "İ").replace("s", "ſ").replace("1", "１"),
    ]
    for name in random.choice(list(USUAL), count):
        texts = [words, numbers, own.get(name, numbers), own.get(name, numbers)][random.integers(4)]
        text = str(random.choice(texts))
        for change in random.choice(changes, random.integers(3)):
            text = change(text)
        yield name, text


@pytest.fixture(scope="session")
def odd(of_visits):
    """Rows with one odd cell each, what `predict` makes of each alone, and what an export must."""
    same = [(name, cell) for name, cells in SAME.items() for cell in cells]
    refused = [(name, cell) for name, cells in REFUSED.items() for cell in cells]
    changes = [*same, *refused, *EITHER, *drawn_changes(120)]
    rows = rows_with(changes)
    expected = pd.Series(np.nan, rows.index)
    for row in rows.index:
        with suppress(Refused):
            expected[row] = predicted(of_visits, rows.loc[[row]])["prediction"][0]
    duty = ["answer"] * len(same) + ["refuse"] * len(refused)
    return rows, pd.DataFrame({"cell": changes, "expected": expected, "duty": pd.Series(duty)})


def assert_equal_or_refused(results, table):
    table = table.assign(got=pd.to_numeric(results["prediction"], errors="coerce"))
    is_equal = np.isclose(table["got"], table["expected"], rtol=1e-9, atol=1e-9)
    is_refused = table["got"].isna()
    is_right = (is_equal & (table["duty"] != "refuse")) | (is_refused & (table["duty"] != "answer"))
    assert table[~is_right].to_numpy().tolist() == []
    assert is_equal.mean() > 0.5


def test_predict_reads_each_odd_cell_as_the_plain_one(of_visits, odd):
    plain = rows_with((name, cell) for name, cells in SAME.items() for cell in cells.values())
    expected = odd[1].query("duty == 'answer'")["expected"]
    assert expected.tolist() == pytest.approx(predicted(of_visits, plain)["prediction"], abs=1e-9)


def test_validate_scores_odd_cells_as_predict_does(of_visits, odd):
    rows, table = odd
    is_plain = rows[["dose", "wait", "share"]].eq(pd.Series(USUAL)[["dose", "wait", "share"]])
    kept = table["expected"].notna() & is_plain.all(axis="columns")  # one unit to a column
    errors = np.resize([1.0, -1.0], kept.sum())
    found = validate(of_visits, rows[kept].assign(y=table["expected"][kept] + errors))
    assert found.validation.statistics["rmse"].value == pytest.approx(1)


def test_odd_cells_in_sql(of_visits, odd, database, tmp_path):
    assert_equal_or_refused(in_database(of_visits, odd[0], tmp_path, database), odd[1])


def test_odd_cells_in_python(of_visits, odd, tmp_path):
    assert_equal_or_refused(in_python(of_visits, odd[0], tmp_path), odd[1])


@pytest.fixture(scope="session")
def typed(visits):
    rows = visits.head(60).drop(columns="y")
    return rows.assign(
        smoker=rows["smoker"] == "Yes",
        code=rows["code"].astype(float),
        wait=rows["wait"] / pd.Timedelta(days=1),
        share=rows["share"].str.rstrip("%").astype(float) / 100,
    )


@needs_libreoffice
@pytest.mark.parametrize("locale", ["en-US", "de-DE"])
def test_odd_cells_in_the_workbook(of_visits, odd, typed, tmp_path, locale):
    widened = typed.astype({"dose": "float32", "code": "float32"}).astype({"dose": float})
    cases = [(of_visits, rows) for rows in (odd[0], typed, widened)]
    of_texts, *of_typed = in_workbooks(cases, tmp_path, locale)
    assert_equal_or_refused(of_texts, odd[1])
    for results in of_typed:
        assert_equal(results, predicted(of_visits, typed), 1e-6)
    notes = set(of_texts["note"])
    assert {"town has a new level: Zurich. ", "dose cannot be read. ", ""} <= notes
    mark = "," if locale == "de-DE" else "."
    assert f"1{mark}5" in set(of_typed[0]["(code, in lower case)"])  # the locale was in force


def test_a_workbooks_labels_are_text_and_picked_from_a_list(of_visits, tmp_path):
    program = export(of_visits, tmp_path / "model.xlsx")
    book = openpyxl.load_workbook(tmp_path / "model.xlsx")
    letter = "ABCDEFGHI"[program.columns.index("band")]
    sheet = book["Score"]
    assert sheet[f"{letter}2"].number_format == "@"
    assert sheet.column_dimensions["A"].number_format == "@"
    [choices] = [each for each in sheet.data_validations.dataValidation if f"{letter}9" in each]
    listed = book["Levels"][choices.formula1.removeprefix("Levels!")]
    assert {cell.value for [cell] in listed} == {"0", "1-5", "6+"}


def test_float32_values_neither_cross_a_step_nor_miss_a_code(of_visits, typed, tmp_path):
    assert any(
        "dose > 0.3" in term.name or "dose <= 0.3" in term.name for term in of_visits.equation.terms
    )
    expected = predicted(of_visits, typed)
    narrow = typed.astype({"dose": "float32", "code": "float32"})
    widened = narrow.astype({"dose": float, "code": float})
    decimals = typed.assign(code=[Decimal(f"{code:.2f}") for code in typed["code"]])
    dates = typed.assign(day=typed["day"].dt.date, wait=typed["wait"].astype("Float64"))
    for rows in (narrow, widened, decimals, dates):
        assert_equal(predicted(of_visits, rows), expected, 1e-6)
        assert_equal(in_python(of_visits, rows, tmp_path), expected, 1e-6)


@pytest.mark.parametrize("kind", ["float32", "NUMERIC(4,2)", "DOUBLE PRECISION", "VARCHAR(20)"])
def test_no_type_of_column_changes_a_result(of_visits, typed, database, tmp_path, kind):
    rows = typed
    if kind == "float32":
        rows = typed.astype({"dose": "float32", "code": "float32"})
        kind = "FLOAT" if database.is_mysql else "REAL"
    types = {"dose": kind, "code": kind, "day": "DATE", "town": "CHAR(12)"}
    results = in_database(of_visits, rows, tmp_path, database, types)
    assert_equal(results, predicted(of_visits, typed), 1e-6)


@pytest.mark.filterwarnings("ignore:the 'timedelta' type is not supported")
@pytest.mark.parametrize("unit", ["ns", "us", "s"])
def test_a_timedelta_that_pandas_wrote_to_sqlite_gets_no_result(of_visits, typed, tmp_path, unit):
    rows = typed.assign(wait=pd.to_timedelta(typed["wait"], "D").dt.round("s").dt.as_unit(unit))
    assert_equal(predicted(of_visits, rows), predicted(of_visits, typed), 1e-6)
    with sqlite(None) as database:
        rows.to_sql("new_rows", database.connection, index=False)
        results = database.run(query_of(of_visits, database, tmp_path, None))
    assert results["prediction"].isna().all()
    assert set(results["_unread"]) == {"wait cannot be read. "}


def test_a_date_that_does_not_exist_gets_no_result(of_visits, database, tmp_path):
    for day in ("2023-02-29", "2024-04-31", "2024-13-01", "2024-01-31 25:00"):
        with suppress(database.errors):
            results = in_database(of_visits, rows_with([("day", day)]), tmp_path, database)
            assert results["prediction"].isna().all(), day


@pytest.mark.parametrize("database", ["duckdb", "duckdb-dialect", "postgresql"], indirect=True)
def test_a_nan_is_a_blank(of_visits, typed, database, tmp_path):
    database.load(typed)
    database.run(f"UPDATE {database.quoted(TABLE)} SET dose = CAST('NaN' AS DOUBLE PRECISION)")
    results = database.scored(query_of(of_visits, database, tmp_path))
    assert_equal(results, predicted(of_visits, typed.assign(dose=np.nan)))


def test_python_names_the_cell_that_it_refuses(of_visits, tmp_path):
    module = {}
    export(of_visits, tmp_path / "model.py")
    exec((tmp_path / "model.py").read_text(encoding="utf-8"), module)
    with pytest.raises(ValueError, match="^wait cannot be read.$"):
        module["predict"](USUAL | {"wait": datetime.timedelta(days=3)})


@pytest.fixture(scope="module")
def with_commas(of_visits, typed):
    """A model of a file with decimal commas, to which the text 1.234 is not simply that number."""
    stored = replace(of_visits, schema=of_visits.schema.model_copy(update={"decimal": ","}))
    texts = typed.head(2).assign(dose=["1.234", "1"])
    with pytest.raises(Refused, match="two ways"):
        predicted(stored, texts)
    return stored, texts


def assert_only_the_text_with_a_full_stop_is_refused(run, with_commas, typed):
    stored, texts = with_commas
    refused, whole = pd.to_numeric(run(stored, texts)["prediction"], errors="coerce")
    assert np.isnan(refused)
    assert whole == pytest.approx(predicted(stored, texts.tail(1))["prediction"][0])
    assert_equal(run(stored, typed.head(2)), predicted(stored, typed.head(2)), 1e-6)


def test_text_that_may_group_thousands_in_sql(with_commas, typed, database, tmp_path):
    run = partial(in_database, folder=tmp_path, database=database)
    assert_only_the_text_with_a_full_stop_is_refused(run, with_commas, typed)


def test_text_that_may_group_thousands_in_python(with_commas, typed, tmp_path):
    run = partial(in_python, folder=tmp_path)
    assert_only_the_text_with_a_full_stop_is_refused(run, with_commas, typed)


@needs_libreoffice
def test_text_that_may_group_thousands_in_the_workbook(with_commas, typed, tmp_path):
    stored, texts = with_commas
    results = iter(in_workbooks([(stored, texts), (stored, typed.head(2))], tmp_path))
    assert_only_the_text_with_a_full_stop_is_refused(lambda *_: next(results), with_commas, typed)
