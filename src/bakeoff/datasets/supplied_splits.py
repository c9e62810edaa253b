"""Splits that a user supplies: `dataset,row,test`, and optionally `repeat` and folds."""

from pathlib import Path

import pandas as pd

from bakeoff.errors import Refused


def read_splits(path: Path, name: str, n_rows: int) -> pd.DataFrame:
    table = _read(path)
    split = table[table["dataset"] == name]
    if split.empty:
        raise Refused(f"{path} has no rows for the dataset {name}.")
    folds = [column for column in split if column == "fold" or column.endswith("_fold")]
    split = split[["repeat", "row", "test", *folds]]
    try:
        split = split.apply(pd.to_numeric).astype("Int64")
    except (TypeError, ValueError) as error:
        raise Refused(f"{path} must hold whole numbers for {name}: {error}") from error
    training = split[split["test"] == 0]
    faults = {
        "every line needs its repeat, row and test": split.iloc[:, :3].isna().any(axis=None),
        "test must be 0 or 1": not split["test"].isin([0, 1]).all(),
        f"row must count from 0 to {n_rows - 1}": not split["row"].between(0, n_rows - 1).all(),
        "a row stands twice in one repeat": split.duplicated(["repeat", "row"]).any(),
        "a training row has no fold": training[folds].isna().any(axis=None),
    }
    for fault, found in faults.items():
        if found:
            raise Refused(f"{path}, dataset {name}: {fault}.")
    return split.sort_values(["repeat", "row"], ignore_index=True)


def _read(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, dtype=str)
    except (OSError, EOFError, ValueError) as error:
        raise Refused(f"{path} cannot be read as CSV: {error}") from error
    table.columns = table.columns.str.strip()
    if not {"dataset", "row", "test"} <= set(table.columns):
        raise Refused(
            f"{path} needs a comma-separated header with dataset, row and test; "
            f"it has {', '.join(table.columns)}."
        )
    return table if "repeat" in table else table.assign(repeat="0")
