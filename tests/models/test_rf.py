import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from bakeoff.models.kinds.rf import DRAWS_TO_SPLIT, Forest


def test_a_pruned_tree_is_the_one_that_r_grows_on_the_repeated_rows():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 1)).astype(np.float32)
    y = np.sin(3 * x[:, 0]) + random.normal(size=300)
    drawn = random.integers(300, size=300)

    in_full = DecisionTreeRegressor().fit(x, y, np.bincount(drawn, minlength=300))
    forest = Forest([in_full.tree_], DRAWS_TO_SPLIT)
    as_in_r = DecisionTreeRegressor(min_samples_split=6).fit(x[drawn], y[drawn])

    assert forest.leaf_means(x, 1)[0] == pytest.approx(as_in_r.predict(x))
    assert forest.kept_nodes(1).sum() == as_in_r.tree_.node_count < in_full.tree_.node_count


def test_a_row_gets_the_mean_of_the_last_large_node_on_its_way():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(200, 2)).astype(np.float32), random.normal(size=200)
    tree = DecisionTreeRegressor().fit(x, y).tree_
    on_its_way = tree.decision_path(x).toarray() * (tree.n_node_samples >= 20)
    last = [np.flatnonzero(nodes)[-1] for nodes in on_its_way]
    assert list(Forest([tree, tree], 0).leaf_means(x, 20)[1]) == list(tree.value[last, 0, 0])
