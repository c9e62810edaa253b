"""Time a 10-fold cross-validated Cox lasso, and a multinomial one, beside cv.glmnet.

Both get the same design, penalty weights, lambdas and folds, and one core. Each runs at the loosest
power-of-ten tolerance that brings its objective within ACCURACY of the optimum at every lambda.
Ties follow Breslow's rule, which every glmnet has. Set OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, load_wine

from bakeoff.srl import SparsityRankedSurvival
from bakeoff.srl.ranked.design import build_design
from bakeoff.srl.ranked.weights import penalty_weights
from bakeoff.srl.selection import cross_validate, make_folds
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Multinomial
from bakeoff.srl.solver.path import PathProblem
from bakeoff.srl.terms.columns import learn_columns
from bakeoff.srl.terms.encoding import Encoder

ACCURACY = 1e-4  # relative
HERE = Path(__file__).parent


def predictors(rows, columns, rng):
    X = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    return pd.DataFrame(X).add_prefix("x")


def survival(rows, columns):
    """Times in whole days, so that many are tied, and about a third censored."""
    rng = np.random.default_rng(0)
    X = predictors(rows, columns, rng)
    times = rng.exponential(np.exp(-0.7 * X["x0"] + 0.5 * X["x1"] - 0.4 * X["x2"] * X["x3"]))
    ends = rng.exponential(2, rows)
    return X, (times <= ends) * 1.0, np.ceil(365 * np.minimum(times, ends))


def classes(rows, columns, count):
    rng = np.random.default_rng(0)
    X = predictors(rows, columns, rng)
    signal = np.column_stack([X["x0"], X["x1"], X["x2"] * X["x3"]])
    return X, (signal @ rng.normal(size=(3, count)) + rng.gumbel(size=(rows, count))).argmax(axis=1)


def cases():
    for rows, columns in [(200, 6), (400, 12), (1000, 10), (3000, 8)]:
        X, events, times = survival(rows, columns)
        yield "cox", "simulated", X, events, Cox(events, times, efron=False)
    for name, (X, y) in [
        ("iris", load_iris(return_X_y=True, as_frame=True)),
        ("wine", load_wine(return_X_y=True, as_frame=True)),
        ("4 simulated classes", classes(500, 10, 4)),
        ("6 simulated classes", classes(1500, 8, 6)),
    ]:
        y = np.asarray(y)
        yield "multinomial", name, X, y, Multinomial((y == np.unique(y)[:, None]) * 1.0)


def objective(problem, lambdas, intercepts, coefs):
    """Half the mean deviance, plus the penalty. `coefs` is lambdas by scores by terms."""
    etas = intercepts[..., None] + coefs @ problem.matrix
    losses = np.array([problem.family.evaluate(eta)[0] for eta in etas]) / len(problem.family)
    sizes = np.linalg.norm(coefs, axis=1) @ (problem.weights * problem.matrix.std(axis=1))
    return losses + lambdas * sizes


def own_objective(problem, lambdas):
    path, terms = problem.solve(lambdas), len(problem.matrix)
    coefs = path.all_coefs(terms).reshape(len(path), -1, terms)
    return objective(problem, lambdas, path.intercepts.reshape(len(path), -1), coefs)


def least_time(work, repeats):
    times = []
    for _ in range(repeats):
        start = process_time()
        work()
        times.append(process_time() - start)
    return min(times)


def compare(kind, X, y, family, rscript):
    columns = learn_columns(X, "zv")
    terms, matrix = build_design(columns, Encoder(columns).encode(X), len(y), 1, 2, "zv")
    weights, folds = (
        penalty_weights(terms, 0.5, False, True, False),
        make_folds(10, y, None, True, 0),
    )

    def problem(tol):
        return PathProblem(matrix, family, weights, tol=tol)

    lambdas = problem(1).lambdas(100, 0.005)
    lambdas = lambdas[: len(cross_validate(problem(1e-3), lambdas, folds)[2].error)]
    optimum = own_objective(problem(1e-7), lambdas)

    def is_accurate(objectives):
        return (objectives / optimum - 1).max() <= ACCURACY

    tolerances = 10.0 ** -np.arange(1, 13)
    tol = next(t for t in tolerances if is_accurate(own_objective(problem(t), lambdas)))
    ours = least_time(lambda: cross_validate(problem(tol), lambdas, folds), 3)

    fold = np.empty(len(y))
    for number, (_, test) in enumerate(folds, 1):
        fold[test] = number
    case = {"matrix": matrix, "y": y, "weights": weights, "lambdas": lambdas, "fold": fold}
    case |= {"optimum": optimum, "accuracy": ACCURACY, "times": getattr(family, "times", [])}
    with tempfile.TemporaryDirectory() as folder:
        for name, value in case.items():  # as raw doubles, which R reads too
            np.asarray(value, float).tofile(Path(folder) / name)
        theirs = json.loads(subprocess.check_output([rscript, HERE / "families.R", kind, folder]))
    design = f"{len(y)} × {len(terms)}, {len(lambdas)} λ"
    return {"design": design, "tol": tol, "bakeoff": ours, **theirs}


def beside_glmnet(rscript):
    table = pd.DataFrame(
        {"family": kind, "data": name, **compare(kind, X, y, family, rscript)}
        for kind, name, X, y, family in cases()
    )
    table["ratio"] = table["glmnet"] / table["bakeoff"]
    print(table.to_string(index=False, float_format="{:.3g}".format))
    for kind, ratios in table.groupby("family")["ratio"]:
        print(f"{kind}: glmnet over ours, geometric mean {np.exp(np.log(ratios).mean()):.1f}")


def scaling():
    def seconds(rows, repeats):
        X, events, times = survival(rows, 20)
        y = np.column_stack([events, times])
        return least_time(lambda: SparsityRankedSurvival().fit(X, y), repeats)

    small, large = seconds(10_000, 2), seconds(100_000, 1)
    print(f"Cox, 20 columns: {small:.2f} s on 10,000 rows, {large:.1f} s on 100,000")
    print(f"Ratio {large / small:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="the Rscript of an R that has glmnet and survival")
    parser.add_argument("--scaling", action="store_true", help="time 10,000 and 100,000 rows")
    options = parser.parse_args()
    if options.rscript:
        beside_glmnet(options.rscript)
    if options.scaling:
        scaling()
