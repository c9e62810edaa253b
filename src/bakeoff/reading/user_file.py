"""The options that say how a user's table is read.

Each is declared here once, for the commands, for `bakeoff.compare` and for a study's `files:`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, model_validator

from bakeoff.options import Options
from bakeoff.outcomes import OUTCOMES
from bakeoff.reading.formats.cells import as_cell

# Part of a stored table's key. Raise it when a file would be read as another table.
REVISION = 6

# The headings under which `--help` lists the options.
FILE = "Reading the file (seldom needed)"
OUTCOME = "Other kinds of outcome, and weights"
COLUMNS = "Columns (all but --group and --time can be repeated)"

Task = Literal[*OUTCOMES]  # type: ignore[valid-type]


@dataclass(frozen=True)
class Help:
    """What `--help` says of an option."""

    text: str
    metavar: str | None = None
    heading: str | None = None


class FileOptions(Options):
    """How a file is turned into cells."""

    path: Annotated[Path, Help("The table: CSV, TSV, xlsx, Parquet, Feather, Stata, SPSS or SAS.")]
    na_values: Annotated[
        list[str], Help("Read this as missing, as in -999 or age=99. Repeatable.", "VALUE", FILE)
    ] = []
    sheet: Annotated[str | None, Help("The workbook's sheet.", "NAME", FILE)] = None
    sep: Annotated[str | None, Help("The character between cells, or 'tab'.", "CHAR", FILE)] = None
    decimal: Annotated[str | None, Help("The decimal mark, '.' or ','.", "CHAR", FILE)] = None
    encoding: Annotated[str | None, Help("The text's encoding, as in cp1251.", "NAME", FILE)] = None
    skip_rows: Annotated[
        NonNegativeInt, Help("Skip this many rows under the header.", "N", FILE)
    ] = 0

    @model_validator(mode="before")
    @classmethod
    def _as_if_typed(cls, given: Any) -> Any:
        """In Python, a label may be 1 or True, a column may be 0, and one column needs no list."""
        if not isinstance(given, Mapping):
            return given
        typed = {name: value for name, value in given.items() if value is not None}
        for name in typed.keys() & cls.model_fields.keys():
            annotation = cls.model_fields[name].annotation
            if name == "na_values":
                typed[name] = as_na_values(typed[name])
            elif annotation == list[str]:
                typed[name] = as_texts(typed[name])
            elif annotation in (str, str | None) and not isinstance(typed[name], Iterable):
                typed[name] = _as_text(typed[name])
        return typed


class UserFile(FileOptions):
    """One of the user's own tables, with the roles of its columns."""

    target: Annotated[str, Help("The column to predict.", "COLUMN")]
    positive: Annotated[str | None, Help("The class that counts as the event.", "LABEL")] = None

    task: Annotated[
        Task | None, Help(f"The kind of outcome: {', '.join(OUTCOMES)}.", "KIND", OUTCOME)
    ] = None
    event: Annotated[
        str | None,
        Help(
            "If the target is a time, the column that says who had the event.",
            "COLUMN[=LABEL]",
            OUTCOME,
        ),
    ] = None
    censored: Annotated[
        list[str],
        Help(
            "A label of --event for follow-up that ended without the event. Repeatable.",
            "LABEL",
            OUTCOME,
        ),
    ] = []
    competing: Annotated[
        list[str],
        Help(
            "A label of --event that rules the event out, as death does relapse. Repeatable.",
            "LABEL",
            OUTCOME,
        ),
    ] = []
    horizon: Annotated[
        PositiveFloat | None,
        Help("The time by which a risk is given; by default, the median.", "TIME", OUTCOME),
    ] = None
    exposure: Annotated[
        str | None,
        Help("If the target is a count, its exposure, such as years at risk.", "COLUMN", OUTCOME),
    ] = None
    weights: Annotated[str | None, Help("The column of the rows' weights.", "COLUMN", OUTCOME)] = (
        None
    )

    group: Annotated[
        str | None,
        Help(
            "The column of subjects, each of which stays on one side of a split.", "COLUMN", COLUMNS
        ),
    ] = None
    time: Annotated[
        str | None,
        Help("The column by which to train on the past and test on the future.", "COLUMN", COLUMNS),
    ] = None
    subgroup: Annotated[
        list[str], Help("Also score the model in each group of this column.", "COLUMN", COLUMNS)
    ] = []
    drop: Annotated[list[str], Help("Leave this column out.", "COLUMN", COLUMNS)] = []
    keep: Annotated[
        list[str], Help("Use this column, even if a check objects to it.", "COLUMN", COLUMNS)
    ] = []
    categorical: Annotated[
        list[str], Help("Read this column's numbers as labels.", "COLUMN", COLUMNS)
    ] = []

    def left_out(self) -> list[str]:
        """List the columns that the options themselves keep from the models."""
        return [*self.drop, *filter(None, [self.group, self.exposure, self.weights])]


def as_texts(given: Any) -> list[str]:
    """Turn None, one name or label, or many of them into a list of texts."""
    are_many = isinstance(given, Iterable) and not isinstance(given, str)
    return [_as_text(each) for each in (given if are_many else [given]) if each is not None]


def as_na_values(given: Any) -> list[str]:
    """Write missing values as `--na-values` takes them. A mapping gives them by column."""
    if not isinstance(given, Mapping):
        return as_texts(given)
    return [
        f"{_as_text(column)}={value}"
        for column, values in given.items()
        for value in as_texts(values)
    ]


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return str(as_cell(value.item() if isinstance(value, np.generic) else value))
