"""The commands for studies."""

import os
import re
import textwrap
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bakeoff.engine.resources import DEFAULT_CONFIG, shipped_studies
from bakeoff.engine.run.launch import run_workflow
from bakeoff.errors import Refused

if TYPE_CHECKING:
    from bakeoff.engine.plan.plan import Fit, Plan

Study = Annotated[
    str,
    typer.Argument(
        help="pmlb (the paper's), demo, as-published, extended, multiclass, real, or a YAML file."
    ),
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
    from bakeoff.engine.plan import outputs
    from bakeoff.engine.run import summary
    from bakeoff.engine.run.status import status_of
    from bakeoff.engine.steps.score import with_inherited
    from bakeoff.invalid_settings import require_known
    from bakeoff.store.records import WITHOUT_A_RESULT

    plan = _plan(study)
    require_known("--dataset", dataset or [], plan.fetches, "a dataset of this study")
    require_known("--model", model or [], plan.config.models, "a model of this study")
    fits, targets = plan.all_fits, []
    if dataset or model:
        fits = [fit for fit in plan.fits if not dataset or fit.dataset in dataset]
        fits = [fit for fit in fits if not model or fit.model in model]
        # Whatever follows from these fits and from finished ones is brought up to date with them.
        chosen = {fit.folder for fit in fits}
        left = [f for f in plan.all_fits if f.folder not in chosen and status_of(f)[0] == "left"]
        waiting = {fit.dataset for fit in left if fit in plan.fits}
        whole = {fit.dataset for fit in fits} - waiting
        if left:
            targets = [fit.record for fit in fits]
            targets += [plan.config.results / outputs.dataset_scores(name) for name in whole]
    again = [
        fit.record
        for fit in fits
        if force or (retry_failed and status_of(fit)[0] in WITHOUT_A_RESULT)
    ]
    gpus = max((fit.needs.gpus for fit in plan.all_fits), default=0)
    run_workflow(_files(study), cores, targets, again, slurm, gpus)
    if dataset or model:
        shown = [name for name in plan.fetches if not dataset or name in dataset]
        summary.print_scores(with_inherited(plan, shown, fits, model))
    else:
        summary.print_study(plan)
    exit_if_failed(fits)


def exit_if_failed(fits: "list[Fit]") -> None:
    from bakeoff.engine.run.progress import print_failures

    if print_failures(fits):
        raise typer.Exit(1)


def status(study: Study = "pmlb", cores: Cores = None) -> None:
    """Show what is done, failed and left, and about how long the rest will take."""
    from rich.console import Console
    from rich.table import Table

    from bakeoff.engine.plan.inheriting import in_words
    from bakeoff.engine.plan.outputs import SCORES
    from bakeoff.engine.run.progress import print_failures
    from bakeoff.engine.run.startup import is_current
    from bakeoff.engine.run.status import progress_of, status_of

    plan = _plan(study)
    fits, seconds = plan.all_fits, []
    table = Table("Model", "Done", "Failed", "Timeout", "Left", title=plan.config.name)
    for model in dict.fromkeys(fit.model for fit in fits):
        progress = progress_of([fit for fit in fits if fit.model == model])
        counts = [progress.counts[state] for state in ("failed", "timeout", "left")]
        counts.insert(0, progress.counts.total() - sum(counts))
        table.add_row(model, *map(str, counts))
        seconds += progress.seconds_left
    Console().print(table)
    if plan.inheritance:
        print(in_words(plan.inheritance, plan.config.extends))
    cores = cores or os.cpu_count() or 1
    if seconds:
        to_go = timedelta(seconds=round(max(sum(seconds) / cores, max(seconds))))
        print(f"{len(seconds)} of {len(fits)} fits are left: about {to_go} on {cores} cores.")
    else:
        print(f"All {len(fits)} fits have ended; none is left.")
    if (plan.config.results / SCORES).exists() and (seconds or not is_current(plan)):
        print(f"The scores and tables in {plan.config.results} are from before a change.")
    print_failures([fit for fit in fits if status_of(fit)[0] != "left"])


def init(
    file: Annotated[Path, typer.Argument(help="The study file to write.")] = Path("my-study.yaml"),
) -> None:
    """Write a commented study file to edit."""
    from bakeoff.store.files import write_text

    name = re.sub(r"[^\w.+-]+", "-", file.stem).strip(".+-")
    if file.exists():
        raise Refused(f"{file} exists. Name another file, or remove this one.")
    if name in ("", *shipped_studies()):
        raise Refused(f"A study cannot be called '{name}'. Name another file.")
    keys = DEFAULT_CONFIG.read_text().partition("name: pmlb\n")[2]
    # Written out, the paper's values would override the fair ones that a study of files gets,
    # and ask for the fits of the paper's case studies.
    blocks = r"^(cleaning|settings|case_studies):\n(  .*\n)+"
    keys = re.sub(blocks, lambda block: textwrap.indent(block[0], "# "), keys, flags=re.MULTILINE)
    heading = "# Edit what you need. A key that you delete keeps the value shown here."
    write_text(file, f'{heading}\n\nname: "{name}"\n{keys}')
    print(f"Wrote {file}. Edit it, then run: bakeoff run {file}")


def _files(study: str) -> list[Path]:
    from bakeoff.invalid_settings import nearest

    if Path(study).is_file():
        return [Path(study)]
    if study not in shipped_studies():
        raise Refused(
            f"'{study}' is neither a file nor a study. {nearest(study, shipped_studies())}"
        )
    return shipped_studies()[study]


def _plan(study: str) -> "Plan":
    from bakeoff.api import plan_study

    return plan_study(_files(study))
