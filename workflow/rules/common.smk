import sys

from bakeoff.api import studies
from bakeoff.engine.run import cluster, conda
from bakeoff.engine.run.hooks import Hooks
from bakeoff.engine.steps import collect, data, score
from bakeoff.errors import exit_on_known_errors
from bakeoff.store import layout

# Reading the Snakefile changes no result; HOOKS.start does that, once a job is due.
with exit_on_known_errors():
    ASKED = workflow.config_settings
    PLAN, BOOKS = studies.for_snakefile(ASKED.configfiles, ASKED.config)

HOOKS = Hooks(PLAN, BOOKS, studies.libraries(PLAN))
RESULTS = PLAN.config.results
WORK = RESULTS / layout.WORK


wildcard_constraints:
    dataset="[^/]+",
    model="[^/]+",
    version="[0-9a-f]+",
