"""The commands for a table of one's own."""

import contextlib
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bakeoff.cli import reading
from bakeoff.cli.studies import Cores, exit_if_failed
from bakeoff.engine.run.launch import prepare_comparison, run_workflow

if TYPE_CHECKING:
    from bakeoff.comparison.verdict import Verdict


def _shaping(meaning: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel="The equation", **more)


def _columns(meaning: str) -> Any:
    return _shaping(f"{meaning} Repeatable.", metavar="COLUMN", show_default=False)


def compare(
    context: typer.Context,
    file: reading.File,
    target: reading.Target,
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
    positive: reading.Positive = None,
    task: reading.Task = None,
    event: reading.Event = None,
    horizon: reading.Horizon = None,
    exposure: reading.Exposure = None,
    weights: reading.Weights = None,
    margin: Annotated[
        float, typer.Option(help="Points of the score that you would give up for a readable model.")
    ] = 2.0,
    threshold: Annotated[
        float, typer.Option(help="The probability from which a row is called an event.")
    ] = 0.5,
    metric: Annotated[
        str | None, typer.Option(help="Judge by this score, such as log_loss.", metavar="NAME")
    ] = None,
    subgroup: reading.Subgroup = None,
    cores: Cores = None,
    max_terms: Annotated[int, _shaping("The most terms that it may have.", min=1)] = 20,
    always: Annotated[list[str] | None, _columns("In the equation, and not shrunk.")] = None,
    increasing: Annotated[list[str] | None, _columns("It never lowers the prediction.")] = None,
    decreasing: Annotated[list[str] | None, _columns("It never raises the prediction.")] = None,
    products: Annotated[bool, _shaping("Whether a term may multiply columns.")] = True,
    steps: Annotated[bool, _shaping("Whether the prediction may jump at a value.")] = True,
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
    prepare_comparison()

    from bakeoff.api import comparing
    from bakeoff.api.comparison import load
    from bakeoff.comparison.options import CompareOptions
    from bakeoff.engine.plan.outputs import REPORT

    options = reading.file_options(CompareOptions, context)
    comparing.check_folder(out)
    with reading.advising(context):
        dataset = comparing.read(options.file())
    rows, predictors = dataset.predictors.shape
    print(f"Comparing models on {rows:,} rows and {predictors:,} predictors.", flush=True)
    plan = comparing.run(options, dataset, out, _launch_here)

    _print_verdict(load(out).verdict)
    print(f"The full report: {out / REPORT}")
    exit_if_failed(plan.all_fits)


def _launch_here(_: object, study_file: Path, cores: int | None) -> None:
    with contextlib.chdir(study_file.parent):  # Snakemake keeps its own files where it is started
        run_workflow([Path(study_file.name)], cores)


def _print_verdict(verdict: "Verdict") -> None:
    from rich.console import Console
    from rich.table import Table

    from bakeoff.comparison.verdict_text import data_in_brief, score_rows

    header, *rows = score_rows(verdict)
    table = Table(*header)
    for row in rows:
        table.add_row(*row)
    print()
    Console().print(table)
    for paragraph in [*data_in_brief(verdict), *verdict.in_words]:
        print(f"\n{textwrap.fill(paragraph, 88)}")
    print()
