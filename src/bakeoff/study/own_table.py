"""The study that `bakeoff compare` runs on one table, and the folder that holds it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from bakeoff.errors import Refused
from bakeoff.study.config import Config, Overlay, UserFile
from bakeoff.study.loading import load_config, merged, variant_of
from bakeoff.study.plan import PLAN_FILE
from bakeoff.study.resources import STUDIES

if TYPE_CHECKING:
    from bakeoff.data.dataset import Dataset

TABLE = "table"  # seeds derive from a dataset's name, so it is never the file's
STUDY, VERDICT, MODEL, REPORT = "compare.yaml", "verdict.json", "model.json", "report.html"
HEADING = "# Written by `bakeoff compare`, and written again by each run into this folder.\n"

MEDIUM_ROWS, LARGE_ROWS = 2_000, 10_000
MOST_SVM_ROWS = 5_000  # its time grows faster than the square of the rows
MOST_PRODUCTS, MOST_PRODUCT_CELLS = 5_000, 50_000_000
COMMON_LEVEL = 0.05  # the SRL pools rarer levels
FEWEST_SCORED_PARTS = 3


def study_for(
    file: UserFile, dataset: Dataset, folder: Path, margin: float, threshold: float
) -> Overlay:
    study = yaml.safe_load((STUDIES / STUDY).read_bytes())
    rows = len(dataset.outcome.values)
    if rows > MEDIUM_ROWS:
        study["splits"]["repeats"] = 2
    if rows > MOST_SVM_ROWS:
        study["models"].remove("svm_rbf")
    if rows > LARGE_ROWS:
        study["splits"] |= {"repeats": 1, "folds": 3}
        study["settings"]["rf"]["trees"] = 150
        study["settings"]["xgb_tuned"]["grid"] |= {"depth": [4, 8], "eta": [0.1]}
    products = _main_terms(dataset) ** 2 // 2
    if products > min(MOST_PRODUCTS, MOST_PRODUCT_CELLS // rows):
        study["settings"]["srl"]["interactions"] = 0
    own = {
        "folder": str(folder),
        "files": {TABLE: file.model_dump(mode="json", exclude_defaults=True)},
        "analysis": {"margin": margin, "verdict": {"threshold": threshold}},
    }
    return merged(study, own)


def _main_terms(dataset: Dataset) -> int:
    return sum(
        1 + (column.value_counts(normalize=True) >= COMMON_LEVEL).sum()
        if column.dtype == "category"
        else 1
        for _, column in dataset.predictors.items()
    )


def checked(study: Overlay, dataset: Dataset) -> Config:
    """The study's config, unless its splits would leave a model nothing to learn or to score."""
    from bakeoff.data.splits import make_split, tuning_folds

    config = variant_of(load_config(), study, STUDY)
    split = make_split(dataset, TABLE, config.seed, config.splits)
    for _, training in split[split["test"] == 0].groupby("repeat"):
        tuning_folds(dataset, training, "", config.seed, config.splits)
    outcomes = split.assign(outcome=dataset.outcome.values[split["row"]])
    varies = outcomes.groupby(["test", "repeat"])["outcome"].nunique() > 1
    if not varies[0].all() or varies[1].sum() < FEWEST_SCORED_PARTS:
        where = "in the earliest rows, or in most later ones" if dataset.time is not None else ""
        raise Refused(
            f"{dataset.about['target']!r} has only one value {where or 'in most test parts'}, "
            "so the models cannot be trained and scored. More rows with other values are needed."
        )
    return config


def check_folder(folder: Path) -> None:
    """Results go to a new or empty folder, or to one that an earlier comparison made."""
    if "{" in str(folder) or "}" in str(folder):
        raise Refused(f"--out: the workflow cannot write to {folder}, whose path has a brace.")
    if folder.exists() and not folder.is_dir():
        raise Refused(f"--out: {folder} is a file. Name a new or empty folder.")
    study = folder / STUDY
    ours = study.is_file() and study.read_bytes().startswith(HEADING.encode())
    if folder.exists() and any(folder.iterdir()) and not ours:
        raise Refused(
            f"--out: {folder} holds files that `bakeoff compare` did not write. "
            "Name a new or empty folder."
        )


def study_text(study: Overlay) -> str:
    return HEADING + yaml.safe_dump(study, allow_unicode=True, sort_keys=False)


def forget_outdated(folder: Path) -> None:
    """Remove the answers to an earlier plan, so that a run that stops midway leaves none."""
    planned = (folder / PLAN_FILE).stat().st_mtime_ns
    for path in (folder / name for name in (VERDICT, MODEL, REPORT, "scores.csv")):
        if path.exists() and path.stat().st_mtime_ns < planned:
            path.unlink()
