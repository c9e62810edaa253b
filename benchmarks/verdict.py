"""How often the verdict of `bakeoff compare` is wrong, and how often it finds a real gap.

    python benchmarks/verdict.py [SCENARIO ...]

Each seeded table goes through the real reading, splitting, fitting and verdict code, in this
process. A scenario's true gap to a black box is the mean gap over its tables. Errors are likeliest
when the truth lies on a boundary, so each table is also judged with the transparent scores moved
until the true gap is 0, the margin, and 10 points.
"""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from bakeoff.analysis.judging import Parts
from bakeoff.analysis.scoring import test_scores
from bakeoff.analysis.verdict import PartScores
from bakeoff.data.files.load import load
from bakeoff.data.files.options import UserFile
from bakeoff.data.splits import derive_seed, make_split
from bakeoff.models.contract import Shape
from bakeoff.study.fitting import fit_repeats
from bakeoff.study.loading import merged
from bakeoff.study.own_table import TABLE, checked, study_for
from bakeoff.study.planning import make_plan

MARGIN = 0.02
# Ten times as many tables for the time. A single black box is also the hardest case for the rules.
TWO_MODELS = {
    "models": ["lasso", "svm_rbf", "baseline"],
    "splits": {"folds": 3},
    "settings": {"svm_rbf": {"grid": {"C": [1], "gamma": [0.5]}}, "lasso": {"n_lambdas": 20}},
}


@dataclass(frozen=True)
class Scenario:
    task: str
    rows: int
    wave: float  # the strength of a pattern that no short equation follows
    tables: int
    all_models: bool = False


SCENARIOS = {
    "numeric-100": Scenario("regression", 100, 0.7, 100),
    "binary-100": Scenario("binary", 100, 0.7, 100),
    "numeric-1000": Scenario("regression", 1000, 0.7, 30),
    "binary-1000": Scenario("binary", 1000, 0.7, 30),
    "numeric-gap": Scenario("regression", 1000, 1.15, 5, all_models=True),
    "binary-gap": Scenario("binary", 1000, 1.85, 5, all_models=True),
}


def simulate(scenario: Scenario, random: np.random.Generator) -> pd.DataFrame:
    x = random.uniform(-1, 1, (scenario.rows, 4))
    signal = 1.5 * x[:, 0] - x[:, 3] + scenario.wave * np.sin(3 * x[:, :3].sum(axis=1))
    if scenario.task == "binary":
        y = (random.random(scenario.rows) < expit(1.5 * signal)) * 1
    else:
        y = signal + random.normal(size=scenario.rows)
    return pd.DataFrame(x, columns=list("abcd")).assign(y=y)


def run(table: pd.DataFrame, all_models: bool, folder: Path) -> tuple[PartScores, Parts]:
    file = UserFile(path=folder / "table.csv", target="y")
    table.to_csv(file.path, index=False)
    dataset = load(file)
    study, outcome = study_for(file, dataset, Shape()), dataset.outcome
    config = checked(study if all_models else merged(study, TWO_MODELS), dataset)
    split = make_split(dataset, TABLE, config.seed, config.splits)
    lines = pd.DataFrame(
        {"model": fit.model, "transparent": fit.transparent}
        | repeat.summary
        | test_scores(outcome, repeat.tables["predictions"], one_scale=True)
        for fit in make_plan(config).fits
        for repeat in fit_repeats(fit, dataset, split)
    )
    return PartScores.of(lines, outcome.headline, "baseline"), Parts.of(split, dataset.groups)


def answer(scores: PartScores, parts: Parts, shift: float) -> str:
    return replace(scores, transparent=scores.transparent + shift).judged(parts, MARGIN).answer


def wrong_answers(gap: float) -> set[str]:
    """Something predicts in every scenario, so `nothing_predicts` is counted on its own."""
    untrue = {
        "transparent_better": gap <= 0,
        "transparent_suffices": gap <= -MARGIN,
        "black_box_better": gap >= 0,
    }
    return {name for name, is_untrue in untrue.items() if is_untrue}


def report(name: str, scenario: Scenario) -> None:
    started, results = time.process_time(), []
    for number in range(scenario.tables):
        table = simulate(scenario, np.random.default_rng(derive_seed(name, number)))
        with tempfile.TemporaryDirectory() as folder:
            results.append(run(table, scenario.all_models, Path(folder)))
    gaps = pd.DataFrame(
        each.black_boxes.rsub(each.transparent, axis=0).mean() for each, _ in results
    )
    best = gaps[gaps.mean().idxmin()]
    print(
        f"{name}: {scenario.tables} tables in {time.process_time() - started:.0f} CPU s; "
        f"true gap to {best.name} {100 * best.mean():.1f} (SE {100 * best.sem():.1f})"
    )
    truths = {"as it is": best.mean(), "at 0": 0, "at the margin": -MARGIN, "at 10 points": -0.1}
    for label, gap in truths.items():
        answers = Counter(answer(*result, gap - best.mean()) for result in results)
        wrong = sum(answers[each] for each in wrong_answers(gap))
        print(f"  {label}: {wrong} wrong; {dict(answers)}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or SCENARIOS:
        report(name, SCENARIOS[name])
