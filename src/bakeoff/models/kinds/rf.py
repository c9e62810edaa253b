"""Random forest, by the rules of R's randomForest, made of scikit-learn's trees.

scikit-learn's own forest counts a row that was drawn twice as one, and would have to be grown
again for each size of leaf.
"""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from bakeoff.models.contract import Adaptation, Fitted, Shape, Training, Values, added
from bakeoff.models.encoding import MatrixEncoder
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations, unchecked
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Count, Multiclass, Outcome, Regression, Survival

# The draws that a node needs in order to split. A tree for classes is grown in full.
DRAWS_TO_SPLIT = 6
# The limits that `bakeoff compare` sets on a large table.
MOST_DRAWS = 40_000
MOST_TRIED = 100
TREES_ON_A_LONG_TABLE = 75


class Grid(Options):
    mtry: Values[PositiveInt | Literal["sqrt", "third", "half", "all"]] = ["sqrt"]
    min_leaf: Values[PositiveInt] = [1]


class Kind(Tuned):
    LABEL = "RF"
    IN_FULL = "random forest"
    METHOD = "a random forest [@Breiman2001]"
    REVISION = 2
    OUTCOMES = (Regression, Binary, Multiclass, Count, Survival)
    MODULES = ("sklearn.tree",)
    COST = 0.25

    grid: Grid = Grid()
    trees: PositiveInt = 500
    tuning_trees: PositiveInt | None = None
    max_draws: int | None = added(None, gt=0)  # of rows for one tree
    votes: bool = False  # each tree names one class, as in R, and not its leaf's shares

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        """Cap the trees, their rows and the columns tried, since its time grows with each."""
        if predictors.shape[1] > 2 * MOST_TRIED:
            grid = self.grid.model_dump() | {"mtry": ["sqrt", MOST_TRIED]}
            note = f"The table is wide, so the forest tried at most {MOST_TRIED} columns a split."
            return {"grid": grid, "max_draws": MOST_DRAWS}, note
        if len(predictors) > MOST_DRAWS:
            trees = min(self.trees, TREES_ON_A_LONG_TABLE)
            note = f"The table is long, so the forest had {trees} trees of {MOST_DRAWS:,} rows."
            return {"trees": trees, "max_draws": MOST_DRAWS}, note
        return {}, ""

    def fit(self, training: Training) -> Fitted:
        encoder = MatrixEncoder(training.predictors)
        p = encoder.width
        named = {"sqrt": int(p**0.5), "third": max(p // 3, 1), "half": (p + 2) // 2, "all": p}
        tried = {min(named[m] if isinstance(m, str) else m, p) for m in self.grid.mtry}
        with unchecked():
            return self.tune(
                training,
                encoder,
                combinations({"mtry": sorted(tried), "min_leaf": self.grid.min_leaf}),
                partial(self._forests, self.tuning_trees or self.trees),
                final_learner=partial(self._forests, self.trees),
            )

    def _forests(
        self, count: int, x: np.ndarray, y: Outcome, candidates: list[Candidate], seed: int
    ) -> Iterator[Trained]:
        """A forest of `count` trees for each candidate. Those with one `mtry` share their trees."""
        targets, weights = y.as_means()
        weights = np.ones(len(y)) if weights is None else weights / weights.mean()
        has_classes = bool(y.class_rows())
        # Trees compare in float32 and take tiny differences for ties, so units must not matter.
        low = x.min(axis=0)
        span = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1.0)
        centre = 0.0 if has_classes else targets.mean()
        spread = 1.0 if has_classes else targets.std() or 1.0

        def rescaled(rows: np.ndarray) -> np.ndarray:
            return np.asfortranarray((rows - low) / span * 2**20, dtype=np.float32)

        def predict(forest: Forest, min_leaf: int, new: np.ndarray) -> np.ndarray:
            leaves = forest.leaf_means(rescaled(new), min_leaf)
            if self.votes and has_classes:
                return _share_of_votes(leaves)
            return y.from_means(leaves.mean(axis=0) * spread + centre)

        for mtry, alike in groupby(candidates, lambda candidate: candidate["mtry"]):
            leaf_sizes = [candidate["min_leaf"] for candidate in alike]
            samples = _bootstrap(weights, min(len(y), self.max_draws or len(y)), count, seed)
            trees = _grow(
                rescaled(x), (targets - centre) / spread, samples, mtry, min(leaf_sizes), seed
            )
            forest = Forest(trees, 0 if has_classes else DRAWS_TO_SPLIT)
            for min_leaf in leaf_sizes:
                size = int(forest.kept_nodes(min_leaf).sum())
                yield Trained(partial(predict, forest, min_leaf), size)


def _bootstrap(weights: np.ndarray, draws: int, count: int, seed: int) -> Iterator[np.ndarray]:
    """`count` samples, each as the rows' weights times how often they were drawn."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        drawn = random.integers(len(weights), size=draws)
        yield np.bincount(drawn, minlength=len(weights)) * weights


def _grow(
    x: np.ndarray, y: np.ndarray, samples: Iterator[np.ndarray], mtry: int, min_leaf: int, seed: int
) -> list[Any]:
    """A tree for each sample. On indicators of the classes, squared error splits as Gini does."""
    from sklearn.tree import DecisionTreeRegressor

    grower = DecisionTreeRegressor(
        max_features=mtry,
        # So few rows have no child of `min_leaf` draws, and splitting them would waste time.
        min_samples_split=max(2, min_leaf // 2),
        random_state=np.random.RandomState(seed),
    )
    return [grower.fit(x, y, sample, check_input=False).tree_ for sample in samples]


def _share_of_votes(leaves: np.ndarray) -> np.ndarray:
    """Each tree votes for its leaf's commonest class, and shares its vote in a tie."""
    if leaves.ndim == 2:
        return (np.sign(leaves - 0.5).mean(axis=0) + 1) / 2
    is_commonest = leaves == leaves.max(axis=2, keepdims=True)
    return (is_commonest / is_commonest.sum(axis=2, keepdims=True)).mean(axis=0)


class Forest:
    """Grown trees, which are pruned as they predict. Their nodes are numbered right through."""

    def __init__(self, trees: list[Any], draws_to_split: int) -> None:
        self.trees = trees
        self.draws_to_split = draws_to_split
        counts = [tree.node_count for tree in trees]
        self.roots = np.cumsum(counts) - counts
        self.draws = np.concatenate([tree.weighted_n_node_samples for tree in trees])
        means = np.concatenate([tree.value[:, :, 0] for tree in trees])
        self.means = means[:, 0] if means.shape[1] == 1 else means

        root_of = np.repeat(self.roots, counts)
        self.parents = root_of.copy()  # a root is its own
        left = np.concatenate([tree.children_left for tree in trees])
        right = np.concatenate([tree.children_right for tree in trees])
        inner = np.flatnonzero(left > 0)
        self.parents[root_of[inner] + left[inner]] = inner
        self.parents[root_of[inner] + right[inner]] = inner

    def kept_nodes(self, min_leaf: int) -> np.ndarray:
        """Whether each node has `min_leaf` draws, and a parent that was large enough to split."""
        kept = self.draws[self.parents] >= self.draws_to_split
        return kept & (self.draws >= min_leaf) if min_leaf > 1 else kept

    def leaf_means(self, x: np.ndarray, min_leaf: int) -> np.ndarray:
        """For each tree and row, the mean of the last kept node on the row's way."""
        stop = np.where(self.kept_nodes(min_leaf), np.arange(len(self.draws)), self.parents)
        nodes = np.array([tree.apply(x) for tree in self.trees]) + self.roots[:, None]
        while not np.array_equal(stop[nodes], nodes):
            nodes = stop[nodes]
        return self.means[nodes]
