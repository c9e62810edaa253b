"""The command that makes a study's tables again."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from bakeoff.errors import Refused

AS_IT_WAS = "the study's"


def tables(
    sources: Annotated[
        list[Path],
        typer.Argument(help="Studies' folders, shipped studies such as pmlb, or scores files."),
    ],
    out: Annotated[Path, typer.Option(help="The folder for the tables.")],
    reference: Annotated[
        str | None,
        typer.Option(help="The model to compare the others with.", show_default=AS_IT_WAS),
    ] = None,
    margin: Annotated[
        float | None,
        typer.Option(
            help="The largest gap that counts as none, in hundredths of the metric.",
            show_default=AS_IT_WAS,
        ),
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(help="The metric to compare by, such as log_loss.", show_default=AS_IT_WAS),
    ] = None,
    subset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=DATASETS",
            help="Also compare on these datasets alone: a,b,c or a file with one on each line.",
        ),
    ] = None,
    development: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL=DATASETS",
            help="Datasets on which a model was designed. Its comparisons leave them out.",
        ),
    ] = None,
    datasets: Annotated[
        Path | None, typer.Option(help="A study's datasets.csv, for Table 1 and Figure 1.")
    ] = None,
    duplicates: Annotated[
        Path | None, typer.Option(help="A study's duplicates.csv, so that copies count once.")
    ] = None,
) -> None:
    """Make every table and figure that stored results allow. It needs no data and no network."""
    from bakeoff.engine.run.summary import print_results
    from bakeoff.meta_analysis.retabulating import TablesOptions, make_tables

    gc.set_threshold(100_000)  # at its default, collecting garbage takes a fifteenth of the time
    options = TablesOptions(
        reference=reference,
        margin=margin,
        metric=metric,
        subsets=_lists("--subset", subset),
        development=_lists("--development", development),
        datasets=datasets,
        duplicates=duplicates,
    )
    joined, left_out = make_tables(sources, out, options)
    print_results(out)
    for heading, sentences in {"Joined": joined, "Left out": left_out}.items():
        if sentences:
            print(f"\n{heading}:", *sentences, sep="\n- ")
    print(f"\nThe tables, the figures and report.html are in {out}")


def _lists(flag: str, options: list[str] | None) -> dict[str, list[str]]:
    """Read options of the form NAME=a,b,c or NAME=FILE."""
    found: dict[str, list[str]] = {}
    for option in options or []:
        name, _, listed = option.partition("=")
        try:
            entries = Path(listed).read_text(encoding="utf-8-sig").splitlines()
        except (OSError, ValueError):
            entries = listed.split(",")
        names = [each for each in map(str.strip, entries) if each and not each.startswith("#")]
        if not name or not names:
            raise Refused(f"{flag} takes NAME=a,b,c or NAME=FILE, not {option!r}.")
        found[name] = [*found.get(name, []), *names]
    return found
