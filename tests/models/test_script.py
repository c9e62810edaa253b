import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff.engine.config.loading import load_config
from bakeoff.engine.steps.fitting import cpu_seconds
from bakeoff.errors import Refused
from bakeoff.models import configured
from bakeoff.models.contract import Training
from bakeoff.models.process import ScriptError
from bakeoff.models.scripts import r_has
from bakeoff.outcomes import Binary, Count, Multiclass, Regression, Survival
from bakeoff.store.keys import fit_key

TABLE = pd.DataFrame(
    {
        "target": [1.5, np.nan, 3, 4],
        "target_": [5, 6, 7, 8],
        "a b": pd.Categorical(["NA", "x,y", None, "NA"]),
    }
)
NEW = TABLE[:2].assign(target=[8.0, 9.0])
FOLDS = [(np.array([2, 3]), np.array([0, 1])), (np.array([0, 1]), np.array([2, 3]))]
Y = np.array([0.0, 1, 2, 1])
NUMBER = Regression(Y)
SURVIVAL = Survival(Y + 1, event=np.array([1.0, 0, 1, 1]), horizon=2)
TWO_ROWS = r"printf 'prediction\n1\n0\n' > predictions.csv"


def script(path, **settings):
    return configured("mine", {"mine": {"kind": "script", "script": str(path)} | settings})


@pytest.fixture
def fit(tmp_path):
    def fit_shell_script(commands, outcome=NUMBER, **settings):
        path = tmp_path / "method"
        path.write_text(f"#!/bin/sh\n{commands}\n")
        path.chmod(0o755)
        return script(path, **settings).fit_for(Training(TABLE, outcome, FOLDS, seed=7), NEW)

    return fit_shell_script


def test_a_script_is_given_the_files_of_the_protocol_and_no_way_to_the_study(
    fit, tmp_path, monkeypatch
):
    monkeypatch.setenv("BAKEOFF_PLAN", "results/secret/plan.json")
    monkeypatch.setenv("PWD", "results/secret")
    seen = tmp_path / "seen"
    about = {"size": [2], "predictors": "target__", "versions": {"R": ["4.5"]}}
    commands = f"""cp -r "$1" {seen}; env > {tmp_path}/env; {TWO_ROWS}
        echo '{json.dumps(about)}' > about.json; echo y = 1 > model.txt"""

    fitted = fit(commands, Count(Y, Y + 1, exposure=Y + 2), parameters={"k": [1, 2]})

    assert {path.name for path in seen.iterdir()} == {"train.csv", "test.csv", "task.json"}
    assert (seen / "train.csv").read_text().splitlines()[::2] == [
        '"target__","target_","a b","target","weight","exposure","fold"',
        ',6,"x,y",1,2,3,1',
        '4,8,"NA",1,2,3,2',
    ]
    assert (seen / "test.csv").read_text() == '"target__","target_","a b"\n8,5,"NA"\n9,6,"x,y"\n'
    task = json.loads((seen / "task.json").read_text())
    assert task.pop("threads") >= 1
    expected = {"task": "count", "seed": 7, "factors": ["a b"], "classes": 0}
    assert task == expected | {"parameters": {"k": [1, 2]}}
    assert "secret" not in (tmp_path / "env").read_text()
    assert list(fitted.predict(NEW)["score"]) == [1, 0]
    told = (fitted.size, fitted.predictors, fitted.versions, fitted.in_words)
    assert told == (2, ["target"], {"R": "4.5"}, "y = 1\n")


@pytest.mark.parametrize(
    ("outcome", "text", "cause"),
    [
        (NUMBER, "", "cannot be read"),
        (NUMBER, "prediction 1", "has 1 rows, but test.csv has 2"),
        (NUMBER, "x 1 2", "needs a column named prediction, and its columns are x"),
        (NUMBER, "prediction 1 NA", "missing or is not a finite number in 1 of its 2 rows"),
        (NUMBER, "prediction Inf yes", "not a finite number in 2 of its 2 rows, first in row 1"),
        (Binary(Y % 2), "prediction 0.5 1.2", "a value outside 0 to 1"),
        (Multiclass(Y, classes=3), "prediction 0 1", "a column for each of 3 classes"),
        (Multiclass(Y, classes=3), "a,b,c 1,0,0 1,1,0", "do not add up to 1"),
        (Count(Y, exposure=Y + 1), "prediction 1 -1", "outside 0 to inf"),
        (SURVIVAL, "prediction 1 1 1 1 1 800", "outside -300 to 300"),
    ],
)
def test_bad_predictions_fail_the_fit_and_name_the_cause(fit, outcome, text, cause):
    with pytest.raises(ScriptError, match=cause):
        fit(f"printf '%s\\n' {text} > predictions.csv", outcome)


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ("true", "wrote no predictions.csv"),
        (f"{TWO_ROWS}; seq 99 >&2; exit 3", "exited with code 3. 96 97 98 99$"),
        ("kill -s KILL $$", "was killed"),
        (f"""{TWO_ROWS}; echo '{{"size": "big"}}' > about.json""", "about.json .*size"),
    ],
)
def test_a_crash_fails_the_fit_and_names_the_cause(fit, commands, cause):
    with pytest.raises(ScriptError, match=cause):
        fit(commands)


def test_classes_are_read_by_their_names_and_the_names_of_rows_are_passed_over(fit):
    commands = "printf '%s\\n' ,2,0,1 a,1,0,0 b,0,0,1 > predictions.csv"
    assert list(fit(commands, Multiclass(Y, classes=3)).predict(NEW)["label"]) == [2, 1]


def test_a_survival_risk_rests_on_the_predictions_for_the_training_rows(fit):
    fitted = fit("printf '%s\\n' prediction 5 6 5 5 5 5 > predictions.csv", SURVIVAL)
    hazard = 1 / 4 + 1 / 3  # Nelson and Aalen's, by the horizon
    assert fitted.predict(NEW)["risk"] == pytest.approx(1 - np.exp([-hazard, -hazard * np.e]))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
def test_a_worker_that_is_left_running_is_timed_and_stopped(fit, tmp_path):
    work = "import os, time\nwhile time.process_time() < 0.3: pass\n"
    work += "print(os.getpid(), flush=True); time.sleep(300)"
    started = cpu_seconds()
    fit(f"( {sys.executable} -c '{work}' & ) | head -1 > {tmp_path}/pid; {TWO_ROWS}")
    assert cpu_seconds() - started > 0.28
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_the_key_follows_what_the_files_hold_and_not_where_they_are(tmp_path):
    first = tmp_path / "first"
    first.mkdir()
    for name, text in {"a.py": "import helper", "helper.py": "", "env.yaml": ""}.items():
        (first / name).write_text(text)
    moved = Path(shutil.copytree(first, tmp_path / "moved"))
    cleaning = load_config().cleaning

    def key(folder, **settings):
        model = script(folder / "a.py", conda=str(folder / "env.yaml"), **settings)
        return fit_key("split", cleaning, "mine", model, None)

    assert key(first) == key(moved, transparent=True, threads=2, cite="@book{A,}")
    keys = {key(first), key(first, parameters={"k": 1})}
    for name in ("a.py", "helper.py", "env.yaml"):
        (moved / name).write_text((moved / name).read_text() + "\n# edited")
        keys.add(key(moved))
    assert len(keys) == 5


def test_what_is_missing_is_said_before_any_fit(tmp_path, monkeypatch, request):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    r_has.cache_clear()
    request.addfinalizer(r_has.cache_clear)
    for name in ("a.R", "a.jl", "env.yaml"):
        Path(name).touch()
    for model, message in [
        (script("a.R"), "no `Rscript`"),
        (script("a.R", conda="env.yaml"), "no `conda`"),
        (script("a.jl"), "chmod"),
        (configured("mars", {}), "earth and jsonlite"),
    ]:
        with pytest.raises(Refused, match=message):
            model.require_installed()
    with pytest.raises(Refused, match="settings.mine.script: 'b.R'"):
        script("b.R")
