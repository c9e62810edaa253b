"""Time whole fits of the sparsity-ranked lasso, from the data frame, beside its peers' solvers.

Ours builds the design, cross-validates and finds the FDRs. The peers are handed the design, and
only cross-validate, as in solver.py. Ours is timed with its defaults, without its confidence
intervals, and with a convex penalty also at the loosest tolerance that is as accurate as the peers
have to be.
"""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from solver import make_case, parse, report, run
from solver_timing import least_seconds, measure, objective_gap
from srl_data import paper_split
from threadpoolctl import threadpool_limits

from bakeoff.srl import SparsityRankedClassifier, SparsityRankedRegressor
from bakeoff.srl.solver.families import Binomial, Gaussian
from bakeoff.srl.solver.penalties import Penalty

# Of the paper's datasets that have under 20,000 cells and are not in solver.py: for each kind of
# outcome, those that stand 10, 30, 50, 70 and 90% of the way up the order of size.
NUMERIC = [
    *("1096_FacultySalaries", "712_chscase_geyser1", "230_machine_cpu", "229_pwLinear", "1029_LEV")
]
BINARY = ["analcatdata_boxing1", "haberman", "monk1", "house_votes_84", "crx"]
SEPARABLE = ["wdbc", "ionosphere"]  # wide designs on which the classes are nearly separable
ROUNDS = 3  # of all solvers in turn, since a machine's speed drifts; each keeps its best
LIMIT = 2  # seconds, after which skglm is stopped

# skglm cannot weight a concave penalty as we do, so there all terms weigh the same. For two
# classes, the peers' elastic net is another problem than ours.
CONTESTS = {
    "lasso": ({}, NUMERIC + BINARY, ["glmnet", "adelie"]),
    "lasso, nearly separable": ({}, SEPARABLE, ["glmnet", "adelie"]),
    "MCP": ({"penalty": "mcp", "gamma": 0}, NUMERIC + BINARY, ["skglm"]),
    "SCAD": ({"penalty": "scad", "gamma": 0, "concavity": 3.7}, NUMERIC + BINARY, ["skglm"]),
    "elastic net": ({"l1_ratio": 0.5}, NUMERIC, ["glmnet", "adelie"]),
}


def path_of(model):
    return model.intercept_path_, model.coef_path_


def violation(model, case):
    """By how much a concave penalty's path fails to be stationary: what skglm's `tol` bounds."""
    family, matrix = Binomial if case["binary"] else Gaussian, case["matrix"]
    means = family.mean(model.intercept_path_[:, None] + model.coef_path_ @ matrix)
    sds = matrix.std(axis=1)
    terms = (matrix.T - matrix.mean(axis=1)) / sds / np.sqrt(len(case["y"]))
    scores = (case["y"] - means) @ terms / np.sqrt(len(terms))
    sizes = family.variance(means) @ terms**2 * np.abs(model.coef_path_) * sds
    threshold, concavity = model.lambdas_[:, None], model.concavity
    slope = (concavity * threshold - sizes) / (concavity - (model.penalty == "scad"))
    pull = np.sign(model.coef_path_) * slope.clip(0, threshold)
    return np.where(sizes > 0, np.abs(scores - pull), np.abs(scores) - threshold).max()


class WholeFit:
    """An estimator as one of solver_timing's solvers."""

    def __init__(self, model, split):
        self.model, self.split = clone(model), split

    def cross_validate(self, tol, deadline=None):
        return self.model.set_params(tol=tol).fit(self.split.X, self.split.y)

    def full_path(self, tol, deadline=None):
        return path_of(self.cross_validate(tol))


def enter(split, settings):
    """Our results by the name of their tolerance, and the case for the peers."""
    if not split.binary:  # glmnet's ridge takes the outcome to have an sd of 1
        split = replace(split, y=split.y / split.y.std())
    estimator = SparsityRankedClassifier if split.binary else SparsityRankedRegressor
    model = estimator(cv=split.folds["srl"], **settings).fit(split.X, split.y)
    ours = {"default": {"seconds": least_seconds(lambda: model.fit(split.X, split.y))}}
    model.set_params(intervals=False)  # which no peer gives
    ours["no intervals"] = {"seconds": least_seconds(lambda: model.fit(split.X, split.y))}

    table, whole = model.encoder_.encode(split.X), WholeFit(model, split)
    matrix = np.array([term.values(table) for term in model.terms_])
    penalty, convex = (
        Penalty(model.penalty, model.l1_ratio, model.concavity),
        model.penalty == "lasso",
    )
    best = whole.full_path(1e-9) if convex else path_of(model)
    case = make_case(split, matrix, model.penalty_weights_, model.lambdas_, best, penalty)
    case["limit"] = LIMIT
    if convex:
        ours["default"]["gap"] = objective_gap(case, *path_of(model))
        ours["loosest"] = measure(whole, case)
    else:
        ours["default"]["gap"] = case["accuracy"] = violation(model, case)
    return ours, case


def quickest(results):
    return results[0].assign(seconds=np.min([each["seconds"] for each in results], axis=0))


def main():
    options, peers = parse(__doc__)
    splits = pd.read_csv(options.splits)
    for title, (settings, datasets, rivals) in CONTESTS.items():
        if not (commands := {peer: peers[peer] for peer in rivals if peer in peers}):
            continue
        fitted = {name: paper_split(options.pmlb, splits, name) for name in datasets}
        rounds = []
        for _ in range(ROUNDS if title.startswith("lasso") else 1):
            ours, cases = {}, {}
            for name, split in fitted.items():
                ours[name], cases[name] = enter(split, settings)
            results = {tol: own.apply(pd.Series) for tol, own in pd.DataFrame(ours).T.items()}
            rounds.append(results | {peer: run(each, cases) for peer, each in commands.items()})
        best = {name: quickest([each[name] for each in rounds]) for name in rounds[0]}
        print(f"== {title} ==")
        report(cases, {name: best[name] for name in results}, {p: best[p] for p in commands})


if __name__ == "__main__":
    # MCP's path may end early for two classes. The peers then stop at the same lambda.
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        main()
