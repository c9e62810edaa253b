"""Finding datasets that are one table under two names.

Two tables are compared column by column. Rows that agree on every column matched so far form a
group. A further pair of columns matches if, with its levels suitably recoded, nearly every row
still has a twin in the other table. Names, and the order of rows and columns, play no part.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from bakeoff.datasets.dataset import Dataset

# Copies differ a little: one has an ID column, or imputes what the other codes as missing.
MIN_ROWS_MATCHED = 0.9
MIN_PREDICTORS_MATCHED = 0.5
# (share of rows, may levels be recoded). The surest matches go first: they tell the rows apart,
# which makes the looser ones unambiguous.
PASSES = [(1, False), (1, True), (0.99, True), (0.97, True), (MIN_ROWS_MATCHED, True)]
MAX_LEVELS_RECODED = 400
MIN_LEVELS_ROUNDED = 15
COLUMNS = [
    "first",
    "second",
    "rows",
    "rows_matched",
    "predictors",
    "predictors_matched",
    "duplicate",
]


def find_duplicates(datasets: Mapping[str, Dataset]) -> pd.DataFrame:
    """List the evidence on each pair of datasets with the same task and number of rows.

    `rows_matched` rows have a twin with the same outcome and the same values in
    `predictors_matched` of the narrower table's `predictors`.
    """
    evidence = [
        {"first": first, "second": second} | _compare(datasets[first], datasets[second])
        for first, second in combinations(sorted(datasets), 2)
        if datasets[first].outcome.task == datasets[second].outcome.task
        and len(datasets[first].outcome.values) == len(datasets[second].outcome.values)
    ]
    return pd.DataFrame(evidence, columns=COLUMNS)


def _compare(first: Dataset, second: Dataset) -> dict[str, int | bool]:
    (outcome, *ours), (other, *theirs) = sorted(map(_coded, (first, second)), key=len)
    # Two classes of equal size do not show which of ours is which of theirs.
    codings = [other, 1 - other] if other.max() == 1 else [other]
    tries = (_align(outcome, coding, list(ours), list(theirs)) for coding in codings)
    return max(tries, key=lambda found: found["predictors_matched"])


def _align(
    outcome: np.ndarray, other_outcome: np.ndarray, ours: list[np.ndarray], theirs: list[np.ndarray]
) -> dict[str, int | bool]:
    """Match as many columns as possible, starting from the outcome."""
    rows = len(outcome)
    predictors = len(ours)
    twins, groups = _match(np.zeros((2, rows), dtype=int), outcome, other_outcome, recode=True)
    ours.sort(key=np.max, reverse=True)  # taken from the end: few levels are easier to pair
    for share, recode in PASSES if twins >= MIN_ROWS_MATCHED * rows else ():
        while found := _match_any(groups, ours, theirs, share * rows, recode):
            twins, groups = found
    matched = predictors - len(ours)
    # Where rows fall into a few large groups, separate samples nearly agree by chance.
    beyond_chance = twins == rows or len(np.unique(groups[0])) >= rows / 4
    return {
        "rows": rows,
        "rows_matched": twins,
        "predictors": predictors,
        "predictors_matched": matched,
        "duplicate": beyond_chance and matched > MIN_PREDICTORS_MATCHED * predictors,
    }


def _coded(dataset: Dataset) -> list[np.ndarray]:
    """Code the outcome, then each predictor that varies, by the ranks of its distinct values."""
    columns = [dataset.outcome.values, *(column for _, column in dataset.predictors.items())]
    outcome, *codes = (pd.factorize(c, sort=True, use_na_sentinel=False)[0] for c in columns)
    return [outcome, *(column for column in codes if column.max() > 0)]


def _match_any(
    groups: np.ndarray,
    ours: list[np.ndarray],
    theirs: list[np.ndarray],
    needed: float,
    recode: bool,
) -> tuple[int, np.ndarray] | None:
    """Make one pass over our columns, and take those that match out of both lists."""
    found = None
    for i in reversed(range(len(ours))):
        for j in reversed(range(len(theirs))):
            pair = ours[i], theirs[j]
            if _most_twins(*pair) < needed and _most_twins(*_rounded_alike(*pair)) < needed:
                continue
            twins, finer = _match(groups, *pair, recode)
            if twins >= needed:
                del ours[i], theirs[j]
                groups = finer
                found = twins, finer
                break
    return found


def _most_twins(ours: np.ndarray, theirs: np.ndarray) -> int:
    """Bound the number of twins quickly, from the levels' frequencies alone."""
    a, b = (np.sort(np.bincount(column))[::-1] for column in (ours, theirs))
    return int(np.minimum(a[: len(b)], b[: len(a)]).sum())


def _match(
    groups: np.ndarray, ours: np.ndarray, theirs: np.ndarray, recode: bool
) -> tuple[int, np.ndarray]:
    """Split both tables' groups by one more column; count the rows that keep a twin."""
    codings = [_rounded_alike(ours, theirs)]
    # A column of mostly distinct values could be recoded into any other, so it keeps its order.
    if recode and max(ours.max(), theirs.max()) < min(MAX_LEVELS_RECODED, 0.6 * len(ours)):
        codings.append((ours, _recoded(groups, ours, theirs)))
    splits = []
    for coding in codings:
        keys = groups * len(ours) + np.stack(coding)
        finer = np.unique(keys, return_inverse=True)[1].reshape(keys.shape)
        sizes = [np.bincount(side, minlength=finer.max() + 1) for side in finer]
        splits.append((int(np.minimum(*sizes).sum()), finer))
    return max(splits, key=lambda split: split[0])


def _rounded_alike(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge the finer column's neighbouring values, in case the other is a rounded copy."""
    coarse, fine = sorted([ours, theirs], key=np.max)
    if coarse.max() < MIN_LEVELS_ROUNDED:
        return ours, theirs
    sizes = np.bincount(fine)
    merged = np.sort(coarse)[np.cumsum(sizes) - (sizes + 1) // 2][fine]
    return (ours, merged) if coarse is ours else (merged, theirs)


def _recoded(groups: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Put their column in our codes, by the one-to-one pairing of levels that keeps most twins."""
    levels = max(ours.max(), theirs.max()) + 1
    counts = np.zeros((2, groups.max() + 1, levels), dtype=int)
    for side, column in enumerate((ours, theirs)):
        np.add.at(counts[side], (groups[side], column), 1)
    group, level = np.nonzero(counts[1])
    twins = np.zeros((levels, levels), dtype=int)
    np.add.at(twins, level, np.minimum(counts[1, group, level, None], counts[0, group]))
    return linear_sum_assignment(twins, maximize=True)[1][theirs]
