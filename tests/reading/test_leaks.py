import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused

rng = np.random.default_rng(2)
NOISE = rng.normal(size=200)
AMOUNT = rng.normal(50, 10, 200)


@pytest.mark.parametrize(
    "make",
    [
        lambda y: y.map({0: "performing", 1: "written off"}),
        lambda y: y * 3 + np.arange(200) % 3 * 6,
        lambda y: y * np.exp(NOISE),
        lambda y: y * np.exp(NOISE) * (np.arange(200) % 4 > 0),
        lambda y: pd.Series(AMOUNT).where(y == 1),
        lambda y: y.where(y.index > 1, 1 - y),
    ],
    ids=[
        "recoded",
        "codes in no order",
        "zero unless",
        "often zero even then",
        "blank unless",
        "with two slips",
    ],
)
def test_a_column_that_tells_the_class(loans, read, same, make):
    leaky = loans.assign(state=make(loans.y))
    with pytest.raises(Refused, match="'state' gives 'y' away.*--drop.*--keep"):
        read(leaky)
    assert same(read(leaky, drop=["state"]), read(loans))
    assert "state gives the outcome away" in read(leaky, keep=["state"]).schema.notes[0]


@pytest.mark.parametrize(
    "state",
    [
        (AMOUNT * 2.2).round(),
        np.exp(-AMOUNT / 5),
        pd.cut(AMOUNT, [0, 45, 55, 99], labels=list("abc")),
    ],
    ids=["other units", "transformed", "bands"],
)
def test_a_column_made_from_a_numeric_outcome(loans, read, state):
    with pytest.raises(Refused, match="'state' gives 'y' away"):
        read(loans.assign(y=AMOUNT, state=state))


def test_strong_honest_predictors_pass(loans, read):
    tables = [
        loans.assign(test=3.3 * loans.y + NOISE),  # AUC 0.99
        loans.assign(y=AMOUNT, test=AMOUNT + 1.2 * NOISE),  # R² 0.985
        loans.assign(test=loans.y, y=20 * loans.y + NOISE),  # two groups far apart
    ]
    assert all("test" in read(table).predictors for table in tables)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("follow_up_days", "died"),
        ("FollowUp (months)", "y"),
        ("futime", "y"),
        ("os_months", "y"),
        ("time_to_event", "y"),
        ("days_to_churn", "churn"),
        ("survival_time", "y"),
        ("time", "status"),
    ],
)
def test_the_time_of_follow_up(loans, read, name, target):
    table = loans.rename(columns={"income": name, "y": target})
    with pytest.raises(Refused, match="follow-up.*--drop.*--keep"):
        read(table, target=target)
    assert name in read(table, target=target, keep=[name]).predictors


@pytest.mark.parametrize("name", ["follow_up_score", "time", "years_of_school", "time_to_work"])
def test_other_times_pass(loans, read, name):
    assert name in read(loans.rename(columns={"income": name})).predictors
