"""The command that compares models on a table of one's own."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bakeoff.cli.options import with_options
from bakeoff.cli.studies import exit_if_failed
from bakeoff.comparison.options import CompareOptions
from bakeoff.engine.resources import COMPARE
from bakeoff.store import layout

if TYPE_CHECKING:
    from bakeoff.comparison.verdict import Verdict


@with_options
def compare(
    options: CompareOptions,
    out: Annotated[Path, typer.Option(help="The folder for the results.", metavar="DIR")],
) -> None:
    """Find out whether a readable model suffices for your table, and get that model."""
    # Imported here, so that the other commands need nothing of POSIX.
    from bakeoff.engine.run.launch import Workflow

    with Workflow(preload=None if options.terms else COMPARE) as workflow:
        from bakeoff.api import comparing
        from bakeoff.api.comparison import Comparison

        prepared = comparing.prepare(options, out)
        rows, predictors = prepared.dataset.predictors.shape
        print(f"Comparing models on {rows:,} rows and {predictors:,} predictors.", flush=True)
        comparing.run(prepared, workflow)

    _print_verdict(Comparison(out).verdict)
    if (out / layout.TERMS).exists() and not options.terms:
        print(f"To change the equation, edit {out / layout.TERMS} and pass it to --terms.")
    print(f"The full report: {out / layout.REPORT}")
    exit_if_failed(prepared.plan.all_fits)


def _print_verdict(verdict: "Verdict") -> None:
    from rich.console import Console
    from rich.table import Table

    from bakeoff.comparison.verdict_text import data_in_brief, score_table

    scores = score_table(verdict)
    table = Table(*scores.header)
    for row in scores.cells:
        table.add_row(*row)
    print()
    Console().print(table)
    for paragraph in [*data_in_brief(verdict), *verdict.in_words]:
        print(f"\n{textwrap.fill(paragraph, 88)}")
    print()
