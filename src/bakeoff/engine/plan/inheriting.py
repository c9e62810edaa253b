"""`extends`: what a study takes over from a finished one, instead of fitting it again."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.engine.config.config import Config, Overlay
from bakeoff.engine.plan.outputs import PREDICTIONS, PROVENANCE, SCORES
from bakeoff.engine.plan.plan import Inheritance, Plan
from bakeoff.engine.provenance import Provenance
from bakeoff.engine.resources import REFERENCE, shipped_studies
from bakeoff.errors import Refused
from bakeoff.invalid_settings import nearest
from bakeoff.models import kind_and_settings
from bakeoff.store.csv_files import read_csv
from bakeoff.store.files import sha256
from bakeoff.store.results import read_lines
from bakeoff.store.scores import rows_of


def folder_of(extends: str) -> Path:
    """A shipped study's name wins over a folder's, which can be written ./pmlb."""
    is_shipped = extends in shipped_studies()
    folder = REFERENCE / extends if is_shipped else Path(extends)
    if is_shipped and not folder.is_dir():
        raise Refused(
            f"extends: {extends} ships with no scores. Run it, and extend results/{extends}."
        )
    if not folder.is_dir():
        hint = nearest(extends, [path.name for path in REFERENCE.iterdir()])
        raise Refused(f"extends: '{extends}' is neither a folder nor a shipped study. {hint}")
    for name in (SCORES, PROVENANCE):
        if not (folder / name).is_file():
            raise Refused(f"extends: {folder} has no {name}. Run that study to its end first.")
    return folder


def stored_config(folder: Path) -> Overlay:
    """A finished study's config, with its paths as seen from our working folder."""
    config = Provenance.read(folder / PROVENANCE).config.model_dump(mode="json")
    then = config.get("folder") or Path("results", config["name"])
    for values, key in [
        (config["splits"], "file"),
        *((f, "path") for f in config["files"].values()),
    ]:
        if values[key]:
            # They start at the folder in which it ran, from which the results may have moved.
            beside = os.path.relpath(folder / os.path.relpath(values[key], then))
            values[key] = beside if Path(beside).exists() else values[key]
    return config


def inheritance(config: Config, base: Config, splits: dict[str, str]) -> Inheritance:
    """`splits` has the key of each dataset's split, which holds the key of its data."""
    assert config.extends
    folder = folder_of(config.extends)
    if folder.resolve() == config.results.resolve():
        raise Refused(f"extends: the study would write over {folder}. Give it another `name`.")
    checksum = sha256(folder / SCORES)
    stored = _stored_lines(folder, checksum).reindex(columns=["dataset", "model", "split"])
    stored_split = {(dataset, model): split for dataset, model, split in stored.to_numpy()}
    wanted = [model for model in config.models if model not in config.newcomers]
    alike = [model for model in wanted if _shaping(config, model) == _shaping(base, model)]
    models = {
        dataset: [model for model in alike if stored_split.get((dataset, model)) == split]
        for dataset, split in splits.items()
    }
    short, known = [name for name in splits if models[name] != alike], set(stored["dataset"])
    afresh = {
        "their settings, cleaning or scoring differ": [m for m in wanted if m not in alike],
        "their data or split has another key": [name for name in short if name in known],
        "that study lacks them": [name for name in short if name not in known],
    }
    afresh = {why: names for why, names in afresh.items() if names}
    return Inheritance(folder=folder, checksum=checksum, models=models, afresh=afresh)


def inherited_lines(taken: Inheritance, dataset: str) -> pd.DataFrame:
    stored = _stored_lines(taken.folder, taken.checksum)
    return stored[(stored["dataset"] == dataset) & stored["model"].isin(taken.models[dataset])]


def inherited_predictions(taken: Inheritance) -> pd.DataFrame:
    """Empty if that study passed none on."""
    if not (taken.folder / PREDICTIONS).is_file():
        return pd.DataFrame()
    fits = [(dataset, model) for dataset, models in taken.models.items() for model in models]
    stored = pd.read_parquet(taken.folder / PREDICTIONS)
    return stored[stored.set_index(["dataset", "model"]).index.isin(fits)]


def taken_over(plan: Plan, name: str) -> pd.DataFrame:
    """Read the rows that belong to inherited fits from a table of the extended study."""
    taken = plan.inheritance
    if taken is None or not (taken.folder / name).is_file():
        return pd.DataFrame(columns=["dataset", "model"])
    path = taken.folder / name
    table = pd.read_parquet(path) if name == PREDICTIONS else read_csv(path, ["dataset", "model"])
    fits = [(dataset, model) for dataset, models in taken.models.items() for model in models]
    return rows_of(table, pd.DataFrame(fits, columns=["dataset", "model"]))


def inherited_provenance(taken: Inheritance) -> dict[str, Any]:
    """By model."""
    stored, models = Provenance.read(taken.folder / PROVENANCE), set().union(*taken.models.values())
    return {name: facts for name, facts in stored.models.items() if name in models}


def in_words(taken: Inheritance, extends: str | None) -> str:
    lines = [f"The scores of {sum(map(len, taken.models.values()))} fits come from {extends}."]
    lines += [f"Fitted afresh, since {why}: {', '.join(x)}." for why, x in taken.afresh.items()]
    return "\n".join(lines)


@lru_cache(maxsize=1)
def _stored_lines(folder: Path, checksum: str) -> pd.DataFrame:
    return read_lines(folder / SCORES)


def _shaping(config: Config, model: str) -> Any:
    """All that decides a model's scores on a given split."""
    (kind, settings), scoring = kind_and_settings(model, config.settings), config.scoring
    by_labels = model in scoring.auc_from_labels
    scored = scoring.cv_r2, scoring.r2_variance, by_labels
    return kind, settings | {"label": None}, config.cleaning, scored
