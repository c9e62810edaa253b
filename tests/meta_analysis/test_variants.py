import numpy as np
import pytest

from bakeoff.engine.config.loading import load_config
from bakeoff.meta_analysis.peterson.variants import variants
from bakeoff.models import configured
from bakeoff.models.contract import Training
from bakeoff.outcomes import Regression


@pytest.mark.parametrize(
    ("models", "fitted"),
    [
        (["svm"], set()),
        (["rf"], {"rf_untuned"}),
        (["srl"], {"srl", "srl_zv", "srl_zv_1se", "srl_linear", "srl_powers"}),
    ],
)
def test_a_case_study_fits_only_kinds_of_model_that_the_study_has(models, fitted):
    config = load_config(overrides={"models": models})
    found = variants(config, config.case_studies.datasets)
    assert {model for overlay in found.values() for model in overlay["models"]} == fitted


def test_least_squares_fits_two_classes_as_numbers_and_is_in_no_other_fits_key(simulate):
    dataset, rows = simulate("binary"), np.arange(160)
    folds = [(rows[:80], rows[80:]), (rows[80:], rows[:80])]
    usual, gaussian = (configured("srl", {"srl": {"least_squares": on}}) for on in (False, True))
    numbers, chances = (
        model.fit(Training(dataset.predictors, outcome, folds, 0)).predict(dataset.predictors)
        for model, outcome in [
            (usual, Regression(dataset.outcome.values)),
            (gaussian, dataset.outcome),
        ]
    )
    assert chances["probability"] == pytest.approx(numbers["score"].clip(0, 1))
    assert gaussian.settings() == usual.settings() | {"least_squares": True}
    assert "least_squares" not in usual.settings()
