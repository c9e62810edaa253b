"""The Penn Machine Learning Benchmarks: their catalog, and reading one of their datasets."""

import csv
import gzip
import importlib.metadata
import re
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from bakeoff.datasets.dataset import Dataset, coded_outcome
from bakeoff.datasets.design import Selection
from bakeoff.datasets.sources.pmlb_files import files_of
from bakeoff.errors import Refused
from bakeoff.outcomes import Binary

FACTOR_TYPES = {"binary", "categorical", "nominal"}
NUMBER_TYPES = {"continuous", "ordinal"}
# The endpoint and, unless the outcome has two values, the task.
FILED_AS = {"regression": ("numeric", "regression"), "classification": ("binary", "multiclass")}


@dataclass(frozen=True)
class CatalogEntry:
    name: str
    rows: int
    features: int
    numeric_features: int
    imbalance: float
    endpoint: str  # as the catalog files it, which is wrong for two datasets
    task: str  # from the number of distinct outcomes: regression, binary or multiclass


@cache
def catalog() -> dict[str, CatalogEntry]:
    # Found without importing pmlb, which would cost a second.
    table = importlib.metadata.distribution("pmlb").locate_file("pmlb/all_summary_stats.tsv")
    entries = {}
    for line in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
        endpoint, task = FILED_AS[line["task"]]
        entries[line["dataset"]] = CatalogEntry(
            name=line["dataset"],
            rows=int(line["n_instances"]),
            features=int(line["n_features"]),
            numeric_features=int(line["n_continuous_features"]),
            imbalance=float(line["imbalance"]),
            endpoint=endpoint,
            task=Binary.task if float(line["n_classes"]) == 2 else task,
        )
    return entries


def objections(entry: CatalogEntry, criteria: Selection) -> list[str]:
    """List every criterion that the dataset fails."""
    found = []
    cells = entry.rows * entry.features
    if criteria.tasks is not None and entry.task not in criteria.tasks:
        found.append(f"the task is {entry.task}")
    if criteria.rows_below is not None and entry.rows >= criteria.rows_below:
        found.append(f"{entry.rows} rows is not under {criteria.rows_below}")
    if criteria.max_predictors is not None and entry.features > criteria.max_predictors:
        found.append(f"{entry.features} predictors is more than {criteria.max_predictors}")
    if criteria.cells_below is not None and cells >= criteria.cells_below:
        found.append(f"{cells} cells is not under {criteria.cells_below}")
    if criteria.exclude_pattern is not None and re.search(criteria.exclude_pattern, entry.name):
        found.append(f"the name matches {criteria.exclude_pattern}")
    return found


def read(folder: Path, has_classes: bool = False) -> Dataset:
    """Read the dataset in a folder that is laid out, and named, as in PMLB's repository."""
    table_file, metadata_file = files_of(folder)
    try:
        table = pd.read_csv(table_file, sep="\t").dropna().reset_index(drop=True)
        outcome = coded_outcome(table.pop("target").to_numpy(), has_classes)
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError, KeyError) as error:
        raise Refused(f"{table_file} is no table with a column called target: {error}") from error
    types = _read_types(metadata_file, table.shape[1])
    predictors = {
        name: _factor(column) if kind in FACTOR_TYPES else column.astype(float)
        for (name, column), kind in zip(table.items(), types, strict=True)
    }
    return Dataset(pd.DataFrame(predictors), outcome)


def _read_types(path: Path, width: int) -> list[str]:
    """Read the type of each predictor, in the order of the columns."""
    try:
        features = yaml.safe_load(path.read_bytes())["features"]
        types = [feature["type"] for feature in features if feature["name"] != "target"]
    except (yaml.YAMLError, KeyError, TypeError):
        types = []
    if len(types) != width or not set(types) <= FACTOR_TYPES | NUMBER_TYPES:
        raise Refused(f"{path} must give {width} features a type.")
    return types


def _factor(column: pd.Series) -> pd.Categorical:
    values, codes = np.unique(column.to_numpy(), return_inverse=True)
    return pd.Categorical.from_codes(codes, [f"{value:.15g}" for value in values])
