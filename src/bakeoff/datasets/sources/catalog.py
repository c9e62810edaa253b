"""PMLB's catalog, and which of its datasets a study's criteria admit."""

import csv
import importlib.metadata
import re
from dataclasses import dataclass
from functools import cache

from bakeoff.datasets.design import Selection
from bakeoff.outcomes import Binary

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
    """Every criterion that the dataset fails."""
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
