"""How often the verdict of `bakeoff compare` is wrong, and how often it finds a real gap.

    python benchmarks/verdict.py [SCENARIO ...]

Each seeded table goes through the real reading, splitting, models and verdict of `compare`, in
this process. A scenario's true gap to a black box is the mean gap over its tables. Errors are
likeliest when the truth lies on a boundary, so each table is also judged with the transparent
scores moved until the true gap is 0, the margin, and 10 points.
"""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from bakeoff.comparison.judging import Parts
from bakeoff.comparison.study import TABLE, checked, study_for
from bakeoff.comparison.verdict import PartScores
from bakeoff.datasets.splits import derive_seed, make_split
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.scoring import test_scores
from bakeoff.engine.steps.fitting import fit_repeats
from bakeoff.models.contract import Shape
from bakeoff.reading.load import load
from bakeoff.reading.user_file import UserFile

MARGIN = 0.02
TABLES, ROWS, LONG_ROWS = 60, 120, 600
# Each scenario's options of `compare`.
SCENARIOS = {
    "numeric": {},
    "binary": {},
    "multiclass": {"task": "multiclass"},
    "count": {"exposure": "exposure"},
    "survival": {"event": "event"},
    "group": {"group": "subject"},
    "time": {"time": "day"},
    "long_time": {"time": "day"},  # the same drift in all, over more rows
}


def simulate(scenario: str, random: np.random.Generator) -> pd.DataFrame:
    """Two lines, and a wave that no short equation follows."""
    rows = LONG_ROWS if scenario == "long_time" else ROWS
    x = random.uniform(-1, 1, (rows, 4))
    signal = 1.5 * x[:, 0] - x[:, 3] + 0.7 * np.sin(3 * x[:, :3].sum(axis=1))
    columns = {"y": signal + random.normal(size=rows)}
    match scenario:
        case "binary":
            columns["y"] = (random.random(rows) < expit(1.5 * signal)) * 1
        case "multiclass":
            scores = 1.5 * np.column_stack([signal, -signal, 0.5 + x[:, 1]])
            columns["y"] = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
        case "count":
            exposure = random.uniform(1, 5, rows)
            columns = {"y": random.poisson(exposure * np.exp(signal / 2)), "exposure": exposure}
        case "survival":
            event, end = random.exponential(np.exp(-signal)), random.exponential(2, rows)
            columns = {"y": np.minimum(event, end), "event": (event < end) * 1}
        case "group":
            subject = np.arange(rows) // 4
            x[:, 1] = x[subject, 1]  # a trait, by which a model can tell the subjects apart
            own = random.normal(0, 0.7, rows)[subject]
            columns = {"y": columns["y"] + own, "subject": subject}
        case "time" | "long_time":
            drift = random.normal(0, 0.08 * (ROWS / rows) ** 0.5, rows).cumsum()
            columns = {"y": columns["y"] + drift, "day": np.arange(rows)}
    return pd.DataFrame(x, columns=list("abcd")).assign(**columns)


def run(table: pd.DataFrame, scenario: str, folder: Path) -> tuple[PartScores, Parts]:
    file = UserFile(path=folder / "table.csv", target="y", **SCENARIOS[scenario])
    table.to_csv(file.path, index=False)
    dataset = load(file)
    study, outcome = study_for(file, dataset, Shape()), dataset.outcome
    config = checked(study, dataset)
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


def report(name: str) -> None:
    started, results = time.process_time(), []
    for number in range(TABLES):
        table = simulate(name, np.random.default_rng(derive_seed(name, number)))
        with tempfile.TemporaryDirectory() as folder:
            results.append(run(table, name, Path(folder)))
    gaps = pd.DataFrame(
        each.black_boxes.rsub(each.transparent, axis=0).mean() for each, _ in results
    )
    best = gaps[gaps.mean().idxmin()]
    print(
        f"{name}: {TABLES} tables in {time.process_time() - started:.0f} CPU s; "
        f"true gap to {best.name} {100 * best.mean():.1f} (SE {100 * best.sem():.1f})"
    )
    truths = {"as it is": best.mean(), "at 0": 0, "at the margin": -MARGIN, "at 10 points": -0.1}
    for label, gap in truths.items():
        answers = Counter(answer(*result, gap - best.mean()) for result in results)
        wrong = sum(answers[each] for each in wrong_answers(gap))
        print(f"  {label}: {wrong} wrong; {dict(answers)}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or SCENARIOS:
        report(name)
