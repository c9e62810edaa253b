"""Compare `srl` and `lasso` with sparseR's fits on the paper's splits and folds."""

import gzip
import json
import sys
from pathlib import Path

import pandas as pd
from srl_data import paper_split, parser

from bakeoff.srl import SparsityRankedClassifier, SparsityRankedRegressor

SPARSER = {"filter": "nzv", "rare_share": 0.05, "clip": False}
SETTINGS = {"srl": {}, "lasso": {"interactions": 0, "poly": 1}}


def compare(split, model_name, theirs):
    estimator = SparsityRankedClassifier if split.binary else SparsityRankedRegressor
    model = estimator(cv=split.folds[model_name], **SPARSER, **SETTINGS[model_name])
    model.fit(split.X, split.y)
    return {
        "terms": len(model.terms_),
        "their_terms": len(theirs["terms"]),
        "score": split.score(model),
        "their_score": theirs["score"],
        "lambdas": len(model.lambdas_),
        "their_lambdas": len(theirs["lambda"]),
    }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("fits", type=Path, help="a folder of sparseR's fits, NAME.json.gz")
    options = arguments.parse_args()
    splits, rows = pd.read_csv(options.splits), []
    for path in sorted(options.fits.glob("*.json.gz")):
        theirs = json.loads(gzip.decompress(path.read_bytes()))
        name = theirs["dataset"]
        split = paper_split(options.pmlb, splits, name)
        rows += [{"dataset": name, "model": m, **compare(split, m, theirs[m])} for m in SETTINGS]
    fits = pd.DataFrame(rows)
    same_terms = fits["terms"] == fits["their_terms"]
    close = (fits["score"] - fits["their_score"]).abs() <= 0.002
    print(fits[~(same_terms & close)].to_string(index=False))
    print(f"Of {len(fits)} fits, {same_terms.sum()} have sparseR's number of candidate terms,")
    print(f"and {close.sum()} ({close.mean():.1%}) its test score within 0.002.")
    sys.exit(0 if same_terms.all() and close.mean() >= 0.95 else 1)


if __name__ == "__main__":
    main()
