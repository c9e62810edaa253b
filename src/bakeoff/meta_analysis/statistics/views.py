"""Views of a study: which datasets count, and how. The headline rests on one of them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from bakeoff.meta_analysis.statistics.scores import (
    TIE_DECIMALS,
    by_task,
    split_scores,
    well_covered,
)
from bakeoff.outcomes import OUTCOMES, Metric

ALL_TASKS = "both"  # in place of a task's name
HEADLINES = {task: kind.headline for task, kind in OUTCOMES.items()}


@dataclass(frozen=True, eq=False)
class View:
    """A way of counting a study's datasets."""

    datasets: Collection[str]
    family: Mapping[str, str] = field(default_factory=dict)  # duplicates count once, as their mean
    # A model's development data, which is left out of every comparison with that model.
    seen: Mapping[str, Collection[str]] = field(default_factory=dict)
    floor: bool = True  # R² at 0
    splits: Collection[tuple[str, int]] | None = None  # only these, as dataset and repeat

    def scores(
        self, fits: pd.DataFrame, metrics: Mapping[str, Metric] = HEADLINES
    ) -> dict[str, "TaskScores"]:
        """The test scores of each task that has a metric here, and scores in this view."""
        found = {}
        for task, own in by_task(fits[fits["dataset"].isin(self.datasets)]).items():
            metric = metrics.get(task)
            # Without the floor, only a metric that has one gives another view.
            if not metric or not (self.floor or metric.floored):
                continue
            splits = split_scores(own, metric.name, self.floor)
            if self.splits is not None:
                splits = splits[splits.index.isin(self.splits)]
            if len(splits):
                found[task] = TaskScores(splits if metric.higher_is_better else -splits, self)
        return found


@dataclass(frozen=True)
class TaskScores:
    """The test scores of one task in one view. Higher is better, so a loss has changed its sign."""

    splits: pd.DataFrame  # a row for each dataset and repeat, a column for each model
    view: View

    @cached_property
    def fair(self) -> pd.DataFrame:
        """The scores without those of a model on its own development data."""
        fair = self.splits.copy()
        datasets = fair.index.get_level_values("dataset")
        for model in fair.columns.intersection(list(self.view.seen)):
            fair[model] = fair[model].mask(datasets.isin(self.view.seen[model]))
        return fair

    def leads(self, model: str) -> pd.DataFrame:
        """Datasets by rivals: the model less each rival, on the splits where both have a score."""
        if model not in self.fair:
            return pd.DataFrame()
        leads = self.fair.drop(columns=model).rsub(self.fair[model], axis=0)
        return self.means(leads).dropna(axis=1, how="all")

    @cached_property
    def complete(self) -> pd.DataFrame:
        """Datasets by models, with no gap, for ranks. A model with few scores is left out."""
        return self.means(self.fair[well_covered(self.splits)].dropna()).round(TIE_DECIMALS)

    def means(self, splits: pd.DataFrame) -> pd.DataFrame:
        """Average over each dataset's repeats, and then over each family of duplicates."""
        means = splits.groupby("dataset").mean()
        return means.groupby(lambda name: self.view.family.get(name, name)).mean()


def with_all_tasks(tasks: dict[str, TaskScores]) -> dict[str, TaskScores]:
    """Add the scores of all tasks together, of the models that are ranked in every one of them.

    Ranks, unlike scores, can be pooled over the tasks.
    """
    if len(tasks) < 2:
        return tasks
    ranked = [scores.splits[well_covered(scores.splits)] for scores in tasks.values()]
    pooled = replace(next(iter(tasks.values())), splits=pd.concat(ranked, join="inner"))
    if pooled.splits.shape[1] < 2 or any(scores.complete.empty for scores in tasks.values()):
        return tasks
    return tasks | {ALL_TASKS: pooled}


def families(duplicates: pd.DataFrame) -> dict[str, str]:
    """Map each duplicated dataset to the first name in its family, from the evidence on pairs."""
    family: dict[str, str] = {}
    for pair in duplicates[duplicates["duplicate"].astype(bool)].itertuples():
        kept, merged = sorted(family.setdefault(name, name) for name in (pair.first, pair.second))
        family = {name: kept if head == merged else head for name, head in family.items()}
    return family
