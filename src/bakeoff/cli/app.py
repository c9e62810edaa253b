"""The `bakeoff` command. Each subcommand imports what it needs, so that help is quick."""

import gc
import signal
import sys
from typing import Any

import typer

from bakeoff.cli import own_table, reading, stored_model, studies, tables
from bakeoff.errors import exit_on_known_errors

app = typer.Typer(
    help="Does a black box predict better than a model that a person can read? To ask that of "
    "your own table, start with `compare`. To ask it of many datasets, start with `run demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
OWN_TABLE: list[Any] = [own_table.compare, reading.inspect, *stored_model.COMMANDS]
for command in (*OWN_TABLE, studies.run, studies.status, tables.tables, studies.init):
    app.command()(command)


def main() -> None:
    gc.set_threshold(100_000)  # imports make no garbage, and the search for it slows them
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that a run can end its jobs
    with exit_on_known_errors():
        try:
            app()
        finally:
            gc.freeze()  # Python then ends without searching all that was imported
