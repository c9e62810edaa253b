"""Reading the files from which a study's findings follow."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bakeoff.analysis.findings import OPTIONAL_NUMBERS, Findings
from bakeoff.analysis.summaries import CHARACTERISTICS
from bakeoff.data.origins import origins
from bakeoff.data.scores_file import read_scores
from bakeoff.errors import Refused
from bakeoff.models import KINDS, kind_of
from bakeoff.study.outputs import DATASETS, DUPLICATES, SCORES
from bakeoff.study.plan import Plan

DATASET_COLUMNS = dict.fromkeys(["dataset", "task", "endpoint"], str) | dict.fromkeys(
    CHARACTERISTICS, float
)
PAIR_COLUMNS = {"first": str, "second": str, "duplicate": bool} | dict.fromkeys(
    ["rows", "rows_matched", "predictors", "predictors_matched"], int
)


def study_findings(plan: Plan) -> Findings:
    results, settings = plan.config.results, plan.config.analysis
    findings = read_findings(
        results / SCORES,
        settings.reference,
        settings.margin,
        results / DATASETS,
        results / DUPLICATES,
    )
    # A user's file may share its name with a dataset that we know.
    origin = {**findings.origin, **dict.fromkeys(plan.config.files, "unknown")}
    return replace(findings, origin=origin, subsets=settings.subsets)


def read_findings(
    scores_file: Path,
    reference: str,
    margin: float,
    datasets_file: Path | None,
    duplicates_file: Path | None,
) -> Findings:
    """Without the reference, the first transparent model takes its place, or else the first."""
    scores = read_scores(scores_file, OPTIONAL_NUMBERS, [*KINDS, reference])
    kinds = {name: kind_of(name) for name in set(KINDS).intersection(scores["model"])}
    if "transparent" not in scores:
        scores["transparent"] = scores["model"].isin([n for n in kinds if kinds[n].TRANSPARENT])
    if reference not in set(scores["model"]):
        guesses = scores["model"].isin([n for n in kinds if not kinds[n].USES_PREDICTORS])
        readable = scores["model"][scores["transparent"] & ~guesses]
        reference = [*readable, *scores["model"]][0]
    return Findings(
        scores,
        reference,
        margin / 100,
        datasets=_read(datasets_file, DATASET_COLUMNS, DATASETS) if datasets_file else None,
        duplicates=_read(duplicates_file, PAIR_COLUMNS, DUPLICATES) if duplicates_file else None,
        origin=origins(scores["dataset"].unique()),
    )


def _read(path: Path, columns: Mapping[str, type], kind: str) -> pd.DataFrame:
    try:
        return pd.read_csv(
            path, usecols=list(columns), dtype=columns, keep_default_na=False, na_values=[""]
        )
    except (OSError, ValueError) as error:
        raise Refused(f"{path} cannot be read as a study's {kind}: {error}") from error
