"""What the commands, the Snakefile and a user's Python call."""

from collections.abc import Sequence
from pathlib import Path

from bakeoff.engine.config.config import Overlay
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.plan.plan import Plan
from bakeoff.engine.plan.planning import make_plan
from bakeoff.meta_analysis.peterson.variants import variants


def plan_study(study_files: Sequence[Path] = (), overrides: Overlay | None = None) -> Plan:
    return make_plan(load_config(study_files, overrides), variants)
