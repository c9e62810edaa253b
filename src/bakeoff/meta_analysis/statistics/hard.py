"""Where a black box beats the lasso, judged by cross-validation within the training rows.

Each split is judged for itself. One split's training rows hold another's test rows, so a choice by
a dataset's mean over its splits would have seen them.
"""

import pandas as pd

from bakeoff.meta_analysis.statistics.scores import by_task
from bakeoff.outcomes import OUTCOMES, Outcome

CV_COLUMNS = ["cv_score", "cv_loss", "cv_r2"]  # of scores.csv
COLUMNS = ["task", "dataset", "repeat", "lead", "measure"]


def hard_splits(scores: pd.DataFrame, lasso: str, margin: float) -> pd.DataFrame:
    """The splits on which the best black box leads the lasso by over the margin."""
    found = []
    takes_part = ~scores["transparent"] | (scores["model"] == lasso)
    for task, fits in by_task(scores[takes_part & (scores["status"] == "ok")]).items():
        kind = OUTCOMES[task]
        for measure, own in fits.groupby(_measures(fits, kind)):
            # No lead counts below the score of knowing nothing.
            is_loss = measure == "cv_loss"
            values = -own[measure] if is_loss else own[measure].clip(lower=kind.headline.chance)
            table = own.assign(value=values).pivot(
                index=["dataset", "repeat"], columns="model", values="value"
            )
            if lasso in table:
                leads = table.drop(columns=lasso).max(axis=1) - table[lasso]
                found += [(task, *split, lead, measure) for split, lead in leads.items()]
    table = pd.DataFrame(found, columns=COLUMNS)
    return table[table["lead"] > margin].reset_index(drop=True)


def _measures(fits: pd.DataFrame, kind: type[Outcome]) -> pd.Series:
    """For each fit, the column of CV scores that the most fits on its dataset have.

    Scores of release 0.2.0 lack `cv_score`, and a study may hold them beside newer ones.
    """
    columns = ["cv_score", "cv_loss" if kind.has_classes else "cv_r2"]
    return fits["dataset"].map(fits.groupby("dataset")[columns].count().idxmax(axis="columns"))
