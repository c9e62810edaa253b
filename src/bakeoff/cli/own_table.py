"""The commands for a table of one's own."""

import contextlib
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bakeoff.cli.options import with_options
from bakeoff.cli.studies import exit_if_failed
from bakeoff.comparison.options import CompareOptions

if TYPE_CHECKING:
    from bakeoff.comparison.verdict import Verdict


@with_options
def compare(
    options: CompareOptions,
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
) -> None:
    """Find out whether a readable model suffices for your table, and get that model."""
    from bakeoff.engine.run.launch import prepare_comparison

    prepare_comparison()

    from bakeoff.api import comparing
    from bakeoff.api.comparison import load
    from bakeoff.engine.plan.outputs import REPORT

    comparing.check_folder(out)
    dataset = comparing.read(options.file())
    rows, predictors = dataset.predictors.shape
    print(f"Comparing models on {rows:,} rows and {predictors:,} predictors.", flush=True)
    plan = comparing.run(options, dataset, out, _launch_here)

    _print_verdict(load(out).verdict)
    print(f"The full report: {out / REPORT}")
    exit_if_failed(plan.all_fits)


def _launch_here(_: object, study_file: Path, cores: int | None) -> None:
    from bakeoff.engine.run.launch import run_workflow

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
