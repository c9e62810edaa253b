"""The study that `bakeoff compare` runs on one table, and the folder that holds it."""

import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from bakeoff import srl
from bakeoff.comparison.judging import FEWEST_PARTS
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.sources.source import FileSource
from bakeoff.datasets.splits import make_split, tuning_folds
from bakeoff.engine.config.config import Config, Overlay
from bakeoff.engine.config.loading import config_of, defaults_for, merged
from bakeoff.engine.plan.plan import Fetch, Plan
from bakeoff.engine.resources import COMPARE
from bakeoff.errors import Damaged, Refused
from bakeoff.models import configured
from bakeoff.models.contract import LONG_TABLE, Shape
from bakeoff.reading.columns.labels import spelled, yes_and_no
from bakeoff.reading.matching import find, name_key
from bakeoff.reading.user_file import UserFile
from bakeoff.store import layout
from bakeoff.store.records import read_record, remove_result, write_record
from bakeoff.store.upgrade.folders import SHELF

TABLE = "table"  # seeds derive from a dataset's name, so it is never the file's
FINAL = "final"  # the variant that fits the transparent models to all rows
HEADING = "# Written by `bakeoff compare`, and written again by each run into this folder.\n"
MEDIUM_TABLE = 2_000  # rows
DIRECTIONS = "--increasing or --decreasing"


def fitted_to(shape: Shape, dataset: Dataset) -> Shape:
    """Spell the columns of a wanted equation as the table does, unless it cannot have that one."""
    predictors = dataset.predictors
    monotone = dict(_direction(typed, sign, predictors) for typed, sign in shape.monotone.items())
    if monotone and len(dataset.outcome.class_rows()) > 2:
        raise Refused(
            f"{DIRECTIONS}: several classes have no direction. Choose one with --positive."
        )
    by_key = {name_key(name): name for name in predictors} | {name: name for name in predictors}
    always = [by_key.get(typed) or by_key.get(name_key(typed), typed) for typed in shape.always]
    shape = shape.model_copy(update={"always": list(dict.fromkeys(always)), "monotone": monotone})
    levels = predictors.filter(shape.always).select_dtypes("category").nunique()
    needed = len(shape.always) + (levels - 2).sum()
    if needed > shape.max_terms:
        raise Refused(f"--always needs {needed} terms, but --max-terms is {shape.max_terms}.")
    if shape.always or shape.monotone:
        try:
            srl.SRLPlusRegressor(always=shape.always, monotone=shape.monotone).check(predictors)
        except ValueError as error:
            raise Refused(f"--always, {DIRECTIONS}: {error}") from None
    return shape


def _direction(typed: str, sign: Any, predictors: pd.DataFrame) -> tuple[str, Any]:
    """Read `age` as a column and its sign, and `grade=I<II` as a column and its rising levels."""
    name, _, order = (typed, "", "") if typed in predictors else typed.partition("=")
    name = find(name, predictors.columns, f"{DIRECTIONS}: no predictor")
    if predictors[name].dtype != "category":
        if order:
            raise Refused(f"{DIRECTIONS}: {name!r} holds numbers, so give its name alone.")
        return name, sign
    levels = predictors[name].cat.categories.tolist()
    if order:
        # A level may hold a < itself, as <=20 does.
        written = [each.strip() for each in re.split(r"(?<=[^<\s])\s*<", order)]
        return name, spelled(written, levels)[::sign]
    if by_answer := yes_and_no(levels):
        return name, [by_answer[False], by_answer[True]][::sign]
    example = shlex.quote(f"{name}={'<'.join(levels[:3])}")
    raise Refused(f"{DIRECTIONS}: {name!r} holds labels, so give their order, as in {example}.")


def study_for(
    file: UserFile,
    dataset: Dataset,
    shape: Shape,
    margin: float = 2,
    threshold: float = 0.5,
    metric: str | None = None,
) -> Overlay:
    """Adapt workflow/compare.yaml to this table, and to the equation that the user wants."""
    if metric:
        dataset.outcome.metric_named(metric)  # to refuse it before any fit
    study = yaml.safe_load(COMPARE.read_bytes())
    if len(dataset.outcome) > LONG_TABLE:
        study["splits"] |= {"repeats": 1, "folds": 3}
    elif len(dataset.outcome) > MEDIUM_TABLE:
        study["splits"]["repeats"] = 2
    usual = merged(defaults_for(study), study)["settings"]
    settings = {}
    transparent = []
    notes = []
    for name in study["models"]:
        model = configured(name, usual)
        if reason := model.lacks(dataset.outcome):
            notes.append(f"{model.LABEL} is not applicable: {reason}.")
            continue
        changes, note = model.for_table(dataset.predictors, shape)
        if note:
            notes.append(note)
        if changes is not None:
            settings[name] = changes
            if model.is_transparent():
                transparent.append(name)
    own = {
        "files": {TABLE: file.model_dump(mode="json", exclude_defaults=True)},
        "models": list(settings),
        "settings": settings,
        "analysis": {
            "margin": margin,
            "metric": metric,
            "verdict": {"threshold": threshold, "notes": notes},
        },
        "variants": {FINAL: {"models": transparent}},
    }
    return merged(study, own)


def checked(study: Overlay, dataset: Dataset, *more: Overlay) -> Config:
    """Make the config, unless its splits would leave a model nothing to learn or to score."""
    config = config_of([study, *more])
    split = make_split(dataset, TABLE, config.seed, config.splits)
    for _, training in split[split["test"] == 0].groupby("repeat"):
        tuning_folds(dataset, training, "", config.seed, config.splits)
    sides = split.groupby(["test", "repeat"])["row"]
    varies = sides.apply(lambda rows: dataset.outcome.take(rows.to_numpy()).varies())
    if not varies[0].all() or varies[1].sum() < FEWEST_PARTS:
        in_time = dataset.time is not None
        where = "in the earliest rows, or in most later ones" if in_time else "in most test parts"
        raise Refused(
            f"{config.files[TABLE].target!r} has only one value {where}, or no event, so the "
            "models cannot be trained and scored. More rows with other values are needed."
        )
    return config


def study_text(study: Overlay) -> str:
    return HEADING + yaml.safe_dump(study, allow_unicode=True, sort_keys=False)


def move_table(plan: Plan, path: Path) -> None:
    """Point the plan to a copy of its table. No key changes, since keys follow the content."""
    file = plan.config.files[TABLE].model_copy(update={"path": path})
    plan.fetches[TABLE].source = FileSource(file=file)
    for each in (plan, plan.variants[FINAL]):
        each.config = each.config.model_copy(update={"files": {TABLE: file}})


def check_folder(folder: Path) -> None:
    """Refuse a folder that is neither new, nor empty, nor an earlier comparison's."""
    if folder.exists() and not folder.is_dir():
        raise Refused(f"--out: {folder} is a file. Name a new or empty folder.")
    first = {layout.LOCK, layout.MANIFEST, layout.PLAN, layout.COMPARISON_STUDY, layout.FRAME}
    names = {path.name for path in folder.glob("*")} - {layout.TERMS}
    if names - first and not (folder / "datasets" / TABLE).is_dir():
        raise Refused(
            f"--out: {folder} holds files that `bakeoff compare` did not write. "
            "Name a new or empty folder."
        )


def copy_results(plan: Plan, other: Path) -> None:
    """Take the results that this plan needs from another comparison's folder, if it has them."""
    for job in plan.jobs:
        source = other / job.folder.relative_to(plan.config.results)
        if not job.record.exists():
            with suppress(Damaged):
                record = read_record(source)
                files = {name: (source / name).read_bytes() for name in record["files"]}
                write_record(job.folder, record, files)


def forget_former_table(plan: Plan) -> None:
    """If the folder was last used for another table, remove its rows, splits, fits and logs."""
    folder = plan.config.results
    home = folder / "datasets" / TABLE
    if not _held_another_table(folder, plan.fetches[TABLE]):
        return
    for pattern in (layout.WORK, ".snakemake", f"{SHELF}*"):
        for path in folder.glob(pattern):
            shutil.rmtree(path)
    # The rows go last, so that a run which is killed here leaves the next one a sign to go on.
    planned = {job.folder for job in plan.jobs}
    for pattern in ("fits/*/*/", "splits/*/", "data/*/"):
        for result in set(home.glob(pattern)) - planned:
            remove_result(result)


def _held_another_table(folder: Path, fetch: Fetch) -> bool:
    others = set(fetch.folder.parent.glob("*/")) - {fetch.folder}
    if not others:
        return False
    # An earlier release gave the same file, read with the same options, another key.
    name = layout.COMPARISON_STUDY
    studies = [*folder.glob(name), *folder.glob(f"{SHELF}*/{name}")]  # it may just have been moved
    try:
        earlier = yaml.safe_load(studies[0].read_bytes())["files"][TABLE]
        source = FileSource(file=UserFile(**earlier))
        contents = {tuple(read_record(other)["inputs"].values()) for other in others}
    except (Damaged, OSError, yaml.YAMLError, ValueError, LookupError, TypeError):
        return True
    return contents != {tuple(fetch.inputs.values())} or source.reading() != fetch.source.reading()
