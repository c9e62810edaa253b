"""A 95% interval for each dataset's test score: how far other test rows could have moved it.

The fitted models count as fixed, and the rows as independent.
"""

from dataclasses import MISSING, fields

import numpy as np
import pandas as pd
from scipy import optimize, stats

from bakeoff.meta_analysis.statistics.scores import NUMBERS, per_dataset
from bakeoff.outcomes import OUTCOMES, Binary, Outcome

Z = float(stats.norm.ppf(0.975))
GROUPS = 20  # of the jackknife
COLUMNS = ["task", "dataset", "model", "score", "ci_low", "ci_high", "test_rows"]


def outcome_of(task: str, predictions: pd.DataFrame) -> Outcome:
    """The outcomes of one model's stored rows. Constants are not stored, and none is needed."""
    kind = OUTCOMES[task]
    further = {}
    for field in fields(kind)[1:]:
        if field.name in predictions and predictions[field.name].notna().all():
            further[field.name] = predictions[field.name].to_numpy()
        elif field.default is MISSING:
            further[field.name] = np.nan
    return kind(predictions["y"].to_numpy(), **further)


def score_intervals(scores: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The headline score and its interval, for each dataset and model that has predictions."""
    rows_of = predictions.groupby(["dataset", "model"]).indices
    numbers = predictions.select_dtypes("number")  # taking rows of text is slow
    lines = []
    for fit in per_dataset(scores, NUMBERS).itertuples():
        metric = OUTCOMES[fit.task].headline
        score = getattr(fit, metric.name)
        if (fit.dataset, fit.model) not in rows_of or pd.isna(score):
            continue
        own = numbers.take(rows_of[fit.dataset, fit.model])
        outcome = outcome_of(fit.task, own)
        _, first, distinct = np.unique(own["row"], return_index=True, return_inverse=True)
        if metric.name == Binary.headline.name:
            ends = auc_interval(score, outcome.take(first))
        else:
            predicted = own["score"].to_numpy()
            ends = jackknife_interval(score, outcome, predicted, own["repeat"].to_numpy(), distinct)
        lines.append((fit.task, fit.dataset, fit.model, score, *ends, len(first)))
    return pd.DataFrame(lines, columns=COLUMNS)


def auc_interval(auc: float, outcome: Outcome) -> tuple[float, float]:
    """Newcombe's (2006) score interval, which has a width even at an AUC of 1.

    The mean of K classes' AUCs gets 2/K of their mean variance, which is exact for two.
    """
    weights = outcome.row_weights()
    classes = np.unique(outcome.values, return_inverse=True)[1]
    total = np.bincount(classes, weights)
    squares = np.bincount(classes, weights**2)
    # Kish's effective numbers of rows in each class, and outside it.
    inside = total**2 / squares
    outside = (total.sum() - total) ** 2 / (squares.sum() - squares)
    pairs = inside * outside
    others = (inside + outside) / 2 - 1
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
    """A jackknife interval on the scale of log(1 − score). `row` numbers the distinct rows from 0.

    A row leaves all the repeats that tested it at once, since they are no new evidence.
    """
    # The share of the loss that is explained takes a fiftieth of the time of scikit-learn's R².
    kind = type(outcome)
    score_of = kind.loss_explained if kind.headline.is_loss_explained else kind.headline_score
    group = row % GROUPS
    count = min(row.max() + 1, GROUPS)
    parts = [np.flatnonzero(repeat == number) for number in np.unique(repeat)]
    without = np.full((count, len(parts)), np.nan)
    for left_out, part in np.ndindex(without.shape):
        rows = parts[part][group[parts[part]] != left_out]
        if len(rows):
            without[left_out, part] = score_of(outcome.take(rows), {"score": predicted[rows]})
    shortfall = 1 - without[:, ~np.isnan(without).all(axis=0)]
    if not shortfall.size or not (shortfall.mean(axis=1) > 0).all():
        return np.nan, np.nan
    se = np.sqrt((count - 1) * np.log(shortfall.mean(axis=1)).var())
    reach = np.exp(stats.t.ppf(0.975, count - 1) * se)
    return max(1 - (1 - score) * reach, outcome.headline.bounds[0]), 1 - (1 - score) / reach
