"""Score srl_plus on the paper's splits of the datasets on which it was designed."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from srl_data import paper_split, parser

from bakeoff.engine.config.loading import load_config
from bakeoff.engine.resources import STUDIES
from bakeoff.srl import SRLPlusClassifier, SRLPlusRegressor

# The datasets that played no part in its design.
RESERVED = load_config([STUDIES / "extended.yaml"]).analysis.subsets["reserved"]
RIVALS = ["srl", "rf", "xgb"]


def evaluate(split):
    model = (SRLPlusClassifier if split.binary else SRLPlusRegressor)(cv=split.folds["srl"])
    start = time.process_time()
    model.fit(split.X, split.y)
    seconds = time.process_time() - start
    return {
        "metric": "AUC" if split.binary else "R²",
        "score": 100 * split.score(model),
        "terms": np.count_nonzero(model.coef_),
        "seconds": seconds,
        "link": model.link_,
    }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("published", type=Path, help="the paper's published-scores.csv")
    options = arguments.parse_args()
    published = pd.read_csv(options.published)
    published["score"] = 100 * published["test_r2"].fillna(published["test_auc"])
    published = published.pivot(index="dataset", columns="model", values="score")[RIVALS]
    names = published.index.difference(RESERVED)
    splits = pd.read_csv(options.splits)

    x = np.arange(20.0)[:, None]  # load the compiled solver before any clock starts
    SRLPlusRegressor().fit(x, x[:, 0])
    SRLPlusClassifier().fit(x, x[:, 0] > 9)
    fits = pd.DataFrame([evaluate(paper_split(options.pmlb, splits, n)) for n in names], names)
    fits = fits.join(published)
    print(fits.sort_values("metric", kind="stable").round(1).to_string(), end="\n\n")

    for metric, group in fits.groupby("metric"):
        floored = group[["score", *RIVALS]].clip(lower=0)  # as in the paper
        print(
            f"{metric}, {len(group)} datasets: mean {floored['score'].mean():.2f} "
            f"({group['score'].mean():.2f} unfloored), median {group['terms'].median():g} terms"
        )
        for rival in RIVALS:
            gain = floored["score"] - floored[rival]
            theirs = floored[rival].mean()
            print(f"  {rival}: {theirs:.1f}; gain {gain.mean():+.1f}, SE {gain.sem():.1f}")
    print(f"Median {fits['terms'].median():g} terms; {fits['seconds'].sum():.0f} CPU seconds")


if __name__ == "__main__":
    main()
