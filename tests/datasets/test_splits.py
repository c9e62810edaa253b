import numpy as np
import pandas as pd
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import make_split, tuning_folds
from bakeoff.engine.config.loading import load_config
from bakeoff.errors import Refused
from bakeoff.outcomes import Binary

ROWS = np.arange(203)
EVENTS = (ROWS < 30).astype(float)


def dataset(**more):
    return Dataset(pd.DataFrame({"x": ROWS * 1.0}), Binary(EVENTS), **more)


def design(**keys):
    return load_config([], {"splits": keys}).splits


def sides(data, plan):
    """The rows on each side of every split and of every tuning fold."""
    for _, split in make_split(data, "a", 1, plan).groupby("repeat"):
        training = split[split["test"] == 0]
        rows = training["row"].to_numpy()
        yield rows, split["row"][split["test"] == 1].to_numpy()
        yield from ((rows[a], rows[b]) for a, b in tuning_folds(data, training, "rf", 0, plan))


def test_a_fifth_is_held_out_and_the_events_are_spread_evenly():
    split = make_split(dataset(), "a", 1, design())
    assert (split["test"].sum(), EVENTS[split["test"] == 1].sum()) == (40, 6)
    folds = pd.Series(EVENTS).groupby(split["fold"])
    assert (len(folds), np.ptp(folds.size()), np.ptp(folds.sum())) == (10, 1, 1)


def test_the_seed_the_name_and_the_repeat_each_change_the_split():
    def test_rows(name, seed, repeat):
        split = make_split(dataset(), name, seed, design(repeats=2))
        return tuple(split.query(f"test == 1 and repeat == {repeat}")["row"])

    cases = [("a", 1, 0), ("a", 1, 0), ("b", 1, 0), ("a", 2, 0), ("a", 1, 1)]
    assert len({test_rows(*case) for case in cases}) == 4


@pytest.mark.parametrize("per_model", [False, True])
def test_models_share_their_folds_unless_told_otherwise(per_model):
    plan = design(folds_per_model=per_model)
    training = make_split(dataset(), "a", 1, plan).query("test == 0")
    first, second = (tuning_folds(dataset(), training, "m", seed, plan)[0][1] for seed in (1, 2))
    assert np.array_equal(first, second) != per_model


def test_cross_validation_tests_each_row_once_a_repeat():
    split = make_split(dataset(), "a", 1, design(scheme="cross_validation", repeats=2))
    assert split["repeat"].nunique() == 10
    assert set(split.groupby("row")["test"].sum()) == {2}


@pytest.mark.parametrize("scheme", ["holdout", "cross_validation"])
def test_a_group_is_never_on_both_sides(scheme):
    groups = ROWS % 41
    pairs = list(sides(dataset(groups=groups), design(scheme=scheme)))
    assert len(pairs) >= 11
    assert not any(set(groups[train]) & set(groups[test]) for train, test in pairs)


@pytest.mark.parametrize("scheme", ["holdout", "cross_validation"])
def test_in_time_order_only_the_past_is_trained_on(scheme):
    time = ROWS * 7 % 67
    pairs = list(sides(dataset(time=time), design(scheme=scheme)))
    assert len(pairs) >= 11
    assert all(time[train].max() < time[test].min() for train, test in pairs)


def supplied(tmp_path, change=lambda table: table):
    table = pd.DataFrame({"dataset": "a", "row": ROWS, "test": ROWS % 5 // 4, "rf_fold": ROWS % 2})
    change(table).to_csv(tmp_path / "splits.csv", index=False)
    return design(file=str(tmp_path / "splits.csv"))


def test_supplied_test_rows_and_folds_are_used(tmp_path):
    (_, test), (_, first_fold), _ = sides(dataset(), supplied(tmp_path))
    assert list(test) == list(ROWS[4::5])
    assert set(first_fold % 2) == {0}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(row=ROWS + 1), "count from 0"),
        (lambda table: table.assign(row=0), "twice"),
        (lambda table: table.assign(test=2), "0 or 1"),
        (lambda table: table.assign(dataset="b"), "no rows"),
        (lambda table: table.assign(rf_fold=None), "no fold"),
        (lambda table: table.drop(columns="test"), "header"),
    ],
)
def test_faulty_supplied_splits_are_refused(tmp_path, change, message):
    with pytest.raises(Refused, match=message):
        make_split(dataset(), "a", 1, supplied(tmp_path, change))


def test_a_repeat_that_draws_the_same_test_rows_counts_once():
    plan = design(scheme="cross_validation", parts=5, repeats=3, folds=3)
    assert make_split(dataset(groups=ROWS % 5), "a", 1, plan)["repeat"].nunique() == 5
    assert make_split(dataset(), "a", 1, plan)["repeat"].nunique() == 15


def training_sets(data, *sizes):
    """The training rows at each size, once the test rows have proved to be the same."""
    splits = [make_split(data, "a", 1, design(folds=3), size) for size in (*sizes, None)]
    assert len({tuple(split.query("test == 1")["row"]) for split in splits}) == 1
    return [split.query("test == 0")["row"].to_numpy() for split in splits]


@pytest.mark.parametrize("more", [{}, {"groups": ROWS // 5}, {"time": ROWS * 7 % 67}])
def test_the_training_sets_of_a_learning_curve_are_nested(more):
    small, large, whole = training_sets(dataset(**more), 21, 80)
    assert (len(small), len(large)) == (21, 80)
    assert set(small) < set(large) < set(whole)


def test_a_smaller_training_set_keeps_the_events_share_whole_groups_and_the_latest_rows():
    *smaller, whole = training_sets(dataset(), 10, 21, 80)
    assert all(abs(EVENTS[rows].sum() - len(rows) * EVENTS[whole].mean()) < 1 for rows in smaller)
    grouped, _ = training_sets(dataset(groups=ROWS // 7), 38)
    assert sorted(np.unique(grouped // 7, return_counts=True)[1]) == [3, 7, 7, 7, 7, 7]
    latest, whole = training_sets(dataset(time=ROWS), 30)
    assert list(latest) == list(whole[-30:])


def test_a_size_that_leaves_no_training_row_out_has_no_split():
    assert [len(make_split(dataset(), "a", 1, design(), size)) for size in (162, 163)] == [202, 0]
