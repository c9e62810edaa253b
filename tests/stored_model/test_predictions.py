"""Predictions for a frame, their reasons and intervals, and the reading of a second cohort."""

import json
import re
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest

from bakeoff import srl
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.predict import NOTE, score_file, score_frame
from bakeoff.comparison.spread import Spread
from bakeoff.comparison.validate import validate
from bakeoff.comparison.validation import in_words
from bakeoff.errors import Refused
from bakeoff.reading.user_file import FileOptions
from bakeoff.srl.explain.reasons import effects_by_row, shares
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.expressions import Name, evaluate
from bakeoff.srl.terms.pieces.numbers import Power
from bakeoff.srl.terms.term import Term

TASKS = ["regression", "binary", "multiclass", "count", "survival"]


def by_estimator(task, model, X, years):
    return {
        "regression": lambda: {"prediction": model.predict(X)},
        "binary": lambda: {"probability": model.predict_proba(X)[:, 1]},
        "multiclass": lambda: {f"probability_{model.classes_[2]}": model.predict_proba(X)[:, 2]},
        "count": lambda: {"prediction": model.predict(X) * years},
        "survival": lambda: {"relative_hazard": np.exp(model.predict(X))},
    }[task]()


@pytest.mark.parametrize("task", TASKS)
def test_a_frame_gets_what_the_estimator_and_a_file_get(stored, new_patients, tmp_path, task):
    own = stored(task)
    new = new_patients.set_axis([*"zy"] * 20)
    added = score_frame(own, new)
    model = srl.from_json(own.to_json())
    assert added.index.equals(new.index)
    as_categories = new.astype(dict.fromkeys([*new.select_dtypes("str"), "age"], "category"))
    numbers = added.select_dtypes(float)
    pd.testing.assert_frame_equal(score_frame(own, as_categories)[numbers.columns], numbers)
    X = own.rows(new).predictors.reindex(columns=model.column_names_)
    expected = by_estimator(task, model, X, new["years"].to_numpy())
    if task == "survival":
        expected["risk"] = model.predict_risk(X, own.schema.outcome.horizon)
    for name, values in expected.items():
        np.testing.assert_allclose(added[name], values, rtol=1e-12, atol=1e-15)

    new.to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "model.json").write_text(own.to_json(), encoding="utf-8")
    score_file(
        StoredModel.read(tmp_path), FileOptions(path=tmp_path / "new.csv"), tmp_path / "scored.csv"
    )
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert list(scored.columns[len(new.columns) :]) == list(added.columns)
    np.testing.assert_array_equal(scored[numbers.columns], numbers)
    texts = pd.read_csv(tmp_path / "scored.csv", header=None, dtype=str).stack().dropna()
    assert not texts.str.startswith("=").any() and (texts == "-999.0").any()


def test_a_row_is_scored_alike_whatever_rows_are_beside_it(stored, new_patients):
    own = stored("binary")
    together = score_frame(own, new_patients)["probability"]
    alone = [score_frame(own, new_patients.loc[[row]])["probability"][row] for row in (16, 17, 32)]
    assert together[[16, 17, 32]].tolist() == pytest.approx(alone, rel=1e-12)


def test_the_estimator_refuses_dates_that_it_would_take_for_nanoseconds(stored, cohort):
    own = stored("binary")
    model = srl.from_json(own.to_json())
    X = own.rows(cohort).predictors.reindex(columns=model.column_names_)
    with pytest.raises(ValueError, match="'age' has dtype datetime"):
        model.predict(X.assign(age=pd.to_datetime(cohort["day"]).to_numpy()))


@pytest.mark.parametrize("search", ["SRLPlus", "SparsityRanked"])
def test_the_effects_add_up_to_the_distance_from_the_typical_row(stored, new_patients, search):
    own = stored("binary", search, **({} if search == "SRLPlus" else {"max_terms": 25}))
    equation = own.equation
    table = own.encoded(own.rows(new_patients).predictors)
    typical = equation.typical_rows(1)
    total = sum(effects_by_row(equation, table, typical).values())
    distance = equation.linear_predictor(table) - equation.linear_predictor(typical)
    assert total == pytest.approx(distance)


def test_a_product_is_shared_out_as_shapley_would():
    term = Term("interaction2", tuple(Power(name, 0, 1) for name in "abc"))
    row, typical = (
        {n: np.array([v]) for n, v in zip("abc", own, strict=True)}
        for own in ([2.0, 3, 5], [1.0, 1, 1])
    )
    # a goes from 1 to 2, before both others, between them either way, or after both.
    assert shares(term, row, typical)["a"] == pytest.approx((2 * 1 + 3 + 5 + 2 * 15) / 6)


def test_a_reason_is_what_changing_that_cell_alone_does(stored):
    own = stored("binary")
    typical = {
        name: column.labels[column.typical] if isinstance(column, Factor) else column.typical
        for name, column in own.equation.columns.items()
    }
    added = score_frame(own, pd.DataFrame([typical, typical | {"age": 85}]))
    odds = added["probability"] / (1 - added["probability"])
    assert added["prediction_reason_1"].tolist() == [
        "",
        f"age = 85 (odds ×{odds[1] / odds[0]:.3g})",
    ]
    assert set(added["prediction_reason_2"]) == {""}


def test_a_row_beyond_a_terms_cap_gets_a_note(stored, cohort):
    """Here the cap lies within the fitted range, so nothing else would tell of it."""
    own = stored("binary")
    term = Term("main", (Power("age", 0.0, 1.0).clipped(30.0, 60.0),))
    model = replace(own, equation=replace(own.equation, terms=(term,), coefs=np.array([0.01])))
    added = score_frame(model, pd.DataFrame({"age": [25, 30, 60, 70, 170]}))
    assert added[NOTE].tolist() == [
        "age is capped at 30",
        "",
        "",
        "age is capped at 60",
        "age is outside the fitted range; age is capped at 60",
    ]
    assert added["probability"].nunique() == 2


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda saved: saved | {"intercept_": saved["intercept_"] + 1}, "was edited"),
        (lambda saved: saved | {"threshold": 0.5}, "was edited"),
        (lambda saved: {k: v for k, v in saved.items() if k != "checksum"}, "was edited"),
        (lambda saved: saved | {"threshold": "high"}, "damaged, at threshold"),
        (lambda saved: saved | {"coef_": saved["coef_"][1:]}, "damaged"),
        (lambda saved: saved | {"terms": 3}, "damaged"),
        (lambda saved: saved | {"table": saved["table"] | {"columns": {}}}, "damaged"),
        (lambda saved: saved | {"table": None}, "damaged"),
        (lambda saved: [saved], "damaged"),
    ],
)
def test_an_edited_model_is_refused(stored, tmp_path, edit, message):
    saved = json.loads(stored("binary").to_json())
    (tmp_path / "model.json").write_text(json.dumps(saved, sort_keys=True))  # only laid out anew
    assert StoredModel.read(tmp_path).threshold == 0.4
    (tmp_path / "model.json").write_text(json.dumps(edit(saved)))
    with pytest.raises(Refused, match=message):
        StoredModel.read(tmp_path)


@pytest.mark.parametrize("spread", [lambda p: 1 + 0 * p, lambda p: p, lambda p: 1 + abs(p - 5)])
def test_intervals_hold_nine_in_ten_whatever_the_size_of_the_prediction(spread):
    random = np.random.default_rng(0)
    predicted = random.uniform(1, 9, 30_000)
    y = predicted + spread(predicted) * (random.gamma(3, size=30_000) - 3)
    learned = Spread.learn(y[:3000], predicted[:3000], np.ones(3000), 3000)
    ends = learned.interval(Name("predicted"), lambda label, value: value).values()
    low, high = (evaluate(end, {"predicted": predicted[3000:]}) for end in ends)
    inside = pd.Series((low <= y[3000:]) & (y[3000:] <= high))
    assert inside.groupby(pd.qcut(predicted[3000:], 4)).mean().between(0.87, 0.93).all()
    assert ((high - predicted[3000:]) > (predicted[3000:] - low)).all()  # the errors are skewed


@pytest.mark.parametrize("task", TASKS)
def test_a_cohort_is_scored_on_the_rows_that_have_an_outcome(stored, cohort, task):
    own = stored(task)
    target = own.schema.outcome.target
    as_categories = cohort.astype(dict.fromkeys([*cohort.select_dtypes("str"), "dead"], "category"))
    whole = validate(own, as_categories.iloc[5:], subgroup=["smoker", "age"])
    found = validate(
        own, cohort.assign(**{target: cohort[target].mask(cohort.index < 5)})
    ).validation
    assert found.dropped_rows == {f"no value of {target}": 5}
    assert found.statistics == whole.validation.statistics
    assert found.interval[0] > (own.schema.outcome.kind.headline.chance + 0.1)
    for groups in whole.validation.subgroups.values():
        assert sum(each.rows for each in groups.values()) == found.rows_used == len(cohort) - 5
    assert "DROP TABLE t" in whole.page and 'dose "mg"' not in whole.page


def test_the_intervals_of_a_cohort_are_those_of_predict(stored, cohort):
    added, y = score_frame(stored("skewed"), cohort), cohort["size"]
    coverage = validate(stored("skewed"), cohort).validation.statistics["coverage"]
    assert coverage.value == pytest.approx(
        y.between(added["prediction_low"], added["prediction_high"]).mean()
    )
    assert 0.84 < coverage.value < 0.96 and added["prediction_low"].min() >= 0
    assert stored("skewed").equation.link.name == "log"


def test_a_short_follow_up_has_no_statistics_at_the_horizon(stored, cohort):
    short = cohort.assign(time=cohort["time"].clip(upper=0.2), dead=1 * (cohort["time"] < 0.2))
    found = validate(stored("survival"), short)
    assert list(found.validation.statistics) == ["c", "calibration_slope"]
    assert "Too few rows were followed to the horizon" in found.validation.notes[0]
    assert "risk by the horizon" not in found.page

    short.loc[short.index[short["dead"] == 0][0], "time"] = 3  # one row cannot stand for the rest
    assert "ppv" not in validate(stored("survival"), short).validation.statistics


def test_a_follow_up_that_ends_at_the_horizon_shows_as_much_as_a_longer_one(stored, cohort):
    own = stored("survival")
    horizon = own.schema.outcome.horizon
    time = cohort["time"]
    ended = cohort.assign(time=time.clip(upper=horizon), dead=1 * (time <= horizon))
    short, long = (validate(own, rows).validation.statistics for rows in (ended, cohort))
    for name in long.keys() - {"c", "calibration_slope"}:
        assert short[name].value == pytest.approx(long[name].value), name


def test_a_score_without_one_class_is_not_set_beside_that_of_all(stored, cohort):
    found = validate(stored("multiclass"), cohort[cohort["kind"] != "=c"]).validation
    assert found.notes[0] == "No row is of class =c, so the AUC is that of the others."
    found.training = found.statistics
    assert "test rows gave" not in in_words(found)[0]
    whole = validate(stored("multiclass"), cohort).validation
    assert "test rows gave" in in_words(whole.model_copy(update={"training": found.statistics}))[0]


def test_a_predictor_in_another_unit_is_pointed_out(stored, cohort):
    def alerts(rows):
        return [
            note for note in validate(stored("binary"), rows).validation.notes if "unit" in note
        ]

    assert not alerts(cohort)
    assert "Most values of age are new" in alerts(cohort.assign(age=12 * cohort["age"] + 0.5))[0]


@pytest.mark.parametrize(
    ("task", "change", "message"),
    [
        ("binary", lambda rows: rows.drop(columns="yes"), "need their outcome"),
        ("binary", lambda rows: rows.replace({"=no": "nope"}), "has 'nope', where training had"),
        ("binary", lambda rows: rows.assign(yes="=no"), "only one value"),
        ("binary", lambda rows: rows.head(9), "Only 9 rows"),
        ("multiclass", lambda rows: rows.replace({"=c": "d"}), "has 'd'"),
        ("survival", lambda rows: rows.assign(dead=rows["dead"] + 1), "has '2'"),
        ("count", lambda rows: rows.assign(visits=rows["visits"] - 1), "cannot be negative"),
        ("count", lambda rows: rows.assign(visits=rows["visits"] + 0.5), "is a whole number"),
        ("count", lambda rows: rows.assign(years=0), "exposure 'years' is 0"),
        ("binary", lambda rows: rows.replace({"Yes": "2", "No": "1"}), "has '1', '2', where"),
        ("regression", lambda rows: rows.assign(y=rows["y"].mask(rows.index == 3, 9999)), "y=9999"),
    ],
)
def test_a_cohort_that_would_mislead_is_refused(stored, cohort, tmp_path, task, change, message):
    with pytest.raises(Refused, match=re.escape(message)):
        validate(stored(task), change(cohort), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_validate_leaves_the_users_matplotlib_style_alone(stored, cohort):
    with matplotlib.rc_context({"font.size": 17, "axes.spines.top": True}):
        before = dict(matplotlib.rcParams)
        validate(stored("binary"), cohort)
        assert dict(matplotlib.rcParams) == before
