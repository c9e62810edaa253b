# A study is datasets x splits x models. config.yaml describes the default one.

import shlex
import sys

from bakeoff.errors import KNOWN_ERRORS, exit_on_known_errors
from bakeoff.study.loading import load_config
from bakeoff.study.plan import PLAN_FILE
from bakeoff.study.planning import make_plan
from bakeoff.study.startup import begin

# False in a dry run and in a cluster's jobs, which must leave the study's folder as it is.
IN_CHARGE = workflow.is_main_process and not workflow.output_settings.dryrun

with exit_on_known_errors():
    given = workflow.config_settings
    PLAN = make_plan(load_config(given.configfiles, given.config))
    if IN_CHARGE:
        LOCK = begin(PLAN)

RESULTS = PLAN.config.results
STEP = f"{shlex.quote(sys.executable)} -m bakeoff.steps"
# The analysis reads the stored plan, and runs again when it changes. A dry run stores none.
PLAN_PATH = RESULTS / PLAN_FILE
STORED_PLAN = [PLAN_PATH] if PLAN_PATH.exists() else []
# Rule files that add sections to the report put their outlines here.
EXTRA_OUTLINES = []
# Many datasets end in tables and a report; one table may end in a verdict, with its own report.
VERDICT = PLAN.config.analysis.verdict
ANSWERS = ["verdict.json"] if VERDICT else ["sections/analysis.json", "report.html"]


def in_process(step, *arguments):
    """For the many small steps, which would spend most of their time starting Python."""
    try:
        step(*arguments)
    except KNOWN_ERRORS as error:
        raise WorkflowError(str(error)) from None


wildcard_constraints:
    dataset="[^/]+",
    model="[^/]+",
    version="[0-9a-f]+",


rule all:
    input:
        # Listed so that a deleted result is made again even if the report is up to date.
        [job.record for job in PLAN.jobs],
        RESULTS / "record.json",
        [RESULTS / name for name in ANSWERS],


include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/verdict.smk" if VERDICT else "workflow/rules/report.smk"
include: "workflow/rules/hooks.smk"
