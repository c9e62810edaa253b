"""The commands for a table of one's own."""

import contextlib
import json
import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from bakeoff.cli import reading
from bakeoff.cli.launch import run_workflow
from bakeoff.cli.studies import Cores
from bakeoff.errors import Refused


def compare(
    context: typer.Context,
    file: reading.File,
    target: reading.Target,
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
    positive: reading.Positive = None,
    margin: Annotated[
        float, typer.Option(help="Points of R² or AUC that you would give up for a readable model.")
    ] = 2.0,
    threshold: Annotated[
        float, typer.Option(help="The probability from which a row is called an event.")
    ] = 0.5,
    cores: Cores = None,
    group: reading.Group = None,
    time: reading.Time = None,
    drop: reading.Drop = None,
    keep: reading.Keep = None,
    categorical: reading.Categorical = None,
    na_values: reading.NaValues = None,
    sheet: reading.Sheet = None,
    sep: reading.Sep = None,
    decimal: reading.Decimal = None,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = 0,
) -> None:
    """Find out whether a readable model suffices for your table, and get that model."""
    from bakeoff.data.files.load import load
    from bakeoff.data.files.options import UserFile
    from bakeoff.steps.summary import print_failures
    from bakeoff.study import own_table
    from bakeoff.study.files import write_text
    from bakeoff.study.plan import PLAN_FILE, Plan

    if not 0 < margin < 100:
        raise Refused(f"--margin is in points, above 0 and below 100; {margin:g} is not.")
    if not 0 < threshold < 1:
        raise Refused(f"--threshold is a probability between 0 and 1; {threshold:g} is not.")
    folder = out.resolve()
    own_table.check_folder(folder)
    spec = reading.file_options(UserFile, context)
    dataset = load(spec)
    study = own_table.study_for(
        spec.model_copy(update={"path": file.absolute()}), dataset, folder, margin, threshold
    )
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
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="The --out folder of `bakeoff compare`.")],
    file: reading.File,
    out: Annotated[Path, typer.Option(help="The CSV file to write.", metavar="FILE")],
    na_values: reading.NaValues = None,
    sheet: reading.Sheet = None,
    sep: reading.Sep = None,
    decimal: reading.Decimal = None,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = 0,
) -> None:
    """Score new rows with the readable model that `bakeoff compare` found."""
    from bakeoff.data.files.options import FileOptions
    from bakeoff.steps.predict import score_file

    score_file(folder, reading.file_options(FileOptions, context), out)
