"""Random forest, by the rules of R's randomForest, on scikit-learn's tree builder.

The builder is called directly: on small data, the estimator classes spend most of their time in
checks that they repeat for each tree. A test holds these trees equal to DecisionTreeRegressor's.
"""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
from pydantic import PositiveInt
from sklearn.tree._criterion import MSE
from sklearn.tree._splitter import BestSplitter
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Fitted, Options, Training, Values
from bakeoff.fitting.encoding import Encoder
from bakeoff.fitting.tuning import Candidate, GridSettings, Trained, tune

DRAWS_TO_SPLIT = {"regression": 6, "binary": 2}
UNLIMITED_DEPTH = 2**31 - 1


class Grid(Options):
    mtry: Values[PositiveInt | Literal["sqrt", "third", "half", "all"]] = ["sqrt"]


class Settings(GridSettings):
    COST = 0.25

    grid: Grid = Grid()
    trees: PositiveInt = 500
    tuning_trees: PositiveInt | None = None


def fit(training: Training, settings: Settings) -> Fitted:
    encoder = Encoder(training.predictors)
    p = encoder.width
    named = {"sqrt": int(p**0.5), "third": max(p // 3, 1), "half": (p + 2) // 2, "all": p}
    tried = {min(named[m] if isinstance(m, str) else m, p) for m in settings.grid.mtry}
    return tune(
        training,
        settings,
        encoder,
        [{"mtry": mtry} for mtry in sorted(tried)],
        partial(_forests, training.task, settings.tuning_trees or settings.trees),
        final_learner=partial(_forests, training.task, settings.trees),
    )


def grow_tree(
    x: np.ndarray,
    y: np.ndarray,
    draws: np.ndarray,
    mtry: int,
    task: Task,
    random: np.random.RandomState,
) -> Tree:
    """One tree on a bootstrap sample, given as how often each row was drawn."""
    # On a 0/1 outcome, squared error chooses the same splits as Gini.
    splitter = BestSplitter(MSE(1, len(y)), mtry, 1, 0.0, random, None)
    # The builder leaves a node whole if it weighs under twice its fourth argument.
    builder = DepthFirstTreeBuilder(splitter, 2, 1, DRAWS_TO_SPLIT[task] / 2, UNLIMITED_DEPTH, 0.0)
    tree = Tree(x.shape[1], np.ones(1, dtype=np.intp), 1)
    builder.build(tree, x, y[:, None], draws)
    return tree


def _forests(
    task: Task, n_trees: int, x: np.ndarray, y: np.ndarray, candidates: list[Candidate], seed: int
) -> Iterator[Trained]:
    # Trees compare in float32 and take tiny differences for ties, so units must not matter.
    low, span = x.min(axis=0), np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1.0)
    centre, spread = (0.0, 1.0) if task == "binary" else (y.mean(), y.std() or 1.0)

    def for_trees(rows: np.ndarray) -> np.ndarray:
        return np.asfortranarray((rows - low) / span * 2**20, dtype=np.float32)

    def predict(trees: list[Tree], new: np.ndarray) -> np.ndarray:
        new = for_trees(new)
        leaves = np.array([tree.value[tree.apply(new), 0, 0] for tree in trees])
        if task == "binary":
            return (np.sign(leaves - 0.5).mean(axis=0) + 1) / 2  # the share of votes
        return leaves.mean(axis=0) * spread + centre

    columns, outcome, n = for_trees(x), (y - centre) / spread, len(y)
    for candidate in candidates:
        bootstrap, random = np.random.default_rng(seed), np.random.RandomState(seed)
        samples = (np.bincount(bootstrap.integers(n, size=n), minlength=n) for _ in range(n_trees))
        trees = [
            grow_tree(columns, outcome, draws.astype(float), candidate["mtry"], task, random)
            for draws in samples
        ]
        yield Trained(partial(predict, trees), sum(tree.node_count for tree in trees))
