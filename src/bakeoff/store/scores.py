"""Reading and joining tables of scores, whether a study wrote them or a person did."""

from collections.abc import Collection
from dataclasses import dataclass
from math import inf
from pathlib import Path

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import METRICS, OUTCOMES
from bakeoff.reading.columns.numbers import decimal_mark, read_numbers
from bakeoff.reading.formats.table import read_file
from bakeoff.reading.matching import name_key, quoted_list
from bakeoff.reading.user_file import FileOptions
from bakeoff.store.csv_files import unguarded
from bakeoff.store.records import STATUSES

KEY = ["dataset", "model", "repeat"]
REQUIRED = ["dataset", "task", "model"]
TEXT = [*REQUIRED, "status", "reason", "study", "split", "libraries", "label", "fit", "scenario"]
AGAINST_THE_TRUTH = ["excess_loss", "predictors_found", "predictors_false"]
NUMBERS = ["repeat", "fit_seconds", "cv_loss", "cv_score", "size", *METRICS, *AGAINST_THE_TRUTH]
HEADLINES = list(dict.fromkeys(kind.headline.name for kind in OUTCOMES.values()))
BOUNDS = {name: metric.bounds for name, metric in METRICS.items()} | {"fit_seconds": (0, inf)}
TRUE = ["true", "yes", "1"]
CHOICES = {"task": list(OUTCOMES), "status": STATUSES, "transparent": [*TRUE, "false", "no", "0"]}


def read_scores(path: Path, models: Collection[str] = ()) -> pd.DataFrame:
    """Read a file of scores, with a line for each dataset, model and repeat.

    The result has the file's columns, and always `repeat` and `status`. A model whose name differs
    from one in `models` only by letter case or spacing takes that name.
    """
    table = read_file(FileOptions(path=path), REQUIRED)
    cells = table.cells.rename(columns=lambda name: name_key(name).replace(" ", "_"))
    try:
        _check_columns(cells)
        scores = _typed(cells, table.sep)
        if "fit" not in scores:  # a study's own names are exact
            scores["dataset"] = _spelled_alike(scores["dataset"], ())
            scores["model"] = _spelled_alike(scores["model"], models)
        _check_lines(scores)
    except Refused as error:
        raise Refused(f"{path}: {error}") from None
    return scores.reset_index(drop=True)


@dataclass(frozen=True)
class Joined:
    scores: pd.DataFrame
    added: pd.DataFrame  # the lines that came from the later table
    on_other_splits: set[str]  # the datasets whose later lines were left out


def join_scores(earlier: pd.DataFrame, later: pd.DataFrame) -> Joined:
    """Add the later lines that the earlier table lacks, where both rest on the same split.

    A line without a key in the column `split` is not known to rest on any.
    """
    both = pd.concat([earlier, later]).reindex(columns=["dataset", "split"])
    shared = both[both["dataset"].isin(set(earlier["dataset"]) & set(later["dataset"]))]
    apart = {
        str(dataset)
        for dataset, keys in shared.groupby("dataset")["split"]
        if keys.isna().any() or keys.nunique() > 1
    }
    added = later[~later["dataset"].isin(apart) & ~_is_among(later, earlier)]
    return Joined(pd.concat([earlier, added], ignore_index=True), added, apart)


def rows_of(table: pd.DataFrame, lines: pd.DataFrame) -> pd.DataFrame:
    """Select the predictions or intervals that belong to these lines of scores."""
    return table[_is_among(table, lines)]


def _is_among(table: pd.DataFrame, lines: pd.DataFrame) -> pd.Series:
    key = [name for name in KEY if name in table and name in lines]
    found = pd.MultiIndex.from_frame(table[key]).isin(pd.MultiIndex.from_frame(lines[key]))
    return pd.Series(found, table.index)


def _check_columns(cells: pd.DataFrame) -> None:
    if cells.columns.has_duplicates:
        raise Refused(f"two columns are called {cells.columns[cells.columns.duplicated()][0]!r}.")
    absent = [name for name in REQUIRED if name not in cells]
    if cells.columns.intersection(HEADLINES).empty:
        absent.append(" or ".join(HEADLINES))
    if absent:
        raise Refused(
            f"a scores file needs the columns {', '.join(absent)}. "
            f"This one has {quoted_list(cells)}."
        )


def _typed(cells: pd.DataFrame, sep: str | None) -> pd.DataFrame:
    # A study's own file may have a user's metrics.
    prefixes = ("n_terms", "test_") if "fit" in cells else ("n_terms",)
    numbers = [name for name in cells if name in NUMBERS or name.startswith(prefixes)]
    # No score has a thousands separator, so where the file leaves it open, any mark is decimal.
    has_comma = any(cells[name].astype("str").str.contains(",").any() for name in numbers)
    mark = decimal_mark(cells[numbers], sep, "," if has_comma else ".")
    columns = {
        name: _numbers(column, mark) if name in numbers else _labels(column)
        for name, column in cells.items()
    }
    scores = pd.DataFrame({"repeat": 0, "status": "ok"} | columns)
    scores["repeat"] = scores["repeat"].fillna(0).astype(int)
    if "transparent" in scores:
        scores["transparent"] = scores["transparent"].isin(TRUE)
    return scores[list(dict.fromkeys([*columns, *scores]))]


def _labels(cells: pd.Series) -> pd.Series:
    name = str(cells.name)
    labels = unguarded(cells.astype("str"))
    if name in [*REQUIRED, *CHOICES] and labels.hasnans:
        raise Refused(f"row {labels.isna().idxmax()} has no {name}.")
    if name not in CHOICES:
        return labels
    labels = labels.map(name_key)
    wrong = labels[~labels.isin(CHOICES[name])]
    if len(wrong):
        raise Refused(
            f"row {wrong.index[0]} has the {name} {wrong.iloc[0]!r}, "
            f"which is none of {quoted_list(CHOICES[name])}."
        )
    return labels


def _numbers(cells: pd.Series, mark: str) -> pd.Series:
    name = str(cells.name)
    low, high = BOUNDS.get(name, (-inf, inf))
    # A loss or a ratio can be infinite, as where a part has no expected event.
    is_infinite = (cells.astype("str") == "inf") & (high == inf)
    reading = read_numbers(cells.mask(is_infinite), mark)
    if len(reading.unread):
        row, value = next(reading.unread.items())
        raise Refused(f"row {row} has {value!r} for {name}, which is not a finite number.")
    if name == "fit_seconds" and reading.unit not in ("", "s"):
        raise Refused(f"fit_seconds is given in {reading.unit!r}, not in seconds.")
    rounded = reading.values.round(9)
    wrong = reading.values[(rounded < low) | (rounded > high)]
    if len(wrong):
        raise Refused(
            f"row {wrong.index[0]} has {wrong.iloc[0]:g} for {name}, which cannot be. "
            "Scores are proportions (0.85, not 85), and times are not negative."
        )
    return reading.values.reindex(cells.index).mask(is_infinite, inf)


def _spelled_alike(names: pd.Series, known: Collection[str]) -> pd.Series:
    """Give each name its known spelling, or else its commonest."""
    spelling = {name_key(name): name for name in [*names.value_counts().index[::-1], *known]}
    return names.map({name: spelling[name_key(name)] for name in names.unique()})


def _check_lines(scores: pd.DataFrame) -> None:
    twice = scores[scores.duplicated(KEY)]
    if len(twice):
        line = twice.iloc[0]
        raise Refused(
            f"row {line.name} gives {line['model']} on {line['dataset']} a second time. "
            "Keep one study in a file, and number its splits in a column called repeat."
        )
    lines = scores.reindex(columns=[*REQUIRED, "transparent", "split", "study"])
    for owner, column in (("dataset", "task"), ("model", "transparent")):
        mixed = lines.groupby(owner)[column].nunique() > 1
        if mixed.any():
            raise Refused(f"the rows of the {owner} {mixed.idxmax()!r} disagree on {column}.")
    distinct = lines.drop_duplicates(["dataset", "split", "study"])
    for dataset, own in distinct[distinct["dataset"].duplicated(keep=False)].groupby("dataset"):
        # Without keys, only rows of one study are known to share their splits.
        mark = "study" if own["split"].hasnans else "split"
        marks = own.dropna(subset=mark).drop_duplicates(mark)
        if len(marks) > 1:
            first, second = marks.index[:2]
            raise Refused(
                f"on {dataset}, row {first} ({marks['model'][first]}) and row {second} "
                f"({marks['model'][second]}) differ in their {mark}, so they are not known to rest "
                "on the same splits and cannot be paired. Run both models in one study."
            )
