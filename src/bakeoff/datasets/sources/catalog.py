"""Moved to pmlb.py."""

from bakeoff.datasets.sources.pmlb import CatalogEntry, catalog, objections  # noqa: F401
