import json

import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.reading.new_rows import completed, read_new_rows, stored_rules
from bakeoff.reading.user_file import FileOptions


@pytest.fixture
def training(loans):
    rng = np.random.default_rng(9)
    return loans.assign(
        weight=rng.uniform(2, 8, 200).round(2),
        points=rng.integers(0, 101, 200),
        ltv=[f"{each}%" for each in rng.integers(40, 100, 200)],
        smoker=rng.choice(["TRUE", "FALSE"], 200),
        ticked=rng.choice(["x", ""], 200),
        day=pd.date_range("2023-01-01", periods=200).strftime("%d/%m/%Y"),
    )


@pytest.fixture
def by_rules(tmp_path):
    def by_rules(text, rules, used, **options):
        (tmp_path / "new.csv").write_text(text)
        return read_new_rows(
            FileOptions(path=tmp_path / "new.csv", **options), completed(rules), used
        )

    return by_rules


@pytest.fixture
def new(training, read, by_rules):
    """Read new rows with these columns, after training on a file with decimal commas."""
    about = read(training.to_csv(index=False, sep=";", decimal=","), time="day").about

    def new(options=None, **columns):
        rules = json.loads(json.dumps(stored_rules(about, dict.fromkeys(columns, ()))))
        text = pd.DataFrame(columns).assign(customer="Ann Lee", note="new").to_csv(index=False)
        return by_rules(text, rules, list(columns), **options or {})

    return new


def test_the_training_rows_are_read_as_in_training(training, read, by_rules):
    dataset = read(training, time="day")
    used = dict.fromkeys(dataset.predictors, ())
    rows = by_rules(training.to_csv(index=False), stored_rules(dataset.about, used), used)
    assert rows.predictors.to_numpy().tolist() == dataset.predictors.to_numpy().tolist()
    assert set(rows.notes) == {""}


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("weight", ["2.5", "2.125"], [2.5, 2.125]),
        ("ltv", ["87%", "60%"], [0.87, 0.6]),
        ("ltv", ["0.87"], [0.87]),
        ("share", ["45%"], [0.45]),
        ("smoker", ["1", "0"], ["TRUE", "FALSE"]),
        ("smoker", ["no", "no"], ["FALSE", "FALSE"]),
        ("smoker", ["N", "yes", "unsure"], ["FALSE", "TRUE", "unsure"]),
        ("ticked", ["", "X"], ["(blank)", "x"]),
        ("region", ["EAST", "south"], ["east", "south"]),
        ("region", ["south"], ["south"]),
        ("day", ["01/02/1970", "1970-01-03"], [31, 2]),
    ],
)
def test_what_is_certain_is_read(new, name, cells, values):
    assert new(**{name: cells}).predictors[name].tolist() == values


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("weight", ["2.125"]),
        ("weight", ["3.5k"]),
        ("weight", ["-999"]),
        ("ltv", ["87", "60"]),
        ("points", ["45%", "96%"]),
        ("smoker", ["1", "2"]),
        ("region", ["1", "2", "3"]),
        ("day", ["12/31/2024"]),
    ],
)
def test_what_is_not_is_refused(new, name, cells):
    with pytest.raises(Refused, match=f"'{name}'"):
        new(**{name: cells})


def test_the_decimal_mark_can_be_named(new):
    assert new({"decimal": "."}, weight=["2.125"]).predictors["weight"].tolist() == [2.125]


def test_notes(new):
    rows = new(weight=["3.5", "", "12.5"], region=["east", "south", "west"], day=["", "", ""])
    assert rows.notes.str.removesuffix("day is missing").tolist() == [
        "",
        "weight is missing; region has a new level; ",
        "weight is outside the fitted range; ",
    ]


@pytest.mark.parametrize("last", ["Total Care Ltd,4.5,80%", "Total SA,4.5,80%", "Mean Machine,,"])
def test_the_last_customer_is_no_total(training, read, by_rules, last):
    rules = stored_rules(read(training).about, {"weight": ()})
    text = f"customer,weight,ltv\nFirst Ltd,2.5,60%\nSecond Ltd,3.5,70%\n{last}\n"
    assert len(by_rules(text, rules, ["weight"]).cells) == 3


def test_nothing_personal_is_stored(loans, read):
    loans.loc[0, ["income", "region"]] = 187_654, "Dr Who"
    loans.loc[1:2, "region"] = "Dr No"
    about = read(loans.assign(unused=["left", "right"] * 100)).about
    rules = stored_rules(about, {"income": (), "region": ["east"]})
    assert rules["columns"]["income"]["range"] == [10_000, 190_000]
    assert not any(part in json.dumps(about) for part in ("187654", "Dr Who", "Dr No"))
    assert "left" not in json.dumps(rules)


def test_the_rules_of_an_older_model(by_rules):
    rules = {
        "decimal": ",",
        "na_values": ["-999"],
        "columns": {
            "dose": {"kind": "number", "missing": 0, "unit": "", "range": [0.5, 4000.0]},
            "ward": {"kind": "factor", "missing": 0, "levels": ["icu", "HDU", "ED"]},
        },
    }
    rows = by_rules("dose;ward\n1.250;ICU\n-999;Day\n", rules, ["dose", "ward"])
    np.testing.assert_equal(rows.predictors["dose"].to_numpy(), [1250, np.nan])
    assert rows.predictors["ward"].tolist() == ["icu", "Day"]
    assert rows.notes.tolist() == ["", "dose is missing; ward has a new level"]


@pytest.mark.parametrize(
    ("page", "towns"),
    [
        ("cp1252", ["Genève", "Sète", "Ærø"]),
        ("cp1250", ["Plzeň", "Győr", "Třeboň"]),
        ("cp1251", ["Уфа", "Омск", "Чита"]),
    ],
)
def test_one_new_row_is_read_in_a_code_page_that_spells_the_models_levels(
    loans, read, tmp_path, page, towns
):
    about = read(loans.assign(town=np.resize(towns, len(loans)))).about
    for town in towns:
        (tmp_path / "new.csv").write_text(f"town,age\n{town},40\n", encoding=page)
        rows = read_new_rows(
            FileOptions(path=tmp_path / "new.csv"), stored_rules(about, {"town": ()}), ["town"]
        )
        assert rows.predictors["town"].tolist() == [town]
