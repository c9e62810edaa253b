"""Moved to config.py."""

from bakeoff.engine.config.config import (  # noqa: F401
    Analysis,
    Audit,
    CaseStudies,
    EffectFigure,
    EffectPlot,
    check_margin,
)
