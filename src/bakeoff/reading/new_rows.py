"""Reading rows to be scored, by the rules of the table that the model was fitted to."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.errors import Refused
from bakeoff.outcomes import Binary, Regression
from bakeoff.reading.columns import dates
from bakeoff.reading.columns.column import stray_text
from bakeoff.reading.columns.labels import (
    BLANK,
    MISSING_LABEL,
    NO,
    YES,
    label_key,
    label_text,
    without,
)
from bakeoff.reading.columns.numbers import (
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
from bakeoff.reading.formats.table import frame_table, read_file
from bakeoff.reading.formats.totals import WORDS, total_rows
from bakeoff.reading.guards.missing_codes import CODES
from bakeoff.reading.matching import find, quoted_list
from bakeoff.reading.objections import Objected, Objection, flag
from bakeoff.reading.user_file import FileOptions

Given: TypeAlias = FileOptions | pd.DataFrame
Rule = dict[str, Any]
Doubts = dict[str, pd.Series]  # a remark, and the rows that it is made of


@dataclass(frozen=True)
class NewRows:
    cells: pd.DataFrame  # the file's own columns, as written
    written: dict[str, pd.Series]  # the predictors' cells, but for those that mean "missing"
    predictors: pd.DataFrame
    doubts: dict[str, Doubts]  # by predictor, what the model has to guess at
    skipped: dict[str, int]  # rows that are no data, by reason
    decimal: str
    na_values: list[str]

    def column(self, name: str) -> pd.Series:
        """Any column's cells, but for those that mean "missing"."""
        return without(self.cells[name], self.na_values, self.decimal)

    @property
    def notes(self) -> pd.Series:
        """Each row's doubts in words."""
        codes, texts = np.zeros(len(self.cells), int), [""]
        for name, doubts in self.doubts.items():
            for doubt, rows in doubts.items():
                if rows.any():  # few rows differ in their notes, so each note is spelled once
                    codes, pairs = pd.factorize(2 * codes + rows.to_numpy())
                    texts = [texts[n // 2] + f"{name} {doubt}; " * (n % 2) for n in pairs.tolist()]
        notes = pd.array([text.removesuffix("; ") for text in texts], dtype="str")
        return pd.Series(notes.take(codes), self.cells.index)


def stored_rules(about: dict[str, Any], used: Mapping[str, Collection[str]]) -> dict[str, Any]:
    """What model.json keeps of a table's description, to read new rows by.

    `used` has the model's predictors, each with the levels that the model itself names.
    """
    columns = {name: dict(rule) for name, rule in about["columns"].items() if name in used}
    for name, rule in columns.items():
        if rule["kind"] == "factor":
            rule["levels"] = list(dict.fromkeys([*rule["levels"], *used[name]]))
    if about["exposure"]:
        columns[about["exposure"]] = about["exposure_rule"]
    return {key: each for key, each in about.items() if key != "aside"} | {"columns": columns}


def completed(rules: dict[str, Any]) -> dict[str, Any]:
    """Fill in what a model.json of version 0.1 lacks. It knew two tasks, and did not name them."""
    columns = {
        name: {"date_form": None, "level_count": len(rule.get("levels", ()))} | rule
        for name, rule in rules["columns"].items()
    }
    classes = [rules[key] for key in ("negative_class", "positive_class") if rules.get(key)]
    lacking = dict.fromkeys(["event", "horizon", "exposure", "weights", "group"]) | {
        "sep": ";" if rules["decimal"] == "," else ",",
        "task": (Binary if classes else Regression).task,
        "classes": classes,
    }
    return lacking | rules | {"columns": columns}


def read_new_rows(given: Given, rules: dict[str, Any], used: Collection[str]) -> NewRows:
    """Every row of a frame is read. A file may have titles, notes and totals."""
    if isinstance(given, FileOptions):
        table, mark, na_values = read_file(given, used), given.decimal, given.na_values
    else:
        table, mark, na_values = frame_table(given), None, []
    own = {name: find(name, table.cells.columns, "Of the new rows, no column") for name in used}
    if formulas := [name for name in own.values() if name in table.uncalculated]:
        raise Refused(
            f"{quoted_list(formulas)}: formulas with no saved value. Calculate the workbook in a "
            "spreadsheet, and save it."
        )
    columns = {name: table.cells[here].rename(name) for name, here in own.items()}
    decimal = mark or _decimal_mark(columns, table.sep, rules)
    totals = _totals(table.cells, decimal) if isinstance(given, FileOptions) else []
    cells = table.cells.drop(totals) if totals else table.cells

    na_values = rules["na_values"] + na_values
    written, predictors, doubts, objections = {}, {}, {}, []
    for name, here in own.items():
        written[name] = without(cells[here].rename(name), na_values, decimal)
        try:
            predictors[name], found = read_column(written[name], rules["columns"][name], decimal)
        except Refused as error:
            objections.append(Objection(str(error)))
            continue
        doubts[name] = {"is missing": predictors[name].isna()} | found
    if objections:
        raise Objected(objections)
    skipped = table.skipped | {"a total of other rows": len(totals)}
    frame = pd.DataFrame(predictors, cells.index)
    return NewRows(cells, written, frame, doubts, skipped, decimal, na_values)


def _totals(cells: pd.DataFrame, decimal: str) -> list[int]:
    """Only those that a word points to: to score a total is the lesser harm."""
    texts = (column.astype("str") for _, column in cells.items() if column.dtype.kind not in "iuf")
    found = (pc.match_substring_regex(pa.array(text), WORDS, ignore_case=True) for text in texts)
    if not any(pc.any(each).as_py() for each in found):
        return []  # without reading every column as numbers
    readings = {name: read_numbers(column, decimal) for name, column in cells.items()}
    return total_rows(readings, also_unnamed=False)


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


def read_column(cells: pd.Series, rule: Rule, decimal: str) -> tuple[pd.Series, Doubts]:
    if rule["kind"] == "factor":
        labels = read_labels(cells, rule["levels"])
        _check_coding(labels, cells, rule)
        unseen = "new" if len(rule["levels"]) == rule["level_count"] else "new or rare"
        return labels, {f"has a {unseen} level": labels.notna() & ~labels.isin(rule["levels"])}
    values = _days(cells, rule) if rule["date_form"] else _numbers(cells, rule, decimal)
    low, high = rule["range"]
    return values, {"is outside the fitted range": (values < low) | (values > high)}


def read_labels(cells: pd.Series, levels: list[str]) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    labels = spelled([*map(label_text, distinct.tolist()), ""], levels)  # a blank has the code -1
    return pd.Series(pd.array(labels, dtype="str").take(codes), cells.index, name=cells.name)


def spelled(texts: list[str], levels: list[str]) -> list[str | None]:
    """The level that each text spells, or None if it is missing. A new label stays as it is."""
    meant = [text for text in texts if not MISSING_LABEL.fullmatch(label_key(text))]
    # A spreadsheet saves the code 042 as 42.
    spelt = {label_key(level).lstrip("0"): level for level in levels if level[1:2].isdigit()}
    spelt |= {label_key(level): level for level in levels} | {level: level for level in levels}
    if answers := _answers(levels):
        given = {text: _answer(text) for text in meant if not MISSING.fullmatch(text)}
        spelt |= {text: answers[answer] for text, answer in given.items() if answer is not None}
    labels = {text: spelt.get(text, spelt.get(label_key(text), text)) for text in meant}
    if BLANK not in levels:
        return [labels.get(text) for text in texts]
    return [BLANK if MISSING.fullmatch(text) else labels.get(text, BLANK) for text in texts]


def _answer(label: str) -> bool | None:
    key = label_key(label)
    if YES.fullmatch(key) or key in ("1", "x", "✓"):
        return True
    return False if NO.fullmatch(key) or key in ("0", BLANK) else None


def _answers(levels: list[str]) -> dict[bool | None, str]:
    """Empty unless the levels are just a yes and a no."""
    answers = {_answer(level): level for level in levels}
    return answers if len(levels) == 2 and set(answers) == {True, False} else {}


def _check_coding(found: pd.Series, cells: pd.Series, rule: Rule) -> None:
    """New levels are fine. The old ones under other names would all be scored as "other"."""
    labels, levels = (
        [label for label in each if label != BLANK and not MISSING.fullmatch(label)]
        for each in (found.dropna().unique(), rule["levels"])
    )
    if not labels or not levels:
        return
    are_words, are_all_new = not any(map(is_number, levels)), not set(labels) & set(levels)
    # Beside a 2, a 1 need not mean yes.
    has_codes = (any if _answers(rule["levels"]) else all)(map(is_number, labels))
    if (are_words and has_codes) or (are_all_new and len(labels) == rule["level_count"] == 2):
        written = sorted(map(label_text, cells.dropna().unique().tolist()))
        raise Refused(
            f"Column {cells.name!r} has {quoted_list(written, 5)}, where the model knows "
            f"{quoted_list(levels, 5)}. Write the labels as they were in training, or pass those "
            "that are really new to --na-values."
        )


def _days(cells: pd.Series, rule: Rule) -> pd.Series:
    try:
        return dates.read_dates(cells, dates.Form(**rule["date_form"]))[0]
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
