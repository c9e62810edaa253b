"""Turning a cleaned table into the numbers that black boxes take."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


class MatrixEncoder:
    """Indicators for factors. A missing cell gets the training median or commonest level.

    The paper drops each factor's first level. With `all_levels`, only two-level factors do.
    With `ranks`, a number becomes its rank among the training values, which is all that a tree
    sees of it, and which float32 can hold.
    """

    def __init__(
        self, training: pd.DataFrame, all_levels: bool = False, ranks: bool = False
    ) -> None:
        if training.shape[1] == 0:
            raise ValueError("no predictor varies in the training rows")
        self.fill: dict[str, float] = {}  # a number, or a level's code
        self.indicated: dict[str, np.ndarray] = {}  # a factor's codes; a new level has none of them
        self.ranked: dict[str, np.ndarray] = {}
        self.incomplete: list[str] = []
        self.names: list[str] = []  # of the matrix's columns
        self.sources: list[str] = []  # for each of those, the predictor that it comes from
        for name, column in training.items():
            values = _numbers(column)
            known = values[~np.isnan(values)]
            if isinstance(column.dtype, pd.CategoricalDtype):
                count = len(column.dtype.categories)
                self.fill[name] = int(np.bincount(known.astype(int)).argmax())
                self.indicated[name] = np.arange(0 if all_levels and count > 2 else 1, count)
                levels = column.dtype.categories[self.indicated[name]]
                self.names += [f"{name}={level}" for level in levels]
                self.sources += [name] * len(levels)
            else:
                self.fill[name] = np.median(known)
                self.names.append(name)
                self.sources.append(name)
                if ranks:
                    self.ranked[name] = np.unique(np.nan_to_num(values, nan=self.fill[name]))
            if len(known) < len(values):
                self.incomplete.append(name)
        self.names += [f"missing({name})" for name in self.incomplete]
        self.sources += self.incomplete
        self.width = len(self.names)

    def __call__(self, predictors: pd.DataFrame) -> np.ndarray:
        columns = {name: _numbers(predictors[name]) for name in self.fill}
        blocks = []
        for name, values in columns.items():
            values = np.where(np.isnan(values), self.fill[name], values)
            if name in self.indicated:
                values = values[:, None] == self.indicated[name]
            elif name in self.ranked:
                values = np.interp(values, self.ranked[name], np.arange(len(self.ranked[name])))
            blocks.append(values)
        blocks += [np.isnan(columns[name]) for name in self.incomplete]
        return np.column_stack(blocks).astype(float)

    def predictors_of(self, columns: Iterable[int]) -> list[str]:
        """The predictors that these columns of the matrix come from."""
        used = {self.sources[column] for column in columns}
        return [name for name in self.fill if name in used]


def _numbers(column: pd.Series) -> np.ndarray:
    """A factor's codes, or the numbers themselves; NaN for a missing cell."""
    cells = column.array
    if isinstance(cells, pd.Categorical):
        return np.where(cells.codes < 0, np.nan, cells.codes)
    return column.to_numpy(float)


class Scaler:
    """Centres and scales by the given rows. A constant column is only centred."""

    def __init__(self, values: np.ndarray, active: bool = True) -> None:
        self.mean = values.mean(axis=0) if active else 0.0
        varies = np.ptp(values, axis=0) > 0
        self.sd = np.where(varies, values.std(axis=0, ddof=1), 1.0) if active else 1.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) / self.sd

    def undo(self, values: np.ndarray) -> np.ndarray:
        return values * self.sd + self.mean
