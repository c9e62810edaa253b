"""What a finished study's provenance.json says of it, whichever release wrote it.

Reading it builds no model, so it imports nothing that the file names.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bakeoff.datasets.design import Cleaning, Selection, Splits
from bakeoff.engine.config.analysis_options import Analysis, Audit, CaseStudies
from bakeoff.errors import Refused
from bakeoff.invalid_settings import validated
from bakeoff.models import kind_and_settings

Versions = dict[str, str | list[str | None] | None]  # a list where the fits differ


class StoredConfig(BaseModel, extra="allow"):
    """The keys of a study's config that its tables and its methods tell of, and any others."""

    name: str
    seed: int
    extends: str | None = None
    source: str
    pmlb_url: str
    selection: Selection
    datasets: list[str] | None
    files: dict[str, Any]
    splits: Splits
    cleaning: Cleaning
    models: list[str]
    settings: dict[str, dict[str, Any]]
    scoring: dict[str, Any]
    analysis: Analysis
    case_studies: CaseStudies | None
    repairs: dict[str, Any]
    audit: Audit

    def described(self, model: str) -> tuple[str, dict[str, Any]]:
        """Its kind, and the settings that the config gives it, but for its label."""
        kind, settings = kind_and_settings(model, self.settings)
        return kind, {key: value for key, value in settings.items() if key != "label"}


class Provenance(BaseModel):
    config: StoredConfig
    code: Versions = {}
    packages: Versions = {}
    models: dict[str, dict[str, Any]] = {}  # what each was fitted with
    declared_to_differ_from_pmlb: list[str] = []

    @classmethod
    def read(cls, path: Path) -> "Provenance":
        try:
            return validated(cls, json.loads(path.read_bytes()))
        except (Refused, ValueError) as error:
            raise Refused(f"{path} cannot be read as a study's provenance: {error}") from error
