"""Give fitted equations their `Uncertainty`, by projecting one reference model on each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.cautions import Inspector
from bakeoff.srl.inference import noise
from bakeoff.srl.inference.design import PLAIN, Design, spread_rows
from bakeoff.srl.inference.records import Uncertainty
from bakeoff.srl.inference.reference import Normal, Reference
from bakeoff.srl.sample import Sample
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Binomial, Family, Gaussian, Multinomial, Poisson
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.term import Term

SAME = 0.9999  # the correlation of two functions that say one thing
TABLES = ("table", "lookup")  # kinds of term
MOST_CELLS = 30_000_000  # of the reference model, which sees a sample of a longer table
MOST_COEFFICIENTS = 2000  # its time grows as their cube
MOST_EXTRAS = 40  # that an equation stores, over all its scores
# In simulations, a forced term's errors were this much larger than the posterior said.
FORCED_WIDENING = 1.12
MOST_ROOTS = 100  # a larger covariance is stored as so many random directions
MOST_NUMBERS = 40_000  # or as fewer still


def assessed(
    equations: Sequence[Equation],
    chosen: int,
    sample: Sample,
    table: Encoded,
    searched: bool = True,
) -> list[Equation]:
    """The equations with their uncertainty and cautions. Given terms get the ordinary intervals."""
    selected = [equation.nonzero() for equation in equations]
    inspector = Inspector(selected[chosen], table, _is_event(sample.family))
    assessment = None
    if not searched or selected[chosen].coefs.size <= MOST_COEFFICIENTS:
        if searched:
            sample, table = _rows_for(selected[chosen], sample, table)
        assessment = _Assessment(selected, selected[chosen], sample, table, searched)
    return [
        replace(
            equation,
            uncertainty=assessment.of(each) if assessment else None,
            cautions=inspector.cautions(each),
        )
        for equation, each in zip(equations, selected, strict=True)
    ]


def _rows_for(equation: Equation, sample: Sample, table: Encoded) -> tuple[Sample, Encoded]:
    """No more rows than the reference model can hold, with the family of the equation's link."""
    family = sample.family
    if isinstance(family, Gaussian) and equation.link.name == Poisson.link:
        family = Poisson(family.y, family.weights)
    rows = spread_rows(len(family), MOST_CELLS // (equation.coefs.size + 100))
    groups = None if sample.groups is None else sample.groups[rows]
    table = {key: cells[rows] for key, cells in table.items()}
    return replace(sample, family=family.take(rows), groups=groups), table


class _Assessment:
    """The reference model's posterior, on a design that holds the terms of all the equations."""

    def __init__(
        self,
        equations: list[Equation],
        chosen: Equation,
        sample: Sample,
        table: Encoded,
        searched: bool,
    ) -> None:
        self.sample = sample
        self.family = family = sample.family
        self.axes = noise.score_axes(family)
        self.searched = searched
        terms = dict.fromkeys(term for each in (chosen, *equations) for term in each.terms)
        self.place = {term: at for at, term in enumerate(terms, 1)}
        columns = chosen.encoder.columns
        self.names = np.array([column.name for column in columns], object)
        shares = family.weights / family.weights.sum()
        self.design = Design.of_terms(list(terms), columns, table, shares)
        own = 1 + len(chosen.terms)
        beta = self.axes @ self._coefs(chosen)[:, :own]
        if searched and columns:
            eta = noise.linear_predictor(family, beta, self.design.matrix[:own])
            self.design = self.design.widened(columns, table, shares, noise.residuals(family, eta))
        matrix = self.design.matrix
        weighted = matrix if np.ptp(shares) == 0 else matrix * np.sqrt(shares * len(shares))
        self.gram = weighted @ weighted.T / len(shares)

        self.slack = np.zeros(1 + len(columns))  # further variance, in all and by column
        if searched:
            members, *posteriors = self._posteriors(chosen, beta)
        else:
            members = np.arange(own)
            posteriors = [Normal(beta, noise.ordinary_covariance(sample, matrix, beta))] * 2
        self.predictions, self.effects = (self._by_score(each, members) for each in posteriors)

    def _posteriors(self, chosen: Equation, beta: np.ndarray) -> tuple[np.ndarray, Normal, Normal]:
        """The reference model's functions, and its posteriors for predictions and for effects."""
        own = beta.shape[1]
        first_extra = 1 + len(self.place)
        is_absent = np.zeros(len(self.gram), bool)
        if not self.design.unlisted[PLAIN]:  # its levels speak for a lookup's fitted entries
            is_absent[1:own] = [_is_lookup(term) for term in chosen.terms]
        is_copy = np.abs(self.gram[:own][~is_absent[:own], first_extra:]).max(axis=0) > SAME
        members = np.r_[:own, first_extra + np.flatnonzero(~is_copy)]
        members = members[(members < own) | (self.gram.diagonal()[members] > 0)]
        is_forced = np.isin(members, [self.place[t] for t in chosen.terms if t in chosen.forced])
        is_flat = is_forced | (members == 0)
        is_absent = is_absent[members] & ~is_forced
        reference = Reference(self.sample, self.design, members, beta, self.gram)
        posterior = reference.fit(is_flat, is_absent)
        for at, term in enumerate(chosen.terms, 1):
            # Waves speak for the knots of one column. Other fitted numbers are taken as known.
            if len(term.columns) > 1 or (term.kind in TABLES and not is_absent[at]):
                numbers = sum(piece.fitted_numbers for piece in term.pieces)
                self.slack += numbers * reference.entry_variance() * np.r_[1, self.design.reads[at]]
        if not is_forced.any():
            return members, posterior, posterior
        is_flat |= reference.confounders(is_forced) & ~is_absent
        mean, covariance = reference.posterior(is_flat, is_absent)
        return members, posterior, Normal(mean, FORCED_WIDENING**2 * covariance)

    def _coefs(self, equation: Equation) -> np.ndarray:
        """An equation's coefficients of the standardised functions, by score."""
        places = [self.place[term] for term in equation.terms]
        given = equation.coefs.T.reshape(self.axes.shape[1], -1)
        coefs = np.zeros((len(given), len(self.design.scales)))
        coefs[:, places] = given * self.design.scales[places]
        coefs[:, 0] = equation.intercept + given @ self.design.centres[places]
        return coefs

    def _by_score(self, normal: Normal, members: np.ndarray) -> np.ndarray:
        """By score and function of the design: the mean, and then a root of the covariance."""
        draws = np.column_stack([normal.mean.ravel(), _root(normal.covariance)])
        whole = np.zeros((len(self.axes), len(self.gram), draws.shape[1]))
        whole[:, members] = draws.reshape(len(self.axes), len(members), -1)
        return np.tensordot(self.axes.T, whole, 1)

    @cached_property
    def moments(self) -> np.ndarray:
        """The posterior's second moments of the functions' coefficients, for one contrast."""
        return np.sum([each @ each.T for each in self.predictions], axis=0) / len(self.axes)

    def of(self, equation: Equation) -> Uncertainty:
        design = self.design
        terms = [self.place[term] for term in equation.terms]
        is_used = design.reads[terms].any(axis=0)
        reads_used = design.reads[:, is_used].sum(axis=1) > 0
        reads_used[0] = True
        extras = [at for at in design.extras if reads_used[at]]
        extras.sort(key=lambda at: -self.moments[at, at])
        extras = sorted(extras[: MOST_EXTRAS // len(self.axes)])
        basis = [0, *terms, *extras]
        projection = self._projection(basis)
        remainders = (self.gram - self.gram[:, basis] @ projection) * self.moments
        remainders[basis] = remainders[:, basis] = 0  # as they are, but for rounding
        alone = design.reads[:, is_used] * (design.reads.sum(axis=1) == 1)[:, None]
        leftovers = np.maximum((remainders @ alone * alone).sum(axis=0), 0)
        leftovers += self.slack[1:][is_used]

        coefs = self.axes.T @ self.axes @ self._coefs(equation)
        of_predictions, of_effects = self.predictions.copy(), self.effects.copy()
        of_predictions[..., 0] -= coefs
        of_effects[..., 0] -= coefs
        return Uncertainty(
            terms=equation.terms,
            extras=tuple(design.extras[at] for at in extras),
            centres=design.centres[basis],
            scales=design.scales[basis],
            of_predictions=self._compact(projection @ of_predictions),
            of_effects=self._compact((projection * reads_used) @ of_effects),
            leftover=float(max(remainders.sum(), 0) + self.slack[0]),
            leftovers=dict(zip(self.names[is_used], leftovers.tolist(), strict=True)),
            of_terms=self._of_terms(equation, terms, of_effects),
            hazards=self._hazards(equation),
            freedom=self._freedom(len(terms)),
            events=_events(self.family),
        )

    def _projection(self, basis: list[int]) -> np.ndarray:
        """The least squares coefficients of each of the design's functions on some of them."""
        return noise.flat_inverse(self.gram[np.ix_(basis, basis)]) @ self.gram[basis]

    def _of_terms(self, equation: Equation, terms: list[int], errors: np.ndarray) -> np.ndarray:
        """A term stands for the functions of its columns, and of any that products tie to them."""
        reads = self.design.reads.astype(float)
        _, block = connected_components(csr_array(reads[terms] @ reads[terms].T))
        tied = (block[:, None] == block) @ reads[terms]
        projection = self._projection([0, *terms])[1:] * (tied @ reads.T > 0)
        errors = projection @ errors / self.design.scales[terms, None]
        each = np.arange(len(terms))
        if equation.link.has_scores:
            highest = errors[equation.coefs.argmax(axis=1), each]
            error = highest - errors[equation.coefs.argmin(axis=1), each]
        else:
            error = errors[0]
        return np.column_stack([error[:, 0], np.linalg.norm(error[:, 1:], axis=1)])

    def _compact(self, errors: np.ndarray) -> np.ndarray:
        """The same distribution, with no more roots than it has coefficients."""
        flat = errors.reshape(-1, errors.shape[-1])
        root = _root(flat[:, 1:] @ flat[:, 1:].T)
        count = min(MOST_ROOTS, MOST_NUMBERS // len(root))
        if self.searched and count < len(root):
            directions = np.random.default_rng(0).normal(size=(len(root), count))
            root = root @ np.linalg.qr(directions)[0] * np.sqrt(len(root) / count)
        digits, exponents = np.frexp(np.column_stack([flat[:, 0], root]))
        as_stored = np.ldexp(digits.astype(np.float32).astype(float), exponents)
        return as_stored.reshape(*errors.shape[:2], -1)

    def _hazards(self, equation: Equation) -> np.ndarray | None:
        """The reference model's baseline, and its variance beyond that of its overall level."""
        family = self.family
        if equation.baseline is None or not isinstance(family, Cox):
            return None
        times, tie = np.unique(family.times, return_inverse=True)
        eta = self.predictions[0, :, 0] @ self.design.matrix
        hazards = family.cumulative_hazard(eta, times)
        events = np.bincount(tie, family.weights * family.y)
        variances = np.cumsum(np.diff(hazards, prepend=0) ** 2 / np.maximum(events, 1e-300))
        variances = np.maximum(variances - hazards**2 / events.sum(), 0)
        asked = equation.baseline.times
        is_foot = np.r_[asked[1:] == asked[:-1], False]  # of a jump
        passed = np.searchsorted(times, np.where(is_foot, np.nextafter(asked, -1), asked), "right")
        return np.pad([hazards, variances], ((0, 0), (1, 0)))[:, passed]

    def _freedom(self, terms: int) -> float | None:
        if self.sample.groups is not None:
            return max(len(np.unique(self.sample.groups)) - 1.0, 1.0)
        if not noise.has_dispersion(self.family):
            return None
        return max(len(self.family) - terms - 1.0, 1.0)


def _is_lookup(term: Term) -> bool:
    return term.kind == "lookup" and len(term.columns) == 1


def _root(covariance: np.ndarray) -> np.ndarray:
    """A matrix whose product with its transpose is the covariance, which may be singular."""
    try:
        return np.linalg.cholesky(covariance + np.diag(1e-13 * covariance.diagonal() + 1e-300))
    except np.linalg.LinAlgError:
        variances, axes = np.linalg.eigh(covariance)
        return axes * np.sqrt(variances.clip(min=0))


def _is_event(family: Family) -> np.ndarray | None:
    return family.y if isinstance(family, Binomial | Cox) else None


def _events(family: Family) -> int:
    """What limits how many terms the rows can bear."""
    if isinstance(family, Multinomial):
        return int(family.y.sum(axis=1).min())
    if isinstance(family, Binomial):
        return int(min(family.y.sum(), len(family) - family.y.sum()))
    return int(family.y.sum()) if isinstance(family, Cox) else len(family)
