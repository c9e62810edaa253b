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
from scipy.stats import gmean
from solver_timing import objective
from srl_data import paper_split, parser

from bakeoff.srl.ranked.design import build_design
from bakeoff.srl.ranked.weights import penalty_weights
from bakeoff.srl.selection import cross_validate
from bakeoff.srl.solver.families import Binomial, Gaussian
from bakeoff.srl.solver.path import LASSO, PathProblem
from bakeoff.srl.solver.penalties import SHAPES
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
TIMING = HERE / "solver_timing.py"
ONE_CORE = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def make_case(split, matrix, weights, lambdas, path, penalty=LASSO):
    """What a solver is given, and the objective that `path` reaches at each lambda."""
    fold = np.empty(len(split.y), int)
    for number, (_, test) in enumerate(split.folds["srl"]):
        fold[test] = number
    case = {"binary": split.binary, "matrix": matrix, "y": split.y, "weights": weights}
    case |= {"lambdas": lambdas, "fold": fold, "accuracy": ACCURACY, "limit": LEAST_LIMIT}
    case |= {"shape": SHAPES[penalty.shape], "l1_ratio": penalty.l1_ratio}
    case |= {"concavity": penalty.concavity}
    return case | {"optimum": objective(case, *(part[: len(lambdas)] for part in path))}


def paper_case(split):
    """The paper's design, the lambdas that every fold reaches, and the optimum at each."""
    columns, y = learn_columns(split.X, "nzv"), split.y
    terms, matrix = build_design(columns, Encoder(columns).encode(split.X), len(y), 1, 2, "nzv")
    weights = penalty_weights(terms, 0.5, False, True, False)
    problem = PathProblem(matrix, (Binomial if split.binary else Gaussian)(y), weights, tol=1e-9)
    lambdas = problem.lambdas(100, 0.005)
    path, _, validation = cross_validate(problem, lambdas, split.folds["srl"])
    lambdas, optimum = lambdas[: len(validation.error)], path.all_coefs(len(terms))
    return make_case(split, matrix, weights, lambdas, (path.intercepts, optimum))


def run(command, cases):
    """One solver's results by case, from a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        for name, case in cases.items():
            Path(folder, name).mkdir()
            for key, value in case.items():  # as raw doubles, which R reads too
                np.asarray(value, float).tofile(Path(folder, name, key))
        lines = subprocess.check_output([*command, folder], env=os.environ | ONE_CORE)
    return pd.DataFrame(map(json.loads, lines.splitlines())).set_index("dataset").loc[list(cases)]


def parse(description):
    """The options, and the command of each peer that they locate."""
    arguments = parser(description)
    arguments.add_argument("--rscript", help="the Rscript of an R that has glmnet")
    arguments.add_argument("--adelie", help="the python of an environment that has adelie")
    arguments.add_argument("--skglm", help="the python of an environment that has skglm")
    options = arguments.parse_args()
    commands = {
        "glmnet": [options.rscript, HERE / "solver_glmnet.R"],
        "adelie": [options.adelie, TIMING, "adelie"],
        "skglm": [options.skglm, TIMING, "skglm"],
    }
    return options, {peer: command for peer, command in commands.items() if command[0]}


def report(cases, ours, peers):
    """`ours` and `peers` are results by name."""
    for name, result in (ours | peers).items():
        print(name, result.to_string(), sep="\n", end="\n\n")
    seconds = pd.DataFrame({name: result["seconds"] for name, result in (ours | peers).items()})
    ratios = seconds[list(ours)].rdiv(seconds[list(peers)].min(axis=1), axis=0)
    designs = [
        "{} × {}, {} λ".format(*case["matrix"].T.shape, len(case["lambdas"]))
        for case in cases.values()
    ]
    table = seconds.round(4).join(ratios.round(1).add_prefix("peer ÷ "))
    print(table.assign(design=designs).to_string())
    for name, own in ratios.items():
        print(f"Fastest peer ÷ {name}: geometric mean {gmean(own):.2f}", flush=True)


def main():
    options, peers = parse(__doc__)
    splits, results = pd.read_csv(options.splits), {}
    cases = {name: paper_case(paper_split(options.pmlb, splits, name)) for name in DATASETS}
    ours = run([sys.executable, TIMING, "bakeoff"], cases)
    for peer, command in peers.items():
        for name, case in cases.items():
            fastest = min((other["seconds"][name] for other in results.values()), default=np.inf)
            case["limit"] = max(LEAST_LIMIT, fastest)
        results[peer] = run(command, cases)
    report(cases, {"bakeoff": ours}, results)


if __name__ == "__main__":
    main()
