"""A table, built from a list of columns. Every cell is plain text, never markup."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Column:
    """A column's header, and how its cell is made from a row.

    `value` is a key of the row or a function of the row, and `format` turns that value into text.
    A column of `text` aligns left, as a table's first column does. Neighbouring columns of one
    `group` share a header above their own.
    """

    header: str
    value: Hashable | Callable[[Any], Any]
    format: Callable[[Any], str] = str
    text: bool = False
    group: str = ""

    def of(self, row: Any) -> Any:
        """The row's value in this column, before it is formatted."""
        return self.value(row) if callable(self.value) else row[self.value]


@dataclass(frozen=True)
class Table:
    """Rows, and the columns that show them.

    `rows` is a list of anything that the columns can read, or a frame, whose rows they get as
    dicts. `heading` is a function of a row: consecutive rows with the same heading stand under it.
    A table without rows is shown as its title and notes, which then say why.

    A table with a `name` can be written to files. Its CSV file holds `data`, or else the rows.
    """

    title: str
    rows: pd.DataFrame | Sequence[Any]
    columns: Sequence[Column]
    notes: Sequence[str] = ()
    name: str = ""
    heading: Callable[[Any], str] | None = None
    data: pd.DataFrame | None = None

    @property
    def header(self) -> list[str]:
        return [column.header for column in self.columns]

    @cached_property
    def records(self) -> Sequence[Any]:
        """The rows as the columns get them."""
        if isinstance(self.rows, pd.DataFrame):
            return self.rows.to_dict("records")
        return self.rows

    @cached_property
    def cells(self) -> list[list[str]]:
        """The text of each row's cells."""
        return [[column.format(column.of(row)) for column in self.columns] for row in self.records]

    @property
    def blocks(self) -> list[tuple[str, list[list[str]]]]:
        """Each heading, which may be empty, with the cells of the rows under it."""
        headings = [self.heading(row) if self.heading else "" for row in self.records]
        runs = groupby(zip(headings, self.cells, strict=True), key=lambda pair: pair[0])
        return [(heading, [cells for _, cells in run]) for heading, run in runs]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each group of columns and how many it spans; nothing if no column has a group."""
        if not any(column.group for column in self.columns):
            return []
        runs = groupby(column.group for column in self.columns)
        return [(group, len(list(run))) for group, run in runs]

    @property
    def aligns_left(self) -> list[bool]:
        return [column.text or position == 0 for position, column in enumerate(self.columns)]
