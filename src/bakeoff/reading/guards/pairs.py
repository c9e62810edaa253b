"""Counting the rows that agree. Codes are whole numbers from -1, which is missing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

BEYOND_CHANCE = 10  # times as many rows must agree as would in unrelated columns
LEAST_REDUNDANT = 0.8  # the rank correlation at which one number merely restates another


def row_groups(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Give equal numbers to the rows that agree in all these codes."""
    groups = np.zeros(len(columns[0]), int)
    for codes in columns:
        groups = pd.factorize(groups * (codes.max() + 2) + codes + 1)[0]
        if groups.max() + 1 == len(groups):
            break
    return groups


def equal_pairs(codes: np.ndarray) -> int:
    """Count the pairs of rows that have the same code."""
    sizes = np.bincount(codes + 1)
    return int(sizes @ (sizes - 1)) // 2


def agreement(codes: np.ndarray) -> float:
    """Give the chance that two different rows have the same code."""
    return equal_pairs(codes) / max(len(codes) * (len(codes) - 1) / 2, 1)


def first_rows(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Give the positions of the rows that repeat no earlier row in all these codes."""
    return np.flatnonzero(~pd.Series(row_groups(columns)).duplicated())


def mostly_repeated(sizes: np.ndarray) -> bool:
    """Say whether two rows in three are not alone in their group."""
    return bool(sizes[sizes > 1].sum() >= 2 * sizes[sizes == 1].sum())


def are_planned(sizes: np.ndarray) -> bool:
    """Say whether groups are far more equal than drawn ones, whose variance is their mean size."""
    return bool(sizes.var(ddof=1) < sizes.mean() / 4)


def pairs_within(groups: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Count the pairs that share group and code. `columns` has a row of codes from 0 for each."""
    keys = np.sort(columns * (groups.max() + 1) + groups, axis=1)
    places = np.arange(len(groups))
    is_first = np.diff(keys, axis=1, prepend=-1) != 0
    return np.sum(places - np.maximum.accumulate(places * is_first, axis=1), axis=1)


def restates(ranks: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Say which columns (rows of ranks) merely restate these ranks, as its square does an age."""
    centred = ranks - ranks.mean()
    scale = len(ranks) * ranks.std() * columns.std(axis=1)
    return np.abs(columns @ centred) >= LEAST_REDUNDANT * scale
