"""Finding a finished study, and reading what its provenance.json says of it."""

import json
import os
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from bakeoff.engine.config.config import Config, Overlay
from bakeoff.engine.resources import REFERENCE, shipped_studies
from bakeoff.errors import Refused
from bakeoff.invalid_settings import nearest, validated
from bakeoff.store.layout import PROVENANCE, SCORES
from bakeoff.store.upgrade.provenance import upgraded

Versions = dict[str, str | list[str | None] | None]  # a list where the fits differ


class Provenance(BaseModel):
    config: Config
    scores_sha256: str | None = None
    code: Versions = {}
    packages: Versions = {}
    models: dict[str, dict[str, Any]] = {}  # what each was fitted with
    metrics: dict[str, str] = {}  # a fingerprint of the code of each of the user's, by column
    declared_to_differ_from_pmlb: list[str] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return validated(cls, upgraded(json.loads(path.read_bytes()), path.parent))
        except (Refused, ValueError, KeyError, TypeError, AttributeError) as error:
            raise Refused(f"{path} cannot be read as a study's provenance: {error}") from error


def finished_study(extends: str) -> Path:
    """Find the folder that `extends` names. A shipped study wins over a folder of its name."""
    is_shipped = extends in shipped_studies()
    folder = REFERENCE / extends if is_shipped else Path(extends)
    if is_shipped and not folder.is_dir():
        raise Refused(
            f"extends: {extends} ships with no scores. Run it, and extend results/{extends}."
        )
    if not folder.is_dir():
        hint = nearest(extends, [path.name for path in REFERENCE.iterdir()])
        raise Refused(f"extends: '{extends}' is neither a folder nor a shipped study. {hint}")
    for name in (SCORES, PROVENANCE):
        if not (folder / name).is_file():
            raise Refused(f"extends: {folder} has no {name}. Run that study to its end first.")
    return folder


def stored_config(folder: Path) -> Overlay:
    """Read a finished study's config, with its paths as seen from our working folder."""
    config = Provenance.read(folder / PROVENANCE).config

    def located(path: str) -> str:
        # It starts at the folder in which the study ran, from which the results may have moved.
        beside = os.path.relpath(folder / os.path.relpath(path, config.results))
        return beside if Path(beside).exists() else path

    values = config.model_dump(mode="json")
    for file in values["files"].values():
        file["path"] = located(file["path"])
    for settings in values["settings"].values():
        settings |= {
            key: located(settings[key]) for key in ("script", "conda") if settings.get(key)
        }
    if config.splits.file:
        values["splits"]["file"] = located(values["splits"]["file"])
    return values
