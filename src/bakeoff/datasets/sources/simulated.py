"""Datasets that a user's generator draws, over a grid of scenarios and with replicates."""

import re
from collections.abc import Iterator, Mapping
from itertools import compress, product
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, JsonValue

from bakeoff.datasets.dataset import Dataset, Truth
from bakeoff.datasets.design import Task, TrainRows
from bakeoff.datasets.sources.source import Source
from bakeoff.datasets.splits import derive_seed
from bakeoff.errors import Refused
from bakeoff.invalid_settings import require_known
from bakeoff.options import Name, Options, resolve
from bakeoff.outcomes import OUTCOMES, Binary, Multiclass, Outcome, Regression, Survival

# Part of a dataset's key. Raise it when a seed would give other data, here or in generators.py.
REVISION = 1


class Simulation(Options):
    generator: str
    """The import path of a function `(rows, rng, **parameters)` that returns `X, y, truth`."""
    rows: list[TrainRows] = Field(min_length=1)
    """The numbers of training rows to try."""
    replicates: int = Field(ge=1, le=10_000)
    """How many datasets are drawn for each combination of rows and parameters."""
    parameters: dict[Name, Annotated[list[JsonValue], Field(min_length=1)]] = {}
    """The values to try for each of the generator's further arguments."""
    test_rows: int = Field(5_000, ge=100)
    """How many further rows each dataset has, on which the models are scored."""
    task: Task | None = None
    """The kind of outcome, which is needed only if `y` holds more than two whole numbers."""

    def sources(
        self, name: str, seed: int, code: dict[str, str]
    ) -> Iterator[tuple[str, "SimulatedSource"]]:
        """Name each dataset. Its name and seed do not depend on the rest of the grid."""
        keys = sorted(self.parameters)
        combinations = product(*(self.parameters[key] for key in keys))
        for values, rows in product(combinations, self.rows):
            parameters = dict(zip(keys, values, strict=True))
            place = [*parameters.items(), ("rows", rows)]
            scenario = ", ".join([name, *(f"{key}={value}" for key, value in place)])
            stem = ".".join([name, *(f"{key}-{_in_a_name(value)}" for key, value in place)])
            for replicate in range(1, self.replicates + 1):
                source = SimulatedSource(
                    simulation=self,
                    code=code,
                    scenario=scenario,
                    parameters=parameters,
                    rows=rows,
                    seed=derive_seed(seed, scenario, replicate),
                )
                yield f"{stem}.{replicate}", source


class SimulatedSource(Source):
    kind: Literal["simulation"] = "simulation"
    simulation: Simulation
    code: dict[str, str]  # the checksums of the user's modules that the generator rests on
    scenario: str
    parameters: dict[str, JsonValue]
    rows: int
    seed: int

    def paths(self) -> list[Path]:
        return []

    def checksums(self) -> dict[str, str]:
        return self.code

    def reading(self) -> Any:
        shared = self.simulation.model_dump(include={"generator", "test_rows", "task"})
        return [REVISION, shared, self.parameters, self.rows, self.seed]

    def cells(self) -> int:
        return 20 * self.rows

    def task(self) -> str | None:
        return self.simulation.task

    def load(self) -> Dataset:
        """Draw the training and test rows in one call, so that they share one truth."""
        rows = self.rows + self.simulation.test_rows
        rng = np.random.default_rng(self.seed)
        parameters = self.model_dump()["parameters"]  # a copy, which the generator may change
        try:
            drawn = resolve(self.simulation.generator)(rows, rng, **parameters)
        except (Exception, SystemExit) as error:
            raise self._refusal(f"called with {parameters}, it raised {error!r}.") from error
        try:
            return self._dataset(drawn, rng.permutation(rows))
        except (Refused, ValueError, TypeError) as error:
            raise self._refusal(error) from error

    def check(self) -> None:
        """Refuse a generator that fails, or whose data does not follow from the seed."""
        checksum = self._checksum()
        if checksum != self._checksum():
            raise self._refusal("one seed gave two datasets. Draw every random number from `rng`.")
        if checksum == self.model_copy(update={"seed": self.seed + 1})._checksum():
            raise self._refusal("two seeds gave one dataset. Draw every random number from `rng`.")

    def _checksum(self) -> int:
        """A checksum of the rows, whatever their order."""
        dataset = self.load()
        rows = dataset.predictors.set_index(dataset.outcome.values)
        return pd.util.hash_pandas_object(rows).sum()

    def _dataset(self, drawn: Any, order: np.ndarray) -> Dataset:
        """Shuffle the rows, since a generator may sort them, and the first are trained on."""
        if not isinstance(drawn, tuple) or len(drawn) != 3:
            raise Refused("it must return the three values X, y, truth.")
        x, y, truth = drawn
        if not isinstance(truth, Mapping | None):
            raise Refused("truth must be a dict, which may have `mean` and `predictors`.")
        truth = truth or {}
        require_known("truth", truth, ["mean", "predictors"], "one of its keys")
        table = pd.DataFrame(x)
        predictors = _predictors(table)
        mean: Any = truth.get("mean")
        outcome = _outcome(pd.DataFrame(y), self.task(), np.size(mean) > 2 * len(order))
        if {len(predictors), len(outcome)} != {len(order)}:
            raise Refused(
                f"it was asked for {len(order)} rows, training and test rows together, but X has "
                f"{len(predictors)} and y has {len(outcome)}."
            )
        known = Truth(
            scenario=self.scenario,
            train_rows=self.rows,
            mean=None if mean is None else _mean(mean, outcome)[order],
            predictors=_named(truth.get("predictors"), table.columns, predictors.columns),
        )
        shuffled = predictors.take(order).reset_index(drop=True)
        return Dataset(shuffled, outcome.take(order), truth=known)

    def _refusal(self, cause: object) -> Refused:
        return Refused(f"The generator {self.simulation.generator} ({self.scenario}): {cause}")


def _in_a_name(value: JsonValue) -> str:
    text = str(value)
    return text if re.fullmatch(r"[\w.+-]{1,20}", text) else f"{derive_seed(text):x}"


def _predictors(x: pd.DataFrame) -> pd.DataFrame:
    """The columns of an array are called x0, x1 and so on. Any but numbers are factors."""
    names = [f"x{name}" if isinstance(name, int) else str(name) for name in x.columns]
    table = x.infer_objects().set_axis(names, axis="columns")
    if table.empty or table.columns.has_duplicates:
        raise Refused("X must have at least one column, and no two of one name.")
    numbers = table.select_dtypes("number").columns
    factors = table.columns.drop(numbers)
    table = table.astype(dict.fromkeys(numbers, float) | dict.fromkeys(factors, "str"))
    if np.isinf(table[numbers]).any(axis=None):
        raise Refused("X has infinite values.")
    return table.astype(dict.fromkeys(factors, "category"))


def _outcome(y: pd.DataFrame, task: str | None, has_class_means: bool) -> Outcome:
    if y.isin([np.inf, -np.inf]).any(axis=None) or y.isna().any(axis=None):
        raise Refused("y has missing or infinite values.")
    if set(y.columns) == {"time", "event"}:
        return Survival.of(y)
    if y.shape[1] != 1:
        raise Refused("y must have one value a row or, for survival, the columns time and event.")
    values = y.infer_objects().iloc[:, 0]
    if values.nunique() == 1:
        raise Refused("y has the same value in every row.")
    if task:
        return OUTCOMES[task].of(values)
    if values.nunique() == 2:
        return Binary.of(values)
    if has_class_means or values.dtype.kind not in "iuf":
        return Multiclass.of(values)
    if (values % 1 == 0).all():
        raise Refused("y holds whole numbers, so set `task` to count, multiclass or regression.")
    return Regression.of(values)


def _mean(given: Any, outcome: Outcome) -> np.ndarray:
    mean = np.asarray(given, dtype=float)
    shape = outcome.no_responses().shape
    if mean.shape != shape:
        raise Refused(f"truth['mean'] must have the shape {shape}, and not {mean.shape}.")
    low, high = outcome.bounds
    if not (np.isfinite(mean) & (low <= mean) & (mean <= high)).all():
        raise Refused(
            f"truth['mean'] of a {outcome.label.lower()} outcome must be finite, and lie between "
            f"{low} and {high}."
        )
    return mean


def _named(given: Any, labels: pd.Index, names: pd.Index) -> list[str] | None:
    """Our names of the true predictors, from their labels in X, their positions or a mask."""
    if given is None:
        return None
    chosen = np.array([given] if isinstance(given, str) else list(given))
    if chosen.dtype == bool:
        chosen = np.array(list(compress(labels, chosen)))
    known = dict(enumerate(names)) | dict(zip(labels, names, strict=True))
    true = sorted({known.get(each, str(each)) for each in chosen.tolist()})
    require_known("truth['predictors']", true, names, "a column of X")
    return true
