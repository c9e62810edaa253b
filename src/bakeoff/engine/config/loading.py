"""From config.yaml, a study file and overrides to a validated config."""

import os
import re
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from bakeoff.engine.config.config import Config, Overlay
from bakeoff.engine.config.file_patterns import expanded
from bakeoff.engine.provenance import finished_study, stored_config
from bakeoff.engine.resources import DEFAULT_CONFIG, FAIR_DEFAULTS, REFERENCE, shipped_studies
from bakeoff.errors import Refused
from bakeoff.invalid_settings import require_known, validated
from bakeoff.models import KINDS, configured
from bakeoff.outcomes import METRICS, metric_key

# Keys that name a file. In a study file, they are relative to that file.
PATH_KEYS = [
    ("folder",),
    ("splits", "file"),
    ("files", "*", "path"),
    ("settings", "*", "script"),
    ("settings", "*", "conda"),
    ("audit", "*"),
]
NOT_INHERITED = {"name", "folder", "newcomers", "case_studies", "variants", "repairs", "audit"}
# A study file runs no fit that it did not ask for.
CASE_STUDIES_WITHOUT_FITS: Overlay = {
    "effects": {"figure4": None, "figure5": None},
    "skewed": [],
    "many_splits": None,
    "parity": None,
}


def load_config(study_files: Sequence[Path] = (), overrides: Overlay | None = None) -> Config:
    studies = [_read(path) for path in study_files]
    if studies and not any(study.get("name") for study in studies):
        raise Refused(
            f"{study_files[0]} needs its own `name`, so that it cannot overwrite another study."
        )
    return config_of([*studies, _parsed(overrides or {})])


def config_of(overlays: list[Overlay]) -> Config:
    """Make the config in which each of these overlays changes the defaults in turn."""
    own = reduce(merged, overlays, Overlay())
    usual = defaults_for(own)
    values = reduce(merged, overlays, usual) | {"defaults": usual["defaults"]}
    values["files"] = expanded(values["files"])
    newcomers = own.get("models", [])
    if own.get("extends") and isinstance(newcomers, list):
        earlier = [name for name in usual["models"] if name not in newcomers]
        values |= {"models": earlier + newcomers, "newcomers": newcomers}
    config = _checked(values)
    for name, settings in config.settings.items():
        if settings != usual["settings"].get(name):
            configured(name, config.settings)  # a slip is refused even in a model not in use
    return config


def defaults_for(own: Overlay) -> Overlay:
    """Read what a study's own keys change: config.yaml, any fair defaults, any extended study."""
    base = _inherited(own["extends"]) if isinstance(own.get("extends"), str) else {}
    has_own_data = own.get("files") or own.get("simulations")
    implied = base.get("defaults") or ("fair" if has_own_data else "paper")
    defaults = own.get("defaults") or implied
    if base and defaults != implied:
        raise Refused(f"defaults: the extended study has the {implied} ones. Drop this key.")
    usual = _read(DEFAULT_CONFIG)
    if defaults == "fair":
        usual = merged(usual, _read(FAIR_DEFAULTS))
    if "name" in own and "case_studies" not in own:
        usual = merged(usual, {"case_studies": CASE_STUDIES_WITHOUT_FITS})
    return merged(usual, base) | {"defaults": defaults}


def _inherited(extends: str) -> Overlay:
    """Read the keys of a finished study that decide its scores and their analysis."""
    folder = finished_study(extends)
    if folder.resolve().parent == REFERENCE.resolve():
        stored = load_config(shipped_studies()[folder.name]).model_dump(mode="json")
    else:
        stored = stored_config(folder)
    # A stack needs out-of-fold predictions, which only the fits' own folders hold.
    stored = merged(stored, {"analysis": {"stack": False, "verdict": None}})
    return {key: value for key, value in stored.items() if key not in NOT_INHERITED}


def variant_of(config: Config, overlay: Overlay, where: str) -> Config:
    try:
        return _checked(merged(config.model_dump(mode="json"), overlay))
    except Refused as error:
        raise Refused(f"{where}: {error}") from error


def merged(base: Overlay, overlay: Overlay) -> Overlay:
    """Merge deeply, except that a grid replaces the earlier one whole."""
    result = dict(base)
    for key, value in overlay.items():
        deep = key != "grid" and isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if deep else value
    return result


def _checked(values: Overlay) -> Config:
    config = validated(Config, values)
    known = [*KINDS, *config.settings]
    require_known("models", config.models, known, "a model")
    require_known("scoring.auc_from_labels", config.scoring.auc_from_labels, known, "a model")
    require_known("analysis.reference", [config.analysis.reference], known, "a model")
    if config.results.parts[-2:] == ("results", "reference"):
        raise Refused("name: results/reference holds the committed results. Choose another name.")
    if {"{", "}"} & set(str(config.results)):
        raise Refused(f"folder: the workflow cannot write to {config.results}, which has a brace.")
    if len(set(config.models)) < len(config.models):
        raise Refused("models: a model is listed twice.")
    taken = [metric_key(name) for name in METRICS]
    for name in config.metrics:
        if metric_key(name) in taken or not re.fullmatch(r"[A-Za-z\d]+([_-][A-Za-z\d]+)*", name):
            raise Refused(f"metrics.{name}: choose a name of letters and digits that is not taken.")
        taken.append(metric_key(name))
    if config.analysis.verdict and (len(config.files) != 1 or "final" not in config.variants):
        raise Refused("analysis.verdict is for one table of your own: use `bakeoff compare`.")
    return config


class _Loader(yaml.SafeLoader):
    """Refuses a second key, which PyYAML would let erase the first."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            name = str(key.value)
            if name in seen:
                raise yaml.YAMLError(
                    f"the key `{name}` stands a second time in line {key.start_mark.line + 1}. "
                    "Join the two."
                )
            seen.add(name)
        return super().construct_mapping(node, deep)


def _read(path: Path) -> Overlay:
    try:
        values = yaml.load(path.read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise Refused(f"{path} cannot be read: {error}") from error
    if not isinstance(values, dict):
        raise Refused(f"{path} must hold YAML keys and values, starting with its own `name`.")
    for keys in PATH_KEYS:
        _anchor(values, keys, path.parent)
    extends = values.get("extends")
    if isinstance(extends, str) and extends not in shipped_studies():
        _anchor(values, ("extends",), path.parent)
        if values["extends"] in shipped_studies():  # it is a folder of that name
            values["extends"] = f"./{values['extends']}"
    return values


def _anchor(values: Any, keys: tuple[str, ...], folder: Path) -> None:
    """Make the paths under these keys, where * is any key, start from `folder`."""
    if not isinstance(values, dict):
        return
    for key in list(values) if keys[0] == "*" else keys[:1]:
        if keys[1:]:
            _anchor(values.get(key), keys[1:], folder)
        elif isinstance(values.get(key), str):
            # Relative to the working folder, so that stored results hold no absolute path.
            values[key] = os.path.relpath(folder / Path(values[key]).expanduser())


def _parsed(value: Any) -> Any:
    """Read the words among nested `--config` values, which Snakemake hands over as strings."""
    if isinstance(value, dict):
        return {key: _parsed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_parsed(inner) for inner in value]
    words = {"null": None, "None": None, "true": True, "false": False}
    return words.get(value, value) if isinstance(value, str) else value
