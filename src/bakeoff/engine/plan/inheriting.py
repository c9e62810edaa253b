"""`extends`: what a study takes over from a finished one, instead of fitting it again."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.engine.config.config import Config
from bakeoff.engine.plan.plan import Fetch, Inheritance, Plan
from bakeoff.engine.provenance import Provenance, finished_study
from bakeoff.errors import Refused
from bakeoff.models import Model, configured
from bakeoff.outcomes import OUTCOMES
from bakeoff.render.text import listing
from bakeoff.store import keys
from bakeoff.store.csv_files import read_csv
from bakeoff.store.files import sha256
from bakeoff.store.layout import PREDICTIONS, PROVENANCE, SCORES
from bakeoff.store.scores import read_scores, rows_of

# Why a fit is made afresh. The first two are said of datasets, and the others of models.
ABSENT = "that study lacks them"
OTHER_SPLIT = "their data or split has another key"
OTHER_SETTINGS = "their settings, cleaning or scoring differ"
OTHER_CODE = "their stored scores are those of another revision of the model"


def inheritance(
    config: Config, splits: list[tuple[Fetch, str]], metrics: dict[str, str]
) -> Inheritance:
    """Find the stored scores whose fit has the key that it would get today.

    `splits` has each dataset with the key of its split, which holds the key of its data.
    `metrics` has a fingerprint of each of the user's metrics.
    """
    assert config.extends
    folder = finished_study(config.extends)
    provenance = Provenance.read(folder / PROVENANCE)
    checksum = _checked(folder, provenance, config)
    scores = _stored_scores(folder, checksum)
    lines = scores.reindex(columns=["dataset", "model", "split", "fit"])
    stored = {(line.dataset, line.model): line for line in lines.itertuples()}
    earlier = {name: _built(name, config) for name in config.models if name not in config.newcomers}
    models: dict[str, list[str]] = {fetch.dataset: [] for fetch, _ in splits}
    afresh: dict[str, set[str]] = {}
    for fetch, split in splits:
        for name, model in earlier.items():
            line = stored.get((fetch.dataset, name))
            if line is None or line.split != split:
                afresh.setdefault(OTHER_SPLIT if line else ABSENT, set()).add(fetch.dataset)
            elif _shaping(config, name) != _shaping(provenance.config, name):
                afresh.setdefault(OTHER_SETTINGS, set()).add(name)
            elif model and Path(line.fit).name != keys.fit_key(
                split, config.cleaning, name, model, fetch.source.task()
            ):
                afresh.setdefault(OTHER_CODE, set()).add(name)
            else:
                models[fetch.dataset].append(name)
    has_further_fits = config.splits.train_rows or config.variants
    whole = set() if has_further_fits else set(earlier).intersection(*models.values())
    to_score = [name for name, code in metrics.items() if provenance.metrics.get(name) != code]
    ours = {metric.name for task in set(scores["task"]) for metric in OUTCOMES[task].metrics}
    to_score += sorted(name for name in ours - set(scores) if name.startswith("test_"))
    return Inheritance(
        folder=folder,
        checksum=checksum,
        is_verified=provenance.scores_sha256 is not None,
        models=models,
        afresh={reason: sorted(names) for reason, names in afresh.items()},
        unavailable=_unavailable({name: earlier[name] for name in earlier if name not in whole}),
        to_score=to_score,
        unscored=_unscored(folder, set().union(*models.values()), to_score),
    )


def stored_predictions(folder: Path, **selection: Any) -> pd.DataFrame:
    """Read a finished study's test predictions, if it has any. `selection` goes to pyarrow."""
    if not (folder / PREDICTIONS).is_file():
        return pd.DataFrame(columns=["dataset", "model"])
    return pd.read_parquet(folder / PREDICTIONS, **selection)


def taken_over(plan: Plan, name: str) -> pd.DataFrame:
    """Read the rows of inherited fits from the extended study's table of this name, if any."""
    taken = plan.inheritance
    if taken is None or not (taken.folder / name).is_file():
        return pd.DataFrame(columns=["dataset", "model"])
    if name == SCORES:
        table = _stored_scores(taken.folder, taken.checksum)
    elif name == PREDICTIONS:
        table = stored_predictions(taken.folder)
    else:
        table = read_csv(taken.folder / name, text=["dataset", "model"])
    fits = [(dataset, model) for dataset, models in taken.models.items() for model in models]
    return rows_of(table, pd.DataFrame(fits, columns=["dataset", "model"]))


def _unavailable(models: dict[str, Model | None]) -> dict[str, str]:
    """Say why each of these models is not installed, if it is not."""
    reasons = {}
    for name, model in models.items():
        try:
            if model:
                model.require_installed()
        except Refused as refusal:
            reasons[name] = str(refusal)
    return reasons


def _unscored(folder: Path, models: set[str], metrics: list[str]) -> str:
    """Say which of the inherited models cannot be given these further metrics."""
    if not metrics:
        return ""
    lacking = models - set(stored_predictions(folder, columns=["model"])["model"].unique())
    if not lacking:
        return ""
    return (
        f"The scores of {listing(sorted(lacking))} stay without {listing(metrics)}, since {folder} "
        f"has no predictions of theirs in {PREDICTIONS}. An installed bakeoff has only those of "
        "pmlb, and a simulation keeps none. To fit a model again, list it under `models`."
    )


def _checked(folder: Path, provenance: Provenance, config: Config) -> str:
    """Return the checksum of the stored scores, unless they cannot be extended."""
    if folder.resolve() == config.results.resolve():
        raise Refused(f"extends: the study would write over {folder}. Give it another `name`.")
    checksum = sha256(folder / SCORES)
    if provenance.scores_sha256 not in (None, checksum):
        raise Refused(
            f"extends: {folder / SCORES} was edited or damaged after that study wrote it. Restore "
            "it, or run that study again, which makes it anew from its fits."
        )
    return checksum


@lru_cache(maxsize=1)
def _stored_scores(folder: Path, checksum: str) -> pd.DataFrame:
    return read_scores(folder / SCORES)


def _built(name: str, config: Config) -> Model | None:
    """Build a model, unless it is someone else's whose code is not here. Its scores then stand."""
    try:
        return configured(name, config.settings)
    except Refused:
        return None


def _shaping(config: Config, model: str) -> Any:
    """List the settings that decide a model's scores on a given split."""
    scoring = config.scoring
    by_labels = model in scoring.auc_from_labels
    return config.described(model), config.cleaning, scoring.cv_r2, scoring.r2_variance, by_labels
