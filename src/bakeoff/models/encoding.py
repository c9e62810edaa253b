"""Turning a cleaned table into the numbers that black boxes take."""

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
        self.all_levels = all_levels
        self.fill = {
            name: column.mode().iloc[0] if column.dtype == "category" else column.median()
            for name, column in training.items()
        }
        factors = training.select_dtypes("category")
        self.levels = {name: len(column.cat.categories) for name, column in factors.items()}
        numbers = training.drop(columns=factors.columns).fillna(self.fill)
        self.ranked = {name: np.unique(column) for name, column in numbers.items() if ranks}
        self.incomplete = training.columns[training.isna().any()]
        self.width = self(training.head(1)).shape[1]

    def __call__(self, predictors: pd.DataFrame) -> np.ndarray:
        blocks = []
        for name, fill in self.fill.items():
            column = predictors[name].fillna(fill)
            if column.dtype == "category":
                count = self.levels[name]  # a new level has none of the indicators
                first = 0 if self.all_levels and count > 2 else 1
                blocks.append(column.cat.codes.to_numpy()[:, None] == np.arange(first, count))
            elif (known := self.ranked.get(name)) is not None:
                blocks.append(np.interp(column, known, np.arange(len(known))))
            else:
                blocks.append(column.to_numpy())
        blocks.append(predictors[self.incomplete].isna().to_numpy())
        return np.column_stack(blocks).astype(float)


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
