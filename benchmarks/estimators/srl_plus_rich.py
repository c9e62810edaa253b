"""The score, time and steadiness of SRL+ beside CatBoost's, on tables that it was designed on.

python benchmarks/estimators/srl_plus_rich.py [--copies DIR]

It needs the `real` extra. PMLB's tables are downloaded, unless DIR has them as NAME.csv.gz.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from bakeoff.datasets.dataset import Dataset, coded_outcome
from bakeoff.datasets.sources import real_tables
from bakeoff.datasets.sources.source import PmlbSource
from bakeoff.engine.config.loading import load_config
from bakeoff.models import configured
from bakeoff.models.contract import Training

LIST = Path(__file__).with_name("rich_tables.csv")
MOST_ROWS = 9000
CONFIG = load_config([], {"defaults": "fair"})
MODELS = {name: configured(name, CONFIG.settings) for name in ("lasso", "srl_plus", "catboost")}


def load(table: dict[str, str], copies: Path | None) -> Dataset:
    name = table["name"]
    if table["source"] != "pmlb":
        listed = table | {"package": table["source"], "item": name, "task": "", "most_rows": 10**6}
        return real_tables.load(real_tables.RealTable.model_validate(listed))
    if copies is None:
        return PmlbSource(name=name, url=CONFIG.pmlb_url).load()
    frame = pd.read_csv(copies / f"{name}.csv.gz", dtype=float)
    return Dataset(frame.drop(columns="target"), coded_outcome(frame["target"].to_numpy()))


def training_of(dataset: Dataset, rows: np.ndarray) -> Training:
    """As for a final model, so that the time of SRL+ includes its confidence intervals."""
    folds = list(KFold(5).split(rows))
    predictors = dataset.predictors.take(rows).reset_index(drop=True)
    return Training(predictors, dataset.outcome.take(rows), folds, seed=0, is_final=True)


def measure(dataset: Dataset) -> dict[str, object]:
    """Test on a random third of the distinct rows."""
    random = np.random.default_rng(0)
    is_copy = dataset.predictors.assign(target=dataset.outcome.values).duplicated()
    rows = random.permutation(np.flatnonzero(~is_copy))[:MOST_ROWS]
    test, train = np.split(rows, [len(rows) // 3])
    training = training_of(dataset, train)
    new = dataset.predictors.take(test)
    found = {"task": dataset.outcome.task}
    fits = {}
    for name, model in MODELS.items():
        started = time.process_time()
        fits[name] = model.fit(training)
        found[f"{name} seconds"] = time.process_time() - started
        found[name] = 100 * dataset.outcome.take(test).headline_score(fits[name].predict(new))
    found["gap"] = found["srl_plus"] - found["catboost"]
    found["terms"] = fits["srl_plus"].size
    found["numbers"] = fits["srl_plus"].explanation.model["fitted_numbers"]

    changes = {
        "other order": replace(training_of(dataset, random.permutation(train)), seed=1),
        "a row less": training_of(dataset, train[1:]),
    }
    first = fits["srl_plus"].predict(new)["score"]
    for change, other in changes.items():
        moves = MODELS["srl_plus"].fit(other).predict(new)["score"] - first
        found[change] = np.sqrt(np.mean(moves**2)) / first.std()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=Path)
    copies = parser.parse_args().copies
    for model in MODELS.values():
        model.warm_up({})
    tables = pd.read_csv(LIST, comment="#", keep_default_na=False).to_dict("records")
    results = pd.DataFrame(
        [measure(load(table, copies)) for table in tables], [table["name"] for table in tables]
    )
    print(results.sort_values(["task", "gap"]).round(2).to_string(), end="\n\n")
    by_task = results.groupby("task")
    print(by_task[[*MODELS, "gap"]].agg(["mean", "sem"]).round(1), end="\n\n")
    print(by_task[["terms", "numbers"]].median(), end="\n\n")
    print(results.filter(like="seconds").sum().round(1), end="\n\n")
    print("How far the predictions move, in their standard deviations:")
    print(results[["other order", "a row less"]].agg(["mean", "max"]).round(3))


if __name__ == "__main__":
    main()
