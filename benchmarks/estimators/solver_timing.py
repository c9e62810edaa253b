"""One Python solver's part of solver.py and srl_whole_fit.py, in that solver's own environment.

Usage: solver_timing.py bakeoff|adelie|skglm FOLDER. Prints a line of JSON a dataset.
The peers' standardisation is done before their clock starts; ours is timed.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np

SCALARS = {"binary", "shape", "l1_ratio", "concavity", "accuracy", "limit"}
LASSO, MCP, SCAD = range(3)


def read_case(folder):
    case = {path.name: np.fromfile(path) for path in folder.iterdir()}
    case |= {key: values[0] for key, values in case.items() if key in SCALARS}
    case["matrix"] = case["matrix"].reshape(-1, len(case["y"]))
    fold = case["fold"]
    case["folds"] = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in set(fold)]
    return case


def loss(binary, y, eta):
    return np.logaddexp(0, eta) - y * eta if binary else (y - eta) ** 2 / 2


def objective(case, intercepts, coefs):
    """Of the lasso or the elastic net."""
    eta = intercepts[:, None] + coefs @ case["matrix"]
    sizes, l1_ratio = np.abs(coefs) * case["matrix"].std(axis=1), case["l1_ratio"]
    penalty = (l1_ratio * sizes + (1 - l1_ratio) * sizes**2 / 2) @ case["weights"]
    return loss(case["binary"], case["y"], eta).mean(axis=1) + case["lambdas"] * penalty


def objective_gap(case, intercepts, coefs):
    """The worst along the path. One that ends too soon is infinitely far off."""
    length = len(case["lambdas"])
    if len(intercepts) < length:
        return np.inf
    return (objective(case, intercepts[:length], coefs[:length]) / case["optimum"] - 1).max()


class Bakeoff:
    def __init__(self, case):
        self.case = case

    def problem(self, tol):
        from bakeoff.srl.solver.families import Binomial, Gaussian
        from bakeoff.srl.solver.path import PathProblem

        case = self.case
        family = Binomial if case["binary"] else Gaussian
        return PathProblem(case["matrix"], family(case["y"]), case["weights"], tol=tol)

    def full_path(self, tol, deadline):
        path = self.problem(tol).solve(self.case["lambdas"])
        return path.intercepts, path.all_coefs(len(self.case["matrix"]))

    def cross_validate(self, tol, deadline):
        from bakeoff.srl.selection import cross_validate

        cross_validate(self.problem(tol), self.case["lambdas"], self.case["folds"])


class Peer:
    """Cross-validation around a subclass's `path(rows, weights, tol, deadline)`."""

    def __init__(self, case):
        self.case = case
        self.mean, self.sd = case["matrix"].mean(axis=1), case["matrix"].std(axis=1)
        self.X = np.asfortranarray((case["matrix"].T - self.mean) / self.sd)
        self.fold_weights = [
            case["weights"] * self.X[rows].std(axis=0) for rows, _ in case["folds"]
        ]

    def full_path(self, tol, deadline):
        intercepts, coefs = self.path(np.arange(len(self.X)), self.case["weights"], tol, deadline)
        return intercepts - coefs @ (self.mean / self.sd), coefs / self.sd

    def cross_validate(self, tol, deadline):
        self.full_path(tol, deadline)
        for (train, test), weights in zip(self.case["folds"], self.fold_weights, strict=True):
            intercepts, coefs = self.path(train, weights, tol, deadline)
            eta = intercepts[:, None] + coefs @ self.X[test].T
            loss(self.case["binary"], self.case["y"][test], eta).mean(axis=1)


class Adelie(Peer):
    def path(self, rows, weights, tol, deadline):
        import adelie

        share = np.bincount(rows, minlength=len(self.X)) / len(rows)  # as its own CV does
        family = adelie.glm.binomial if self.case["binary"] else adelie.glm.gaussian
        state = adelie.grpnet(
            self.X,
            family(self.case["y"], weights=share),
            alpha=self.case["l1_ratio"],
            penalty=weights,
            lmda_path=self.case["lambdas"],
            tol=tol,
            irls_tol=tol,
            max_iters=10**7,
            early_exit=False,
            progress_bar=False,
        )
        return state.intercepts, state.betas.toarray()


class Skglm(Peer):
    def setting(self, y, tol):
        """The loss, the fastest solver for it and the penalty, and the outcome as they take it."""
        from skglm import datafits, solvers

        is_lasso = self.case["shape"] == LASSO
        if self.case["binary"]:
            solver = solvers.ProxNewton if is_lasso else solvers.AndersonCD
            return datafits.Logistic(), solver(tol=tol), 2 * y - 1
        if is_lasso:
            return datafits.Quadratic(), solvers.AndersonCD(tol=tol * y.std()), y
        return None, solvers.GramCD(tol=tol * y.std(), max_iter=10**5, fit_intercept=False), y

    def penalty(self, strength):
        from skglm import penalties

        case = self.case
        if case["shape"] == LASSO:
            return penalties.L1(strength)
        # Our concavity is relative to the loss's curvature, which for two classes starts at this.
        concavity = case["concavity"] / (case["y"].var() if case["binary"] else 1)
        return {MCP: penalties.MCPenalty, SCAD: penalties.SCAD}[case["shape"]](strength, concavity)

    def path(self, rows, weights, tol, deadline):
        # Its Newton solver fails on WeightedL1 with an intercept, so the weights scale the columns.
        weights, means = np.where(weights > 1e-6, weights, np.inf), self.X[rows].mean(axis=0)
        X = np.asfortranarray((self.X[rows] - means) / weights)
        datafit, solver, y = self.setting(self.case["y"][rows], tol)
        coef, path = np.zeros(X.shape[1] + 1), []
        coef[-1] = 0 if self.case["binary"] else y.mean()
        fitted = slice(X.shape[1] + solver.fit_intercept)
        for strength in self.case["lambdas"]:
            start = coef[fitted], X @ coef[:-1] + coef[-1]
            coef[fitted] = solver.solve(X, y, datafit, self.penalty(strength), *start)[0]
            path.append(coef.copy())
            if time.process_time() > deadline:
                raise TimeoutError
        coefs = np.array(path)[:, :-1] / weights
        return np.array(path)[:, -1] - coefs @ means, coefs


def least_seconds(work):
    """The least CPU time of the runs that start within half a second."""
    times = []
    while sum(times) < 0.5:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def loosest_tolerance(solver, case):
    """With the objective's gap. A concave penalty has no one optimum, and is given its tolerance.

    One path, of the eleven in a cross-validation, may take a quarter of the time limit.
    """
    if case["shape"] != LASSO:
        return case["accuracy"], None
    for tol in 10.0 ** -np.arange(2, 14):
        path = solver.full_path(tol, time.process_time() + case["limit"] / 4)
        gap = objective_gap(case, *path)
        if gap <= case["accuracy"]:
            break
    return tol, gap


def measure(solver, case):
    """skglm gives up, and scores the time limit, if it is slower."""
    solver.full_path(1e-2, np.inf)  # imports and compiles
    try:
        tol, gap = loosest_tolerance(solver, case)
        seconds = least_seconds(
            lambda: solver.cross_validate(tol, time.process_time() + case["limit"])
        )
    except TimeoutError:
        return {"seconds": case["limit"], "gave_up": True}
    return {"seconds": seconds, "tolerance": tol, "gap": gap, "gave_up": False}


def main(name, folder):
    warnings.simplefilter("ignore")
    solver = {"bakeoff": Bakeoff, "adelie": Adelie, "skglm": Skglm}[name]
    for path in sorted(Path(folder).iterdir()):
        case = read_case(path)
        result = measure(solver(case), case)
        print(json.dumps({"dataset": path.name, **result}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
