"""A study as datasets x splits x models: its config, its plan, and the steps that run it."""
