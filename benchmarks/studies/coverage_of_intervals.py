"""Do a study's intervals cover the truth, and how often does its answer hold a wrong verdict?

python benchmarks/studies/coverage_of_intervals.py [--runs N]

First on simulated scores, then on datasets drawn with replacement from the study as-published,
where the truth is its mean difference. Exits with 1 if the paired intervals miss a requirement.
"""

import argparse
import sys
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from bakeoff.engine.resources import REFERENCE as STORED
from bakeoff.meta_analysis.peterson.mixed_model import fit_mixed_model
from bakeoff.meta_analysis.statistics.paired import paired_test
from bakeoff.meta_analysis.statistics.views import View
from bakeoff.meta_analysis.study import read_study

SEED = 20240831
MARGIN = 0.02
REFERENCE = "srl"
# Each rival's true shortfall from the reference, and the sd of its dataset-by-model effect.
RIVALS = {
    "steady, level": (0, 0.005),
    "varied, level": (0, 0.04),
    "erratic, level": (0, 0.15),
    "steady, at +margin": (MARGIN, 0.005),
    "steady, at -margin": (-MARGIN, 0.01),
    "varied, at +margin": (MARGIN, 0.04),
    "varied, at -margin": (-MARGIN, 0.04),
    "erratic, behind": (0.05, 0.15),
}
DESIGNS = [(10, 3), (39, 1), (39, 3), (73, 3)]  # datasets, repeats


def simulated_leads(rng: np.random.Generator, datasets: int, repeats: int) -> dict[str, np.ndarray]:
    """The reference's lead over each rival, on each dataset."""
    shortfall, spread = np.array([(0, 0.005), *RIVALS.values()]).T
    split_sd = rng.uniform(0.005, 0.03, (datasets, 1))  # small datasets have noisier splits
    shape = (datasets, len(spread))
    scores = rng.normal(-shortfall, spread, shape) + rng.normal(0, split_sd / repeats**0.5, shape)
    return dict(zip(RIVALS, (scores[:, :1] - scores[:, 1:]).T, strict=True))


def is_true(verdict: str, truth: float) -> bool:
    return {
        "better": truth > 0,
        "worse": truth < 0,
        "equivalent": abs(truth) < MARGIN,
        "no worse": truth > -MARGIN,
        "cannot tell": True,
    }[verdict]


def error_rates(studies: Iterable[Mapping[str, np.ndarray]], truths: Mapping[str, float]) -> dict:
    """The plain intervals' coverage, and the shares of studies with any miss or wrong verdict."""
    rows = []
    for study, leads in enumerate(studies):
        for rival, truth in truths.items():
            row = paired_test(leads[rival], MARGIN, len(truths))
            covers = row["ci_low"] <= truth <= row["ci_high"]
            jointly = row["simultaneous_low"] <= truth <= row["simultaneous_high"]
            right = is_true(row["verdict"], truth)
            rows.append((study, rival, covers, jointly, right, right or row["verdict"] != "worse"))
    table = pd.DataFrame(rows, columns=["study", "rival", "covers", "jointly", "right", "fair"])
    coverage = table.groupby("rival")["covers"].mean()
    by_study = table.groupby("study")[["jointly", "right", "fair"]].all().mean()
    return {
        "least coverage": coverage.min(),
        "most coverage": coverage.max(),
        "simultaneous coverage": by_study["jointly"],
        "any wrong verdict": 1 - by_study["right"],
        "any wrong worse": 1 - by_study["fair"],  # one is enough to make the headline
    }


def simulate(runs: int) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    truths = {rival: shortfall for rival, (shortfall, _) in RIVALS.items()}
    rates = {
        design: error_rates((simulated_leads(rng, *design) for _ in range(runs)), truths)
        for design in DESIGNS
    }
    return pd.DataFrame(rates).T.rename_axis(["datasets", "repeats"])


def resample(tasks: Mapping[str, pd.DataFrame], runs: int) -> pd.DataFrame:
    """With the true leads as they are, and moved to 0 and to the margin, where verdicts can err."""
    rng = np.random.default_rng(SEED)
    leads = {
        f"{task} {rival}": (means[REFERENCE] - means[rival]).to_numpy()
        for task, means in tasks.items()
        for rival in means.columns.drop(REFERENCE)
    }

    def study(truths: Mapping[str, float]) -> dict[str, np.ndarray]:
        rows = {task: rng.integers(len(means), size=len(means)) for task, means in tasks.items()}
        return {
            name: own[rows[name.split()[0]]] - own.mean() + truths[name]
            for name, own in leads.items()
        }

    scenarios = {
        "as they are": {name: own.mean() for name, own in leads.items()},
        "all 0": dict.fromkeys(leads, 0.0),
        "all at -margin": dict.fromkeys(leads, -MARGIN),
    }
    rates = {
        name: error_rates((study(truths) for _ in range(runs)), truths)
        for name, truths in scenarios.items()
    }
    return pd.DataFrame(rates).T


def mixed_coverage(means: pd.DataFrame, runs: int) -> pd.Series:
    """The share of resampled studies in which the mixed model's interval holds the truth."""
    rng = np.random.default_rng(SEED)
    truth = means.drop(columns=REFERENCE).sub(means[REFERENCE], axis=0).mean()
    covered = []
    for _ in range(runs):
        drawn = means.iloc[rng.integers(len(means), size=len(means))].reset_index(drop=True)
        values = drawn.reset_index(names="dataset").melt("dataset")
        terms = fit_mixed_model(values, REFERENCE).terms.set_index("term").loc[truth.index]
        covered.append(truth.between(terms["ci_low"], terms["ci_high"]))
    return pd.DataFrame(covered).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    allowed = 0.05 + 2 * np.sqrt(0.05 * 0.95 / runs)
    simulated = simulate(runs)
    print(f"Simulated scores, {runs} runs, in %\n{(100 * simulated).round(1).to_string()}\n")
    checks = {
        "simulated coverage is at least 93%": simulated["least coverage"].min() >= 0.93,
        "5% of simulated studies err at most": simulated["any wrong verdict"].max() <= allowed,
    }
    study = read_study(STORED / "as-published" / "scores.csv")
    scores = View(study.dataset_names).scores(study.scores)
    tasks = {task: own.complete for task, own in scores.items()}
    resampled = resample(tasks, 2 * runs)
    print(f"Resampled, {2 * runs} runs, in %\n{(100 * resampled).round(1).to_string()}\n")
    mixed = pd.DataFrame({task: mixed_coverage(own, runs // 8) for task, own in tasks.items()})
    print(f"The mixed model's coverage, {runs // 8} runs, in %\n{(100 * mixed).round(1)}\n")
    checks["resampled coverage is at least 92%"] = resampled["least coverage"].min() >= 0.92
    checks["5% of resampled headlines err at most"] = resampled["any wrong worse"].max() <= 0.05
    for check, met in checks.items():
        print(f"{'met' if met else 'NOT MET'}: {check}")
    sys.exit(0 if all(checks.values()) else 1)


if __name__ == "__main__":
    main()
