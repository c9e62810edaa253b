import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars
import pytest

import bakeoff
from bakeoff.api import comparing
from bakeoff.comparison.options import CompareOptions
from bakeoff.errors import Stopped


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"dose": random.normal(size=90), "ward": random.choice([7, 30, 12], 90)})
    signal = 2 * table["dose"] + 4 * (table["ward"] == 12) + random.normal(size=90)
    table = table.assign(ward=table["ward"].astype("category"), better=signal > 1)
    return table.set_axis(range(500, 410, -1))


@pytest.fixture(scope="module")
def compared(frame, tmp_path_factory):
    out, before = tmp_path_factory.mktemp("api") / "out", (Path.cwd(), dict(os.environ))
    given = frame.copy()
    result = bakeoff.compare(given, "better", out, positive=True, always="dose", max_terms=4)
    assert (Path.cwd(), dict(os.environ)) == before and given.equals(frame)
    return result


def test_a_frame_gives_a_verdict_scores_and_a_page(compared):
    assert compared.verdict.verdict in ("transparent_suffices", "cannot_tell")
    assert compared.scores.groupby("model").size().eq(15).all()
    assert compared.verdict.in_words[0] in repr(compared)
    assert "<script" not in compared._repr_html_() and "srcdoc" in compared._repr_html_()
    assert bakeoff.load(str(compared.folder)).verdict == compared.verdict


def test_its_model_predicts_validates_and_leaves_as_python(compared, frame, tmp_path):
    new = frame.iloc[::-1].astype({"ward": int})
    predicted = compared.predict(new)
    assert predicted.index.equals(new.index)
    assert predicted["prediction"].eq(new["better"]).mean() > 0.8
    assert "ward" in compared.model.equation() and len(compared.model.terms_) <= 4
    assert compared.model.predict_proba(frame)[::-1, 1] == pytest.approx(predicted["probability"])
    assert compared.predict(polars.from_pandas(new)).equals(predicted.reset_index(drop=True))
    assert compared.validate(frame, subgroup="ward").validation.score > 0.9
    assert "def predict" in compared.export(tmp_path / "model.py").read_text()


def test_a_loaded_comparison_needs_nothing_that_fits_models(compared, tmp_path):
    script = f"""import sys
sys.modules.update(dict.fromkeys(["numba", "snakemake", "xgboost"]))
import bakeoff, pandas
result = bakeoff.load({str(compared.folder)!r})
frame = pandas.read_parquet(result.folder / "frame.parquet")
result.export("model.sql")
print(len(result.predict(frame)), result.validate(frame).validation.rows_used)"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.stdout.split(), done.stderr) == ([b"90", b"90"], b"")


def test_a_damaged_model_leaves_the_verdict_to_be_read(compared, frame, tmp_path):
    shutil.copy(compared.folder / "verdict.json", tmp_path)
    (tmp_path / "model.json").write_text("{")
    damaged = bakeoff.load(tmp_path)
    assert damaged.verdict == compared.verdict
    with pytest.raises(bakeoff.Refused, match="model.json is damaged"):
        damaged.predict(frame)


@pytest.mark.parametrize("na_values", [-999, ["?", -999], {"dose": -999}])
def test_predict_and_validate_take_missing_values(compared, frame, na_values):
    coded, blank = (
        frame.assign(dose=frame["dose"].mask(frame.index > 495, v)) for v in (-999, None)
    )
    with pytest.raises(bakeoff.Refused, match="looks like a code"):
        compared.predict(coded)
    assert compared.predict(coded, na_values=na_values).equals(compared.predict(blank))
    found = compared.validate(coded, na_values=na_values).validation
    assert found.statistics == compared.validate(blank).validation.statistics


def test_options_take_the_forms_that_python_users_write(compared, frame):
    options = CompareOptions(path="t.csv", target=0, na_values={"age": [99, "?"], 3: -1})
    assert options.na_values == ["age=99", "age=?", "3=-1"]
    validated = compared.validate(frame.assign(x=1).rename(columns={"x": 0}), subgroup=0)
    assert list(validated.validation.subgroups) == ["0"]
    assert "on these 90 rows" in repr(validated)


def test_a_script_without_a_main_guard_runs_once_and_leaves_nothing(compared, tmp_path):
    (tmp_path / "numpy.py").write_text(
        "raise SystemExit('a neighbour of the results was imported')"
    )
    (script := tmp_path / "elsewhere" / "script.py").parent.mkdir()
    script.write_text(
        f"""import bakeoff
print("started")
path = {str(compared.folder / "frame.parquet")!r}
result = bakeoff.compare(path, "better", always="dose", max_terms=4)
print(result.folder, result.scores["test_auc"].sum())"""
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    started, folder, total = done.stdout.split()
    assert (started, done.stderr) == ("started", "") and not Path(folder).exists()
    assert float(total) == pytest.approx(compared.scores["test_auc"].sum())


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.to_numpy(), {}, "not a ndarray"),
        (lambda f: f.head(0), {}, "no rows"),
        (lambda f: pd.concat([f, f["dose"]], axis=1), {}, "More than one column"),
        (lambda f: polars.from_pandas(f.drop(columns="ward")).head(9), {}, "Only 9 rows"),
        (lambda f: f.assign(leak=f["better"] * 1), {}, '{"drop": \\["leak"\\]}'),
        (lambda f: f, {"max_term": 3}, "nearest valid one is 'max_terms'"),
        (lambda f: f, {"metric": "accuracy"}, "accuracy"),
        (lambda f: f, {"margin": -1}, "margin"),
        (lambda f: f, {"increasing": "ward"}, "holds labels"),
        (lambda f: f, {"increasing": "ward=7<30"}, "List them all"),
        (lambda f: f, {"always": "log(dos)"}, "dos"),
        (lambda f: f, {"terms": ["dose", "max(dose, 0)", "max(-dose, 0)"]}, "line 3 .* collinear"),
        (lambda f: f, {"terms": "# only a comment\n"}, "has no term"),
    ],
)
def test_what_the_command_refuses_raises_and_writes_nothing(
    frame, tmp_path, change, options, message
):
    with pytest.raises(bakeoff.Refused, match=message):
        bakeoff.compare(change(frame), "better", tmp_path / "out", **options)
    assert not any(tmp_path.iterdir())


def test_a_step_that_cannot_finish_raises_its_reason(frame, tmp_path, monkeypatch):
    def spoil(job, dataset):
        (tmp_path / "frame.parquet").write_text("no table")

    monkeypatch.setattr(comparing.data, "store", spoil)
    with pytest.raises((bakeoff.Refused, Stopped), match="cannot be read as Parquet"):
        bakeoff.compare(frame, "better", tmp_path)


def test_directions_terms_and_the_seed_reach_the_study(frame, tmp_path):
    sizes = np.resize(["<=20", "20-50", ">50"], 90)
    frame.assign(size=sizes, smokes=np.resize(["Yes", "No"], 90)).to_csv(
        tmp_path / "t.csv", index=False
    )
    options = CompareOptions(
        path=tmp_path / "t.csv",
        target="better",
        increasing="Size=<=20 < 20-50<>50",
        decreasing="smokes",
        always=["Dose", "max(dose, 0)"],
        seed=7,
    )
    plan = comparing.prepare(options, tmp_path / "out").plan
    settings = plan.config.settings["srl_plus"]
    assert settings["monotone"] == {"size": ["<=20", "20-50", ">50"], "smokes": ["Yes", "No"]}
    assert settings["always"] == ["dose", "max(dose, 0)"]
    assert {fit.split.seed for fit in plan.all_fits} == {7}


def test_load_names_what_is_missing(tmp_path):
    with pytest.raises(bakeoff.Refused, match="has no verdict.json"):
        bakeoff.load(tmp_path)
