"""Paired t intervals over datasets, and what they allow one to say. Conclusions rest on these."""

import numpy as np
import pandas as pd
from scipy import stats

from bakeoff.meta_analysis.statistics.scores import TIE_DECIMALS

TESTS = ["p_different", "p_no_worse", "p_equivalent"]
COLUMNS = [
    *("reference", "model", "datasets", "difference", "se", "ci_low", "ci_high", "verdict"),
    *("wins", "ties", "losses", *TESTS),
]


def compare(means: pd.DataFrame, reference: str, margin: float) -> pd.DataFrame:
    """The reference less each other model, on the datasets where both have a score.

    `means` is datasets by models; `margin` is on its scale. Holm's family is these comparisons.
    """
    rivals = means.columns.drop(reference) if reference in means else []
    differences = {model: (means[reference] - means[model]).dropna() for model in rivals}
    rows = [
        {"reference": reference, "model": model} | paired_test(difference.to_numpy(), margin)
        for model, difference in differences.items()
        if len(difference)
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.assign(**{f"{test}_holm": holm(table[test]) for test in TESTS})


def paired_test(differences: np.ndarray, margin: float) -> dict[str, float | str]:
    n, mean = len(differences), differences.mean()
    rounded = differences.round(TIE_DECIMALS)
    # Differences that are all alike say nothing of their spread; an interval of no width would.
    se = differences.std(ddof=1) / np.sqrt(n) if np.ptp(rounded) > 0 else np.nan
    low, high = mean + np.array([-1, 1]) * stats.t.ppf(0.975, n - 1) * se
    tails = stats.t.sf(np.array([abs(mean), margin + mean, margin - mean]) / se, n - 1)
    return {
        "datasets": n,
        "difference": mean,
        "se": se,
        "ci_low": low,
        "ci_high": high,
        "verdict": verdict(low, high, margin),
        "wins": int(np.sum(rounded > 0)),
        "ties": int(np.sum(rounded == 0)),
        "losses": int(np.sum(rounded < 0)),
        "p_different": 2 * tails[0],
        "p_no_worse": tails[1],
        "p_equivalent": tails[1:].max(),
    }


def deciding(differences: pd.Series, margin: float) -> dict[str, object]:
    """How many datasets change the verdict by being left out, and the most extreme of those."""
    n, centred = len(differences), (differences - differences.mean()).to_numpy()
    if n < 3:
        return {"deciding": 0, "decided_by": "", "verdict_without": ""}
    means = differences.mean() - centred / (n - 1)
    squares = np.sum(centred**2) - centred**2 * n / (n - 1)
    varied = squares > 1e-12 * np.sum(centred**2) + 10.0 ** (-2 * TIE_DECIMALS)
    reach = stats.t.ppf(0.975, n - 2) * np.sqrt(
        np.where(varied, squares, np.nan) / (n - 1) / (n - 2)
    )
    without = np.array([verdict(m - r, m + r, margin) for m, r in zip(means, reach, strict=True)])
    changes = without != paired_test(differences.to_numpy(), margin)["verdict"]
    at = np.argmax(np.where(changes, np.abs(centred), -1))
    name, then = (differences.index[at], str(without[at])) if changes.any() else ("", "")
    return {"deciding": int(changes.sum()), "decided_by": name, "verdict_without": then}


def verdict(low: float, high: float, margin: float) -> str:
    """Equivalence comes first: a difference inside the margin does not matter, even if real."""
    if -margin < low and high < margin:
        return "equivalent"
    if low > 0:
        return "better"
    if high < 0:
        return "worse"
    return "no worse" if low > -margin else "cannot tell"


def holm(p: pd.Series) -> pd.Series:
    """Holm's adjustment over the p-values that are defined.

    statsmodels' version collects garbage at each call, which costs a report seconds.
    """
    rising = p.astype(float).dropna().sort_values()
    return (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1).reindex(p.index)
