"""Comparisons by rank, which no single dataset can dominate."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from bakeoff.meta_analysis.statistics.paired import holm
from bakeoff.meta_analysis.statistics.scores import TIE_DECIMALS

ALPHA = 0.05
MOST_ENUMERATED = 13  # as in SciPy


@dataclass(frozen=True)
class Ranking:
    models: pd.DataFrame  # model, datasets, mean_rank, best_share; best first
    friedman_p: float
    pairs: pd.DataFrame  # first, second, wins, ties, losses, p, p_holm; `first` ranks better
    cliques: list[list[str]]  # longest runs of neighbours in rank of which no two differ

    def apart_from(self, model: str) -> list[str]:
        """The models that the adjusted tests tell from this one."""
        pairs = self.pairs.loc[self.pairs["p_holm"] < ALPHA, ["first", "second"]].to_numpy()
        return [
            second if first == model else first
            for first, second in pairs
            if model in (first, second)
        ]


def rankable(means: pd.DataFrame) -> pd.DataFrame:
    """Ranks need every model on every dataset. A model with under half of them is left out."""
    return means.loc[:, means.count() >= len(means) / 2].dropna().round(TIE_DECIMALS)


def mean_ranks(means: pd.DataFrame) -> pd.DataFrame:
    """Rank 1 is best. Tied models share their ranks, and share a dataset's first place."""
    complete = rankable(means)
    best = complete.eq(complete.max(axis=1), axis=0)
    table = pd.DataFrame(
        {
            "datasets": complete.count(),
            "mean_rank": complete.rank(axis=1, ascending=False).mean(),
            "best_share": best.div(best.sum(axis=1), axis=0).mean(),
        }
    )
    return table.dropna().sort_values("mean_rank", kind="stable").reset_index(names="model")


def rank(means: pd.DataFrame) -> Ranking | None:
    """Mean ranks with their tests, or None with fewer than two models or two complete datasets."""
    complete = rankable(means)
    if min(complete.shape) < 2:
        return None
    models = mean_ranks(means)
    order = models["model"].tolist()
    pairs = pd.DataFrame(
        {"first": first, "second": second} | _wilcoxon(complete[first] - complete[second])
        for first, second in combinations(order, 2)
    )
    pairs["p_holm"] = holm(pairs["p"])
    testable = len(order) > 2 and (pairs["ties"] < len(complete)).any()
    friedman = stats.friedmanchisquare(*complete.to_numpy().T).pvalue if testable else np.nan
    different = pairs[pairs["p_holm"] < ALPHA]
    return Ranking(models, friedman, pairs, _cliques(order, different))


def _wilcoxon(differences: pd.Series) -> dict[str, float]:
    # Fewer decimals than the scores, or their rounding would break ties among the differences.
    rounded = differences.round(TIE_DECIMALS - 2).to_numpy()
    wins, losses = int(np.sum(rounded > 0)), int(np.sum(rounded < 0))
    few = len(rounded) <= MOST_ENUMERATED or wins + losses == 0
    p = _exact_p(rounded[rounded != 0]) if few else stats.wilcoxon(rounded).pvalue
    return {"wins": wins, "ties": len(rounded) - wins - losses, "losses": losses, "p": p}


def _exact_p(differences: np.ndarray) -> float:
    """Over every choice of signs. With ties, SciPy takes seconds for the same answer."""
    ranks = stats.rankdata(np.abs(differences))
    sums = np.zeros(1)
    for value in ranks:
        sums = np.r_[sums - value, sums + value]
    return float(np.mean(np.abs(sums) >= abs(ranks @ np.sign(differences))))


def _cliques(order: list[str], different: pd.DataFrame) -> list[list[str]]:
    apart = set(zip(different["first"], different["second"], strict=True))
    cliques, reached = [], 0
    for start in range(len(order)):
        end = start + 1
        while end < len(order) and not any((m, order[end]) in apart for m in order[start:end]):
            end += 1
        if end > max(reached, start + 1):
            cliques.append(order[start:end])
            reached = end
    return cliques
