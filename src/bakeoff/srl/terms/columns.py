"""The raw predictors: what is learned about each, and how any rows are then encoded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.utils import check_array

# Each column's values: numbers in their original units, or the positions of levels.
Encoded = dict[str, np.ndarray]


def as_frame(X: Any) -> pd.DataFrame:
    """X with text for column names. An array's columns are x0, x1 and so on."""
    if not isinstance(X, pd.DataFrame):
        array = check_array(X, dtype=None, ensure_all_finite=False)
        if isinstance(X, list) and array.dtype.kind == "U":  # NumPy made text of its numbers too
            array = np.array(X, dtype=object)
        return pd.DataFrame(array).add_prefix("x")
    if 0 in X.shape:
        raise ValueError(f"X has {X.shape[0]} rows and {X.shape[1]} columns; it needs one of each.")
    names = [str(name) for name in X.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Column names must differ, but these repeat: {repeated}.")
    return X.set_axis(names, axis=1)


def is_uninformative(values: np.ndarray, n_rows: int, rule: str) -> bool:
    """Whether values have zero variance ("zv"), or nearly ("nzv"): few values, one of them rife."""
    if len(values) == 0 or values.min() == values.max():
        return True
    if rule == "zv":
        return False
    counts = np.sort(np.unique(values, return_counts=True)[1])
    return bool(counts[-1] > 19 * counts[-2] and 10 * len(counts) <= n_rows)


@dataclass(frozen=True)
class Numeric:
    name: str
    is_flag: bool  # 0/1 columns are never centred, scaled or raised to a power
    mean: float
    sd: float
    low: float
    first_decile: float
    typical: float  # the median
    last_decile: float
    high: float
    clipped: bool = False  # whether new values are held within low and high

    def encode(self, cells: pd.Series) -> np.ndarray:
        values = _numbers(cells)
        return np.clip(values, self.low, self.high) if self.clipped else values


@dataclass(frozen=True)
class Factor:
    name: str
    levels: Sequence[str]  # any other level has the position len(levels)
    pooled: bool  # whether some training rows have such another level
    typical: int  # the commonest

    def encode(self, cells: pd.Series) -> np.ndarray:
        codes, found = pd.factorize(cells)
        position = {level: at for at, level in enumerate(self.levels)}
        positions = [position.get(_level_name(level), len(self.levels)) for level in found]
        return np.array([*positions, np.nan])[codes]

    @property
    def labels(self) -> list[str]:
        """The levels, then a name for the pooled ones if there are any."""
        other = "other"
        while other in self.levels:
            other = f"({other})"
        return [*self.levels, other] if self.pooled else list(self.levels)


Column = Numeric | Factor


def learn_columns(frame: pd.DataFrame, rule: str, rare_share: float = 0.05) -> list[Column]:
    """The columns that pass the filter. Levels with a share under `rare_share` are pooled."""
    columns = (
        _learn_factor(cells, rule, rare_share) if _is_factor(cells) else _learn_numeric(cells, rule)
        for _, cells in frame.items()
    )
    return [column for column in columns if column is not None]


def _is_factor(cells: pd.Series) -> bool:
    if cells.dtype.kind in "mMc":
        raise ValueError(f"Column {cells.name!r} has dtype {cells.dtype}. Convert it to numbers.")
    if cells.dtype == object:
        return types.infer_dtype(cells) == "boolean" or any(isinstance(c, str) for c in cells)
    return types.is_bool_dtype(cells) or not types.is_numeric_dtype(cells)


def _numbers(cells: pd.Series) -> np.ndarray:
    try:
        values = cells.to_numpy(dtype=float, na_value=np.nan)
    except ValueError as error:
        raise ValueError(f"Column {cells.name!r} must hold numbers: {error}.") from None
    if np.isinf(values).any():
        raise ValueError(f"Column {cells.name!r} holds infinity. Make those cells finite or NaN.")
    return values


def _level_name(level: Any) -> str:
    """The same for 2 and 2.0, since one missing cell turns a column of integers into floats."""
    whole = isinstance(level, float | np.floating) and level.is_integer()
    return str(int(level) if whole else level)


def _learn_numeric(cells: pd.Series, rule: str) -> Numeric | None:
    values = _numbers(cells)
    values = values[~np.isnan(values)]
    if is_uninformative(values, len(cells), rule):
        return None
    is_flag = bool(((values == 0) | (values == 1)).all())
    mean, sd = (0.0, 1.0) if is_flag else (float(values.mean()), float(values.std(ddof=1)))
    low, first, median, last, high = np.quantile(values, [0, 0.1, 0.5, 0.9, 1]).tolist()
    return Numeric(str(cells.name), is_flag, mean, sd, low, first, median, last, high)


def _learn_factor(cells: pd.Series, rule: str, rare_share: float) -> Factor | None:
    found = cells.cat.categories if cells.dtype == "category" else cells.dropna().unique()
    names = list(dict.fromkeys(map(_level_name, found)))
    names = names if cells.dtype == "category" else sorted(names)
    codes = Factor(str(cells.name), names, False, 0).encode(cells)
    codes = codes[~np.isnan(codes)].astype(int)
    if is_uninformative(codes, len(cells), rule):
        return None
    counts = np.bincount(codes, minlength=len(names))
    common = (counts > 0) & (counts / len(codes) >= rare_share)
    common[counts.argmax()] = True
    others = int(counts[~common].sum())
    levels = [name for name, keep in zip(names, common, strict=True) if keep]
    return Factor(
        str(cells.name), levels, others > 0, int(np.append(counts[common], others).argmax())
    )
