"""Turn stored fits into lines of `scores.csv`. As a step, it does so for one dataset."""

from typing import Any

import pandas as pd

from bakeoff.engine.config.config import Config
from bakeoff.engine.plan import outputs
from bakeoff.engine.plan.inheriting import inherited_lines
from bakeoff.engine.plan.plan import Fit, Plan
from bakeoff.outcomes import Outcome
from bakeoff.store.csv_files import to_csv
from bakeoff.store.results import StoredFit, read_dataset

FIRST_COLUMNS = [
    *("study", "dataset", "task", "model", "repeat", "status"),
    *("cv_r2", "test_r2", "test_rmse", "test_auc", "fit_seconds", "n_terms"),
]
LAST_COLUMNS = ["reason", "split", "libraries", "fit"]


def main(plan: Plan, dataset: str) -> None:
    scores = with_inherited(plan, [dataset], plan.fits_on(dataset))
    outputs.write(plan.config, {outputs.dataset_scores(dataset): to_csv(scores)})


def with_inherited(
    plan: Plan, datasets: list[str], fits: list[Fit], models: list[str] | None = None
) -> pd.DataFrame:
    """The lines of these fits, and those that the study takes over for the datasets and models."""
    own = [scores_of(fits, plan.config)] if fits else []
    if not plan.inheritance:
        return own[0]
    inherited = [inherited_lines(plan.inheritance, name) for name in datasets]
    lines = pd.concat([*inherited, *own], ignore_index=True)
    lines = lines[lines["model"].isin(models or plan.config.models)]
    for model, settings in plan.config.settings.items():
        if settings.get("label"):
            lines.loc[lines["model"] == model, "label"] = settings["label"]
    place = lines["model"].map(plan.config.models.index)
    return arranged(lines.iloc[place.argsort(kind="stable")].reset_index(drop=True))


def scores_of(fits: list[Fit], config: Config) -> pd.DataFrame:
    outcomes = {data: read_dataset(data).outcome for data in {fit.split.data for fit in fits}}
    lines = [line for fit in fits for line in _lines(fit, outcomes[fit.split.data], config)]
    return arranged(pd.DataFrame(lines))


def arranged(scores: pd.DataFrame) -> pd.DataFrame:
    middle = [name for name in scores if name not in FIRST_COLUMNS + LAST_COLUMNS]
    scores = scores.reindex(columns=FIRST_COLUMNS + middle + LAST_COLUMNS)
    kinds = [name for name in scores if name.startswith("n_terms_")]
    by_kind = scores[kinds].notna().any(axis="columns") | (scores["n_terms"] == 0)
    scores.loc[by_kind, kinds] = scores[kinds].fillna(0)
    counts = [name for name in ("n_terms", "size", *kinds) if name in scores]
    return scores.astype(dict.fromkeys(counts, "Int64"))


def _lines(fit: Fit, outcome: Outcome, config: Config) -> list[dict[str, Any]]:
    stored, scoring = StoredFit.read(fit.folder), config.scoring
    predictions, packages = stored.predictions(), stored.record["environment"]["packages"]
    tuning = stored.tuning() if scoring.cv_r2 == "best_fold_mean" else None
    lines, one_scale = [], scoring.r2_variance == "all_rows"
    for repeat in stored.repeats:
        line = {
            "study": config.name,
            "dataset": fit.dataset,
            "task": outcome.task,
            "model": fit.model,
            "transparent": fit.transparent,
            "split": fit.split.folder.name,
            "libraries": "; ".join(f"{name} {version}" for name, version in packages.items()),
            "fit": fit.folder.relative_to(config.results).as_posix(),
        }
        line |= {"label": fit.label} if fit.label else {}
        kept = ("repeat", "status", "reason", "fit_seconds", "cv_loss", "size")
        line |= {key: repeat[key] for key in kept if key in repeat}
        if repeat["status"] == "ok":
            own = predictions[predictions["repeat"] == repeat["repeat"]]
            line |= test_scores(outcome, own, one_scale, fit.model in scoring.auc_from_labels)
            grid = None if tuning is None else tuning[tuning["repeat"] == repeat["repeat"]]
            line |= tuning_score(outcome, own, grid)
        if "terms_by_kind" in repeat:
            by_kind = {f"n_terms_{name}": n for name, n in repeat["terms_by_kind"].items()}
            line |= {"n_terms": repeat["size"], **by_kind}
        elif fit.transparent and repeat.get("size"):
            line["n_terms"] = repeat["size"]
        lines.append(line)
    return lines


def test_scores(
    whole: Outcome, predictions: pd.DataFrame, one_scale: bool = False, by_labels: bool = False
) -> dict[str, float]:
    """`by_labels` takes the headline from predicted labels, as the paper did for the SVM."""
    test = predictions[predictions["part"] == "test"]
    if test.empty:
        return {}
    outcome = whole.take(test["row"].to_numpy())
    ranked = test.assign(score=test["label"]) if by_labels and "label" in test else test
    headline = outcome.headline_score(ranked, whole if one_scale else None)
    return {whole.headline.name: headline} | outcome.other_scores(test)


def tuning_score(
    whole: Outcome, predictions: pd.DataFrame, grid: pd.DataFrame | None = None
) -> dict[str, float]:
    """Pooled over the folds; or, given a grid's scores by fold, the best setting's mean."""
    cv = predictions[predictions["part"] == "cv"]
    if whole.tuning_score is None or cv.empty:
        return {}
    name = whole.tuning_score.name
    if grid is not None and (column := name.removeprefix("cv_")) in grid:
        return {name: float(grid.groupby("candidate")[column].mean().max())}
    return {name: whole.take(cv["row"].to_numpy()).headline_score(cv)}
