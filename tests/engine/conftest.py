import sys
import textwrap

import pytest

from bakeoff.engine.config.loading import config_of
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.run import watch
from bakeoff.engine.steps import collect, data, fit, score
from bakeoff.store.scores import read_scores


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Write the user's module `mine` into the working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(source):
        header = "import numpy as np\nimport pandas as pd\n"
        (tmp_path / "mine.py").write_text(header + textwrap.dedent(source))
        sys.modules.pop("mine", None)

    yield write
    sys.modules.pop("mine", None)


@pytest.fixture
def planned(module):
    def plan(**keys):
        return make_plan(config_of([{"name": "trial", "models": ["lasso"]}, keys]))

    return plan


@pytest.fixture
def scored(monkeypatch):
    """Do a plan's jobs in this process, which saves Snakemake's seconds, and return its scores."""
    monkeypatch.setattr(watch, "run_watched", lambda work, *_, **__: work())

    def run(plan):
        for job in plan.fetches.values():
            data.fetch(job)
        for job in plan.splits:
            data.split(job)
        for job in plan.all_fits:
            if not job.record.exists():
                fit.main(job, None, 0, {})
        for dataset in plan.fetches:
            score.main(plan, dataset)
        collect.scores(plan)
        collect.predictions(plan)
        return read_scores(plan.config.results / "scores.csv")

    return run
