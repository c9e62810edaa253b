"""The study that `bakeoff compare` runs on one table."""

import yaml

from bakeoff.comparison.verdict import FEWEST_PARTS
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import make_split, tuning_folds
from bakeoff.engine.config.config import Config, Overlay
from bakeoff.engine.config.loading import config_of, merged
from bakeoff.engine.resources import COMPARE
from bakeoff.errors import Refused
from bakeoff.models import configured
from bakeoff.models.contract import LONG_TABLE, Shape
from bakeoff.reading.user_file import UserFile

TABLE = "table"  # seeds derive from a dataset's name, so it is never the file's
STUDY, FINAL = "compare.yaml", "final"
HEADING = "# Written by `bakeoff compare`, and written again by each run into this folder.\n"

MEDIUM_TABLE = 2_000


def study_for(
    file: UserFile,
    dataset: Dataset,
    shape: Shape,
    margin: float = 2,
    threshold: float = 0.5,
    metric: str | None = None,
) -> Overlay:
    if metric:
        dataset.outcome.metric_named(metric)  # to refuse it before any fit
    study = yaml.safe_load(COMPARE.read_bytes())
    if len(dataset.outcome) > LONG_TABLE:
        study["splits"] |= {"repeats": 1, "folds": 3}
    elif len(dataset.outcome) > MEDIUM_TABLE:
        study["splits"]["repeats"] = 2
    config, settings, final, notes = config_of([study]), {}, [], []
    for name in config.models:
        model = configured(name, config.settings)
        changes, note = model.for_table(dataset.predictors, shape)
        if why := model.lacks(dataset.outcome):
            changes, note = None, f"{model.LABEL} is not applicable: {why}."
        notes += [note] if note else []
        if changes is not None:
            settings[name] = changes
            final += [name] if model.is_transparent() else []
    own = {
        "files": {TABLE: file.model_dump(mode="json", exclude_defaults=True)},
        "models": list(settings),
        "settings": settings,
        "analysis": {
            "margin": margin,
            "metric": metric,
            "verdict": {"threshold": threshold, "notes": notes},
        },
        "variants": {FINAL: {"models": final}},
    }
    return merged(study, own)


def checked(study: Overlay, dataset: Dataset) -> Config:
    """The study's config, unless its splits would leave a model nothing to learn or to score."""
    config = config_of([study])
    split = make_split(dataset, TABLE, config.seed, config.splits)
    for _, training in split[split["test"] == 0].groupby("repeat"):
        tuning_folds(dataset, training, "", config.seed, config.splits)
    sides = split.groupby(["test", "repeat"])["row"]
    varies = sides.apply(lambda rows: dataset.outcome.take(rows.to_numpy()).varies())
    if not varies[0].all() or varies[1].sum() < FEWEST_PARTS:
        where = "in the earliest rows, or in most later ones" if dataset.time is not None else ""
        raise Refused(
            f"{dataset.about['target']!r} has only one value {where or 'in most test parts'}, "
            "or no event, so the models cannot be trained and scored. More rows with other values "
            "are needed."
        )
    return config


def study_text(study: Overlay) -> str:
    return HEADING + yaml.safe_dump(study, allow_unicode=True, sort_keys=False)
