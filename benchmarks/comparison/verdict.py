"""How often the verdict of `bakeoff compare` is wrong, and how often it finds a real gap.

    python benchmarks/comparison/verdict.py [SCENARIO ...] [--tables N] [--store FOLDER]

Each seeded table goes through the real reading, splitting, models and verdict of `compare`, in
this process. A scenario's true gap to a black box is the mean gap over its tables. Errors are
likeliest when the truth lies on a boundary, so each table is also judged with the transparent
scores moved until the true gap is 0, the margin, and 10 points.

Each fit's scores and predictions are stored under its key. So a stopped run resumes, a changed
model is fitted again, and a change to the judging costs no fit.
"""

import argparse
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from bakeoff.comparison.cross_validation import CrossValidation
from bakeoff.comparison.evidence.performance import evidence_of
from bakeoff.comparison.judging import Parts
from bakeoff.comparison.study import TABLE, checked, study_for
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import derive_seed, make_split
from bakeoff.engine.plan.plan import Fit
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.steps.fitting import fit_repeats
from bakeoff.models.contract import Shape
from bakeoff.reading.user_file import UserFile

MARGIN = 0.02


class Scenario(NamedTuple):
    rows: int
    options: dict[str, str]  # of `compare`


SCENARIOS = {
    "numeric": Scenario(120, {}),
    "binary": Scenario(120, {}),
    "multiclass": Scenario(120, {"task": "multiclass"}),
    "count": Scenario(120, {"exposure": "exposure"}),
    "survival": Scenario(120, {"event": "event"}),
    "group": Scenario(120, {"group": "subject"}),
    "time": Scenario(120, {"time": "day"}),
    "long_time": Scenario(600, {"time": "day"}),  # the same drift in all, over more rows
    "weights": Scenario(120, {"weights": "weight"}),
    # In the next three, the signal explains about 10% of the outcome's variance.
    "weak": Scenario(400, {}),
    "weak_binary": Scenario(400, {}),
    "mostly_zero": Scenario(400, {}),
    "noise": Scenario(120, {}),
}


def simulate(scenario: str, random: np.random.Generator) -> pd.DataFrame:
    """Two lines, and a wave that no short equation follows."""
    rows = SCENARIOS[scenario].rows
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
            drift = random.normal(0, 0.08 * (120 / rows) ** 0.5, rows).cumsum()
            columns = {"y": columns["y"] + drift, "day": np.arange(rows)}
        case "weights":  # as in a survey, in which some kinds of row were sampled more often
            columns["weight"] = random.lognormal(0.5 * x[:, 0], 0.5)
        case "weak":
            columns["y"] = signal + random.normal(0, 3.3, rows)
        case "weak_binary":
            columns["y"] = (random.random(rows) < expit(0.65 * signal - 0.5)) * 1
        case "mostly_zero":
            spends = random.random(rows) < expit(signal - 1.5)
            columns["y"] = spends * random.lognormal(3, 0.5, rows)
        case "noise":
            columns["y"] = random.normal(size=rows)
    return pd.DataFrame(x, columns=list("abcd")).assign(**columns)


def fitted(fit: Fit, dataset: Dataset, split: pd.DataFrame, store: Path) -> tuple:
    """One model's lines of scores, and its predictions of test rows."""
    path = store / f"{fit.model}-{fit.folder.name}.pickle"
    if not path.exists():
        lines = []
        predictions = []
        for repeat in fit_repeats(fit, dataset, split):
            line = {"model": fit.model, "transparent": fit.transparent} | repeat.summary
            if "predictions" in repeat.tables:
                test = repeat.tables["predictions"].query("part == 'test'")
                outcome = dataset.outcome.take(test["row"].to_numpy())
                line[outcome.headline.name] = outcome.headline_score(test, dataset.outcome)
                predictions.append(test.assign(repeat=line["repeat"]))
            lines.append(line)
        partial = path.with_suffix(".partial")
        pd.to_pickle((pd.DataFrame(lines), pd.concat(predictions or [pd.DataFrame()])), partial)
        partial.replace(path)
    return pd.read_pickle(path)


def cross_validated(scenario: str, number: int, store: Path) -> CrossValidation:
    table = simulate(scenario, np.random.default_rng(derive_seed(scenario, number)))
    with tempfile.TemporaryDirectory() as folder:
        file = UserFile(path=Path(folder, "table.csv"), target="y", **SCENARIOS[scenario].options)
        table.to_csv(file.path, index=False)
        dataset = Dataset.of_file(file)
        config = checked(study_for(file, dataset, Shape()), dataset)
        plan = make_plan(config)
    split = make_split(dataset, TABLE, config.seed, config.splits)
    fits = {fit.model: fitted(fit, dataset, split, store) for fit in plan.fits}
    return CrossValidation(
        evidence_of(dataset.outcome, dataset.schema.outcome, groups=dataset.groups),
        dataset.predictors,
        pd.concat([lines for lines, _ in fits.values()], ignore_index=True),
        {model: predictions for model, (_, predictions) in fits.items()},
        "baseline",
        Parts.of(split, dataset.groups),
    )


def answer(tested: CrossValidation, shift: float) -> str:
    moved = replace(tested.headline, transparent=tested.headline.transparent + shift)
    return moved.judged(MARGIN, tested.has_signal).answer


def is_wrong(answer: str, gap: float) -> bool:
    """Whether the answer is untrue where something predicts, and the true lead is `gap`."""
    return {
        "transparent_better": gap <= 0,
        "transparent_suffices": gap <= -MARGIN,
        "black_box_better": gap >= 0,
        "cannot_tell": False,
        "nothing_predicts": True,
    }[answer]


def report(scenario: str, tables: int, store: Path) -> None:
    started = time.process_time()
    results = [cross_validated(scenario, number, store) for number in range(tables)]
    print(f"{scenario}: {tables} tables in {time.process_time() - started:.0f} CPU s")
    if scenario == "noise":
        answers = Counter(answer(tested, 0) for tested in results)
        print(f"  {tables - answers['nothing_predicts']} wrong; {dict(answers)}", flush=True)
        return
    scores = [tested.headline for tested in results]
    gaps = pd.DataFrame(each.black_boxes.rsub(each.transparent, axis=0).mean() for each in scores)
    best = gaps[gaps.mean().idxmin()]
    print(
        f"  transparent score {100 * np.mean([each.transparent.mean() for each in scores]):.1f}; "
        f"true gap to {best.name} {100 * best.mean():.1f} (SE {100 * best.sem():.1f})"
    )
    truths = {"as it is": best.mean(), "at 0": 0, "at the margin": -MARGIN, "at 10 points": -0.1}
    for label, gap in truths.items():
        answers = [answer(tested, gap - best.mean()) for tested in results]
        wrong = sum(is_wrong(each, gap) for each in answers)
        print(f"  {label}: {wrong} wrong; {dict(Counter(answers))}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*", help=f"by default all: {', '.join(SCENARIOS)}")
    parser.add_argument("--tables", type=int, default=60, help="for each scenario")
    parser.add_argument("--store", type=Path, default=Path("results/verdict-benchmark"))
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {', '.join(unknown)}")
    options.store.mkdir(parents=True, exist_ok=True)
    for scenario in options.scenarios or SCENARIOS:
        report(scenario, options.tables, options.store)


if __name__ == "__main__":
    main()
