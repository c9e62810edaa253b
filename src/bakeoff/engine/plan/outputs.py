"""Moved to store/layout.py."""

from typing import Any

from bakeoff.store.layout import (  # noqa: F401
    AUDIT_FITS,
    CASE_STUDIES,
    DATASETS,
    DUPLICATES,
    MODEL,
    PREDICTIONS,
    PROVENANCE,
    REPORT,
    SCORES,
    SELECTION,
    STACKS,
    VERDICT,
    placed,
    variant_scores,
)


def owner(config: Any) -> Any:
    return config.owner


def write(config: Any, files: Any) -> None:
    encoded = {n: text.encode() if isinstance(text, str) else text for n, text in files.items()}
    owner(config).write({config.results / name: content for name, content in encoded.items()})
