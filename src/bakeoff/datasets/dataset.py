"""A table ready for a study, whatever its source."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from bakeoff.outcomes import OUTCOMES, Binary, Multiclass, Outcome, Regression
from bakeoff.reading.schema import Schema
from bakeoff.reading.training import read_training
from bakeoff.reading.upgrade import stored_schema
from bakeoff.reading.user_file import UserFile


@dataclass(frozen=True)
class Truth:
    """What is known of a simulated dataset. No model sees it."""

    scenario: str
    train_rows: int  # the first so many; the others are for testing
    mean: np.ndarray | None  # each row's true response
    predictors: list[str] | None  # those that matter


@dataclass(frozen=True)
class Dataset:
    """Predictors and an outcome, with what the splits must respect."""

    predictors: pd.DataFrame  # factors have dtype category; numbers are floats
    outcome: Outcome
    groups: np.ndarray | None = None  # rows of one group stay on one side of every split
    time: np.ndarray | None = None  # sortable; models train on the past only
    aside: pd.DataFrame | None = None  # no model sees these columns; they form subgroups
    schema: Schema | None = None  # how it was read, if it is a user's table
    truth: Truth | None = None

    @classmethod
    def of_file(cls, file: UserFile) -> Self:
        """Read a user's table, or refuse it."""
        return cls(**read_training(file)._asdict())

    def to_parquet(self) -> bytes:
        """Store the columns by position, so that no name of a user's can collide with ours."""
        table = pd.concat([self.predictors, self.aside], axis="columns")
        factors = table.select_dtypes("category")
        columns: dict[str, Any] = {
            str(position): column.cat.codes.to_numpy() if name in factors else column.to_numpy()
            for position, (name, column) in enumerate(table.items())
        }
        arrays = self.outcome.arrays()
        columns |= {"outcome": arrays.pop("values"), "groups": self.groups, "time": self.time}
        columns |= {f"outcome_{name}": array for name, array in arrays.items()}
        frame = pd.DataFrame({name: each for name, each in columns.items() if each is not None})
        description = {
            "names": list(self.predictors.columns),
            "levels": {name: column.cat.categories.tolist() for name, column in factors.items()},
            "task": self.outcome.task,
            "constants": self.outcome.constants(),
            "about": self.schema.model_dump(mode="json") if self.schema else {},
        }
        if self.aside is not None:
            description["aside"] = list(self.aside.columns)
        if self.truth:
            description["truth"] = vars(self.truth) | {"mean": None}
            if self.truth.mean is not None:
                frame["mean"] = self.truth.mean.tolist()
        frame.attrs = {"dataset": json.dumps(description)}
        return frame.to_parquet(index=False)

    @classmethod
    def from_parquet(cls, path: Path) -> Self:
        """Load what `to_parquet` stored, in this release or an earlier one."""
        frame = pd.read_parquet(path, use_threads=False)
        description = {"aside": [], "constants": {}} | json.loads(frame.attrs["dataset"])
        columns = {}
        for position, name in enumerate(description["names"] + description["aside"]):
            values = frame.pop(str(position)).to_numpy()
            levels = description["levels"].get(name)
            columns[name] = values if levels is None else pd.Categorical.from_codes(values, levels)
        truth = description.get("truth")
        if "mean" in frame:
            truth["mean"] = np.array(frame.pop("mean").tolist())
        arrays = {name.removeprefix("outcome_"): each.to_numpy() for name, each in frame.items()}
        groups = arrays.pop("groups", None)
        time = arrays.pop("time", None)
        kind = OUTCOMES[description["task"]]
        table = pd.DataFrame(columns)
        return cls(
            predictors=table[description["names"]],
            outcome=kind(arrays.pop("outcome"), **arrays, **description["constants"]),
            groups=groups,
            time=time,
            aside=table[description["aside"]] if description["aside"] else None,
            schema=stored_schema(description["about"]) if description["about"] else None,
            truth=Truth(**truth) if truth else None,
        )


def coded_outcome(values: np.ndarray, are_classes: bool = False) -> Outcome:
    """Make an outcome of numbers. Of just two values, the larger is the positive class."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) == 2:
        return Binary((values == distinct[1]).astype(float))
    if are_classes:
        return Multiclass(codes.astype(float), classes=len(distinct))
    return Regression(values.astype(float))
