import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.reading.columns.dates import AmbiguousDates, NoDates, read_dates

DAYS = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(200) * 37 % 400, "D")
PLAIN = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%y",
    "%d/%m/%y",
    "%y-%m-%d",
    "%d.%m.%Y",
    "%d-%b-%y",
    "%A, %B %d, %Y",
    "%Y%m%d",
    "%Y年%m月%d日",
    "%Y-%m-%dT%H:%M:%SZ",
    "%d%b%Y:%H:%M:%S",
    "%m/%d/%Y %I:%M %p",
]
IN_DIGITS = ["%d%m%Y", "%m%d%Y", "%y%m%d", "%d%m%y"]
MONTHLY = [
    "%b-%y",
    "%y-%b",
    "%m/%y",
    "%y/%m",
    "%m.%Y",
    "%Y%m",
    "%m%Y",
    "%B %Y",
    "%m%y",
    "%-m%y",
    "%Ym%m",
]


def since_1970(dates):
    return ((dates - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()


@pytest.mark.parametrize("form", PLAIN)
def test_a_date_is_dropped_unless_it_is_kept(loans, read, same, form):
    dated = loans.assign(day=DAYS.strftime(form))
    dataset = read(dated)
    assert same(dataset, read(loans))
    assert "ignore time" in dataset.schema.dropped_columns["day"]
    assert np.array_equal(read(dated, keep=["day"]).predictors["day"], since_1970(DAYS))


@pytest.mark.parametrize("form", PLAIN + IN_DIGITS)
def test_the_time_gives_the_order_and_is_a_predictor(loans, read, form):
    dataset = read(loans.assign(day=DAYS.strftime(form)), time="day")
    assert np.array_equal(dataset.time, pd.Series(DAYS).rank(method="dense"))
    assert np.array_equal(dataset.predictors["day"], since_1970(DAYS))
    assert dataset.schema.columns["day"].unit == "days since 1970-01-01"


@pytest.mark.parametrize("form", MONTHLY)
def test_months(loans, read, form):
    months = pd.date_range("2021-01-01", periods=25, freq="MS").repeat(8)
    dataset = read(loans.assign(month=months.strftime(form)), time="month")
    assert np.array_equal(dataset.predictors["month"], since_1970(months))


@pytest.mark.parametrize("form", [*PLAIN, *IN_DIGITS, *MONTHLY, "%d-%b", "%m/%d", "%d.%m", "%d%m"])
def test_no_spelling_trains_on_the_future(loans, read, form):
    """Whatever the start and the step: calendar order, or a refusal."""
    rng = np.random.default_rng(8)
    loans = loans[:40]
    for step in ("D", "7D", "17D", "MS", "QS", "YS"):
        has_year = "%y" in form.lower()
        start = pd.Timestamp(rng.choice([1966, 1997, 2009, 2021]), rng.integers(1, 4), 1)
        dates = pd.date_range(start, periods=20 if has_year else 10, freq=step)
        if not has_year and dates[-1].year > start.year:
            continue
        dates = dates.repeat(40 // len(dates))
        try:
            time = read(loans.assign(day=dates.strftime(form)), time="day").time
        except Refused as refusal:
            assert "'day'" in str(refusal)
        else:
            assert (np.diff(time) >= 0).all(), (start, step)


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["Q4 2020", "2021-Q1", "2Q21"], ["2020-10-01", "2021-01-01", "2021-04-01"]),
        (["2020-W53", "2021-W01"], ["2020-12-28", "2021-01-04"]),
        (["3. März 2021", "1 de enero de 2022"], ["2021-03-03", "2022-01-01"]),
        (["12/31/68", "1/15/69", "6/30/01"], ["1968-12-31", "1969-01-15", "2001-06-30"]),
        (["01/02/2024", "01/03/2024"], ["2024-02-01", "2024-03-01"]),
        (["2024-03-01T06:00+06:00", "2024-03-01 12:00"], ["2024-03-01", "2024-03-01 12:00"]),
        (["1.3.2024 24:00", "13.3.2024 12:30 AM"], ["2024-03-02", "2024-03-13 00:30"]),
        ([3.202, 11.2019], ["2020-03-01", "2019-11-01"]),
    ],
)
def test_other_spellings(cells, dates):
    days, _ = read_dates(pd.Series(cells, dtype=object))
    assert np.allclose(
        days, since_1970(pd.to_datetime(dates, format="ISO8601")), rtol=1e-14, atol=0
    )


@pytest.mark.parametrize(
    ("cells", "error"),
    [
        (["1/2/2024", "2/1/2024"], AmbiguousDates),
        (["21-03-05", "22-01-04"], AmbiguousDates),
        (["13/1/2024", "1/13/2024"], NoDates),
        (["2024-01-31", "soon"], NoDates),
        (["Jan", "Feb"], NoDates),
    ],
)
def test_what_gives_no_order(cells, error):
    with pytest.raises(error):
        read_dates(pd.Series(cells, name="day"))


@pytest.mark.parametrize(
    "times",
    [
        range(200),
        range(700, 1300, 3),
        range(1801, 2001),
        range(44_900, 45_100),
        np.arange(200) / 4 + 1,
        2020 + np.arange(200) / 8,
    ],
    ids=["count", "larger count", "years", "serial days", "quarters", "decimal years"],
)
def test_a_number_stays_itself(loans, read, times):
    assert np.array_equal(read(loans.assign(t=times), time="t").predictors["t"], times)


def test_a_trend_is_no_leak_and_a_dropped_time_still_orders(loans, read):
    table = loans.assign(t=range(200), y=np.arange(200) * 2.5)
    assert "t" in read(table, time="t").predictors
    dataset = read(table, time="t", drop=["t"])
    assert "t" not in dataset.predictors
    assert np.array_equal(dataset.time, range(1, 201))


def test_na_is_no_time(loans, read):
    table = loans.assign(day=DAYS.strftime("%F").where(loans.index >= 30, "NA"))
    assert read(table, time="day").schema.dropped_rows == {"no value of day": 30}
    assert "a date" in read(table).schema.dropped_columns["day"]
