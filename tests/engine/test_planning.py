from collections import Counter

import pytest

from bakeoff.api.studies import plan_study
from bakeoff.datasets.sources.pmlb import catalog
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.resources import STUDIES
from bakeoff.engine.run import cluster


@pytest.fixture(autouse=True)
def nothing_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BAKEOFF_PMLB_DIR", raising=False)


def included(**selection):
    return set(make_plan(load_config([], {"selection": selection})).fetches)


def folders(**overrides):
    return {fit.folder: fit for fit in make_plan(load_config([], overrides)).fits}


def test_the_criteria_admit_39_regression_and_73_binary_datasets():
    assert Counter(catalog()[name].task for name in included()) == {"regression": 39, "binary": 73}


def test_every_catalog_entry_has_its_reason():
    reasons = {choice.dataset: choice.reason for choice in make_plan(load_config()).selection}
    assert len(reasons) == 284
    assert "multiclass" in reasons["iris"]
    assert "_fri_" in reasons["579_fri_c0_250_5"]
    assert "48842 rows" in reasons["adult"]


def test_null_lifts_a_criterion():
    assert len(included(cells_below=None) - included()) == 11
    assert "579_fri_c0_250_5" in included(exclude_pattern=None)


def test_a_changed_grid_touches_that_model_alone():
    before, after = folders(), folders(settings={"rf": {"grid": {"mtry": [3]}}})
    assert len(before) == 672
    assert Counter(after[folder].model for folder in after.keys() - before.keys()) == {"rf": 112}


def test_a_changed_seed_touches_every_fit():
    assert not folders().keys() & folders(seed=1).keys()


def test_neither_scoring_nor_other_datasets_touch_a_fit():
    few = folders(datasets=["hungarian"], scoring={"cv_r2": "best_fold_mean"}, time_limit=5)
    assert few.keys() < folders().keys()


def test_a_repair_refits_only_the_models_that_it_touches():
    plan = plan_study([STUDIES / "as-published.yaml"])
    own = {fit.folder for fit in plan.fits}
    refitted = {
        label: Counter(fit.model for fit in variant.fits if fit.folder not in own)
        for label, variant in plan.variants.items()
        if label.startswith("repair_")
    }
    assert len(own) == 630
    assert refitted == {
        "repair_svm_decision_values": {},
        "repair_scaled_neural_net": {"nn": 105},
        "repair_tuning_by_log_loss": {"nn": 66, "rf": 66, "xgb": 66},
        "repair_pooled_cv_r2": {},
    }


def test_requests_to_a_cluster_grow_with_the_data_and_the_attempt():
    plan = make_plan(load_config([], {"datasets": ["hungarian", "503_wind"], "models": ["rf"]}))
    large, small = plan.fits
    for request in (cluster.megabytes, cluster.minutes):
        assert request(plan, small, 1) < request(plan, large, 1) < request(plan, large, 2)
    assert cluster.is_small(small) and not cluster.is_small(large)
    assert cluster.minutes(plan, small, cluster.ATTEMPTS) * 60 > plan.config.time_limit
