"""Planning and running a study. This is where the engine meets the two products."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bakeoff.engine.config.config import Overlay
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.plan.plan import Fit, Plan
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.run import progress, summary
from bakeoff.engine.run.bookkeeping import Books
from bakeoff.engine.run.cluster import Slurm, cancel_jobs
from bakeoff.engine.run.launch import PLAN_VARIABLE, Workflow
from bakeoff.engine.steps.data import check_ahead
from bakeoff.invalid_settings import require_known
from bakeoff.meta_analysis import exhibit_files
from bakeoff.meta_analysis.peterson import exhibit_files as paper_files
from bakeoff.meta_analysis.peterson.variants import variants
from bakeoff.meta_analysis.statistics.metrics import column_of
from bakeoff.store import layout
from bakeoff.store.records import WITHOUT_A_RESULT


def plan_study(study_files: Sequence[Path] = (), overrides: Overlay | None = None) -> Plan:
    config = load_config(study_files, overrides)
    if config.analysis.metric and not config.analysis.verdict:
        column_of(config.analysis.metric, "analysis.metric", config.own_metrics())
    return make_plan(config, variants)


def books_of(plan: Plan) -> Books:
    """Examine the study's folder, knowing all that its last step may write."""
    config = plan.config
    if config.analysis.verdict:
        names = [layout.REPORT, layout.VERDICT, layout.MODEL]
        return Books(plan, plan.outputs(config.results / name for name in names))
    optional = {
        layout.AUDIT_FITS: config.audit.scores,
        layout.STACKS: config.analysis.stack,
        layout.CASE_STUDIES: config.case_studies,
    }
    names = [layout.REPORT, layout.DUPLICATES, layout.PREDICTIONS, layout.INTERVALS]
    names += [name for name, is_asked in optional.items() if is_asked]
    return Books(plan, plan.outputs([*(config.results / name for name in names), *exhibits(plan)]))


def exhibits(plan: Plan, only_certain: bool = False) -> list[Path]:
    """List the tables and figures that a study may make. Which it does depends on its scores."""
    if only_certain and plan.is_simulation:
        return []
    paths = [
        layout.placed(plan.config.results, name) for name in exhibit_files.FILES + paper_files.FILES
    ]
    return [path for path in paths if not only_certain or path.stem in paper_files.ALWAYS]


def for_snakefile(study_files: Sequence[Path], overrides: Overlay) -> tuple[Plan, Books | None]:
    """Plan the study, unless another process has done so and keeps the books."""
    if PLAN_VARIABLE in os.environ:
        return Plan.model_validate_json(Path(os.environ[PLAN_VARIABLE]).read_bytes()), None
    plan = plan_study(study_files, overrides)
    return plan, books_of(plan)


def libraries(plan: Plan) -> list[str]:
    """List what the steps after the fits would spend a second on importing."""
    shared = ["sklearn.metrics", "matplotlib.figure", "matplotlib.backends.backend_svg"]
    if plan.config.analysis.verdict:
        regression = "statsmodels.genmod.generalized_linear_model"
        return [*shared, regression, "bakeoff.comparison.verdict_step"]
    return [*shared, "bakeoff.meta_analysis.report_step"]


def answer(plan: Plan) -> None:
    """Do a study's last step: the verdict on one table, or the report on many datasets."""
    if plan.config.analysis.verdict:
        from bakeoff.comparison import verdict_step

        verdict_step.main(plan)
    else:
        from bakeoff.meta_analysis import report_step

        report_step.main(plan)


@dataclass(frozen=True)
class Request:
    """The options of `bakeoff run`. No datasets, or no models, means all of them."""

    datasets: Sequence[str] = ()
    models: Sequence[str] = ()
    force: bool = False
    retry_failed: bool = False
    cores: int | None = None
    slurm: Slurm | None = None


def run_study(plan: Plan, request: Request, workflow: Workflow) -> list[Fit]:
    """Make the fits that are asked for and all that can follow from them. Return those fits."""
    fits = _chosen(plan, request)
    again = [
        fit
        for fit in fits
        if request.force or (request.retry_failed and progress.status_of(fit) in WITHOUT_A_RESULT)
    ]
    folder = plan.config.results
    arguments = request.slurm.arguments(folder) if request.slurm else _local(plan, request.cores)
    if again:
        arguments += ["--forcerun", *(fit.record for fit in again)]
    books = books_of(plan)
    check_ahead(plan, request.datasets or plan.fetches)
    with books.running(), ExitStack() as ending:
        if request.slurm:
            cancel_jobs(folder)  # those of a run that was killed
            ending.callback(cancel_jobs, folder)
        summary.print_inheritance(plan)
        due = fits if request.force else again + [fit for fit in fits if not fit.record.exists()]
        summary.print_environments(due)
        if targets := _targets(plan, fits):
            with progress.Bar(due):
                workflow.run(folder / layout.PLAN, [*arguments, "--", *targets])
    return fits


def _chosen(plan: Plan, request: Request) -> list[Fit]:
    require_known("--dataset", request.datasets, plan.fetches, "a dataset of this study")
    require_known("--model", request.models, plan.config.models, "a model of this study")
    if not request.datasets and not request.models:
        return plan.all_fits
    datasets = request.datasets or plan.fetches
    models = request.models or plan.config.models
    fits = plan.fits + plan.curve_fits
    return [fit for fit in fits if fit.dataset in datasets and fit.model in models]


def _targets(plan: Plan, fits: list[Fit]) -> list[Path | str]:
    """List these fits, and whatever follows from them and from finished ones."""
    chosen = {fit.folder for fit in fits}
    left = {fit.folder for fit in plan.all_fits if not fit.record.exists()} - chosen
    if not left:
        return ["all"]
    whole = {fit.dataset for fit in fits} - {fit.dataset for fit in plan.fits if fit.folder in left}
    scores = [plan.config.results / layout.dataset_scores(name) for name in whole]
    return [*(fit.record for fit in fits), *scores]


def _local(plan: Plan, cores: int | None) -> list[object]:
    # On one machine, the fits that ask for a GPU take turns.
    gpus = max((fit.needs.gpus for fit in plan.all_fits), default=0)
    return ["--cores", cores or "all", *(["--resources", f"gpu={gpus}"] if gpus else [])]
