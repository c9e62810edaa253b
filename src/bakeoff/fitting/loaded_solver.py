"""Importing this loads the compiled solver, so that the fork server does it once for all fits."""

from bakeoff.models.srl import Settings

defaults = Settings.model_validate({})
defaults.warm_up("regression")
defaults.warm_up("binary")
