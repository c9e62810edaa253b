"""Reading a scores file: a study's own, or one that somebody made elsewhere and saved their way."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import METRICS, OUTCOMES
from bakeoff.reading.columns.numbers import decimal_mark, read_numbers
from bakeoff.reading.formats.table import read_table
from bakeoff.reading.matching import name_key, quoted_list

REQUIRED = ["dataset", "task", "model"]
FREE_TEXT = ["reason", "study", "split", "libraries", "label", "fit"]
KEY = ["dataset", "model", "repeat"]
CHOICES = {
    "task": list(OUTCOMES),
    "status": ["ok", "failed", "timeout", "not applicable"],
    "transparent": ["true", "false", "yes", "no", "1", "0"],
}
INFINITY = float("inf")
RANGES = {name: metric.bounds for name, metric in METRICS.items()} | {"fit_seconds": (0, INFINITY)}


def read_scores(
    path: Path, numbers: Collection[str], known_models: Collection[str]
) -> pd.DataFrame:
    """The text columns, with `numbers` (empty if absent) and any n_terms_<kind>, as floats.

    `transparent` is there only if the file has it.
    """
    table = read_table(path, REQUIRED)
    cells = table.cells.rename(columns=lambda name: name_key(name).replace(" ", "_"))
    try:
        _check_columns(cells)
        numbers = ["repeat", *numbers, *(name for name in cells if name.startswith("n_terms_"))]
        numeric = cells.reindex(columns=numbers).astype(object)
        # No score has a thousands separator, so where the file leaves it open, any mark is decimal.
        mark = decimal_mark(
            numeric, table.sep, "," if numeric.map(_has_comma).any(axis=None) else "."
        )
        scores = _labels(cells, known_models).assign(
            **{n: _numbers(numeric[n], mark) for n in numbers}
        )
        scores["repeat"] = scores["repeat"].fillna(0)
        _check_rows(scores)
    except Refused as error:
        raise Refused(f"{path}: {error}") from None
    return scores.reset_index(drop=True)


def unguarded(column: pd.Series) -> pd.Series:
    """Our own files put an apostrophe before text that a spreadsheet would run."""
    return column.str.replace(r"^'(?=[=+@-])", "", regex=True)


def _has_comma(cell: object) -> bool:
    return isinstance(cell, str) and "," in cell


def _check_columns(cells: pd.DataFrame) -> None:
    if cells.columns.has_duplicates:
        raise Refused(f"two columns are called {cells.columns[cells.columns.duplicated()][0]!r}.")
    absent = [name for name in REQUIRED if name not in cells]
    headlines = list(dict.fromkeys(kind.headline.name for kind in OUTCOMES.values()))
    if cells.columns.intersection(headlines).empty:
        absent.append(" or ".join(headlines))
    if absent:
        raise Refused(
            f"a scores file needs the columns {', '.join(absent)}. "
            f"This one has {quoted_list(cells)}."
        )


def _labels(cells: pd.DataFrame, known_models: Collection[str]) -> pd.DataFrame:
    labels = pd.DataFrame({"status": "ok"}, index=cells.index)
    for name in cells.columns.intersection([*REQUIRED, *CHOICES]):
        if (blank := cells[name].isna()).any():
            raise Refused(f"row {blank.idxmax()} has no {name}.")
        column = unguarded(cells[name].astype(str))
        if name in CHOICES:
            column = column.map(name_key)
            if len(wrong := column[~column.isin(CHOICES[name])]):
                raise Refused(
                    f"row {wrong.index[0]} has the {name} {wrong.iloc[0]!r}, "
                    f"which is none of {quoted_list(CHOICES[name])}."
                )
        else:
            spelling = {name_key(model): model for model in known_models if name == "model"}
            for text in column.value_counts().index:
                spelling.setdefault(name_key(text), text)
            column = column.map({text: spelling[name_key(text)] for text in column.unique()})
        labels[name] = column.isin(["true", "yes", "1"]) if name == "transparent" else column
    for name in FREE_TEXT:
        labels[name] = unguarded(cells[name].fillna("").astype(str)) if name in cells else ""
    return labels


def _numbers(cells: pd.Series, mark: str) -> pd.Series:
    reading = read_numbers(cells, mark)
    if len(reading.unread):
        row, value = reading.unread.index[0], reading.unread.iloc[0]
        raise Refused(f"row {row} has {value!r} for {cells.name}, which is not a finite number.")
    if cells.name == "fit_seconds" and reading.unit not in ("", "s"):
        raise Refused(f"fit_seconds is given in {reading.unit!r}, not in seconds.")
    low, high = RANGES.get(str(cells.name), (-INFINITY, INFINITY))
    rounded = reading.values.round(9)
    if len(wrong := reading.values[(rounded < low) | (rounded > high)]):
        raise Refused(
            f"row {wrong.index[0]} has {wrong.iloc[0]:g} for {cells.name}, which cannot be. "
            "Scores are proportions (0.85, not 85), and times are not negative."
        )
    return reading.values


def _check_rows(scores: pd.DataFrame) -> None:
    if len(twice := scores[scores.duplicated(KEY)]):
        fit = twice.iloc[0]
        raise Refused(
            f"row {fit.name} gives {fit['model']} on {fit['dataset']} a second time. "
            "Keep one study in a file, and number its splits in a column called repeat."
        )
    for owner, column in (("dataset", "task"), ("model", "transparent")):
        if column in scores and (mixed := scores.groupby(owner)[column].nunique() > 1).any():
            raise Refused(f"the rows of the {owner} {mixed.idxmax()!r} disagree on {column}.")
    marked = scores[["dataset", "model", "split", "study"]]
    distinct = marked.drop_duplicates(["dataset", "split", "study"])
    for dataset, fits in distinct[distinct["dataset"].duplicated(keep=False)].groupby("dataset"):
        # Without keys, only rows of one study are known to share their splits.
        mark = "split" if fits["split"].all() else "study"
        if len(marks := fits[fits[mark] != ""].drop_duplicates(mark)) > 1:
            first, second = marks.iloc[0], marks.iloc[1]
            raise Refused(
                f"on {dataset}, row {first.name} ({first['model']}) and row {second.name} "
                f"({second['model']}) differ in their {mark}, so they are not known to rest on the "
                "same splits and cannot be paired. Run both models in one study."
            )
