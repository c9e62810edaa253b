import re
import sys

from bakeoff.api import plan_study
from bakeoff.errors import KNOWN_ERRORS, exit_on_known_errors
from bakeoff.meta_analysis.peterson import exhibit_files as paper_names
from bakeoff.meta_analysis import exhibit_files as report_names
from bakeoff.engine.run import cluster
from bakeoff.engine.plan import outputs
from bakeoff.engine.run import progress
from bakeoff.engine.run import startup
from bakeoff.engine.run import watch
from bakeoff.engine.steps import collect
from bakeoff.engine.steps import fetch
from bakeoff.engine.steps import fit
from bakeoff.engine.steps import score
from bakeoff.engine.steps import split

# Reading the Snakefile changes no result; hooks.smk does that, once a job is due.
with exit_on_known_errors():
    PLAN = plan_study(workflow.config_settings.configfiles, workflow.config_settings.config)
    RESULTS = PLAN.config.results
    EXHIBITS = report_names.FILES + paper_names.FILES
    PATHS = outputs.possible(PLAN, EXHIBITS)
    OUTDATED = startup.outdated(PLAN, PATHS) if workflow.is_main_process else set()

WORK = RESULTS / outputs.WORK
SPLITS = {(job.dataset, job.folder.name): job for job in PLAN.splits}
FITS = {(job.dataset, job.model, job.folder.name): job for job in PLAN.all_fits}


wildcard_constraints:
    dataset="[^/]+",
    model="[^/]+",
    version="[0-9a-f]+",


def split_of(wildcards):
    return SPLITS[wildcards.dataset, wildcards.version]


def fit_of(wildcards):
    return FITS[wildcards.dataset, wildcards.model, wildcards.version]


def redo(output):
    """A brand-new input, which makes a job run, if its output is damaged or out of date."""
    if output not in OUTDATED or not output.exists():
        return []
    WORK.mkdir(exist_ok=True)
    (WORK / "redo").touch()
    return [WORK / "redo"]


def attempts_left(wildcards, attempt):
    """Only a cluster tries a killed fit again, since only there can it ask for more."""
    on_cluster = workflow.non_local_exec or not workflow.is_main_process
    return max(cluster.ATTEMPTS - attempt, 0) if on_cluster else 0


def exhibits():
    """The tables and figures that are sure to be made, or are asked for.

    Which others there are depends on the scores, so only `--report` can list them.
    """
    reporting = any(argument.startswith("--report") for argument in sys.argv)
    paths = [outputs.placed(RESULTS, name) for name in EXHIBITS]
    sure = [p for p in paths if p.stem in paper_names.ALWAYS or str(p) in sys.argv]
    made = [str(p) for p in paths if reporting and p.suffix in (".csv", ".png") and p.exists()]
    shown = [report(path, category=Path(path).parent.name) for path in made]
    return shown + [path for path in sure if str(path) not in made]


def in_process(log, step, *arguments):
    """A step in a process of its own would spend most of its time on imports."""
    try:
        step(*arguments)
    except KNOWN_ERRORS as error:
        with open(log[0], "a") as file:
            print(f"Error: {error}", file=file)
        raise WorkflowError(str(error)) from None
    with open(log[0], "a") as file:
        print("Done.", file=file)
