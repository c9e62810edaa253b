"""From the stored fits on one table to its verdict, its report and the model to take away."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.analysis.classification import at_threshold, calibration
from bakeoff.analysis.metrics import precision_recall_curve, roc_curve
from bakeoff.analysis.verdict import ALPHA, Comparison, NoVerdict, choose, compare, size_ratio
from bakeoff.data.dataset import Dataset
from bakeoff.report import verdict_page
from bakeoff.report.verdict_figures import Classifier
from bakeoff.report.verdict_text import in_words
from bakeoff.srl import from_json
from bakeoff.steps.score import scores_of
from bakeoff.steps.takeaway import explain
from bakeoff.study.derived import write_derived
from bakeoff.study.own_table import MODEL, REPORT, VERDICT
from bakeoff.study.plan import Plan
from bakeoff.study.stored import StoredFit, read_dataset, read_split

# What verdict.json repeats of the table's description.
FACTS = ("target", "positive_class", "negative_class", "dropped_rows", "dropped_columns", "notes")


def main(plan_file: str) -> None:
    plan = Plan.read(Path(plan_file))
    config, [fetch] = plan.config, plan.fetches.values()
    assert config.analysis.verdict and fetch.file
    dataset = read_dataset(fetch.folder)
    fits = {fit.model: StoredFit.read(fit) for fit in plan.fits}
    finals = {fit.model: StoredFit.read(fit) for fit in plan.variants["final"].fits}
    lines = scores_of(plan.fits, config)
    metric = "auc" if dataset.outcome.task == "binary" else "r2"
    ratio = size_ratio(read_split(plan.fits[0].split.folder))
    final = choose({name: fit.repeats[0].get("cv_loss", np.nan) for name, fit in finals.items()})
    try:
        if final is None:
            raise NoVerdict("no transparent model could be fitted to all rows")
        comparison = compare(lines, f"test_{metric}", ratio, config.analysis.margin / 100)
    except NoVerdict as error:
        reasons = "; ".join(lines["reason"].dropna().unique()[:3])
        sys.exit(f"Error: there is no verdict, because {error}. {reasons}")

    verdict = _verdict(comparison, lines, dataset, final, config.analysis.margin / 100)
    model = from_json(finals[final].model_json())
    if dataset.outcome.task == "binary":  # it was fitted to 0 and 1
        model.classes_ = np.array([verdict["negative_class"], verdict["positive_class"]])
    verdict |= {"metric": metric, "n_terms": len(model.terms_)}
    verdict["in_words"] = in_words(verdict)
    threshold = config.analysis.verdict.threshold
    files, takeaway, classifiers = {}, None, {}
    if verdict["verdict"] != "nothing_predicts":
        if model.terms_:
            fitted = [each["repeat"] for each in fits[final].repeats if each["status"] == "ok"]
            takeaway = explain(model, [from_json(fits[final].model_json(n)) for n in fitted])
            estimator = json.loads(model.to_json())
            files[MODEL] = _json(
                {"table": dataset.about, "threshold": threshold, "estimator": estimator}
            )
        if dataset.outcome.task == "binary":
            classifiers = _classifiers(fits, comparison, dataset, threshold)
    page = verdict_page.page(
        fetch.file.path.name, verdict, dataset.about, config, takeaway, classifiers
    )
    files[REPORT] = page.encode()
    others = {config.results / name: content for name, content in files.items()}
    write_derived(config.results / VERDICT, _json(verdict), others)


def _json(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def _verdict(
    comparison: Comparison, lines: pd.DataFrame, dataset: Dataset, final: str, margin: float
) -> dict[str, Any]:
    found, about = comparison.verdict, dataset.about
    models = {}
    for name, own in lines.groupby("model", sort=False):
        unfinished = own["status"][own["status"] != "ok"]
        terms = own["n_terms"].dropna()
        models[name] = {
            "score": None if len(unfinished) else comparison.scores[name].mean(),
            "n_terms": round(terms.median()) if len(terms) else None,
            "status": next(iter(unfinished), "ok"),
            "transparent": bool(own["transparent"].iloc[0]),
            "times_chosen": int((comparison.chosen["model"] == name).sum()),
        }
    gaps = {
        name: {"difference": gap.mean, "interval": [gap.lower(), gap.upper()]}
        for name, gap in found.gaps.items()
    }
    recommended = {
        "transparent_better": final,
        "transparent_suffices": final,
        "black_box_better": found.black_box,
    }
    return {
        "verdict": found.answer,
        "recommended": recommended.get(found.answer),
        "transparent": final,
        "transparent_score": comparison.chosen["score"].mean(),
        "black_box": found.black_box,
        **gaps[found.black_box],
        "interval_level": 1 - 2 * ALPHA,
        "margin": margin,
        "smallest_margin": found.smallest_margin,
        "beats_baseline": found.beats_baseline,
        "against": gaps,
        "models": models,
        "test_parts": len(comparison.scores),
        "task": dataset.outcome.task,
        "rows_used": len(dataset.outcome.values),
        "events": int(dataset.outcome.values.sum()) if dataset.outcome.task == "binary" else None,
        **{key: about[key] for key in FACTS},
    }


def _classifiers(
    fits: dict[str, StoredFit], comparison: Comparison, dataset: Dataset, threshold: float
) -> dict[str, Classifier]:
    """Test predictions, pooled over the parts, of the transparent choice and the best black box."""
    chosen, box = comparison.chosen["model"], comparison.verdict.black_box
    classifiers = {}
    for label, models in {"transparent": chosen, box: pd.Series(box, chosen.index)}.items():
        tested = []
        for name, parts in models.groupby(models):
            rows = fits[name].predictions()
            tested.append(rows[(rows["part"] == "test") & rows["repeat"].isin(parts.index)])
        pooled = pd.concat(tested, ignore_index=True)
        y, probability = pooled["y"].to_numpy(), pooled["probability"].to_numpy()
        classifiers[label] = Classifier(
            roc_curve(y, probability),
            precision_recall_curve(y, probability),
            calibration(pooled, pooled["row"].nunique()),
            {
                cut: at_threshold(pooled, cut)
                for cut in (threshold, float(dataset.outcome.values.mean()))
            },
            float(y.mean()),
        )
    return classifiers
