"""The cleaning that every model of a study shares."""

import numpy as np
import pandas as pd

MERGED_LEVEL = "Other"


def clean(predictors: pd.DataFrame, learn_from: pd.DataFrame, rare_share: float) -> pd.DataFrame:
    """Merge rare levels and drop constant columns, judging both by `learn_from` alone."""
    cleaned = {}
    for name, column in predictors.items():
        known = learn_from[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels, recode = _merge_rare_levels(known, rare_share)
            recoded = _recoded(column, levels, recode)
            # A new level must not pass for a blank where blanks, or rare levels, mean something.
            new = recoded.isna() & column.notna()
            if new.any() and (known.hasnans or not rare_share):
                other = _unused_name(levels)
                recoded = recoded.cat.add_categories(other).mask(new, other)
            column = recoded
            known = _recoded(known, levels, recode)
        if known.nunique(dropna=False) > 1:
            cleaned[name] = column
    return pd.DataFrame(cleaned, index=predictors.index)


def _merge_rare_levels(known: pd.Series, rare_share: float) -> tuple[list[str], np.ndarray]:
    """The new levels, and the new code of each old one.

    A lone rare level keeps its name and place. A level that `known` lacks joins the merged level
    or, if there is none, becomes a missing cell.
    """
    counts = known.value_counts(sort=False).to_numpy()
    seen = counts > 0
    rare = seen & (counts / len(known) <= rare_share)
    merging = rare.sum() > 1
    kept = seen & ~rare if merging else seen
    levels = [str(level) for level in known.cat.categories[kept]]
    recode = np.where(kept, np.cumsum(kept) - 1, len(levels) if merging else -1)
    if merging:
        levels.append(_unused_name(levels))
    return levels, recode


def _unused_name(levels: list[str]) -> str:
    name = MERGED_LEVEL
    while name in levels:
        name += " (rare)"
    return name


def _recoded(column: pd.Series, levels: list[str], recode: np.ndarray) -> pd.Series:
    codes = np.append(recode, -1)[column.cat.codes.to_numpy()]  # -1, a missing cell, stays -1
    return pd.Series(pd.Categorical.from_codes(codes, levels), index=column.index)


def retyped(predictors: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    """Exactly these columns as factors, and the others as numbers."""
    unknown = set(factors) - set(predictors.columns)
    if unknown:
        raise ValueError(f"cleaning.factors names no column of the data: {sorted(unknown)}")
    return pd.DataFrame(
        {
            name: column.astype("category" if name in factors else float)
            for name, column in predictors.items()
        }
    )
