import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml

from bakeoff.api.studies import plan_study
from bakeoff.engine.resources import REFERENCE
from bakeoff.errors import Refused
from bakeoff.models import kind_of
from bakeoff.store.files import sha256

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
    assert not {model for dataset, model in others(made) if dataset not in REBUILT}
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


@pytest.mark.parametrize("kind", ["svm", "nn"])
def test_scores_of_another_revision_are_fitted_again(plan, monkeypatch, kind):
    monkeypatch.setattr(kind_of(kind), "REVISION", 99)
    made = plan(datasets=["hungarian"])
    assert others(made) == {("hungarian", kind)}
    [(reason, models)] = made.inheritance.afresh.items()
    assert "another revision" in reason and models == [kind]


def edit(scores):
    header, first, *rest = scores.read_text().splitlines(keepends=True)
    scores.write_text("".join([header, first.replace(",0.", ",0.9", 1), *rest]))


@pytest.mark.parametrize("study", [path.name for path in REFERENCE.iterdir()])
def test_a_shipped_study_has_the_checksum_of_its_scores(study):
    provenance = json.loads((REFERENCE / study / "provenance.json").read_text())
    assert provenance["scores_sha256"] == sha256(REFERENCE / study / "scores.csv")


def test_an_earlier_model_that_is_not_installed_is_left_out_of_new_fits(plan, monkeypatch):
    monkeypatch.setattr("bakeoff.models.scripts.r_has", lambda package: False)
    monkeypatch.setattr("shutil.which", lambda program: None)
    keys = {"extends": "real", "datasets": ["ISLR.Auto"]}
    assert not plan(**keys).inheritance.unavailable

    made = plan(**keys, splits={"train_rows": [50]})

    assert set(made.inheritance.unavailable) == {"cart", "gam", "mars"}
    assert "cart" in made.inheritance.models["ISLR.Auto"]
    assert {"figs", "cart"} & {fit.model for fit in made.curve_fits} == {"figs"}
    with pytest.raises(Refused, match="cart needs an Rscript"):
        plan(**keys, models=["cart"])


def test_edited_scores_are_refused(plan):
    shutil.copytree(REFERENCE / "pmlb", "received", ignore=shutil.ignore_patterns("*.png"))
    assert plan(extends="received").inheritance.is_verified
    edit(Path("received/scores.csv"))
    with pytest.raises(Refused, match="received/scores.csv was edited"):
        plan(extends="received")


@pytest.mark.parametrize("release", ["0.1.0", "3d0cdec"])
def test_an_earlier_releases_study_is_extended_unless_it_was_edited(plan, release):
    with tarfile.open(Path(__file__).parents[1] / f"fixtures/release-{release}.tar.xz") as archive:
        archive.extractall(filter="data")
    [scores] = Path().glob("results/*/scores.csv")
    assert plan(extends=str(scores.parent)).inheritance.is_verified
    edit(scores)
    with pytest.raises(Refused, match="was edited"):
        plan(extends=str(scores.parent))
