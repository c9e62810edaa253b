"""A table's rows as a schema has read them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import Outcome
from bakeoff.reading.columns.column import Column, type_column
from bakeoff.reading.columns.labels import without
from bakeoff.reading.columns.numbers import read_numbers
from bakeoff.reading.columns.rules import Doubts
from bakeoff.reading.matching import find, name_key


@dataclass(frozen=True)
class Rows:
    """New rows, read by the rules of training."""

    cells: pd.DataFrame  # the file's own columns, as written
    written: dict[str, pd.Series]  # the predictors' cells, but for those of --na-values
    predictors: pd.DataFrame
    doubts: dict[str, Doubts]  # by predictor, what the model has to guess at
    skipped: dict[str, int]  # rows that are no data, by reason
    decimal: str
    na_values: list[str]

    def has(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.cells.columns)

    def column(
        self, name: str, what: str = "Of the new rows, no column", is_event: bool = False
    ) -> pd.Series:
        """Give any column's cells, but for those of --na-values. `what` opens a refusal."""
        cells = self.cells[find(name, self.cells.columns, what)]
        return without(cells.rename(name), self.na_values, self.decimal, is_event)

    def further_column(self, name: str, option: str) -> Column:
        """Type a column that has no rule, as training would. `option` asked for it."""
        cells = self.column(name, f"{option}: no column")
        column = type_column(read_numbers(cells, self.decimal), kept=True)
        if column.doubt:
            raise Refused(column.doubt.text)
        return column

    @property
    def notes(self) -> pd.Series:
        """Each row's doubts in words."""
        notes = pd.Series("", self.cells.index, dtype="str")
        for name, doubts in self.doubts.items():
            for doubt, rows in doubts.items():
                if rows.any():
                    notes = notes.mask(rows, notes + f"{name} {doubt}; ")
        return notes.str.removesuffix("; ")


@dataclass(frozen=True)
class LabelledRows:
    """Those of the new rows whose outcome is known."""

    outcome: Outcome
    kept: np.ndarray  # their positions among the new rows; a table of counts repeats them
    subjects: np.ndarray
    dropped: dict[str, int]  # the other rows, by reason
    notes: list[str]
