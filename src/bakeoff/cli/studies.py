"""The commands for studies."""

import os
import re
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bakeoff.cli.launch import run_workflow
from bakeoff.errors import Refused
from bakeoff.study.resources import DEFAULT_CONFIG, STUDIES

if TYPE_CHECKING:
    from bakeoff.study.plan import Plan

Study = Annotated[
    str, typer.Argument(help="pmlb (the paper's), demo, as-published, extended, or a YAML file.")
]
Cores = Annotated[int | None, typer.Option(min=1, help="Cores to use.", show_default="all")]


def run(
    study: Study = "pmlb",
    cores: Cores = None,
    dataset: Annotated[list[str] | None, typer.Option(help="Only this dataset.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="Only this model.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Refit even what is done.")] = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Refit what failed or ran out of time.")
    ] = False,
    slurm: Annotated[bool, typer.Option("--slurm", help="Submit the fits to Slurm.")] = False,
) -> None:
    """Run a study, or finish one that was stopped. Results go to results/<study>/."""
    from bakeoff.steps import summary
    from bakeoff.steps.score import dataset_scores_file, scores_of
    from bakeoff.study.status import status_of
    from bakeoff.study.validation import require_known

    plan = _plan(study)
    require_known("--dataset", dataset or [], plan.fetches, "a dataset of this study")
    require_known("--model", model or [], plan.config.models, "a model of this study")
    fits, targets = plan.all_fits, []
    if dataset or model:
        fits = [fit for fit in plan.fits if not dataset or fit.dataset in dataset]
        fits = [fit for fit in fits if not model or fit.model in model]
        targets = [fit.record for fit in fits]
        if dataset and not model:
            targets += [dataset_scores_file(plan.config, name) for name in dataset]
    again = [
        fit.record
        for fit in fits
        if force or (retry_failed and status_of(fit)[0] in ("failed", "timeout"))
    ]
    run_workflow(_files(study), cores, targets, again, slurm)
    if targets:
        summary.print_scores(scores_of(fits, plan.config))
    else:
        summary.print_study(plan)
    if summary.print_failures([fit.folder for fit in fits]):
        raise typer.Exit(1)


def status(study: Study = "pmlb", cores: Cores = None) -> None:
    """Show what is done, failed and left, and about how long the rest will take."""
    from rich.console import Console
    from rich.table import Table

    from bakeoff.steps.summary import print_failures
    from bakeoff.study.status import progress_of, status_of

    plan = _plan(study)
    fits, seconds = plan.all_fits, []
    table = Table("Model", "Done", "Failed", "Timeout", "Left", title=plan.config.name)
    for model in dict.fromkeys(fit.model for fit in fits):
        progress = progress_of([fit for fit in fits if fit.model == model])
        counts = (progress.counts[state] for state in ("ok", "failed", "timeout", "left"))
        table.add_row(model, *map(str, counts))
        seconds += progress.seconds_left
    Console().print(table)
    cores = cores or os.cpu_count() or 1
    if seconds:
        to_go = timedelta(seconds=round(max(sum(seconds) / cores, max(seconds))))
        print(f"{len(seconds)} of {len(fits)} fits are left: about {to_go} on {cores} cores.")
    else:
        print(f"All {len(fits)} fits have ended; none is left.")
    print_failures([fit.folder for fit in fits if status_of(fit)[0] != "left"])


def tables(
    scores: Annotated[Path, typer.Argument(help="A scores.csv, from this or another machine.")],
    out: Annotated[Path, typer.Option(help="The folder for the tables.")],
    reference: Annotated[str, typer.Option(help="The model to compare the others with.")] = "srl",
    margin: Annotated[float, typer.Option(min=0, help="Points that count as no gap.")] = 2.0,
    datasets: Annotated[
        Path | None, typer.Option(help="A study's datasets.csv, for Table 1 and Figure 1.")
    ] = None,
    duplicates: Annotated[
        Path | None, typer.Option(help="A study's duplicates.csv, to count each family once.")
    ] = None,
) -> None:
    """Make every table that scores alone allow. It needs no data and no network."""
    from bakeoff.steps.analyse import tables_from_scores

    tables_from_scores(scores, out, reference, margin, datasets, duplicates)


def init(
    file: Annotated[Path, typer.Argument(help="The study file to write.")] = Path("my-study.yaml"),
) -> None:
    """Write a commented study file to edit."""
    from bakeoff.study.files import write_text

    name = re.sub(r"[^\w.+-]+", "-", file.stem).strip(".+-")
    if file.exists():
        raise Refused(f"{file} exists. Name another file, or remove this one.")
    if name in ("", *_shipped()):
        raise Refused(f"A study cannot be called '{name}'. Name another file.")
    keys = DEFAULT_CONFIG.read_text().partition("name: pmlb\n")[2]
    heading = "# Edit what you need. A key that you delete keeps the value shown here."
    write_text(file, f'{heading}\n\nname: "{name}"\n{keys}')
    print(f"Wrote {file}. Edit it, then run: bakeoff run {file}")


def _shipped() -> dict[str, list[Path]]:
    files = [path for path in sorted(STUDIES.glob("*.yaml")) if path.stem != "compare"]
    return {"pmlb": []} | {path.stem: [path] for path in files}


def _files(study: str) -> list[Path]:
    from bakeoff.study.validation import nearest

    if Path(study).is_file():
        return [Path(study)]
    if study not in _shipped():
        raise Refused(f"'{study}' is neither a file nor a study. {nearest(study, _shipped())}")
    return _shipped()[study]


def _plan(study: str) -> "Plan":
    from bakeoff.study.loading import load_config
    from bakeoff.study.planning import make_plan

    return make_plan(load_config(_files(study)))
