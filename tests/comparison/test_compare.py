"""`bakeoff compare` and `bakeoff predict`, from a file to scored rows, through Snakemake."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import bakeoff
from bakeoff.cli.app import app
from bakeoff.errors import Refused
from bakeoff.srl import from_json

SCRIPT, FORMULA = "<script>alert(1)</script>", "=cmd"


def loans(rows, seed):
    rng = np.random.default_rng(seed)
    share, region = rng.uniform(0, 1, rows).round(2), rng.choice(["EU", "NA"], rows)
    log_odds = 7 * (share - 0.6) + 2.5 * (region == "NA") - 1
    return pd.DataFrame(
        {
            "loan": [f"L{seed}-{row:04}" for row in range(rows)],
            SCRIPT: share,
            FORMULA: region,
            "age": np.random.default_rng(seed + 9).integers(20, 70, rows),
            "late": np.where(rng.logistic(size=rows) < log_odds, "Yes", "No"),
        }
    )


def compare(home, *flags):
    command = [Path(sys.executable).with_name("bakeoff"), "compare", "my loans.csv"]
    command += ["--target", "late", "--out", "the results", *flags]
    command += ["--drop", "age", "--subgroup", "Age", "--subgroup", FORMULA]
    done = subprocess.run(command, cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, json.loads((home / "the results" / "verdict.json").read_text())


def call(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    home = tmp_path_factory.mktemp("compare")
    loans(120, 1).to_csv(home / "my loans.csv", index=False)
    return home / "the results", *compare(home)


def test_the_verdict_is_the_same_everywhere_and_rests_on_the_scores(compared):
    folder, printed, verdict = compared
    assert (verdict["task"], verdict["positive_class"]) == ("binary", "Yes")
    assert list(verdict["dropped_columns"]) == ["loan", "age"]
    means = pd.read_csv(folder / "scores.csv").groupby("model")["test_auc"].mean()
    assert {k: v["score"] for k, v in verdict["models"].items()} == pytest.approx(dict(means))
    assert 0.8 < verdict["transparent_score"] < 0.97
    assert verdict["difference"] == pytest.approx(
        verdict["transparent_score"] - means[["rf", "xgb_tuned", "svm_rbf"]].max()
    )
    assert verdict["in_words"][0] in printed
    assert verdict["in_words"][0] in (folder / "report.html").read_text()
    assert {path.name for path in folder.parent.iterdir()} == {"my loans.csv", "the results"}


def test_names_stay_text_and_the_page_holds_no_rows(compared):
    folder = compared[0]
    page = (folder / "report.html").read_text()
    assert SCRIPT not in page
    assert "&lt;script&gt;alert(1)" in page
    assert "L1-0" not in page
    for path in folder.rglob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str).fillna("").to_numpy().ravel()
        assert not any(cell.startswith(FORMULA) for cell in cells), path


def test_the_evidence_is_that_of_the_test_rows(compared):
    folder, _, verdict = compared
    own, groups = verdict["performance"]["statistics"], verdict["performance"]["subgroups"]
    assert own["auc"]["value"] == pytest.approx(verdict["transparent_score"])
    assert own["auc"]["interval"] == verdict["score_interval"]
    table = loans(120, 1)
    assert own["observed"]["value"] == pytest.approx((table["late"] == "Yes").mean())
    events = (table["late"] == "Yes").groupby(table[FORMULA]).sum().to_dict()
    assert {name: each["events"] for name, each in groups[FORMULA].items()} == events
    first, *_ = groups["age"]
    assert groups["age"][first]["rows"] == (table["age"] <= float(first.split()[-1])).sum()
    assert "age" not in json.loads((folder / "model.json").read_text())["column_names_"]


def test_a_second_cohort_is_validated_in_the_same_subgroups(compared, tmp_path):
    folder, _, verdict = compared
    new = loans(400, 3)
    new = new[(new[SCRIPT] > 0.4)].assign(late=lambda rows: rows["late"].str.upper())
    new.rename(columns={"age": "AGE"}).to_csv(tmp_path / "new.csv", index=False)
    printed = call("validate", folder, tmp_path / "new.csv", "--out", tmp_path / "checked")
    found = json.loads((tmp_path / "checked" / "validation.json").read_text())
    chance = from_json((folder / "model.json").read_text()).predict_proba(new)[:, 1]
    assert found["metric"] == "auc"
    assert found["score"] == pytest.approx(roc_auc_score(new["late"] == "YES", chance))
    assert found["interval"][0] < found["score"] < found["interval"][1]
    assert found["training"]["auc"]["value"] == pytest.approx(verdict["transparent_score"])
    assert [name for name, each in found["predictors"].items() if each["is_notable"]] == [SCRIPT]
    assert list(found["subgroups"]["age"]) == list(verdict["performance"]["subgroups"]["age"])
    page = (tmp_path / "checked" / "report.html").read_text()
    assert f"{found['score']:.3f}" in printed and SCRIPT not in page
    again = call(
        "validate", folder, folder.with_name("my loans.csv"), "--out", tmp_path / "checked"
    )
    assert "flatter" in again
    with pytest.raises(Refused, match="In the way"):
        call("validate", folder, tmp_path / "new.csv", "--out", folder)


def test_a_terminal_without_unicode_still_gets_the_answer(compared, tmp_path):
    command = [Path(sys.executable).with_name("bakeoff"), "validate", compared[0]]
    command += [compared[0].with_name("my loans.csv"), "--out", tmp_path]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert b"(?0." in printed and b"The full report" in printed  # in place of a minus sign


def test_validate_needs_nothing_of_posix_snakemake_or_numba(compared, tmp_path):
    code = """
import sys
sys.modules.update(dict.fromkeys(["fcntl", "resource", "snakemake", "numba"]))
from bakeoff.cli.app import app
app(sys.argv[1:], standalone_mode=False)
"""
    arguments = ["validate", compared[0], compared[0].with_name("my loans.csv"), "--out", tmp_path]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
    assert (tmp_path / "report.html").is_file()


def test_new_rows_are_scored_in_their_order(compared, tmp_path):
    folder = compared[0]
    new = loans(30, 2).drop(columns="late")
    model = from_json((folder / "model.json").read_text())
    expected = model.predict_proba(new)[:, 1]
    typed = new.assign(balance="-3,5", **{FORMULA: new[FORMULA].str.lower()}).iloc[:, ::-1]
    typed.loc[29, FORMULA] = "Mars"
    typed.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    for _ in range(2):  # an earlier file of predictions may be replaced
        call("predict", folder, tmp_path / "new.csv", "--out", tmp_path / "scored.csv")
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert list(scored["loan"]) == list(new["loan"])
    assert set(scored["balance"]) == {"-3,5"}
    assert list(scored["probability"][:29]) == pytest.approx(expected[:29])
    assert list(scored["prediction"] == "Yes") == list(scored["probability"] >= 0.5)
    assert "has a new level" in scored["prediction_note"][29]


@pytest.mark.parametrize(
    ("change", "out", "message"),
    [
        (lambda new: new.drop(columns=SCRIPT), "scored.csv", "no column is called '<script>"),
        (lambda new: new.assign(**{SCRIPT: "high"}), "scored.csv", "row 2 has 'high'"),
        (lambda new: new.assign(**{SCRIPT: -999}), "scored.csv", "--na-values .*=-999"),
        (lambda new: new, "new.csv", "would be lost"),
    ],
)
def test_predict_refuses(compared, tmp_path, change, out, message):
    change(loans(5, 2)).to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(Refused, match=message):
        call("predict", compared[0], tmp_path / "new.csv", "--out", tmp_path / out)
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_a_changed_flag_gives_a_new_answer_from_the_same_fits(compared, tmp_path):
    shutil.copytree(compared[0].parent, tmp_path, dirs_exist_ok=True)

    def fits():
        records = tmp_path.glob("the results/datasets/table/fits/*/*/record.json")
        return {record: record.stat().st_mtime_ns for record in records}

    before = fits()
    _, verdict = compare(tmp_path, "--margin", "30", "--threshold", "0.2", "--metric", "brier")
    assert len(before) >= 10 and fits() == before
    means = pd.read_csv(tmp_path / "the results/scores.csv").groupby("model")["test_brier"].mean()
    assert {k: v["score"] for k, v in verdict["models"].items()} == pytest.approx(dict(means))
    assert verdict["black_box"] == means[["rf", "xgb_tuned", "svm_rbf"]].idxmin()
    assert verdict["margin"] == 0.3
    assert verdict["verdict"] in ("transparent_suffices", "transparent_better")
    assert json.loads((tmp_path / "the results" / "model.json").read_text())["threshold"] == 0.2


def test_terms_edited_in_place_are_fitted_and_left_alone(compared, tmp_path):
    shutil.copytree(compared[0].parent, tmp_path, dirs_exist_ok=True)
    folder = tmp_path / "the results"
    terms = folder / "terms.txt"
    searched = terms.read_text()
    fits = {path: path.stat().st_mtime_ns for path in folder.glob("datasets/*/fits/*/*/*.json")}

    terms.write_text("# mine\n`=cmd`\nagee\n")
    with pytest.raises(Refused, match="line 3 .agee"):
        options = ["--target", "late", "--terms", terms]
        call("compare", tmp_path / "my loans.csv", *options, "--out", folder)
    edited = f"# mine\r\n`{SCRIPT}`\r\n".encode()
    terms.write_bytes(edited)
    _, verdict = compare(tmp_path, "--terms", "the results/terms.txt")
    assert terms.read_bytes() == edited and not list(folder.glob("*.kept-*"))
    assert (folder / "terms.searched.txt").read_text() == searched
    assert all(path.stat().st_mtime_ns == time for path, time in fits.items())

    edit = verdict["edit"]
    assert edit["searched_score"] == pytest.approx(compared[2]["transparent_score"])
    assert verdict["transparent_score"] == pytest.approx(
        edit["searched_score"] + edit["difference"]
    )
    assert edit["difference"] < -0.03 and any(FORMULA in line for line in edit["removed"])
    table = loans(120, 1)
    expected = sm.Logit(table["late"] == "Yes", sm.add_constant(table[SCRIPT])).fit(disp=0)
    result = bakeoff.load(folder)
    added = result.predict(table)
    limits = expected.get_prediction().conf_int()
    assert list(added["probability"]) == pytest.approx(expected.predict())
    assert added[["probability_low", "probability_high"]].to_numpy() == pytest.approx(
        limits, abs=0.02
    )
    own = result.scores.query("model == 'equation'")["test_auc"]
    assert own.mean() == pytest.approx(verdict["performance"]["statistics"]["auc"]["value"])


def test_a_folder_has_other_sizes_and_stamped_files(compared):
    result = bakeoff.load(compared[0])
    shortest = result.with_terms(1)
    assert len(shortest.model.terms_) == 1
    new = loans(30, 2)
    expected = shortest.model.predict_proba(new)[:, 1]
    assert list(result.predict(new, size=1)["probability"]) == pytest.approx(expected)
    for path in [compared[0] / "equation.tex", compared[0] / "figures/calibration.svg"]:
        assert "seed 2024" in path.read_text()


def test_a_comparison_that_meets_the_lock_changes_nothing(compared, tmp_path):
    shutil.copytree(compared[0].parent, tmp_path, dirs_exist_ok=True)
    study = tmp_path / "the results" / "compare.yaml"
    before = study.read_bytes()
    with study.with_name(".lock").open("a") as lock, pytest.raises(Refused, match="Another run"):
        fcntl.flock(lock, fcntl.LOCK_EX)
        call("compare", tmp_path / "my loans.csv", "--target", "late", "--out", study.parent)
    assert study.read_bytes() == before


def test_an_annotated_file_of_predictions_is_kept(compared, tmp_path):
    loans(5, 2).to_csv(tmp_path / "new.csv", index=False)
    command, out = ("predict", compared[0], tmp_path / "new.csv"), tmp_path / "scored.csv"
    call(*command, "--out", out)
    annotated = out.read_text().replace("L2-0001", "L2-0001 (called)")
    out.write_text(annotated)
    call(*command, "--out", out)
    assert (tmp_path / "scored.kept-1.csv").read_text() == annotated != out.read_text()


def test_a_refusal_writes_nothing(tmp_path):
    loans(120, 1).to_csv(tmp_path / "loans.csv", index=False)
    start = ("compare", tmp_path / "loans.csv", "--target")
    with pytest.raises(Refused, match="did not write"):
        call(*start, "late", "--out", tmp_path)
    with pytest.raises(Refused, match="Did you mean 'late'"):
        call(*start, "lat", "--out", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["loans.csv"]
