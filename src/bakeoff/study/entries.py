"""A model entry: a name, a kind (a file in `bakeoff.models`) and that kind's settings."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import bakeoff.models
from bakeoff.study.files import sha256
from bakeoff.study.validation import require_known, validated

if TYPE_CHECKING:
    from bakeoff.fitting.contract import ModelSettings

KINDS = [module.name for module in pkgutil.iter_modules(bakeoff.models.__path__)]


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    settings: "ModelSettings"

    @cached_property
    def source_hashes(self) -> list[str]:
        own_file = Path(str(model_file(self.kind).__file__))
        return [sha256(path) for path in [own_file, *self.settings.source_files()]]


def model_file(kind: str) -> ModuleType:
    return importlib.import_module(f"bakeoff.models.{kind}")


def entry(name: str, settings: dict[str, dict[str, Any]]) -> Entry:
    """An entry starts from the settings of its kind, and its own keys take their place."""
    own = dict(settings.get(name, {}))
    kind = own.pop("kind", name)
    where = f"settings.{name}.kind" if kind != name else f"settings.{name}"
    require_known(where, [kind], KINDS, "a kind of model")
    values = {key: value for key, value in settings.get(kind, {}).items() if key != "kind"} | own
    return Entry(name, kind, validated(model_file(kind).Settings, values, ("settings", name)))
