"""A ladder of ever richer models, and the choice of the lowest rung that is as good as the best.

Each rung offers new terms that could explain the residuals of the rung below. Every fold climbs
on its own training rows, so held-out rows never propose a term.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.srl.plus.rung import Candidates, Data, PartFit, Rung, fit_rung
from bakeoff.srl.plus.screening import Proposer, Screen
from bakeoff.srl.plus.vocabulary import Product
from bakeoff.srl.solver.families import FAMILIES

STAGES = ("linear", "curves", "products", "grown", "grown twice", "grown three times")
LEAST_GAIN = 0.005  # products are grown again only after they lowered the error by this share
MIN_RATIO, REFIT_MIN_RATIO = 3e-3, 2e-4
LOOK_AHEAD = 2  # terms are passed on from this many lambdas past the best
LEAST_SKEW = 0.5  # for a log link to be tried
STANDARD_ERRORS = 1.0


@dataclass(frozen=True)
class Model:
    rung: Rung
    stage: int
    examined: Counter[str]  # how many terms of each kind the screening on all rows looked at


def _families(data: Data) -> list[str]:
    if data.binary:
        return ["binomial"]
    y = data.y
    skewed = y.min() >= 0 and ((y - y.mean()) ** 3).mean() > LEAST_SKEW * y.std() ** 3
    return ["gaussian", "poisson"] if skewed and np.ptp(y) else ["gaussian"]


def _passed_on(rung: Rung, fit: PartFit) -> dict[Product, float]:
    return fit.effects(int(rung.validation.error.argmin()) + LOOK_AHEAD)


def _propose(
    data: Data, stage: str, proposer: Proposer, below: Rung, fit: PartFit
) -> list[Product]:
    rows, index = proposer.rows, min(int(below.validation.error.argmin()), len(fit.path) - 1)
    eta = fit.linear_predictor(data.vocabulary, data.table, len(data.y))[index, rows]
    residual = data.y[rows] / data.unit(below.family) - FAMILIES[below.family].mean(eta)
    if stage == "curves":
        return proposer.curves(residual)
    products = fit.products + proposer.grown(list(_passed_on(below, fit)), residual)
    return products + proposer.basic_products(residual) if stage == "products" else products


def _refit(data: Data, rung: Rung) -> Rung:
    """An adaptive lasso on the selected terms: it frees the strong ones and prunes the weak."""
    candidates = []
    for fit in rung.fits:
        effects = _passed_on(rung, fit)
        largest = max(effects.values(), default=1)
        weights = [data.vocabulary.weight(p) * np.sqrt(largest / e) for p, e in effects.items()]
        candidates.append(Candidates(list(effects), np.array(weights)))
    return fit_rung(data, f"{rung.name}, refitted", rung.family, candidates, REFIT_MIN_RATIO)


def _climb(data: Data, screen: Screen, family: str) -> Iterator[Model]:
    proposers = [Proposer(screen, rows, data.y[rows]) for rows, _ in data.parts]
    below: Rung | None = None
    least_cost = np.inf
    for number, stage in enumerate(STAGES):
        candidates = []
        for part, proposer in enumerate(proposers):
            new = _propose(data, stage, proposer, below, below.fits[part]) if below else []
            products = list(dict.fromkeys(proposer.mains + new))
            weights = np.array([data.vocabulary.weight(product) for product in products])
            candidates.append(Candidates(products, weights))
        below = fit_rung(data, stage, family, candidates, MIN_RATIO)
        rungs = [below, _refit(data, below)]
        for rung in rungs:
            yield Model(rung, number, proposers[0].examined.copy())
        cost = min(rung.costs.min() for rung in rungs)
        if number >= STAGES.index("products") and cost >= (1 - LEAST_GAIN) * least_cost:
            return
        least_cost = min(least_cost, cost)


def climb(data: Data) -> list[Model]:
    """Every model that was tried, the simplest first."""
    screen = Screen(data.vocabulary, data.table, len(data.y))
    models = [model for family in _families(data) for model in _climb(data, screen, family)]
    return sorted(models, key=lambda model: model.stage)


def choose(data: Data, models: list[Model]) -> Model:
    """The first model within STANDARD_ERRORS of the best, by their paired held-out losses."""

    def losses(model: Model) -> np.ndarray:
        validation = model.rung.validation
        predictions = validation.predictions[model.rung.best]
        return FAMILIES[data.scoring].deviance(data.y[validation.rows], predictions)

    best = min(models, key=lambda model: model.rung.costs.min())
    for model in models:
        differences = losses(model) - losses(best)
        margin = STANDARD_ERRORS * differences.std() / np.sqrt(len(differences))
        if model.rung.costs.min() <= best.rung.costs.min() + margin:
            return model
    return best


def on_all_rows(data: Data, model: Model) -> Model:
    """Fit again, on all of `data`, the terms that a climb on a sample of it found."""
    candidates = [
        Candidates(fit.products, fit.candidates.weights[fit.path.terms]) for fit in model.rung.fits
    ]
    rung = fit_rung(data, model.rung.name, model.rung.family, candidates, REFIT_MIN_RATIO)
    return replace(model, rung=rung)
