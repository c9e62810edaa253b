"""How often the 95% confidence intervals hold the truth, and how much time they add.

    python benchmarks/estimators/intervals.py rows       # the intervals of predictions
    python benchmarks/estimators/intervals.py outcomes   # the same for other outcomes and samples
    python benchmarks/estimators/intervals.py forced     # the interval of a forced term
    python benchmarks/estimators/intervals.py time

The priors were chosen on the truths of DESIGN, with seeds below 1000. Each ± is a Monte Carlo
standard error over the tables. To save time the fits have fewer folds than by default, except when
they are timed.
"""

import argparse
import time
import warnings
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from bakeoff import srl

NEW_ROWS = 1000
HORIZON = 0.7
EFFECT = 0.5  # of the forced treatment
ROLES = {"two classes": "Classifier", "three classes": "Classifier", "survival": "Survival"}


def predictors(rng, rows, columns=10, correlation=0.3):
    shared = rng.normal(size=(rows, 1))
    x = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * rng.normal(size=(rows, columns))
    return pd.DataFrame(x).add_prefix("x")


def null(rng, rows):
    return predictors(rng, rows), np.zeros(rows)


def lines(rng, rows):
    X = predictors(rng, rows)
    return X, 0.8 * X.x0 - 0.6 * X.x1 + 0.4 * X.x2


def curves(rng, rows):
    X = predictors(rng, rows)
    return X, np.sin(1.5 * X.x0) + 0.35 * X.x1**2 - 0.8 * np.maximum(X.x2 - 0.3, 0) + 0.3 * X.x3


def products(rng, rows):
    X = predictors(rng, rows, correlation=0)
    return X, 0.6 * X.x0 + 0.5 * X.x0 * X.x1 - 0.7 * X.x2 * (X.x3 > 0) + 0.2 * X.x4 * X.x5


def weak(rng, rows):
    X = predictors(rng, rows, 20, correlation=0.1)
    return X, X.to_numpy() @ (0.5 * (-1) ** np.arange(20) / np.arange(1, 21) ** 0.7)


def mixed(rng, rows):
    X = predictors(rng, rows, 12, correlation=0.2)
    site = rng.integers(6, size=rows)
    flag = rng.random(rows) < 0.4
    strong = 0.7 * np.tanh(2 * X.x0) + 0.4 * np.abs(X.x1) + 0.5 * X.x2 * flag
    slight = 0.08 * (X.x3 - X.x4 + X.x5 - X.x6 + X.x7 * X.x8) + 0.08 * (site - 2.5)
    return X.assign(site=pd.Categorical(site), flag=flag), strong + slight


def friedman(rng, rows):
    X = pd.DataFrame(rng.random((rows, 10))).add_prefix("x")
    total = 10 * np.sin(np.pi * X.x0 * X.x1) + 20 * (X.x2 - 0.5) ** 2 + 10 * X.x3 + 5 * X.x4
    return X, (total - 14.4) / 3


def credit(rng, rows):
    """Skewed amounts with a ratio, a step, a factor of 25 levels and informative blanks."""
    X = np.exp(0.6 * predictors(rng, rows, 8))
    town = rng.choice(25, rows, p=softmax(-np.arange(25) / 12))
    is_blank = rng.random(rows) < 0.15
    eta = 0.9 * np.log(X.x0 / X.x1) + 0.6 * (X.x2 > 1.4) + 0.25 * np.sin(7 * town)
    eta += np.where(is_blank, 0.4, -0.4 * np.sqrt(X.x3)) + 0.05 * X.x4
    return X.assign(x3=X.x3.mask(is_blank), town=pd.Categorical(town)), eta


def wide(rng, rows):
    X = predictors(rng, rows, 40, correlation=0.4)
    slight = 0.06 * X.iloc[:, 10:22].to_numpy() @ np.tile([1, -1, 1], 4)
    return X, 0.6 * X.x0 + np.exp(-(X.x1**2)) + 0.3 * X.x2 * X.x3 + 0.15 * X.x4**2 + slight - 0.8


def confounded(rng, rows):
    """A treatment that follows strong, weak and curved causes of the outcome."""
    X = predictors(rng, rows, 12, correlation=0.1)
    slight = X.iloc[:, 2:10].sum(axis=1)
    treated = rng.random(rows) < expit(0.8 * X.x0 + 0.4 * (X.x1**2 - 1) + 0.25 * slight - 0.5)
    eta = EFFECT * treated + 0.6 * X.x0 + 0.25 * (X.x1**2 - 1) + 0.07 * slight
    return X.assign(treated=treated.astype(int)), eta


def randomised(rng, rows):
    X, eta = mixed(rng, rows)
    treated = (rng.random(rows) < 0.3).astype(int)
    return X.assign(treated=treated), eta + EFFECT * treated


DESIGN = (mixed, curves, products, weak, lines, null)
UNSEEN = (friedman, credit, wide)


@dataclass
class Table:
    X: pd.DataFrame
    y: np.ndarray
    keywords: dict
    new: pd.DataFrame
    truth: np.ndarray  # the new rows' means, probabilities or risks


def simulate(truth, outcome, rows, seed):
    rng = np.random.default_rng([seed, rows, *truth.__name__.encode(), *outcome.encode()])
    X, eta = truth(rng, rows + NEW_ROWS)
    eta = np.asarray(eta)
    mean = eta
    keywords = {}
    noise = rng.normal(size=len(eta))
    if outcome == "two classes":
        mean = expit(eta - 0.5)
        y = rng.random(len(eta)) < mean
    elif outcome == "three classes":
        mean = softmax(np.column_stack([0 * eta, eta, 0.6 * X.x1 - 0.5 * eta]), axis=1)
        y = (rng.random((len(eta), 1)) > mean.cumsum(axis=1)).sum(axis=1)
    elif outcome == "count":  # overdispersed, with an exposure
        mean = np.exp(eta / 2)
        keywords["exposure"] = rng.uniform(0.5, 3, len(eta))
        y = rng.poisson(mean * keywords["exposure"] * rng.gamma(5, 1 / 5, len(eta)))
    elif outcome == "skewed number":
        mean = np.exp(eta / 2)
        y = mean * rng.gamma(5, 1 / 5, len(eta))
    elif outcome == "survival":
        mean = -np.expm1(-0.6 * HORIZON * np.exp(eta))
        times = rng.exponential(np.exp(-eta) / 0.6)
        ends = rng.uniform(0.3, 3, len(eta))
        y = np.column_stack([times < ends, np.minimum(times, ends)])
    elif outcome == "grouped number":  # five rows a group, which share half of the noise
        keywords["groups"] = np.arange(len(eta)) // 5
        order = np.argsort(X.x0[:rows].to_numpy() + rng.normal(0, 0.3, rows))
        keywords["groups"][order] = np.arange(rows) // 5  # and nearly share x0
        y = eta + (noise + rng.normal(size=len(eta))[keywords["groups"]]) / np.sqrt(2)
    else:
        y = eta + noise
        if outcome == "weighted number":
            keywords["sample_weight"] = rng.lognormal(0, 0.7, len(eta))
    keywords = {name: values[:rows] for name, values in keywords.items()}
    return Table(X[:rows], y[:rows], keywords, X[rows:], mean[rows:])


def fit(search, outcome, table, **parameters):
    estimator = getattr(srl, search + ROLES.get(outcome, "Regressor"))(**parameters)
    return estimator.fit(table.X, table.y, **table.keywords)


def measure(model, table):
    """The share of the new rows' truths that are held, the mean width and the squared error."""
    if model.link_ == "hazard":
        predicted = model.predict_risk(table.new, HORIZON)
        ends = model.predict_interval(table.new, horizon=HORIZON)
    else:
        predicted = getattr(model, "predict_proba", model.predict)(table.new)
        predicted = predicted[:, 1] if model.link_ == "logit" else predicted
        ends = model.predict_interval(table.new)
    low, high = np.moveaxis(ends, -1, 0)
    return {
        "held": np.mean((low <= table.truth) & (table.truth <= high)),
        "width": np.mean(high - low),
        "squares": np.mean((predicted - table.truth) ** 2),
    }


def percent(held):
    return f"{100 * held.mean():.1f} ± {100 * held.sem():.1f}"


def cell(tables):
    found = pd.DataFrame(tables)
    ratio = found["width"].mean() / np.sqrt(found["squares"].mean())
    return f"{percent(found['held'])} ({ratio:.1f})"


def coverage(truths, outcomes, seeds):
    print("Rows held, in per cent (mean width over the root mean squared error), of")
    print("the sparsity-ranked lasso | srl_plus | its size of 3 terms | its size of no terms")
    for truth, outcome, rows in product(truths, outcomes, (300, 1500)):
        found = []
        for seed in seeds:
            table = simulate(truth, outcome, rows, seed)
            plus = fit("SRLPlus", outcome, table, cv=2)
            lasso = fit("SparsityRanked", outcome, table, cv=5)
            models = (lasso, plus, plus.with_terms(3), plus.with_terms(0))
            found.append([measure(model, table) for model in models])
        cells = " | ".join(map(cell, zip(*found, strict=True)))
        print(f"{truth.__name__:9} {outcome:16} {rows:5} rows: {cells}", flush=True)


def forced(seeds):
    cases = [(confounded, "number", 300), (confounded, "number", 1500), (randomised, "number", 300)]
    cases += [(confounded, each, 300) for each in ("two classes", "count", "survival")]
    cases += [(confounded, each, 300) for each in ("weighted number", "grouped number")]
    for truth, outcome, rows in cases:
        effect = EFFECT / 2 if outcome == "count" else EFFECT
        held = []
        for seed in seeds:
            table = simulate(truth, outcome, rows, seed)
            model = fit("SRLPlus", outcome, table, always=["treated"], cv=2)
            term = model.summary().terms.query("forced").iloc[0]
            held.append(term["low"] <= effect <= term["high"])
        print(
            f"{truth.__name__:11} {outcome:16} {rows:5} rows: {percent(pd.Series(held))}",
            flush=True,
        )


def added_time():
    """The CPU time of default fits with intervals and cautions, over that of the same without."""
    outcomes = ("number", "two classes", "survival")
    for search, outcome in product(("SparsityRanked", "SRLPlus"), outcomes):
        fit(search, outcome, simulate(mixed, outcome, 300, 0))  # loads the compiled code
        for rows, repeats in (300, 5), (10_000, 1):
            spent = {True: 0.0, False: 0.0}
            for seed in range(repeats):
                table = simulate(mixed, outcome, rows, seed)
                for intervals in spent:
                    start = time.process_time()
                    fit(search, outcome, table, intervals=intervals)
                    spent[intervals] += (time.process_time() - start) / repeats
            print(
                f"{search:15} {outcome:12} {rows:6} rows: {1000 * spent[False]:5.0f} ms, "
                f"and intervals add {spent[True] / spent[False] - 1:.0%}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["rows", "outcomes", "forced", "time"])
    parser.add_argument("--tables", type=int, default=20, help="for each cell")
    parser.add_argument("--seed", type=int, default=1000, help="the first one")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.tables)
    warnings.simplefilter("ignore")
    if options.part == "rows":
        coverage(UNSEEN + DESIGN, ["number", "two classes"], seeds)
    elif options.part == "outcomes":
        others = ["three classes", "count", "skewed number", "survival"]
        others += ["weighted number", "grouped number"]
        coverage([credit], others, seeds)
    elif options.part == "forced":
        forced(seeds)
    else:
        added_time()
