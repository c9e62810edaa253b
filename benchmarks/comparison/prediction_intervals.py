"""How many unseen rows lie within `predict`'s intervals, on the real tables of a number.

    python benchmarks/comparison/prediction_intervals.py     # needs the `real` extra

Within each split's training rows, as in `compare`: srl_plus is cross-validated, the intervals are
learned from its errors on the test parts, and it is refitted on all. The split's own test rows
shape nothing. To save time there is one repeat, and the only transparent model is srl_plus.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_predict

from bakeoff.comparison.spread import Spread
from bakeoff.datasets.sources.real_tables import load, real_tables
from bakeoff.srl import SRLPlusRegressor
from bakeoff.srl.terms.expressions import evaluate


def measure(X: pd.DataFrame, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> dict:
    model, own = SRLPlusRegressor(), (X.iloc[train], y[train])
    held_out = cross_val_predict(model, *own, cv=KFold(5, shuffle=True, random_state=0))
    learned = Spread.learn(y[train], held_out, np.ones(len(train)), len(train))
    predicted, observed = model.fit(*own).predict(X.iloc[test]), y[test]
    # For comparison: the same interval around every prediction.
    ends = np.quantile(y[train] - held_out, [0.05, 0.95])
    found = {}
    for name, spread in {"": learned, "fixed ": Spread([0], [1], *ends)}.items():
        interval = spread.interval(predicted, define=lambda _, value: value)
        low, high = (evaluate(end, {}) for end in interval.values())
        inside = (low <= observed) & (observed <= high)
        thirds = [inside[rows].mean() for rows in np.array_split(np.argsort(predicted), 3)]
        found |= {f"{name}coverage": inside.mean(), f"{name}width": np.mean(high - low)}
        found |= {f"{name}lowest third": thirds[0], f"{name}highest third": thirds[2]}
    found["width"] /= found.pop("fixed width")
    return found


def main() -> None:
    warnings.simplefilter("ignore")  # of new levels
    found = {}
    for name, real in real_tables().items():
        if real.task == "regression":
            dataset = load(real)
            X, y = dataset.predictors, dataset.outcome.values
            splits = ShuffleSplit(3 if len(y) < 1500 else 1, test_size=1 / 3, random_state=0)
            found[name] = pd.DataFrame(measure(X, y, *split) for split in splits.split(y)).mean()
    table = 100 * pd.DataFrame(found).T
    print(pd.concat([table, table.agg(["mean", "min", "max"])]).round(1).to_string())


if __name__ == "__main__":
    main()
