import json
import shutil

import pandas as pd

SPLINE = """
import os
from sklearn.compose import make_column_selector as columns, make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer

def regressor(last=None):
    curves = SplineTransformer(), columns(dtype_include="number")
    levels = OneHotEncoder(), columns(dtype_include="category")
    return Pipeline([("terms", make_column_transformer(curves, levels)), ("fit", last or Ridge())])

def classifier():
    return regressor(LogisticRegression())

def size(pipeline):
    return pipeline[-1].coef_.size * int(os.environ["OMP_NUM_THREADS"])
"""
NEWCOMER = {
    "kind": "custom",
    "regressor": "spline.regressor",
    "classifier": "spline.classifier",
    "input": "frame",
    "label": "My splines",
    "size": "spline.size",
    "transparent": True,
    "threads": 2,
    "gpus": 1,
    "grid": {"regression": {"fit__alpha": [0.1, 1]}, "binary": {"fit__C": [1, 10]}},
}


def test_a_newcomer_joins_stored_scores_and_other_data_is_fitted_afresh(study):
    study.config["name"] = "league"
    study.snakemake("collect_scores", "collect_predictions")
    base = shutil.move(study.folder / "results/league", study.folder / "received")
    shutil.rmtree(base / "datasets")  # what `scripts/keep-reference` keeps is enough
    earlier = pd.read_csv(base / "scores.csv", dtype={"split": str})

    (study.folder / "spline.py").write_text(SPLINE)
    study.write_data("192_vineyard", seed=1)
    study.config = {"name": "tiny", "extends": "received", "models": ["spline"]}
    study.config["settings"] = {"spline": NEWCOMER}
    output = []
    refitted = study.refitted_by(lambda: output.append(study.bakeoff("run", "--cores", 2)))

    afresh = [("192_vineyard", model) for model in ("rf", "spline", "svm")]
    assert refitted == [*afresh, ("parity5+5", "spline")]
    assert "The scores of 2 fits come from received" in output[0]
    assert "their data or split has another key: 192_vineyard." in output[0]
    scores = study.scores().set_index(["dataset", "model"])
    assert list(scores.loc["parity5+5"].index) == ["svm", "rf", "spline"]
    assert list(scores["test_auc"].dropna()[:2]) == list(earlier["test_auc"].dropna())
    assert scores["split"].groupby("dataset").nunique().eq(1).all()
    own = scores.xs("spline", level="model")
    assert set(own["label"]) == {"My splines"} and set(own["status"]) == {"ok"}
    assert set(own["n_terms"]) == {2 * (7 + 3)}  # it saw the factor, and had two threads
    predictions = pd.read_parquet(study.results / "predictions.parquet")
    assert predictions.groupby(["dataset", "model"]).size().tolist() == [16] * 6
    provenance = json.loads((study.results / "provenance.json").read_text())
    assert set(provenance["models"]) == {"svm", "rf", "spline"}
    assert (study.results / "report.html").exists()
