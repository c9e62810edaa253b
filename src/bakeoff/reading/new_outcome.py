"""Reading the outcome of new rows, by the rules of the table that the model was fitted to."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import Outcome
from bakeoff.reading.columns.column import Column, type_column
from bakeoff.reading.columns.labels import as_factor
from bakeoff.reading.columns.numbers import MISSING, read_numbers
from bakeoff.reading.companions import check_counts, read_amounts
from bakeoff.reading.matching import find, name_key, quoted_list
from bakeoff.reading.new_rows import NewRows, read_column, read_labels

ANY_NUMBER = {"kind": "number", "date_form": None, "unit": None, "range": [-np.inf, np.inf]}
FEWEST_ROWS = 10


@dataclass(frozen=True)
class LabelledRows:
    outcome: Outcome
    kept: np.ndarray  # the positions of its rows among the new ones
    subjects: np.ndarray
    dropped: dict[str, int]
    notes: list[str]


def has_column(rows: NewRows, name: str) -> bool:
    return name_key(name) in map(name_key, rows.cells.columns)


def further_column(rows: NewRows, name: str, option: str) -> Column:
    cells = rows.column(find(name, rows.cells.columns, f"{option}: no column"))
    column = type_column(cells, read_numbers(cells, rows.decimal), kept=True, categorical=False)
    if column.doubt:
        raise Refused(column.doubt.text)
    return column


def read_outcome(rows: NewRows, kind: type[Outcome], about: dict[str, Any]) -> LabelledRows:
    def cells(role: str) -> pd.Series:
        here = find(about[role], rows.cells.columns, "The new rows need their outcome: no column")
        return rows.column(here).rename(about[role])

    def amounts(role: str, what: str) -> pd.Series:
        return read_amounts(own := cells(role), read_numbers(own, rows.decimal), what)

    own, notes = {field.name for field in fields(kind)}, []
    if about["classes"]:
        arrays = {"target": _classes(cells("target"), about["classes"])}
    else:
        arrays = {"target": _numbers(cells("target"), about.get("target_rule"), rows.decimal)}
        if own & {"event", "exposure"}:
            amounts("target", "a time or a count")
    if about["event"]:
        arrays["event"] = _events(cells("event"), about)
    if "exposure" in own:
        exposure = pd.Series(1.0, rows.cells.index)
        if about["exposure"]:
            exposure = amounts("exposure", "an exposure")
            arrays["exposure"] = exposure.replace(0, np.nan)
        check_counts(arrays["target"], exposure, about["target"], about["exposure"])
    for role, without_it in {"weights": "counts alike", "group": "is its own subject"}.items():
        if about[role] and not has_column(rows, about[role]):
            notes.append(f"There is no column {about[role]}, so each row {without_it}.")
        elif about[role] and role == "weights":
            arrays[role] = amounts(role, "a weight").replace(0, np.nan)
        elif about[role]:
            arrays[role] = as_factor(cells(role)).cat.codes.replace(-1, np.nan)

    usable, dropped = np.ones(len(rows.cells), bool), {}
    for role, values in arrays.items():
        nothing = "no value, or 0," if role in ("exposure", "weights") else "no value"
        dropped[f"{nothing} of {about[role]}"] = int((usable & values.isna()).sum())
        usable &= values.notna().to_numpy()
    if (count := int(usable.sum())) < FEWEST_ROWS:
        raise Refused(
            f"Only {count} rows have a value of {about['target']!r}; at least {FEWEST_ROWS} are "
            "needed."
        )
    known = {
        "exposure": np.ones(count),
        "horizon": about["horizon"],
        "classes": len(about["classes"]),
    }
    known |= {role: values.to_numpy(float)[usable] for role, values in arrays.items()}
    outcome = kind(known["target"], **{name: known[name] for name in own & known.keys()})
    if not outcome.varies():
        raise Refused(f"{about['target']!r} has only one value, or no event, so there is no score.")
    subjects = known.get("group", np.arange(count))
    return LabelledRows(outcome, np.flatnonzero(usable), subjects, dropped, notes)


def _numbers(cells: pd.Series, rule: dict[str, Any] | None, decimal: str) -> pd.Series:
    """Release 0.1.0 stored no rule for the outcome."""
    rule = rule or ANY_NUMBER | {"unit": read_numbers(cells, decimal).unit}
    return read_column(cells, rule, decimal)[0]


def _labels(cells: pd.Series, known: list[str], are_all: bool) -> pd.Series:
    """`are_all`: training had no other label, so another here is a mistake, or another coding."""
    labels = read_labels(cells, known)
    strange = [label for label in labels.dropna().unique() if label not in known]
    blanks = list(filter(MISSING.fullmatch, strange))
    if are_all and (strange := [label for label in strange if label not in blanks]):
        raise Refused(
            f"Column {cells.name!r} has {quoted_list(strange, 5)}, where training had "
            f"{quoted_list(known)}. Write the labels as they were, or pass those that mean "
            "missing to --na-values."
        )
    return labels.mask(labels.isin(blanks))


def _classes(cells: pd.Series, classes: list[str]) -> pd.Series:
    """One class may stand against several, whose name then lists them, or is "any other"."""
    if len(classes) > 2:
        codes = {label: float(code) for code, label in enumerate(classes)}
        return _labels(cells, classes, True).astype(object).map(codes)
    others, positive = classes
    known = list(dict.fromkeys([positive, others, *others.split(" or ")]))
    labels = _labels(cells, known, others != "any other")
    return (labels == positive).astype(float).where(labels.notna())


def _events(cells: pd.Series, about: dict[str, Any]) -> pd.Series:
    """A further way to be censored is no mistake, unless it may be the event under another code."""
    event, known = about["event_label"], about.get("event_labels", [])
    labels = _labels(cells, known or [event], len(known) == 2)
    if not (labels == event).any():
        raise Refused(f"No row has the event, {cells.name} = {event!r}, so there is no score.")
    return (labels == event).astype(float).where(labels.notna())
