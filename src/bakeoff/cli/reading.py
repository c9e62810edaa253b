"""The options that say how a file is read, and the command that shows the result."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from bakeoff.data.files.options import FileOptions

Given = TypeVar("Given", bound="FileOptions")


def _option(meaning: str, metavar: str, panel: str) -> Any:
    return typer.Option(help=meaning, metavar=metavar, rich_help_panel=panel, show_default=False)


def _column(meaning: str) -> Any:
    return _option(meaning, "COLUMN", "Columns (repeat --drop, --keep and --categorical at will)")


def _reading(meaning: str, metavar: str) -> Any:
    return _option(meaning, metavar, "Reading the file (seldom needed)")


File = Annotated[Path, typer.Argument(help="A table: CSV, TSV, xlsx or Parquet.")]
NaValues = Annotated[
    list[str] | None, _reading("Read this as missing, as in -999 or age=99. Repeatable.", "VALUE")
]
Sheet = Annotated[str | None, _reading("The workbook's sheet.", "NAME")]
Sep = Annotated[str | None, _reading("The character between cells, or 'tab'.", "CHAR")]
Decimal = Annotated[str | None, _reading("The decimal mark, '.' or ','.", "CHAR")]
Encoding = Annotated[str | None, _reading("The text's encoding, as in cp1251.", "NAME")]
SkipRows = Annotated[int, _reading("Skip this many rows under the header.", "N")]

Target = Annotated[str, typer.Option(help="The column to predict.", metavar="COLUMN")]
Positive = Annotated[
    str | None, typer.Option(help="The class that counts as the event.", metavar="LABEL")
]
Group = Annotated[str | None, _column("Subjects: each stays on one side of a split.")]
Time = Annotated[str | None, _column("Train on the past and test on the future.")]
Drop = Annotated[list[str] | None, _column("Leave this column out.")]
Keep = Annotated[list[str] | None, _column("Use this column, whatever a guard says.")]
Categorical = Annotated[list[str] | None, _column("Its numbers are labels.")]


def file_options(kind: type[Given], context: typer.Context) -> Given:
    """The command's `file` argument and those of its options that `kind` has."""
    given = {name: value for name, value in context.params.items() if name in kind.model_fields}
    given = {name: value for name, value in given.items() if value not in (None, (), [])}
    return kind(path=context.params["file"], **given)


COMMANDS: list[Any] = []
