"""What a finished study's provenance.json says of it, whichever release wrote it.

Reading it builds no model, so it imports nothing that the file names.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bakeoff.engine.config.config import Config
from bakeoff.errors import Refused
from bakeoff.invalid_settings import validated
from bakeoff.store.upgrade.provenance import upgraded

Versions = dict[str, str | list[str | None] | None]  # a list where the fits differ


StoredConfig = Config


class Provenance(BaseModel):
    config: Config
    code: Versions = {}
    packages: Versions = {}
    models: dict[str, dict[str, Any]] = {}  # what each was fitted with
    declared_to_differ_from_pmlb: list[str] = []

    @classmethod
    def read(cls, path: Path) -> "Provenance":
        try:
            return validated(cls, upgraded(json.loads(path.read_bytes())))
        except (Refused, ValueError, KeyError, TypeError, AttributeError) as error:
            raise Refused(f"{path} cannot be read as a study's provenance: {error}") from error
