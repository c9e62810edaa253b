"""The commands that use the model of a finished comparison."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from bakeoff.cli.options import as_option, with_options
from bakeoff.reading.user_file import FileOptions, UserFile
from bakeoff.store.layout import REPORT

Folder = Annotated[Path, typer.Argument(help="The --out folder of `bakeoff compare`.")]


@with_options
def predict(
    folder: Folder,
    options: FileOptions,
    out: Annotated[Path, typer.Option(help="The CSV file to write.", metavar="FILE")],
    reasons: Annotated[
        int, typer.Option(help="How many of each row's main reasons to give.", metavar="N", min=0)
    ] = 3,
) -> None:
    """Score new rows with the readable model that `bakeoff compare` found."""
    from bakeoff.comparison.predict import NOTE, score_file
    from bakeoff.render.text import count

    scored = score_file(folder, options, out, reasons)
    print(f"Scored {count(len(scored.added), 'row')}: {out}\n{scored.meaning}")
    noted = int((scored.added[NOTE] != "").sum())
    if noted:
        print(
            f"Missing, new, out-of-range or capped values in {count(noted, 'row')}: see `{NOTE}`."
        )
    for why, rows in scored.skipped.items():
        if rows:
            print(f"Skipped {count(rows, 'row')}: {why}.")


@with_options
def validate(
    folder: Folder,
    options: FileOptions,
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
    subgroup: Annotated[list[str] | None, as_option(UserFile.model_fields["subgroup"])] = None,
) -> None:
    """Test that model on further rows whose outcome is known, and see how they differ."""
    from bakeoff.comparison import validate as step
    from bakeoff.comparison.model import StoredModel

    validation = step.validate(StoredModel.read(folder), options, out, subgroup or ()).validation
    for paragraph in [*validation.in_words, *validation.notes]:
        print(f"{textwrap.fill(paragraph, 88)}\n")
    print(f"The full report: {out / REPORT}")


def export(
    folder: Folder,
    out: Annotated[
        Path, typer.Option(help="The file to write: .sql, .xlsx or .py.", metavar="FILE")
    ],
    table: Annotated[
        str | None,
        typer.Option(help="The table that a query reads; by default, new_rows.", metavar="NAME"),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            help="The database of a query: sqlite, duckdb, postgresql or mysql. Without it, the "
            "query runs in SQLite and in DuckDB.",
            metavar="NAME",
        ),
    ] = None,
) -> None:
    """Write that model as a SQL query, a workbook with live formulas, or a Python function."""
    from bakeoff.comparison.export import writing as step
    from bakeoff.comparison.model import StoredModel

    program = step.export(StoredModel.read(folder), out, table, dialect)
    print(f"Wrote {out}.\nIt reads: {', '.join(program.columns)}.")
    print(f"It gives: {', '.join(program.results)}.", *program.notes[1:], sep="\n")


COMMANDS = [predict, validate, export]
