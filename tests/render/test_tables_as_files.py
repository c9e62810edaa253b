from dataclasses import replace

import pandas as pd

from bakeoff.render import text
from bakeoff.render.latex import latex
from bakeoff.render.manuscript import markdown, passage_files, table_files
from bakeoff.render.tables import Column, Table


def table(cell):
    rows = pd.DataFrame({"name": [cell], "score": [-1.04]})
    columns = [Column("Name", "name"), Column("Score", "score", text.number)]
    return Table("Title", rows, columns, ["Note", ""], "t", heading=lambda row: "Group")


def test_layout():
    assert markdown(table("a_b")) == (
        "**Title**\n\n| Name | Score |\n| :-- | --: |\n| **Group** |  |\n| a_b | −1.0 |\n\nNote\n"
    )
    assert "{\\textit{Group}} \\\\*\na\\_b & $-$1.0 \\\\\n\\bottomrule" in latex(table("a_b"))


def test_the_csv_file_is_unrounded_and_its_text_is_no_formula():
    assert table_files(table("=1+1"))["t.csv"] == b"name,score\n'=1+1,-1.04\n"


def test_latex_numbers_the_table_and_can_refer_to_it():
    numbered = replace(table("x"), name="table2", title="Table 2. Scores.")
    assert r"\caption{Scores.}\label{tab:table2}" in latex(numbered)
    assert "Table 2. Scores." in markdown(numbered)


def test_a_wide_table_continues_below_and_a_long_one_on_the_next_page():
    columns = [Column(f"c{number}", lambda row: "12.3 (4.5, 67.8)") for number in range(12)]
    wide = latex(Table("Wide", [0], columns))
    assert wide.count(r"\begin{tabular}") == wide.count("c0 &") == 2
    assert all(wide.count(f"& c{number} ") == 1 for number in range(1, 12))
    assert r"\begin{longtable}" in latex(Table("Long", range(99), columns[:2]))


def test_text_is_no_markup():
    assert r"| \<b>\|\*x\* \_y\_ \[a\](b) z |" in markdown(table("<b>|*x* _y_ [a](b)\nz"))
    escaped = r"{[}\textbackslash{}input\{x\}{]} \$5 \& 10\% -{}-\'{e} (U+6A21) &"
    assert escaped in latex(table(r"[\input{x}] $5 & 10% --é 模"))


def test_only_known_keys_are_cited():
    files = passage_files("p", ["A [@a_1; @b], and [@c] too."], ["a_1", "b"])
    assert files["p.tex"] == b"{\\sloppy A~\\cite{a_1,b}, and {[}@c{]} too.\\par}\n"
    assert files["p.md"] == b"A [@a_1; @b], and \\[@c\\] too.\n"


def test_numbers():
    assert text.interval(-0.0001, -0.004, 0.052, 0) == "0.0 (0, 5)"
    p_values = [text.p_value(p) for p in (0.0004, 0.018, 0.6, float("nan"))]
    assert p_values == ["< 0.001", "0.018", "0.60", "–"]
