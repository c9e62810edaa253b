"""Where a black box beats the lasso, judged by cross-validation within the training rows.

Each split is judged for itself. One split's training rows hold another's test rows, so a choice by
a dataset's mean over its splits would have seen them.
"""

import pandas as pd

from bakeoff.meta_analysis.statistics.scores import by_task
from bakeoff.outcomes import OUTCOMES

CV_COLUMNS = ["cv_score", "cv_loss", "cv_r2"]  # of scores.csv
COLUMNS = ["task", "dataset", "repeat", "lead", "measure"]


def hard_splits(scores: pd.DataFrame, lasso: str, margin: float) -> pd.DataFrame:
    """The splits on which the best black box leads the lasso by over the margin."""
    found = []
    takes_part = ~scores["transparent"] | (scores["model"] == lasso)
    for task, fits in by_task(scores[takes_part & (scores["status"] == "ok")]).items():
        measure, values = _cv_scores(fits, task)
        table = fits.assign(value=values).pivot(
            index=["dataset", "repeat"], columns="model", values="value"
        )
        if lasso in table:
            leads = table.drop(columns=lasso).max(axis=1) - table[lasso]
            found += [
                (task, *split, lead, measure) for split, lead in leads.items() if lead > margin
            ]
    return pd.DataFrame(found, columns=COLUMNS)


def _cv_scores(fits: pd.DataFrame, task: str) -> tuple[str, pd.Series]:
    """The column that the most models have, and its values, of which higher is better.

    Scores of release 0.2.0 lack `cv_score`. No lead counts below the score of knowing nothing.
    """
    kind = OUTCOMES[task]
    measures = ["cv_score", "cv_loss" if kind.has_classes else "cv_r2"]
    measure = fits.groupby("model")[measures].count().gt(0).sum().idxmax()
    if measure == "cv_loss":
        return measure, -fits[measure]
    return measure, fits[measure].clip(lower=kind.headline.chance)
