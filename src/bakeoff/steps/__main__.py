"""`python -m bakeoff.steps STEP ARGUMENT...` calls `main` in that step's file."""

import gc
import importlib
import os
import sys

from bakeoff.errors import exit_on_known_errors

if __name__ == "__main__":
    gc.set_threshold(200_000)  # at its default, the collector takes a fifth of the imports' time
    step, *arguments = sys.argv[1:]
    with exit_on_known_errors():
        importlib.import_module(f"bakeoff.steps.{step}").main(*arguments)
    sys.stdout.flush()
    os._exit(0)  # everything is written; unloading the libraries would cost a tenth of a second
