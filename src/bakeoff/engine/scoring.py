"""Scores of one fit's stored predictions on one repeat, given the outcome of all rows."""

import pandas as pd

from bakeoff.outcomes import Outcome


def test_scores(
    whole: Outcome, predictions: pd.DataFrame, one_scale: bool = False, by_labels: bool = False
) -> dict[str, float]:
    """`by_labels` takes the headline from predicted labels, as the paper did for the SVM."""
    test = predictions[predictions["part"] == "test"]
    if test.empty:
        return {}
    outcome = whole.take(test["row"].to_numpy())
    ranked = test.assign(score=test["label"]) if by_labels and "label" in test else test
    headline = outcome.headline_score(ranked, whole if one_scale else None)
    return {whole.headline.name: headline} | outcome.other_scores(test)


def tuning_score(
    whole: Outcome, predictions: pd.DataFrame, grid: pd.DataFrame | None = None
) -> dict[str, float]:
    """Pooled over the folds; or, given a grid's scores by fold, the best setting's mean."""
    cv = predictions[predictions["part"] == "cv"]
    if whole.tuning_score is None or cv.empty:
        return {}
    name = whole.tuning_score.name
    if grid is not None and (column := name.removeprefix("cv_")) in grid:
        return {name: float(grid.groupby("candidate")[column].mean().max())}
    return {name: whole.take(cv["row"].to_numpy()).headline_score(cv)}
