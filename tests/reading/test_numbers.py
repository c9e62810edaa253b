import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.reading.columns.numbers import decimal_mark, read_numbers


@pytest.mark.parametrize(
    ("text", "decimal", "value"),
    [
        ("$36,381", ".", 36381),
        ("-$1,200.50", ".", -1200.5),
        ("($1,200.50)", ".", -1200.5),
        ("USD 12", ".", 12),
        ("1.234,5 €", ",", 1234.5),
        ("1\u202f234,5", ",", 1234.5),
        ("1’234.5", ".", 1234.5),
        ("12,34,567", ".", 1234567),
        ("0,123", ",", 0.123),
        ("8.7%", ".", 0.087),
        ("−3", ".", -3),
        ("3-", ".", -3),
        ("1,5E+3", ",", 1500),
        ("5 mg/dl", ".", 5),
        ("n/a", ".", np.nan),
        ("#DIV/0!", ".", np.nan),
    ],
)
def test_written_numbers(text, decimal, value):
    reading = read_numbers(pd.Series([text], dtype=object), decimal)
    assert reading.unread.empty
    np.testing.assert_equal(reading.values[0], value)


@pytest.mark.parametrize(
    "text", ["P001", "1,5", "0,123", "<5", "3+", "10-20", "1_0", "inf", "1.2.3"]
)
def test_other_text_is_no_number(text):
    assert list(read_numbers(pd.Series([text], dtype=object), ".").unread) == [text]


def test_a_second_unit_is_not_read():
    cells = pd.Series(["5 kg", "7 kg", "300 g"], dtype=object)
    assert list(read_numbers(cells, ".").unread) == ["300 g"]


def test_other_columns_settle_an_ambiguous_one():
    cells = pd.DataFrame({"a": ["1.234", "12.500"]}, dtype=object)
    assert decimal_mark(cells, ",") == "."
    assert decimal_mark(cells.assign(b=["0,5", "2"]), ";") == ","
    assert decimal_mark(pd.DataFrame({"a": ["1.5", "1,5", "2"]}, dtype=object), ";") == "."
    with pytest.raises(Refused, match=r"'a'.*1\.234.*--decimal"):
        decimal_mark(cells, ";")
