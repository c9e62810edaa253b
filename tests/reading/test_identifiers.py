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
    assert "ID" in dataset.schema.dropped_columns["x"]
    assert same(dataset, read(loans))


def test_distinct_amounts_are_no_id_even_when_sorted(loans, read):
    assert read(loans.sort_values("income")).schema.dropped_columns == {}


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
    why = read(loans.assign(x=range(1801, 2001))).schema.dropped_columns["x"]
    assert "a time" in why and "--time" in why


def test_dates_saved_as_counts(loans, read):
    days = rng.integers(19_000, 19_400, 200)
    assert "a date" in read(loans.assign(x=days * 86_400)).schema.dropped_columns["x"]
    for name, values in {
        "visit_date": days,
        "Aufnahmedatum": days + 25_569.5,
        "seen": days + 25_569,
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


TRAITS = {
    "mixed": {"age": 45, "height": 300, "sex": 2, "region": 4, "school": 12},
    "coarse": {"a": 5, "b": 5, "c": 4, "d": 6, "e": 5},
    "one measured": {"income": 10**6, "sex": 2, "region": 4, "smoker": 2},
    "two measured": {"income": 10**6, "height": 10**6},
}


def keyless_panel(traits, visits):
    """Return the shuffled rows, and the subject of each."""
    rng = np.random.default_rng(7)
    who = rng.permutation(np.repeat(np.arange(len(visits)), visits))
    table = pd.DataFrame(
        {name: rng.integers(values, size=len(visits))[who] / 10 for name, values in traits.items()}
    )
    table["dose"] = rng.normal(size=len(who)).round(2)
    table["pulse"] = rng.integers(60, 100, len(who))
    table["y"] = 2 * rng.normal(size=len(visits))[who] + rng.normal(size=len(who))
    return table, who


@pytest.mark.parametrize("traits", TRAITS.values(), ids=TRAITS)
@pytest.mark.parametrize(
    "visits", [[6] * 60, [1, 2, 3, 5, 9] * 30, [40] * 20], ids=["balanced", "uneven", "long"]
)
def test_subjects_without_a_key_stay_together(read, traits, visits):
    table, who = keyless_panel(traits, visits)
    dataset = read(table)
    assert pd.Series(dataset.groups).groupby(who).nunique().max() == 1
    assert len(set(dataset.groups)) > 0.85 * len(visits)
    assert "repeat together" in dataset.schema.notes[-1]


@pytest.mark.parametrize("flaw", ["blanks", "birthdays"])
def test_a_flawed_trait_splits_no_subject(read, flaw):
    table, who = keyless_panel(TRAITS["mixed"], [6] * 60)
    rng = np.random.default_rng(0)
    if flaw == "blanks":
        table["height"] = table["height"].mask(rng.random(360) < 0.15)
    else:
        table["age"] = (table["age"] + rng.integers(3, size=360) / 10).round(1)
    groups = pd.Series(read(table).groups)
    assert (groups.groupby(who).nunique() > 1).sum() <= 1
    assert groups.nunique() > 50


def test_years_that_add_up_to_an_age_are_no_traits(read):
    rng = np.random.default_rng(0)
    age = rng.integers(24, 35, 3000)
    school = rng.integers(6, 19, 3000)
    table = pd.DataFrame({"age": age, "school": school, "work": age - school - 6})
    table["x"] = rng.normal(size=3000)
    assert read(table.assign(y=age / 5 + school / 5 + rng.normal(size=3000))).groups is None


def test_many_subjects_without_a_key(read):
    table, who = keyless_panel({"age": 45, "height": 60, "weight": 70, "town": 30}, [4] * 3000)
    assert pd.Series(read(table).groups).groupby(who).nunique().max() == 1


def test_keep_says_that_the_same_subjects_are_to_be_predicted(read):
    table, _ = keyless_panel(TRAITS["two measured"], [6] * 60)
    assert read(table, keep=["income"]).groups is None


@pytest.mark.parametrize("levels", [(3, 4, 5), (2, 2, 2, 2, 2), (12, 8)])
def test_a_designed_experiment_has_no_subjects(read, levels):
    rng = np.random.default_rng(8)
    runs = pd.MultiIndex.from_product([np.arange(count) * 1.5 for count in levels]).to_frame()
    table = pd.concat([runs] * 5, ignore_index=True).add_prefix("factor ")
    table["y"] = table.prod(axis=1) + rng.normal(size=len(table))
    assert read(table).groups is None
    assert read(table.assign(humidity=rng.normal(size=len(table)))).groups is None


def test_derived_columns_and_a_factor_with_its_facts_are_no_subjects(read):
    rng = np.random.default_rng(9)
    age = rng.integers(18, 80, 1500)
    state = rng.integers(30, size=1500)
    table = pd.DataFrame(
        {
            "age": age,
            "age_squared": age**2,
            "band": [f"{each // 10}0s" for each in age],
            "state": [f"state {'x' * each}" for each in state],
            "tax": rng.uniform(size=30).round(3)[state],
            "area": rng.uniform(size=30).round(3)[state],
            "noise": rng.normal(size=1500),
            "y": age / 10 + rng.normal(size=30)[state] + rng.normal(size=1500),
        }
    )
    assert read(table).groups is None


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
    assert read(table, group="who").schema.dropped_rows == {"no value of who": 12}
