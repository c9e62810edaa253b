import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import ttost_paired

from bakeoff.meta_analysis.statistics.paired import TESTS, compare, deciding, paired_test, verdict
from bakeoff.meta_analysis.statistics.scores import dataset_means


def test_it_agrees_with_scipy_and_statsmodels():
    noise = np.random.default_rng(0).normal([0, 0.01, -0.03, 0], [0.01, 0.01, 0.05, 0.03], (25, 4))
    means = pd.DataFrame(0.7 + noise, columns=list("abcd"))
    means.loc[3, "c"] = np.nan
    table = compare({"binary": means[list("bcd")].rsub(means["a"], axis=0)}, 0.02)
    assert table["datasets"].tolist() == [25, 24, 25]
    for row in table.itertuples():
        ours, theirs = means[["a", row.model]].dropna().to_numpy().T
        peer = stats.ttest_rel(ours, theirs)
        assert (row.ci_low, row.ci_high) == pytest.approx(peer.confidence_interval())
        joint = peer.confidence_interval(1 - 0.05 / 3)
        assert (row.simultaneous_low, row.simultaneous_high) == pytest.approx(joint)
        equivalent, (_, no_worse, _), _ = ttost_paired(ours, theirs, -0.02, 0.02)
        assert [getattr(row, test) for test in TESTS] == pytest.approx(
            [peer.pvalue, no_worse, equivalent]
        )
        assert (row.wins, row.ties, row.losses) == (sum(ours > theirs), 0, sum(ours < theirs))
    for test in TESTS:
        peer = multipletests(table[test], method="holm")[1]
        assert table[f"{test}_holm"].tolist() == pytest.approx(peer)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.5, 3, "better"),
        (-3, -0.5, "worse"),
        (-1, 1, "equivalent"),
        (-1.9, -0.1, "equivalent"),
        (-1, 3, "no worse"),
        (-3, 1, "cannot tell"),
        (-2, 1, "cannot tell"),
    ],
)
def test_verdicts(low, high, expected):
    assert verdict(low, high, 2) == expected


@pytest.mark.parametrize("datasets", [1, 3])
def test_no_spread_gives_no_verdict(datasets):
    (row,) = compare({"binary": pd.DataFrame({"b": [0.0] * datasets})}, 0.02).itertuples()
    assert (row.verdict, row.ties) == ("cannot tell", datasets)


def test_the_deciding_datasets_are_those_found_by_leaving_each_out():
    random, counts = np.random.default_rng(0), set()
    samples = [0.01 + 0.02 * random.standard_t(3, n) for n in random.integers(3, 20, 40)]
    for values in [*samples, [0.001, 0.001, 0.001, 0.002], [0.0] * 5]:
        differences = pd.Series(values).rename(lambda position: f"d{position}")
        whole = paired_test(differences.to_numpy(), 0.02, 4)["verdict"]
        without = {
            name: paired_test(differences.drop(name).to_numpy(), 0.02, 4)["verdict"]
            for name in differences.index
        }
        changed = {name: then for name, then in without.items() if then != whole}
        found = deciding(differences, 0.02, 4)
        assert found["deciding"] == len(changed)
        assert found["verdict_without"] == changed.get(found["decided_by"], "")
        counts.add(min(len(changed), 2))
    assert counts == {0, 1, 2}


@pytest.mark.parametrize(("sign", "withheld"), [(1, "no worse"), (-1, "cannot tell")])
def test_a_lead_that_rare_large_losses_could_undo_is_no_verdict(sign, withheld):
    leads = sign * np.r_[np.linspace(0.04, 0.06, 18), -0.1, -0.15]
    row = paired_test(leads, 0.02, 2)
    assert row["simultaneous_low"] * row["simultaneous_high"] > 0
    assert row["verdict"] == withheld
    mirrored = 2 * leads.mean() - leads  # the same interval, but the rare ones are gains
    assert paired_test(mirrored, 0.02, 2)["verdict"] == ("better" if sign > 0 else "worse")


def test_a_large_lead_on_every_one_of_a_few_datasets_stands():
    leads = np.r_[np.linspace(0.7, 0.9, 8), 0.2]
    assert paired_test(leads, 0.02, 12)["verdict"] == "better"
    assert paired_test(-leads, 0.02, 12)["verdict"] == "worse"


def test_skewed_differences_around_0_are_seldom_called_better_or_worse():
    """Ten rivals on 40 datasets. The t intervals alone would err in over a tenth of the studies."""
    leads = 0.1 * (np.random.default_rng(0).gamma(2, size=(3000, 40)) - 2)
    rows = pd.DataFrame(paired_test(own, 0.02, 10) for own in leads)
    assert 10 * (rows["simultaneous_low"] * rows["simultaneous_high"] > 0).mean() > 0.1
    assert 10 * rows["verdict"].isin(["better", "worse"]).mean() < 0.08


def test_a_dataset_counts_once_and_a_failure_is_no_score():
    scores = pd.DataFrame(
        {"dataset": "d", "model": "a", "status": ["ok", "ok", "failed"], "test_r2": [-1, 0.6, 0.9]}
    )
    assert dataset_means(scores.assign(repeat=range(3)), "test_r2").to_numpy().tolist() == [[0.3]]


@pytest.mark.parametrize("truths", [[0] * 8, [0, 0, -0.02, 0.02] * 2], ids=["equal", "at margins"])
def test_at_most_one_study_in_twenty_has_any_wrong_verdict(truths):
    """Four rivals on each of two tasks. Plain intervals would err in about a quarter."""
    random = np.random.default_rng(0)
    studies = 400
    wrong = np.zeros((studies, 2), bool)
    for study in range(studies):
        shared_noise = random.normal(0, 0.01, (15, 1))
        leads = np.array(truths) + shared_noise + random.normal(0, 0.02, (15, 8))
        for truth, own in zip(truths, leads.T, strict=True):
            row = paired_test(own, 0.02, len(truths))
            is_true = {"better": truth > 0, "worse": truth < 0, "cannot tell": True}
            is_true |= {"equivalent": abs(truth) < 0.02, "no worse": truth > -0.02}
            plain = verdict(row["ci_low"], row["ci_high"], 0.02)
            wrong[study] |= [not is_true[row["verdict"]], not is_true[plain]]
    ours, unadjusted = wrong.mean(axis=0)
    assert ours <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / studies)
    assert unadjusted > 0.15
