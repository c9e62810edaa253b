"""How often the verdict of `bakeoff compare` is wrong, and how often it finds a real gap.

    python benchmarks/comparison/verdict.py [SCENARIO ...] [--tables N] [--store FOLDER]
    python benchmarks/comparison/verdict.py --terms MODEL [--tables N]

Each seeded table goes through the real reading, splitting, models and verdict of `compare`, in
this process. A scenario's true gap to a black box is the mean gap over its tables. Errors are
likeliest when the truth lies on a boundary, so each table is also judged with the transparent
scores moved until the true gap is 0, the margin, and 10 points.

Each fit's scores and predictions are stored under its key. So a stopped run resumes, a changed
model is fitted again, and a change to the judging costs no fit.

With --terms, the verdict is that of `compare --terms`, with and without its correction. MODEL
searches, the SVM is the only black box, and the terms come from each of five sources. Their true
score is known, from the true means of 2,000 further rows.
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
from bakeoff.comparison.given_terms import Trial, fit_terms, parts_of
from bakeoff.comparison.judging import Parts
from bakeoff.comparison.study import FINAL, TABLE, checked, study_for
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import derive_seed, make_split
from bakeoff.engine.plan.plan import Fit, Plan
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.steps.fitting import fit_repeats
from bakeoff.models.contract import Shape
from bakeoff.reading.user_file import UserFile
from bakeoff.srl.explain.terms_file import term_lines
from bakeoff.srl.storage import load_equation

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
            line["saved"] = repeat.model
            if "predictions" in repeat.tables and split["test"].any():
                test = repeat.tables["predictions"].query("part == 'test'")
                outcome = dataset.outcome.take(test["row"].to_numpy())
                line[outcome.headline.name] = outcome.headline_score(test, dataset.outcome)
                predictions.append(test.assign(repeat=line["repeat"]))
            lines.append(line)
        partial = path.with_suffix(".partial")
        pd.to_pickle((pd.DataFrame(lines), pd.concat(predictions or [pd.DataFrame()])), partial)
        partial.replace(path)
    return pd.read_pickle(path)


def planned(table: pd.DataFrame, options: dict, *changes: dict) -> tuple[Dataset, Plan]:
    with tempfile.TemporaryDirectory() as folder:
        file = UserFile(path=Path(folder, "table.csv"), target="y", **options)
        table.to_csv(file.path, index=False)
        dataset = Dataset.of_file(file)
        return dataset, make_plan(checked(study_for(file, dataset, Shape()), dataset, *changes))


def split_of(dataset: Dataset, fit: Fit) -> pd.DataFrame:
    return make_split(dataset, TABLE, fit.split.seed, fit.split.design)


def cross_validated(dataset: Dataset, plan: Plan, store: Path) -> CrossValidation:
    split = split_of(dataset, plan.fits[0])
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
    results = []
    for number in range(tables):
        table = simulate(scenario, np.random.default_rng(derive_seed(scenario, number)))
        results.append(cross_validated(*planned(table, SCENARIOS[scenario].options), store))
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


TRUE_TERMS = ["a", "b", "max(c, 0)", "d", "a * e"]


def wide_table(rows: int, random: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    """Twelve columns and five true terms, some of them weak; and each row's true mean."""
    x = pd.DataFrame(random.normal(size=(rows, 12)).round(2), columns=list("abcdefghijkl"))
    mean = (
        0.7 * x["a"] - 0.5 * x["b"] + 0.6 * x["c"].clip(0) + 0.2 * x["d"] + 0.25 * x["a"] * x["e"]
    )
    return x.assign(y=mean + random.normal(size=rows)), mean


def searched_on(dataset: Dataset, plan: Plan, store: Path):
    [fit] = plan.variants[FINAL].fits
    lines, _ = fitted(fit, dataset, split_of(dataset, fit), store)
    return load_equation(lines["saved"][0])


def given_terms_on(model: str, number: int, store: Path) -> list[dict]:
    """For one table, a line for each source of terms."""
    random = np.random.default_rng(derive_seed("terms", number))
    changes = {"models": [model, "svm_rbf", "baseline"], "variants": {FINAL: {"models": [model]}}}
    table, mean = wide_table(150, random)
    further, further_mean = wide_table(2000, random)
    dataset, plan = planned(table, {}, changes)
    tested = cross_validated(dataset, plan, store)
    searched = searched_on(dataset, plan, store)
    own = tested.lines[tested.lines["model"] == model]
    in_parts = dict(zip(own["repeat"], map(load_equation, own["saved"]), strict=True))
    parts = parts_of(dataset, split_of(dataset, plan.fits[0]), searched, in_parts, "identity")
    found = term_lines(searched)
    last_year = searched_on(*planned(wide_table(150, random)[0], {}, changes), store)
    sources = {
        "unedited": found,
        "one dropped, one added": [*random.permutation(found)[1:], "l * k"],
        "the weaker half dropped": found[: (len(found) + 1) // 2],
        "last year's": term_lines(last_year),
        "the true terms": TRUE_TERMS,
    }
    lines = []
    for source, terms in sources.items():
        given = fit_terms(terms, dataset, strict=False).equation_
        trial = Trial(dataset, parts, given)
        predicted = [equation.predict(further) for equation in trial.equations.values()]
        # The table's own noise stands in for that of further rows, which keeps the truth paired.
        error = np.mean((table["y"] - mean) ** 2) + np.mean((predicted - further_mean.values) ** 2)
        line = {"source": source, "share": trial.share, "truth": 1 - error / table["y"].var(ddof=0)}
        line["corrected"] = trial.beside(tested, trial.share).headline
        line["uncorrected"] = trial.beside(tested, 0).headline
        lines.append(line)
    return lines


def report_on_terms(model: str, tables: int, store: Path) -> None:
    started = time.process_time()
    lines = pd.DataFrame(each for n in range(tables) for each in given_terms_on(model, n, store))
    print(f"{model}: {tables} tables in {time.process_time() - started:.0f} CPU s")
    for source, own in lines.groupby("source", sort=False):
        box = np.mean([scores.black_boxes.mean() for scores in own["corrected"]])
        true_gap = own["truth"].mean() - box
        print(
            f"{source}: true score {100 * own['truth'].mean():.1f}, share {own['share'].mean():.2f}"
        )
        for way in ("uncorrected", "corrected"):
            bias = 100 * ([scores.transparent.mean() for scores in own[way]] - own["truth"])
            wrong = []
            for gap in (0, -MARGIN):
                moved = (replace(s, transparent=s.transparent + gap - true_gap) for s in own[way])
                wrong.append(sum(is_wrong(s.judged(MARGIN, True).answer, gap) for s in moved))
            print(
                f"  {way}: bias {bias.mean():+.1f} (SE {bias.sem():.1f}); wrong at 0: {wrong[0]}, "
                f"at the margin: {wrong[1]}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*", help=f"by default all: {', '.join(SCENARIOS)}")
    parser.add_argument("--tables", type=int, default=60, help="for each scenario")
    parser.add_argument("--terms", metavar="MODEL", help="judge given terms, such as srl_plus's")
    parser.add_argument("--store", type=Path, default=Path("results/verdict-benchmark"))
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {', '.join(unknown)}")
    options.store.mkdir(parents=True, exist_ok=True)
    if options.terms:
        report_on_terms(options.terms, options.tables, options.store)
        return
    for scenario in options.scenarios or SCENARIOS:
        report(scenario, options.tables, options.store)


if __name__ == "__main__":
    main()
