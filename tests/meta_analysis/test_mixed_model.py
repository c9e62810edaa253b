import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from bakeoff.meta_analysis.peterson.mixed_model import CannotFit, fit_mixed_model


def simulated(datasets=12, models=4, repeats=1, dataset_sd=0.15, seed=0):
    rng = np.random.default_rng(seed)
    value = (
        rng.normal(0.7, dataset_sd, (datasets, 1, 1))
        + rng.normal(0, 0.05, (datasets, models, 1))
        + rng.normal(0, 0.03, (datasets, models, repeats))
    )
    dataset, model, _ = np.indices(value.shape).reshape(3, -1)
    return pd.DataFrame(
        {"dataset": dataset, "model": [f"m{m}" for m in model], "value": value.ravel()}
    )


def test_every_case_agrees_with_lmertest():
    """The fixture has simulated scores, and what R's lmerTest gave for them."""
    cases = json.loads((Path(__file__).parents[1] / "fixtures/mixed-model.json").read_text())[
        "cases"
    ]
    assert cases
    for case in cases:
        fit = fit_mixed_model(pd.DataFrame(case["data"]), case["models"][0])
        terms = fit.terms.set_index("term").loc[case["terms"]]
        for column in terms:
            tolerance = (1e-5 if column == "p" else 1e-6) * np.abs(case[column]).max()
            assert terms[column].tolist() == pytest.approx(case[column], abs=tolerance), case[
                "name"
            ]
        variances = [case[f"var_{name}"] for name in ("residual", "dataset", "dataset_model")]
        expected = [variance for variance in variances if variance is not None]
        assert list(fit.variances.values()) == pytest.approx(expected, abs=1e-6 * max(expected))
        assert fit.reml_criterion == pytest.approx(case["reml_criterion"], rel=1e-6)
        assert fit.singular == case["singular"]


@pytest.mark.parametrize("repeats", [1, 3])
def test_unbalanced_scores_agree_with_statsmodels(repeats):
    values = simulated(repeats=repeats).sample(frac=0.85, random_state=1)
    cell = {"cell": "0 + C(model)"} if repeats > 1 else None
    peer = smf.mixedlm("value ~ model", values, "1", cell, groups="dataset").fit(
        method="powell", ftol=1e-12
    )
    fit = fit_mixed_model(values, "m0")
    assert fit.terms["estimate"].tolist() == pytest.approx(peer.fe_params.tolist(), abs=1e-5)
    assert fit.terms["se"].tolist() == pytest.approx(peer.bse_fe.tolist(), rel=0.01)
    assert fit.reml_criterion == pytest.approx(-2 * peer.llf, abs=1e-4)


def test_repeats_are_not_counted_as_datasets():
    values = simulated(datasets=112, models=8, repeats=3)
    fit = fit_mixed_model(values, "m0")
    of_means = fit_mixed_model(values.groupby(["dataset", "model"], as_index=False).mean(), "m0")
    pd.testing.assert_frame_equal(fit.terms, of_means.terms, rtol=1e-6)
    assert fit.terms["df"].iloc[1] == pytest.approx(111 * 7)


def test_without_a_dataset_effect_it_is_least_squares():
    values = simulated()
    values["value"] -= values.groupby("dataset")["value"].transform("mean")
    fit, peer = fit_mixed_model(values, "m0"), smf.ols("value ~ model", values).fit()
    assert fit.singular
    assert fit.terms["df"].tolist() == pytest.approx([peer.df_resid] * 4)
    assert fit.terms["p"].tolist() == pytest.approx(peer.pvalues.tolist())


def test_repeats_that_never_differ_count_once():
    values = simulated()
    doubled = fit_mixed_model(pd.concat([values, values], ignore_index=True), "m0")
    pd.testing.assert_frame_equal(doubled.terms, fit_mixed_model(values, "m0").terms)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (simulated(datasets=2), "at least 3 datasets"),
        (simulated(models=1), "2 models"),
        (simulated().query("model != 'm0'"), "reference"),
        (simulated(4).iloc[::5], "more than one model"),
        (simulated().assign(value=1.0), "do not vary"),
        (simulated().assign(value=lambda frame: frame["dataset"] / 20), "do not vary"),
    ],
)
def test_it_says_why_it_cannot_be_fitted(values, reason):
    with pytest.raises(CannotFit, match=reason):
        fit_mixed_model(values, "m0")
