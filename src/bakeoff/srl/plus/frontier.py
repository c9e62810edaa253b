"""The search: the best equation at each size, for one set of rows.

It grows a pool of terms, averages the plausible equations of that pool, and finds at each size the
equation that comes closest to the average. Imitating the average, and not the outcome, is what
shrinks the doubtful terms and leaves the sure ones whole.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.srl.equation import Equation, nonzero_terms
from bakeoff.srl.plus.averaging import average
from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.growth import Growth, grow
from bakeoff.srl.plus.offers import is_skewed
from bakeoff.srl.plus.pool import Pool, gather
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.regression import SLIGHT_RIDGE, Design, regress
from bakeoff.srl.plus.shortening import shortlists
from bakeoff.srl.plus.vocabulary import Product
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Binomial, Family, Poisson
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.pieces.levels import Lookup

MAX_ROWS = 30_000  # terms are sought on a sample of a longer table


@dataclass(frozen=True)
class Frontier:
    is_logged: bool  # as in `Problem`
    equations: list[Equation]  # from the required terms alone, one term more at a time
    gains: np.ndarray  # how much of the average each captures, as a chi-square

    def at(self, position: int) -> Equation:
        return self.equations[min(position, len(self.equations) - 1)]


def _sample(problem: Problem, rng: np.random.Generator) -> Problem:
    """Rows at random, with a rare class kept whole or up to half of the sample."""
    if problem.n_rows <= MAX_ROWS:
        return problem
    rows = rng.permutation(problem.n_rows)
    if isinstance(problem.family, Binomial):
        rare = problem.family.y[rows] == (problem.family.y.mean() < 0.5)
        rows = np.concatenate([rows[rare][: MAX_ROWS // 2], rows[~rare]])
    return problem.take(np.sort(rows[:MAX_ROWS]))


def _averaged_eta(problem: Problem, growth: Growth, pool: Pool, beta: np.ndarray) -> np.ndarray:
    """The intercept and the required terms are fitted exactly, given the rest."""
    draft, used = growth.draft, nonzero_terms(beta.T)
    used = used[used >= pool.required]
    values = problem.matrix([pool.products[at] for at in used])
    rest = draft.scores((beta / pool.sds)[..., used] @ values)
    free = draft.design.matrix[: 1 + pool.required]
    ridge = np.full(pool.required, SLIGHT_RIDGE / problem.spread)
    near = draft.scores(draft.eta)
    return rest + regress(problem.family, free, ridge, near, draft.dispersion, rest) @ free


def _expected(family: Family, eta: np.ndarray) -> Family:
    """The same rows, with the outcomes that `eta` expects of them.

    For times, those are Poisson rates whose exposure is each row's cumulative baseline hazard.
    """
    mean = family.mean(eta)
    if isinstance(family, Cox):
        exposure = family.curvature(eta) / (family.weights * mean)
        return Poisson(mean, family.weights, np.maximum(exposure, 1e-12 * exposure.mean()))
    return type(family)(mean, family.weights, family.exposure)


def _equation(
    problem: Problem, products: list[Product], coefs: np.ndarray, intercept: Any
) -> Equation:
    """A lookup table takes its coefficient into its entries."""
    order = sorted(
        range(len(products)), key=lambda j: problem.vocabulary.reading_order(products[j])
    )
    terms, coefs = [problem.term(products[j]) for j in order], coefs[order]
    for j, term in enumerate(terms):
        if isinstance(table := term.pieces[0], Lookup) and coefs[j]:
            entries = tuple((coefs[j] * np.array(table.entries)).tolist())
            terms[j], coefs[j] = replace(term, pieces=(replace(table, entries=entries),)), 1.0
    encoder, link = Encoder(problem.vocabulary.columns), LINKS[problem.family.link]
    return Equation(encoder, link, tuple(terms), coefs, np.array(intercept)[()]).nonzero()


def _fit_all(
    problem: Problem,
    lists: list[list[Product]],
    target: Family,
    near: np.ndarray,
    dispersion: float,
) -> list[Equation]:
    union = list(dict.fromkeys(product for products in lists for product in products))
    whole, equations = Design.of(problem.matrix(union)), []
    for products in lists:
        while True:
            design = whole.only([union.index(product) for product in products])
            ridge = np.full(len(products), SLIGHT_RIDGE / problem.spread)
            beta = regress(target, design.matrix, ridge, near, dispersion)
            agreement = beta[..., 1:] * [problem.vocabulary.sign(product) for product in products]
            if (agreement >= 0).all():
                break
            products = [p for j, p in enumerate(products) if j != agreement.argmin()]
        near = beta @ design.matrix
        if isinstance(problem.family, Cox):  # a relative hazard is centred
            beta[0] -= np.average(near, weights=problem.family.weights)
        equations.append(_equation(problem, products, *design.unscaled(beta)))
    return equations


def _description_length(problem: Problem, draft: Draft) -> float:
    """With its terms' costs, or the link that needs more terms would win by fitting more noise."""
    costs = sum(map(problem.vocabulary.cost, draft.products))
    return problem.n_rows * np.log(draft.error + 1e-300) + costs


def search(whole: Problem, max_terms: int, seed: int, may_log: bool = False) -> Frontier:
    """With `may_log`, a skewed outcome gets a log link if its draft predicts better."""
    rng = np.random.default_rng(seed)
    problem = _sample(whole, rng)
    if not problem.family.varies() or not whole.vocabulary.mains:
        nothing = _equation(whole, [], whole.constant()[..., :0].T, whole.constant()[..., 0])
        return Frontier(whole.is_logged, [nothing], np.zeros(1))
    sampled = problem is not whole
    rivals = [problem]
    if may_log and is_skewed(problem.family.y):
        rivals.append(problem.logged())
    grown = [(rival, grow(rival, max_terms)) for rival in rivals]
    problem, growth = min(grown, key=lambda pair: _description_length(pair[0], pair[1].draft))

    draft = growth.draft
    pool = gather(problem, draft, growth.candidates)
    beta = average(problem, pool, len(draft.products), rng)
    lists, gains = shortlists(problem, pool, beta, len(draft.products), max_terms)
    if sampled:  # so many rows need no shrinkage
        whole = whole.logged() if problem.is_logged else replace(whole)
        whole.lookups = problem.lookups
        equations = _fit_all(whole, lists, whole.family, whole.constant(), draft.dispersion)
    else:
        eta = _averaged_eta(problem, growth, pool, beta)
        target = _expected(problem.family, eta)
        equations = _fit_all(problem, lists, target, problem.constant(), draft.dispersion)
    return Frontier(problem.is_logged, equations, gains)
