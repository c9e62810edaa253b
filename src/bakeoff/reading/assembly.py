"""From cells to a dataset: the rows that count, each column's type and role, and the guards."""

from typing import Any

import numpy as np
import pandas as pd

from bakeoff.datasets.dataset import Dataset
from bakeoff.errors import Refused
from bakeoff.reading.columns.column import Column, stray_text, type_column
from bakeoff.reading.columns.description import describe
from bakeoff.reading.columns.labels import MAYBE_MEANT, as_factor, scopes, without
from bakeoff.reading.columns.numbers import MISSING, Reading, decimal_mark, read_numbers
from bakeoff.reading.companions import ROLES
from bakeoff.reading.formats.table import FileTable
from bakeoff.reading.formats.totals import total_rows
from bakeoff.reading.grouping import copies, has_value, read_time
from bakeoff.reading.guards.checks import guard
from bakeoff.reading.guards.identifiers import row_label
from bakeoff.reading.limits import FEWEST_IN_SUBGROUP as FEWEST_ROWS
from bakeoff.reading.matching import find, name_key
from bakeoff.reading.objections import Objected, flag
from bakeoff.reading.target import Target, check_enough, read_target
from bakeoff.reading.upgrade import stored_schema
from bakeoff.reading.user_file import UserFile

FORMULAS = "formulas with no saved value; calculate the workbook in a spreadsheet, and save it"
DATE_ORDERS = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}


def dataset_of(table: FileTable, spec: UserFile) -> Dataset:
    event, event_label = _event_and_label(spec.event, list(table.cells.columns))
    spec = _with_real_names(spec.model_copy(update={"event": event}), list(table.cells.columns))
    no_numbers = [*spec.drop, *spec.categorical, *filter(None, [spec.group])]
    decimal = spec.decimal or decimal_mark(table.cells.drop(columns=no_numbers), table.sep)
    cells = {name: without(each, spec.na_values, decimal) for name, each in table.cells.items()}
    readings = {name: read_numbers(each, decimal) for name, each in cells.items()}
    if spec.target in table.uncalculated:
        raise Refused(f"The outcome {spec.target!r} holds {FORMULAS}.")
    target, dropped_rows = _usable_rows(cells, readings, spec, event_label)

    rows = target.values.index
    columns, dropped = {}, {}
    for name, every_cell in cells.items():
        if name != spec.target:
            used = every_cell if len(rows) == len(every_cell) else every_cell.loc[rows]
            columns[name] = _typed(used, readings[name].of(rows), spec)
            if why := _why_unused(columns[name], every_cell, table, spec):
                dropped[name] = why
    predictors = {name: column for name, column in columns.items() if name not in dropped}
    if not predictors:
        reasons = "".join(f" {name!r} is dropped ({why})." for name, why in dropped.items())
        raise Refused(f"No column is left to predict {spec.target!r} from.{reasons}")
    objections, notes = guard(columns, predictors, target, spec)
    if objections:
        raise Objected(objections)

    aside = _aside(cells, readings, columns, dropped, spec)
    groups = columns[spec.group].codes if spec.group else None
    time = columns[spec.time].codes + 1.0 if spec.time else None
    if groups is None and time is None:
        groups = copies(list(predictors.values()), target.outcome.values)
        if groups is not None:
            notes.append(
                f"{len(groups) - groups.max() - 1:,} rows repeat the predictors of an earlier row. "
                "Such copies stay on one side of every split."
            )
    negative, positive = target.classes if len(target.classes) == 2 else (None, None)
    about: dict[str, Any] = {
        "target": spec.target,
        "positive_class": positive,
        "negative_class": negative,
        "task": target.kind.task,
        "classes": list(target.classes),
        "event": spec.event,
        "event_label": target.event_label,
        "event_labels": _event_labels(cells[spec.event].loc[rows]) if spec.event else [],
        "target_rule": None
        if target.classes
        else describe(Column(target.values, readings[spec.target].unit)),
        "horizon": target.constants.get("horizon"),
        "exposure": spec.exposure,
        "exposure_rule": describe(columns[spec.exposure]) if spec.exposure else None,
        "weights": spec.weights,
        "group": spec.group,
        "time": spec.time,
        "sheet": table.sheet,
        "header_row": table.header_row,
        "sep": table.sep,
        "decimal": decimal,
        "na_values": spec.na_values,
        "dropped_rows": {why: n for why, n in (table.skipped | dropped_rows).items() if n},
        "dropped_columns": dropped,
        "columns": {name: describe(column) for name, column in predictors.items()},
        "aside": {name: describe(column) for name, column in aside.items()},
        "notes": [*table.notes, *_date_notes(columns), *notes],
    }
    further = _in_order_of_content(aside) if aside else None
    frame = _in_order_of_content(predictors)
    return Dataset(frame, target.outcome, groups, time, about, further, stored_schema(about))


def _event_labels(cells: pd.Series) -> list[str]:
    return [each for each in as_factor(cells).cat.categories if not MISSING.fullmatch(each)]


def _aside(
    cells: dict[str, pd.Series],
    readings: dict[str, Reading],
    columns: dict[str, Column],
    dropped: dict[str, str],
    spec: UserFile,
) -> dict[str, Column]:
    """Check the columns of --subgroup, and give those that are no predictors."""
    aside = {}
    for name in (find(typed, cells, "--subgroup: no column") for typed in spec.subgroup):
        if name in (spec.target, spec.event):
            raise Refused(f"--subgroup: {name!r} is the outcome, so its groups have no score.")
        column = columns[name]
        if column.is_date:
            rows = column.values.index
            column = type_column(cells[name].loc[rows], readings[name].of(rows), True, False)
        if column.is_constant or (column.is_factor and column.counts.max() < FEWEST_ROWS):
            raise Refused(
                f"--subgroup: {name!r} has one value, or none with {FEWEST_ROWS} rows, so it forms "
                "no groups to score."
            )
        if name in dropped and name not in spec.left_out():
            raise Refused(
                f"--subgroup: {name!r} is no predictor ({dropped[name]}). To form groups by it all "
                f"the same, pass {flag('drop', name)} too."
            )
        reading = readings[name].of(column.values.index)
        if not (column.is_factor or column.date_form or reading.unread.empty):
            stray = stray_text(cells[name], reading)
            raise Refused(f"--subgroup: {stray} Correct it, or pass it to --na-values.")
        if name in dropped:
            aside[name] = column
    return aside


def _event_and_label(typed: str | None, names: list[str]) -> tuple[str | None, str | None]:
    keys = {name_key(name) for name in names}
    ways = [] if typed is None or name_key(typed) in keys else scopes(typed)
    return next((way for way in ways if name_key(way[0]) in keys), (*ways, (typed, None))[0])


def _with_real_names(spec: UserFile, names: list[str]) -> UserFile:
    keys = {name_key(name) for name in names}
    for ways in filter(None, map(scopes, spec.na_values)):
        if not any(name_key(column) in keys for column, _ in ways):
            find(ways[-1][0], names, "--na-values: no column")
    real: dict[str, Any] = {}
    role_of: dict[str, str] = {}
    for option in ("target", *ROLES, "group", "time", "drop", "categorical", "keep"):
        typed = getattr(spec, option)
        if isinstance(typed, list):
            real[option] = found = [find(each, names, f"--{option}: no column") for each in typed]
        elif typed is not None:
            real[option] = find(typed, names, f"--{option}: no column")
            found = [real[option]]
        else:
            continue
        for name in found:
            role = role_of.setdefault(name, option)
            # A time that is dropped still orders the rows, and groups that are dropped still group.
            if option not in ("keep", role) and (option != "drop" or role not in ("group", "time")):
                raise Refused(f"Column {name!r} is given to both --{role} and --{option}.")
    return spec.model_copy(update=real)


def _usable_rows(
    cells: dict[str, pd.Series], readings: dict[str, Reading], spec: UserFile, label: str | None
) -> tuple[Target, dict[str, int]]:
    """The outcome of the rows that count, and how many others there are for each reason."""
    totals = total_rows(readings, also_unnamed=True)
    rows = cells[spec.target].index.drop(totals)
    kept = spec.target in spec.keep
    companions = {role: name for role in ROLES if (name := getattr(spec, role))}
    own = [spec.target, *companions.values()]
    own_cells = {name: cells[name].loc[rows] for name in own}
    target = read_target(own_cells, {name: readings[name].of(rows) for name in own}, spec, label)
    usable = target.values.notna()
    dropped = {
        "a total of other rows": len(totals),
        f"no value of {spec.target}": int((~usable).sum()),
    }
    for role, name in companions.items():
        known = target.arrays[role].notna()
        nothing = "no value" if role == "event" else "no value, or 0,"
        dropped[f"{nothing} of {name}"] = int((usable & ~known).sum())
        usable &= known
    for name in filter(None, (spec.group, spec.time)):
        known = has_value(cells[name].loc[rows], MAYBE_MEANT if name == spec.group else ())
        dropped[f"no value of {name}"] = int((usable & ~known).sum())
        usable &= known
    target = target.of(rows[usable])
    check_enough(target, spec.target, kept)
    return target, dropped


def _typed(cells: pd.Series, reading: Reading, spec: UserFile) -> Column:
    if cells.name == spec.group:
        return Column(as_factor(cells))
    if cells.name == spec.exposure:
        return Column(reading.values.rename(cells.name), reading.unit)
    if cells.name == spec.time:
        return read_time(cells, reading)
    return type_column(cells, reading, cells.name in spec.keep, cells.name in spec.categorical)


def _why_unused(
    column: Column, every_cell: pd.Series, table: FileTable, spec: UserFile
) -> str | None:
    name = column.name
    for role, why in ROLES.items():
        if name == getattr(spec, role):
            return why
    if name == spec.group:
        return "the subjects (--group): each stays on one side of every split"
    if name in spec.drop:
        return "left out with --drop"
    if name == spec.time:
        return None
    if name in table.uncalculated:
        return FORMULAS
    if column.is_constant and not column.doubt:
        if len(column.distinct):
            return "only one value"
        if has_value(every_cell.drop(column.values.index)).any():
            return f"its values lie only in rows with no outcome ({spec.target}), or left out"
        return "empty"
    if name in spec.keep or name in spec.categorical:
        return None
    # Stray text must be corrected before the numbers beside it can be judged.
    is_partly_read = column.doubt and column.counts.sum() < every_cell[column.values.index].count()
    return None if is_partly_read else row_label(column, spec.time is not None)


def _date_notes(columns: dict[str, Column]) -> list[str]:
    orders = {name: c.date_form.orders for name, c in columns.items() if c.date_form}
    return [
        f"The dates of {name} were read with {DATE_ORDERS[found[0]]} first."
        for name, found in orders.items()
        if len(found) == 1
    ]


def _in_order_of_content(predictors: dict[str, Column]) -> pd.DataFrame:
    """Forests draw columns by position: this keeps their scores when a file's columns move."""
    order = sorted(predictors, key=lambda n: np.nan_to_num(predictors[n].ranks[:1000]).tolist())
    return pd.DataFrame({name: predictors[name].values.array for name in order})
