"""Run each export on a frame, and hold its results to those of `predict`."""

import math
import operator
import re
import runpy
import shutil
import subprocess
from itertools import accumulate

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bakeoff.comparison.export.writing import export
from bakeoff.comparison.predict import NOTE, score_frame

from .databases import TABLE

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
LOCALE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>{}</value></prop></item></oor:items>"""


def predicted(stored, rows):
    """What `predict` adds, but for the confidence limits and the note, which exports lack."""
    limits = [f"{name}_{end}" for name in stored.answers.estimated() for end in ("low", "high")]
    added = score_frame(stored, rows, reasons=0).drop(columns=[NOTE, *limits], errors="ignore")
    return added.reset_index(drop=True)


def assert_equal(results, expected, tolerance=1e-11):
    for name, column in expected.items():
        if column.dtype.kind == "f":
            got = pd.to_numeric(results[name].replace("", None)).astype(float)
            np.testing.assert_allclose(got, column, rtol=tolerance, atol=tolerance, err_msg=name)
        else:
            assert results[name].tolist() == column.tolist()


def query_of(stored, database, folder, table=TABLE):
    export(stored, folder / "model.sql", table, database.dialect)
    return (folder / "model.sql").read_text(encoding="utf-8")


def in_database(stored, rows, folder, database, types=None):
    database.load(rows, types)
    return database.scored(query_of(stored, database, folder))


def in_python(stored, rows, folder):
    """A row that is refused has no values."""
    export(stored, folder / "model.py")
    predict = runpy.run_path(str(folder / "model.py"))["predict"]
    results = []
    for cells in zip(*(column.array for _, column in rows.items()), strict=True):
        try:
            results.append(predict(dict(zip(rows.columns, cells, strict=True))))
        except ValueError:
            results.append({"prediction": None})
    return pd.DataFrame(results)


def in_workbooks(cases, folder, locale="en-US"):
    """Enter each model's rows into its workbook, and give what LibreOffice makes of them."""
    paths = [folder / f"{number}.xlsx" for number in range(len(cases))]
    for path, (stored, rows) in zip(paths, cases, strict=True):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("bakeoff.comparison.export.workbook.ROWS", max(len(rows), 1))
            program = export(stored, path)
        _enter(rows[program.columns].astype(object), path)
    profile = folder / "profile"
    (profile / "user").mkdir(parents=True)
    (profile / "user/registrymodifications.xcu").write_text(LOCALE.format(locale))
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", folder / "calculated"]
    subprocess.run([*command, *paths], check=True, capture_output=True)
    calculated = [folder / "calculated" / path.name for path in paths]
    return [
        pd.read_excel(path, dtype=object, na_values=[], keep_default_na=False)
        for path in calculated
    ]


def by_hand(path, stored, predictors):
    """Add up each row's points from the text of the scorecard. Exactly one line may hold it."""
    sheet = pd.read_excel(path, "Scorecard", engine="openpyxl", dtype=object, keep_default_na=False)
    lines = sheet[sheet["Characteristic"] != ""]
    points = lines.filter(regex="^points")
    assert (points % 1 == 0).all(axis=None)
    totals = np.tile(points.iloc[0].to_numpy(float), (len(predictors), 1))
    for name, block in lines.iloc[1:].groupby("Characteristic"):
        holds = np.ones((len(block), len(predictors)), bool)
        for at, axis in enumerate(name.split(" × "), 1):
            labels = block.iloc[:, at].tolist()
            values = _axis_values(axis, stored, predictors)
            holds &= [[_holds(label, value, labels) for value in values] for label in labels]
        assert (holds.sum(axis=0) == 1).all(), name
        totals += holds.T @ points.loc[block.index].to_numpy(float)
    return totals


def _axis_values(axis, stored, predictors):
    if axis in predictors:
        return predictors[axis].tolist()
    columns = stored.equation.columns
    filled = predictors.select_dtypes("number").fillna({n: c.typical for n, c in columns.items()})
    for number, name in enumerate(sorted(filled, key=len, reverse=True)):
        axis = axis.replace(name, f"row[{number}]")
    rows = filled[sorted(filled, key=len, reverse=True)].to_numpy()
    return [eval(axis, vars(math) | {"row": row}) for row in rows]


def _holds(label, value, labels):
    names = _listed(label)
    if pd.isna(value):
        return "blank" in names
    if isinstance(value, str):
        is_named = any(value in _listed(each) for each in labels)
        return value in names if is_named else bool({"any other", "any value"} & set(names))
    tests = {"over": operator.gt, "from": operator.ge, "up to": operator.le, "under": operator.lt}
    ends = re.findall(r"(over|from|up to|under) ([^,;]+)", label)
    return label != "blank" and all(tests[word](value, _edge(edge)) for word, edge in ends)


def _listed(label):
    return re.split("; (?!--)", label)


def _edge(text):
    return np.datetime64(text).astype(int) if text.count("-") == 2 else float(text)


def deepest(formula):
    return max(accumulate({"(": 1, ")": -1}.get(each, 0) for each in formula))


def _enter(rows, path):
    book = openpyxl.load_workbook(path)
    sheet = book["Score"]
    assert max(len(str(cell.value)) for cell in sheet[2]) < 8192  # Excel's limit
    assert all(deepest(str(cell.value)) <= 64 for cell in sheet[2])
    for other in book.worksheets[1:]:
        assert all(cell.data_type != "f" for row in other.iter_rows() for cell in row)
    for row, cells in enumerate(rows.where(rows.notna(), None).to_numpy().tolist(), 2):
        for column, value in enumerate(cells, 1):
            sheet.cell(row, column).value = value
            if isinstance(value, str):
                sheet.cell(row, column).data_type = "s"
    book.save(path)
