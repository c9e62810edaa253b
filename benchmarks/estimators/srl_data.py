"""PMLB datasets as the paper cleaned and split them, for the benchmarks of `bakeoff.srl`."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import PredefinedSplit

from bakeoff.datasets.cleaning import clean
from bakeoff.datasets.sources import pmlb


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "pmlb", type=Path, help="a copy of PMLB: the folder that holds datasets/"
    )
    arguments.add_argument("splits", type=Path, help="the paper's splits.csv.gz")
    return arguments


@dataclass
class Split:
    X: pd.DataFrame
    y: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray
    folds: dict  # by model: "srl" or "lasso"
    binary: bool

    def score(self, model):
        """Test AUC or R²."""
        if self.binary:
            return roc_auc_score(self.y_test, model.decision_function(self.X_test))
        return r2_score(self.y_test, model.predict(self.X_test))


def paper_split(pmlb_folder, splits, name):
    dataset = pmlb.read(pmlb_folder / "datasets" / name)
    X, y = clean(dataset.predictors, dataset.predictors, rare_share=0.1), dataset.outcome.values
    rows = splits[splits["dataset"] == name].sort_values("row")
    train, test = rows[rows["test"] == 0], rows[rows["test"] == 1]
    folds = {m: list(PredefinedSplit(train[f"{m}_fold"]).split()) for m in ("srl", "lasso")}
    train, test = train["row"].to_numpy(), test["row"].to_numpy()
    return Split(
        X.iloc[train], y[train], X.iloc[test], y[test], folds, dataset.outcome.task == "binary"
    )
