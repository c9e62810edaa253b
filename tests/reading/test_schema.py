import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.reading.formats.frames import as_parquet, frame_cells
from bakeoff.reading.upgrade import stored_schema
from bakeoff.reading.user_file import FileOptions


def stored(schema, names):
    """The schema as it comes back from a model.json whose equation uses these columns."""
    return stored_schema(json.loads(schema.only(dict.fromkeys(names, ())).model_dump_json()))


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
    def by_rules(text, schema, used, saved_as="utf-8", **options):
        (tmp_path / "new.csv").write_text(text, encoding=saved_as)
        return stored(schema, used).read(FileOptions(path=tmp_path / "new.csv", **options), used)

    return by_rules


@pytest.fixture
def new(training, read, by_rules):
    """Read new rows with these columns, after training on a file with decimal commas."""
    schema = read(training.to_csv(index=False, sep=";", decimal=","), time="day").schema

    def new(options=None, **columns):
        text = pd.DataFrame(columns).assign(customer="Ann Lee", note="new").to_csv(index=False)
        return by_rules(text, schema, list(columns), **options or {})

    return new


def test_the_training_rows_are_read_as_in_training(training, read, by_rules):
    dataset = read(training, time="day")
    rows = by_rules(training.to_csv(index=False), dataset.schema, list(dataset.predictors))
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
        ("smoker", ["nein", "oui", "✓"], ["FALSE", "TRUE", "TRUE"]),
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
    text = f"customer,weight,ltv\nFirst Ltd,2.5,60%\nSecond Ltd,3.5,70%\n{last}\n"
    assert len(by_rules(text, read(training).schema, ["weight"]).cells) == 3


def test_nothing_personal_is_stored(loans, read):
    loans.loc[0, ["income", "region"]] = 187_654, "Dr Who"
    loans.loc[1:2, "region"] = "Dr No"
    schema = read(loans.assign(unused=["left", "right"] * 100)).schema
    assert schema.columns["income"].range == (10_000, 190_000)
    assert not any(part in schema.model_dump_json() for part in ("187654", "Dr Who", "Dr No"))
    assert "left" not in stored(schema, ["income", "region"]).model_dump_json()


def test_an_event_label_of_one_row_is_not_stored(loans, read):
    status = np.resize(["dead", "alive"], 200).astype(object)
    status[0] = "moved to Peru"
    table = loans.assign(y=np.random.default_rng(0).exponential(50, 200), status=status)
    schema = read(table, event="status=dead", censored=["alive", "moved to Peru"]).schema
    assert "Peru" not in stored(schema, ["income"]).model_dump_json()


def test_the_rules_of_an_older_model(by_rules):
    about = {
        "target": "y",
        "decimal": ",",
        "na_values": ["-999"],
        "columns": {
            "dose": {"kind": "number", "missing": 0, "unit": "", "range": [0.5, 4000.0]},
            "ward": {"kind": "factor", "missing": 0, "levels": ["icu", "HDU", "ED"]},
        },
    }
    rows = by_rules("dose;ward\n1.250;ICU\n-999;Day\n", stored_schema(about), ["dose", "ward"])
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
    loans, read, by_rules, page, towns
):
    table = loans.assign(town=np.resize(towns, len(loans)))
    in_unicode = read(table).schema
    in_that_page = read(table.to_csv(index=False).encode(page), encoding=page).schema
    for town in towns:
        for schema in (in_unicode, in_that_page):
            rows = by_rules(f"town,age\n{town},40\n", schema, ["town"], page)
            assert rows.predictors["town"].tolist() == [town]


@pytest.mark.parametrize("saved_as", ["cp1253", "utf-8"])
def test_new_rows_are_in_the_encoding_of_training_or_in_unicode(loans, read, by_rules, saved_as):
    content = loans.replace("east", "Αθήνα").to_csv(index=False).encode("cp1253")
    schema = read(content, encoding="cp1253").schema
    rows = by_rules("region,age\nΑθήνα,40\n", schema, ["region"], saved_as)
    assert rows.predictors["region"].tolist() == ["Αθήνα"]


@pytest.mark.parametrize("mark", ["5 mg", "$5", "1.0", "None", "-"])
def test_one_mark_or_a_blank_is_read_again_as_in_training(loans, read, mark):
    table = loans.assign(given=np.resize([mark, None, None], 200))
    if mark in ("None", "-"):
        table["given"] = table["given"].astype("category")
    dataset = read(table.to_parquet(), "table.parquet")
    again = dataset.schema.read(table, ["given"]).predictors["given"]
    assert again.tolist() == dataset.predictors["given"].tolist()
    assert again.tolist()[:2] == [mark, "(blank)"]


@pytest.mark.parametrize(
    "na_values", [["-999", "region=south"], {"share": -999, "region": "south"}]
)
def test_a_frame_takes_further_missing_values(loans, read, na_values):
    frame = pd.DataFrame({"share": [0.5, -999], "region": ["South", "east"]})
    schema = read(loans).schema
    with pytest.raises(Refused, match="-999"):
        schema.read(frame, list(frame))
    missing = schema.read(frame, list(frame), na_values).predictors.isna()
    assert missing.to_numpy().tolist() == [[False, True], [True, False]]
    with pytest.raises(Refused, match="'shar'.*'share'"):
        schema.read(frame, list(frame), {"shar": -999})


@pytest.mark.parametrize("dtype", ["float16", "float32", "Float32", "float32[pyarrow]", object])
def test_short_floats_are_the_decimals_that_they_show(loans, read, dtype):
    table = loans.assign(grade=np.resize([0.1, 0.3, 1.7], 200))
    schema = read(table, categorical=["grade"]).schema
    short = pd.Series([np.float32(0.3), np.float32(0.1)], dtype=dtype)
    rows = schema.read(pd.DataFrame({"share": short, "grade": short}), ["share", "grade"])
    assert rows.predictors.to_numpy().tolist() == [[0.3, "0.3"], [0.1, "0.1"]]


@pytest.mark.parametrize(
    "cells",
    [
        pd.Series([0.3, 7], dtype="float32").astype("category"),
        pd.Series([0.3, 7], dtype="float32").astype(float),
        pd.Series([Decimal("0.30"), Decimal("7.00")]),
        pd.Series(["0,30", "07"]),
    ],
)
def test_a_number_matches_a_level_by_its_value(read_again, loans, read, cells):
    table = loans.assign(grade=np.resize(["0.3", "007", "12"], 200))
    schema = read(table, categorical=["grade"]).schema
    assert read_again(schema, "grade", cells) == ["0.3", "007"]


def test_a_duration_is_converted_between_days_and_a_clock(read_again, loans, read):
    hours = np.random.default_rng(0).integers(1, 90, 200)
    by_clock = read(loans.assign(stay=[f"{each}:00:00" for each in hours])).schema
    in_days = read(loans.assign(stay=pd.to_timedelta(hours, "h"))).schema
    assert read_again(by_clock, "stay", pd.Series([pd.Timedelta(hours=36)])) == [129_600]
    assert read_again(in_days, "stay", pd.Series(["36:00:00"])) == [1.5]


def test_the_outcome_of_new_rows_is_read_as_in_training(loans, read):
    table = loans.assign(
        y=np.resize(["None", "Minor", "Major", "None", "NA"], 200),
        patient=[f"P{row // 4}" if row % 50 else "NA" for row in range(200)],
    )
    dataset = read(table, group="patient")
    labelled = dataset.schema.labelled(dataset.schema.read(table, ["share"]))
    assert len(labelled.kept) == 156
    assert np.array_equal(labelled.outcome.values, dataset.outcome.values)
    assert np.array_equal(pd.factorize(labelled.subjects)[0], dataset.groups)


ODD_CELLS = [
    *["yes", "Yes.", "NO", "nein", "✓", "x", "X", "None", "unknown", "NA", "n/a", "-", "?", ".a"],
    *[
        "#DIV/0!",
        "Zürich",
        "Zu\u0308rich",
        "(blank)",
        "007",
        "7",
        "7.0",
        "1,5",
        "1.50",
        "1e3",
        "$5",
    ],
    *["5 mg", "45%", "<5", "1:02:03", "59:10", "2024-01-31", "3 days 01:00:00", "inf", "", None],
    *[0, 1, 2, 1.5, -999, True, b"east"],
]


@pytest.mark.parametrize("seed", range(40))
def test_odd_cells_are_read_again_as_in_training(loans, read, seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice(np.array(ODD_CELLS, dtype=object), rng.integers(2, 5), replace=False)
    table = loans[["share", "y"]].assign(odd=rng.choice(cells, len(loans)))
    options = {option: ["odd"] for option in ("keep", "categorical") if rng.random() < 0.4}
    content = as_parquet(frame_cells(table))
    try:
        dataset = read(content, "table.parquet", **options)
    except Refused as refusal:
        assert "'odd'" in str(refusal)
        dataset = read(content, "table.parquet", keep=["odd"], categorical=["odd"])
    names = list(dataset.predictors)
    rows = stored(dataset.schema, names).read(table, names)
    pd.testing.assert_frame_equal(rows.predictors.reset_index(drop=True), dataset.predictors)


def test_a_further_column_of_dates_is_known_as_one(training, read):
    column = read(training).schema.read(training, ["share"]).further_column("day", "--subgroup")
    assert column.is_date and column.values.iloc[0] == 19_358
