"""Which datasets the headline counts, and other ways of counting them that could change it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import pandas as pd

from bakeoff.meta_analysis.statistics.metrics import judged_by
from bakeoff.meta_analysis.statistics.scores import held_out_means

ALL = "All datasets"
ONCE = "Duplicates counted once"
UNFLOORED = "R² not floored"
TINY = 30  # test rows
LARGE = f"with over {TINY} test rows"

Means = dict[str, pd.DataFrame]  # task -> datasets by models; higher is better


def families(duplicates: pd.DataFrame) -> dict[str, str]:
    """Each duplicated dataset -> the first name in its family, from the evidence on pairs."""
    family: dict[str, str] = {}
    for pair in duplicates[duplicates["duplicate"].astype(bool)].itertuples():
        kept, merged = sorted(family.setdefault(name, name) for name in (pair.first, pair.second))
        family = {name: kept if head == merged else head for name, head in family.items()}
    return family


@dataclass(frozen=True)
class Counting:
    """What is known of a study's datasets that bears on how they count."""

    family: Mapping[str, str] = field(default_factory=dict)
    seen: Collection[str] = ()  # a model was designed on these; some dataset is not among them
    tiny: Collection[str] = ()
    origin: Mapping[str, str] = field(default_factory=dict)
    subsets: Mapping[str, Collection[str]] = field(default_factory=dict)

    def headline(self, scores: pd.DataFrame, metric: str | None, floor: bool = True) -> Means:
        return self._once(scores[~scores["dataset"].isin(self.seen)], metric, floor)

    def views(self, scores: pd.DataFrame, metric: str | None = None) -> dict[str, Means]:
        """The test scores under each view that has a dataset. The headline's comes first."""
        once = ", duplicates once" if self.family else ""
        datasets = "unseen datasets" if self.seen else "datasets"
        unseen = set(scores["dataset"]).difference(self.seen)
        parts: dict[str, Collection[str]] = {}
        if self.seen:
            parts = {f"Unseen datasets{once}": unseen, f"Development datasets{once}": self.seen}
        if self.family:
            parts[ONCE] = set(scores["dataset"])
        found = {name: self._part(scores, members, metric) for name, members in parts.items()}
        found[ALL] = held_out_means(scores, metric=metric)
        parts = {
            f"{kind.capitalize()} {datasets}": {n for n in unseen if self.origin.get(n) == kind}
            for kind in ("real", "simulated")
        }
        if unseen.intersection(self.tiny):
            parts[f"{datasets.capitalize()} {LARGE}"] = unseen.difference(self.tiny)
        parts |= {f"Subset: {name}": members for name, members in self.subsets.items()}
        found |= {name + once: self._part(scores, each, metric) for name, each in parts.items()}
        unfloored = self.headline(scores, metric, floor=False).items()
        found[UNFLOORED] = {t: means for t, means in unfloored if judged_by(t, metric).floored}
        return {name: means for name, means in found.items() if means}

    def _part(self, scores: pd.DataFrame, members: Collection[str], metric: str | None) -> Means:
        return self._once(scores[scores["dataset"].isin(members)], metric)

    def _once(self, scores: pd.DataFrame, metric: str | None, floor: bool = True) -> Means:
        """A family of duplicates counts as the mean of its members."""
        return {
            task: means.groupby(lambda name: self.family.get(name, name)).mean()
            for task, means in held_out_means(scores, floor, metric).items()
        }


def with_both_tasks(means: Means) -> Means:
    """Ranks, unlike scores, can be pooled over the tasks."""
    return means | {"both": pd.concat(means.values())} if len(means) > 1 else means
