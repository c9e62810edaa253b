"""From cells to training rows: learn the schema, pass the guards, and apply the schema."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import Outcome
from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column, read_time, stray_text, type_column
from bakeoff.reading.columns.labels import as_factor, check_scopes, has_value, without
from bakeoff.reading.columns.numbers import Reading, decimal_mark, read_numbers
from bakeoff.reading.columns.rules import FactorRule, learn_rule
from bakeoff.reading.formats.table import UNCALCULATED, FileTable
from bakeoff.reading.formats.totals import TOTAL, total_rows
from bakeoff.reading.guards.identifiers import row_label
from bakeoff.reading.guards.rules import check_table
from bakeoff.reading.guards.table import Table
from bakeoff.reading.lexicon import MAYBE_MEANT
from bakeoff.reading.matching import find
from bakeoff.reading.objections import flag
from bakeoff.reading.outcome.learning import check_enough, event_column, learn_outcome
from bakeoff.reading.schema import Schema
from bakeoff.reading.user_file import UserFile, as_texts

# The options that name columns; and for those that keep a column from the models, the reason.
ROLES = {
    "target": None,
    "event": "the event, which is part of the outcome",
    "exposure": "the exposure, which multiplies every model's rate",
    "weights": "the weights in fitting, tuning and scoring",
    "group": "the subjects (--group): each stays on one side of every split",
    "time": None,
    "drop": "left out with --drop",
    "categorical": None,
    "keep": None,
}
DATE_ORDERS = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}


class Training(NamedTuple):
    """The rows that count, as the schema reads them."""

    predictors: pd.DataFrame
    outcome: Outcome
    groups: np.ndarray | None
    time: np.ndarray | None
    aside: pd.DataFrame | None
    schema: Schema


def training_rows(table: FileTable, typed: UserFile) -> Training:
    """Learn a table's schema and apply it, or refuse the table."""
    spec = _with_real_names(typed, list(table.cells.columns))
    if spec.target in table.uncalculated:
        raise Refused(f"The outcome {spec.target!r} holds {UNCALCULATED}.")
    no_numbers = [*spec.drop, *spec.categorical, *as_texts(spec.group)]
    decimal = spec.decimal or decimal_mark(table.cells.drop(columns=no_numbers), table.sep)
    every_cell = {
        name: without(cells, spec.na_values, decimal, is_event=name == spec.event)
        for name, cells in table.cells.items()
    }
    readings = {name: read_numbers(cells, decimal) for name, cells in every_cell.items()}
    rows, dropped_rows = _rows_of_data(every_cell, readings, spec)

    cells = _of_rows(every_cell, rows)
    as_typed = spec.model_copy(update={"event": typed.event})
    outcome_rule = learn_outcome(cells, decimal, as_typed, table.value_labels)
    observed = outcome_rule.apply(cells, decimal)
    check_enough(observed, outcome_rule, spec)
    once = observed.once()

    cells = _of_rows(cells, once.rows)
    readings = {name: reading.of(once.rows) for name, reading in readings.items()}
    columns = {
        name: _typed(cells[name], readings[name], spec) for name in cells if name != spec.target
    }
    dropped = _unused(columns, every_cell, table, spec)
    predictors = {name: column for name, column in columns.items() if name not in dropped}
    checked = check_table(Table(columns, predictors, once.outcome, outcome_rule, spec))
    aside = _aside(cells, readings, columns, dropped, spec)

    dropped_rows = table.skipped | dropped_rows | observed.dropped
    schema = Schema(
        outcome=outcome_rule,
        columns={n: learn_rule(each, table.value_labels.get(n)) for n, each in predictors.items()},
        aside={n: learn_rule(each, table.value_labels.get(n)) for n, each in aside.items()},
        group=spec.group,
        time=spec.time,
        sheet=table.sheet,
        header_row=table.header_row,
        sep=table.sep,
        encoding=table.encoding,
        decimal=decimal,
        na_values=spec.na_values,
        dropped_rows={why: count for why, count in dropped_rows.items() if count},
        dropped_columns=dropped,
        notes=[*table.notes, *_date_notes(columns), *observed.notes, *checked.notes],
    )
    repeats = once.rows.get_indexer(observed.rows)  # a table of counts has a row for each person
    return Training(
        predictors=_applied(schema, predictors, cells, repeats),
        outcome=observed.outcome,
        groups=None if checked.groups is None else checked.groups[repeats],
        time=columns[spec.time].codes[repeats] + 1.0 if spec.time else None,
        aside=_applied(schema, aside, cells, repeats) if aside else None,
        schema=schema,
    )


def _with_real_names(spec: UserFile, names: list[str]) -> UserFile:
    """Spell each option's columns as the file does, and take any label off the event's."""
    check_scopes(spec.na_values, names)
    options: dict[str, Any] = dict(spec)
    if spec.event is not None:
        options["event"] = event_column(spec.event, names)
    role_of: dict[str, str] = {}
    for option in ROLES:
        found = [find(each, names, f"--{option}: no column") for each in as_texts(options[option])]
        options[option] = found if isinstance(options[option], list) else next(iter(found), None)
        for name in found:
            role = role_of.setdefault(name, option)
            # A time that is dropped still orders the rows, and groups that are dropped still group.
            if option not in ("keep", role) and (option != "drop" or role not in ("group", "time")):
                raise Refused(f"Column {name!r} is given to both --{role} and --{option}.")
    return spec.model_copy(update=options)


def _rows_of_data(
    cells: Mapping[str, pd.Series], readings: Mapping[str, Reading], spec: UserFile
) -> tuple[pd.Index, dict[str, int]]:
    """Leave out totals and the rows with no group or time, and count them by reason."""
    totals = total_rows(readings, also_unnamed=True)
    rows = cells[spec.target].index.drop(totals)
    dropped = {TOTAL: len(totals)}
    for name in filter(None, (spec.group, spec.time)):
        is_known = has_value(cells[name].loc[rows], MAYBE_MEANT if name == spec.group else ())
        dropped[f"no value of {name}"] = int((~is_known).sum())
        rows = rows[is_known]
    return rows, dropped


def _of_rows(cells: Mapping[str, pd.Series], rows: pd.Index) -> dict[str, pd.Series]:
    return {
        name: each if len(each) == len(rows) else each.loc[rows] for name, each in cells.items()
    }


def _typed(cells: pd.Series, reading: Reading, spec: UserFile) -> Column:
    if cells.name == spec.group:
        return Column(as_factor(cells))
    if cells.name == spec.exposure:
        return Column(reading.values.rename(cells.name), reading.unit)
    if cells.name == spec.time:
        return read_time(cells, reading)
    return type_column(cells, reading, cells.name in spec.keep, cells.name in spec.categorical)


def _unused(
    columns: Mapping[str, Column],
    every_cell: Mapping[str, pd.Series],
    table: FileTable,
    spec: UserFile,
) -> dict[str, str]:
    """Give the columns that are no predictors, each with the reason. Some must be left."""
    reasons = {
        name: _why_unused(column, every_cell[name], table, spec) for name, column in columns.items()
    }
    dropped = {name: why for name, why in reasons.items() if why}
    if len(dropped) == len(columns):
        listed = "".join(f" {name!r} is dropped ({why})." for name, why in dropped.items())
        raise Refused(f"No column is left to predict {spec.target!r} from.{listed}")
    return dropped


def _why_unused(
    column: Column, every_cell: pd.Series, table: FileTable, spec: UserFile
) -> str | None:
    name = column.name
    for option, why in ROLES.items():
        if why and name in as_texts(getattr(spec, option)):
            return why
    if name == spec.time:
        return None
    if name in table.uncalculated:
        return UNCALCULATED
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


def _aside(
    cells: Mapping[str, pd.Series],
    readings: Mapping[str, Reading],
    columns: Mapping[str, Column],
    dropped: Mapping[str, str],
    spec: UserFile,
) -> dict[str, Column]:
    """Check the columns of --subgroup, and give those that are no predictors."""
    aside = {}
    for name in (find(typed, cells, "--subgroup: no column") for typed in spec.subgroup):
        if name in (spec.target, spec.event):
            raise Refused(f"--subgroup: {name!r} is the outcome, so its groups have no score.")
        column = columns[name]
        if column.is_date and column.is_factor:
            column = type_column(cells[name], readings[name], kept=True, categorical=False)
        fewest = limits.FEWEST_IN_SUBGROUP
        if column.is_constant or (column.is_factor and column.counts.max() < fewest):
            raise Refused(
                f"--subgroup: {name!r} has one value, or none with {fewest} rows, so it forms no "
                "groups to score."
            )
        if name in dropped and name not in spec.left_out():
            raise Refused(
                f"--subgroup: {name!r} is no predictor ({dropped[name]}). To form groups by it all "
                f"the same, pass {flag('drop', name)} too."
            )
        if not (column.is_factor or column.date_form or readings[name].unread.empty):
            stray = stray_text(cells[name], readings[name])
            raise Refused(f"--subgroup: {stray} Correct it, or pass it to --na-values.")
        if name in dropped:
            aside[name] = column
    return aside


def _date_notes(columns: Mapping[str, Column]) -> list[str]:
    return [
        f"The dates of {name} were read with {DATE_ORDERS[column.date_form.orders[0]]} first."
        for name, column in columns.items()
        if column.date_form and len(column.date_form.orders) == 1
    ]


def _applied(
    schema: Schema, columns: Mapping[str, Column], cells: Mapping[str, pd.Series], rows: np.ndarray
) -> pd.DataFrame:
    """Read the columns by their rules, which here also know the levels too rare to be stored.

    Forests draw columns by position. Ordering them by content keeps the scores when a file's move.
    """
    values = {}
    for name in sorted(columns, key=lambda n: np.nan_to_num(columns[n].ranks[:1000]).tolist()):
        rule = schema.rule(name)
        if isinstance(rule, FactorRule):
            rule = rule.with_levels(columns[name].distinct)
        values[name] = rule.apply(cells[name], schema.decimal).array[rows]
    return pd.DataFrame(values)
