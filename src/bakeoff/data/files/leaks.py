"""The guard against a column that gives the outcome away.

The bars are high on purpose: an honest predictor may well reach an AUC or an R² of 0.98.
"""

import numpy as np
import pandas as pd

MOST_ERRORS = 0.05  # as a share of the smaller class
MOST_CUTOFF_ERRORS = 0.02  # fewer, since the best of many cutoffs is partly luck
LEAST_R2 = 0.995
LEAST_RANK_R2 = 0.998


def leak(column: pd.Series, outcome: pd.Series, task: str) -> str | None:
    """How this one column gives the outcome away, if it does."""
    is_factor = isinstance(column.dtype, pd.CategoricalDtype)
    levels = pd.Series(pd.factorize(column)[0], column.index)  # blank is a level too
    if task == "binary":
        smaller_class = outcome.value_counts().min()
        errors = min(_errors_by_level(levels, outcome), _errors_by_level(column.isna(), outcome))
        allowed = MOST_ERRORS * smaller_class
        if errors > allowed and not is_factor:
            errors, allowed = _errors_by_cutoff(column, outcome), MOST_CUTOFF_ERRORS * smaller_class
        if errors <= allowed:
            return f"alone it tells the class of {len(outcome) - errors:,} of {len(outcome):,} rows"
        return None
    r2 = 1 - np.mean((outcome - _mean_of_others(levels, outcome)) ** 2) / outcome.var(ddof=0)
    if not is_factor and column.count() >= len(column) / 2:
        known = outcome[column.notna()]
        if known.nunique() > 1:
            r2 = max(r2, column.corr(known) ** 2)
            if column.dropna().rank().corr(known.rank()) ** 2 >= LEAST_RANK_R2 > r2:
                return "it puts the rows in the same order as the outcome"
    if r2 >= LEAST_R2:
        return f"alone it explains {r2:.1%} of the outcome's variance"
    if _cuts_into_bands(levels, outcome):
        return "its values are bands of the outcome"
    return None


def _mean_of_others(levels: pd.Series, outcome: pd.Series) -> pd.Series:
    """Each row's outcome as the other rows of its level predict it."""
    by_level = outcome.groupby(levels)
    others = by_level.transform("size") - 1
    return ((by_level.transform("sum") - outcome) / others.where(others > 0)).fillna(outcome.mean())


def _errors_by_level(levels: pd.Series, outcome: pd.Series) -> int:
    return int(((_mean_of_others(levels, outcome) > 0.5) != outcome).sum())


def _errors_by_cutoff(column: pd.Series, outcome: pd.Series) -> int:
    """The errors of the best rule "above or below a cutoff", with blanks as a class apart."""
    by_value = outcome.groupby(column).agg(["sum", "size"]).cumsum()
    events, rows = by_value.iloc[-1]
    high_is_event = by_value["sum"] + (rows - events) - (by_value["size"] - by_value["sum"])
    blank = outcome[column.isna()]
    among_blanks = min(blank.sum(), len(blank) - blank.sum())
    return int(min(high_is_event.min(), (rows - high_is_event).min()) + among_blanks)


def _cuts_into_bands(levels: pd.Series, outcome: pd.Series) -> bool:
    """Whether the levels' outcomes touch but never overlap. A large real effect leaves a gap."""
    if not 2 <= levels.nunique() <= len(levels) / 10:
        return False
    bands = outcome.groupby(levels).agg(["min", "max", "std"]).sort_values("min")
    gaps = bands["min"].to_numpy()[1:] - bands["max"].to_numpy()[:-1]
    return bool(gaps.min() > 0 and np.median(gaps) <= bands["std"].mean() / 2)
