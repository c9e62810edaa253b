"""The commands that use a stored model."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bakeoff.cli.options import as_option, with_options
from bakeoff.comparison.options import SCORECARD, ModelOptions, Scaling
from bakeoff.reading.user_file import FileOptions, UserFile
from bakeoff.store.layout import REPORT

if TYPE_CHECKING:
    from bakeoff.comparison.model import StoredModel

Model = Annotated[
    Path,
    typer.Argument(
        help="The --out folder of `compare` or of `validate --update`, or an estimator's JSON file."
    ),
]


def _read(model: Path, changes: ModelOptions) -> "StoredModel":
    from bakeoff.comparison.adapting import adapted
    from bakeoff.comparison.model import StoredModel

    return adapted(StoredModel.read(model), changes)


@with_options
def predict(
    model: Model,
    options: FileOptions,
    changes: ModelOptions,
    out: Annotated[Path, typer.Option(help="The CSV file to write.", metavar="FILE")],
    reasons: Annotated[
        int, typer.Option(help="How many of each row's main reasons to give.", metavar="N", min=0)
    ] = 3,
) -> None:
    """Score new rows with a stored model, such as the one that `bakeoff compare` found."""
    from bakeoff.comparison.predict import NOTE, score_file
    from bakeoff.render.text import count

    scored = score_file(_read(model, changes), options, out, reasons)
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
    model: Model,
    options: FileOptions,
    changes: ModelOptions,
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
    subgroup: Annotated[list[str] | None, as_option(UserFile.model_fields["subgroup"])] = None,
    update: Annotated[
        Literal["intercept", "slope"] | None,
        typer.Option(
            help="Also store the model in --out, recalibrated to these rows: its intercept (or "
            "baseline hazard) alone, or its slope too.",
            metavar="intercept|slope",
        ),
    ] = None,
) -> None:
    """Test a stored model on further rows whose outcome is known, and see how they differ."""
    from bakeoff.comparison import validate as step

    stored = _read(model, changes)
    validation = step.validate(stored, options, out, subgroup or (), update=update).validation
    for paragraph in [*validation.in_words, *validation.notes]:
        print(f"{textwrap.fill(paragraph, 88)}\n")
    if update:
        print(f"To use the recalibrated model, give {out} to `predict`, `validate` or `export`.")
    print(f"The full report: {out / REPORT}")


@with_options
def export(
    model: Model,
    changes: ModelOptions,
    scaling: Scaling,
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
    rows: Annotated[
        Path | None,
        typer.Option(
            help="A table with the outcome, on which the scorecard's bands are chosen and its loss "
            "is measured; by default, the training rows.",
            metavar="FILE",
            rich_help_panel=SCORECARD,
        ),
    ] = None,
) -> None:
    """Write a stored model as a SQL query, a workbook with a scorecard, or a Python function."""
    from bakeoff.comparison.export import writing as step

    given = FileOptions(path=rows) if rows else None
    program = step.export(_read(model, changes), out, table, dialect, scaling, given)
    print(f"Wrote {out}.\nIt reads: {', '.join(program.columns)}.")
    notes = [textwrap.fill(note, 88) for note in program.notes[1:]]
    print(f"It gives: {', '.join(program.results)}.", *notes, sep="\n")


COMMANDS = [predict, validate, export]
