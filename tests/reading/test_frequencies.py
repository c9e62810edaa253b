"""Tables with a row for each kind of person and outcome."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.reading import limits


def people(rows=2000, **levels):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(list(each), rows) for name, each in levels.items()})
    return table.assign(y=np.where(rng.random(rows) < 0.3 + 0.3 * (table["sex"] == "F"), "y", "n"))


def tabulated(table, name):
    return table.value_counts(sort=False).rename(name).reset_index()


def patterns(dataset):
    rows = dataset.predictors.astype(str).assign(y=dataset.outcome.values)
    return rows[sorted(rows)].value_counts().to_dict()


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("Freq", {"sex": "FM", "deck": "ABCD", "age": "ac"}),
        ("q", {"sex": "FM", "deck": "ABCDEFGH", "age": "acs"}),
        ("n", {"sex": "FM", "deck": "AB"}),
    ],
)
def test_a_frequency_table_is_its_people(read, name, levels):
    table = people(**levels)
    counts = tabulated(table, name)
    dataset = read(counts, weights=name)
    assert patterns(dataset) == patterns(read(table))
    assert dataset.outcome.weights is None
    assert dataset.groups is None
    assert len(dataset.schema.labelled(dataset.schema.read(counts, [])).outcome) == len(table)


def test_the_row_numbers_of_a_frequency_table_are_no_predictor(read):
    counts = tabulated(people(sex="FM", deck="AB"), "Freq").reset_index(names="line")
    with pytest.raises(Refused, match="'line' is a row index"):
        read(counts, weights="Freq")


def test_counts_are_no_predictor(read):
    with pytest.raises(Refused, match="--weights Freq"):
        read(tabulated(people(sex="FM", deck="ABCD", age="ac"), "Freq"))


def test_more_people_than_the_limit_are_sampled(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 1000)
    table = people(sex="FM", deck="ABCD", age="ac")
    counts = tabulated(table, "Freq")
    outcome = read(counts.assign(Freq=1000 * counts["Freq"]), weights="Freq").outcome
    assert len(outcome) == pytest.approx(1000, abs=1)
    assert outcome.values.mean() == pytest.approx((table["y"] == "y").mean(), abs=0.01)


def test_shares_keep_the_rows_of_equal_predictors_together(read):
    counts = tabulated(people(sex="FM", deck="ABCDEFGH", age="acs"), "share")
    dataset = read(counts.assign(share=counts["share"] / 2000), weights="share")
    assert np.array_equal(
        dataset.groups, counts.groupby(["sex", "deck", "age"], sort=False).ngroup()
    )


@pytest.mark.parametrize("numeric", [False, True])
def test_whole_survey_weights_stay_weights(read, numeric):
    rng = np.random.default_rng(1)
    table = people(300, sex="FM", deck="ABCD").assign(w=rng.integers(1, 50, 300))
    dataset = read(table.assign(y=rng.normal(size=300)) if numeric else table, weights="w")
    assert dataset.outcome.weights == pytest.approx(table["w"] / table["w"].mean())
    assert dataset.groups is None


def test_means_with_their_numbers_of_people_stay_rows(read):
    rng = np.random.default_rng(2)
    table = people(28, sex="FM", deck="AB")
    table = table.assign(y=rng.normal(size=28).round(1), n=rng.integers(20, 90, 28))
    assert len(read(table, weights="n").outcome) == 28


def test_a_name_for_each_row_does_not_hide_a_frequency_table(read):
    counts = tabulated(people(sex="FM", deck="ABCD", age="ac"), "w")
    assert (
        len(read(counts.assign(cell="c" + counts.index.astype(str)), weights="w").outcome) == 2000
    )


def test_percentages_beside_the_counts_are_no_predictor(read):
    counts = tabulated(people(sex="FM", deck="ABCD", age="ac"), "w")
    counts["percent"] = counts["w"] / 20
    with pytest.raises(Refused, match="--drop percent"):
        read(counts, weights="w")
    assert len(read(counts, weights="w", drop=["percent"]).outcome) == 2000


def test_weights_that_are_all_0_leave_no_rows(read):
    with pytest.raises(Refused, match="Only 0 rows"):
        read(people(40, sex="FM", day=["2024-01-31"]).assign(x=range(40), w=0), weights="w")
