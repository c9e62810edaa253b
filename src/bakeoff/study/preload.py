"""The server that fits are forked from imports this, and so loads their models once for all."""

import importlib
import json
import os

from bakeoff.models import kind_of
from bakeoff.study.steps.fit import MODELS_VARIABLE

for kind, settings in json.loads(os.environ.get(MODELS_VARIABLE, "[]")):
    for module in kind_of(kind).MODULES:
        importlib.import_module(module)
    kind_of(kind).warm_up(settings)
