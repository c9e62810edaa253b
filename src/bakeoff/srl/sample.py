"""The rows that an estimator fits, given their weights and exposure."""

from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from bakeoff.srl.selection import Fold
from bakeoff.srl.solver.families import Family


def row_amounts(values: Any, n_rows: int, name: str) -> np.ndarray:
    """Check weights or exposures, and return one number for each row."""
    if np.isscalar(values):
        values = np.full(n_rows, values)
    amounts = check_array(values, ensure_2d=False, dtype=float, order="C", input_name=name)
    if amounts.shape != (n_rows,):
        raise ValueError(f"{name} needs one number for each of {n_rows} rows, not {amounts.shape}.")
    if amounts.min() < 0:
        raise ValueError(f"{name} must not be negative, but has {amounts.min():g}.")
    return amounts


def effective_weights(weights: np.ndarray, rounded: bool = True) -> np.ndarray:
    """Scale weights to add up to Kish's effective number of rows, sum(w)**2 / sum(w**2).

    Only their proportions matter. A row of weight 20 counts 20 times in the loss, but it is still
    one observation, and not the evidence of 20. If they are `rounded`, the same weights in another
    unit give a search the very same fit.
    """
    relative = (weights / weights.max()).astype(np.float32 if rounded else float).astype(float)
    return relative * (fsum(relative) / fsum(relative**2))


@dataclass(frozen=True)
class Sample:
    """The given rows that have some weight and some exposure, with their outcomes and folds."""

    given: pd.DataFrame
    rows: np.ndarray  # rising positions in `given`
    frame: pd.DataFrame  # those rows
    family: Family  # with `effective_weights`
    folds: list[Fold]  # positions in `frame`
    groups: np.ndarray | None = None  # a code for the group of each row of `frame`

    @classmethod
    def of(
        cls, given: pd.DataFrame, family: Family, folds: list[Fold], rounded: bool = True
    ) -> "Sample":
        """Leave out the rows that have no mass, and scale the others' weights."""
        weights = family.weights * (family.exposure > 0)
        if (weights == 1).all():
            return cls(given, np.arange(len(given)), given, family, folds)
        if not weights.any():
            raise ValueError("Every row has a weight or an exposure of zero.")
        weights = effective_weights(weights, rounded)
        kept = weights > 0
        position = np.cumsum(kept) - 1
        usable = [
            (position[train[kept[train]]], position[test[kept[test]]])
            for train, test in folds
            if kept[train].any() and kept[test].any()
        ]
        if folds and not usable:
            raise ValueError("No fold has rows of weight above zero to train on and to hold out.")
        rows = np.flatnonzero(kept)
        return cls(given, rows, given.iloc[rows], family.take(rows, weights[rows]), usable)

    @cached_property
    def present(self) -> dict[str, np.ndarray]:
        """For each column, whether each row has a value."""
        return dict(zip(self.frame.columns.tolist(), self.frame.notna().to_numpy().T, strict=True))

    @cached_property
    def unfitted(self) -> np.ndarray:
        """The positions of the given rows that have no mass."""
        return np.flatnonzero(np.bincount(self.rows, minlength=len(self.given)) == 0)
