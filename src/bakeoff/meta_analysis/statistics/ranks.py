"""Comparisons by rank, which no single dataset can dominate."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from bakeoff.meta_analysis.statistics.paired import ALPHA, holm
from bakeoff.meta_analysis.statistics.scores import TIE_DECIMALS
from bakeoff.meta_analysis.statistics.views import TaskScores

MOST_PERMUTED = 13  # differences with ties, for which SciPy tries every choice of signs


@dataclass(frozen=True)
class Ranking:
    """The models' mean ranks, and the tests of their differences."""

    models: pd.DataFrame  # model, datasets, mean_rank, best_share; best first
    friedman_p: float
    pairs: pd.DataFrame  # first, second, wins, ties, losses, p, p_holm; `first` ranks better

    def apart_from(self, model: str) -> list[str]:
        """The models that the adjusted tests tell from this one."""
        apart = self.pairs[self.pairs["p_holm"] < ALPHA]
        better = apart.loc[apart["second"] == model, "first"]
        worse = apart.loc[apart["first"] == model, "second"]
        return [*better, *worse]

    def cliques(self) -> list[list[str]]:
        """The longest runs of neighbours in rank of which no two differ."""
        order = list(self.models["model"])
        apart = {model: set(self.apart_from(model)) for model in order}
        cliques = []
        reached = 0
        for start in range(len(order)):
            end = start + 1
            while end < len(order) and apart[order[end]].isdisjoint(order[start:end]):
                end += 1
            if end > max(reached, start + 1):
                cliques.append(order[start:end])
                reached = end
        return cliques


def mean_ranks(scores: TaskScores) -> pd.DataFrame:
    """Rank 1 is best. Tied models share their ranks, and share a dataset's first place."""
    complete = scores.complete
    best = complete.eq(complete.max(axis=1), axis=0)
    table = pd.DataFrame(
        {
            "datasets": complete.count(),
            "mean_rank": complete.rank(axis=1, ascending=False).mean(),
            "best_share": best.div(best.sum(axis=1), axis=0).mean(),
        }
    )
    return table.dropna().sort_values("mean_rank", kind="stable").reset_index(names="model")


def rank(scores: TaskScores) -> Ranking | None:
    """Mean ranks with their tests, or None with fewer than two models or two complete datasets.

    A pair is tested on all the datasets that count for it, whatever other models lack.
    """
    complete = scores.complete
    if min(complete.shape) < 2:
        return None
    models = mean_ranks(scores)
    leads = {model: scores.leads(model) for model in models["model"]}
    pairs = pd.DataFrame(
        {"first": first, "second": second} | _wilcoxon(leads[first][second].dropna())
        for first, second in combinations(models["model"], 2)
    )
    pairs["p_holm"] = holm(pairs["p"])
    friedman_p = np.nan
    if len(models) > 2 and (complete.nunique(axis=1) > 1).any():
        friedman_p = stats.friedmanchisquare(*complete.to_numpy().T).pvalue
    return Ranking(models, friedman_p, pairs)


def _wilcoxon(differences: pd.Series) -> dict[str, float]:
    # Fewer decimals than the scores, or their rounding would break ties among the differences.
    rounded = differences.round(TIE_DECIMALS - 2).to_numpy()
    nonzero = rounded[rounded != 0]
    if len(nonzero) < 2:
        p = 1.0
    elif len(rounded) > MOST_PERMUTED or len(np.unique(np.abs(nonzero))) == len(rounded):
        p = stats.wilcoxon(rounded).pvalue
    else:
        # This is what `wilcoxon` does with few differences and ties, but it ranks only once.
        signed_ranks = np.sign(nonzero) * stats.rankdata(np.abs(nonzero))
        p = stats.permutation_test([signed_ranks], np.sum, permutation_type="samples").pvalue
    return {
        "wins": int(np.sum(rounded > 0)),
        "ties": int(np.sum(rounded == 0)),
        "losses": int(np.sum(rounded < 0)),
        "p": p,
    }
