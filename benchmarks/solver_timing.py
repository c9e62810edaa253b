"""One Python solver's part of solver.py, run in that solver's own environment.

Usage: solver_timing.py bakeoff|adelie|skglm FOLDER. Prints a line of JSON a dataset.
The peers' standardisation is done before their clock starts; ours is timed.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np


def read_case(folder):
    case = {path.name: np.fromfile(path) for path in folder.iterdir()}
    case["family"] = "binomial" if case["family"][0] else "gaussian"
    case["matrix"] = case["matrix"].reshape(-1, len(case["y"]))
    fold = case["fold"]
    case["folds"] = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in set(fold)]
    return case


def loss(family, y, eta):
    return (y - eta) ** 2 / 2 if family == "gaussian" else np.logaddexp(0, eta) - y * eta


def objective(case, intercepts, coefs):
    eta = intercepts[:, None] + coefs @ case["matrix"]
    size = np.abs(coefs) @ (case["weights"] * case["matrix"].std(axis=1))
    return loss(case["family"], case["y"], eta).mean(axis=1) + case["lambdas"] * size


class Bakeoff:
    def __init__(self, case):
        self.case = case

    def problem(self, tol):
        from bakeoff.srl.solver.families import Binomial, Gaussian
        from bakeoff.srl.solver.path import Problem

        case = self.case
        family = Binomial if case["family"] == "binomial" else Gaussian
        return Problem(case["matrix"], family(case["y"]), case["weights"], tol=tol)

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
            loss(self.case["family"], self.case["y"][test], eta).mean(axis=1)


class Adelie(Peer):
    def path(self, rows, weights, tol, deadline):
        import adelie

        share = np.bincount(rows, minlength=len(self.X)) / len(rows)  # as its own CV does
        glm = getattr(adelie.glm, self.case["family"])(self.case["y"], weights=share)
        state = adelie.grpnet(
            self.X,
            glm,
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
    def path(self, rows, weights, tol, deadline):
        from skglm import datafits, penalties, solvers

        # Its Newton solver fails on WeightedL1 with an intercept, so the weights scale the columns.
        weights = np.where(weights > 1e-6, weights, np.inf)
        X, y = np.asfortranarray(self.X[rows] / weights), self.case["y"][rows]
        if self.case["family"] == "gaussian":
            datafit, solver = datafits.Quadratic(), solvers.AndersonCD(tol=tol * y.std())
        else:
            datafit, solver, y = datafits.Logistic(), solvers.ProxNewton(tol=tol), 2 * y - 1
        coef, path = np.zeros(X.shape[1] + 1), []
        for strength in self.case["lambdas"]:
            penalty = penalties.L1(strength)
            coef = solver.solve(X, y, datafit, penalty, coef, X @ coef[:-1] + coef[-1])[0]
            path.append(coef.copy())
            if time.process_time() > deadline:
                raise TimeoutError
        return np.array(path)[:, -1], np.array(path)[:, :-1] / weights


def measure(solver, case, limit):
    """The least CPU time of a few runs. skglm gives up, and scores `limit`, if it is slower.

    One path, of the eleven in a cross-validation, may take a quarter of the limit.
    """
    solver.full_path(1.0, np.inf)  # imports and compiles
    try:
        for tol in 10.0 ** -np.arange(2, 14):
            path = solver.full_path(tol, time.process_time() + limit / 4)
            gap = (objective(case, *path) / case["optimum"] - 1).max()
            if gap <= case["accuracy"][0]:
                break
        times = []
        while len(times) < 5 and sum(times) < 1:
            start = time.process_time()
            solver.cross_validate(tol, start + limit)
            times.append(time.process_time() - start)
    except TimeoutError:
        return {"seconds": limit, "gave_up": True}
    return {"seconds": min(times), "tolerance": tol, "gap": gap, "gave_up": False}


def main(name, folder):
    warnings.simplefilter("ignore")
    solver = {"bakeoff": Bakeoff, "adelie": Adelie, "skglm": Skglm}[name]
    for path in sorted(Path(folder).iterdir()):
        case = read_case(path)
        result = measure(solver(case), case, case["limit"][0])
        print(json.dumps({"dataset": path.name, **result}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
