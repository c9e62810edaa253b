"""Reading the files from which a study's findings follow: its folder, or its scores alone."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from bakeoff.engine.config.analysis_options import Analysis
from bakeoff.engine.plan.outputs import (
    DATASETS,
    DUPLICATES,
    PREDICTIONS,
    PROVENANCE,
    SCORES,
    STACKS,
)
from bakeoff.engine.provenance import Provenance, StoredConfig
from bakeoff.errors import Refused
from bakeoff.meta_analysis.development import development_data
from bakeoff.meta_analysis.origins import origins
from bakeoff.meta_analysis.scores_file import read_scores, unguarded
from bakeoff.meta_analysis.statistics.findings import OPTIONAL_NUMBERS, Findings
from bakeoff.meta_analysis.statistics.metrics import column_of
from bakeoff.meta_analysis.statistics.summaries import CHARACTERISTICS
from bakeoff.models import KINDS, kind_of
from bakeoff.render.text import model_name

COLUMNS: dict[str, Mapping[str, type]] = {
    DATASETS: dict.fromkeys(["dataset", "task", "endpoint"], str)
    | dict.fromkeys(CHARACTERISTICS, float),
    DUPLICATES: {"first": str, "second": str, "duplicate": bool}
    | dict.fromkeys(["rows", "rows_matched", "predictors", "predictors_matched"], int),
    STACKS: {"dataset": str, "task": str, "score": float, "transparent_share": float},
    PREDICTIONS: {"dataset": str, "model": str, "repeat": int, "row": int, "y": float}
    | {"score": float},
}


@dataclass(frozen=True)
class StoredStudy:
    path: Path  # its folder, or a file of scores
    findings: Findings
    provenance: Provenance | None = None

    @property
    def name(self) -> str:
        if self.provenance:
            return self.provenance.config.name
        return self.path.resolve().name if self.path.is_dir() else self.path.stem


def read_study(path: Path, spellings: Collection[str] = ()) -> StoredStudy:
    """With whatever else its folder has. `spellings` are models that the caller will name."""
    if not path.is_dir():
        return StoredStudy(path, _findings(path, spellings))
    if not (path / SCORES).is_file():
        raise Refused(f"{path} has no {SCORES}. Name a finished study's folder, or a scores file.")
    provenance = Provenance.read(path / PROVENANCE) if (path / PROVENANCE).is_file() else None
    tables = {
        name: read_study_table(path / name, name) for name in COLUMNS if (path / name).is_file()
    }
    findings = replace(
        _findings(path / SCORES, spellings, provenance.config if provenance else None),
        datasets=tables.get(DATASETS),
        duplicates=tables.get(DUPLICATES),
        stacks=tables.get(STACKS),
        predictions=tables.get(PREDICTIONS),
    )
    return StoredStudy(path, findings, provenance)


def read_findings(
    scores_file: Path,
    reference: str,
    margin: float,
    datasets_file: Path | None = None,
    duplicates_file: Path | None = None,
) -> Findings:
    """Of scores alone. `margin` is in points."""
    findings = with_files(_findings(scores_file, [reference]), datasets_file, duplicates_file)
    return as_asked(findings, Analysis(reference=reference, margin=margin))


def with_files(findings: Findings, datasets: Path | None, duplicates: Path | None) -> Findings:
    return replace(
        findings,
        datasets=read_study_table(datasets, DATASETS) if datasets else findings.datasets,
        duplicates=read_study_table(duplicates, DUPLICATES) if duplicates else findings.duplicates,
    )


def as_asked(findings: Findings, asked: Analysis) -> Findings:
    """Without the reference, the first transparent model takes its place, or else the first."""
    scores, reference = findings.scores, asked.reference
    if reference not in set(scores["model"]):
        readable = scores["model"][scores["transparent"] & ~scores["model"].isin(findings.guesses)]
        reference = [*readable, *scores["model"]][0]
    designed_on = dict(findings.designed_on)
    for model, names in asked.development.items():
        designed_on[model] = {*designed_on.get(model, ()), *names}
    return replace(
        findings,
        reference=reference,
        margin=asked.margin / 100,
        metric=asked.metric and column_of(asked.metric, "analysis.metric"),
        subsets=asked.subsets,
        designed_on=designed_on,
        declared=asked.development,
        labels=labels_of(scores),
    )


def labels_of(scores: pd.DataFrame) -> dict[str, str]:
    """What readers call each model. Models that share a label are told apart by their names."""
    given = scores.reindex(columns=["model", "label"]).fillna("").groupby("model")["label"].max()
    printable = given.map(lambda text: "".join(c if c.isprintable() else " " for c in text))
    labels = {str(m): " ".join(t.split()) or model_name(str(m)) for m, t in printable.items()}
    uses = Counter(labels.values())
    return {m: text if uses[text] == 1 else f"{text} ({m})" for m, text in labels.items()}


def _findings(
    path: Path, spellings: Collection[str], design: StoredConfig | None = None
) -> Findings:
    """`as_asked` then gives it a reference and a margin."""
    scores = read_scores(path, OPTIONAL_NUMBERS, design.models if design else [*KINDS, *spellings])
    named = {m: design.described(m)[0] if design else m for m in scores["model"].unique()}
    kinds = {model: kind_of(kind) for model, kind in named.items() if kind in KINDS}
    if "transparent" not in scores:
        scores["transparent"] = scores["model"].isin([m for m in kinds if kinds[m].TRANSPARENT])
    # A user's file may share its name with a dataset that we know.
    own, source = (set(design.files), design.source) if design else (set(), None)
    return Findings(
        scores,
        reference="",
        margin=0,
        origin=origins(scores["dataset"].unique()) | dict.fromkeys(own, "unknown"),
        designed_on={model: development_data(named[model], source) - own for model in kinds},
        guesses=[model for model in kinds if not kinds[model].USES_PREDICTORS],
    )


def read_study_table(path: Path, kind: str) -> pd.DataFrame:
    """`kind` is the name that the file has in a study's folder."""
    columns = COLUMNS[kind]
    try:
        if kind == PREDICTIONS:
            table = pd.read_parquet(path)
            return table.astype(columns) if len(table) else table.reindex(columns=list(columns))
        table = pd.read_csv(path, dtype=columns, keep_default_na=False, na_values=[""])
        names = [name for name, held in columns.items() if held is str]
        return table.astype(columns).assign(**{name: unguarded(table[name]) for name in names})
    except (OSError, ValueError, KeyError) as error:
        raise Refused(f"{path} cannot be read as a study's {kind}: {error}") from error
