"""Every statistic of a study, worked out once, so that tables, figures and sentences agree."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from bakeoff.analysis import paired, paradox, ranks, stack, summaries
from bakeoff.analysis import scores as by_dataset
from bakeoff.analysis.gap import Gap, gap
from bakeoff.analysis.mixed_model import CannotFit, MixedModel, fit_mixed_model
from bakeoff.analysis.sensitivity import ALL, Means, families, views, with_both_tasks
from bakeoff.outcomes import METRICS, Binary

OPTIONAL_NUMBERS = [*METRICS, "fit_seconds", "n_terms", "size"]


@dataclass(frozen=True)
class Findings:
    """`scores` has the columns of scores.csv, OPTIONAL_NUMBERS among them, if only empty."""

    scores: pd.DataFrame
    reference: str
    margin: float  # a proportion
    datasets: pd.DataFrame | None = None
    duplicates: pd.DataFrame | None = None
    origin: Mapping[str, str] = field(default_factory=dict)
    subsets: Mapping[str, Collection[str]] = field(default_factory=dict)
    stacks: pd.DataFrame | None = None  # dataset, task, and what `stack.stack` gives

    @cached_property
    def models(self) -> list[str]:
        return by_dataset.model_order(self.scores, self.reference)

    @cached_property
    def transparent(self) -> set[str]:
        return set(self.scores.loc[self.scores["transparent"], "model"])

    @cached_property
    def missing(self) -> pd.DataFrame:
        return by_dataset.missing(self.scores)

    @cached_property
    def mixed_libraries(self) -> dict[str, list[str]]:
        """For a model whose fits differ in their libraries, the versions that not all share."""
        fits = self.scores.reindex(columns=["model", "libraries"]).fillna("")
        found = {}
        for model, listed in fits[fits["libraries"] != ""].groupby("model")["libraries"]:
            versions = [set(each.split("; ")) for each in listed.unique()]
            found[model] = sorted(set.union(*versions) - set.intersection(*versions))
        return {model: versions for model, versions in found.items() if versions}

    @cached_property
    def characteristics(self) -> pd.DataFrame | None:
        return None if self.datasets is None else summaries.describe_datasets(self.datasets)

    @cached_property
    def performance(self) -> pd.DataFrame:
        return summaries.performance(self.scores)

    @cached_property
    def mixed_models(self) -> dict[str, MixedModel | str]:
        """For each metric that the study has, its model, or why there is none."""
        fitted: dict[str, MixedModel | str] = {}
        tasks = by_dataset.by_task(self.scores)
        for metric in dict.fromkeys(name for task in tasks for name in by_dataset.reported(task)):
            if len(values := by_dataset.values(self.scores, metric)):
                try:
                    fitted[metric] = fit_mixed_model(values, self.reference)
                except CannotFit as reason:
                    fitted[metric] = str(reason)
        return fitted

    @cached_property
    def family(self) -> dict[str, str]:
        if self.duplicates is None:
            return {}
        scored = self.duplicates[["first", "second"]].isin(set(self.scores["dataset"])).all(axis=1)
        return families(self.duplicates[scored])

    @cached_property
    def views(self) -> dict[str, Means]:
        return views(self.scores, self.family, self.origin, self.subsets)

    @property
    def means(self) -> Means:
        return self.views.get(ALL, {})

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """The paired comparisons, by view and task."""
        return _by_view(self.views, lambda m: paired.compare(m, self.reference, self.margin))

    @property
    def comparisons(self) -> pd.DataFrame:
        return self.sensitivity[self.sensitivity["view"] == ALL].drop(columns="view")

    @cached_property
    def rankings(self) -> dict[str, ranks.Ranking]:
        found = {task: ranks.rank(m) for task, m in with_both_tasks(self.means).items()}
        return {task: ranking for task, ranking in found.items() if ranking}

    @cached_property
    def ranks_by_view(self) -> pd.DataFrame:
        pooled = {view: with_both_tasks(means) for view, means in self.views.items()}
        return _by_view(pooled, ranks.mean_ranks)

    @cached_property
    def gaps(self) -> dict[str, Gap]:
        traits = pd.DataFrame() if self.datasets is None else self.datasets.set_index("dataset")
        black_boxes = [model for model in self.models if model not in self.transparent]
        found = {
            task: gap(means, self.reference, black_boxes, traits, self.family)
            for task, means in self.means.items()
        }
        return {task: result for task, result in found.items() if result}

    @property
    def binary(self) -> pd.DataFrame:
        return self.scores[self.scores["task"] == Binary.task]

    @cached_property
    def binary_metrics(self) -> pd.DataFrame:
        return summaries.per_model(self.binary, paradox.BINARY_METRICS)

    @cached_property
    def misleading_accuracy(self) -> pd.DataFrame:
        return paradox.accuracy_misleads(self.binary)

    @cached_property
    def terms(self) -> pd.DataFrame:
        """Each transparent model's median number of terms, in all and by kind."""
        kinds = [name for name in self.scores if name.startswith("n_terms_")]
        fits = self.scores[self.scores["transparent"] & self.scores["n_terms"].notna()]
        # A kind that a model never considers is one of which it has none.
        fits = fits.fillna(dict.fromkeys(kinds, 0))
        return self._in_order(summaries.per_model(fits, ["n_terms", *kinds], "median"))

    @cached_property
    def sizes(self) -> pd.DataFrame:
        return self._in_order(summaries.per_model(self.scores, ["size"], "median"))

    @cached_property
    def stack_summary(self) -> pd.DataFrame | None:
        if self.stacks is None or self.stacks.empty:
            return None
        summary = stack.summarise(self.stacks, self.scores, self.margin)
        return None if summary.empty else self._in_order(summary)

    @cached_property
    def per_dataset(self) -> pd.DataFrame:
        return summaries.per_dataset(self.scores, OPTIONAL_NUMBERS)

    def _in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.sort_values("model", key=lambda models: models.map(self.models.index))
        return table.sort_values("task", ascending=False, kind="stable", ignore_index=True)


def _by_view(
    found: dict[str, Means], analyse: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    tables = {
        (view, task): table
        for view, tasks in found.items()
        for task, means in tasks.items()
        if len(table := analyse(means))
    }
    if not tables:
        return pd.DataFrame(columns=["view", "task"])
    return pd.concat(tables, names=["view", "task"]).reset_index(["view", "task"])
