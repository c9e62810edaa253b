import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused

ROWS = 120


@pytest.fixture
def trial():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": random.integers(30, 80, ROWS),
            "y": random.poisson(6, ROWS),
            "time": random.exponential(500, ROWS).round() + 1,
            "status": random.integers(2, size=ROWS),
        }
    )


def with_cell(table, column, value):
    return table.assign(**{column: table[column].mask(table.index == 3, value)})


@pytest.mark.parametrize("names", [("time", "status"), ("OS_months", "Death"), ("durat", "cens")])
def test_a_time_beside_its_event_is_refused_with_either_as_the_target(read, trial, names):
    time, event = names
    table = trial.rename(columns={"time": time, "status": event})
    for target, other in (names, names[::-1]):
        with pytest.raises(Refused, match=f"{other}.*--event"):
            read(table, target=target)
        assert other in read(table, target=target, keep=[other]).predictors
    dataset = read(table, target=time, event=f"{event}=0", horizon=100)
    assert (dataset.outcome.task, dataset.outcome.horizon) == ("survival", 100)
    assert list(dataset.outcome.event) == list(1 - trial["status"])
    assert set(dataset.predictors) == {"age", "y"}


def test_a_trial_that_most_rows_outlast_has_its_end_as_the_horizon(read, trial):
    ended = trial.assign(time=trial["time"].clip(upper=198), status=1 * (trial["time"] < 198))
    outcome = read(ended, target="time", event="status").outcome
    assert outcome.horizon == 198
    assert outcome.other_scores({"risk": 0.0})["test_brier"] == pytest.approx(
        ended["status"].mean()
    )


def test_times_of_0_give_no_horizon_of_0(read, trial):
    early = trial.assign(time=trial["time"].mask(trial.index % 3 > 0, 0))
    assert read(early, target="time", event="status").outcome.horizon > 0
    with pytest.raises(Refused, match="only one value"):
        read(trial.assign(time=0), target="time", event="status")


def test_another_status_beside_a_duration_is_an_ordinary_predictor(read, trial):
    table = trial.rename(columns={"time": "duration", "status": "marital_status"})
    assert read(table, target="duration").outcome.task == "regression"


@pytest.mark.parametrize(
    ("column", "value", "options", "message"),
    [
        ("time", -3, {"target": "time", "event": "status"}, "Row 5 has -3 in 'time'.*negative"),
        ("time", 0, {"exposure": "time"}, "Row 5 has .* exposure 'time' is 0"),
        ("time", -3, {"weights": "time"}, "a weight cannot be negative"),
        ("y", 2.5, {"task": "count"}, "Row 5 has 2.5.*whole"),
        ("y", 2, {"task": "survival"}, "needs --event"),
        ("y", 2, {"task": "binary", "exposure": "time"}, "different kinds of outcome"),
        ("y", 2, {"target": "time", "event": "status", "horizon": 1e6}, "--horizon"),
        ("y", 2, {"target": "time", "event": "status", "horizon": 0.5}, "first event is only at"),
        ("y", 2, {"weights": "y"}, "both --target and --weights"),
    ],
)
def test_what_cannot_be_is_refused(read, trial, column, value, options, message):
    with pytest.raises(Refused, match=message):
        read(with_cell(trial, column, value), **options)


def test_rows_without_weight_or_exposure_are_left_out_and_counted(read, trial):
    table = with_cell(with_cell(trial, "time", 0), "y", 0).assign(
        w=[np.nan, 0, *[2.5] * (ROWS - 2)]
    )
    dataset = read(table, exposure="time", weights="w")
    assert (dataset.outcome.task, len(dataset.outcome)) == ("count", ROWS - 3)
    assert sorted(dataset.schema.dropped_rows.values()) == [1, 2]
    assert set(dataset.predictors) == {"age", "status"}


@pytest.mark.parametrize(
    ("name", "mean", "is_refused"),
    [("sampling_weight", 70, True), ("WTMEC2YR", 70, True), ("wt", 1, True), ("weight", 70, False)],
)
def test_a_survey_weight_is_no_predictor_until_the_user_says_so(
    read, trial, name, mean, is_refused
):
    values = np.random.default_rng(0).uniform(0.6, 1.4, ROWS)
    table = trial.assign(**{name: (mean * values / values.mean()).round(3)})
    if is_refused:
        with pytest.raises(Refused, match=f"--weights {name}"):
            read(table)
    assert name in read(table, keep=[name] * is_refused).predictors


@pytest.mark.parametrize("values", [3, 6])
def test_a_few_whole_values_need_a_task(read, trial, values):
    table = trial.assign(y=np.arange(ROWS) % values + 1)
    with pytest.raises(Refused, match="--task multiclass"):
        read(table)
    for task in ("multiclass", "regression", "count"):
        assert read(table, task=task).outcome.task == task


def test_labels_are_classes_unless_one_is_too_small_to_score(read, trial):
    labels = np.array(["red", "amber", "green"])[np.arange(ROWS) % 3]
    assert read(trial.assign(y=labels)).schema.outcome.classes == ("red", "amber", "green")
    with pytest.raises(Refused, match="Class 'blue' of 'y' has only 1 rows.*y=blue"):
        read(with_cell(trial.assign(y=labels), "y", "blue"))


def test_one_class_set_apart_is_no_leak_but_all_are(read, trial):
    codes = np.arange(ROWS) % 3
    table = trial.assign(y=np.array(["a", "b", "c"])[codes])
    assert "size" in read(table.assign(size=trial["time"] + 9e3 * (codes == 1))).predictors
    with pytest.raises(Refused, match="'size' gives 'y' away"):
        read(table.assign(size=trial["time"] + 9e3 * codes))


def test_a_cause_of_death_gives_the_event_away(read, trial):
    table = trial.assign(cause=np.where(trial["status"], np.resize(["heart", "lung"], ROWS), ""))
    with pytest.raises(Refused, match="'cause'.*which rows have an event"):
        read(table, target="time", event="status")


@pytest.mark.parametrize(
    "make", [lambda rate: rate.round(5), lambda rate: (1000 * rate).round(1), np.log]
)
def test_a_rate_gives_its_count_away(read, trial, make):
    table = trial.assign(y=trial["y"] + 1)
    with pytest.raises(Refused, match="'rate' gives 'y' away"):
        read(table.assign(rate=make(table["y"] / table["time"])), exposure="time")


@pytest.mark.parametrize("otherwise", ["", "none", "not applicable", "-", "entfällt"])
@pytest.mark.parametrize("recorded", [1, 0.7])
def test_a_column_that_is_filled_for_one_class_gives_it_away(read, trial, otherwise, recorded):
    fate = np.resize(["home", "transferred", "died"], ROWS)
    is_filled = (fate == "died") & (trial.index < recorded * ROWS)
    cause = np.where(is_filled, np.resize(["heart", "lung"], ROWS), otherwise)
    with pytest.raises(Refused, match="'cause'.*only in rows of the class 'died'"):
        read(trial.drop(columns="time").assign(y=fate, cause=cause))


def test_a_column_that_is_empty_for_one_class_gives_it_away(read, trial):
    fate = np.resize(["home", "transferred", "gone"], ROWS)
    with pytest.raises(Refused, match="'age'.*empty just in the rows of the class 'gone'"):
        read(trial.assign(y=fate, age=trial["age"].mask(fate == "gone")))


@pytest.mark.parametrize("role", ["exposure", "weights"])
def test_a_code_for_missing_is_no_exposure_or_weight(read, trial, role):
    table = with_cell(trial.assign(size=trial["age"] / 10), "size", 9999)
    with pytest.raises(Refused, match="--na-values size=9999"):
        read(table, **{role: "size"})
    assert len(read(table, na_values=["size=9999"], **{role: "size"}).outcome) == ROWS - 1
    assert len(read(table, keep=["size"], **{role: "size"}).outcome) == ROWS
