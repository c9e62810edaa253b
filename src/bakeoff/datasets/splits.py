"""Which rows are for testing, and which tuning fold each training row is in.

A split is a frame with the columns `repeat, row, test, fold`. A column `<model>_fold` takes the
place of `fold` for that model.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.design import FEWEST_TRAINING_ROWS, Splits
from bakeoff.errors import Refused

Pair = tuple[np.ndarray, np.ndarray]


def derive_seed(*parts: object) -> int:
    """Derive a seed that is the same in every process, unlike `hash`."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4]) >> 2


def make_split(
    dataset: Dataset, name: str, seed: int, design: Splits, train_rows: int | None = None
) -> pd.DataFrame:
    """Split a dataset. Given `train_rows`, each repeat keeps only so many of its training rows."""
    if design.file is None:
        # With few groups, a repeat can draw the same test rows again, which is no new evidence.
        drawn = {
            test.tobytes(): (train, test) for train, test in _draws(dataset, name, seed, design)
        }
        pairs = enumerate(drawn.values())
        split = pd.concat((_as_frame(repeat, *pair) for repeat, pair in pairs), ignore_index=True)
    else:
        split = read_splits(design.file, name, len(dataset.outcome))
    if train_rows:
        split = _thinned(dataset, split, train_rows, derive_seed(seed, name, "train_rows"))
    folds = pd.Series(pd.NA, index=split.index, dtype="Int64")
    for repeat in split["repeat"].unique():
        rows = split["row"][(split["repeat"] == repeat) & (split["test"] == 0)]
        if len(rows) < FEWEST_TRAINING_ROWS:
            raise Refused(
                f"A split of {name} has {len(rows)} training rows; it needs {FEWEST_TRAINING_ROWS}."
            )
        random = np.random.default_rng(derive_seed(seed, name, int(repeat), "folds"))
        folds[rows.index] = _parts(dataset, rows.to_numpy(), design.folds, random)
    return split if "fold" in split else split.assign(fold=folds)


def tuning_folds(
    dataset: Dataset, training: pd.DataFrame, model: str, seed: int, design: Splits
) -> list[Pair]:
    """Return each fold's two sides as positions within `training`, one repeat's training rows."""
    rows = training["row"].to_numpy()
    if f"{model}_fold" in training:
        parts = training[f"{model}_fold"].to_numpy(int)
    elif design.folds_per_model:
        parts = _parts(dataset, rows, design.folds, np.random.default_rng(seed), quantiles=True)
    else:
        parts = training["fold"].to_numpy(int)
    return _pairs(dataset, rows, parts)


def _draws(dataset: Dataset, name: str, seed: int, design: Splits) -> Iterator[Pair]:
    rows = np.arange(len(dataset.outcome))
    if dataset.truth:
        yield rows[: dataset.truth.train_rows], rows[dataset.truth.train_rows :]
        return
    if design.test_share == 0:
        yield rows, rows[:0]
        return
    large = design.repeat_below_rows is not None and len(rows) >= design.repeat_below_rows
    # Time orders the rows in one way only, so a repeat would be a copy.
    for repeat in range(1 if large or dataset.time is not None else design.repeats):
        random = np.random.default_rng(derive_seed(seed, name, repeat, "test"))
        if design.scheme == "cross_validation":
            yield from _pairs(dataset, rows, _parts(dataset, rows, design.parts, random))
        else:
            held_out = _holdout(dataset, design, random)
            if not held_out.any():
                raise Refused(f"splits.test_share leaves {name} with no test rows.")
            yield _apart(dataset, rows, ~held_out, held_out)


def _holdout(dataset: Dataset, design: Splits, random: np.random.Generator) -> np.ndarray:
    y = dataset.outcome.values
    count = int(design.test_share * len(y) + 1e-9)
    if dataset.time is not None:
        return dataset.time > np.sort(dataset.time)[len(y) - count - 1]
    if dataset.groups is not None:
        groups = np.unique(dataset.groups)
        chosen = random.permutation(groups)[: max(1, round(design.test_share * len(groups)))]
        return np.isin(dataset.groups, chosen)
    order = random.permutation(len(y))
    test = dataset.outcome.sample(order, count) if design.stratify else order[:count]
    return np.isin(np.arange(len(y)), test)


def _thinned(dataset: Dataset, split: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """Keep `size` training rows in each repeat, or no repeat at all if one has none to spare."""
    random = np.random.default_rng(seed)
    dropped: list[int] = []
    for _, rows in split[split["test"] == 0].groupby("repeat")["row"]:
        if len(rows) <= size:
            return split[:0]
        dropped.extend(rows.index[_nested_order(dataset, rows.to_numpy(int), random)[size:]])
    return split.drop(dropped).reset_index(drop=True)


def _nested_order(dataset: Dataset, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Order rows so that the first so many, however many, make a fair training set.

    Groups stay together, and each stratum is spread evenly. In time order the latest come first.
    """
    order = random.permutation(len(rows))
    if dataset.time is not None:
        return order[np.argsort(dataset.time[rows][order], kind="stable")[::-1]]
    group = pd.factorize((rows if dataset.groups is None else dataset.groups[rows])[order])[0]
    strata = pd.Series(dataset.outcome.take(rows[order]).strata()).groupby(group).max()
    alike = strata.groupby(strata)
    place = (alike.cumcount() / alike.transform("size")).to_numpy()
    return order[np.lexsort((group, place[group]))]


def _parts(
    dataset: Dataset,
    rows: np.ndarray,
    count: int,
    random: np.random.Generator,
    quantiles: bool = False,
) -> np.ndarray:
    """Assign each row to a part. In time order there is one more, which is only trained on."""
    y = dataset.outcome.take(rows)
    if dataset.time is not None:
        time = dataset.time[rows]
        return np.searchsorted(np.sort(time), time) * (count + 1) // len(rows)
    if dataset.groups is not None:
        return _grouped_parts(dataset.groups[rows], y.events(), count, random)
    strata = y.strata(by_size=quantiles)
    parts = np.empty(len(y), dtype=int)
    parts[np.lexsort((random.random(len(y)), -strata))] = np.arange(len(y)) % count
    return parts


def _grouped_parts(
    groups: np.ndarray, events: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """Each group joins the part with the fewest events, if it has any, or else the fewest rows."""
    _, group_of = np.unique(groups, return_inverse=True)
    sizes = np.bincount(group_of)
    group_events = np.bincount(group_of, events)
    part_of = np.empty(len(sizes), dtype=int)
    part_rows = np.zeros(count)
    part_events = np.zeros(count)
    for group in np.lexsort((random.random(len(sizes)), group_events == 0)):
        part = np.lexsort((part_rows, part_events * (group_events[group] > 0)))[0]
        part_of[group] = part
        part_rows[part] += sizes[group]
        part_events[part] += group_events[group]
    return part_of[group_of]


def _pairs(dataset: Dataset, rows: np.ndarray, parts: np.ndarray) -> list[Pair]:
    in_time = dataset.time is not None
    pairs = [
        _apart(dataset, rows, parts < part if in_time else parts != part, parts == part)
        for part in np.unique(parts)[1 if in_time else 0 :]
    ]
    if not pairs or any(len(train) == 0 for train, _ in pairs):
        raise Refused(
            "The rows cannot be split: there are too few groups or times, "
            "or every group of the past comes again later."
        )
    return pairs


def _apart(dataset: Dataset, rows: np.ndarray, train: np.ndarray, test: np.ndarray) -> Pair:
    """Return the positions on each side. A group that is tested on is never trained on."""
    if dataset.groups is not None:
        groups = dataset.groups[rows]
        train = train & ~np.isin(groups, groups[test])
    return np.flatnonzero(train), np.flatnonzero(test)


def _as_frame(repeat: int, train: np.ndarray, test: np.ndarray) -> pd.DataFrame:
    rows = np.union1d(train, test)
    return pd.DataFrame({"repeat": repeat, "row": rows, "test": np.isin(rows, test).astype(int)})


def read_splits(path: Path, name: str, n_rows: int) -> pd.DataFrame:
    """Read a user's splits: `dataset,row,test`, and optionally `repeat` and folds."""
    table = _split_file(path)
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


def _split_file(path: Path) -> pd.DataFrame:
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
