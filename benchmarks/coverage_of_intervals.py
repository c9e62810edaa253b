"""Do the 95% intervals cover the true difference 95% of the time?

python benchmarks/coverage_of_intervals.py [SCORES.csv] [--runs N]

First on simulated scores, then on datasets drawn with replacement from a scores file, where the
truth is that file's mean difference. Exits with 1 if the paired intervals miss a requirement.
"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from bakeoff.meta_analysis.statistics.mixed_model import fit_mixed_model
from bakeoff.meta_analysis.statistics.paired import compare, paired_test
from bakeoff.meta_analysis.statistics.scores import dataset_means
from bakeoff.meta_analysis.stored import read_findings

SEED, MARGIN = 20240831, 0.02
# Each model's true shortfall from the reference, and the sd of its dataset-by-model effect.
MODELS = {
    "reference": (0, 0.005),
    "steady, at +margin": (MARGIN, 0.005),
    "steady, at -margin": (-MARGIN, 0.01),
    "varied, at +margin": (MARGIN, 0.04),
    "erratic": (0.05, 0.15),
}
DESIGNS = [(10, 3), (39, 1), (39, 3), (73, 3)]  # datasets, repeats


def simulated_scores(rng: np.random.Generator, datasets: int, repeats: int) -> pd.DataFrame:
    shortfall, spread = np.array(list(MODELS.values())).T[:, :, None]
    split_sd = rng.uniform(0.005, 0.03, (datasets, 1, 1))  # small datasets have noisier splits
    score = (
        rng.normal(0.75, 0.1, (datasets, 1, 1))
        + rng.normal(-shortfall, spread, (datasets, len(MODELS), 1))
        + rng.normal(0, split_sd, (datasets, 1, repeats))
        + rng.normal(0, split_sd, (datasets, len(MODELS), repeats))
    )
    dataset, model, _ = np.indices(score.shape).reshape(3, -1)
    names = np.array(list(MODELS))[model]
    return pd.DataFrame(
        {"dataset": dataset, "model": names, "status": "ok", "score": score.ravel()}
    )


def covers(intervals: Iterable[pd.DataFrame], truth: pd.Series) -> pd.Series:
    """The share of runs, by model, in which the interval holds the truth."""
    runs = pd.concat(intervals, ignore_index=True)
    true = truth[runs["model"]].to_numpy()
    return ((runs["ci_low"] <= true) & (true <= runs["ci_high"])).groupby(runs["model"]).mean()


def simulate(runs: int) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    truth = pd.Series({model: shortfall for model, (shortfall, _) in MODELS.items()})
    tables = {}
    for design in DESIGNS:
        studies = (dataset_means(simulated_scores(rng, *design), "score") for _ in range(runs))
        results = [compare(means, "reference", MARGIN) for means in studies]
        verdicts = pd.concat(results).set_index("model")["verdict"]
        equivalent = (verdicts == "equivalent").groupby("model").mean()
        tables[design] = pd.DataFrame(
            {"coverage": covers(results, truth), "equivalent": equivalent}
        )
    return pd.concat(tables, names=["datasets", "repeats"])


def resample(scores_file: Path, runs: int) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    findings = read_findings(scores_file, "srl", 100 * MARGIN, None, None)
    reference, tables = findings.reference, {}
    for task, means in findings.means.items():
        means = means.dropna()
        differences = means.drop(columns=reference).rsub(means[reference], axis=0)
        draws = rng.integers(len(means), size=(runs, len(means)))
        paired = (
            pd.DataFrame(
                {"model": model} | paired_test(column.to_numpy()[rows], MARGIN) for rows in draws
            )
            for model, column in differences.items()
        )
        # The mixed model is slower, and a tenth of the runs shows how far off it is.
        mixed = (_mixed(means.iloc[rows], reference) for rows in draws[: runs // 10])
        truth = differences.mean()
        tables[task] = pd.DataFrame(
            {
                "paired": covers(paired, truth),
                "mixed": covers(mixed, -truth),
            }
        )
    return pd.concat(tables, names=["task"])


def _mixed(means: pd.DataFrame, reference: str) -> pd.DataFrame:
    values = means.reset_index(drop=True).reset_index(names="dataset").melt("dataset")
    return fit_mixed_model(values, reference).terms.iloc[1:].rename(columns={"term": "model"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, nargs="?")
    parser.add_argument("--runs", type=int, default=2000)
    arguments = parser.parse_args()
    simulated = simulate(arguments.runs)
    print(f"Simulated scores, {arguments.runs} runs, in %\n{(100 * simulated).round(1)}\n")
    checks = {
        "simulated coverage is 93 to 97%": simulated["coverage"].between(0.93, 0.97).all(),
        "at most 5% claim equivalence at the margin": simulated["equivalent"].max() <= 0.05,
    }
    if arguments.scores:
        resampled = resample(arguments.scores, 5 * arguments.runs)
        print(f"Coverage on resampled scores, in %\n{(100 * resampled).round(1)}\n")
        checks["resampled paired coverage is at least 92%"] = resampled["paired"].min() >= 0.92
    for check, met in checks.items():
        print(f"{'met' if met else 'NOT MET'}: {check}")
    sys.exit(0 if all(checks.values()) else 1)


if __name__ == "__main__":
    main()
