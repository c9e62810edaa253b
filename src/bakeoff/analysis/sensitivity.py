"""Other ways of counting the datasets, to see whether a conclusion depends on the way chosen."""

from collections.abc import Collection, Mapping

import pandas as pd

from bakeoff.analysis.scores import held_out_means
from bakeoff.outcomes import OUTCOMES

ALL = "All datasets"
ONCE = "Duplicates counted once"
UNFLOORED = "R² not floored"

Means = dict[str, pd.DataFrame]  # task -> datasets by models


def families(duplicates: pd.DataFrame) -> dict[str, str]:
    """Each duplicated dataset -> the first name in its family, from the evidence on pairs."""
    family: dict[str, str] = {}
    for pair in duplicates[duplicates["duplicate"].astype(bool)].itertuples():
        kept, merged = sorted(family.setdefault(name, name) for name in (pair.first, pair.second))
        family = {name: kept if head == merged else head for name, head in family.items()}
    return family


def views(
    scores: pd.DataFrame,
    family: Mapping[str, str],
    origin: Mapping[str, str],
    subsets: Mapping[str, Collection[str]],
) -> dict[str, Means]:
    """The test scores under each view that has a dataset.

    A family counts once as the mean of its members, and does so in every part of the study too.
    """
    everything = held_out_means(scores)
    parts = {
        f"{kind.capitalize()} datasets": [name for name in origin if origin[name] == kind]
        for kind in ("real", "simulated")
    } | {f"Subset: {name}": members for name, members in subsets.items()}
    found = {ALL: everything}
    if family:
        found[ONCE] = _once(everything, family)
    for name, members in parts.items():
        label = f"{name}, duplicates once" if family else name
        found[label] = _once(held_out_means(scores[scores["dataset"].isin(members)]), family)
    unfloored = held_out_means(scores, floor=False).items()
    found[UNFLOORED] = {task: means for task, means in unfloored if OUTCOMES[task].headline.floored}
    return {name: means for name, means in found.items() if means}


def with_both_tasks(means: Means) -> Means:
    """Ranks, unlike scores, can be pooled over the tasks."""
    return means | {"both": pd.concat(means.values())} if len(means) > 1 else means


def _once(means: Means, family: Mapping[str, str]) -> Means:
    return {
        task: frame.groupby(lambda name: family.get(name, name)).mean()
        for task, frame in means.items()
    }
