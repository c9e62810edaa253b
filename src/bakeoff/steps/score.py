"""Turn stored fits into lines of `scores.csv`. As a step, it does so for one dataset."""

from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.analysis.metrics import r2, test_metrics
from bakeoff.analysis.transparency import stability
from bakeoff.report.table import to_csv
from bakeoff.study.config import Config
from bakeoff.study.files import write_text
from bakeoff.study.plan import Fit, Plan
from bakeoff.study.records import read_record
from bakeoff.study.stored import StoredFit

SCORES = "scores.csv"
FIRST_COLUMNS = [
    *("study", "dataset", "task", "model", "repeat", "status"),
    *("cv_r2", "test_r2", "test_rmse", "test_auc", "fit_seconds", "n_terms"),
]
LAST_COLUMNS = ["reason", "fit"]


def main(plan_file: str, dataset: str) -> None:
    plan = Plan.read(Path(plan_file))
    fits = [fit for fit in plan.fits if fit.dataset == dataset]
    write_text(dataset_scores_file(plan.config, dataset), to_csv(scores_of(fits, plan.config)))


def dataset_scores_file(config: Config, dataset: str) -> Path:
    return config.results / "datasets" / dataset / SCORES


def scores_of(fits: list[Fit], config: Config) -> pd.DataFrame:
    tasks = {data: read_record(data)["task"] for data in {fit.split.data for fit in fits}}
    lines = [line for fit in fits for line in _lines(fit, tasks[fit.split.data], config)]
    scores = pd.DataFrame(lines)
    middle = [name for name in scores if name not in FIRST_COLUMNS + LAST_COLUMNS]
    scores = scores.reindex(columns=FIRST_COLUMNS + middle + LAST_COLUMNS)
    kinds = [name for name in scores if name.startswith("n_terms_")]
    scores.loc[scores["n_terms"].notna(), kinds] = scores[kinds].fillna(0)
    counts = [name for name in ("n_terms", "size", *kinds) if name in scores]
    return scores.astype(dict.fromkeys(counts, "Int64"))


def _lines(fit: Fit, task: str, config: Config) -> list[dict[str, Any]]:
    stored = StoredFit.read(fit)
    predictions = stored.predictions()
    lines = []
    for repeat in stored.repeats:
        line = {
            "study": config.name,
            "dataset": fit.dataset,
            "task": task,
            "model": fit.model,
            "transparent": fit.transparent,
            "fit": fit.folder.relative_to(config.results).as_posix(),
        }
        kept = ("repeat", "status", "reason", "fit_seconds", "cv_loss", "size")
        line |= {key: repeat[key] for key in kept if key in repeat}
        if repeat["status"] == "ok":
            own = predictions[predictions["repeat"] == repeat["repeat"]]
            test, cv = own[own["part"] == "test"], own[own["part"] == "cv"]
            if len(test):
                line |= test_metrics(test, task, fit.model in config.scoring.auc_from_labels)
            if task == "regression":
                line["cv_r2"] = _cv_r2(stored, repeat["repeat"], cv, config)
            line |= _terms(repeat)
        lines.append(line)
    return lines


def _cv_r2(stored: StoredFit, repeat: int, cv: pd.DataFrame, config: Config) -> float:
    if config.scoring.cv_r2 == "best_fold_mean" and "r2" in (tuning := stored.tuning()):
        return float(tuning[tuning["repeat"] == repeat].groupby("candidate")["r2"].mean().max())
    return r2(cv["y"].to_numpy(), cv["score"].to_numpy())


def _terms(repeat: dict[str, Any]) -> dict[str, Any]:
    if "terms_by_kind" not in repeat:
        return {}
    return {
        "n_terms": repeat["size"],
        "stability": stability(repeat["fold_terms"], repeat["candidates"]),
    } | {f"n_terms_{kind}": count for kind, count in repeat["terms_by_kind"].items()}
