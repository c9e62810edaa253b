"""Does a transparent model suffice? A verdict from paired scores on repeated cross-validation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05
BASELINE = "baseline"
# A lead over the baseline this large is worth more rows, even if it is not yet significant.
PROMISING_LEAD = 0.15
# The simpler model is chosen unless the next one's tuning loss is lower by this share.
WORTHWHILE_GAIN = 0.01

Answer = Literal[
    "transparent_better",
    "transparent_suffices",
    "black_box_better",
    "cannot_tell",
    "nothing_predicts",
]


class NoVerdict(Exception):
    """Too many fits failed."""


@dataclass(frozen=True)
class Gap:
    """A mean paired difference in score."""

    mean: float
    se: float
    df: int

    def lower(self, alpha: float = ALPHA) -> float:
        return self.mean - float(stats.t.isf(alpha, self.df)) * self.se

    def upper(self, alpha: float = ALPHA) -> float:
        return self.mean + float(stats.t.isf(alpha, self.df)) * self.se


@dataclass(frozen=True)
class Verdict:
    answer: Answer
    gaps: dict[str, Gap]  # the transparent model less each black box
    black_box: str  # the one with the best mean score
    smallest_margin: float  # with any wider margin, the transparent model suffices
    beats_baseline: bool  # some model does


def paired_gap(differences: pd.Series, test_to_train: float) -> Gap:
    """Nadeau and Bengio's (2003) standard error, which allows for overlapping training sets."""
    variance = (1 / len(differences) + test_to_train) * differences.var(ddof=1)
    return Gap(float(differences.mean()), float(np.sqrt(variance)), len(differences) - 1)


def size_ratio(split: pd.DataFrame) -> float:
    """Test rows to training rows, on average over a split's repeats."""
    test_share = split.groupby("repeat")["test"].mean()
    return float((test_share / (1 - test_share)).mean())


def choose(losses: Mapping[str, float]) -> str | None:
    """The model to use, from tuning losses listed simplest first. NaN marks a failed fit."""
    fitted = {name: loss for name, loss in losses.items() if np.isfinite(loss)}
    bar = min(fitted.values(), default=0) * (1 + WORTHWHILE_GAIN)
    return next((name for name, loss in fitted.items() if loss <= bar), None)


def chosen_scores(scores: pd.DataFrame, losses: pd.DataFrame) -> pd.DataFrame:
    """For each fold, the `model` that its training rows choose, and that model's test `score`."""
    models = [choose(row.to_dict()) for _, row in losses.iterrows()]
    chosen = [
        scores.at[fold, model] if model else np.nan
        for fold, model in zip(losses.index, models, strict=True)
    ]
    return pd.DataFrame({"model": models, "score": chosen}, index=losses.index)


def judge(
    transparent: pd.Series,
    black_boxes: pd.DataFrame,
    baseline: pd.Series,
    test_to_train: float,
    margin: float,
) -> Verdict:
    """Each argument has one test score a fold. A black box with a missing score has failed."""
    boxes = black_boxes.dropna(axis="columns")
    gaps = {str(name): paired_gap(transparent - box, test_to_train) for name, box in boxes.items()}
    leads = [
        paired_gap(scores - baseline, test_to_train)
        for scores in (transparent, *(box for _, box in boxes.items()))
    ]
    worst_case = min(gap.lower() for gap in gaps.values())
    all_ran = len(gaps) == black_boxes.shape[1]  # nothing can be claimed against a failed rival
    beats_baseline = any(lead.lower(ALPHA / len(leads)) > 0 for lead in leads)

    answer: Answer = "cannot_tell"
    if not beats_baseline:
        if all_ran and max(lead.mean for lead in leads) < PROMISING_LEAD:
            answer = "nothing_predicts"
    elif all_ran and worst_case > 0:
        answer = "transparent_better"
    elif all_ran and worst_case > -margin:
        answer = "transparent_suffices"
    elif any(gap.upper(ALPHA / len(gaps)) < 0 for gap in gaps.values()):
        answer = "black_box_better"
    return Verdict(answer, gaps, str(boxes.mean().idxmax()), max(0.0, -worst_case), beats_baseline)


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    scores: pd.DataFrame  # folds by models; NaN for a failed fit
    chosen: pd.DataFrame  # see `chosen_scores`


def compare(lines: pd.DataFrame, metric: str, test_to_train: float, margin: float) -> Comparison:
    """From the lines of scores.csv for one table, with its models simplest first."""
    models = lines.drop_duplicates("model").set_index("model")["transparent"].drop(BASELINE)
    scores = lines.pivot(index="repeat", columns="model", values=metric)[[*models.index, BASELINE]]
    scores = scores[scores[BASELINE].notna()]  # a test part with one outcome has no score
    losses = lines.pivot(index="repeat", columns="model", values="cv_loss")
    chosen = chosen_scores(scores, losses.loc[scores.index, models.index[models]].astype(float))
    boxes = scores[models.index[~models]]
    if chosen["score"].isna().any() or boxes.dropna(axis="columns").columns.empty:
        raise NoVerdict("every transparent model, or every black box, failed in some part")
    verdict = judge(chosen["score"], boxes, scores[BASELINE], test_to_train, margin)
    return Comparison(verdict, scores, chosen)
