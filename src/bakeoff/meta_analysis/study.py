"""A finished study, as read from its folder or from a file of scores alone."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import pandas as pd

from bakeoff.engine.provenance import Provenance
from bakeoff.errors import Refused
from bakeoff.meta_analysis.statistics.hard import CV_COLUMNS
from bakeoff.meta_analysis.statistics.scores import NUMBERS
from bakeoff.meta_analysis.statistics.uncertainty import score_intervals
from bakeoff.models import KINDS, kind_of
from bakeoff.outcomes import OUTCOMES, Metric
from bakeoff.render.names import model_name
from bakeoff.store import layout
from bakeoff.store.csv_files import read_csv
from bakeoff.store.scores import TEXT, read_scores

CHARACTERISTICS = ["rows", "features", "numeric_features", "categorical_features", "imbalance"]
# What the analysis needs of each table that a study's folder may hold.
COLUMNS: dict[str, dict[str, type]] = {
    layout.DATASETS: {"dataset": str, "task": str, "endpoint": str}
    | dict.fromkeys(CHARACTERISTICS, float),
    layout.DUPLICATES: {"first": str, "second": str, "duplicate": bool}
    | dict.fromkeys(["rows", "rows_matched", "predictors", "predictors_matched"], int),
    layout.STACKS: {"dataset": str, "task": str, "score": float, "transparent_share": float},
    layout.PREDICTIONS: {"dataset": str, "model": str, "repeat": int, "row": int}
    | {"y": float, "score": float},
    layout.INTERVALS: {"task": str, "dataset": str, "model": str, "test_rows": int}
    | {"score": float, "ci_low": float, "ci_high": float},
}


@dataclass(frozen=True)
class Study:
    """A study's scores, and whatever else is known of it. A table that it lacks is None."""

    path: Path  # its folder, or a file of scores
    scores: pd.DataFrame  # with every column of TEXT and NUMBERS, and `transparent`
    origin: Mapping[str, str] = field(default_factory=dict)  # "real", "simulated" or "unknown"
    designed_on: Mapping[str, set[str]] = field(default_factory=dict)  # datasets, by model
    kinds: Mapping[str, str] = field(default_factory=dict)  # of the models whose kind we know
    own_metrics: Mapping[str, list[Metric]] = field(default_factory=dict)  # a user's, by task
    provenance: Provenance | None = None
    datasets: pd.DataFrame | None = None
    duplicates: pd.DataFrame | None = None
    stacks: pd.DataFrame | None = None
    predictions: pd.DataFrame | None = None
    intervals: pd.DataFrame | None = None

    @property
    def name(self) -> str:
        if self.provenance:
            return self.provenance.config.name
        return self.path.resolve().name if self.path.is_dir() else self.path.stem

    @cached_property
    def dataset_names(self) -> set[str]:
        return set(self.scores["dataset"])

    @cached_property
    def baselines(self) -> list[str]:
        """The models that ignore the predictors."""
        return [model for model, kind in self.kinds.items() if not kind_of(kind).USES_PREDICTORS]

    def part(self, simulated: bool) -> Self:
        """The study of only the datasets that its `simulations` drew, or of only the others."""
        is_kept = (self.scores["scenario"] != "") == simulated
        datasets = self.datasets
        if datasets is not None:
            datasets = datasets[~datasets["dataset"].isin(self.scores["dataset"][~is_kept])]
        return replace(self, scores=self.scores[is_kept], datasets=datasets)

    def metrics(self, task: str) -> list[Metric]:
        return [*OUTCOMES[task].metrics, *self.own_metrics.get(task, [])]

    @cached_property
    def labels(self) -> dict[str, str]:
        """What readers call each model. Models that share a label are told apart by their names."""
        labels = {}
        for model, given in self.scores.groupby("model")["label"].max().items():
            printable = "".join(letter if letter.isprintable() else " " for letter in given)
            labels[model] = " ".join(printable.split()) or model_name(model)
        uses = Counter(labels.values())
        return {
            model: label if uses[label] == 1 else f"{label} ({model})"
            for model, label in labels.items()
        }


def read_study(path: Path, spellings: Collection[str] = ()) -> Study:
    """Read a study's folder, or a scores file. `spellings` are models that the caller will name."""
    if not path.is_dir():
        return _of_scores(path, spellings)
    if not (path / layout.SCORES).is_file():
        raise Refused(
            f"{path} has no {layout.SCORES}. Name a finished study's folder, or a scores file."
        )
    provenance = None
    if (path / layout.PROVENANCE).is_file():
        provenance = Provenance.read(path / layout.PROVENANCE)
    study = _of_scores(path / layout.SCORES, spellings, provenance)
    # Each of these files is named as the field that holds it.
    stored = [path / name for name in COLUMNS if (path / name).is_file()]
    tables: dict[str, Any] = {file.stem: read_study_table(file, file.name) for file in stored}
    if "predictions" in tables and "intervals" not in tables:
        tables["intervals"] = score_intervals(study.scores, tables["predictions"])
    return replace(study, path=path, provenance=provenance, **tables)


def read_study_table(path: Path, kind: str) -> pd.DataFrame:
    """Read one of a study's tables. `kind` is the name that the file has in a study's folder."""
    columns = COLUMNS[kind]
    try:
        if kind == layout.PREDICTIONS:
            table = pd.read_parquet(path)
        else:
            table = read_csv(path, [name for name in columns if columns[name] is str])
        return table.astype(columns) if len(table) else table.reindex(columns=list(columns))
    except (OSError, ValueError, KeyError) as error:
        raise Refused(f"{path} cannot be read as a study's {kind}: {error}") from error


def origins(datasets: Collection[str]) -> dict[str, str]:
    """Label each dataset real, simulated or unknown. origins.csv gives the evidence."""
    known = _packaged("origins.csv").set_index("dataset")["origin"]
    return {name: known.get(name, "unknown") for name in datasets}


def development_data(kind: str, source: str | None, revision: int | None) -> set[str]:
    """The datasets on which a revision of one of our own kinds of model was designed.

    Catalogs share some names. Where the `source` or the `revision` is unknown, all of them count.
    """
    known = _packaged("development.csv")
    own = known[known["kind"] == kind]
    if source is not None:
        own = own[own["source"] == source]
    if revision is not None:
        own = own[own["revision"] <= revision]
    return set(own["dataset"])


def _packaged(name: str) -> pd.DataFrame:
    with (files("bakeoff.meta_analysis") / name).open("rb") as file:
        return pd.read_csv(file, comment="#")


def _of_scores(
    path: Path, spellings: Collection[str], provenance: Provenance | None = None
) -> Study:
    config = provenance.config if provenance else None
    scores = read_scores(path, config.models if config else [*KINDS, *spellings])
    own = [metric.name for metric in config.own_metrics()] if config else []
    columns = [*scores, *TEXT, *NUMBERS, *CV_COLUMNS, *own]
    scores = scores.reindex(columns=list(dict.fromkeys(columns)))
    scores[TEXT] = scores[TEXT].astype("str").fillna("")
    kinds = {
        model: config.described(model)[0] if config else model for model in scores["model"].unique()
    }
    kinds = {model: kind for model, kind in kinds.items() if kind in KINDS}
    if "transparent" not in scores:
        transparent = [model for model, kind in kinds.items() if kind_of(kind).TRANSPARENT]
        scores["transparent"] = scores["model"].isin(transparent)
    # A user's file may share its name with a dataset that we know.
    from_files = set(config.files) if config else set()
    source = config.source if config else None
    fitted = provenance.models if provenance else {}
    designed_on = {
        model: development_data(kind, source, fitted.get(model, {}).get("revision")) - from_files
        for model, kind in kinds.items()
    }
    return Study(
        path,
        scores,
        origin=origins(scores["dataset"].unique()) | dict.fromkeys(from_files, "unknown"),
        designed_on=designed_on,
        kinds=kinds,
        own_metrics={task: config.own_metrics(task) for task in OUTCOMES} if config else {},
    )
