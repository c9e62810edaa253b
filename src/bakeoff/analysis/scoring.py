"""Scores of one fit's stored predictions on one repeat: `part`, `y`, and the outcome's columns."""

import pandas as pd

from bakeoff.outcomes import Outcome


def test_scores(
    kind: type[Outcome],
    predictions: pd.DataFrame,
    whole: Outcome | None = None,
    rank_by_labels: bool = False,
) -> dict[str, float]:
    """`rank_by_labels` takes the headline from predicted labels, as the paper did for the SVM."""
    test = predictions[predictions["part"] == "test"]
    if test.empty:
        return {}
    outcome = kind(test["y"].to_numpy())
    ranked = test.assign(score=test["label"]) if rank_by_labels and "label" in test else test
    return {kind.headline.name: outcome.headline_score(ranked, whole)} | outcome.other_scores(test)


def tuning_score(
    kind: type[Outcome], predictions: pd.DataFrame, grid: pd.DataFrame | None = None
) -> dict[str, float]:
    """Pooled over the folds; or, given a grid's scores by fold, the best setting's mean."""
    cv = predictions[predictions["part"] == "cv"]
    if kind.tuning_score is None or cv.empty:
        return {}
    name = kind.tuning_score.name
    if grid is not None and (column := name.removeprefix("cv_")) in grid:
        return {name: float(grid.groupby("candidate")[column].mean().max())}
    return {name: kind(cv["y"].to_numpy()).headline_score(cv)}
