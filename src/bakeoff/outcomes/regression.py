"""A number."""

from bakeoff.outcomes.base import Outcome


class Regression(Outcome):
    task = "regression"
