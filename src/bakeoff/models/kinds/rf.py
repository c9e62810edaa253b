"""Random forest, by the rules of R's randomForest, on scikit-learn's tree builder.

The builder is called directly: on small data, the estimator classes spend most of their time in
checks that they repeat for each tree. A test holds these trees equal to DecisionTreeRegressor's.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from bakeoff.models.contract import Adaptation, Fitted, Shape, Training, Values, added
from bakeoff.models.encoding import MatrixEncoder
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations
from bakeoff.options import Options
from bakeoff.outcomes import OUTCOMES, Outcome

UNLIMITED_DEPTH = 2**31 - 1
MOST_DRAWS, MOST_TRIED = 40_000, 100  # in `bakeoff compare`


class Grid(Options):
    mtry: Values[PositiveInt | Literal["sqrt", "third", "half", "all"]] = ["sqrt"]
    min_leaf: Values[PositiveInt] = [1]


class Kind(Tuned):
    LABEL, IN_FULL = "RF", "random forest"
    REVISION = 1
    OUTCOMES = tuple(OUTCOMES.values())
    MODULES = ("sklearn.tree",)
    COST = 0.25

    grid: Grid = Grid()
    trees: PositiveInt = 500
    tuning_trees: PositiveInt | None = None
    max_draws: int | None = added(None, gt=0)  # of rows for one tree
    votes: bool = False  # each tree names one class, as in R, and not its leaf's shares

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        """A tree's time grows with the rows that it draws times the columns that it tries."""
        if predictors.shape[1] > 2 * MOST_TRIED:
            grid = self.grid.model_dump() | {"mtry": ["sqrt", MOST_TRIED]}
            note = f"The table is wide, so the forest tried at most {MOST_TRIED} columns a split."
            return {"grid": grid, "max_draws": MOST_DRAWS}, note
        if len(predictors) > MOST_DRAWS:
            note = f"The table is long, so each of the forest's trees drew {MOST_DRAWS:,} rows."
            return {"max_draws": MOST_DRAWS}, note
        return {}, ""

    def fit(self, training: Training) -> Fitted:
        encoder = MatrixEncoder(training.predictors)
        p = encoder.width
        named = {"sqrt": int(p**0.5), "third": max(p // 3, 1), "half": (p + 2) // 2, "all": p}
        tried = {min(named[m] if isinstance(m, str) else m, p) for m in self.grid.mtry}
        return self.tune(
            training,
            encoder,
            combinations({"mtry": sorted(tried), "min_leaf": self.grid.min_leaf}),
            partial(self._forests, self.tuning_trees or self.trees),
            final_learner=partial(self._forests, self.trees),
        )

    def _forests(
        self, count: int, x: np.ndarray, y: Outcome, tried: list[Candidate], seed: int
    ) -> Iterator[Trained]:
        (targets, weights), classes, n = y.as_means(), y.class_rows(), len(y)
        weights = np.ones(n) if weights is None else weights / weights.mean()
        # Trees compare in float32 and take tiny differences for ties, so units must not matter.
        low, span = x.min(axis=0), np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1.0)
        centre, spread = (0.0, 1.0) if classes else (targets.mean(), targets.std() or 1.0)

        def for_trees(rows: np.ndarray) -> np.ndarray:
            return np.asfortranarray((rows - low) / span * 2**20, dtype=np.float32)

        def predict(forest: Forest, min_leaf: int, new: np.ndarray) -> np.ndarray:
            leaves = forest.answers(for_trees(new), min_leaf)
            if self.votes and len(classes) == 2:
                return (np.sign(leaves - 0.5).mean(axis=0) + 1) / 2
            if self.votes and classes:
                leaves = leaves == leaves.max(axis=2, keepdims=True)
                leaves = leaves / leaves.sum(axis=2, keepdims=True)
            return y.from_means(leaves.mean(axis=0) * spread + centre)

        drawn = min(n, self.max_draws or n)
        columns, outcome = for_trees(x), (targets - centre) / spread
        # Settings that differ only in the size of a leaf share their trees.
        for mtry, candidates in groupby(tried, lambda candidate: candidate["mtry"]):
            bootstrap, random = np.random.default_rng(seed), np.random.RandomState(seed)
            samples = (
                np.bincount(bootstrap.integers(n, size=drawn), minlength=n) for _ in range(count)
            )
            forest = Forest(
                [
                    grow_tree(columns, outcome, draws * weights, mtry, 2 if classes else 6, random)
                    for draws in samples
                ]
            )
            for min_leaf in (candidate["min_leaf"] for candidate in candidates):
                size = int((forest.draws >= min_leaf).sum())
                yield Trained(partial(predict, forest, min_leaf), size)


def grow_tree(
    x: np.ndarray,
    y: np.ndarray,
    draws: np.ndarray,
    mtry: int,
    draws_to_split: int,
    random: np.random.RandomState,
) -> Any:
    """One tree on a bootstrap sample, given as how often each row was drawn."""
    from sklearn.tree._criterion import MSE
    from sklearn.tree._splitter import BestSplitter
    from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

    y = y.reshape(len(y), -1)
    # On indicators of the classes, squared error chooses the same splits as Gini.
    splitter = BestSplitter(MSE(y.shape[1], len(y)), mtry, 1, 0.0, random, None)
    # The builder leaves a node whole if it weighs under twice its fourth argument.
    builder = DepthFirstTreeBuilder(splitter, 2, 1, draws_to_split / 2, UNLIMITED_DEPTH, 0.0)
    tree = Tree(x.shape[1], np.ones(y.shape[1], dtype=np.intp), y.shape[1])
    builder.build(tree, x, y, draws)
    return tree


class Forest:
    """Trees whose nodes are numbered through, so that one operation serves all of them."""

    def __init__(self, trees: list[Any]) -> None:
        self.trees, counts = trees, [tree.node_count for tree in trees]
        self.roots = np.cumsum(counts) - counts
        self.draws = np.concatenate([tree.weighted_n_node_samples for tree in trees])

    def answers(self, x: np.ndarray, min_leaf: int) -> np.ndarray:
        """Trees by rows: the mean of the last node on the way with at least `min_leaf` draws."""
        nodes = np.array([tree.apply(x) for tree in self.trees]) + self.roots[:, None]
        if min_leaf > 1:
            up = np.where(self.draws >= min_leaf, np.arange(len(self.draws)), self._parents)
            while ((higher := up[nodes]) != nodes).any():
                nodes = higher
        return self._means[nodes]

    @cached_property
    def _means(self) -> np.ndarray:
        means = np.concatenate([tree.value[:, :, 0] for tree in self.trees])
        return means[:, 0] if means.shape[1] == 1 else means

    @cached_property
    def _parents(self) -> np.ndarray:
        """A root is its own."""
        parents = np.repeat(self.roots, [tree.node_count for tree in self.trees])
        roots, nodes = parents.copy(), np.arange(len(parents))
        for side in ("children_left", "children_right"):
            children = np.concatenate([getattr(tree, side) for tree in self.trees])
            parents[(roots + children)[children > 0]] = nodes[children > 0]
        return parents
