"""Any table that a user passes, as a pandas frame."""

from collections import Counter
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from narwhals.dependencies import is_into_dataframe
from sklearn.utils import check_array


def column_labels(X: Any) -> list[Any] | None:
    """The column names of a frame of pandas, polars or pyarrow; None for an array."""
    if isinstance(X, pd.DataFrame):
        return X.columns.tolist()
    return nw.from_native(X).columns if is_into_dataframe(X) else None


def array_names(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]


def as_frame(X: Any) -> pd.DataFrame:
    """X with text for column names."""
    given = column_labels(X)
    if given is None:
        array = check_array(X, dtype=None, ensure_all_finite=False)
        if isinstance(X, list) and array.dtype.kind == "U":  # NumPy made text of its numbers too
            array = np.array(X, dtype=object)
        return pd.DataFrame(array, columns=array_names(array.shape[1]))
    if 0 in X.shape:
        raise ValueError(f"X has {X.shape[0]} rows and {X.shape[1]} columns; it needs one of each.")
    names = [str(name) for name in given]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise ValueError(f"Column names must differ, but these repeat: {repeated}.")
    frame = X if isinstance(X, pd.DataFrame) else nw.from_native(X).to_pandas()
    return frame if names == given else frame.set_axis(names, axis=1)


def outcome_names(y: Any, **others: Any) -> dict[str, str | None]:
    """The names that the `target` and any other given part of the outcome bear, if they do."""
    parts = {"target": y} | {role: part for role, part in others.items() if part is not None}
    if isinstance(y, np.ndarray) and y.dtype.names:
        y = pd.DataFrame(y)
    if isinstance(y, pd.DataFrame) and y.shape[1] == 2:  # an event and its time, in either order
        event = 0 if y.iloc[:, 0].isin([0, 1, False, True]).all() else 1
        parts = {"target": y.iloc[:, 1 - event], "event": y.iloc[:, event]}
    names = {role: getattr(part, "name", None) for role, part in parts.items()}
    return {role: name if isinstance(name, str) else None for role, name in names.items()}
