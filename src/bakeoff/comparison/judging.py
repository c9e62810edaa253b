"""Does a transparent model suffice? An answer from paired scores on repeated cross-validation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bakeoff.comparison.evidence.estimates import t_quantile

ALPHA = 0.05
FEWEST_PARTS = 3  # that have a score
# A lead over the baseline this large is worth more rows, even if it is not yet significant.
PROMISING_LEAD = 0.15
# Tuning losses are nearly tied within this share of the best one, or of the baseline's.
TIE_OF_BEST = 0.01
TIE_OF_BASELINE = 0.005

Answer = Literal[
    "transparent_better",
    "transparent_suffices",
    "black_box_better",
    "cannot_tell",
    "nothing_predicts",
]


@dataclass(frozen=True)
class Mean:
    """An estimated mean, with its one-sided bounds."""

    value: float
    se: float
    df: int

    def lower(self, alpha: float = ALPHA) -> float:
        return self.value - t_quantile(alpha, self.df) * self.se

    def upper(self, alpha: float = ALPHA) -> float:
        return self.value + t_quantile(alpha, self.df) * self.se


@dataclass(frozen=True)
class Parts:
    """How much the test parts can tell."""

    test_to_train: float  # the ratio of their rows
    groups: float = np.inf  # more parts than there are groups are no more evidence

    @classmethod
    def of(cls, split: pd.DataFrame, groups: np.ndarray | None) -> "Parts":
        test_share = split.groupby("repeat")["test"].mean()
        ratio = float((test_share / (1 - test_share)).mean())
        return cls(ratio) if groups is None else cls(ratio, len(np.unique(groups)))

    def mean(self, by_part: pd.Series) -> Mean:
        """With Nadeau and Bengio's (2003) standard error, as the training sets overlap."""
        count = int(min(len(by_part), self.groups))
        variance = (1 / count + self.test_to_train) * by_part.var(ddof=1)
        return Mean(float(by_part.mean()), float(np.sqrt(variance)), count - 1)


def association(
    residuals: np.ndarray, columns: pd.DataFrame, parts: np.ndarray, subjects: np.ndarray
) -> pd.Series:
    """For each column, a z-statistic of how far the residuals rise with its ranks within parts.

    It finds a signal that is too weak or too noisy to show in a score.
    """
    ranks = columns.groupby(parts).rank(pct=True)
    centred = (ranks - ranks.groupby(parts).transform("mean")).fillna(0)
    totals = centred.mul(residuals, axis="index").groupby(subjects).sum()
    # The totals' own variance is too small if a few rows stand apart and happen to have no event.
    # So it is at least what it would be if the columns were shuffled among the subjects.
    of_residuals = pd.Series(residuals).groupby(subjects).sum().var()
    shuffled = of_residuals * centred.groupby(subjects).mean().var()
    return totals.mean() / np.sqrt(np.maximum(totals.var(), shuffled) / len(totals))


def choose(fits: pd.DataFrame, baseline_loss: float) -> str | None:
    """Of the models nearly tied for the least `cv_loss`, the one of least `size`, or the first.

    A model with no terms is chosen only if no other has any.
    """
    columns = zip(fits["model"], fits["cv_loss"], fits["size"].astype(float), strict=True)
    usable = [(model, loss, size) for model, loss, size in columns if pd.notna(loss)]
    usable = [(model, loss, size) for model, loss, size in usable if size > 0] or usable
    if not usable:
        return None
    best = min(loss for _, loss, _ in usable)
    bar = best + max(TIE_OF_BEST * best, TIE_OF_BASELINE * baseline_loss)
    sizes = {model: size for model, loss, size in usable if loss <= bar}
    return min(sizes, key=sizes.__getitem__)


@dataclass(frozen=True)
class Judgement:
    answer: Answer
    leads: dict[str, Mean]  # the transparent model less each black box
    black_box: str  # the one with the best mean score
    smallest_margin: float  # with any wider margin, the transparent model suffices
    beats_baseline: bool  # some model does, and is better than chance too


def judge(
    transparent: pd.Series,
    black_boxes: pd.DataFrame,
    baseline: pd.Series,
    parts: Parts,
    margin: float,
    chance: float,
    has_signal: bool = False,
) -> Judgement:
    """Each series has one test score a part. A black box with a missing score has failed.

    `has_signal` says that the outcome is surely associated with some prediction or predictor.
    """
    boxes = black_boxes.dropna(axis="columns")
    leads = {str(name): parts.mean(transparent - box) for name, box in boxes.items()}
    worst_case = min(lead.lower() for lead in leads.values())
    all_ran = len(leads) == black_boxes.shape[1]  # nothing can be claimed against a failed rival
    models = [transparent, *(box for _, box in boxes.items())]
    useful = [scores for scores in models if scores.mean() > chance]
    # As a share of what the baseline leaves unexplained, which one wild part cannot swamp.
    gains = [parts.mean((scores - baseline) / (1 - baseline)) for scores in useful]
    beats_baseline = any(has_signal or gain.lower(ALPHA / len(models)) > 0 for gain in gains)
    is_promising = any((scores - baseline).mean() >= PROMISING_LEAD for scores in useful)
    can_be_used = all_ran and transparent.mean() > chance

    answer: Answer = "cannot_tell"
    if not beats_baseline:
        if all_ran and not has_signal and not is_promising:
            answer = "nothing_predicts"
    elif can_be_used and worst_case > 0:
        answer = "transparent_better"
    elif can_be_used and worst_case > -margin:
        answer = "transparent_suffices"
    elif any(lead.upper(ALPHA / len(leads)) < 0 for lead in leads.values()):
        answer = "black_box_better"
    best = str(boxes.mean().idxmax())
    return Judgement(answer, leads, best, max(0.0, -worst_case), beats_baseline)
