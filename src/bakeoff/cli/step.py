"""`python -m bakeoff.cli.step MODULE:FUNCTION PLAN ARGUMENT...`, for a rule's shell command."""

import pkgutil
import sys

from bakeoff.errors import exit_on_known_errors
from bakeoff.study.plan import Plan

if __name__ == "__main__":
    step, plan, *arguments = sys.argv[1:]
    with exit_on_known_errors():
        pkgutil.resolve_name(f"bakeoff.{step}")(Plan.read(plan), *arguments)
