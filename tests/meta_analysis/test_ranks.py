import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from bakeoff.meta_analysis.statistics.ranks import mean_ranks, rank
from bakeoff.meta_analysis.statistics.views import TaskScores, View


def task(means):
    """One split for each dataset."""
    index = pd.MultiIndex.from_product([means.index, [0]], names=["dataset", "repeat"])
    return TaskScores(means.set_axis(index), View(means.index))


def test_the_tests_agree_with_scipy_and_the_bars_with_the_tests():
    whole = np.random.default_rng(2).normal([80, 80, 70, 70], 4, (30, 4)).round()
    whole[:, [1, 3]] = np.roll(whole[:, [0, 2]], 1, axis=0)  # b is as good as a, and d as c
    counts = pd.DataFrame(whole, columns=list("abcd"))
    ranking = rank(task(counts / 100))  # differences that tie in whole numbers must tie here too
    assert ranking.friedman_p == pytest.approx(
        stats.friedmanchisquare(*whole.T).pvalue, abs=0, rel=1e-9
    )
    peer = [
        stats.wilcoxon(counts[p.first], counts[p.second]).pvalue for p in ranking.pairs.itertuples()
    ]
    assert ranking.pairs["p"].tolist() == pytest.approx(peer)
    assert ranking.pairs["p_holm"].tolist() == pytest.approx(multipletests(peer, method="holm")[1])
    assert [sorted(clique) for clique in ranking.cliques()] == [["a", "b"], ["c", "d"]]
    assert sorted(ranking.apart_from("c")) == ["a", "b"]


@pytest.mark.parametrize("differences", [[1, 2, 3, 4], [0, 1, -1, 2, 2, 3, 5], [1, -1]])
def test_few_datasets_get_scipys_exact_p(differences):
    ranking = rank(task(pd.DataFrame({"a": differences, "b": 0})))
    assert ranking.pairs["p"].item() == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_ties_share_ranks_and_first_places():
    means = pd.DataFrame({"a": [0.1 + 0.2, 0.9], "b": [0.3, 0.5], "c": [0.1, 0.7]})
    table = mean_ranks(task(means))
    assert table["mean_rank"].tolist() == [1.25, 2.25, 2.5]
    assert table["best_share"].tolist() == [0.75, 0.25, 0]


def test_a_model_that_mostly_failed_does_not_take_the_datasets_with_it():
    means = pd.DataFrame({"a": [3, 3, 3], "b": [2, 2, None], "c": [9, None, None]}, dtype=float)
    assert mean_ranks(task(means))[["model", "datasets"]].to_numpy().tolist() == [
        ["a", 2],
        ["b", 2],
    ]


def test_identical_models_are_one_clique():
    ranking = rank(task(pd.DataFrame(1.0, index=range(5), columns=list("abc"))))
    assert ranking.cliques() == [["a", "b", "c"]]
    assert np.isnan(ranking.friedman_p)
