"""The cleaning that every model of a study shares."""

from itertools import compress

import numpy as np
import pandas as pd

MERGED_LEVEL = "Other"


def clean(predictors: pd.DataFrame, learn_from: pd.DataFrame, rare_share: float) -> pd.DataFrame:
    """Merge rare levels and drop constant columns, judging both by `learn_from` alone."""
    cleaned = {}
    for (name, column), (_, known) in zip(predictors.items(), learn_from.items(), strict=True):
        cells = column.array
        if isinstance(cells, pd.Categorical):
            levels, recode = _merge_rare_levels(known.array, rare_share)
            codes = recode[cells.codes]
            values = recode[known.array.codes]
            # A new level must not pass for a blank where blanks, or rare levels, mean something.
            is_new = (codes < 0) & (cells.codes >= 0)
            if is_new.any() and (known.hasnans or not rare_share):
                codes[is_new] = len(levels)
                levels.append(_unused_name(levels))
            cells = pd.Categorical.from_codes(codes, levels)
        else:
            values = known.to_numpy()
        if len(pd.unique(values)) > 1:
            cleaned[name] = cells
    return pd.DataFrame(cleaned, index=predictors.index)


def _merge_rare_levels(known: pd.Categorical, rare_share: float) -> tuple[list[str], np.ndarray]:
    """Return the new levels, and the new code of each old one, and last that of a missing cell.

    A lone rare level keeps its name and place. A level that `known` lacks joins the merged level
    or, if there is none, becomes a missing cell.
    """
    counts = np.bincount(known.codes[known.codes >= 0], minlength=len(known.categories))
    seen = counts > 0
    rare = seen & (counts / len(known) <= rare_share)
    merging = rare.sum() > 1
    kept = seen & ~rare if merging else seen
    levels = [str(level) for level in compress(known.categories.tolist(), kept)]
    recode = np.where(kept, np.cumsum(kept) - 1, len(levels) if merging else -1)
    if merging:
        levels.append(_unused_name(levels))
    return levels, np.append(recode, -1)


def _unused_name(levels: list[str]) -> str:
    name = MERGED_LEVEL
    while name in levels:
        name += " (rare)"
    return name


def retyped(predictors: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    """Make exactly these columns factors, and the others numbers."""
    unknown = set(factors) - set(predictors.columns)
    if unknown:
        raise ValueError(f"cleaning.factors names no column of the data: {sorted(unknown)}")
    return pd.DataFrame(
        {
            name: column.astype("category" if name in factors else float)
            for name, column in predictors.items()
        }
    )
