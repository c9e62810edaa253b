"""Every export gives what `predict` gives."""

import csv
import gzip
import json
import runpy
import shutil
import sqlite3
import subprocess
import tarfile
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

from bakeoff.comparison.export.points import points_of
from bakeoff.comparison.export.program import Program
from bakeoff.comparison.export.python import Python
from bakeoff.comparison.export.writing import export
from bakeoff.comparison.model import StoredModel, stored_estimator
from bakeoff.comparison.predict import predictions
from bakeoff.errors import Refused
from bakeoff.srl import storage
from bakeoff.srl.plus import pieces as plus
from bakeoff.srl.terms.expressions import Name, of_number
from bakeoff.srl.terms.pieces import Piece, Power

FORMAT_1 = Path(__file__).parents[1] / "srl/fixtures/format-1-models.json.gz"
TABLE = 'my "rows"; --'
TASKS = ["regression", "binary", "multiclass", "count", "survival"]
LASSO = {"interactions": 0, "poly": 1}
MODELS = [
    *((case, "SRLPlus", {}) for case in [*TASKS, "skewed"]),
    *((case, "SparsityRanked", {"max_terms": 25}) for case in TASKS),
    ("binary", "SparsityRanked", LASSO),
    ("regression", "SparsityRanked", {"interactions": 2, "gamma": 0, "n_lambdas": 20}),  # long
]


def as_released(saved, folder):
    """An estimator of release 0.1.0 in that release's model.json."""
    number = {"kind": "number", "unit": "", "range": [0, 100]}
    columns = {
        c["name"]: {"kind": "factor", "levels": c["levels"]} if "levels" in c else number
        for c in saved["columns"]
    }
    classes = dict(
        zip(["negative_class", "positive_class"], saved.get("classes_", []), strict=False)
    )
    table = {"target": "y", "decimal": ".", "na_values": [], "columns": columns, **classes}
    content = {"estimator": saved, "table": table, "threshold": 0.5}
    (folder / "model.json").write_text(json.dumps(content))
    return folder


@pytest.fixture(scope="module")
def cases(stored, new_patients, tmp_path_factory):
    """Each model's folder and new rows; the last is a comparison of release 0.1.0."""
    found = [(stored(case, search, **more), new_patients) for case, search, more in MODELS]
    earlier = json.loads(gzip.decompress(FORMAT_1.read_bytes()))
    for name in ("regressor", "plus_log_link", "plus_classifier"):
        folder = as_released(earlier["models"][name]["saved"], tmp_path_factory.mktemp(name))
        found.append((folder, pd.DataFrame(earlier["rows"])))
    released = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).parents[1] / "fixtures/release-0.1.0.tar.xz") as archive:
        archive.extractall(released, filter="data")
    return [*found, (released / "comparison", pd.read_csv(released / "new.csv"))]


def assert_as_predict(results, folder, new):
    expected = predictions(folder, new, reasons=0).drop(columns="prediction_note")
    for name, column in expected.items():
        if column.dtype.kind == "f":
            got = results[name].astype(float)
            np.testing.assert_allclose(got, column, rtol=1e-11, atol=1e-11, err_msg=str(folder))
        else:
            assert results[name].tolist() == column.tolist()


def in_sqlite(query, new):
    with sqlite3.connect(":memory:") as database:
        new.to_sql(TABLE, database, index=False)
        return pd.read_sql(query, database)


def in_duckdb(query, new):
    with duckdb.connect(config={"threads": 1}) as database:
        database.register(TABLE, new)
        return database.execute(query).df()


def as_text(new):
    return new.astype("str").fillna("").astype(object)


def as_typed(new):
    dose = pd.to_numeric(new.iloc[:, 0], errors="coerce")
    days = {"day": pd.to_datetime(new["day"], format="ISO8601")} if "day" in new else {}
    return new.assign(**{dose.name: dose}, **days)


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
@pytest.mark.parametrize("columns", [as_text, as_typed])
def test_sql(cases, run, columns, tmp_path):
    for folder, new in cases:
        export(folder, tmp_path / "model.sql", TABLE)
        results = run((tmp_path / "model.sql").read_text(), columns(new))
        assert_as_predict(results, folder, new)
        assert set(new.columns) < set(results.columns)


def test_sqlite_gives_no_result_for_stray_text_and_refuses_a_lacking_column(cases, tmp_path):
    folder, new = cases[1]
    export(folder, tmp_path / "model.sql", TABLE)
    query = (tmp_path / "model.sql").read_text()
    assert (
        in_sqlite(query, new.assign(age="old"))[["probability", "prediction"]].isna().all(axis=None)
    )
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        in_sqlite(query, new.drop(columns="age"))


def test_sql_refuses_columns_that_it_cannot_tell_apart(cases, tmp_path):
    saved = (cases[1][0] / "model.json").read_text()
    (tmp_path / "model.json").write_text(saved.replace('"smoker"', '"AGE"'))
    with pytest.raises(Refused, match="'age' and 'AGE' for one"):
        export(tmp_path, tmp_path / "model.sql")
    export(tmp_path, tmp_path / "model.py")


@pytest.mark.parametrize("columns", [as_text, as_typed])
def test_python(cases, columns, tmp_path):
    for folder, new in cases:
        export(folder, tmp_path / "model.py")
        predict = runpy.run_path(tmp_path / "model.py")["predict"]
        assert_as_predict(pd.DataFrame(map(predict, columns(new).to_dict("records"))), folder, new)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_the_workbook_when_libreoffice_recalculates_it(cases, tmp_path, monkeypatch):
    monkeypatch.setattr("bakeoff.comparison.export.workbook.ROWS", 40)
    for number, (folder, new) in enumerate(cases):
        program = export(folder, path := tmp_path / f"{number}.xlsx")
        book = openpyxl.load_workbook(path)
        for sheet in book.worksheets[1:]:
            assert all(cell.data_type != "f" for row in sheet.iter_rows() for cell in row)
        sheet, typed = book["Score"], as_typed(new)[program.columns].astype(object)
        assert max(len(str(cell.value)) for cell in sheet[41]) < 8192  # Excel's limit
        for row, cells in enumerate(typed.where(typed.notna(), None).to_numpy().tolist(), 2):
            for column, value in enumerate(cells, 1):
                sheet.cell(row, column).value = value
                if isinstance(value, str):
                    sheet.cell(row, column).data_type = "s"
        book.save(path)
    export(cases[1][0], tmp_path / "untouched.xlsx")
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", tmp_path]
    subprocess.run([*command, *tmp_path.glob("*.xlsx")], check=True, capture_output=True)

    def read(name):
        with (tmp_path / f"{name}.csv").open(newline="", encoding="utf-8") as file:
            header, *rows = csv.reader(file)
        return pd.DataFrame(rows, columns=header).replace("", None)

    for number, (folder, new) in enumerate(cases):
        assert_as_predict(read(number).head(len(new)), folder, new)
    example = read("untouched").head(1)
    assert_as_predict(example, cases[1][0], example)


def test_the_points_add_up_to_the_linear_predictor(cases):
    for folder, _ in cases[:6]:
        stored = StoredModel.read(folder)
        points, model = points_of(stored), stored_estimator(folder)
        assert max(block.points.max() for block in points.blocks) == pytest.approx(100)
        typical = {n: getattr(c, "labels", [c.typical])[0] for n, c in stored.columns.items()}
        for block in points.blocks:
            if "day" in block.name:
                continue
            lines = pd.DataFrame(block.lines, columns=block.name.split(" × "), dtype=object)
            rows = pd.DataFrame(typical | dict(lines.replace("(missing)", None).items()))
            parts = model.contributions(rows.reindex(columns=model.column_names_))
            own = parts.loc[:, parts.columns.get_level_values(-1) == block.name].to_numpy()
            np.testing.assert_allclose(
                points.worth * block.points, own - own.min(axis=0), atol=1e-9
            )
    stored = StoredModel.read(cases[-1][0])  # it has no product
    points = points_of(stored)
    row = pd.DataFrame({block.name: block.lines[1] for block in points.blocks})
    total = points.start + points.worth * sum(block.points[1] for block in points.blocks)
    assert total == pytest.approx(stored.linear_predictor(stored.encoded(row)))


def test_every_piece_of_a_number_has_its_expression():
    pieces = [Power("x", 2.0, 3.0, 3), plus.Root("x", 2.0), plus.StepSign("x", 2.0)]
    pieces += [plus.Hinge("x", side, 2.0, 3.0) for side in ("above", "below")]
    pieces += [plus.Ramp("x", rising, 1.5, 3.0, 2.0) for rising in (True, False)]
    pieces += [plus.Step("x", sign, 0.1 + 0.2) for sign in (">", "<=")]
    pieces += [plus.Code("x", sign, 2.0) for sign in ("==", "!=")]
    pieces += [plus.RelativeLog("x", 1.0, 5.0), plus.Log("x", 1.0, 0.3)]
    others = {"Level", "NotLevel", "Levels", "Lookup", "LevelSign", "Blank", "Bend"}
    ours = {cls.__name__ for cls in storage._family(Piece)[1:] if "bakeoff." in cls.__module__}
    assert {type(piece).__name__ for piece in pieces} == ours - others
    x = np.array([0, 0.3, 0.1 + 0.2, 1.5, 2, 2.5, 7])
    for piece in pieces:
        code = Python(Program([])).written(of_number(piece, Name("x")))
        values = [eval(code, {"x": each, "math": np}) / piece.unit for each in x.tolist()]
        assert values == pytest.approx(piece.values(x), rel=1e-14)


def test_an_export_replaces_only_its_own_file(cases, tmp_path):
    folder = cases[0][0]
    (tmp_path / "mine.py").write_text("mine")
    with pytest.raises(Refused, match="In the way"):
        export(folder, tmp_path / "mine.py")
    with pytest.raises(Refused, match="must end in"):
        export(folder, tmp_path / "model.csv")
    saved = json.loads((folder / "model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(saved | {"terms": 3}))
    with pytest.raises(Refused, match="damaged"):
        export(tmp_path, tmp_path / "model.sql")
    assert {path.name for path in tmp_path.iterdir()} == {"mine.py", "model.json"}
