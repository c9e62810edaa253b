import numpy as np
import pytest

from bakeoff.errors import Refused


@pytest.fixture
def column(loans, read):
    """Load a table in which column x goes through these cells again and again."""

    def column(cells, sep=",", **options):
        order = np.random.default_rng(0).permutation(200)
        table = loans.assign(x=np.resize(np.array(cells, dtype=object), 200)[order])
        return read(table.to_csv(index=False, sep=sep), **options)

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["8:56", "12:34", "0:07"], [7, 536, 754]),
        (["59:10", "1:02:03", "45:00"], [2700, 3550, 3723]),
        (["9:30 AM", "12:05 AM", "1:00 PM"], [5, 570, 780]),
        (["0", "3", ".a", "9", ".b"], [0, 3, 9]),
        (['="12.3"', '="7"', '=""', "4"], [4, 7, 12.3]),
        (["1000000001", "1000000002.5", "1000000050"], [1e9 + 1, 1e9 + 2.5, 1e9 + 50]),
        (["1.5e-15", "2.7e-15", "4e-16"], [4e-16, 1.5e-15, 2.7e-15]),
    ],
)
def test_numbers(column, cells, values):
    assert sorted(column(cells).predictors["x"].dropna().unique()) == values


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["East", "#NULL!", "West", ".", "#DIV/0!", ".a"], {"East", "West"}),
        (["icu", "ICU", "ICU", "Ward"], {"ICU", "Ward"}),
        (["x", "", ""], {"x", "(blank)"}),
        (["1", ""], {"1", "(blank)"}),
        (["x", "x", "X", "", ""], {"x", "(blank)"}),
        (["<5", "5-10", ">10"], {"<5", "5-10", ">10"}),
        (["1", "2", "3", "4", ">4"], {"1", "2", "3", "4", ">4"}),
        (["1/2", "3/4", "1/4"], {"1/2", "3/4", "1/4"}),
        (["May", "June", "#1"], {"May", "June", "#1"}),
    ],
)
def test_labels(column, cells, levels):
    assert set(column(cells).predictors["x"].cat.categories) == levels


@pytest.mark.parametrize(
    ("cells", "flag"),
    [
        (["1", "2", "3", "1,3", "2,4", "1,2"], "--categorical"),
        (["1", "10", "2,11", "1,3,7", "4,5"], "--categorical"),
        (["008.45", "250.00", "486", "042"], "--categorical"),
        (["02134", "10001", "94110"], "--categorical"),
        ([*["<14"] * 60, *map(str, range(14, 50))], "--drop"),
        ([*["not done"] * 60, *map(str, range(14, 50))], "--drop"),
        ([*["≤0.5"] * 9, *[">9"] * 9, "0.7", "1.1", "2", "3.2", "4", "8.8"], "--drop"),
        ([*map(str, range(10)), *map(str, range(10)), "refused"], "--na-values"),
        ([*["<0.01"] * 30, "0.02", "0.03", "0.11"], "--drop"),
        ([f"{n} {unit}" for n in range(1, 40) for unit in ("g", "kg", "mg")], "--drop"),
        (["12,5", "13,3", "10,0", "9,9"], "--drop"),
    ],
)
@pytest.mark.parametrize("sep", ",;")
def test_what_is_neither_is_refused(column, cells, flag, sep):
    with pytest.raises(Refused, match=f"'x'.*{flag}"):
        column(cells, sep)


def test_ticked_options_set_no_decimal_mark(read):
    rows = zip(["1,3", "2", "2,4", "1,2"] * 10, np.arange(40) * 7 % 40, strict=True)
    text = "x,weight,y\n" + "".join(f'"{x}",{n % 5 + 1}.125,{n}\n' for x, n in rows)
    assert read(text, categorical=["x"]).predictors["weight"].max() == 5.125


def test_half_points_with_a_decimal_comma_are_numbers(loans, read):
    table = loans.assign(x=[1, 1.5, 2, 2.5, 3.5] * 40)
    assert read(table.to_csv(index=False, sep=";", decimal=",")).predictors["x"].max() == 3.5


@pytest.mark.parametrize("cells", [[1.0, 1 + 2e-16, 1 - 1e-16], [0.0, 2.0**-53, -(2.0**-52)]])
def test_rounding_noise_is_constant(column, cells):
    assert column(cells).schema.dropped_columns == {"x": "only one value"}
