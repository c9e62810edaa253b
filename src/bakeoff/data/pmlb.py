"""Datasets of the Penn Machine Learning Benchmarks, from a local copy or the pinned commit."""

import gzip
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from bakeoff.data.dataset import Dataset, coded_outcome
from bakeoff.data.pmlb_source import files_of
from bakeoff.errors import Refused

FACTOR_TYPES = {"binary", "categorical", "nominal"}
NUMBER_TYPES = {"continuous", "ordinal"}


def read(folder: Path) -> Dataset:
    """Read the dataset in a folder that is laid out, and named, as in PMLB's repository."""
    table_file, metadata_file = files_of(folder)
    table = _read_table(table_file, str(table_file))
    types = _read_types(metadata_file, str(metadata_file), table.shape[1] - 1)
    outcome = coded_outcome(table.pop("target").to_numpy())
    predictors = {
        name: _factor(column) if kind in FACTOR_TYPES else column.astype(float)
        for (name, column), kind in zip(table.items(), types, strict=True)
    }
    return Dataset(pd.DataFrame(predictors), outcome)


def download(name: str, url: str, cache: Path) -> Path:
    """Fetch a dataset into the cache, unless it is there, and return its folder."""
    import pooch
    import requests

    table_file, metadata_file = files_of(cache / name)
    pooch.get_logger().setLevel("WARNING")
    registry = dict.fromkeys([table_file.name, metadata_file.name])
    base = f"{url}/datasets/{name}/"
    store = pooch.create(cache / name, base, registry=registry, retry_if_failed=2)

    def fetch(file: Path, reader: Callable[[Path, str], Any]) -> None:
        try:
            store.fetch(file.name, downloader=_checked_downloader(reader))
        except requests.RequestException as error:
            raise Refused(f"Could not download {base}{file.name}: {error}") from error

    fetch(table_file, _read_table)
    width = _read_table(table_file, str(table_file)).shape[1] - 1
    fetch(metadata_file, partial(_read_types, width=width))
    return cache / name


def _checked_downloader(reader: Callable[[Path, str], Any]) -> Callable[..., None]:
    """Pooch moves a download into its cache only if the downloader returns."""
    import pooch

    def checked(url: str, temporary: str, store: Any) -> None:
        pooch.HTTPDownloader(timeout=30)(url, temporary, store)
        reader(Path(temporary), url)

    return checked


def _content(path: Path, origin: str) -> bytes:
    content = path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        raise Refused(
            f"{origin} is a Git LFS pointer, not the data. "
            "Run `git lfs pull` in a clone of PMLB, and name that clone in BAKEOFF_PMLB_DIR."
        )
    if content.lstrip().startswith(b"<"):
        raise Refused(f"{origin} is an HTML page, not the data.")
    return content


def _read_table(path: Path, origin: str) -> pd.DataFrame:
    _content(path, origin)
    try:
        table = pd.read_csv(path, sep="\t", compression="gzip")
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError) as error:
        raise Refused(f"{origin} is truncated or damaged: {error}") from error
    if "target" not in table:
        raise Refused(f"{origin} has no column named target.")
    return table.dropna().reset_index(drop=True)


def _read_types(path: Path, origin: str, width: int) -> list[str]:
    """The type of each predictor, in the order of the columns."""
    try:
        features = yaml.safe_load(_content(path, origin))["features"]
        types = [feature["type"] for feature in features if feature["name"] != "target"]
    except (yaml.YAMLError, KeyError, TypeError):
        types = []
    if len(types) != width or not set(types) <= FACTOR_TYPES | NUMBER_TYPES:
        raise Refused(f"{origin} is truncated or damaged: it must give {width} features a type.")
    return types


def _factor(column: pd.Series) -> pd.Categorical:
    values, codes = np.unique(column.to_numpy(), return_inverse=True)
    return pd.Categorical.from_codes(codes, [f"{value:.15g}" for value in values])
