"""Tune, refit, predict and record."""
