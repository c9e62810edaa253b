"""What a user can say about a file of theirs."""

from pathlib import Path

from pydantic import NonNegativeInt, PositiveFloat

from bakeoff.datasets.design import Task
from bakeoff.options import Options

# Part of a stored table's key. Raise it when a file would be read as another table.
REVISION = 5


class FileOptions(Options):
    """How the file is turned into cells."""

    path: Path
    na_values: list[str] = []
    sheet: str | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: NonNegativeInt = 0


class UserFile(FileOptions):
    """One of the user's own tables, with the options of `bakeoff compare`."""

    target: str
    group: str | None = None
    time: str | None = None
    subgroup: list[str] = []
    drop: list[str] = []
    keep: list[str] = []
    positive: str | None = None
    categorical: list[str] = []
    task: Task | None = None
    event: str | None = None  # COLUMN, or COLUMN=LABEL
    horizon: PositiveFloat | None = None
    exposure: str | None = None
    weights: str | None = None

    def left_out(self) -> list[str]:
        """The columns that the options themselves keep from the models."""
        return [*self.drop, *filter(None, [self.group, self.exposure, self.weights])]
