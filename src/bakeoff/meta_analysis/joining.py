"""Several finished studies as one. Scores meet only where they rest on the same split."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.meta_analysis.study import Study
from bakeoff.outcomes import OUTCOMES
from bakeoff.render.text import count, listing
from bakeoff.store.scores import HEADLINES, KEY, Joined, join_scores, rows_of


def join(studies: Sequence[Study]) -> tuple[Study, list[str]]:
    """Join the studies, and say what was done. Where they disagree, the earlier has its way."""
    whole = studies[0]
    said = []
    for position, study in enumerate(studies[1:], start=1):
        apart = _join_scores(whole, study).on_other_splits
        if apart and apart == study.dataset_names & whole.dataset_names:
            raise Refused(
                f"{study.path} shares {count(len(apart), 'dataset')} with what comes before it, "
                "but none with an equal key in the column `split`, so their scores cannot be "
                "paired. Fit the models in one study, or let one study `extends` the other."
            )
        pairable = study.scores[~study.scores["dataset"].isin(apart)]
        namesakes = _scored_otherwise(whole.scores, pairable)
        namesakes |= _set_otherwise(studies[:position], study)
        names = {model: _free_name(f"{model}.{study.name}", whole) for model in sorted(namesakes)}
        study = _renamed(study, names)
        joined = _join_scores(whole, study)
        said.append(_account(study.name, joined, len(pairable), names))
        whole = _merged(whole, study, joined)
    return whole, said


def _join_scores(earlier: Study, later: Study) -> Joined:
    """A blank key is no key."""
    keyed = (study.scores.replace({"split": {"": np.nan}}) for study in (earlier, later))
    return join_scores(*keyed)


def _scored_otherwise(earlier: pd.DataFrame, later: pd.DataFrame) -> set[str]:
    """The models that both have, with other scores on the same split."""
    first, second = (each.set_index(KEY)[HEADLINES] for each in (earlier, later))
    first, second = first.align(second, join="inner")
    same = np.isclose(first, second, rtol=0, atol=1e-9, equal_nan=True).all(axis=1)
    return set(first.index.get_level_values("model")[~same])


def _set_otherwise(earlier: Sequence[Study], study: Study) -> set[str]:
    """The models that an earlier study has too, with other settings."""
    if not study.provenance:
        return set()
    configs = [each.provenance.config for each in earlier if each.provenance]
    own = study.provenance.config
    found = set()
    for model in own.models:
        first = next((config for config in configs if model in config.models), own)
        if first.described(model) != own.described(model):
            found.add(model)
    return found


def _free_name(name: str, study: Study) -> str:
    return _free_name(name + "+", study) if name in study.labels else name


def _renamed(study: Study, names: dict[str, str]) -> Study:
    """Give these models their new names, and the study's name in their labels."""

    def renamed(table: pd.DataFrame | None) -> pd.DataFrame | None:
        return None if table is None else table.replace({"model": names})

    models = study.scores["model"]
    labels = study.scores["label"].mask(
        models.isin(names), models.map(study.labels) + f" ({study.name})"
    )
    return replace(
        study,
        scores=study.scores.assign(model=models.replace(names), label=labels),
        predictions=renamed(study.predictions),
        intervals=renamed(study.intervals),
        designed_on={names.get(model, model): seen for model, seen in study.designed_on.items()},
        kinds={names.get(model, model): kind for model, kind in study.kinds.items()},
    )


def _merged(earlier: Study, later: Study, joined: Joined) -> Study:
    def of_added(table: pd.DataFrame | None) -> pd.DataFrame | None:
        return None if table is None else rows_of(table, joined.added)

    return replace(
        earlier,
        scores=joined.scores,
        datasets=_stacked(earlier.datasets, later.datasets, ["dataset"]),
        duplicates=_stacked(earlier.duplicates, later.duplicates, ["first", "second"]),
        predictions=_stacked(earlier.predictions, of_added(later.predictions), [*KEY, "row"]),
        intervals=_stacked(earlier.intervals, of_added(later.intervals), ["dataset", "model"]),
        origin={**later.origin, **earlier.origin},
        designed_on={
            model: earlier.designed_on.get(model, set()) | later.designed_on.get(model, set())
            for model in [*earlier.designed_on, *later.designed_on]
        },
        kinds={**earlier.kinds, **later.kinds},
        own_metrics={
            task: [*later.own_metrics.get(task, []), *earlier.own_metrics.get(task, [])]
            for task in OUTCOMES
        },
    )


def _stacked(
    first: pd.DataFrame | None, second: pd.DataFrame | None, key: list[str]
) -> pd.DataFrame | None:
    if first is None or second is None:
        return second if first is None else first
    return pd.concat([first, second], ignore_index=True).drop_duplicates(key)


def _account(name: str, joined: Joined, pairable: int, names: dict[str, str]) -> str:
    added = joined.added
    said = f"From {name}, {count(len(added), 'score')} joined"
    if len(added):
        datasets = count(added["dataset"].nunique(), "dataset")
        said += f": {listing(added['model'].unique())} on {datasets}"
    sentences = [f"{said}."]
    if pairable > len(added):
        sentences.append(f"{pairable - len(added):,} more were there already.")
    if joined.on_other_splits:
        apart = listing(sorted(joined.on_other_splits))
        sentences.append(f"Left out, for resting on other splits: {apart}.")
    for model, new_name in names.items():
        sentences.append(f"Its {model} differs from the earlier one, and is called {new_name}.")
    return " ".join(sentences)
