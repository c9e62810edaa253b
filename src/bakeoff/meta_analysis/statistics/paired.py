"""Paired t intervals over datasets, and what they allow one to say. Conclusions rest on these.

A study makes many comparisons, and one of ten plain 95% intervals often misses. So a verdict comes
from a simultaneous interval (Bonferroni's): with 95% confidence, all of them hold at once.
"""

import gc
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from bakeoff.meta_analysis.statistics.scores import TIE_DECIMALS

ALPHA = 0.05
TESTS = ["p_different", "p_no_worse", "p_equivalent"]
COLUMNS = [
    *("task", "model", "datasets", "difference", "se", "ci_low", "ci_high"),
    *("simultaneous_low", "simultaneous_high", "verdict", "wins", "ties", "losses", *TESTS),
]


def compare(leads: Mapping[str, pd.DataFrame], margin: float, at_least: int = 1) -> pd.DataFrame:
    """Test the lead over each rival in each task, and adjust for the number of these comparisons.

    Each task's `leads` are datasets by rivals, on the scale of `margin`. The intervals allow for
    `at_least` so many comparisons, so that the verdicts of two views can be set side by side.
    """
    comparisons = max(sum(frame.shape[1] for frame in leads.values()), at_least)
    rows = [
        {"task": task, "model": model} | paired_test(own.dropna().to_numpy(), margin, comparisons)
        for task, frame in leads.items()
        for model, own in frame.items()
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.assign(**{f"{test}_holm": holm(table[test]) for test in TESTS})


def paired_test(differences: np.ndarray, margin: float, comparisons: int) -> dict[str, object]:
    """The intervals, verdict and p-values of one among so many comparisons."""
    n = len(differences)
    mean = differences.mean()
    rounded = differences.round(TIE_DECIMALS)
    # Differences that are all alike say nothing of their spread; an interval of no width would.
    se = differences.std(ddof=1) / np.sqrt(n) if np.ptp(rounded) > 0 else np.nan
    plain, joint = se * stats.t.isf([ALPHA / 2, ALPHA / 2 / comparisons], n - 1)
    tails = stats.t.sf(np.array([abs(mean), margin + mean, margin - mean]) / se, n - 1)
    return {
        "datasets": n,
        "difference": mean,
        "se": se,
        "ci_low": mean - plain,
        "ci_high": mean + plain,
        "simultaneous_low": mean - joint,
        "simultaneous_high": mean + joint,
        "verdict": verdict(mean - joint, mean + joint, margin),
        "wins": int(np.sum(rounded > 0)),
        "ties": int(np.sum(rounded == 0)),
        "losses": int(np.sum(rounded < 0)),
        "p_different": 2 * tails[0],
        "p_no_worse": tails[1],
        "p_equivalent": tails[1:].max(),
    }


def verdict(low: float, high: float, margin: float) -> str:
    """Judge an interval. Equivalence comes first: a real difference inside the margin is moot."""
    if -margin < low and high < margin:
        return "equivalent"
    if low > 0:
        return "better"
    if high < 0:
        return "worse"
    return "no worse" if low > -margin else "cannot tell"


def deciding(differences: pd.Series, margin: float, comparisons: int) -> dict[str, object]:
    """Count the datasets that change the verdict by being left out, and name the most extreme."""
    found: dict[str, object] = {"deciding": 0, "decided_by": "", "verdict_without": ""}
    n = len(differences)
    if n < 3:
        return found
    centred = differences - differences.mean()
    total = np.sum(centred**2)
    means = differences.mean() - centred / (n - 1)
    squares = total - centred**2 * n / (n - 1)
    squares = squares.where(squares > 1e-12 * total + 10.0 ** (-2 * TIE_DECIMALS))
    reach = stats.t.isf(ALPHA / 2 / comparisons, n - 2) * np.sqrt(squares / (n - 1) / (n - 2))
    without = (means - reach).combine(means + reach, lambda low, high: verdict(low, high, margin))
    changes = without != paired_test(differences.to_numpy(), margin, comparisons)["verdict"]
    if not changes.any():
        return found
    name = centred[changes].abs().idxmax()
    return {"deciding": int(changes.sum()), "decided_by": name, "verdict_without": without[name]}


def holm(p: pd.Series) -> pd.Series:
    """Adjust the p-values that are defined by Holm's method."""
    defined = p.astype(float).dropna()
    if len(defined):
        gc.freeze()  # statsmodels collects garbage at each call, which would cost a report seconds
        defined[:] = multipletests(defined, method="holm")[1]
        gc.unfreeze()
    return defined.reindex(p.index)
