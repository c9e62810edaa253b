"""A change of behaviour needs a new revision, or stored results would stay in use.

When a test here fails and the change is meant, raise the revision that it names, and run
`python tests/test_revisions.py`. That stores answers for new revisions, and never replaces any.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.design import Splits
from bakeoff.datasets.splits import make_split
from bakeoff.engine.config.loading import config_of
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.resources import PACKAGE, ROOT
from bakeoff.engine.steps import fitting
from bakeoff.models import KINDS, kind_of
from bakeoff.outcomes import Binary, Regression
from bakeoff.reading import user_file as options
from bakeoff.reading.load import load
from bakeoff.store import keys

STORED = Path(__file__).parent / "fixtures" / "revisions.json"
# Few iterations, since rounding differs between processors and the networks amplify it.
NETWORK = {"iterations": 8, "grid": {"size": [2], "decay": [0.1, 1]}}
QUICK = {
    "rf": {"trees": 10},
    "xgb": {"grid": {"rounds": [5, 10], "depth": [2], "subsample": [0.75]}},
    "xgb_tuned": {"grid": {"depth": [2], "eta": [0.3]}},
    "svm_rbf": {"grid": {"C": [1, 4], "gamma": [0.25]}},
    "nn": NETWORK,
    "nnet": NETWORK,
    "ebm": {"outer_bags": 1, "out_of_fold": False},
    "catboost": {"max_rounds": 60, "grid": {"depth": [2, 3], "learning_rate": [0.3]}},
    "custom": {
        "regressor": "sklearn.linear_model.Ridge",
        "classifier": "sklearn.linear_model.RidgeClassifier",
        "grid": {"alpha": [0.1, 1000]},
    },
}
WARDS = ["ICU", "icu", "a", "b"]
MESSY = """Ward report;;;;;
id;Cost;share;seen;ward;y
""" + "".join(
    f"{n};€{(n * 37) % 90},5;{(n * 13) % 50}%;{n % 28 + 1:02}.03.2021;{WARDS[n % 4]};"
    f"{'yes' if (n * 7) % 5 < 2 else 'no'}\n"
    for n in range(1, 61)
)


def simulated():
    random = np.random.default_rng(1)
    x, z = random.normal(size=(2, 120))
    level = random.choice(list("abcde"), 120, p=[0.45, 0.3, 0.11, 0.1, 0.04])
    y = 2 * x + np.abs(z) + x * z + 2 * (level == "b") + random.normal(size=120)
    other = np.where(random.random(120) < 0.2, np.nan, random.normal(size=120))
    table = pd.DataFrame({"x": x, "z": z, "level": pd.Categorical(level), "other": other})
    return table, y + 2 * np.isnan(other)


def predictions(kind):
    table, y = simulated()
    found = []
    for defaults in ("paper", "fair"):
        study = {"source": "bundled", "datasets": ["wine"], "models": [kind], "defaults": defaults}
        [fit] = make_plan(config_of([study | {"splits": {"folds": 3}, "settings": QUICK}])).fits
        for outcome in (Regression(y), Binary((y > 1.5) * 1.0)):
            dataset = Dataset(table, outcome)
            split = make_split(dataset, "wine", 0, fit.split.design)
            [repeat] = fitting.fit_repeats(fit, dataset, split)
            tested = repeat.tables["predictions"].query("part == 'test'")
            found += [*tested[outcome.blended_by][:6], repeat.summary["cv_loss"] or 0]
    return found


def splits():
    table, y = simulated()
    found, usual = [], dict(config_of([]).splits)
    for scheme in ("holdout", "cross_validation"):
        for more in ({}, {"groups": np.arange(120) // 4}, {"time": np.arange(120) // 2}):
            dataset = Dataset(table, Binary((y > 1.5) * 1.0), **more)
            split = make_split(dataset, "a", 0, Splits(**usual | {"scheme": scheme, "folds": 3}))
            found += split[["test", "fold"]].fillna(0).mul(split["row"], axis=0).sum().tolist()
    return found


def reading():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "messy.csv").write_text(MESSY, encoding="utf-8")
        dataset = load(options.UserFile(path=Path(folder, "messy.csv"), target="y"))
    columns = (c.cat.codes if c.dtype == "category" else c for _, c in dataset.predictors.items())
    return [float(np.arange(60) @ column) for column in (dataset.outcome.values, *columns)]


def cases():
    pipeline = f"PIPELINE_REVISION {keys.PIPELINE_REVISION}"
    return {
        f"{kind}: REVISION {kind_of(kind).REVISION}, {pipeline}": lambda kind=kind: predictions(
            kind
        )
        for kind in KINDS
    } | {f"splits: {pipeline}": splits, f"reading: REVISION {options.REVISION}": reading}


def check(name):
    stored = json.loads(STORED.read_text())
    assert name in stored, f"Run `python tests/test_revisions.py` to store the answers of {name}."
    changed = f"The behaviour has changed, so one of these must be raised: {name}."
    assert cases()[name]() == pytest.approx(stored[name], rel=1e-4, abs=1e-5), changed


@pytest.mark.parametrize("name", cases())
def test_a_revision_behaves_as_it_did(name):
    check(name)


@pytest.mark.parametrize(
    ("function", "changed"),
    [
        ("derive_seed", lambda *parts: 7),
        ("clean", lambda rows, known, share, clean=fitting.clean: clean(rows, known, 2 * share)),
    ],
)
def test_a_change_to_the_seeds_or_the_cleaning_is_caught(monkeypatch, function, changed):
    monkeypatch.setattr(fitting, function, changed)
    with pytest.raises(AssertionError, match="must be raised"):
        check(next(name for name in cases() if name.startswith("rf:")))


def test_a_comment_in_any_source_file_refits_nothing(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "src/bakeoff", ignore=lambda *_: ["__pycache__"])
    shutil.copytree(ROOT / "workflow", tmp_path / "workflow")
    shutil.copy(ROOT / "config.yaml", tmp_path)
    for path in copy.rglob("*.py"):
        path.write_text(f"{path.read_text()}\n# A comment.\n")
    (tmp_path / "mine.csv").write_text("x,y\n1,2\n")
    study = {"datasets": ["hungarian"], "models": [kind for kind in KINDS if kind != "custom"]}
    study |= {"files": {"mine": {"path": str(tmp_path / "mine.csv"), "target": "y"}}}
    script = f"""
import bakeoff.api
print(bakeoff.__file__, *(job.folder for job in bakeoff.api.plan_study([], {study}).jobs))"""

    def plan(**environment):
        command, environment = [sys.executable, "-c", script], os.environ | environment
        return subprocess.check_output(command, env=environment, text=True).split()

    (ours, *before), (theirs, *after) = plan(), plan(PYTHONPATH=str(tmp_path / "src"))
    assert ours != theirs and before == after


if __name__ == "__main__":
    stored = json.loads(STORED.read_text()) if STORED.exists() else {}
    answers = {name: stored.get(name) or answer() for name, answer in cases().items()}
    lines = (f" {json.dumps(n)}: {[float(f'{v:.8g}') for v in a]}" for n, a in answers.items())
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
