"""What the releases stored still opens, and gives the answers that it gave.

Each archive in fixtures/ is its release's own work on simulated tables, without figures. The
folder in which it ran is written /data.

release-0.1.0 (commit dd299b9, format 1):
    run study.yaml
    compare trial.csv --target better --out comparison
    predict comparison new.csv --out scored.csv
    tables results/earlier/scores.csv --out tables

release-3d0cdec (format 2), with KIND for each kind of outcome; only `binary` keeps its fits:
    run study.yaml
    compare KIND.csv --target ... --na-values dose=-999 --out KIND
    predict KIND new.csv --out KIND-scored.csv
    validate KIND new.csv --out KIND-validated
"""

import json
import runpy
import sqlite3
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import bakeoff
from bakeoff.api.studies import plan_study
from bakeoff.srl import from_json
from bakeoff.store.results import StoredFit, read_dataset

FIRST, SECOND = "0.1.0", "3d0cdec"
KINDS = ["regression", "binary", "multiclass", "count", "survival"]
COMPARISONS = [(FIRST, "comparison", "scored.csv")]
COMPARISONS += [(SECOND, kind, f"{kind}-scored.csv") for kind in KINDS]


@pytest.fixture
def released(release, tmp_path, monkeypatch):
    """Unpack the release into the working folder, and give the content of each file."""
    with tarfile.open(Path(__file__).parent / f"fixtures/release-{release}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run(command):
    program = Path(sys.executable).with_name("bakeoff")
    done = subprocess.run([program, *command.split()], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_nothing_is_lost(released):
    now = {path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    lost = [path for path, content in released.items() if content not in now]
    assert [path for path in lost if path.name != ".bakeoff-files"] == []
    assert all(path.read_bytes() == old for path, old in released.items() if "fits" in path.parts)


def answers(scored):
    """The numbers and classes that `predict` added."""
    return scored.filter(regex=r"^(?!prediction_(reason|note))(pr[eo]|risk|relative_hazard)")


def assert_same_answers(found, scored):
    expected = answers(pd.read_csv(scored))
    assert "prediction" in expected or "risk" in expected
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-11, check_dtype=False)


def assert_holds(now, before, where=""):
    """Every key of the earlier JSON has the same value now."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert_holds(now[key], value, f"{where}/{key}")
    elif isinstance(before, list):
        for own, value in zip(now, before, strict=True):
            assert_holds(own, value, where)
    elif isinstance(before, float):
        assert now == pytest.approx(before, rel=1e-6), where
    else:
        assert now == before, where


@pytest.mark.parametrize(("release", "folder", "scored"), COMPARISONS)
def test_a_comparison_predicts_and_exports_the_same(released, folder, scored):
    comparison = bakeoff.load(folder)
    new = pd.read_csv("new.csv")
    assert_same_answers(comparison.predict(new), scored)

    if "share" in new:  # an export takes plain numbers
        new["share"] = new["share"].str.rstrip("%").astype(float) / 100
    predict = runpy.run_path(comparison.export("model.py"))["predict"]
    assert_same_answers(pd.DataFrame(map(predict, new.to_dict("records"))), scored)
    with sqlite3.connect(":memory:") as database:
        new.to_sql("new_rows", database, index=False)
        query = comparison.export("model.sql").read_text(encoding="utf-8")
        assert_same_answers(pd.read_sql(query, database), scored)
    assert comparison.export("model.xlsx").stat().st_size > 0
    assert_nothing_is_lost(released)


@pytest.mark.parametrize(("release", "folder", "scored"), [COMPARISONS[0], COMPARISONS[2]])
def test_the_command_writes_the_same_predictions_over_its_earlier_ones(released, folder, scored):
    before = pd.read_csv(scored)
    run(f"predict {folder} new.csv --out {scored}")
    same = [name for name in before if name != "prediction_note"]
    pd.testing.assert_frame_equal(pd.read_csv(scored)[same], before[same], rtol=1e-11)


@pytest.mark.parametrize("release", [SECOND])
@pytest.mark.parametrize("kind", KINDS)
def test_a_comparison_validates_the_same(released, kind):
    before = json.loads(Path(f"{kind}-validated/validation.json").read_text(encoding="utf-8"))
    bakeoff.load(kind).validate(pd.read_csv("new.csv"), out="again")
    now = json.loads(Path("again/validation.json").read_text(encoding="utf-8"))
    assert before.keys() <= now.keys()
    for key in ("score", "interval", "rows_used", "events", "statistics", "training", "predictors"):
        assert_holds(now[key], before[key], key)


@pytest.mark.parametrize("release", [FIRST])
def test_the_first_release_validates_without_a_summary_of_its_training(released):
    validation = bakeoff.load("comparison").validate(pd.read_csv("trial.csv")).validation
    assert validation.score > 0.7
    assert validation.training == {}


@pytest.mark.parametrize(("release", "folder", "scored"), COMPARISONS)
def test_a_comparison_keeps_its_verdict_scores_and_estimator(released, folder, scored):
    comparison = bakeoff.load(folder)
    stored = json.loads(Path(folder, "verdict.json").read_text(encoding="utf-8"))
    assert_holds(comparison.verdict.model_dump(mode="json"), stored)
    assert len(comparison.scores) == len(pd.read_csv(Path(folder, "scores.csv")))
    model = from_json(Path(folder, "model.json").read_text(encoding="utf-8"))
    assert model.equation() == comparison.model.equation()


@pytest.mark.parametrize("release", [SECOND])
def test_an_edited_model_is_told_by_its_folders_manifest(released):
    path = Path("binary/model.json")
    new = pd.read_csv("new.csv")
    path.write_bytes(released[path].replace(b"\n", b"\r\n"))
    assert_same_answers(bakeoff.load("binary").predict(new), "binary-scored.csv")
    path.write_bytes(released[path].replace(b'"threshold": 0.4', b'"threshold": 0.3'))
    with pytest.raises(bakeoff.Refused, match="was edited"):
        bakeoff.load("binary").predict(new)


@pytest.mark.parametrize("release", [FIRST])
def test_the_first_releases_estimator_predicts_the_same(released):
    probability = bakeoff.load("comparison").model.predict_proba(pd.read_csv("new.csv"))[:, 1]
    assert probability == pytest.approx(pd.read_csv("scored.csv")["probability"])


@pytest.mark.parametrize("release", [FIRST, SECOND])
def test_a_studys_fits_open_and_predict_the_same(released):
    [data] = Path().glob("results/*/*/trial/data/*")
    [folder] = Path().glob("results/*/*/trial/fits/lasso/*")
    fit = StoredFit.read(folder)
    tested = fit.predictions().query("part == 'test'")
    rows = read_dataset(data).predictors.iloc[tested["row"]]
    model = from_json(json.dumps(fit.models()[0]))
    assert model.predict_proba(rows)[:, 1] == pytest.approx(tested["score"])


@pytest.mark.parametrize(
    ("release", "command", "result"),
    [
        (FIRST, "run study.yaml --cores 1", "results/earlier/report.html"),
        (FIRST, "tables results/earlier/scores.csv --out tables", "tables/report.html"),
        (FIRST, "compare trial.csv --target better --out comparison", "comparison/report.html"),
    ],
)
@pytest.mark.slow
def test_a_rerun_in_a_folder_without_checksums_loses_nothing(released, command, result):
    run(command)
    assert Path(result).exists()
    assert_nothing_is_lost(released)


@pytest.mark.parametrize("release", [FIRST, SECOND])
def test_tables_and_status_take_a_studys_folder(released):
    run("tables results/earlier --out again")
    before = pd.read_csv("results/earlier/tables/table2.csv")
    now = pd.read_csv("again/table2.csv")
    numbers = before.select_dtypes("number").columns.intersection(now.columns)
    assert len(numbers) > 0
    pd.testing.assert_frame_equal(now[numbers], before[numbers])
    assert "lasso" in run("status study.yaml")
    assert_nothing_is_lost(released)


@pytest.mark.parametrize("release", [FIRST, SECOND])
def test_an_earlier_study_can_be_extended(released):
    """Its models are either taken over or fitted again, and none is left out."""
    Path("more.yaml").write_text("{name: more, extends: results/earlier, models: [baseline]}")
    plan = plan_study([Path("more.yaml")])
    assert set(plan.config.models) == {"lasso", "svm", "baseline"}
    fitted = {fit.model for fit in plan.fits}
    assert fitted == ({"lasso", "svm", "baseline"} if plan.inheritance.afresh else {"baseline"})
