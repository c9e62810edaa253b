"""Moved to views.py."""

from bakeoff.meta_analysis.statistics.views import families  # noqa: F401
