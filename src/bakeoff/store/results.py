"""Reading the tables, splits and fits that a study has stored."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.datasets.dataset import Dataset
from bakeoff.store.csv_files import read_csv
from bakeoff.store.layout import COEFFICIENTS, MODELS, PREDICTIONS, SPLIT, TABLE, TUNING
from bakeoff.store.records import read_record


def read_dataset(folder: Path) -> Dataset:
    read_record(folder)
    return Dataset.from_parquet(folder / TABLE)


def read_split(folder: Path) -> pd.DataFrame:
    read_record(folder)
    return pd.read_csv(folder / SPLIT)


@dataclass(frozen=True)
class StoredFit:
    """One fit's files. Each table has a `repeat` column, and is empty if the fit left none."""

    folder: Path
    record: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> "StoredFit":
        return cls(folder, read_record(folder))

    @property
    def repeats(self) -> list[dict[str, Any]]:
        """For each repeat: status and reason, or run time, chosen settings, equation and so on."""
        return list(self.record["repeats"])

    def predictions(self) -> pd.DataFrame:
        return self._table(PREDICTIONS)

    def tuning(self) -> pd.DataFrame:
        return self._table(TUNING)

    def coefficients(self) -> pd.DataFrame:
        return self._table(COEFFICIENTS)

    def models(self) -> list[dict[str, Any]]:
        """Read a transparent model's JSON, for each repeat that has one."""
        return list(json.loads((self.folder / MODELS).read_bytes()).values())

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self.record["files"]:
            return pd.DataFrame(columns=["repeat"])
        path = self.folder / name
        if name == PREDICTIONS:
            return pd.read_parquet(path, use_threads=False)
        return read_csv(path, text=["term"])
