from itertools import product

import numpy as np
import pandas as pd
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.duplicates import find_duplicates
from bakeoff.datasets.sources import pmlb
from bakeoff.meta_analysis.statistics.views import families
from bakeoff.outcomes import Binary


def sample(seed, rows=300):
    rng = np.random.default_rng(seed)
    numbers = {f"x{i}": rng.normal(size=rows) for i in range(3)}
    factors = {f"f{k}": pd.Categorical(rng.integers(k, size=rows)) for k in (2, 3, 5, 30)}
    return Dataset(pd.DataFrame(numbers | factors), Binary(rng.permutation(rows) % 2.0))


def disguised(dataset, seed):
    """The same table, shuffled, renamed and rounded, with new codes for all levels."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(dataset.outcome.values))
    columns = []
    for _, column in dataset.predictors.iloc[order].items():
        if column.dtype == "category":
            columns.append(pd.Categorical(rng.permutation(99)[column.cat.codes].astype(str)))
        else:
            columns.append((3 * column.to_numpy() + 7).round(1))
    predictors = pd.DataFrame({f"c{i}": columns[i] for i in rng.permutation(len(columns))})
    return Dataset(predictors, Binary(1 - dataset.outcome.values[order]))


def evidence(first, second):
    return find_duplicates({"a": first, "b": second}).iloc[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_shuffled_recoded_and_rounded_copy_is_found(seed):
    copy = disguised(sample(seed), seed)
    copy.predictors["id"] = range(300)
    found = evidence(sample(seed), copy)
    assert (found.duplicate, found.rows_matched, found.predictors_matched) == (True, 300, 7)


@pytest.mark.parametrize("seed", range(5))
def test_another_sample_or_another_outcome_is_no_duplicate(seed):
    first, second = sample(seed), sample(seed + 100)
    assert not evidence(first, second).duplicate
    assert not evidence(first, Dataset(first.predictors, Binary(second.outcome.values))).duplicate


def test_two_rules_on_one_grid_are_no_duplicates():
    bits = np.array(list(product([0, 1], repeat=5)))
    grid = pd.DataFrame(bits).astype("category")
    parity = Dataset(grid, Binary(bits.sum(axis=1) % 2.0))
    assert evidence(parity, disguised(parity, 0)).duplicate
    assert not evidence(parity, Dataset(grid, Binary(1.0 * (bits.sum(axis=1) > 2)))).duplicate


def test_the_families_of_pmlb(shared):
    folders = (shared / "pmlb/datasets").iterdir()
    family = families(find_duplicates({folder.name: pmlb.read(folder) for folder in folders}))
    found = {" ".join(sorted(n for n in family if family[n] == head)) for head in family.values()}
    assert found == {
        *("australian buggyCrx credit_a crx", "breast breast_w", "breast_cancer_wisconsin wdbc"),
        *("cleve heart_c", "colic horse_colic", "credit_g german", "diabetes pima"),
        *("heart_h hungarian", "house_votes_84 vote", "195_auto_price 207_autoPrice"),
        "227_cpu_small 562_cpu_small",
    }
