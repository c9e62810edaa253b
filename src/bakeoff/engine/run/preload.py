"""The server that fits are forked from imports this, and so loads their models once for all."""

import gc
import importlib
import json
import os

from bakeoff.engine.run.watch import MODELS_VARIABLE

gc.disable()  # imports make no garbage, and looking for it takes a fifth of their time
kind_of = importlib.import_module("bakeoff.models").kind_of
for module in ["bakeoff.engine.steps.fit", "pyarrow.parquet", "pyarrow.dataset"]:
    importlib.import_module(module)
for kind, settings in json.loads(os.environ.get(MODELS_VARIABLE, "[]")):
    for module in kind_of(kind).MODULES:
        importlib.import_module(module)
    kind_of(kind).warm_up(settings)
gc.freeze()  # so that a fork shares all of this, and never searches it
gc.enable()
