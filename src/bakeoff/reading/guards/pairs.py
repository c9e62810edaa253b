"""Counting the rows that agree. Codes are whole numbers from -1, which is missing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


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
