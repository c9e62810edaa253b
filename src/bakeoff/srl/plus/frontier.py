"""The search: the best equation at each size, for one set of rows.

It grows a pool of terms, averages the plausible equations of that pool, and finds at each size the
equation that comes closest to the average. Imitating the average, and not the outcome, is what
shrinks the doubtful terms and leaves the sure ones whole.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.srl.equation import Equation
from bakeoff.srl.plus import averaging, knots
from bakeoff.srl.plus.evidence import has_signal
from bakeoff.srl.plus.growth import Growth
from bakeoff.srl.plus.irls import SLIGHT_RIDGE, Design, fit_coefficients
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Product
from bakeoff.srl.plus.shortening import shortlists
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Binomial, Family, Gaussian, Poisson
from bakeoff.srl.terms.columns import Numeric
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.pieces.base import Clipped
from bakeoff.srl.terms.pieces.numbers import Blank, Power
from bakeoff.srl.terms.term import Term

MAX_ROWS = 30_000  # terms are sought on a sample of a longer table
CAP = 1.2, 1.5  # a log link stops between these multiples of the largest outcome
# An outcome has a floor or a ceiling if this share of the rows, and this many, are exactly at it.
PILED_SHARE = 0.03
PILED_ROWS = 20

Limits = tuple[float | None, float | None]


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

    A fold takes its link as given, and is not asked whether it has any signal.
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
    pool = growth.final_pool()
    draft = growth.draft
    beta = averaging.average(problem, draft, pool)
    lists, enough, reversals = shortlists(problem, draft, pool, beta, max_terms)
    if not is_fold and not has_signal(problem, draft.products + growth.mains):
        enough = 0

    if problem.n_rows < whole.n_rows:  # so many rows need no shrinkage
        whole = whole.logged() if problem.is_logged else whole
        equations = _equations(whole, lists, whole.family, draft.dispersion)
    else:
        eta = averaging.linear_predictor(problem, draft, pool, beta, -reversals)
        equations = _equations(problem, lists, _expected(problem.family, eta), draft.dispersion)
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
    return isinstance(family, Gaussian) and knots.is_skewed(family.y) and _limits(family)[1] is None


def _description_length(growth: Growth) -> float:
    """A draft's error with its terms' costs, or the link that fits more noise would win."""
    costs = sum(p.cost + (p.table.cost if p.table else 0) for p in growth.draft.products)
    return growth.problem.n_rows * np.log(growth.draft.error + 1e-300) + costs


def _expected(family: Family, eta: np.ndarray) -> Family:
    """The same rows, with the outcomes that `eta` expects of them.

    For times, those are Poisson rates whose exposure is each row's cumulative baseline hazard.
    """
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
    limits = _limits(problem.family)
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
        equation = Equation(
            encoder=problem.vocabulary.encoder,
            link=LINKS[problem.family.link],
            terms=tuple(its_terms),
            coefs=coefs,
            intercept=np.array(intercept)[()],
            bounds=_bounds(problem.family, limits, eta) if places else None,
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


def _limits(family: Family) -> Limits:
    """What the linear predictor should not pass.

    Under a log link, a few terms that are all at their extremes would multiply out of all reason.
    And an outcome that piles up at its lowest or highest value evidently cannot pass it.
    """
    if isinstance(family, Poisson) and family.y.any():
        low, high = np.log(np.multiply(CAP, family.y.max())).tolist()
        return None, knots.roundest(low, high, (low + high) / 2)
    if not isinstance(family, Gaussian):
        return None, None
    piled = max(PILED_SHARE * len(family), PILED_ROWS)
    floor, ceiling = (
        float(end) if np.count_nonzero(family.y == end) >= piled else None
        for end in (family.y.min(), family.y.max())
    )
    return floor, ceiling


def _bounds(family: Family, limits: Limits, eta: np.ndarray) -> Limits | None:
    """An equation's bounds. A floor or a ceiling that no training row reaches is left out."""
    low, high = limits
    if isinstance(family, Gaussian):
        low = None if low is None or eta.min() >= low else low
        high = None if high is None or eta.max() <= high else high
    return None if low is None and high is None else (low, high)
