"""What release 0.1.0 (commit dd299b9) stored still opens.

The fixture is that commit's work on a simulated trial.csv, without its figures and pages:
`run study.yaml`, `compare trial.csv --target better --out comparison`,
`predict comparison new.csv --out scored.csv`, `tables results/earlier/scores.csv --out tables`.
"""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from bakeoff.api import plan_study
from bakeoff.comparison.verdict import Verdict
from bakeoff.srl import from_json
from bakeoff.store.results import StoredFit, read_dataset


@pytest.fixture
def released(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parent / "fixtures/release-0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def bakeoff(command):
    program = Path(sys.executable).with_name("bakeoff")
    done = subprocess.run([program, *command.split()], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def assert_nothing_is_lost(released):
    now = {path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert [path for path, content in released.items() if content not in now] == []
    assert all(path.read_bytes() == old for path, old in released.items() if "fits" in path.parts)


def test_a_comparison_predicts_the_same(released):
    before = pd.read_csv("scored.csv")
    bakeoff("predict comparison new.csv --out scored.csv")
    pd.testing.assert_frame_equal(pd.read_csv("scored.csv")[before.columns], before, rtol=1e-12)
    model = from_json(Path("comparison/model.json").read_text())
    assert model.predict_proba(pd.read_csv("new.csv"))[:, 1] == pytest.approx(before["probability"])
    assert_nothing_is_lost(released)


def test_a_verdict_keeps_all_its_keys(released):
    stored = json.loads(Path("comparison/verdict.json").read_text())
    assert stored.items() <= Verdict(**stored).model_dump(mode="json").items()


def test_a_studys_fits_open_and_predict_the_same(released):
    [data], [folder] = (Path().glob(f"results/*/*/*/{part}/*") for part in ("data", "fits/lasso"))
    fit = StoredFit.read(folder)
    tested = fit.predictions().query("part == 'test'")
    rows = read_dataset(data).predictors.iloc[tested["row"]]
    model = from_json(json.dumps(fit.models()[0]))
    assert model.predict_proba(rows)[:, 1] == pytest.approx(tested["score"])


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("run study.yaml", "results/earlier/report.html"),
        ("tables results/earlier/scores.csv --out tables", "tables/report.html"),
        ("compare trial.csv --target better --out comparison", "comparison/report.html"),
    ],
)
def test_a_rerun_in_an_earlier_folder_loses_nothing(released, command, result):
    bakeoff(command)
    assert Path(result).exists()
    assert_nothing_is_lost(released)


def test_an_earlier_study_can_be_extended_though_its_scores_have_no_keys(released):
    Path("more.yaml").write_text("{name: more, extends: results/earlier, models: [svm]}")
    plan = plan_study([Path("more.yaml")])
    assert [fit.model for fit in plan.fits] == plan.config.models != ["svm"]
    assert list(plan.inheritance.afresh) == ["their data or split has another key"]
