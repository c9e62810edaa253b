"""A result's key says what shaped it, and names its folder. No source text of ours is in it."""

from bakeoff.datasets.design import Cleaning, Splits
from bakeoff.datasets.sources.source import Source
from bakeoff.errors import Refused
from bakeoff.models import Model
from bakeoff.outcomes import OUTCOMES
from bakeoff.store.files import fingerprint, sha256

# Raise it when the same data and settings would give every model other rows, folds, seeds or
# columns. tests/test_revisions.py fails until then.
PIPELINE_REVISION = 1


def checksums(source: Source) -> dict[str, str]:
    try:
        return source.checksums() or {path.name: sha256(path) for path in source.paths()}
    except OSError as error:
        raise Refused(f"{error.filename} cannot be read: {error.strerror}.") from error


def data_key(source: Source, inputs: dict[str, str]) -> str:
    """Key a table by its source's checksums, `inputs`. The files' names play no part."""
    return fingerprint(list(inputs.values()), source.reading(), PIPELINE_REVISION)


def split_key(data: str, name: str, seed: int, design: Splits) -> str:
    options = design.model_dump(mode="json")
    if design.file:
        if not design.file.is_file():
            raise Refused(f"splits.file: {design.file} does not exist.")
        options["file"] = sha256(design.file)
    return fingerprint(data, name, seed, options)


def fit_key(split: str, cleaning: Cleaning, name: str, model: Model, task: str | None) -> str:
    settings = model.keyed_settings(OUTCOMES[task] if task else None)
    return fingerprint(split, cleaning.model_dump(), name, settings, model.behaviour())
