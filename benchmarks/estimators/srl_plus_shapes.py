"""What srl_plus finds in simulated tables: noise, smooth one-way effects, steps and U shapes."""

import argparse

import numpy as np
import pandas as pd

from bakeoff.srl import SRLPlusClassifier, SRLPlusRegressor

ROWS = (300, 1000, 3000)
ONE_WAY = (
    lambda z: z,
    lambda z: 1.5 * np.tanh(z),
    lambda z: 1.2 * np.tanh(2 * z),
    lambda z: -1.5 * np.exp(-(z.clip(-2) + 2) / 1.2) * 3,
    lambda z: np.log1p(np.exp(2 * z)) * 0.8,
    lambda z: np.exp(z / 2) * 1.5,
)
DIP = 0.1  # of an effect's range
CLIFF = 0.1  # of an effect's range, from one of 2,000 even points to the next


def simulate(seed, n_effects, first_effect=None):
    """Eight columns that are normal, skewed or whole numbers, and a number or two classes."""
    rng = np.random.default_rng(seed)
    n_rows = ROWS[seed % len(ROWS)]
    z = rng.normal(size=(8, n_rows)) * 0.9 + rng.normal(size=n_rows) * 0.44
    forms = (lambda z: 50 + 10 * z, lambda z: np.exp(3 + 0.7 * z), lambda z: np.round(60 + 12 * z))
    X = pd.DataFrame({f"x{j}": forms[j % 3](z[j]) for j in range(len(z))})
    signal = np.zeros(n_rows)
    for j in range(n_effects):
        shape = ONE_WAY[rng.integers(len(ONE_WAY))]
        size = rng.choice([-1, 1]) * rng.uniform(0.3, 0.9)
        signal += first_effect(z[j]) if first_effect and j == 0 else size * shape(z[j])
    if seed % 2:
        return X, signal - signal.mean() + rng.logistic(size=n_rows) > 0.5
    return X, signal + rng.normal(size=n_rows)


def fitted(X, y, cv):
    return (SRLPlusClassifier if y.dtype == bool else SRLPlusRegressor)(cv=cv).fit(X, y)


def shape_of(model, X, name):
    """The largest dip and jump along a column's whole range, as shares of the effect's range."""
    grid = np.linspace(X[name].min(), X[name].max(), 2000)
    rows = pd.DataFrame({other: X[other].median() for other in X} | {name: grid})
    curve = model.contributions(rows).sum(axis=1).to_numpy()
    if np.ptp(curve) < 1e-9:
        return 0, 0
    dip = min((np.maximum.accumulate(up) - up).max() for up in (curve, -curve))
    return dip / np.ptp(curve), np.abs(np.diff(curve)).max() / np.ptp(curve)


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument(
        "--tables", type=int, default=120, help="of noise, and of smooth effects"
    )
    arguments.add_argument("--first-seed", type=int, default=1000)
    arguments.add_argument("--cv", type=int, default=5)
    options = arguments.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.tables)

    empty = [not fitted(*simulate(seed, 0), options.cv).terms_ for seed in seeds]
    print(f"Noise: no term in {sum(empty)} of {len(empty)} tables")

    worst = []
    for seed in seeds:
        X, y = simulate(seed, 5)
        model = fitted(X, y, options.cv)
        worst.append(np.max([shape_of(model, X, name) for name in X], axis=0))
    dips, cliffs = (np.array(worst) > [DIP, CLIFF]).sum(axis=0)
    print(f"Smooth one-way effects: a dip in {dips} and a cliff in {cliffs} of {len(seeds)}")

    truths = {"step": lambda z: 1.5 * (z > 0.5), "U": lambda z: 0.5 * z**2}
    for (name, truth), measure in zip(truths.items(), (1, 0), strict=True):
        found = {n_rows: [] for n_rows in ROWS}
        for seed in seeds[: len(seeds) // 4]:
            X, y = simulate(seed, 5, truth)
            found[len(X)].append(shape_of(fitted(X, y, options.cv), X, "x0")[measure] > 0.3)
        counts = (f"{sum(each)} of {len(each)} at {n_rows} rows" for n_rows, each in found.items())
        print(f"A true {name}: found in {', '.join(counts)}")


if __name__ == "__main__":
    main()
