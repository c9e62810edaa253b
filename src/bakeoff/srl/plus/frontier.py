"""The search: the best equation at each size, for one set of rows.

It grows a pool of terms, averages the plausible equations of that pool, and finds at each size the
equation that comes closest to the average. Imitating the average, and not the outcome, is what
shrinks the doubtful terms and leaves the sure ones whole.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from bakeoff.srl.equation import Equation
from bakeoff.srl.plus import averaging, knots
from bakeoff.srl.plus.bounds import Bounded, limits_of, within_reach
from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.evidence import has_signal
from bakeoff.srl.plus.growth import Growth
from bakeoff.srl.plus.irls import SLIGHT_RIDGE, Design, fit_coefficients
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Product
from bakeoff.srl.plus.shortening import prices, shortlists
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Binomial, Family, Poisson
from bakeoff.srl.terms.columns import Numeric
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.pieces.base import Clipped
from bakeoff.srl.terms.pieces.numbers import Blank, Power
from bakeoff.srl.terms.term import Term

MAX_ROWS = 30_000  # terms are sought on a sample of a longer table
RICH = 12  # a draft of so many terms shows that the budget may bind, and earns a longer search
DRAWS = 3000  # of the sampler
FOLD_DRAWS = 700


@dataclass(frozen=True)
class Frontier:
    """The best equation of each size."""

    is_logged: bool  # as in `Problem`
    equations: list[Equation]  # from the required terms alone, one term more at a time
    enough: int  # the position of the shortest that loses next to nothing

    def at(self, position: int) -> Equation:
        """The equation at a position, or the longest if the frontier ends sooner."""
        return self.equations[min(position, len(self.equations) - 1)]


def search(whole: Problem, max_terms: int, is_fold: bool = False) -> Frontier:
    """Find the frontier. A skewed outcome gets a log link if its draft predicts better.

    A fold takes its link as given, and is not asked whether it has any signal. It also stops
    sooner, since it is only scored.
    """
    problem = _sample(whole)
    if not problem.family.varies() or not any(v.candidates for v in whole.vocabulary.variables):
        intercept = whole.constant()[..., 0][()]
        coefs = np.empty((0, *np.shape(intercept)))
        link = LINKS[whole.family.link]
        nothing = Equation(whole.vocabulary.encoder, link, (), coefs, intercept)
        return Frontier(whole.is_logged, [nothing], 0)

    rivals = [problem]
    if not is_fold and _may_multiply(problem.family):
        rivals.append(problem.logged())
    growth = min((Growth(rival, max_terms) for rival in rivals), key=_description_length)
    problem = growth.problem
    if is_fold:
        growth.add_tables(1.1)
    else:
        growth.grow(1.3)
        growth.add_tables(1.3, rounds=2)  # last, so that they must beat the best smooth terms
    start = growth.draft.products
    is_rich = not is_fold and len(start) - len(problem.vocabulary.always) >= RICH
    if is_rich:
        growth.overgrow()
    pool = growth.final_pool()
    draft = growth.draft
    average = averaging.average(problem, draft, pool, FOLD_DRAWS if is_fold else DRAWS)
    priced = partial(prices, problem, average.signal, max_terms)
    pool = average.pool
    if is_rich:
        pool = growth.imitate(average, start, priced)
        start = growth.draft.products
    lists, enough, reversals = shortlists(problem, draft, pool, priced(pool), start, max_terms)
    if not is_fold and not has_signal(problem, start + growth.mains):
        enough = 0

    if problem.n_rows < whole.n_rows:  # so many rows need no shrinkage
        whole = whole.logged() if problem.is_logged else whole
        equations = _equations(whole, lists, whole.family, draft.dispersion)
    else:
        target = _expected(problem, draft, draft.scores(average.eta) - reversals)
        equations = _equations(problem, lists, target, draft.dispersion)
    return Frontier(problem.is_logged, equations, enough)


def _sample(problem: Problem) -> Problem:
    """Rows spread at random, with a rare class kept whole or up to half of the sample."""
    if problem.n_rows <= MAX_ROWS:
        return problem
    rows = np.random.default_rng(0).permutation(problem.n_rows)
    if isinstance(problem.family, Binomial):
        is_rare = problem.family.y[rows] == (problem.family.y.mean() < 0.5)
        rows = np.concatenate([rows[is_rare][: MAX_ROWS // 2], rows[~is_rare]])
    return problem.take(np.sort(rows[:MAX_ROWS]))


def _may_multiply(family: Family) -> bool:
    """Whether a numeric outcome might suit a log link: it is skewed, and has no ceiling."""
    return isinstance(family, Bounded) and knots.is_skewed(family.y) and family.sides.max() < 1


def _description_length(growth: Growth) -> float:
    """A draft's error with its terms' costs, or the link that fits more noise would win."""
    costs = sum(p.cost + (p.table.cost if p.table else 0) for p in growth.draft.products)
    return growth.problem.n_rows * np.log(growth.draft.error + 1e-300) + costs


def _expected(problem: Problem, draft: Draft, eta: np.ndarray) -> Family:
    """The outcomes that `eta` expects, once the intercept and the required terms are refitted.

    For times, those are Poisson rates whose exposure is each row's cumulative baseline hazard.
    """
    family = problem.family
    free = draft.design.matrix[: 1 + len(problem.vocabulary.always)]
    ridge = np.full(len(free) - 1, SLIGHT_RIDGE / problem.spread)
    near = draft.scores(draft.eta)
    eta = eta + fit_coefficients(family, free, ridge, near, draft.dispersion, eta) @ free
    if isinstance(family, Bounded) and family.sides.any():
        eta = np.clip(eta, *limits_of(family))
    mean = family.mean(eta)
    if isinstance(family, Cox):
        exposure = family.curvature(eta) / (family.weights * mean)
        return Poisson(mean, family.weights, np.maximum(exposure, 1e-12 * exposure.mean()))
    return type(family)(mean, family.weights, family.exposure)


def _equations(
    problem: Problem, lists: list[list[Product]], target: Family, dispersion: float
) -> list[Equation]:
    """Fit each list of terms to a target. A term whose sign `monotone` forbids is dropped."""
    terms = {product: _term(problem, product) for product in set().union(*lists)}
    union = sorted(terms, key=lambda product: _reading_order(terms[product]))
    whole = Design.of(problem.matrix(union))
    extremes = np.array([whole.matrix.min(axis=1), whole.matrix.max(axis=1)])
    limits = limits_of(problem.family)
    eta = problem.constant()
    equations = []
    for products in lists:
        places = sorted(map(union.index, products))
        while True:
            design = whole.only(places)
            ridge = np.full(len(places), SLIGHT_RIDGE / problem.spread)
            beta = fit_coefficients(target, design.matrix, ridge, eta, dispersion)
            agreement = beta[..., 1:] * [union[at].sign for at in places]
            if (agreement >= 0).all():
                break
            del places[agreement.argmin()]
        eta = beta @ design.matrix
        if isinstance(problem.family, Cox):  # a relative hazard is centred
            beta[0] -= np.average(eta, weights=problem.family.weights)
        coefs, intercept = design.unscaled(beta)
        its_terms = [terms[union[at]] for at in places]
        for j, at in enumerate(places):
            if union[at].table and coefs.ndim == 1 and coefs[j]:
                its_terms[j] = _scaled_table(its_terms[j], union[at], coefs[j])
                coefs[j] = its_terms[j].unit
        # A trend runs on beyond the training range, and under a log link would soon pass any cap.
        ends = np.atleast_2d(beta)[0] * extremes[:, [0, *(at + 1 for at in places)]]
        highest = np.inf if any(union[at].is_trend for at in places) else ends.max(axis=0).sum()
        equation = Equation(
            encoder=problem.vocabulary.encoder,
            link=LINKS[problem.family.link],
            terms=tuple(its_terms),
            coefs=coefs,
            intercept=np.array(intercept)[()],
            bounds=within_reach(limits, ends.min(axis=0).sum(), highest),
            forced=frozenset(terms[product] for product in problem.vocabulary.always),
        )
        equations.append(equation.nonzero())
    return equations


def _term(problem: Problem, product: Product) -> Term:
    """A product as a term, with its pieces in the order of their columns' names."""
    pieces = [part.piece for part in product.parts]
    if product.table is None:
        pieces.sort(key=lambda piece: piece.columns)
    if product.is_trend and isinstance(problem.family, Poisson):
        column = product.parts[0].variable.source
        assert isinstance(column, Numeric) and isinstance(pieces[0], Power)
        if not knots.ends_abruptly(column):  # exponential growth is followed only along time
            pieces = [replace(pieces[0], source=Clipped(column.name, column.low, column.high))]
    return Term(product.kind, tuple(pieces))


def _scaled_table(term: Term, product: Product, coef: float) -> Term:
    """A table with its coefficient taken into its entries, so that it prints as 1 times them."""
    assert product.table
    piece = product.table.layout.with_entries(coef / term.unit * product.table.values)
    return replace(term, pieces=(piece, *term.pieces[1:]))


def _reading_order(term: Term) -> list[tuple[Any, ...]]:
    """A key that sorts a column's pieces: those with no knot, then by knot, then its blank."""
    return [
        (piece.columns, isinstance(piece, Blank), piece.knots(piece.columns[0]), repr(piece))
        for piece in term.pieces
    ]
