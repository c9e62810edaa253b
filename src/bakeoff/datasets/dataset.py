"""A table ready for a study, whatever its source."""

import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.outcomes import OUTCOMES, Binary, Multiclass, Outcome, Regression
from bakeoff.reading.schema import Schema
from bakeoff.reading.upgrade import stored_schema
from bakeoff.reading.user_file import UserFile


@dataclass(frozen=True)
class Dataset:
    predictors: pd.DataFrame  # factors have dtype category; numbers are floats
    outcome: Outcome
    groups: np.ndarray | None = None  # rows of one group stay on one side of every split
    time: np.ndarray | None = None  # sortable; models train on the past only
    about: dict[str, Any] = field(default_factory=dict)  # facts for reports, as JSON
    aside: pd.DataFrame | None = None  # no model sees these columns; they form subgroups
    schema: Schema | None = None  # how it was read, if it is a user's table

    @classmethod
    def of_file(cls, file: UserFile) -> "Dataset":
        from bakeoff.reading.load import load

        return load(file)

    def to_parquet(self) -> bytes:
        table = pd.concat([self.predictors, self.aside], axis="columns")
        factors = table.select_dtypes("category")
        # Stored by position, so that no name of a user's can collide with ours.
        columns: dict[str, Any] = {
            str(position): column.cat.codes.to_numpy() if name in factors else column.to_numpy()
            for position, (name, column) in enumerate(table.items())
        }
        arrays = self.outcome.arrays()
        extras = {"outcome": arrays.pop("values"), "groups": self.groups, "time": self.time}
        extras |= {f"outcome_{name}": array for name, array in arrays.items()}
        frame = pd.DataFrame(columns | {k: v for k, v in extras.items() if v is not None})
        description = {
            "names": list(self.predictors.columns),
            "levels": {name: column.cat.categories.tolist() for name, column in factors.items()},
            "task": self.outcome.task,
            "constants": self.outcome.constants(),
            "about": self.about,
        } | ({} if self.aside is None else {"aside": list(self.aside.columns)})
        frame.attrs = {"dataset": json.dumps(description)}
        buffer = io.BytesIO()
        frame.to_parquet(buffer, index=False)
        return buffer.getvalue()

    @classmethod
    def from_parquet(cls, path: Path) -> "Dataset":
        frame = pd.read_parquet(path, use_threads=False)
        description = json.loads(frame.attrs["dataset"])
        levels, names, aside = description["levels"], description["names"], description.get("aside")
        columns = {
            name: pd.Categorical.from_codes(frame[str(position)], levels[name])
            if name in levels
            else frame[str(position)].to_numpy()
            for position, name in enumerate(names + (aside or []))
        }
        more = {n.removeprefix("outcome_"): c.to_numpy() for n, c in frame.items() if "_" in n}
        more |= description.get("constants", {})
        return cls(
            pd.DataFrame({name: columns[name] for name in names}),
            OUTCOMES[description["task"]](frame["outcome"].to_numpy(), **more),
            frame["groups"].to_numpy() if "groups" in frame else None,
            frame["time"].to_numpy() if "time" in frame else None,
            description["about"],
            aside and pd.DataFrame({name: columns[name] for name in aside}),
            stored_schema(description["about"]) if description["about"] else None,
        )


def coded_outcome(values: np.ndarray, are_classes: bool = False) -> Outcome:
    """Two distinct values make a binary task, in which the larger is the positive class."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) == 2:
        return Binary((values == distinct[1]).astype(float))
    if are_classes:
        return Multiclass(codes.astype(float), classes=len(distinct))
    return Regression(values.astype(float))
