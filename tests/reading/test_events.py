"""Times to an event: what the labels mean, and which tables are no plain times from 0."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.reading.objections import Objected
from bakeoff.reading.schema import Schema

ROWS = 300


@pytest.fixture
def cohort():
    """A table without its event column, and who had the event."""
    rng = np.random.default_rng(0)
    until_event = rng.exponential(1500, ROWS)
    until_end = rng.uniform(300, 1000, ROWS)
    days = np.minimum(until_event, until_end).round() + 1
    table = pd.DataFrame({"age": rng.integers(40, 80, ROWS), "days": days})
    return table.assign(marker=rng.normal(size=ROWS).round(2)), until_event < until_end


def with_status(cohort, name, event, others):
    table, happened = cohort
    return table.assign(**{name: np.where(happened, event, np.resize(others, ROWS))})


def validated(dataset, table):
    """Read the outcome of new rows by the schema as it is stored."""
    schema = Schema.model_validate_json(dataset.schema.model_dump_json())
    return schema.labelled(schema.read(table, [])).outcome


@pytest.mark.parametrize(
    ("name", "event", "others"),
    [
        ("status", "1", ["0"]),
        ("status", "Yes", ["No"]),
        ("status", "Dead", ["Alive"]),
        ("censored", "Dead", ["Alive"]),
        ("OS_STATUS", "1:DECEASED", ["0:LIVING"]),
        ("end", "Relapse", ["None"]),
        ("end", "Relapse", ["-"]),
        ("end", "Relapse", [""]),
        ("end", "Relapse", ["NA", "", "-"]),
        ("end", "Relapse", ["No relapse", "Disease-free"]),
        ("end", "Stroke", ["censored"]),
        ("died", "1", [""]),
        ("churned", "x", [""]),
        ("stroke", "1", ["0"]),
        ("Ende", "Rezidiv", ["kein Rezidiv", "rezidivfrei"]),
        ("status", "Not censored", ["Censored"]),
    ],
)
def test_a_plain_event_needs_no_label_and_loses_no_row(read, cohort, name, event, others):
    table = with_status(cohort, name, event, others)
    dataset = read(table, target="days", event=name)
    assert np.array_equal(dataset.outcome.event, cohort[1])
    assert np.array_equal(validated(dataset, table).event, cohort[1])


@pytest.mark.parametrize(
    ("name", "event", "other"),
    [
        *((name, "0", "1") for name in ("CNSR", "censored", "survived", "event_free", "alive")),
        ("no_relapse", "0", "1"),
        ("in_remission", "0", "1"),
        ("abonniert", "nein", "ja"),
        ("censor", "(blank)", "1"),
        ("status", "0", "1"),
        ("status", "2", "1"),
        ("status", "bad", "good"),
    ],
)
def test_a_doubtful_event_is_never_guessed(read, cohort, name, event, other):
    table = with_status(cohort, name, event.replace("(blank)", ""), [other])
    with pytest.raises(Refused) as refusal:
        read(table, target="days", event=name)
    offers = str(refusal.value).replace("'", "")
    assert f"--event {name}={event} ({cohort[1].sum()} rows)" in offers
    assert f"--event {name}={other} ({(~cohort[1]).sum()} rows)" in offers
    dataset = read(table, target="days", event=f"{name}={event}")
    assert np.array_equal(dataset.outcome.event, cohort[1])


def test_a_few_blanks_beside_censored_rows_are_missing_and_many_are_asked_about(read, cohort):
    few = with_status(cohort, "status", "dead", ["alive"] * 18 + ["", "unknown"])
    known = few["status"].isin(["dead", "alive"])
    assert len(read(few, target="days", event="status").outcome) == known.sum()
    many = with_status(cohort, "status", "dead", ["lost"] + [""] * 9)
    options = {"target": "days", "event": "status=dead"}
    with pytest.raises(Refused, match=r"--censored '\(blank\)'"):
        read(many, **options)
    assert len(read(many, censored=["(blank)"], **options).outcome) == ROWS
    without_blanks = read(many, na_values=["status=(blank)"], **options)
    assert len(without_blanks.outcome) == (many["status"] != "").sum()


def test_a_code_called_missing_is_not_censored_with_the_blanks(read, cohort):
    table = with_status(cohort, "died", "1", ["", "", "9"])
    dataset = read(table, target="days", event="died", na_values=["died=9"])
    assert len(dataset.outcome) == (table["died"] != "9").sum()


def test_blanks_in_new_rows_are_censored_where_nothing_else_is(read, cohort):
    dataset = read(with_status(cohort, "died", "1", ["0"]), target="days", event="died")
    new = with_status(cohort, "died", 1.0, [np.nan])
    assert np.array_equal(validated(dataset, new).event, cohort[1])
    with pytest.raises(Refused, match="'2', where training had"):
        validated(dataset, with_status(cohort, "died", 1, [0, 2]))


def test_a_label_of_one_row_is_not_stored(read, cohort):
    table = with_status(cohort, "status", "dead", ["alive"])
    table.loc[np.flatnonzero(~cohort[1])[0], "status"] = "went to Peru"
    dataset = read(table, target="days", event="status=dead", censored=["went to Peru"])
    assert "Peru" not in dataset.schema.model_dump_json()
    assert np.array_equal(validated(dataset, table).event, cohort[1])
    with pytest.raises(Refused, match="'transplant', where training had"):
        validated(dataset, with_status(cohort, "status", "dead", ["alive", "transplant"]))


@pytest.mark.parametrize(
    ("time", "name", "event", "other"),
    [
        ("OS_MONTHS", "OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("tenure", "churned", "yes", "no"),
        ("days", "died", "1", ""),
        ("AVAL_days", "CNSR", "0", "1"),
        ("hours", "state", "failed", "running"),
        ("years_employed", "still_active", "no", "yes"),
        ("days_to_stroke", "stroke", "1", "0"),
        ("AVAL", "CNSR", "0", "1"),
        ("Zeit", "Ereignis", "1", "0"),
        ("tiempo", "evento", "si", "no"),
        ("duration", "observed", "1", "0"),
    ],
)
def test_a_time_beside_its_status_is_no_regression(read, cohort, time, name, event, other):
    table = with_status(cohort, name, event, [other]).rename(columns={"days": time})
    with pytest.raises(Objected, match=f"'{name}' seems to say whether '{time}' ended") as refusal:
        read(table, target=time)
    assert str(refusal.value).count(" rows)") == 2
    assert not refusal.value.changes
    choices = list(refusal.value.choices.values())
    assert {each.get("event") for each in choices} == {
        f"{name}={event}",
        f"{name}={other or '(blank)'}",
        None,
    }
    assert {"keep": [name]} in choices


def test_the_end_of_a_study_shows_a_status_of_any_name(read, cohort):
    table, happened = cohort
    ended = table.assign(days=table["days"].clip(upper=600), q7=happened & (table["days"] < 600))
    with pytest.raises(Refused, match="'q7' seems to say"):
        read(ended, target="days")


def competing_risks(rows, earliest_censoring):
    """Relapse has a hazard of 0.1 and death of 0.3, so 21.6% relapse by year 5."""
    rng = np.random.default_rng(1)
    times = np.array(
        [
            rng.uniform(earliest_censoring, 9, rows),
            rng.exponential(10, rows),
            rng.exponential(1 / 0.3, rows),
        ]
    )
    status = np.array(["censored", "relapse", "died"])[times.argmin(axis=0)]
    return pd.DataFrame({"x": rng.normal(size=rows), "years": times.min(axis=0), "status": status})


def risk_by(outcome, horizon):
    """One minus the Kaplan–Meier curve, for times without tied events."""
    times = outcome.values[(outcome.event == 1) & (outcome.values <= horizon)]
    return 1 - np.prod([1 - 1 / np.sum(outcome.values >= time) for time in times])


def aalen_johansen(table, horizon):
    ordered = table.sort_values("years").reset_index()
    at_risk = len(ordered) - ordered.index
    free = np.cumprod(1 - (ordered["status"] != "censored") / at_risk).shift(fill_value=1)
    return (free / at_risk)[(ordered["status"] == "relapse") & (ordered["years"] <= horizon)].sum()


@pytest.mark.parametrize(("earliest_censoring", "tolerance"), [(5, 1e-12), (4, 0.003)])
def test_a_competing_event_gives_the_cumulative_incidence(read, earliest_censoring, tolerance):
    table = competing_risks(600, earliest_censoring)
    options = {"target": "years", "event": "status=relapse", "horizon": 5}
    with pytest.raises(Refused, match="--competing died, --censored died"):
        read(table, **options)
    dataset = read(table, competing=["died"], **options)
    incidence = pytest.approx(aalen_johansen(table, 5), abs=tolerance)
    assert risk_by(dataset.outcome, 5) == incidence
    assert risk_by(validated(dataset, table), 5) == incidence
    assert risk_by(read(table, censored=["died"], **options).outcome, 5) > 0.3


def test_no_time_at_risk_depends_on_another_row(read):
    table = competing_risks(600, 4)
    options = {"target": "years", "event": "status=relapse", "competing": ["died"], "horizon": 5}
    half = read(table[:300], **options).outcome
    assert np.array_equal(read(table, **options).outcome.values[:300], half.values)


def test_much_censoring_before_the_horizon_is_refused_beside_competing_events(read):
    table = competing_risks(600, 0)
    options = {"target": "years", "event": "status=relapse", "competing": ["died"]}
    with pytest.raises(Objected, match=f"incidence is {aalen_johansen(table, 5):.1%}") as refusal:
        read(table, horizon=5, **options)
    horizon = refusal.value.changes["horizon"]
    outcome = read(table, horizon=horizon, **options).outcome
    assert risk_by(outcome, horizon) == pytest.approx(aalen_johansen(table, horizon), rel=0.05)


def test_a_competing_event_hides_no_late_entry(read):
    table = competing_risks(600, 5)
    table["joined"] = table["years"] * np.resize([0.1, 0.5, 0.9], 600)
    with pytest.raises(Refused, match="'joined' seems to mark a late entry"):
        read(table, target="years", event="status=relapse", competing=["died"], horizon=1)


@pytest.mark.parametrize(
    ("event", "others", "asked"),
    [
        ("2", ["0", "1"], "1"),
        ("relapse", ["death"], "death"),
        ("won", ["ongoing", "lost"], "lost"),
        ("cancer death", ["alive", "non-cancer death"], "non-cancer death"),
        ("cancer", ["alive", "non-cancer"], "non-cancer"),
        ("relapse", ["alive", "not alive"], "not alive"),
        ("Rezidiv", ["Tod"], "Tod"),
    ],
)
def test_a_label_that_may_compete_is_asked_about(read, cohort, event, others, asked):
    with pytest.raises(Refused, match=f"has '{asked}' beside the event"):
        read(with_status(cohort, "status", event, others), target="days", event=f"status={event}")


def test_ways_to_be_censored_are_not_asked_about(read, cohort):
    for name, event, others in (("status", "dead", ["alive", "lost"]), ("CNSR", 0, [1, 2, 3])):
        table = with_status(cohort, name, event, others)
        dataset = read(table, target="days", event=f"{name}={event}")
        assert np.array_equal(dataset.outcome.event, cohort[1])


@pytest.mark.parametrize("options", [{}, {"drop": ["age"]}])
@pytest.mark.parametrize("days_in_unit", [365, 100])
def test_an_age_as_the_time_scale_is_a_late_entry(read, cohort, options, days_in_unit):
    table = with_status(cohort, "died", 1, [0])
    table["until"] = (table["age"] + table.pop("days") / days_in_unit).round(1)
    with pytest.raises(Objected, match="'age' seems to mark a late entry.*duration") as refusal:
        read(table, target="until", event="died", **options)
    assert not refusal.value.changes


@pytest.mark.parametrize("options", [{}, {"group": "id"}, {"group": "id", "drop": ["opened"]}])
def test_spells_are_late_entries(read, cohort, options):
    people = with_status(cohort, "died", 1, [0]).assign(id=range(ROWS))
    rows = people.loc[people.index.repeat(np.ceil(people["days"] / 250))]
    opened = 250 * rows.groupby("id").cumcount()
    closed = np.minimum(opened + 250, rows["days"])
    spells = rows.assign(opened=opened, days=closed, died=rows["died"] * (closed == rows["days"]))
    with pytest.raises(Objected, match="'opened' seems to mark a late entry") as refusal:
        read(spells, target="days", event="died", **options)
    assert not refusal.value.changes
    with pytest.raises(Refused, match="spells of one follow-up"):
        read(spells.drop(columns="opened"), target="days", event="died", group="id")


@pytest.mark.parametrize("time", [lambda days: days, lambda days: days + 80, lambda days: days / 9])
def test_an_age_beside_a_time_of_follow_up_is_a_predictor(read, cohort, time):
    table = with_status(cohort, "died", 1, [0])
    table = table.assign(days=time(table["days"]), clinic=np.arange(ROWS) % 30)
    table = table.assign(log_days=np.log(table["days"]), weeks=table["days"] // 7)
    dataset = read(table, target="days", event="died", group="clinic", drop=["log_days", "weeks"])
    assert "age" in dataset.predictors


def test_another_time_of_the_same_follow_up_can_be_dropped(read, cohort):
    table = with_status(cohort, "died", 1, [0])
    table["relapse_day"] = (table["days"] * np.resize([1, 0.2, 1, 0.7], ROWS)).round()
    with pytest.raises(Objected, match="another time of the same follow-up") as refusal:
        read(table, target="days", event="died")
    assert refusal.value.changes == {"drop": ["relapse_day"]}
