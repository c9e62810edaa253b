"""From a user's file to its training rows and their schema, by way of the guards."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import Outcome
from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column, read_time, type_column
from bakeoff.reading.columns.labels import as_factor, check_scopes, has_value, without
from bakeoff.reading.columns.numbers import Reading, decimal_mark, read_numbers
from bakeoff.reading.columns.rules import Rule, learn_rule
from bakeoff.reading.formats.grid import FileTable
from bakeoff.reading.formats.table import UNCALCULATED, read_file
from bakeoff.reading.formats.totals import TOTAL, total_rows
from bakeoff.reading.guards.identifiers import row_label
from bakeoff.reading.guards.rules import check_table
from bakeoff.reading.guards.table import Table
from bakeoff.reading.guards.weights import counts_people
from bakeoff.reading.lexicon import MAYBE_MEANT
from bakeoff.reading.matching import find
from bakeoff.reading.objections import Objected, flag, with_advice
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
    """The rows that count, and the schema by which later rows are read alike."""

    predictors: pd.DataFrame
    outcome: Outcome
    groups: np.ndarray | None
    time: np.ndarray | None
    aside: pd.DataFrame | None
    schema: Schema


def read_training(spec: UserFile) -> Training:
    """Read a user's table. A refusal lists every objection, and options that settle them all."""

    @lru_cache(maxsize=1)
    def table(sheet: str | None, skip_rows: int) -> FileTable:
        file = spec.model_copy(update={"sheet": sheet, "skip_rows": skip_rows})
        return read_file(file, [spec.target])

    def attempt(options: UserFile) -> Training:
        return _training(table(options.sheet, options.skip_rows), options)

    try:
        return attempt(spec)
    except Objected as first:
        raise with_advice(first, spec, attempt) from None


def _training(file: FileTable, typed: UserFile) -> Training:
    """Learn a table's schema, or refuse the table."""
    spec = _with_real_names(typed, list(file.cells.columns))
    if spec.target in file.uncalculated:
        raise Refused(f"The outcome {spec.target!r} holds {UNCALCULATED}.")
    no_numbers = [*spec.drop, *spec.categorical, *as_texts(spec.group)]
    decimal = spec.decimal or decimal_mark(file.cells.drop(columns=no_numbers), file.sep)
    whole = {
        name: read_numbers(without(cells, spec.na_values, decimal, name == spec.event), decimal)
        for name, cells in file.cells.items()
    }
    rows, no_data = _rows_of_data(whole, spec)

    readings = {name: reading.of(rows) for name, reading in whole.items()}
    as_typed = spec.model_copy(update={"event": typed.event})
    rule = learn_outcome(readings, as_typed, file.value_labels)
    recorded, no_outcome = rule.read({name: readings[name].cells for name in rule.columns}, decimal)

    readings = {name: each.of(recorded.index) for name, each in whole.items()}
    columns = {name: _typed(each, spec) for name, each in readings.items() if name != spec.target}
    reasons = {name: _why_unused(each, whole[name], file, spec) for name, each in columns.items()}
    dropped = {name: why for name, why in reasons.items() if why}
    predictors = {name: column for name, column in columns.items() if name not in dropped}
    table = Table(columns, predictors, rule.outcome(recorded), rule, spec)

    rule = rule.model_copy(update={"frequencies": counts_people(table)})
    modelled, notes = rule.as_modelled(recorded, len(whole))
    outcome = rule.outcome(modelled)
    check_enough(outcome, rule, spec)
    if not predictors:
        listed = "".join(f" {name!r} is dropped ({why})." for name, why in dropped.items())
        raise Refused(f"No column is left to predict {spec.target!r} from.{listed}")
    groups, remarks = check_table(replace(table, rule=rule))
    aside = _aside(readings, columns, dropped, spec)

    schema = Schema(
        outcome=rule,
        columns=_rules(predictors, file),
        aside=_rules(aside, file),
        group=spec.group,
        time=spec.time,
        sheet=file.sheet,
        header_row=file.header_row,
        sep=file.sep,
        encoding=file.encoding,
        decimal=decimal,
        na_values=spec.na_values,
        dropped_rows={why: n for why, n in (file.skipped | no_data | no_outcome).items() if n},
        dropped_columns=dropped,
        notes=[*file.notes, *_date_notes(columns), *notes, *remarks],
    )
    places = recorded.index.get_indexer(modelled.index)
    return Training(
        predictors=_frame(predictors, places),
        outcome=outcome,
        groups=None if groups is None else groups[places],
        time=columns[spec.time].codes[places] + 1.0 if spec.time else None,
        aside=_frame(aside, places) if aside else None,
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
    readings: Mapping[str, Reading], spec: UserFile
) -> tuple[pd.Index, dict[str, int]]:
    """Leave out totals and the rows with no group or time, and count them by reason."""
    totals = total_rows(readings, also_unnamed=True)
    rows = readings[spec.target].cells.index.drop(totals)
    dropped = {TOTAL: len(totals)}
    for name in filter(None, (spec.group, spec.time)):
        meant = MAYBE_MEANT if name == spec.group else ()
        is_known = has_value(readings[name].cells.loc[rows], meant)
        dropped[f"no value of {name}"] = int((~is_known).sum())
        rows = rows[is_known]
    return rows, dropped


def _typed(reading: Reading, spec: UserFile) -> Column:
    name = reading.name
    if name == spec.group:
        return Column(as_factor(reading.cells))
    if name in (spec.exposure, spec.weights):
        return Column(reading.values, reading.unit)
    if name == spec.time:
        return read_time(reading)
    return type_column(reading, name in spec.keep, name in spec.categorical)


def _why_unused(column: Column, whole: Reading, file: FileTable, spec: UserFile) -> str | None:
    """Say why a column is no predictor, if it is none. `whole` has all rows of the file."""
    name = column.name
    for option, why in ROLES.items():
        if why and name in as_texts(getattr(spec, option)):
            return why
    if name == spec.time:
        return None
    if name in file.uncalculated:
        return UNCALCULATED
    if column.is_constant and not column.doubt:
        if len(column.distinct):
            return "only one value"
        if has_value(whole.cells.drop(column.values.index)).any():
            return f"its values lie only in rows with no outcome ({spec.target}), or left out"
        return "empty"
    if name in spec.keep or name in spec.categorical:
        return None
    # Stray text must be corrected before the numbers beside it can be judged.
    is_partly_read = column.doubt and column.counts.sum() < whole.cells[column.values.index].count()
    return None if is_partly_read else row_label(column, spec.time is not None)


def _aside(
    readings: Mapping[str, Reading],
    columns: Mapping[str, Column],
    dropped: Mapping[str, str],
    spec: UserFile,
) -> dict[str, Column]:
    """Check the columns of --subgroup, and give those that are no predictors."""
    aside = {}
    for name in (find(typed, readings, "--subgroup: no column") for typed in spec.subgroup):
        if name in (spec.target, spec.event):
            raise Refused(f"--subgroup: {name!r} is the outcome, so its groups have no score.")
        column = columns[name]
        if column.is_date and column.is_factor:
            column = type_column(readings[name], kept=True)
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
            raise Refused(f"--subgroup: {readings[name].stray_text()}")
        if name in dropped:
            aside[name] = column
    return aside


def _date_notes(columns: Mapping[str, Column]) -> list[str]:
    return [
        f"The dates of {name} were read with {DATE_ORDERS[column.date_form.orders[0]]} first."
        for name, column in columns.items()
        if column.date_form and len(column.date_form.orders) == 1
    ]


def _rules(columns: Mapping[str, Column], file: FileTable) -> dict[str, Rule]:
    return {n: learn_rule(column, file.value_labels.get(n, {})) for n, column in columns.items()}


def _frame(columns: Mapping[str, Column], rows: np.ndarray) -> pd.DataFrame:
    """Order the columns by content. Forests draw them by position, which a file must not decide."""
    names = sorted(columns, key=lambda name: np.nan_to_num(columns[name].ranks[:1000]).tolist())
    return pd.DataFrame({name: columns[name].values.array[rows] for name in names})
