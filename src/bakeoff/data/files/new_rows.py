"""Reading rows to be scored, with the column types of the table that the model was fitted to."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.files.columns import MISSING_LABELS, label_key, stray_text, without
from bakeoff.data.files.missing_codes import CODES
from bakeoff.data.files.names import find
from bakeoff.data.files.numbers import decimal_mark, read_numbers
from bakeoff.data.files.options import FileOptions
from bakeoff.data.files.table import Table, read_table
from bakeoff.errors import Refused


@dataclass(frozen=True)
class NewRows:
    cells: pd.DataFrame  # the file's own columns, as written
    predictors: pd.DataFrame
    notes: pd.Series  # for each row, what the model had to guess at
    skipped: dict[str, int]  # rows that are no data, by reason


def stored_rules(about: dict[str, Any], used: Mapping[str, Collection[str]]) -> dict[str, Any]:
    """What model.json keeps of a table's description, to read new rows by.

    `used` has the model's predictors, each with the levels that the model itself names.
    """
    return about | {"columns": {name: about["columns"][name] for name in used}}


def read_new_rows(file: FileOptions, rules: dict[str, Any], used: Collection[str]) -> NewRows:
    table = read_table(file.path, used, file.sheet, file.sep, file.encoding)
    predictors, notes = new_predictors(table, rules, used, file.decimal, file.na_values)
    return NewRows(table.cells, predictors, notes, table.skipped)


def new_predictors(
    table: Table,
    about: dict[str, Any],
    used: Collection[str],
    decimal: str | None,
    na_values: list[str],
) -> tuple[pd.DataFrame, pd.Series]:
    """The `used` predictors, and for each row a note on what the model had to guess at."""
    names = {name: find(name, table.cells.columns, "Of the new file, no column") for name in used}
    decimal = decimal or decimal_mark(
        table.cells[list(names.values())], table.sep, otherwise=about["decimal"]
    )
    predictors = {}
    notes = pd.Series("", index=table.cells.index)
    for name, name_here in names.items():
        cells = without(table.cells[name_here], about["na_values"] + na_values, decimal)
        known = about["columns"][name]
        if known["kind"] == "factor":
            predictors[name], doubts = _levels(cells, known["levels"])
        else:
            predictors[name], doubts = _numbers(cells, known, decimal)
        for doubt, rows in doubts.items():
            notes[rows] += f"{name} {doubt}; "
    return pd.DataFrame(predictors, index=table.cells.index), notes.str.removesuffix("; ")


def _levels(cells: pd.Series, levels: list[str]) -> tuple[pd.Series, dict[str, pd.Series]]:
    spelt = {label_key(level): level for level in levels} | {level: level for level in levels}
    labels = cells.map(
        {
            cell: spelt.get(cell, spelt.get(label_key(cell), str(cell)))
            for cell in cells.dropna().unique()
            if label_key(cell) not in MISSING_LABELS
        }
    ).astype(object)
    unseen = labels.notna() & ~labels.isin(levels)
    return labels, {"is missing": labels.isna(), "has a new level": unseen}


def _numbers(
    cells: pd.Series, known: dict[str, Any], decimal: str
) -> tuple[pd.Series, dict[str, pd.Series]]:
    reading = read_numbers(cells, decimal)
    if not reading.unread.empty:
        raise Refused(f"{stray_text(cells, reading)} Correct it, or pass it to --na-values.")
    if reading.unit and known["unit"] and reading.unit != known["unit"]:
        raise Refused(
            f"Column {cells.name!r} is in {reading.unit}, but the model's is in {known['unit']}."
        )
    values = reading.values
    low, high = known["range"]
    far_out = np.maximum(low - values, values - high) > 2 * (high - low)
    codes = values[values.isin(CODES) & (far_out | ((values < 0) & (low >= 0)))]
    if len(codes):
        raise Refused(
            f"Column {cells.name!r} ran from {low:g} to {high:g}, but row {codes.index[0]} has "
            f"{codes.iloc[0]:.15g}, which looks like a code for a missing value. "
            f"Pass --na-values={codes.iloc[0]:.15g}, or correct it."
        )
    outside = (values < low) | (values > high)
    return values, {"is missing": values.isna(), "is outside the fitted range": outside}
