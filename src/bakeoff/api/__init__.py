"""What the commands, the Snakefile and a user's Python call."""

from typing import Any


def plan_study(*arguments: Any) -> Any:  # moved to api/studies.py
    from bakeoff.api import studies

    return studies.plan_study(*arguments)
