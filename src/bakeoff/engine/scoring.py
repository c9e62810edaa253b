"""Moved to steps/score.py."""

from bakeoff.engine.steps.score import test_scores, tuning_score  # noqa: F401
