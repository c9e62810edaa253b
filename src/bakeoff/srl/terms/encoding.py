"""From a data frame to a table of complete columns."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bakeoff.srl.terms.columns import Column, Encoded, Factor
from bakeoff.srl.terms.expressions import blank_key

NEIGHBOURS = 5


def observed(table: Encoded, name: str) -> np.ndarray:
    """A column without its filled cells. Learn knots from this: the fill is a false spike."""
    blank = table.get(blank_key(name))
    return table[name] if blank is None else table[name][blank == 0]


@dataclass(frozen=True)
class Encoder:
    """A missing cell gets its column's typical value or, given donors, its neighbours' value."""

    columns: list[Column]
    donors: np.ndarray | None = None  # the training rows, as `cells` gives them

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def check_names(self, frame: pd.DataFrame) -> None:
        """Refuse a frame that lacks one of the columns."""
        given = set(frame.columns.tolist())
        missing = [name for name in self.by_name if name not in given]
        if missing:
            raise ValueError(f"X lacks these columns: {missing}.")

    def cells(self, frame: pd.DataFrame) -> np.ndarray:
        """Columns by rows, NaN where missing."""
        encoded = [column.encode(frame[column.name]) for column in self.columns]
        return np.array(encoded).reshape(len(self.columns), len(frame))

    def encode(self, frame: pd.DataFrame) -> Encoded:
        """The frame's columns as complete arrays, with the marks of their blanks."""
        cells = self.cells(frame)
        blanks = np.isnan(cells)
        if self.donors is not None:
            for row in np.flatnonzero(blanks.any(axis=0)):
                cells[:, row] = self._from_neighbours(cells[:, row], self.donors)
        table: Encoded = {}
        for column, values, blank in zip(self.columns, cells, blanks, strict=True):
            table[column.name] = np.where(np.isnan(values), column.typical, values)
            if column.has_blanks:
                table[blank_key(column.name)] = blank.astype(float)
        return table

    def only(self, names: Collection[str]) -> "Encoder":
        """An encoder for the named columns, and for no more than their neighbours need."""
        if self.donors is not None:
            return self
        return Encoder([column for column in self.columns if column.name in names])

    def typical_rows(self, n_rows: int) -> Encoded:
        """Rows with no blank, and every column at its typical value."""
        table: Encoded = {c.name: np.full(n_rows, float(c.typical)) for c in self.columns}
        return table | {blank_key(c.name): np.zeros(n_rows) for c in self.columns if c.has_blanks}

    def _from_neighbours(self, row: np.ndarray, donors: np.ndarray) -> np.ndarray:
        """Fill a row from the donors nearest by Gower's distance, where there are any."""
        is_factor = np.array([isinstance(column, Factor) for column in self.columns])
        filled = row.copy()
        high = np.fmax(np.fmax.reduce(donors, axis=1), row)
        low = np.fmin(np.fmin.reduce(donors, axis=1), row)
        for missing in np.flatnonzero(np.isnan(row)):
            able = donors[:, ~np.isnan(donors[missing])]
            gaps = np.abs(able - row[:, None])
            gaps = np.where(is_factor[:, None], np.sign(gaps), gaps / (high - low)[:, None])
            shared = (~np.isnan(gaps)).sum(axis=0)
            distance = np.nansum(gaps, axis=0)[shared > 0] / shared[shared > 0]
            nearest = able[missing, shared > 0][np.argsort(distance, kind="stable")[:NEIGHBOURS]]
            if len(nearest) and is_factor[missing]:
                filled[missing] = np.bincount(nearest.astype(int)).argmax()
            elif len(nearest):
                filled[missing] = nearest.mean()
        return filled
