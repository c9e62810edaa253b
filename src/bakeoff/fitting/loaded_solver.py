"""Importing this loads the compiled solver, so that the fork server does it once for all fits."""

from bakeoff.models.srl import Settings

Settings().warm_up("regression")
Settings().warm_up("binary")
