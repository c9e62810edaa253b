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
from functools import partial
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
from bakeoff.errors import Refused
from bakeoff.models import KINDS, kind_of
from bakeoff.models.scripts import InR, r_has
from bakeoff.outcomes import OUTCOMES, Binary, Count, Multiclass, Regression, Survival
from bakeoff.reading import lexicon, user_file
from bakeoff.reading.columns import dates
from bakeoff.reading.formats import totals
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Multinomial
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
    "figs": {"grid": {"max_rules": [2, 6]}},
    "aplr": {"max_rounds": 50},
    "script": {"script": str(STORED.with_name("smoother.py"))},
    "custom": {
        "regressor": "sklearn.linear_model.Ridge",
        "classifier": "sklearn.linear_model.RidgeClassifier",
        "grid": {"alpha": [0.1, 1000]},
    },
}
# What the reader is asked for, in a file as `messy_file` writes it.
READINGS = {
    "number": {"target": "Cost"},
    "in time": {"target": "Cost", "time": "seen"},
    "kept date": {"target": "Cost", "keep": ["seen"]},
    "two classes": {"target": "ill", "weights": "w"},
    "several classes": {"target": "grade", "group": "patient"},
    "count": {"target": "visits", "task": "count", "exposure": "years"},
    "survival": {"target": "days", "event": "status=dead"},
}


def simulated():
    random = np.random.default_rng(1)
    x, z = random.normal(size=(2, 120))
    level = random.choice(list("abcde"), 120, p=[0.45, 0.3, 0.11, 0.1, 0.04])
    y = 2 * x + np.abs(z) + x * z + 2 * (level == "b") + random.normal(size=120)
    other = np.where(random.random(120) < 0.2, np.nan, random.normal(size=120))
    table = pd.DataFrame({"x": x, "z": z, "level": pd.Categorical(level), "other": other})
    return table, y + 2 * np.isnan(other)


def simulated_outcomes():
    """By task. Those that the paper lacks have weights."""
    _, y = simulated()
    random = np.random.default_rng(2)
    weights = random.uniform(0.5, 3, 120)
    exposure = random.uniform(1, 9, 120)
    time = np.ceil(20 * random.exponential(np.exp(-y / 2)))  # with ties
    outcomes = [
        Regression(y),
        Binary((y > 1.5) * 1.0),
        Multiclass(1.0 * np.digitize(y, [0.5, 3]), weights, classes=3),
        Count(1.0 * random.poisson(exposure * np.exp(y / 4 - 1)), weights, exposure=exposure),
        Survival(np.minimum(time, 30), weights, event=1.0 * (time < 30), horizon=8),
    ]
    return {outcome.task: outcome for outcome in outcomes}


def predictions(kind, task):
    """Some test predictions and the tuning loss, under the paper's defaults and the fair ones."""
    if issubclass(kind_of(kind), InR) and not r_has(kind_of(kind).PACKAGE):
        pytest.skip("it needs R with the packages in envs/r.yaml")
    dataset = Dataset(simulated()[0], simulated_outcomes()[task])
    found = []
    for defaults in ("paper", "fair") if dataset.outcome.weights is None else ("fair",):
        study = {"source": "bundled", "datasets": ["wine"], "models": [kind], "defaults": defaults}
        [fit] = make_plan(config_of([study | {"splits": {"folds": 3}, "settings": QUICK}])).fits
        split = make_split(dataset, "wine", 0, fit.split.design)
        [repeat] = fitting.fit_repeats(fit, dataset, split)
        tested = repeat.tables["predictions"].query("part == 'test'")
        found += tested.filter(regex="score|probability|risk")[:4].to_numpy().ravel().tolist()
        found.append(repeat.summary["cv_loss"] or 0)
    return found


def splits(task):
    table, _ = simulated()
    usual = dict(config_of([]).splits)
    found = []
    for scheme in ("holdout", "cross_validation"):
        for more in ({}, {"groups": np.arange(120) // 4}, {"time": np.arange(120) // 2}):
            dataset = Dataset(table, simulated_outcomes()[task], **more)
            split = make_split(dataset, "a", 0, Splits(**usual | {"scheme": scheme, "folds": 3}))
            found += split[["test", "fold"]].fillna(0).mul(split["row"], axis=0).sum().tolist()
    return found


def messy_file(columns):
    """A title, decimal commas, units, spellings, missing words, dates and a subtotal."""
    random = np.random.default_rng(3)
    rows = np.arange(90)
    cost = random.integers(10, 900, 90)
    dose = random.integers(1, 60, 90)
    table = pd.DataFrame(
        {
            "ward": random.choice(["ICU", "icu", "east", "None", "n/a"], 90),
            "Cost": [f"€{each},5" for each in cost],
            "share": [f"{each}%" for each in random.integers(0, 50, 90)],
            "dose": np.select([rows == 3, rows == 7], ["unknown", "-"], dose.astype(str)),
            "seen": [f"{day % 28 + 1:02}.{day % 12 + 1:02}.2021" for day in rows * 37],
            "ill": random.choice(["ja", "nein", "Nein", "#N/A"], 90, p=[0.4, 0.3, 0.25, 0.05]),
            "w": random.integers(5, 40, 90),
            "grade": random.choice(["None", "mild", "severe"], 90),
            "patient": [f"P{each // 3:03}" for each in rows],
            "visits": random.poisson(4, 90),
            "years": random.integers(1, 9, 90),
            "days": random.integers(1, 400, 90),
            "status": random.choice(["dead", "alive"], 90),
        }
    )[list(dict.fromkeys(["ward", "Cost", "share", "dose", "seen", *columns]))]
    subtotal = {"ward": "Subtotal", "Cost": f"€{cost[:40].sum() + 20}", "share": "25%"}
    subtotal["dose"] = str(dose[:40].sum() - dose[3] - dose[7])
    table = pd.concat([table[:40], pd.DataFrame([subtotal]), table[40:]])
    return "Ward report\n" + table.to_csv(sep=";", index=False, float_format="%g")


def reading(options):
    """A checksum of each column, of the outcome's parts, and of the groups and times."""
    named = (value for key, value in options.items() if key not in ("task", "keep"))
    columns = [value.partition("=")[0] for value in named]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "messy.csv")
        path.write_text(messy_file(columns), encoding="utf-8")
        dataset = Dataset.of_file(user_file.UserFile(path=path, **options))
    arrays = [*dataset.outcome.arrays().values(), dataset.groups, dataset.time]
    for _, column in dataset.predictors.items():
        arrays.append(column.cat.codes if column.dtype == "category" else column.fillna(-1))
    return [float(np.arange(len(each)) @ each) for each in arrays if each is not None]


PIPELINE = f"PIPELINE_REVISION {keys.PIPELINE_REVISION}"
CASES = {
    f"{kind}, {outcome.task}: REVISION {kind_of(kind).REVISION}, {PIPELINE}": partial(
        predictions, kind, outcome.task
    )
    for kind in KINDS
    for outcome in kind_of(kind).OUTCOMES
}
CASES |= {f"splits, {task}: {PIPELINE}": partial(splits, task) for task in OUTCOMES}
CASES |= {
    f"reading, {name}: REVISION {user_file.REVISION}": partial(reading, options)
    for name, options in READINGS.items()
}


def check(name):
    stored = json.loads(STORED.read_text())
    assert name in stored, f"Run `python tests/test_revisions.py` to store the answers of {name}."
    changed = f"The behaviour has changed, so one of these must be raised: {name}."
    assert CASES[name]() == pytest.approx(stored[name], rel=1e-4, abs=1e-5), changed


@pytest.mark.parametrize("name", CASES)
def test_a_revision_behaves_as_it_did(name):
    check(name)


def without(key):
    """Breaks `Outcome.for_estimator`, so that an estimator is not given this keyword."""

    def broken(original):
        def for_estimator(outcome):
            y, keywords = original(outcome)
            return y, {name: value for name, value in keywords.items() if name != key}

        return for_estimator

    return broken


def halved(original):
    return lambda *arguments: tuple(part / 2 for part in original(*arguments))


def a_month_late(original):
    def read_dates(*arguments):
        days, form = original(*arguments)
        return days + 30, form

    return read_dates


def unweighted(original):
    return lambda outcome: (original(outcome)[0], None)


# The case that must notice; what is broken; and a function from that to its broken form.
FAULTS = [
    ("rf, regression", fitting, "derive_seed", lambda _: lambda *parts: 7),
    ("rf, regression", fitting, "clean", lambda clean: lambda a, b, share: clean(a, b, 2 * share)),
    ("rf, multiclass", Multiclass, "as_means", unweighted),
    ("rf, count", Count, "as_means", unweighted),
    ("rf, survival", Survival, "as_means", unweighted),
    ("srl, multiclass", Multinomial, "evaluate", halved),
    ("srl, count", Count, "for_estimator", without("exposure")),
    ("srl, survival", Cox, "evaluate", halved),
    ("srl_plus, survival", Survival, "for_estimator", without("sample_weight")),
    ("reading, kept date", dates, "holds_dates", lambda _: lambda cells: False),
    ("reading, in time", dates, "read_dates", a_month_late),
    ("reading, number", totals, "total_rows", lambda _: lambda *given, **named: []),
    ("reading, count", lexicon, "MISSING_WORDS", lambda _: frozenset([""])),
    ("reading, two classes", lexicon, "NO_LABEL", lambda _: frozenset([""])),
]


@pytest.mark.parametrize(
    ("case", "home", "name", "broken"), FAULTS, ids=[f"{each[0]}, {each[2]}" for each in FAULTS]
)
def test_a_fault_is_noticed(monkeypatch, case, home, name, broken):
    [case] = [each for each in CASES if each.startswith(f"{case}:")]
    original = getattr(home, name)
    modules = [module for key, module in sys.modules.items() if key.startswith("bakeoff.")]
    for importer in [home, *modules]:
        if getattr(importer, name, None) is original:
            monkeypatch.setattr(importer, name, broken(original))
    assert case in json.loads(STORED.read_text())
    with pytest.raises((AssertionError, Refused)):
        check(case)


def test_a_comment_in_any_source_file_refits_nothing(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "src/bakeoff", ignore=lambda *_: ["__pycache__"])
    shutil.copytree(ROOT / "workflow", tmp_path / "workflow")
    shutil.copy(ROOT / "config.yaml", tmp_path)
    for path in copy.rglob("*.py"):
        path.write_text(f"{path.read_text()}\n# A comment.\n")
    (tmp_path / "mine.csv").write_text("x,y\n1,2\n")
    models = [kind for kind in KINDS if kind_of(kind).MODULES and kind != "custom"]
    study = {"datasets": ["hungarian"], "models": models}
    study |= {"files": {"mine": {"path": str(tmp_path / "mine.csv"), "target": "y"}}}
    script = f"""
from bakeoff.api.studies import plan_study
import bakeoff
print(bakeoff.__file__, *(job.folder for job in plan_study([], {study}).jobs))"""

    def plan(**environment):
        command, environment = [sys.executable, "-c", script], os.environ | environment
        return subprocess.check_output(command, env=environment, text=True).split()

    (ours, *before), (theirs, *after) = plan(), plan(PYTHONPATH=str(tmp_path / "src"))
    assert ours != theirs and before == after


if __name__ == "__main__":
    stored = json.loads(STORED.read_text()) if STORED.exists() else {}
    answers = {name: stored.get(name) or answer() for name, answer in CASES.items()}
    lines = (f" {json.dumps(n)}: {[float(f'{v:.8g}') for v in a]}" for n, a in answers.items())
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
