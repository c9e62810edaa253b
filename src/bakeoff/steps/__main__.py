"""`python -m bakeoff.steps STEP ARGUMENT...` calls `main` in that step's file."""

import importlib
import sys

from bakeoff.errors import exit_on_known_errors

if __name__ == "__main__":
    step, *arguments = sys.argv[1:]
    with exit_on_known_errors():
        importlib.import_module(f"bakeoff.steps.{step}").main(*arguments)
