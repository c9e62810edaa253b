"""The statistics that several sections share, worked out once, so that they all agree."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import pandas as pd

from bakeoff.engine.config.config import Analysis
from bakeoff.meta_analysis.statistics import paired, ranks, scores
from bakeoff.meta_analysis.statistics.hard import CV_COLUMNS, hard_splits
from bakeoff.meta_analysis.statistics.metrics import choices, column_of
from bakeoff.meta_analysis.statistics.views import TaskScores, View, families, with_all_tasks
from bakeoff.meta_analysis.study import Study
from bakeoff.outcomes import OUTCOMES, Metric

TINY = 30  # test rows
FEWEST_HARD = 5  # datasets of one task, for a conclusion


@dataclass(frozen=True)
class Findings:
    """A study, analysed with these options."""

    study: Study
    options: Analysis
    _tasks: dict[View, dict[str, TaskScores]] = field(default_factory=dict, init=False)

    @property
    def scores(self) -> pd.DataFrame:
        return self.study.scores

    @property
    def margin(self) -> float:
        """As a proportion."""
        return self.options.margin / 100

    @cached_property
    def metric(self) -> str | None:
        """The column that takes the headline's place, for the tasks that have it."""
        chosen = self.options.metric
        own = chain(*self.study.own_metrics.values())
        return column_of(chosen, "analysis.metric", own) if chosen else None

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """For each task, the chosen metric if it has it, and otherwise its headline."""
        return {
            task: choices(self.study.metrics(task)).get(self.metric or "", kind.headline)
            for task, kind in OUTCOMES.items()
        }

    def judged_by(self, task: str) -> Metric:
        return self.metrics[task]

    def label(self, model: str) -> str:
        return self.study.labels.get(model, model)

    @cached_property
    def transparent(self) -> set[str]:
        return set(self.scores.loc[self.scores["transparent"], "model"])

    @cached_property
    def reference(self) -> str:
        """The model that was asked for; without it the first transparent one, or else the first."""
        models = list(self.scores["model"].unique())
        if self.options.reference in models:
            return self.options.reference
        readable = self.transparent.difference(self.study.baselines)
        return next((model for model in models if model in readable), models[0])

    @cached_property
    def models(self) -> list[str]:
        """The reference, then the others by name, as in the paper."""
        return [self.reference, *sorted(self.study.labels.keys() - {self.reference})]

    def part(self, simulated: bool) -> "Findings | None":
        """Those on the simulations, or on all else, if there are any. The two are never pooled."""
        study = self.study.part(simulated)
        if len(study.scores) == len(self.scores):
            return self
        return replace(self, study=study) if len(study.scores) else None

    @cached_property
    def missing(self) -> pd.DataFrame:
        return scores.missing(self.scores, self.metrics)

    @cached_property
    def per_dataset(self) -> pd.DataFrame:
        own = {metric.name for metric in chain(*self.study.own_metrics.values())}
        return scores.per_dataset(self.scores, [*scores.NUMBERS, *own])

    @cached_property
    def family(self) -> dict[str, str]:
        """The first name in the family of each dataset that has a duplicate here."""
        pairs = self.study.duplicates
        if pairs is None:
            return {}
        scored = pairs[["first", "second"]].isin(self.study.dataset_names).all(axis=1)
        return families(pairs[scored])

    @cached_property
    def development(self) -> dict[str, set[str]]:
        """For each model that has any, the datasets on which it was designed, with their twins."""
        family = {} if self.study.duplicates is None else families(self.study.duplicates)
        found = {}
        for model in self.models:
            named = [
                *self.study.designed_on.get(model, ()),
                *self.options.development.get(model, ()),
            ]
            heads = {family.get(name, name) for name in named}
            found[model] = {n for n in self.study.dataset_names if family.get(n, n) in heads}
        return {model: names for model, names in found.items() if names}

    @cached_property
    def tiny(self) -> set[str]:
        """The datasets that are known to have few test rows."""
        if self.study.intervals is None:
            return set()
        rows = self.study.intervals.groupby("dataset")["test_rows"].max()
        return self.study.dataset_names.intersection(rows.index[rows <= TINY])

    @cached_property
    def view(self) -> View:
        """The headline's: duplicates count once, and no model is judged on its development data.

        A model that has scores on nothing else has to be, and the report says so.
        """
        fits = self.scores[self.scores["status"] == "ok"]
        seen = {
            model: names
            for model, names in self.development.items()
            if not names.issuperset(fits.loc[fits["model"] == model, "dataset"])
        }
        return View(self.study.dataset_names, self.family, seen)

    def view_of(self, origin: str) -> View:
        """The headline's view of only the real, or only the simulated, datasets."""
        names = [name for name in self.view.datasets if self.study.origin.get(name) == origin]
        return replace(self.view, datasets=names)

    @cached_property
    def subsets(self) -> dict[str, View]:
        """The view of each list that the user named. It counts development data too."""
        lists = self.options.subsets.items()
        return {name: replace(self.view, datasets=members, seen={}) for name, members in lists}

    @cached_property
    def headline(self) -> dict[str, TaskScores]:
        """The scores on which the conclusions rest, by task."""
        return self.tasks(self.view)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """The headline's paired comparisons, with the datasets on which each verdict hangs."""
        table = self.comparisons_in(self.view)
        leads = self.leads(self.view)
        hanging = [
            paired.deciding(leads[row.task][row.model].dropna(), self.margin, len(table))
            for row in table.itertuples()
        ]
        metric = table.pop("metric")
        return table.join(pd.DataFrame(hanging)).join(metric)

    def tasks(self, view: View) -> dict[str, TaskScores]:
        """The scores in a view, by task."""
        if view not in self._tasks:
            self._tasks[view] = view.scores(self.scores, self.metrics)
        return self._tasks[view]

    def leads(self, view: View) -> dict[str, pd.DataFrame]:
        """By task, the reference's lead over each rival on each dataset."""
        return {task: own.leads(self.reference) for task, own in self.tasks(view).items()}

    def comparisons_in(self, view: View) -> pd.DataFrame:
        """The paired comparisons in any view, adjusted as the headline's are."""
        at_least = 1 if view is self.view else len(self.comparisons)
        table = paired.compare(self.leads(view), self.margin, at_least)
        table.insert(1, "reference", self.reference)
        return table.assign(metric=[self.judged_by(task).name for task in table["task"]])

    @cached_property
    def hard(self) -> pd.DataFrame | None:
        """The splits that `hard_splits` finds, unless no lasso or no black box was validated."""
        validated = self.scores.dropna(subset=CV_COLUMNS, how="all")["model"]
        lassos = [model for model in validated.unique() if self.study.kinds.get(model) == "lasso"]
        if not lassos or self.transparent.issuperset(validated):
            return None
        return hard_splits(self.scores, "lasso" if "lasso" in lassos else lassos[0], self.margin)

    def hard_in(self, view: View) -> pd.DataFrame:
        """The paired comparisons in a view, on its hard splits alone."""
        splits = [] if self.hard is None else self.hard.set_index(["dataset", "repeat"]).index
        return self.comparisons_in(replace(view, splits=splits))

    @cached_property
    def rankings(self) -> dict[str, ranks.Ranking]:
        """By task, and last over all tasks."""
        found = {task: ranks.rank(own) for task, own in with_all_tasks(self.headline).items()}
        return {task: ranking for task, ranking in found.items() if ranking}

    def in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        """Sort a table by task, and then by model."""
        table = table.sort_values("model", key=lambda models: models.map(self.models.index))
        return scores.in_task_order(table)
