"""A 95% interval for each dataset's test score: how far other test rows could have moved it.

The fitted models count as fixed, and the rows as independent.
"""

from dataclasses import MISSING, fields

import numpy as np
import pandas as pd
from scipy import optimize, stats

from bakeoff.meta_analysis.statistics.scores import TEST_METRIC
from bakeoff.outcomes import OUTCOMES, Outcome
from bakeoff.outcomes.binary import AUC

Z = float(stats.norm.ppf(0.975))
GROUPS = 20  # of the jackknife


def outcome_of(task: str, predictions: pd.DataFrame) -> Outcome:
    """Of one model's stored rows. Its constants are not stored, and nothing here needs one."""
    kind, more = OUTCOMES[task], {}
    for field in fields(kind)[1:]:
        if field.name in predictions and predictions[field.name].notna().all():
            more[field.name] = predictions[field.name].to_numpy()
        elif field.default is MISSING:
            more[field.name] = np.nan
    return kind(predictions["y"].to_numpy(), **more)


def score_intervals(per_dataset: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """task, dataset, model, score, ci_low, ci_high, test_rows, for each fit with predictions."""
    rows_of, lines = predictions.groupby(["dataset", "model"]).indices, []
    for fit in per_dataset.itertuples():
        metric = TEST_METRIC[fit.task]
        if (fit.dataset, fit.model) in rows_of and pd.notna(score := getattr(fit, metric)):
            own = predictions.take(rows_of[fit.dataset, fit.model])
            outcome = outcome_of(fit.task, own)
            _, first, distinct = np.unique(own["row"], return_index=True, return_inverse=True)
            if metric == AUC.name:
                ends = auc_interval(score, outcome.take(first))
            else:
                repeat, predicted = own["repeat"].to_numpy(), own["score"].to_numpy()
                ends = jackknife_interval(score, outcome, predicted, repeat, distinct)
            lines.append((fit.task, fit.dataset, fit.model, score, *ends, len(first)))
    columns = ["task", "dataset", "model", "score", "ci_low", "ci_high", "test_rows"]
    return pd.DataFrame(lines, columns=columns)


def auc_interval(auc: float, outcome: Outcome) -> tuple[float, float]:
    """Newcombe's (2006) score interval, which has a width even at an AUC of 1.

    The mean of K classes' AUCs gets 2/K of their mean variance, which is exact for two.
    """
    weights = np.ones(len(outcome)) if outcome.weights is None else outcome.weights
    classes = np.unique(outcome.values, return_inverse=True)[1]
    total, squares = np.bincount(classes, weights), np.bincount(classes, weights**2)
    # Kish's effective numbers of rows in each class, and outside it.
    inside, outside = total**2 / squares, (total.sum() - total) ** 2 / (squares.sum() - squares)
    pairs, others = inside * outside, (inside + outside) / 2 - 1
    single, shared = 2 / len(total) * np.mean([1 / pairs, others / pairs], axis=1)

    def excess(true: float) -> float:
        spread = single + shared * ((1 - true) / (2 - true) + true / (1 + true))
        return (auc - true) ** 2 - Z**2 * true * (1 - true) * spread

    inner = float(np.clip(auc, 1e-9, 1 - 1e-9))
    low, high = (optimize.brentq(excess, inner, end) for end in (0, 1))
    return low, high


def jackknife_interval(
    score: float, outcome: Outcome, predicted: np.ndarray, repeat: np.ndarray, row: np.ndarray
) -> tuple[float, float]:
    """On the scale of log(1 − score). `row` numbers the distinct rows from 0.

    A row leaves all the repeats that tested it at once, since they are no new evidence.
    """
    group, count = row % GROUPS, min(row.max() + 1, GROUPS)
    parts = [np.flatnonzero(repeat == number) for number in np.unique(repeat)]
    without = np.full((count, len(parts)), np.nan)
    for left_out, part in np.ndindex(without.shape):
        if len(rows := parts[part][group[parts[part]] != left_out]):
            without[left_out, part] = outcome.take(rows).headline_score({"score": predicted[rows]})
    shortfall = 1 - without[:, ~np.isnan(without).all(axis=0)]
    if not shortfall.size or not (shortfall.mean(axis=1) > 0).all():
        return np.nan, np.nan
    se = np.sqrt((count - 1) * np.log(shortfall.mean(axis=1)).var())
    reach = np.exp(stats.t.ppf(0.975, count - 1) * se)
    return max(1 - (1 - score) * reach, outcome.headline.bounds[0]), 1 - (1 - score) / reach
