"""The commands for studies."""

import os
import re
import textwrap
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bakeoff.engine.resources import DEFAULT_CONFIG, shipped_studies
from bakeoff.engine.run.launch import Workflow
from bakeoff.errors import Refused
from bakeoff.store.files import write_text
from bakeoff.store.layout import SCORES

if TYPE_CHECKING:
    from bakeoff.engine.plan.plan import Fit

Study = Annotated[
    str,
    typer.Argument(
        help="A study file, or a shipped study: pmlb (the paper's), demo, as-published, extended, "
        "multiclass, real or simulation."
    ),
]
Cores = Annotated[int | None, typer.Option(min=1, help="Cores to use.", show_default="all")]


def _cluster(meaning: str, *names: str) -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel="On a cluster")


def run(
    study: Study = "pmlb",
    cores: Cores = None,
    dataset: Annotated[
        list[str] | None, typer.Option(help="Run only this dataset. Repeatable.")
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="Run only this model. Repeatable.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Repeat finished fits too.")] = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Refit what failed or ran out of time.")
    ] = False,
    slurm: Annotated[bool, _cluster("Submit the fits to Slurm.", "--slurm")] = False,
    account: Annotated[str | None, _cluster("The account to charge.")] = None,
    partition: Annotated[str | None, _cluster("The partition to submit to.")] = None,
    profile: Annotated[Path | None, _cluster("A Snakemake profile, whose keys win.")] = None,
) -> None:
    """Run a study, or finish one that was stopped. Its results go to results/NAME/."""
    if not slurm and (account or partition or profile):
        raise Refused("--account, --partition and --profile are for --slurm.")
    with Workflow() as workflow:
        from bakeoff.api.studies import Request, plan_study, run_study
        from bakeoff.engine.run import summary
        from bakeoff.engine.run.cluster import Slurm
        from bakeoff.engine.steps.score import with_inherited

        plan = plan_study(_files(study))
        cluster = Slurm(account, partition, profile) if slurm else None
        request = Request(dataset or (), model or (), force, retry_failed, cores, cluster)
        fits = run_study(plan, request, workflow)
    if dataset or model:
        scores = with_inherited(plan, dataset or list(plan.fetches), fits)
        summary.print_scores(scores[scores["model"].isin(model or plan.config.models)])
    else:
        summary.print_study(plan)
    exit_if_failed(fits)


def exit_if_failed(fits: "list[Fit]") -> None:
    from bakeoff.engine.run.summary import print_failures

    if print_failures(fits):
        raise typer.Exit(1)


def status(study: Study = "pmlb", cores: Cores = None) -> None:
    """Show what is done, failed and left, and about how long the rest will take."""
    from rich.console import Console
    from rich.table import Table

    from bakeoff.api.studies import plan_study
    from bakeoff.engine.run import summary
    from bakeoff.engine.run.bookkeeping import is_current
    from bakeoff.engine.run.progress import LEFT, seconds_left, status_of

    plan = plan_study(_files(study))
    fits = plan.all_fits
    seconds = []
    table = Table("Model", "Done", "Failed", "Timeout", "Left", title=plan.config.name)
    for model in dict.fromkeys(fit.model for fit in fits):
        own = [fit for fit in fits if fit.model == model]
        statuses = [status_of(fit) for fit in own]
        not_done = [statuses.count(each) for each in ("failed", "timeout", LEFT)]
        table.add_row(model, str(len(own) - sum(not_done)), *map(str, not_done))
        seconds += seconds_left(own)
    Console().print(table)
    summary.print_inheritance(plan)
    cores = cores or os.cpu_count() or 1
    if seconds:
        to_go = timedelta(seconds=round(max(sum(seconds) / cores, max(seconds))))
        print(f"{len(seconds)} of {len(fits)} fits are left: about {to_go} on {cores} cores.")
    else:
        print(f"All {len(fits)} fits have ended; none is left.")
    if (plan.config.results / SCORES).exists() and (seconds or not is_current(plan)):
        print(f"The scores and tables in {plan.config.results} are from before a change.")
    summary.print_failures([fit for fit in fits if status_of(fit) != LEFT])


def init(
    file: Annotated[Path, typer.Argument(help="The study file to write.")] = Path("my-study.yaml"),
) -> None:
    """Write a commented study file to edit."""
    name = re.sub(r"[^\w.+-]+", "-", file.stem).strip(".+-")
    if file.exists():
        raise Refused(f"{file} exists. Name another file, or remove this one.")
    if name in ("", *shipped_studies()):
        raise Refused(f"A study cannot be called '{name}'. Name another file.")
    keys = DEFAULT_CONFIG.read_text(encoding="utf-8").partition("name: pmlb\n")[2]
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
