import re

import pytest
import yaml

from bakeoff.api.studies import plan_study
from bakeoff.engine.resources import REFERENCE
from bakeoff.errors import Refused

REBUILT = ["519_vinnie", "banana", "titanic"]
SIX = ["srl", "lasso", "nn", "rf", "svm", "xgb"]


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BAKEOFF_PMLB_DIR", raising=False)

    def planned(**keys):
        study = {"name": "mine", "extends": "pmlb", "models": ["baseline"]} | keys
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(study))
        return plan_study([tmp_path / "mine.yaml"])

    return planned


def others(plan):
    return {(fit.dataset, fit.model) for fit in plan.all_fits if fit.model != "baseline"}


def test_only_the_rebuilt_datasets_are_fitted_again_from_pmlbs_own_files(plan):
    made = plan()
    assert made.config.models == [*SIX, "baseline"] and len(made.fetches) == 112
    assert others(made) == {(dataset, model) for dataset in REBUILT for model in SIX}
    assert made.inheritance.afresh == {"their data or split has another key": REBUILT}


@pytest.mark.parametrize("study", [path.name for path in REFERENCE.iterdir()])
@pytest.mark.parametrize("by_folder", [False, True])
def test_the_committed_scores_of_a_shipped_study_match_its_plan(plan, study, by_folder):
    made = plan(extends=str(REFERENCE / study) if by_folder else study)
    assert {dataset for dataset, _ in others(made)} <= set(REBUILT)
    assert not made.variants


@pytest.mark.parametrize(
    ("keys", "refitted"),
    [
        ({}, []),
        ({"settings": {"rf": {"label": "Forest"}}, "analysis": {"margin": 1}}, []),
        ({"settings": {"rf": {"trees": 5}}}, ["rf"]),
        ({"models": ["svm"]}, ["svm"]),
        ({"scoring": {"auc_from_labels": ["svm"]}}, ["svm"]),
        ({"cleaning": {"rare_share": 0}}, SIX),
        ({"seed": 1}, SIX),
    ],
)
def test_a_stored_score_never_stands_for_other_settings(plan, keys, refitted):
    assert others(plan(datasets=["hungarian"], **keys)) == {("hungarian", m) for m in refitted}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"extends": "pmbl"}, "nearest valid one is 'pmlb'"),
        ({"extends": "demo"}, "extend results/demo"),
        ({"extends": "."}, "has no scores.csv"),
        ({"extends": ["pmlb"]}, "extends: "),
        ({"defaults": "fair"}, "has the paper ones"),
        ({"models": "gam"}, "models: "),
        ({"folder": str(REFERENCE / "pmlb")}, "would write over"),
    ],
)
def test_what_cannot_be_extended_is_refused(plan, keys, message):
    with pytest.raises(Refused, match=re.escape(message)):
        plan(**keys)


def test_a_study_file_gets_the_fits_of_case_studies_only_by_asking(plan):
    assert not plan(extends=None, models=SIX).variants
    assert "figure7" in plan(extends=None, models=SIX, case_studies={}).variants
