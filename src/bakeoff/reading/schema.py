"""The schema: how a table was read in training, and so how all later rows are read."""

from collections.abc import Collection, Mapping
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.options import Options
from bakeoff.reading import limits
from bakeoff.reading.columns import labels
from bakeoff.reading.columns.numbers import read_numbers, shown_mark, two_ways
from bakeoff.reading.columns.rules import DateRule, FactorRule, NumberRule, Rule
from bakeoff.reading.formats.delimited import CODE_PAGES
from bakeoff.reading.formats.grid import FileTable
from bakeoff.reading.formats.table import UNCALCULATED, frame_table, read_file
from bakeoff.reading.formats.totals import TOTAL, named_totals
from bakeoff.reading.lexicon import MAYBE_MEANT
from bakeoff.reading.matching import find, quoted_list
from bakeoff.reading.objections import Objected, Objection
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.reading.rows import LabelledRows, Rows
from bakeoff.reading.user_file import FileOptions, as_na_values

Given: TypeAlias = FileOptions | pd.DataFrame


class Schema(Options):
    """A rule for the outcome and for each column, and what training left out and noted."""

    outcome: OutcomeRule
    columns: dict[str, Rule]  # the predictors, in the order of the file
    aside: dict[str, Rule] = {}  # columns that only form subgroups
    group: str | None = None
    time: str | None = None

    sheet: str | None = None
    header_row: int | None = None
    sep: str | None = None
    encoding: str | None = None  # None for Unicode
    decimal: str = "."
    na_values: list[str] = []

    dropped_rows: dict[str, int] = {}  # by reason
    dropped_columns: dict[str, str] = {}  # with the reason
    notes: list[str] = []

    def rule(self, name: str) -> Rule:
        """Give the rule of a predictor, of a column for subgroups, or of the exposure."""
        if name == self.outcome.exposure and self.outcome.exposure_rule:
            return self.outcome.exposure_rule
        return self.columns.get(name) or self.aside[name]

    def is_date(self, name: str) -> bool:
        return isinstance(self.rule(name), DateRule)

    def only(self, used: Mapping[str, Collection[str]]) -> Self:
        """Keep what a stored model needs. `used` has its predictors, with the levels it names."""
        columns = {
            name: rule.with_levels([*rule.levels, *used[name]])
            if isinstance(rule, FactorRule)
            else rule
            for name, rule in self.columns.items()
            if name in used
        }
        return self.model_copy(update={"columns": columns, "aside": {}, "notes": []})

    def declared_missing(self, name: str) -> tuple[list[str], list[float]]:
        """Give what --na-values named for a column: as the keys of labels, and as numbers."""
        return labels.declared_missing(name, self.na_values)

    def read(self, given: Given, names: Collection[str], na_values: Any = ()) -> Rows:
        """Read the named columns of new rows. A file may have titles and totals; a frame has none.

        `na_values` adds to those of training, as a list or as a mapping by column.
        """
        missing = [*self.na_values, *as_na_values(na_values)]
        if isinstance(given, FileOptions):
            table = read_file(given, names, self._code_pages(names))
            columns = _columns(table, names)
            decimal = given.decimal or self._decimal_mark(columns, table.sep)
            totals = named_totals(table.cells, decimal)
            missing += given.na_values
        else:
            table = frame_table(given)
            columns = _columns(table, names)
            decimal = self._decimal_mark(columns, None)
            totals = []
        labels.check_scopes(missing[len(self.na_values) :], table.cells.columns)
        cells = table.cells.drop(totals)
        written = {
            name: labels.without(column.drop(totals), missing, decimal)
            for name, column in columns.items()
        }
        predictors = pd.DataFrame(self._apply(written, decimal), cells.index)
        doubts = {name: self.rule(name).doubts(predictors[name]) for name in names}
        skipped = table.skipped | {TOTAL: len(totals)}
        return Rows(cells, written, predictors, doubts, skipped, decimal, missing)

    def _apply(self, cells: Mapping[str, pd.Series], decimal: str) -> dict[str, pd.Series]:
        """Read each column by its rule. A refusal lists all that do not fit."""
        values = {}
        objections = []
        for name, column in cells.items():
            try:
                values[name] = self.rule(name).apply(column, decimal)
            except Refused as error:
                objections.append(Objection(str(error)))
        if objections:
            raise Objected(*objections)
        return values

    def labelled(self, rows: Rows) -> LabelledRows:
        """Read the outcome and the subjects of new rows, as those of training were read."""
        rule = self.outcome
        what = "The new rows need their outcome, which --target and --event can name: no column"
        cells = {
            name: rows.column(name, what, is_event=name == rule.event)
            for name in rule.columns
            if name != rule.weights or rows.has(name)
        }
        recorded, dropped = rule.read(cells, rows.decimal)
        notes = []
        if rule.weights and rule.weights not in cells:
            notes.append(f"There is no column {rule.weights}, so each row counts alike.")
        if self.group and rows.has(self.group):
            group = rows.column(self.group).loc[recorded.index]
            is_known = labels.has_value(group, MAYBE_MEANT)
            recorded = recorded.assign(subject=labels.as_factor(group).cat.codes)[is_known]
            dropped[f"no value of {self.group}"] = int((~is_known).sum())
        elif self.group:
            notes.append(f"There is no column {self.group}, so each row is its own subject.")

        modelled, remarks = rule.as_modelled(recorded, len(cells))
        if len(modelled) < limits.FEWEST_TO_SCORE:
            raise Refused(
                f"Only {len(modelled)} rows have a value of {rule.target!r}; at least "
                f"{limits.FEWEST_TO_SCORE} are needed."
            )
        outcome = rule.outcome(modelled)
        if not outcome.varies():
            raise Refused(f"{rule.target!r} has only one value, or no event, so there is no score.")
        kept = rows.cells.index.get_indexer(modelled.index)
        subjects = np.asarray(modelled.get("subject", range(len(kept))))
        return LabelledRows(outcome, kept, subjects, dropped, remarks + notes)

    def _code_pages(self, names: Collection[str]) -> list[str]:
        """List training's code page, or else those that can spell its names, levels and units."""
        if self.encoding:
            return [self.encoding]
        text = "".join(names) + "".join(str(self.rule(name).model_dump()) for name in names)
        return [page for page in CODE_PAGES if len(text.encode(page, "ignore")) == len(text)]

    def _decimal_mark(self, columns: Mapping[str, pd.Series], sep: str | None) -> str:
        """Take the mark that the numbers show, or else training's, if nothing speaks against it."""
        rules = {name: self.rule(name) for name in columns}
        numbers = {name: rule for name, rule in rules.items() if isinstance(rule, NumberRule)}
        mark, ambiguous = shown_mark(pd.DataFrame({name: columns[name] for name in numbers}))
        if mark:
            return mark
        for name, example in ambiguous.items():
            is_saved_otherwise = self.decimal not in example and sep not in (None, self.sep)
            value = read_numbers(pd.Series([example]), self.decimal).values
            if is_saved_otherwise or numbers[name].is_far_out(value).any():
                raise two_ways(name, example)
        return self.decimal


def _columns(table: FileTable, names: Collection[str]) -> dict[str, pd.Series]:
    """Take the named columns, under the names that training gave them."""
    here = {name: find(name, table.cells.columns, "Of the new rows, no column") for name in names}
    formulas = [name for name in here.values() if name in table.uncalculated]
    if formulas:
        raise Refused(f"{quoted_list(formulas)}: {UNCALCULATED}.")
    return {name: table.cells[own].rename(name) for name, own in here.items()}
