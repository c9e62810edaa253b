"""Every statistic of a study, worked out once, so that tables, figures and sentences agree."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from bakeoff.meta_analysis.statistics import paired, paradox, ranks, stack, summaries
from bakeoff.meta_analysis.statistics import scores as by_dataset
from bakeoff.meta_analysis.statistics.gap import Gap, gap
from bakeoff.meta_analysis.statistics.metrics import CHOICES, judged_by
from bakeoff.meta_analysis.statistics.mixed_model import CannotFit, MixedModel, fit_mixed_model
from bakeoff.meta_analysis.statistics.sensitivity import (
    ALL,
    TINY,
    Counting,
    Means,
    families,
    with_both_tasks,
)
from bakeoff.meta_analysis.statistics.uncertainty import score_intervals
from bakeoff.outcomes import METRICS, OUTCOMES, Binary, Metric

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
    predictions: pd.DataFrame | None = None
    metric: str | None = None  # in place of the headline, for the tasks that have it
    designed_on: Mapping[str, Collection[str]] = field(default_factory=dict)  # by model
    declared: Mapping[str, Collection[str]] = field(default_factory=dict)  # by the user, of those
    guesses: Collection[str] = ()  # the models that ignore the predictors
    labels: Mapping[str, str] = field(default_factory=dict)

    def label(self, model: str) -> str:
        return self.labels.get(model, model)

    def judged_by(self, task: str) -> Metric:
        return judged_by(task, self.metric)

    @cached_property
    def models(self) -> list[str]:
        return by_dataset.model_order(self.scores, self.reference)

    @cached_property
    def transparent(self) -> set[str]:
        return set(self.scores.loc[self.scores["transparent"], "model"])

    @cached_property
    def missing(self) -> pd.DataFrame:
        return by_dataset.missing(self.scores, self.metric)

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
        return summaries.performance(self.scores, self.metric)

    @cached_property
    def mixed_models(self) -> dict[Metric, MixedModel | str]:
        """For each metric that the study reports, its model, or why there is none."""
        tasks: dict[Metric, list[str]] = {}
        for task in by_dataset.by_task(self.scores):
            for metric in by_dataset.reported(task, self.metric):
                tasks.setdefault(metric, []).append(task)
        fitted: dict[Metric, MixedModel | str] = {}
        for metric, those in tasks.items():
            fits = self.scores[self.scores["task"].isin(those)]
            if len(values := by_dataset.values(fits, metric.name)):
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
    def development(self) -> dict[str, set[str]]:
        """For each model here, the datasets here on which it was designed, with their twins."""
        family = {} if self.duplicates is None else families(self.duplicates)
        found = {}
        for model in self.models:
            heads = {family.get(name, name) for name in self.designed_on.get(model, ())}
            found[model] = {name for name in self.names if family.get(name, name) in heads}
        return {model: names for model, names in found.items() if names}

    @cached_property
    def names(self) -> set[str]:
        return set(self.scores["dataset"])

    @cached_property
    def counting(self) -> Counting:
        seen = set().union(*self.development.values())
        tiny = []
        if self.predictions is not None:
            rows = self.predictions.groupby("dataset")["row"].nunique()
            tiny = list(self.names.intersection(rows.index[rows <= TINY]))
        # With no unseen dataset the headline has to count the others, and the report says so.
        seen = set() if seen == self.names else seen
        return Counting(self.family, seen, tiny, self.origin, self.subsets)

    @cached_property
    def views(self) -> dict[str, Means]:
        return self.counting.views(self.scores, self.metric)

    @property
    def means(self) -> Means:
        return self.views.get(ALL, {})

    @cached_property
    def headline(self) -> Means:
        """On unseen datasets, with duplicates counted once. Conclusions rest on these."""
        return self.counting.headline(self.scores, self.metric)

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """The paired comparisons, by view and task."""
        return self._naming_metrics(_by_view(self.views, self._compare))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """The headline's, by task, with the datasets on which each verdict hangs."""
        table = _by_view({"": self.headline}, self._compare).drop(columns="view")
        hanging = []
        for row in table.itertuples():
            means = self.headline[row.task]
            differences = (means[self.reference] - means[row.model]).dropna()
            hanging.append(paired.deciding(differences, self.margin))
        return self._naming_metrics(table.reset_index(drop=True).join(pd.DataFrame(hanging)))

    @cached_property
    def rankings(self) -> dict[str, ranks.Ranking]:
        found = {task: ranks.rank(m) for task, m in with_both_tasks(self.headline).items()}
        return {task: ranking for task, ranking in found.items() if ranking}

    @cached_property
    def ranks_by_metric(self) -> pd.DataFrame:
        """On the headline's datasets, by each metric that the study could have chosen."""
        found = {
            name: {
                task: means
                for task, means in self.counting.headline(self.scores, name).items()
                if METRICS[name] in OUTCOMES[task].metrics
            }
            for name in CHOICES
            if self.scores[name].notna().any()
        }
        return _by_view(found, ranks.mean_ranks).rename(columns={"view": "metric"})

    @cached_property
    def ranks_by_view(self) -> pd.DataFrame:
        pooled = {view: with_both_tasks(means) for view, means in self.views.items()}
        return _by_view(pooled, ranks.mean_ranks)

    @cached_property
    def gaps(self) -> dict[str, Gap]:
        traits = pd.DataFrame() if self.datasets is None else self.datasets.set_index("dataset")
        for means in by_dataset.held_out_means(self.scores).values():
            traits = traits.combine_first(means.max(axis=1).to_frame("signal"))
        black_boxes = [model for model in self.models if model not in self.transparent]
        found = {}
        for task, means in self.means.items():
            unseen = means[~means.index.isin(self.counting.seen)]
            found[task] = gap(unseen, self.reference, black_boxes, traits, self.family)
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
        counted = fits[kinds].notna().any(axis=1) | (fits["n_terms"] == 0)
        fits.loc[counted, kinds] = fits[kinds].fillna(0)
        return self._in_order(summaries.per_model(fits, ["n_terms", *kinds], "median"))

    @cached_property
    def sizes(self) -> pd.DataFrame:
        unseen = self.scores[~self.scores["dataset"].isin(self.counting.seen)]
        return self._in_order(summaries.per_model(unseen, ["size"], "median"))

    @cached_property
    def stack_summary(self) -> pd.DataFrame | None:
        if self.stacks is None or self.stacks.empty:
            return None
        summary = stack.summarise(self.stacks, self.scores, self.margin)
        return None if summary.empty else self._in_order(summary)

    @cached_property
    def per_dataset(self) -> pd.DataFrame:
        return summaries.per_dataset(self.scores, OPTIONAL_NUMBERS)

    @cached_property
    def intervals(self) -> pd.DataFrame | None:
        if self.predictions is None:
            return None
        return self._in_order(score_intervals(self.per_dataset, self.predictions))

    def _compare(self, means: pd.DataFrame) -> pd.DataFrame:
        return paired.compare(means, self.reference, self.margin)

    def _naming_metrics(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(metric=[self.judged_by(task).name for task in table["task"]])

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
