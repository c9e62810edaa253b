"""The four black boxes beside caret and GridSearchCV: same rows, folds and grids, one core each.

    BAKEOFF_PMLB_DIR=... python benchmarks/studies/black_boxes.py --rscript Rscript [--jobs 2]

R needs caret, randomForest, kernlab, nnet and xgboost (before version 2). With --profile, it shows
instead where our own time goes.
"""

import argparse
import cProfile
import importlib
import os
import pstats
import subprocess
import tempfile
import time
import warnings
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from xgboost import XGBClassifier, XGBRegressor

from bakeoff.datasets.cleaning import clean
from bakeoff.datasets.sources import pmlb
from bakeoff.datasets.sources.pmlb_files import local_folder
from bakeoff.datasets.splits import make_split, tuning_folds
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.run.watch import THREAD_VARIABLES
from bakeoff.models import configured, kind_of
from bakeoff.models.contract import Training
from bakeoff.models.encoding import MatrixEncoder

DATASETS = ["529_pollen", "flare", "1028_SWD", "breast_w", "522_pm10", "hungarian", "lupus"]
DATASETS += ["542_pollution"]
MODELS = ["rf", "svm", "nn", "xgb"]
CONFIG = load_config()


def training_of(name: str, n_folds: int) -> Training:
    design = CONFIG.splits.model_copy(update={"folds": n_folds})
    dataset = pmlb.read(local_folder(name))
    split = make_split(dataset, name, CONFIG.seed, design).query("test == 0")
    rows = dataset.predictors.iloc[split["row"]].reset_index(drop=True)
    folds = tuning_folds(dataset, split, "", 0, design)
    outcome = dataset.outcome.take(split["row"].to_numpy())
    return Training(clean(rows, rows, CONFIG.cleaning.rare_share), outcome, folds, 0)


def load(model: str) -> None:
    for module in kind_of(model).MODULES:
        importlib.import_module(module)


def ours(model: str, training: Training) -> None:
    configured(model, CONFIG.settings).fit(training)


def grid_search(model: str, training: Training) -> None:
    x = MatrixEncoder(training.predictors)(training.predictors)
    binary = training.outcome.task == "binary"
    p, grid = x.shape[1], CONFIG.settings[model]["grid"]
    if model == "rf":
        learner = RandomForestClassifier() if binary else RandomForestRegressor(min_samples_split=6)
        tried = {"n_estimators": [500], "max_features": sorted({min(2, p), (p + 2) // 2, p})}
    elif model == "xgb":
        learner = (XGBClassifier if binary else XGBRegressor)(tree_method="exact", base_score=0.5)
        names = {"rounds": "n_estimators", "depth": "max_depth", "eta": "learning_rate"}
        tried = {names.get(key, key): values for key, values in grid.items()}
    elif model == "svm":
        learner, tried = (SVC if binary else SVR)(kernel="linear"), grid
    else:
        network = MLPClassifier if binary else MLPRegressor
        learner = network(activation="logistic", solver="lbfgs", max_iter=100)
        decays = [decay * (1 + binary) for decay in grid["decay"]]
        tried = {"hidden_layer_sizes": [(size,) for size in grid["size"]], "alpha": decays}
    prefix = ""
    if model in ("svm", "nn"):
        learner, prefix = Pipeline([("scale", StandardScaler()), ("fit", learner)]), "fit__"
        if not binary:
            learner = TransformedTargetRegressor(learner, transformer=StandardScaler())
            prefix = "regressor__fit__"
    scoring = "roc_auc" if model == "svm" else "neg_log_loss"
    search = GridSearchCV(
        learner,
        {prefix + key: values for key, values in tried.items()},
        scoring=scoring if binary else "neg_root_mean_squared_error",
        cv=training.folds,
        error_score="raise",
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        search.fit(x, training.outcome.values)


def caret_seconds(training: Training, rscript: str) -> dict[str, float]:
    table = pd.DataFrame(MatrixEncoder(training.predictors)(training.predictors)).add_prefix("x")
    fold = np.zeros(len(table), dtype=int)
    for number, (_, held_out) in enumerate(training.folds):
        fold[held_out] = number
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        table.assign(y=training.outcome.values, fold=fold).to_csv(file.name, index=False)
        script = Path(__file__).with_name("black_boxes_caret.R")
        output = subprocess.check_output(
            [rscript, script, file.name, training.outcome.task], text=True
        )
    lines = [line.split()[1:] for line in output.splitlines() if line.startswith("seconds")]
    return {model: float(seconds) for model, seconds in lines}


def measure(name: str, n_folds: int, rscript: str) -> pd.DataFrame:
    training = training_of(name, n_folds)
    seconds = pd.DataFrame({"caret": caret_seconds(training, rscript)})
    for model in MODELS:
        load(model)
        for label, fit in (("ours", ours), ("GridSearchCV", grid_search)):
            started = time.process_time()
            fit(model, training)
            seconds.loc[model, label] = time.process_time() - started
    return seconds.reset_index(names="model").assign(dataset=name)


def with_ratios(seconds: pd.DataFrame) -> str:
    ratios = seconds[["caret", "GridSearchCV"]].div(seconds["ours"], axis=0).add_suffix(" / ours")
    return seconds.join(ratios).round(2).to_string()


def profile(names: list[str], n_folds: int) -> None:
    trainings = [training_of(name, n_folds) for name in names]
    for model in MODELS:
        load(model)
    with cProfile.Profile() as profiler:
        for training in trainings:
            for model in MODELS:
                ours(model, training)
    pstats.Stats(profiler).strip_dirs().sort_stats("tottime").print_stats(8)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--jobs", type=int, default=1, help="datasets timed at once")
    parser.add_argument("--folds", type=int, default=CONFIG.splits.folds)
    parser.add_argument("--profile", action="store_true")
    options = parser.parse_args()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    with get_context("spawn").Pool(options.jobs) as pool:
        if options.profile:
            pool.apply(profile, [options.datasets, options.folds])
        else:
            tasks = [(name, options.folds, options.rscript) for name in options.datasets]
            table = pd.concat(pool.starmap(measure, tasks, chunksize=1))
            for key in ("dataset", "model", "all"):
                sums = table.assign(all="all").groupby(key)[["ours", "caret", "GridSearchCV"]].sum()
                print(with_ratios(sums), end="\n\n", flush=True)
