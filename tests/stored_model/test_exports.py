"""Every export gives what `predict` gives, for every outcome and every kind of expression."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from bakeoff.comparison.export.scorecard_loss import scorecard_for
from bakeoff.comparison.export.writing import export
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.options import Scaling
from bakeoff.comparison.predict import NOTE, score_frame
from bakeoff.errors import Refused
from bakeoff.srl.equation import Equation
from bakeoff.srl.terms.expressions import FUNCTIONS, Expression, Input, call, evaluate
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.pieces.cycle import Cycle
from bakeoff.srl.terms.pieces.difference import Difference
from bakeoff.srl.terms.pieces.distance import Distance
from bakeoff.srl.terms.pieces.numbers import Power
from bakeoff.srl.terms.pieces.ratio import Ratio
from bakeoff.srl.terms.pieces.table import Table
from bakeoff.srl.terms.term import Term

from .conftest import fitted
from .databases import TABLE, sqlite
from .running import (
    assert_equal,
    by_hand,
    in_database,
    in_python,
    in_workbooks,
    needs_libreoffice,
    predicted,
    query_of,
)

TASKS = ["regression", "binary", "multiclass", "count", "survival"]
BOUNDS = (0.0, 1.0)
MODELS = [
    *((case, "SRLPlus", {}) for case in [*TASKS, "skewed"]),
    ("binary", "SparsityRanked", {"max_terms": 25}),
    ("regression", "SparsityRanked", {"interactions": 2, "gamma": 0, "n_lambdas": 20}),  # long
]


@dataclass(frozen=True)
class Given:
    """A term that is any expression of the age."""

    expression: Expression
    name = "given"
    columns = ("age",)
    unit = 1.0

    def values(self, table):
        return evaluate(self.expression, table)

    @property
    def pieces(self):
        return (self,)

    def knots(self, column):
        return []


def with_every_expression(stored):
    """The model with a term for each function and each piece of two columns, and with bounds."""
    x = Input("age") / 40
    arguments = dict.fromkeys(["sqrt", "log", "exp", "abs", "sin", "cos"], (x,))
    arguments |= {"clip": (x, 1.0, 1.5), "if": (call(">", x, 1.0), x, -2.5), "max": (1.2, x, 2 - x)}
    terms = [Given(call(name, *arguments.get(name, (x, 1.25)))) for name in FUNCTIONS]

    dose = next(name for name in stored.needed if name.startswith("dose"))
    ward = next(column for name, column in stored.equation.columns.items() if "ward" in name)
    ages = tuple(np.arange(20.5, 90).tolist())  # more bands than a spreadsheet can nest
    entries = np.random.default_rng(0).normal(size=(len(ward.levels) + 1) * (len(ages) + 1))
    pieces = [
        Table((ward.name, "age"), (tuple(ward.levels), ()), ((), ages), tuple(entries.tolist())),
        Table((dose, "age"), ((), ()), ((10.3,), (50.0,)), (1.0, -1.0, 0.5, 0.0)),
        Power(Ratio(dose, "age", 1.0), 0.0, 1.0).clipped(0.1, 1.0),
        Power(Difference("age", dose), 0.0, 30.0),
        Power(Distance("age", dose, 50.0, 20.0), 0.0, 3000.0),
        Cycle("age", 24.0, 3.0),
    ]
    terms += [Term("main", (piece,)) for piece in pieces]
    coefs = np.linspace(-0.2, 0.2, len(terms))
    equation = Equation(stored.equation.encoder, LINKS["log"], tuple(terms), coefs, 1.0)
    return replace(stored, equation=replace(equation, bounds=BOUNDS))


@pytest.fixture(scope="session")
def models(stored):
    found = [stored(case, search, **more) for case, search, more in MODELS]
    return [*found, with_every_expression(stored("skewed"))]


def as_text(new):
    return new.astype("str").fillna("").astype(object)


def as_typed(new):
    dose = pd.to_numeric(new.iloc[:, 0], errors="coerce")
    return new.assign(**{dose.name: dose}, day=pd.to_datetime(new["day"], format="ISO8601"))


@pytest.mark.parametrize("columns", [as_text, as_typed])
def test_sql(models, new_patients, database, columns, tmp_path):
    database.load(columns(new_patients))
    for stored in models:
        results = database.scored(query_of(stored, database, tmp_path))
        assert_equal(results, predicted(stored, new_patients))
        assert set(new_patients.columns) < set(results.columns)


def test_a_view_that_another_export_made_gets_this_models_result(
    stored, new_patients, database, tmp_path
):
    database.load(as_typed(new_patients))
    database.run(f"CREATE VIEW scored AS {query_of(stored('skewed'), database, tmp_path)}")
    try:
        for other in (stored("regression"), stored("binary")):
            results = database.scored(query_of(other, database, tmp_path, "scored"))
            assert_equal(results, predicted(other, new_patients))
    finally:
        database.run("DROP VIEW scored")


def test_a_table_that_lacks_a_column_is_an_error(stored, new_patients, database, tmp_path):
    with pytest.raises(database.errors, match="age"):
        in_database(stored("binary"), as_text(new_patients.drop(columns="age")), tmp_path, database)


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_postgresql_uses_an_index_through_the_view(stored, new_patients, database, tmp_path):
    database.load(as_typed(new_patients))
    with database.connection.transaction(force_rollback=True):
        database.run(f'CREATE INDEX ON {database.quoted(TABLE)} ("row")')
        database.run(f"CREATE VIEW scored AS {query_of(stored('binary'), database, tmp_path)}")
        database.run("SET LOCAL enable_seqscan = off")
        plan = database.run('EXPLAIN SELECT probability FROM scored WHERE "row" = 7')
    assert plan["QUERY PLAN"].str.contains('Index Cond: ("row" = 7)', regex=False).any()


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.parametrize("kind", ["TIMESTAMP", "TIMESTAMPTZ", "DATE"])
@pytest.mark.parametrize("style", ["SQL, DMY", "German", "Postgres, MDY"])
def test_postgresql_reads_dates_in_any_style_and_zone(
    stored, new_patients, database, tmp_path, kind, style
):
    new = as_typed(new_patients)
    new["day"] = new["day"].dt.floor("D" if kind == "DATE" else "s")
    with database.connection.transaction(force_rollback=True):
        database.run("SET LOCAL TimeZone = 'UTC'")
        database.load(new, {"day": kind})
        database.run(f"SET LOCAL DateStyle = '{style}'; SET LOCAL TimeZone = 'Asia/Kolkata'")
        database.run("SET LOCAL standard_conforming_strings = off")
        query = query_of(stored("regression"), database, tmp_path)
        results = database.scored(f'SELECT prediction, "row" FROM ({query}) AS scored')
    assert_equal(results, predicted(stored("regression"), new)[["prediction"]])


@pytest.mark.parametrize("database", ["mariadb", "mysql"], indirect=True)
def test_mysql_keeps_text_as_text_in_any_mode(stored, new_patients, database, tmp_path):
    database.load(as_text(new_patients))
    database.run("SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES,PIPES_AS_CONCAT'")
    try:
        results = database.scored(query_of(stored("binary"), database, tmp_path))
    finally:
        database.run("SET sql_mode = DEFAULT")
    assert_equal(results, predicted(stored("binary"), new_patients))


def test_sql_refuses_columns_that_it_cannot_tell_apart(stored, tmp_path):
    model = stored("binary")
    estimator = json.loads(model.to_json().replace('"smoker"', '"AGE"'))
    schema = type(model.schema).model_validate(estimator["table"])
    renamed = StoredModel.of_fit(estimator, schema, 0.5, {}, {})
    with pytest.raises(Refused, match="'age' and 'AGE' for one"):
        export(renamed, tmp_path / "model.sql")
    export(renamed, tmp_path / "model.sql", dialect="postgresql")


def test_a_query_reads_a_table_of_a_schema(stored, new_patients, tmp_path):
    with sqlite(None) as database:
        as_text(new_patients).to_sql("rows", database.connection, index=False)
        results = database.run(query_of(stored("binary"), database, tmp_path, "main.rows"))
    assert_equal(results, predicted(stored("binary"), new_patients))


@pytest.mark.parametrize("columns", [as_text, as_typed])
def test_python(models, new_patients, columns, tmp_path):
    for stored in models:
        results = in_python(stored, columns(new_patients), tmp_path)
        assert_equal(results, predicted(stored, new_patients))


@needs_libreoffice
def test_the_workbook_when_libreoffice_recalculates_it(models, new_patients, tmp_path):
    cases = [(stored, as_typed(new_patients)) for stored in models]
    *results, example = in_workbooks([*cases, (models[0], new_patients.head(0))], tmp_path)
    for stored, own in zip(models, results, strict=True):
        assert_equal(own, predicted(stored, new_patients))
    for number, stored in enumerate(models[:7]):
        points = by_hand(tmp_path / f"{number}.xlsx", stored, stored.rows(new_patients).predictors)
        np.testing.assert_array_equal(results[number].filter(regex="^points"), points)
    assert_equal(example, predicted(models[0], example))


def test_the_model_with_every_expression_meets_both_of_its_bounds(models, new_patients):
    added = score_frame(models[-1], new_patients, reasons=0)
    is_capped = added[NOTE].str.endswith("the prediction is capped")
    assert set(added["prediction"][is_capped]) == set(np.exp(BOUNDS))
    assert added["prediction"][~is_capped].nunique() > 10


def test_adding_up_a_scorecard_by_hand_gives_its_points(models, cohort, new_patients, tmp_path):
    for stored in [*models[:7], models[-1]]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("bakeoff.comparison.export.workbook.ROWS", 1)
            export(stored, tmp_path / "card.xlsx", rows=cohort)
        card, _ = scorecard_for(stored, Scaling(), cohort)
        predictors = stored.rows(new_patients).predictors
        totals = (card.linear_predictor(stored.encoded(predictors)) - card.zero) / card.worth
        np.testing.assert_allclose(by_hand(tmp_path / "card.xlsx", stored, predictors), totals.T)


@pytest.mark.parametrize(
    ("name", "dialect", "message"),
    [
        ("mine.py", None, "In the way"),
        ("model.csv", None, "must end in"),
        ("model.sql", "oracle", "There are: sqlite, duckdb, postgresql, mysql"),
        ("model.xlsx", "mysql", "is for a query"),
    ],
)
def test_a_refused_export_changes_nothing(stored, tmp_path, name, dialect, message):
    (tmp_path / "mine.py").write_text("mine")
    with pytest.raises(Refused, match=message):
        export(stored("binary"), tmp_path / name, dialect=dialect)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_ratio_has_bands_of_its_own_and_the_stated_odds_hold(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"debt": random.uniform(10, 90, 900), "pay": random.uniform(20, 99, 900)})
    table = table.round().assign(grade=random.integers(1, 4, 900))
    log_odds = 3 * table["debt"] / table["pay"] + table["grade"] - 5
    table["late"] = np.where(random.logistic(size=900) < log_odds, "yes", "no")
    stored = fitted(table, tmp_path, {"target": "late"}, max_terms=2)
    scaling = Scaling(base_score=500, base_odds=20, points_to_double=40)
    program = export(stored, tmp_path / "card.xlsx", scaling=scaling, rows=table)
    sheet = pd.read_excel(tmp_path / "card.xlsx", "Scorecard", engine="openpyxl")
    assert sheet["Characteristic"].str.contains(" / ").any()

    points = by_hand(tmp_path / "card.xlsx", stored, table)[:, 0]
    chance = score_frame(stored, table, reasons=0)["probability"]
    ratios = 20 * 2 ** ((points - 500) / 40) / ((1 - chance) / chance)
    errors = np.maximum(ratios, 1 / ratios)
    assert errors.median() < 1.2
    assert f"a factor of {errors.median():.3g} in the median row" in program.notes[-1]
    assert f"by {errors.max():.3g} at worst" in program.notes[-1]
    assert f"is {roc_auc_score(table['late'] == 'no', points):.4f}," in program.notes[-1]
