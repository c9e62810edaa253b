"""What a fit asks of a cluster. Each further attempt asks for more."""

from math import ceil

from bakeoff.engine.plan.plan import Fit, Plan
from bakeoff.models.contract import Needs

ATTEMPTS = 3
SMALL_SECONDS = 60
SLOW_NODE = 4  # how many times the guessed seconds a first attempt gets


def is_small(fit: Fit) -> bool:
    """Small fits share a cluster job, because queueing would take longer than fitting."""
    return fit.cost <= SMALL_SECONDS and fit.needs == Needs()


def megabytes(plan: Plan, fit: Fit, attempt: int) -> int:
    # A cluster job holds several Snakemake processes besides the fit's own.
    libraries, data = 2000, plan.fetches[fit.dataset].cells / 200
    return ceil((libraries + data) * 2 ** (attempt - 1))


def minutes(plan: Plan, fit: Fit, attempt: int) -> int:
    seconds = (60 + SLOW_NODE * fit.cost) * 3 ** (attempt - 1)
    if attempt >= ATTEMPTS and plan.config.time_limit:
        # The last attempt outlasts the study's own limit, so that a timeout gets recorded.
        seconds = max(seconds, plan.config.time_limit + 120)
    return ceil(seconds / 60)
