"""A manuscript's methods, from what a study recorded. Each sentence follows from a stored value."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.datasets.design import Cleaning, Selection, Splits
from bakeoff.engine.config.config import Config
from bakeoff.engine.provenance import Provenance, Versions
from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.study import Study
from bakeoff.models import KINDS, kind_of
from bakeoff.outcomes import OUTCOMES
from bakeoff.render.names import in_sentence
from bakeoff.render.text import count, listing, margin

CATALOGS = {
    "pmlb": "the Penn Machine Learning Benchmarks (PMLB) at commit {commit}",
    "bundled": "scikit-learn and statsmodels",
    "rdatasets": "the Rdatasets collection",
}
EVERY = 10**6  # a limit that lists all


def study_methods(study: Study) -> list[str]:
    """Say how one study got its scores: a paragraph on the data, and one on the models."""
    provenance = study.provenance
    if not provenance:
        return []
    config = provenance.config
    data = [
        *_datasets(provenance, study.scores),
        _splits(config.splits),
        _cleaning(config.cleaning),
        f"Whatever was drawn at random derives from the seed {config.seed}.",
    ]
    models = [*_models(provenance, study.labels), _taken_over(config, study), _software(provenance)]
    return [wording.paragraph(data), wording.paragraph(models)]


def analysis_methods(findings: Findings) -> str:
    """Say how the scores were compared."""
    metrics = {task: findings.judged_by(task) for task in findings.headline}
    scored = listing(
        f"{in_sentence(metric)} ({wording.TASKS[task].lower()} outcomes)"
        for task, metric in metrics.items()
    )
    floored = listing(dict.fromkeys(metric.short for metric in metrics.values() if metric.floored))
    comparisons = count(len(findings.comparisons), "comparison")
    sentences = [
        f"Models were scored by test {scored}, averaged over each dataset's splits"
        + (f", with {floored} floored at 0." if floored else "."),
        f"Each was compared with {findings.label(findings.reference)} by a paired t interval over "
        f"datasets, with an equivalence margin of {margin(findings.margin)} (a point is 0.01).",
        f"Verdicts rest on simultaneous 95% intervals, Bonferroni-adjusted for {comparisons}.",
        "A model was called better or worse only if a t test with Hall's correction for skewness "
        "agreed at the same level, or if it was so on every dataset.",
        wording.counted_datasets(findings),
    ]
    if findings.rankings:
        sentences.append("Ranks were compared by Wilcoxon signed-rank tests, Holm-adjusted.")
    if len(findings.missing):
        sentences.append(
            f"{count(findings.missing['fits'].sum(), 'fit')} gave no score, and two models were "
            "compared on the splits where both had one."
        )
    return wording.paragraph(sentences)


def _datasets(provenance: Provenance, scores: pd.DataFrame) -> list[str]:
    config = provenance.config
    names = set(scores["dataset"])
    tasks = scores.groupby("task", sort=False)["dataset"].nunique()
    outcomes = [f"{n} {wording.with_outcome(task)}" for task, n in tasks.items()]
    said = [f"The study used {count(len(names), 'dataset')}: {listing(outcomes)}."]
    own = sorted(names & set(config.files))
    if own:
        said.append(f"Read from files: {listing(own)}.")
    listed = sorted(names - set(own))
    if listed:
        catalog = CATALOGS.get(config.source, config.source)
        catalog = catalog.format(commit=config.pmlb_url.rstrip("/").rpartition("/")[2][:12])
        chosen = ""
        if config.datasets is not None or own:
            chosen = f", chosen by name ({listing(listed)})"
        elif config.source == "pmlb":
            chosen = _criteria(config.selection)
        said.append(f"{'The others' if own else 'They'} came from {catalog}{chosen}.")
    differing = listing(provenance.declared_to_differ_from_pmlb)
    if differing:
        said.append(f"Our files differ from PMLB's for {differing}.")
    return said


def _criteria(selection: Selection) -> str:
    outcomes = " or ".join(OUTCOMES[task].label.lower() for task in selection.tasks or [])
    criteria = {
        "a {} outcome": outcomes,
        "fewer than {:,} rows": selection.rows_below,
        "at most {} predictors": selection.max_predictors,
        "fewer than {:,} cells": selection.cells_below,
        "a name that does not match “{}”": selection.exclude_pattern,
    }
    met = [phrase.format(value) for phrase, value in criteria.items() if value]
    said = f": all those with {listing(met)}" if met else ": all that it has"
    if selection.describe_only:
        said += f", except {listing(selection.describe_only, EVERY)}"
    return said + (f"; and also {listing(selection.also, EVERY)}" if selection.also else "")


def _splits(splits: Splits) -> str:
    if splits.file:
        test = f"Test rows, and any folds given there, were read from {Path(splits.file).name}"
    elif splits.test_share == 0:
        test = "No rows were held out"
    else:
        test = f"Each dataset was split by {splits.parts}-fold cross-validation"
        if splits.scheme == "holdout":
            test = f"A random {100 * splits.test_share:g}% of each dataset's rows was held out"
        if splits.stratify or splits.scheme != "holdout":
            test += ", stratified by class where there are classes"
        if splits.repeats > 1:
            test += f", {splits.repeats} times"
            if splits.repeat_below_rows:
                test += f" (once from {splits.repeat_below_rows:,} rows up)"
    folds = "folds of each model's own" if splits.folds_per_model else "the same folds for all"
    return (
        f"{test}. All models had the same test rows. Any tuning was by {splits.folds}-fold "
        f"cross-validation within the training rows, with {folds}."
    )


def _cleaning(cleaning: Cleaning) -> str:
    if not cleaning.rare_share:
        return ""
    rows = "the training rows" if cleaning.learn_from == "training_rows" else "all rows"
    return f"A factor's levels with at most {100 * cleaning.rare_share:g}% of {rows} were merged."


def _models(provenance: Provenance, labels: Mapping[str, str]) -> list[str]:
    config = provenance.config
    models = [model for model in config.models if model in labels]
    described = [_described(provenance, model, labels[model]) for model in models]
    said = [
        f"The models were {listing(described, EVERY)}.",
        "A setting that is not named had its default in that version of bakeoff.",
    ]
    from_labels = [labels[model] for model in config.scoring.auc_from_labels if model in labels]
    if from_labels:
        said.append(f"The AUC of {listing(from_labels)} was taken from predicted labels.")
    if config.scoring.r2_variance == "all_rows":
        said.append("R² was measured against the variance of all rows.")
    ordered = listing(name for name, file in config.files.items() if file.group or file.time)
    if ordered:
        said.append(f"The splits of {ordered} kept to their groups or their order in time.")
    return said


def _described(provenance: Provenance, model: str, label: str) -> str:
    """A model's label, with its settings in brackets.

    A reader would take a black box's unnamed settings for its library's defaults, so all that
    bakeoff sets is named. Today's code knows them if its revision is the one that was fitted.
    """
    name, settings = provenance.config.described(model)
    parts = []
    fixed = {}
    if name in KINDS and name != "custom":
        kind = kind_of(name)
        parts = [kind.IN_FULL, f"kind = {name}" if name != model else ""]
        if (
            not kind.TRANSPARENT
            and provenance.models.get(model, {}).get("revision") == kind.REVISION
        ):
            settings = kind.model_validate(settings).model_dump(mode="json", exclude_none=True)
            fixed = kind.FIXED
    grid = settings.pop("grid", None)
    parts.append(_pairs(settings))
    if grid:
        parts.append(f"grid: {_pairs(grid)}")
    if fixed:
        parts.append(f"fixed: {_pairs(fixed)}")
    about = "; ".join(filter(None, parts))
    return f"{label} ({about})" if about else label


def _pairs(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {_value(value)}" for key, value in settings.items())


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"({_pairs(value)})"
    if isinstance(value, list):
        return "{" + ", ".join(map(_value, value)) + "}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _taken_over(config: Config, study: Study) -> str:
    if not config.extends:
        return ""
    scores = study.scores
    inherited = scores["study"] != config.name
    taken = scores[inherited]
    if taken.empty:
        return f"The design is that of the study {config.extends}, but no score was taken from it."
    models = listing((study.labels[model] for model in taken["model"].unique()), EVERY)
    said = (
        f"The scores of {models} were taken over from the study {config.extends}, "
        "whose data and splits were the same"
    )
    again = scores[~inherited & scores["model"].isin(taken["model"])]["dataset"].unique()
    return said + (f"; on {listing(again)} they were fitted afresh." if len(again) else ".")


def _software(provenance: Provenance) -> str:
    code = _spelled(provenance.code)
    packages = _spelled(provenance.packages)
    fits = "Its own fits" if provenance.config.extends else "The fits"
    said = f"{fits} were made by bakeoff {code.get('version', '')}".rstrip()
    if "commit" in code:
        said += f" (commit {code['commit']})"
    tools = [f"Python {code['python']}"] if "python" in code else []
    tools += [f"{name} {version}" for name, version in sorted(packages.items())]
    return f"{said}, with {listing(tools, EVERY)}." if tools else f"{said}."


def _spelled(versions: Versions) -> dict[str, str]:
    lists = {name: each if isinstance(each, list) else [each] for name, each in versions.items()}
    return {name: " or ".join(filter(None, each)) for name, each in lists.items() if any(each)}
