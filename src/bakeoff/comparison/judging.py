"""Does a transparent model suffice? An answer from paired scores on repeated cross-validation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bakeoff.outcomes.estimates import t_quantile

ALPHA = 0.05
# A lead over the baseline this large is worth more rows, even if it is not yet significant.
PROMISING_LEAD = 0.15
# Tuning losses are nearly tied within this share of the best one, or of the baseline's.
TIE_OF_BEST, TIE_OF_BASELINE = 0.01, 0.005

Answer = Literal[
    "transparent_better",
    "transparent_suffices",
    "black_box_better",
    "cannot_tell",
    "nothing_predicts",
]


@dataclass(frozen=True)
class Lead:
    """A mean paired difference in score."""

    mean: float
    se: float
    df: int

    def lower(self, alpha: float = ALPHA) -> float:
        return self.mean - t_quantile(alpha, self.df) * self.se

    def upper(self, alpha: float = ALPHA) -> float:
        return self.mean + t_quantile(alpha, self.df) * self.se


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

    def lead(self, differences: pd.Series) -> Lead:
        """Nadeau and Bengio's (2003) standard error, which allows for overlapping training sets."""
        count = int(min(len(differences), self.groups))
        variance = (1 / count + self.test_to_train) * differences.var(ddof=1)
        return Lead(float(differences.mean()), float(np.sqrt(variance)), count - 1)


@dataclass(frozen=True)
class Judgement:
    answer: Answer
    leads: dict[str, Lead]  # the transparent model less each black box
    black_box: str  # the one with the best mean score
    smallest_margin: float  # with any wider margin, the transparent model suffices
    beats_baseline: bool  # some model does, and is better than chance too


def choose(fits: pd.DataFrame, baseline_loss: float) -> str | None:
    """Of the models nearly tied for the least `cv_loss`, the one of least `size`, or the first."""
    losses = fits["cv_loss"].astype(float)
    bar = losses.min() + max(TIE_OF_BEST * losses.min(), TIE_OF_BASELINE * baseline_loss)
    tied = fits[losses <= bar].sort_values("size", kind="stable")
    return next(iter(tied["model"]), None)


def judge(
    transparent: pd.Series,
    black_boxes: pd.DataFrame,
    baseline: pd.Series,
    parts: Parts,
    margin: float,
    chance: float,
) -> Judgement:
    """Each series has one test score a part. A black box with a missing score has failed."""
    boxes = black_boxes.dropna(axis="columns")
    leads = {str(name): parts.lead(transparent - box) for name, box in boxes.items()}
    worst_case = min(lead.lower() for lead in leads.values())
    all_ran = len(leads) == black_boxes.shape[1]  # nothing can be claimed against a failed rival
    models = [transparent, *(box for _, box in boxes.items())]
    useful = [scores for scores in models if scores.mean() > chance]
    # As a share of what the baseline leaves unexplained, which one wild part cannot swamp.
    gains = [parts.lead((scores - baseline) / (1 - baseline)) for scores in useful]
    beats_baseline = any(gain.lower(ALPHA / len(models)) > 0 for gain in gains)
    can_be_used = all_ran and transparent.mean() > chance

    answer: Answer = "cannot_tell"
    if not beats_baseline:
        if all_ran and all((scores - baseline).mean() < PROMISING_LEAD for scores in useful):
            answer = "nothing_predicts"
    elif can_be_used and worst_case > 0:
        answer = "transparent_better"
    elif can_be_used and worst_case > -margin:
        answer = "transparent_suffices"
    elif any(lead.upper(ALPHA / len(leads)) < 0 for lead in leads.values()):
        answer = "black_box_better"
    best = str(boxes.mean().idxmax())
    return Judgement(answer, leads, best, max(0.0, -worst_case), beats_baseline)
