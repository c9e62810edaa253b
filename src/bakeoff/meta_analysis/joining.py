"""Several stored studies as one. Scores meet only where they rest on the same split."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.meta_analysis.scores_file import KEY
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.scores import TEST_METRIC
from bakeoff.meta_analysis.stored import StoredStudy, labels_of
from bakeoff.render.text import count, listing


def join(studies: Sequence[StoredStudy]) -> tuple[Findings, list[str]]:
    """The findings of all, and sentences that say what was done. The earlier study has its way."""
    joined, said = studies[0].findings, []
    for position, study in enumerate(studies[1:], start=1):
        own = study.findings
        apart = _on_other_splits(joined.scores, own.scores)
        if apart and apart == own.names & joined.names:
            raise Refused(
                f"{study.path} shares {count(len(apart), 'dataset')} with what comes before it, "
                "but none with an equal key in the column `split`, so their scores cannot be "
                "paired. Fit the models in one study, or let one study `extends` the other."
            )
        scores = own.scores[~own.scores["dataset"].isin(apart)]
        others = _namesakes(joined.scores, scores) | _set_otherwise(studies[:position], study)
        names = {model: _free_name(f"{model}.{study.name}", joined) for model in sorted(others)}
        label = scores["model"].map(labels_of(scores)) + f" ({study.name})"
        scores = scores.assign(
            label=label.where(scores["model"].isin(others), scores["label"]),
            model=scores["model"].replace(names),
        )
        new = scores[~_keys(scores, KEY).isin(_keys(joined.scores, KEY))]
        said.append(_account(study, new, len(scores) - len(new), apart, names))
        joined = _with(joined, own, new, names)
    return joined, said


def _keys(table: pd.DataFrame, columns: list[str]) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[columns])


def _on_other_splits(earlier: pd.DataFrame, later: pd.DataFrame) -> set[str]:
    """A score without a key is not known to rest on any split."""
    both = pd.concat([earlier, later])
    both = both[both["dataset"].isin(set(earlier["dataset"]) & set(later["dataset"]))]
    keys = both.groupby("dataset")["split"].agg(["min", "max"])
    return set(keys.index[(keys["min"] != keys["max"]) | (keys["min"] == "")])


def _namesakes(earlier: pd.DataFrame, later: pd.DataFrame) -> set[str]:
    """The models that both have, with other scores on the same split."""
    metrics = list(dict.fromkeys(TEST_METRIC.values()))
    first, second = (each.set_index(KEY)[metrics] for each in (earlier, later))
    first, second = first.align(second, join="inner")
    same = np.isclose(first, second, rtol=0, atol=1e-9, equal_nan=True).all(axis=1)
    return set(first.index.get_level_values("model")[~same])


def _set_otherwise(earlier: Sequence[StoredStudy], study: StoredStudy) -> set[str]:
    """The models that an earlier study has too, with other settings."""
    designs = [each.provenance.config for each in earlier if each.provenance]
    if not study.provenance:
        return set()
    own, found = study.provenance.config, set()
    for model in own.models:
        first = next((design for design in designs if model in design.models), own)
        if first.described(model) != own.described(model):
            found.add(model)
    return found


def _free_name(name: str, joined: Findings) -> str:
    return _free_name(name + "+", joined) if name in set(joined.scores["model"]) else name


def _with(joined: Findings, own: Findings, new: pd.DataFrame, names: dict[str, str]) -> Findings:
    predictions = own.predictions
    if predictions is not None:
        predictions = predictions.assign(model=predictions["model"].replace(names))
        predictions = predictions[_keys(predictions, KEY).isin(_keys(new, KEY))]
    designed_on = dict(joined.designed_on)
    for model, datasets in own.designed_on.items():
        name = names.get(model, model)
        designed_on[name] = {*designed_on.get(name, ()), *datasets}
    return replace(
        joined,
        scores=pd.concat([joined.scores, new], ignore_index=True),
        datasets=_stacked(joined.datasets, own.datasets, ["dataset"]),
        duplicates=_stacked(joined.duplicates, own.duplicates, ["first", "second"]),
        predictions=_stacked(joined.predictions, predictions, [*KEY, "row"]),
        origin={**own.origin, **joined.origin},
        designed_on=designed_on,
        guesses=[*joined.guesses, *(names.get(model, model) for model in own.guesses)],
    )


def _stacked(
    first: pd.DataFrame | None, second: pd.DataFrame | None, key: list[str]
) -> pd.DataFrame | None:
    if first is None or second is None:
        return second if first is None else first
    return pd.concat([first, second], ignore_index=True).drop_duplicates(key)


def _account(
    study: StoredStudy, new: pd.DataFrame, known: int, apart: set[str], names: dict[str, str]
) -> str:
    said = f"From {study.name}, {count(len(new), 'score')} joined"
    if len(new):
        models, datasets = new["model"].unique(), new["dataset"].nunique()
        said += f": {listing(models)} on {count(datasets, 'dataset')}"
    sentences = [f"{said}."]
    if known:
        sentences.append(f"{known:,} more were there already.")
    if apart:
        sentences.append(f"Left out, for resting on other splits: {listing(sorted(apart))}.")
    sentences += [
        f"Its {model} differs from the earlier one, and is called {name}."
        for model, name in names.items()
    ]
    return " ".join(sentences)
