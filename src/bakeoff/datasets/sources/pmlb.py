"""Reading a dataset of the Penn Machine Learning Benchmarks."""

import gzip
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from bakeoff.datasets.dataset import Dataset, coded_outcome
from bakeoff.datasets.sources.pmlb_files import files_of
from bakeoff.errors import Refused

FACTOR_TYPES = {"binary", "categorical", "nominal"}
NUMBER_TYPES = {"continuous", "ordinal"}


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
    """The type of each predictor, in the order of the columns."""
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
