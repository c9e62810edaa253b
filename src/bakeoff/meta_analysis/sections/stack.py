"""The stack that the paper proposes: a weighted mean of the models' predictions."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from bakeoff.engine.plan.plan import Plan
from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import lead_columns
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.paired import compare
from bakeoff.meta_analysis.statistics.scores import by_task, dataset_means
from bakeoff.models import kind_of
from bakeoff.outcomes import OUTCOMES, Binary, Outcome, Regression
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import points
from bakeoff.store.results import StoredFit, read_dataset

# The column of predictions that is averaged. Other outcomes have no stack.
BLENDED = {Regression.task: "score", Binary.task: "probability"}


def weigh_models(plan: Plan) -> pd.DataFrame:
    """Stack each dataset's models. That needs out-of-fold predictions, which only fits keep."""
    rows = []
    for dataset, fetch in plan.fetches.items():
        # The baseline's weight would only shrink the others', yet count as transparent.
        fits = [fit for fit in plan.fits_on(dataset) if kind_of(fit.kind).USES_PREDICTORS]
        stored = {fit.model: StoredFit.read(fit.folder).predictions() for fit in fits}
        predictions = {model: frame for model, frame in stored.items() if len(frame)}
        outcome = read_dataset(fetch.folder).outcome
        stacked = stack(predictions, outcome, {fit.model for fit in fits if fit.transparent})
        if stacked:
            rows.append({"dataset": dataset, "task": outcome.task} | stacked)
    return pd.DataFrame(rows)


def stack(
    predictions: Mapping[str, pd.DataFrame], whole: Outcome, transparent: Collection[str]
) -> dict[str, float] | None:
    """Weigh one dataset's models on the first split's out-of-fold rows; score on its test rows.

    Gives score, transparent_share and weight_<model>; None unless two models can be weighed.
    """
    if whole.task not in BLENDED:
        return None
    column = BLENDED[whole.task]
    first = {}
    for model, frame in predictions.items():
        rows = frame[(frame["repeat"] == 0) & frame[column].notna()]
        if set(rows["part"]) == {"cv", "test"}:
            first[model] = rows.set_index(["part", "row"])[column]
    if len(first) < 2:
        return None
    table = pd.concat(first, axis=1, join="inner")
    cv, test = (table.xs(part) for part in ("cv", "test"))
    cv_y, test_y = (whole.take(rows.index.to_numpy()) for rows in (cv, test))
    weights = pd.Series(
        stack_weights(cv.to_numpy(dtype=float), cv_y.values, cv_y.weights), index=table.columns
    )
    return {
        "score": test_y.headline_score(whole.prediction((test @ weights).to_numpy())),
        "transparent_share": weights.filter(transparent).sum(),
    } | weights.add_prefix("weight_").to_dict()


def stack_weights(
    predicted: np.ndarray, y: np.ndarray, row_weights: np.ndarray | None = None
) -> np.ndarray:
    """The non-negative weights, summing to 1, with the least squared error. One column a model."""
    errors = predicted - y[:, None]
    errors *= 1 if row_weights is None else np.sqrt(row_weights)[:, None]
    errors /= np.linalg.norm(errors, axis=0).min() or 1
    # Minimising |errors·w|² + (1 − Σw)² gives a multiple of the constrained solution, exactly.
    weights, _ = nnls(np.vstack([errors, np.ones(errors.shape[1])]), np.r_[np.zeros(len(y)), 1])
    return weights / weights.sum()


def summarise(stacks: pd.DataFrame, scores: pd.DataFrame, margin: float) -> pd.DataFrame:
    """By task and model: its mean weight, and the stack less that model on the first split."""
    leads = {}
    weights = []
    for task, fits in by_task(scores[scores["repeat"] == 0]).items():
        means = dataset_means(fits, OUTCOMES[task].headline.name)
        stacked = stacks[stacks["task"] == task].set_index("dataset").dropna(subset="score")
        score = stacked["score"].clip(lower=0)  # floored, as the models' R² is
        leads[task] = means.rsub(score, axis=0).dropna(axis=1, how="all")
        for model in leads[task]:
            # A model that never took part has no weight, which is not a weight of 0.
            weight = stacked.fillna(0).get(f"weight_{model}", pd.Series()).mean()
            weights.append((task, score.mean(), stacked["transparent_share"].mean(), model, weight))
    columns = ["task", "stack_score", "transparent_share", "model", "weight"]
    return pd.DataFrame(weights, columns=columns).merge(compare(leads, margin))


def stack_section(findings: Findings) -> Section | None:
    stacks = findings.study.stacks
    if stacks is None:
        return None
    summary = findings.in_order(summarise(stacks, findings.scores, findings.margin))
    if summary.empty:
        return None
    about = (
        "On each dataset's first split, the models' out-of-fold predictions are given the "
        "non-negative weights, summing to 1, with the least squared error. That weighted mean "
        "is then scored on the test rows."
    )
    results = [
        f"The stack scores {points(row.stack_score)} points {wording.on_outcomes(row.task)}, and "
        f"{points(row.transparent_share, 0)}% of its weight there goes to transparent models."
        for row in summary.drop_duplicates("task").itertuples()
    ]
    columns = [
        Column("Model", "model", findings.label),
        *lead_columns("The stack"),
        Column("Mean weight (%)", "weight", points),
    ]
    title = "The stack is compared with each model. Its lead is in points."
    notes = [
        "A model without a weight took no part." if summary["weight"].isna().any() else "",
        wording.including_development(findings),
    ]
    against_models = Table(title, summary, columns, notes, "stack", wording.task_heading)
    columns = [
        Column("Dataset", "dataset"),
        Column("Test score", "score", points),
        Column("Transparent share (%)", "transparent_share", points),
    ]
    title = "This is how the stack scores on each dataset, in points."
    by_dataset = Table(title, stacks, columns, name="stack_by_dataset")
    return Section("The stack", [about, *results, against_models, by_dataset])
