"""The contract of a model, what models share, and one file for each kind."""

import importlib
import pkgutil
from typing import Any

from bakeoff.invalid_settings import require_known, validated
from bakeoff.models import kinds
from bakeoff.models.contract import FOR_READERS, Model

KINDS = [module.name for module in pkgutil.iter_modules(kinds.__path__)]
Settings = dict[str, dict[str, Any]]  # by the name of a model, or of a kind


def kind_of(name: str) -> type[Model]:
    """The class of the kind of model in kinds/NAME.py."""
    return importlib.import_module(f"{kinds.__name__}.{name}").Kind


def kind_and_settings(name: str, settings: Settings) -> tuple[str, dict[str, Any]]:
    """A model's kind and settings: those of its kind, with its own keys in their place."""
    own = settings.get(name, {})
    kind = str(own.get("kind", name))
    values = settings.get(kind, {}) | dict.fromkeys(FOR_READERS) | own
    return kind, {key: value for key, value in values.items() if key != "kind"}


def configured(name: str, settings: Settings) -> Model:
    """A study's model of this name, with its settings checked."""
    kind, values = kind_and_settings(name, settings)
    where = f"settings.{name}.kind" if kind != name else f"settings.{name}"
    require_known(where, [kind], KINDS, "a kind of model")
    return validated(kind_of(kind), values, ("settings", name))
