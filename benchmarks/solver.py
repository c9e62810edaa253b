"""Time a 10-fold cross-validation of the lasso's path beside glmnet, adelie and skglm.

All get the same design, penalty weights, lambdas and folds, and one core. Each solver runs at the
loosest of its tolerances that brings the objective within ACCURACY of the optimum at every lambda.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from solver_timing import objective
from srl_data import paper_split, parser

from bakeoff.srl.ranked.design import build_design
from bakeoff.srl.ranked.weights import penalty_weights
from bakeoff.srl.selection import cross_validate
from bakeoff.srl.solver.families import Binomial, Gaussian
from bakeoff.srl.solver.path import Problem
from bakeoff.srl.terms.columns import learn_columns
from bakeoff.srl.terms.encoding import Encoder

ACCURACY = 1e-4  # relative
LEAST_LIMIT = 3  # seconds; skglm is stopped once it has taken this long and lost to another peer
DATASETS = [
    *("542_pollution", "522_pm10", "1028_SWD", "503_wind"),
    *("hungarian", "breast_w", "monk2", "ionosphere", "credit_g"),
    "GAMETES_Epistasis_2_Way_20atts_0.1H_EDM_1_1",
]
HERE = Path(__file__).parent
ONE_CORE = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def make_case(split):
    """The paper's design, the lambdas that every fold reaches, and the optimum at each."""
    columns, y = learn_columns(split.X, "nzv"), split.y
    terms, matrix = build_design(columns, Encoder(columns).encode(split.X), len(y), 1, 2, "nzv")
    weights = penalty_weights(terms, 0.5, False, True, False)
    family = "binomial" if split.binary else "gaussian"
    problem = Problem(matrix, (Binomial if split.binary else Gaussian)(y), weights, tol=1e-9)
    lambdas = problem.lambdas(100, 0.005)
    path, _, validation = cross_validate(problem, lambdas, split.folds["srl"])
    lambdas, fold = lambdas[: len(validation.error)], np.empty(len(y), int)
    for number, (_, test) in enumerate(split.folds["srl"]):
        fold[test] = number
    case = {"family": family, "matrix": matrix, "y": y, "weights": weights, "lambdas": lambdas}
    coefs = path.all_coefs(len(terms))[: len(lambdas)]
    optimum = objective(case, path.intercepts[: len(lambdas)], coefs)
    return case | {"fold": fold, "optimum": optimum, "accuracy": ACCURACY}


def run(command, folder):
    done = subprocess.run(
        [*command, folder], env=os.environ | ONE_CORE, stdout=subprocess.PIPE, check=True
    )
    return pd.DataFrame(map(json.loads, done.stdout.splitlines())).set_index("dataset")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--rscript", help="the Rscript of an R that has glmnet")
    arguments.add_argument("--adelie", help="the python of an environment that has adelie")
    arguments.add_argument("--skglm", help="the python of an environment that has skglm")
    options = arguments.parse_args()
    timing = HERE / "solver_timing.py"
    commands = {
        "bakeoff": [sys.executable, timing, "bakeoff"],
        "glmnet": [options.rscript, HERE / "solver_glmnet.R"],
        "adelie": [options.adelie, timing, "adelie"],
        "skglm": [options.skglm, timing, "skglm"],
    }
    splits, designs = pd.read_csv(options.splits), {}
    with tempfile.TemporaryDirectory() as folder:
        for name in DATASETS:
            case = make_case(paper_split(options.pmlb, splits, name))
            designs[name] = "{} × {}, {} λ".format(*case["matrix"].T.shape, len(case["lambdas"]))
            (Path(folder) / name).mkdir()
            for key, value in case.items():  # as raw doubles, which R reads too
                value = value == "binomial" if key == "family" else value
                np.asarray(value, float).tofile(Path(folder) / name / key)
        results = {}
        for solver, command in commands.items():
            for name in DATASETS:
                peers = [results[peer]["seconds"][name] for peer in results if peer != "bakeoff"]
                limit = max(LEAST_LIMIT, min(peers, default=np.inf))
                np.array(limit, float).tofile(Path(folder) / name / "limit")
            if command[0]:
                results[solver] = run(command, folder)

    for name, result in results.items():
        print(name, result.loc[DATASETS].to_string(), sep="\n", end="\n\n")
    seconds = pd.DataFrame({name: result["seconds"] for name, result in results.items()})
    seconds["ratio"] = seconds.drop(columns="bakeoff").min(axis=1) / seconds["bakeoff"]
    print(pd.Series(designs, name="design").to_frame().join(seconds.round(4)).to_string())
    print(f"Fastest peer over ours: geometric mean {np.exp(np.log(seconds['ratio']).mean()):.2f}")


if __name__ == "__main__":
    main()
