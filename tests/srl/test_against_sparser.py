"""sparseR 0.3.1's answers on small cases, solved to a tolerance of 1e-10."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import PredefinedSplit

from bakeoff.srl import SparsityRankedClassifier, SparsityRankedRegressor
from bakeoff.srl.terms.pieces.levels import Level

FIXTURE = Path(__file__).parent / "fixtures" / "sparser-cases.json.gz"
SIMULATED = json.loads(gzip.decompress(FIXTURE.read_bytes()))
OUR_NAMES = {
    "k": "interactions",
    "cumulative_k": "cumulative_interactions",
    "alpha": "l1_ratio",
    "n_lambda": "n_lambdas",
}


def frame(columns):
    return pd.DataFrame(
        {
            column["name"]: pd.Categorical(column["values"], column["levels"])
            if column["type"] == "categorical"
            else np.array(column["values"], float)
            for column in columns
        }
    )


def sparser_name(term, powered):
    def name(piece):
        if isinstance(piece, Level):
            return f"{piece.column}_{'X' * piece.label[0].isdigit()}{piece.label}"
        alone = len(term.pieces) == 1 and piece.columns[0] in powered
        return f"{piece.columns[0]}_poly_{piece.degree}" if alone else piece.columns[0]

    return ":".join(map(name, term.pieces))


def assert_close(ours, theirs, tolerance):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.abs(theirs).max())


def check(case, select, tolerance=1e-6):
    options = {OUR_NAMES.get(name, name): value for name, value in case["options"].items()}
    options |= {"penalty": options["penalty"].lower(), "cv": PredefinedSplit(case["folds"])}
    options |= {"select": select, "impute": "knn", "tol": 1e-10, "rare_share": 0.05, "clip": False}
    if case["family"] == "binomial":
        model = SparsityRankedClassifier(**options)
    else:
        model = SparsityRankedRegressor(family=case["family"], **options)
    model.fit(frame(case["columns"]), case["y"])

    continuous = {c.name for c in model.encoder_.columns if not getattr(c, "is_flag", True)}
    powered = continuous if options["poly"] > 1 else set()
    assert [sparser_name(term, powered) for term in model.terms_] == case["terms"]
    assert [term.kind for term in model.terms_] == case["kinds"]
    assert_close(model.penalty_weights_, case["weights"], 1e-8)
    assert_close(model.lambdas_, case["lambdas"], 1e-8)
    assert_close(model.null_error_, case["null_error"], 1e-8)
    assert_close(model.cv_error_, case["cv_error"], tolerance)
    assert_close(model.cv_se_, case["cv_se"], tolerance)
    index, expected = (
        (case["best"], case["at_best"]) if select == "min" else (case["best_1se"], case["at_1se"])
    )
    assert model.lambda_ == model.lambdas_[index]
    if select == "min":
        assert_close(model.cv_r2_, case["cv_r2"], tolerance)

    new = frame(case["new_columns"])
    binomial = case["family"] == "binomial"
    predictions = model.predict_proba(new)[:, 1] if binomial else model.predict(new)
    assert_close(predictions, expected["predictions"], tolerance)
    if case["unique_coef"]:
        assert_close(model.coef_, expected["coef"], tolerance)
        assert_close(model.intercept_, expected["intercept"], tolerance)
    if "z" in expected:
        assert_close(model.z_, expected["z"], tolerance)
        assert_close(model.local_fdr_, expected["local_mfdr"], tolerance)
    if "mfdr" in case:
        assert np.count_nonzero(model.coef_path_, axis=1).tolist() == case["mfdr"]["selected"]
        assert_close(model.expected_false_, case["mfdr"]["expected_false"], tolerance)
        assert_close(model.marginal_fdr_, case["mfdr"]["rate"], tolerance)


@pytest.mark.parametrize("select", ["min", "1se"])
@pytest.mark.parametrize("case", SIMULATED, ids=lambda case: case["name"])
def test_simulated_case(case, select):
    check(case, select)


@pytest.mark.parametrize("select", ["min", "1se"])
# sparseR rounds a probability to 0 or 1 where the log odds pass 10, as in boxing1. We do not.
@pytest.mark.parametrize(("name", "tolerance"), [("apnea2_zv", 1e-6), ("boxing1_poly7", 2e-4)])
def test_case_on_real_data(shared, name, tolerance, select):
    cases = json.loads((shared / "reference" / "srl-options.json").read_text())["cases"]
    check(next(case for case in cases if case["name"] == name), select, tolerance)
