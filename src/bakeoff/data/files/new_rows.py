"""Reading rows to be scored, by the rules of the table that the model was fitted to."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.files import dates
from bakeoff.data.files.columns import stray_text
from bakeoff.data.files.labels import BLANK, MISSING_LABEL, NO, YES, label_key, label_text, without
from bakeoff.data.files.missing_codes import CODES
from bakeoff.data.files.names import find, listing
from bakeoff.data.files.numbers import (
    CURRENCY,
    MISSING,
    THREE_PARTS,
    TWO_PARTS,
    Reading,
    is_number,
    read_numbers,
    shown_mark,
    two_ways,
)
from bakeoff.data.files.objections import Objected, Objection, flag
from bakeoff.data.files.options import FileOptions
from bakeoff.data.files.table import read_file
from bakeoff.data.files.totals import total_rows
from bakeoff.errors import Refused

Rule = dict[str, Any]
Doubts = dict[str, pd.Series]  # a remark, and the rows that it is made of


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
    columns = {name: dict(about["columns"][name]) for name in used}
    for name, rule in columns.items():
        if rule["kind"] == "factor":
            rule["levels"] = list(dict.fromkeys([*rule["levels"], *used[name]]))
    if about["exposure"]:
        columns[about["exposure"]] = about["exposure_rule"]
    return about | {"columns": columns}


def _completed(rules: dict[str, Any]) -> dict[str, Any]:
    """Fill in what a model.json of version 0.1 lacks."""
    columns = {
        name: {"date_form": None, "level_count": len(rule.get("levels", ()))} | rule
        for name, rule in rules["columns"].items()
    }
    return {"sep": ";" if rules["decimal"] == "," else ","} | rules | {"columns": columns}


def read_new_rows(file: FileOptions, rules: dict[str, Any], used: Collection[str]) -> NewRows:
    rules = _completed(rules)
    levels = [level for name in used for level in rules["columns"][name].get("levels", ())]
    table = read_file(file, used, levels)
    own = {name: find(name, table.cells.columns, "Of the new file, no column") for name in used}
    if formulas := [name for name in own.values() if name in table.uncalculated]:
        raise Refused(
            f"{listing(formulas)}: formulas with no saved value. Calculate the workbook in a "
            "spreadsheet, and save it."
        )
    columns = {name: table.cells[here].rename(name) for name, here in own.items()}
    decimal = file.decimal or _decimal_mark(columns, table.sep, rules)
    readings = {name: read_numbers(column, decimal) for name, column in table.cells.items()}
    totals = total_rows(readings, also_unnamed=False)  # to score a total is the lesser harm
    cells = table.cells.drop(totals)

    predictors, objections = {}, []
    notes = pd.Series("", index=cells.index)
    for name, column in columns.items():
        column = without(column.drop(totals), rules["na_values"] + file.na_values, decimal)
        try:
            predictors[name], doubts = _read(column, rules["columns"][name], decimal)
        except Refused as error:
            objections.append(Objection(str(error)))
            continue
        for doubt, rows in ({"is missing": predictors[name].isna()} | doubts).items():
            notes[rows] += f"{name} {doubt}; "
    if objections:
        raise Objected(objections)
    return NewRows(
        cells.astype(object).where(cells.notna(), None),
        pd.DataFrame(predictors, index=cells.index),
        notes.str.removesuffix("; "),
        table.skipped | {"a total of other rows": len(totals)},
    )


def _decimal_mark(columns: dict[str, pd.Series], sep: str | None, rules: dict[str, Any]) -> str:
    """The one that the numbers show, or else that of training, if nothing speaks against it."""
    numbers = {n: c for n, c in columns.items() if rules["columns"][n]["kind"] == "number"}
    mark, examples = shown_mark(pd.DataFrame(numbers))
    if mark:
        return mark
    mark = rules["decimal"]
    for name, example in examples.items():
        is_saved_otherwise = mark not in example and sep not in (None, rules["sep"])
        value = read_numbers(pd.Series([example]), mark).values
        if is_saved_otherwise or _far_out(value, rules["columns"][name]).any():
            raise two_ways(name, example)
    return mark


def _read(cells: pd.Series, rule: Rule, decimal: str) -> tuple[pd.Series, Doubts]:
    if rule["kind"] == "factor":
        labels = _labels(cells, rule["levels"])
        _check_coding(labels, rule)
        unseen = "new" if len(rule["levels"]) == rule["level_count"] else "new or rare"
        return labels, {f"has a {unseen} level": labels.notna() & ~labels.isin(rule["levels"])}
    values = _days(cells, rule) if rule["date_form"] else _numbers(cells, rule, decimal)
    low, high = rule["range"]
    return values, {"is outside the fitted range": (values < low) | (values > high)}


def _labels(cells: pd.Series, levels: list[str]) -> pd.Series:
    """Each cell as the level that it spells. Any other label stays as it is written."""
    texts = {cell: label_text(cell) for cell in cells.dropna().unique().tolist()}
    texts = {c: text for c, text in texts.items() if not MISSING_LABEL.fullmatch(label_key(text))}
    # A spreadsheet saves the code 042 as 42.
    spelt = {label_key(level).lstrip("0"): level for level in levels if level[1:2].isdigit()}
    spelt |= {label_key(level): level for level in levels} | {level: level for level in levels}
    answers = {_answer(level): level for level in levels}
    if len(levels) == 2 and set(answers) == {True, False}:
        given = {text: _answer(text) for text in texts.values() if not MISSING.fullmatch(text)}
        if None not in given.values():
            spelt |= {text: answers[answer] for text, answer in given.items()}
    labels = {c: spelt.get(text, spelt.get(label_key(text), text)) for c, text in texts.items()}
    if BLANK in levels:
        labels = {c: BLANK if MISSING.fullmatch(text) else text for c, text in labels.items()}
    found = cells.astype(object).map(labels).astype(object)
    return found.fillna(BLANK) if BLANK in levels else found


def _answer(label: str) -> bool | None:
    key = label_key(label)
    if YES.fullmatch(key) or key in ("1", "x", "✓"):
        return True
    return False if NO.fullmatch(key) or key in ("0", BLANK) else None


def _check_coding(found: pd.Series, rule: Rule) -> None:
    """New levels are fine. The old ones under other names would all be scored as "other"."""
    name = found.name
    labels, levels = (
        [label for label in each if label != BLANK and not MISSING.fullmatch(label)]
        for each in (found.dropna().unique(), rule["levels"])
    )
    if not labels or not levels or set(labels) & set(levels):
        return
    numbers_for_words = all(map(is_number, labels)) and not any(map(is_number, levels))
    if numbers_for_words or len(labels) == rule["level_count"] == 2:
        raise Refused(
            f"Column {name!r} has {listing(sorted(labels), 5)}, where the model knows "
            f"{listing(levels, 5)}. Write the labels as they were in training, or pass those that "
            "are really new to --na-values."
        )


def _days(cells: pd.Series, rule: Rule) -> pd.Series:
    try:
        return dates.read_dates(cells, rule["date_form"])[0]
    except (dates.NoDates, dates.AmbiguousDates) as error:
        raise Refused(f"In the new file, {error}. Write dates as 2024-01-31.") from None


def _numbers(cells: pd.Series, rule: Rule, decimal: str) -> pd.Series:
    name, reading = cells.name, read_numbers(cells, decimal)
    if not reading.unread.empty:
        raise Refused(f"{stray_text(cells, reading)} Correct it, or pass it to --na-values.")
    values, (low, high) = reading.values, rule["range"]
    codes = values[values.isin(CODES) & (_far_out(values, rule) | ((values < 0) & (low >= 0)))]
    if values.notna().any() and not _is_on_scale(reading, rule):
        here, there = (f"is in {u}" if u else "has no unit" for u in (reading.unit, rule["unit"]))
        raise Refused(
            f"Column {name!r} {here}, as in {str(cells[values.first_valid_index()])!r}, but the "
            f"model's {there}. Write the numbers as they were in training."
        )
    if len(codes):
        code = f"{codes.iloc[0]:.15g}"
        raise Refused(
            f"Column {name!r} ran from {low:g} to {high:g}, but row {codes.index[0]} has {code}, "
            f"which looks like a code for a missing value. Pass "
            f"{flag('na_values', f'{name}={code}')}, or correct it."
        )
    return values


def _is_on_scale(reading: Reading, rule: Rule) -> bool:
    """A unit may be left off, and 87% may be 0.87, where the fitted range leaves no doubt."""
    here, there = reading.unit, rule["unit"]
    if here == there or (here and there):
        return here == there
    if there == "%":
        return bool(reading.values.abs().max() <= 1.5 * np.abs(rule["range"]).max())
    if here == "%":
        could_be_points = not _far_out(100 * reading.values, rule).any()
        return not could_be_points and not _far_out(reading.values, rule).any()
    if here:
        return bool(re.fullmatch(CURRENCY, here) or re.fullmatch(CURRENCY, f"{here} "))
    return there not in (TWO_PARTS, THREE_PARTS)


def _far_out(values: pd.Series, rule: Rule) -> pd.Series:
    low, high = rule["range"]
    return np.maximum(low - values, values - high) > 2 * (high - low)
