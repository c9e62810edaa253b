import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused

rng = np.random.default_rng(3)
ROW_IDS = {
    "counter": np.arange(200),
    "shuffled": rng.permutation(200) + 5000,
    "with gaps": rng.integers(1, 9, 200).cumsum(),
    "in steps": np.arange(200) * 1000,
    "long": rng.integers(10**9, 10**10, 200),
    "text": [f"L-{row}" for row in range(200)],
    "hash": [rng.bytes(4).hex() for _ in range(200)],
}


@pytest.mark.parametrize("ids", ROW_IDS.values(), ids=ROW_IDS)
def test_row_ids_are_dropped_whatever_their_name(loans, read, same, ids):
    loans = loans.sort_values("y")
    dataset = read(loans.assign(x=ids))
    assert "ID" in dataset.about["dropped_columns"]["x"]
    assert same(dataset, read(loans))


def test_distinct_amounts_are_no_id_even_when_sorted(loans, read):
    assert read(loans.sort_values("income")).about["dropped_columns"] == {}


def test_a_name_alone_only_raises_the_question(loans, read, same):
    renamed = loans.rename(columns={"income": "loanID"})
    with pytest.raises(Refused, match="'loanID' is an ID.*--drop.*--keep"):
        read(renamed)
    assert same(read(renamed, keep=["loanID"]), read(loans))


def visits(label, traits=True):
    rng = np.random.default_rng(4)
    who = rng.permutation(np.repeat(np.arange(50), rng.integers(2, 8, 50)))
    table = pd.DataFrame({"who": [label(each) for each in who], "dose": rng.normal(size=len(who))})
    if traits:
        table["height"] = rng.normal(170, 9, 50).round(1)[who]
        table["weight"] = (rng.normal(70, 12, 50)[who] + rng.normal(0, 0.5, len(who))).round(1)
    return table.assign(y=table.dose + 2 * rng.normal(size=50)[who] + rng.normal(size=len(who)))


@pytest.mark.parametrize(
    "table",
    [
        visits(lambda who: f"P{who:03}"),
        visits(lambda who: f"P{who:03}", traits=False),
        visits(lambda who: who + 100),
        visits(lambda who: f"{who} Smith-{'x' * who}"),
    ],
    ids=["codes", "codes alone", "numbers", "names"],
)
def test_repeated_subjects_need_group(read, table):
    with pytest.raises(Refused, match="'who'.*--group who"):
        read(table)
    grouped = read(table, group="who")
    assert np.array_equal(grouped.groups, pd.factorize(table.who)[0])
    assert "who" not in grouped.predictors
    assert "who" in read(table, keep=["who"]).predictors


def test_dropping_the_key_does_not_hide_the_subjects(read):
    table = visits(lambda who: f"P{who:03}")
    with pytest.raises(Refused, match="even without this column"):
        read(table, drop=["who"])
    assert "who" not in read(table, drop=["who"], keep=["who"]).predictors


@pytest.mark.parametrize("label", ["trade {}x", "B{:02}"])
def test_an_ordinary_factor_with_a_real_effect_is_no_key(read, label):
    level = rng.integers(0, 40, 400)
    table = pd.DataFrame(
        {
            "job": [label.format(each) for each in level],
            "sector": [f"sector {'abcd'[each % 4]}" for each in level],
            "patient_age": rng.integers(20, 70, 400),
            "y": rng.normal(size=40)[level] + rng.normal(size=400),
        }
    )
    assert read(table).predictors["job"].nunique() == 40


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "...1"])
def test_an_index_with_gaps_is_dropped(loans, read, same, name):
    indexed = loans.copy()
    indexed.insert(0, name, rng.choice(10**6, 200, replace=False))
    assert same(read(indexed), read(loans))


def test_years_are_called_a_time(loans, read):
    why = read(loans.assign(x=range(1801, 2001))).about["dropped_columns"]["x"]
    assert "a time" in why and "--time" in why


def test_dates_saved_as_counts(loans, read):
    days = rng.integers(19_000, 19_400, 200)
    assert "a date" in read(loans.assign(x=days * 86_400)).about["dropped_columns"]["x"]
    for name, values in {
        "visit_date": days,
        "Aufnahmedatum": days + 25_569.5,
        "created_at": days * 86_400 + 3_600,
    }.items():
        with pytest.raises(Refused, match=f"'{name}' is a date"):
            read(loans.assign(**{name: values}))


@pytest.mark.parametrize(("firms", "years"), [(12, 20), (6, 40), (30, 8)])
@pytest.mark.parametrize("label", [int, "{} Ltd.".format])
@pytest.mark.parametrize("order", ["unit", "season"])
def test_a_panel_needs_group(read, firms, years, label, order):
    rng = np.random.default_rng(5)
    firm, year = np.divmod(np.arange(firms * years), years)
    table = pd.DataFrame(
        {
            "unit": [label(each + 1) for each in firm],
            "season": 1980 + year,
            "assets": (rng.uniform(100, 900, firms)[firm] + rng.normal(0, 15, len(firm))).round(1),
            "y": (5 * rng.normal(size=firms)[firm] + rng.normal(size=len(firm))).round(2),
        }
    )
    with pytest.raises(Refused, match="--group unit"):
        read(table.sort_values(order))


def test_a_panel_without_its_key_is_known_by_a_measurement_that_stays(read):
    rng = np.random.default_rng(0)
    homes = pd.DataFrame(rng.normal(size=(120, 4)).round(3), columns=["income", "a", "b", "y"])
    panel = homes.loc[homes.index.repeat(4)].assign(age=rng.uniform(20, 70, 480).round(1))
    panel["y"] += rng.normal(0, 0.5, 480)
    with pytest.raises(Refused, match=r"repeated subjects: 1\d\d of them.*--group"):
        read(panel)
    assert read(panel, group="income").groups is not None


def test_the_size_of_a_family_is_no_key(read):
    rng = np.random.default_rng(0)
    family = 1 + rng.poisson(2.5, 2000)
    table = pd.DataFrame({"family": family, "x": rng.normal(size=2000), "y": rng.normal(size=2000)})
    assert "family" in read(table).predictors


def test_neighbours_in_a_sorted_file_are_no_subjects(read):
    rng = np.random.default_rng(6)
    day = np.sort(rng.integers(0, 400, 3000))
    company = np.where(rng.random(3000) < 0.9, -1, rng.integers(0, 40, 3000))
    table = pd.DataFrame(
        {
            "company": [f"firm {'x' * each}" if each >= 0 else "none" for each in company],
            "season": day / 365,
            "usual_price": np.sin(day / 60).round(3),
            "y": rng.normal(size=41)[company] + rng.normal(size=3000),
        }
    )
    assert "company" in read(table).predictors
    with pytest.raises(Refused, match="'none' of 'company' has 2,.* of the 3,000 rows"):
        read(table, group="company")


def test_na_is_no_subject(read):
    table = visits(lambda who: f"P{who:03}")
    table.loc[:11, "who"] = "NA"
    assert read(table, group="who").about["dropped_rows"] == {"no value of who": 12}
