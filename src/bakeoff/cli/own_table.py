"""The commands for a table of one's own."""

import contextlib
import json
import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from bakeoff.cli.launch import run_workflow
from bakeoff.cli.studies import Cores
from bakeoff.errors import Refused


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


def compare(
    file: File,
    target: Annotated[str, typer.Option(help="The column to predict.", metavar="COLUMN")],
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
    positive: Annotated[
        str | None, typer.Option(help="The class that counts as the event.", metavar="LABEL")
    ] = None,
    margin: Annotated[
        float, typer.Option(help="Points of R² or AUC that you would give up for a readable model.")
    ] = 2.0,
    threshold: Annotated[
        float, typer.Option(help="The probability from which a row is called an event.")
    ] = 0.5,
    cores: Cores = None,
    group: Annotated[str | None, _column("Subjects: each stays on one side of a split.")] = None,
    time: Annotated[str | None, _column("Train on the past and test on the future.")] = None,
    drop: Annotated[list[str] | None, _column("Leave this column out.")] = None,
    keep: Annotated[list[str] | None, _column("Use this column, whatever a guard says.")] = None,
    categorical: Annotated[list[str] | None, _column("Its numbers are labels.")] = None,
    na_values: NaValues = None,
    sheet: Sheet = None,
    sep: Sep = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Find out whether a readable model suffices for your table, and get that model."""
    from bakeoff.data.files.load import load
    from bakeoff.steps.summary import print_failures
    from bakeoff.study import own_table
    from bakeoff.study.config import UserFile
    from bakeoff.study.files import write_text
    from bakeoff.study.plan import PLAN_FILE, Plan

    if not 0 < margin < 100:
        raise Refused(f"--margin is in points, above 0 and below 100; {margin:g} is not.")
    if not 0 < threshold < 1:
        raise Refused(f"--threshold is a probability between 0 and 1; {threshold:g} is not.")
    folder = out.resolve()
    own_table.check_folder(folder)
    spec = UserFile(
        path=file.absolute(),
        target=target,
        group=group,
        time=time,
        drop=drop or [],
        keep=keep or [],
        positive=positive,
        categorical=categorical or [],
        na_values=na_values or [],
        sheet=sheet,
        sep=sep,
        decimal=decimal,
        encoding=encoding,
    )
    dataset = load(spec)
    study = own_table.study_for(spec, dataset, folder, margin, threshold)
    own_table.checked(study, dataset)
    rows, predictors = dataset.predictors.shape
    print(f"Comparing models on {rows:,} rows and {predictors:,} predictors.", flush=True)
    del dataset  # the jobs need the memory
    write_text(folder / own_table.STUDY, own_table.study_text(study))
    with contextlib.chdir(folder):  # Snakemake keeps its own files where it is started
        run_workflow([folder / own_table.STUDY], cores)

    _print_verdict(json.loads((folder / own_table.VERDICT).read_bytes()))
    print(f"The full report: {out / own_table.REPORT}")
    if print_failures([fit.folder for fit in Plan.read(folder / PLAN_FILE).all_fits]):
        raise typer.Exit(1)


def _print_verdict(verdict: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    from bakeoff.report.verdict_text import data_in_brief, score_rows

    header, *rows = score_rows(verdict)
    table = Table(*header)
    for row in rows:
        table.add_row(*row)
    print()
    Console().print(table)
    for paragraph in [*data_in_brief(verdict), *verdict["in_words"]]:
        print(f"\n{textwrap.fill(paragraph, 88)}")
    print()


def predict(
    folder: Annotated[Path, typer.Argument(help="The --out folder of `bakeoff compare`.")],
    file: File,
    out: Annotated[Path, typer.Option(help="The CSV file to write.", metavar="FILE")],
    na_values: NaValues = None,
    sheet: Sheet = None,
    sep: Sep = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Score new rows with the readable model that `bakeoff compare` found."""
    from bakeoff.steps.predict import score_file

    score_file(folder, file, out, na_values or [], sheet, sep, decimal, encoding)
