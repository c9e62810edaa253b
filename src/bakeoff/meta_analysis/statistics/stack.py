"""The stack that the paper proposes: a weighted mean of the models' predictions."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from bakeoff.meta_analysis.statistics.paired import paired_test
from bakeoff.meta_analysis.statistics.scores import held_out_means
from bakeoff.outcomes import Outcome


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


def stack(
    predictions: Mapping[str, pd.DataFrame], whole: Outcome, transparent: Collection[str]
) -> dict[str, float] | None:
    """Weigh one dataset's models on the first split's out-of-fold rows; score on its test rows.

    Gives score, transparent_share and weight_<model>; None unless two models can be weighed.
    """
    first, column = {}, whole.blended_by
    for model, frame in predictions.items() if column else ():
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


def summarise(stacks: pd.DataFrame, scores: pd.DataFrame, margin: float) -> pd.DataFrame:
    """By task and model: its mean weight, and the stack less that model on the first split."""
    rows = []
    for task, means in held_out_means(scores[scores["repeat"] == 0]).items():
        stacked = stacks[stacks["task"] == task].set_index("dataset").dropna(subset="score")
        score = stacked["score"].clip(lower=0)  # floored, as the models' R² is
        # A model that never took part has no weight, which is not a weight of 0.
        weights = stacked.fillna(0).reindex(columns="weight_" + means.columns).mean()
        for model in means:
            if len(differences := (score - means[model]).dropna()):
                rows.append(
                    {
                        "task": task,
                        "stack_score": score.mean(),
                        "transparent_share": stacked["transparent_share"].mean(),
                        "model": model,
                        "weight": weights[f"weight_{model}"],
                    }
                    | paired_test(differences.to_numpy(), margin)
                )
    return pd.DataFrame(rows)
