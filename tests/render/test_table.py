import csv
import io
from dataclasses import replace

import pandas as pd
import pytest

from bakeoff.render import text
from bakeoff.render.table import Table, to_csv


def table(cell):
    return Table(
        "t", "Title", ["Name", "Score"], [["Group"], [cell, "−1.0"]], pd.DataFrame(), ["Note"]
    )


def test_layout():
    assert table("a_b").markdown() == (
        "**Title**\n\n| Name | Score |\n| :-- | --: |\n| **Group** |  |\n| a_b | −1.0 |\n\nNote\n"
    )
    assert "{\\textit{Group}} \\\\*\na\\_b & $-$1.0 \\\\\n\\bottomrule" in table("a_b").latex()


def test_latex_numbers_the_table_and_can_refer_to_it():
    numbered = replace(table("x"), name="table2", title="Table 2. Scores.")
    assert r"\caption{Scores.}\label{tab:table2}" in numbered.latex()
    assert "Table 2. Scores." in numbered.markdown()


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1"])
def test_text_is_no_formula_but_a_negative_number_stays_a_number(cell):
    written = to_csv(pd.DataFrame({cell: [cell], "n": [-0.1 - 0.2]}))
    assert list(csv.reader(io.StringIO(written))) == [
        [f"'{cell}", "n"],
        [f"'{cell}", "-0.30000000000000004"],
    ]


def test_text_is_no_markup():
    assert r"| \<b>\|\*x\* \_y\_ \[a\](b) z |" in table("<b>|*x* _y_ [a](b)\nz").markdown()
    assert (
        r"{[}\textbackslash{}input\{x\}{]} \$5 \& 10\% &" in table(r"[\input{x}] $5 & 10%").latex()
    )


def test_numbers():
    assert text.interval(-0.0001, -0.004, 0.052, 0) == "0.0 (0, 5)"
    assert [text.p_value(p) for p in (0.0004, 0.018, 0.6, float("nan"))] == [
        "< 0.001",
        "0.018",
        "0.60",
        "–",
    ]
