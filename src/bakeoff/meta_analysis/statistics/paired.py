"""Paired t intervals over datasets, and what they allow one to say. Conclusions rest on these.

A study makes many comparisons, and one of ten plain 95% intervals often misses. So a verdict comes
from a simultaneous interval (Bonferroni's): with 95% confidence, all of them hold at once.
Real differences are skewed, and a t interval then excludes a true 0 too often. So "better" and
"worse" also need a t test that is corrected for skewness, unless every dataset agrees.
"""

import gc
from collections.abc import Mapping
from typing import Any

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


def paired_test(differences: np.ndarray, margin: float, comparisons: int) -> dict[str, Any]:
    """The intervals, verdict and p-values of one among so many comparisons."""
    n = len(differences)
    mean = differences.mean()
    rounded = differences.round(TIE_DECIMALS)
    # Differences that are all alike say nothing of their spread; an interval of no width would.
    se = differences.std(ddof=1) / np.sqrt(n) if np.ptp(rounded) > 0 else np.nan
    plain, joint = stats.t.isf([ALPHA / 2, ALPHA / 2 / comparisons], n - 1)
    tails = stats.t.sf(np.array([abs(mean), margin + mean, margin - mean]) / se, n - 1)
    # On a few datasets the correction is erratic, and could deny a large lead on all of them.
    is_unanimous = abs(np.sign(rounded).sum()) == n
    differs = abs(mean) > joint * se and (is_unanimous or abs(corrected_t(differences)) > joint)
    return {
        "datasets": n,
        "difference": mean,
        "se": se,
        "ci_low": mean - plain * se,
        "ci_high": mean + plain * se,
        "simultaneous_low": mean - joint * se,
        "simultaneous_high": mean + joint * se,
        "verdict": verdict(mean - joint * se, mean + joint * se, margin, differs),
        "wins": int(np.sum(rounded > 0)),
        "ties": int(np.sum(rounded == 0)),
        "losses": int(np.sum(rounded < 0)),
        "p_different": 2 * tails[0],
        "p_no_worse": tails[1],
        "p_equivalent": tails[1:].max(),
    }


def corrected_t(differences: np.ndarray) -> float:
    """The t statistic after Hall's transformation, which removes the main effect of skewness."""
    n = len(differences)
    effect = differences.mean() / differences.std(ddof=1)
    skew = stats.skew(differences)
    return np.sqrt(n) * (effect + skew * effect**2 / 3 + skew**2 * effect**3 / 27 + skew / (6 * n))


def verdict(low: float, high: float, margin: float, differs: bool = True) -> str:
    """Judge an interval. Equivalence comes first: a real difference inside the margin is moot."""
    if -margin < low and high < margin:
        return "equivalent"
    if differs and low > 0:
        return "better"
    if differs and high < 0:
        return "worse"
    return "no worse" if low > -margin else "cannot tell"


def deciding(differences: pd.Series, margin: float, comparisons: int) -> dict[str, object]:
    """Count the datasets that change the verdict by being left out, and name the most extreme."""
    values = differences.to_numpy()
    whole = paired_test(values, margin, comparisons)["verdict"]
    changed = {}
    if len(values) > 2:
        for position, name in enumerate(differences.index):
            without = paired_test(np.delete(values, position), margin, comparisons)["verdict"]
            if without != whole:
                changed[name] = without
    distance = (differences - differences.mean()).abs()
    name = max(changed, key=distance.get, default="")
    return {"deciding": len(changed), "decided_by": name, "verdict_without": changed.get(name, "")}


def holm(p: pd.Series) -> pd.Series:
    """Adjust the p-values that are defined by Holm's method."""
    defined = p.astype(float).dropna()
    if len(defined):
        gc.freeze()  # statsmodels collects garbage at each call, which would cost a report seconds
        defined[:] = multipletests(defined, method="holm")[1]
        gc.unfreeze()
    return defined.reindex(p.index)
