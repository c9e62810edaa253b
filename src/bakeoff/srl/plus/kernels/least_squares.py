"""Least squares on a pool's Gram matrix: a step of subset selection, and a Gibbs sampler.

Both keep a sweep tableau up to date as terms enter and leave their slots. Scores are outcomes by
terms: one outcome, or one for each contrast of several classes. Gains are chi-squares.
"""

from typing import NamedTuple

import numpy as np

from bakeoff.srl.solver.elementary import exp
from bakeoff.srl.solver.kernels import compiled

ADD, DROP, SWAP = range(3)
IMPOSSIBLE = -1e300
NEGLIGIBLE = 25.0  # in log odds
# Noisy rows discount a term's gain only up to this. Otherwise the choice between two strong rivals
# would turn on a slight difference in their rows' noise.
CONVINCING = 30.0


class Terms(NamedTuple):
    """What the kernels know of the terms of a pool. The `required` ones come first."""

    gram: np.ndarray
    signs: np.ndarray  # that each coefficient must have, or 0
    required: int
    # A term that the others leave less than this share of its variance would nearly cancel them.
    # It may enter only with an overwhelming gain.
    distinct: float
    overwhelming: np.ndarray
    identical: float  # and with less than this share it is a copy, up to rounding


class Tableau(NamedTuple):
    """The regression of the outcomes, and of every term, on the terms in some slots."""

    members: np.ndarray  # the term in each slot, or -1
    inside: np.ndarray  # whether each term is a member
    beta: np.ndarray  # outcomes by slots
    inverse: np.ndarray  # of the members' Gram matrix with its ridge
    projections: np.ndarray  # slots by terms: each term's coefficients on the members
    variances: np.ndarray  # of each term, beyond the members
    scores: np.ndarray  # of each term, beyond the members


@compiled
def _empty_tableau(gram: np.ndarray, scores: np.ndarray, slots: int) -> Tableau:
    outcomes, size = scores.shape
    variances = np.zeros(size)
    for term in range(size):
        variances[term] = gram[term, term]
    return Tableau(
        np.full(slots, -1),
        np.zeros(size, np.bool_),
        np.zeros((outcomes, slots)),
        np.zeros((slots, slots)),
        np.zeros((slots, size)),
        variances,
        scores.copy(),
    )


@compiled
def _enter(tableau: Tableau, gram: np.ndarray, slot: int, term: int, ridge: float) -> None:
    """Put a term into an empty slot."""
    members, inside, beta, inverse, projections, variances, scores = tableau
    slots, size = projections.shape
    pivot = 1 / (max(variances[term], 0.0) + ridge + 1e-9 * gram[term, term] + 1e-100)
    partial = gram[term].copy()  # its covariance with each term, beyond the members
    for place in range(slots):
        inverse[slot, place] = 0.0
        if members[place] >= 0:
            inverse[slot, place] = -projections[place, term] * pivot
            covariance = gram[term, members[place]]
            for other in range(size):
                partial[other] -= covariance * projections[place, other]
    inverse[slot, slot] = pivot
    for k in range(len(scores)):
        coef = scores[k, term] * pivot
        beta[k, slot] = coef
        for other in range(size):
            scores[k, other] -= partial[other] * coef
    for other in range(size):
        variances[other] -= partial[other] ** 2 * pivot
        partial[other] *= pivot
        projections[slot, other] = partial[other]
    for place in range(slots):
        if members[place] >= 0:
            share = projections[place, term]
            for k in range(len(scores)):
                beta[k, place] -= share * beta[k, slot]
            for other in range(size):
                projections[place, other] -= share * partial[other]
            inverse[place, slot] = 0.0
            for other in range(slots):
                inverse[place, other] -= share * inverse[slot, other]
    members[slot] = term
    inside[term] = True


@compiled
def _leave(tableau: Tableau, slot: int) -> None:
    """Empty a slot."""
    members, inside, beta, inverse, projections, variances, scores = tableau
    slots, size = projections.shape
    inside[members[slot]] = False
    members[slot] = -1
    unique = 1 / inverse[slot, slot]
    freed = projections[slot]
    for other in range(size):
        variances[other] += freed[other] ** 2 * unique
    for k in range(len(scores)):
        lost = beta[k, slot] * unique
        for other in range(size):
            scores[k, other] += freed[other] * lost
    for place in range(slots):
        if members[place] >= 0:
            share = inverse[slot, place] * unique
            for k in range(len(scores)):
                beta[k, place] -= share * beta[k, slot]
            for other in range(size):
                projections[place, other] -= share * freed[other]
            for other in range(slots):
                inverse[place, other] -= share * inverse[slot, other]


@compiled
def _keeps_signs(tableau: Tableau, signs: np.ndarray, out: int, new: int, coef: float) -> bool:
    """Whether the signs hold once slot `out` is emptied and `new` enters; either may be -1."""
    members, _, beta, inverse, projections, _, _ = tableau
    for slot in range(len(members)):
        moved = beta[0, slot] - (coef * projections[slot, new] if new >= 0 else 0.0)
        if out >= 0:
            left = beta[0, out] - (coef * projections[out, new] if new >= 0 else 0.0)
            moved -= left * inverse[out, slot] / inverse[out, out]
        if slot != out and moved * signs[members[slot]] < 0:
            return False
    return new < 0 or coef * signs[new] >= 0


@compiled
def best_moves(
    terms: Terms,
    scores: np.ndarray,
    ridge: np.ndarray,
    charges: np.ndarray,
    clashes: np.ndarray,
    subset: np.ndarray,
    merits: np.ndarray,
    moves: np.ndarray,
) -> float:
    """Return the subset's merit, which is its gain less its charges.

    Fill in the merits of its best add, drop and swap, and those moves as (slot, term). A term may
    not enter if its `clashes` with the members add up to 1.
    """
    gram, signs, required, distinct, overwhelming, identical = terms
    outcomes, size = scores.shape
    tableau = _empty_tableau(gram, scores, len(subset))
    _, inside, beta, inverse, projections, variances, left = tableau
    merit = 0.0
    clashing = np.zeros(size)
    for slot in range(len(subset)):
        term = subset[slot]
        squares = 0.0
        for k in range(outcomes):
            squares += left[k, term] ** 2
        _enter(tableau, gram, slot, term, ridge[term])
        merit += squares * inverse[slot, slot] - charges[term]
        for other in range(size):
            clashing[other] += clashes[term, other]

    gains = np.zeros(size)
    freed = np.zeros(size)  # the part of each term that only the slot `out` explained
    for out in range(-1, len(subset)):
        if 0 <= out < required:
            continue
        without = merit
        unique = 0.0
        if out >= 0:
            unique = 1 / inverse[out, out]
            without += charges[subset[out]]
            for new in range(size):
                freed[new] = projections[out, new]
        gains.fill(0.0)
        for k in range(outcomes):
            lost = beta[k, out] * unique if out >= 0 else 0.0
            without -= lost * beta[k, out] if out >= 0 else 0.0
            for new in range(size):
                gains[new] += (left[k, new] + freed[new] * lost) ** 2
        for new in range(size):
            gains[new] /= abs(variances[new] + freed[new] ** 2 * unique) + ridge[new] + 1e-100
        if out >= 0 and without > merits[DROP] and _keeps_signs(tableau, signs, out, -1, 0.0):
            merits[DROP] = without
            moves[DROP, 0] = out
        kind = SWAP if out >= 0 else ADD
        for new in range(size):
            if without + gains[new] - charges[new] <= merits[kind] or inside[new]:
                continue
            variance = variances[new] + freed[new] ** 2 * unique
            least = identical if gains[new] > overwhelming[new] else distinct
            clash = clashing[new] - (clashes[subset[out], new] if out >= 0 else 0.0)
            if variance <= least * gram[new, new] or clash >= 1:
                continue
            score = left[0, new] + (freed[new] * beta[0, out] * unique if out >= 0 else 0.0)
            if _keeps_signs(tableau, signs, out, new, score / (variance + ridge[new])):
                merits[kind] = without + gains[new] - charges[new]
                moves[kind, 0] = out
                moves[kind, 1] = new
    return merit if _keeps_signs(tableau, signs, -1, -1, 0.0) else IMPOSSIBLE


class Prior(NamedTuple):
    """The sampler's prior. It adds the slots' classes and scales to the two arrays of counts."""

    costs: np.ndarray  # of each term, as a chi-square
    inflation: np.ndarray  # of each term's noise
    fixed_ridge: np.ndarray  # of each term; where it is negative, one of `ridges` is drawn
    classes: np.ndarray  # of each term
    class_counts: np.ndarray
    ridges: np.ndarray  # one for each scale of effect
    scale_counts: np.ndarray


@compiled
def _draw(log_odds: np.ndarray, factors: np.ndarray, uniform: float) -> int:
    """Draw a position in proportion to exp(log_odds) * factors. This overwrites `log_odds`."""
    top = log_odds[0]
    for i in range(len(log_odds)):
        top = max(top, log_odds[i])
    total = 0.0
    for i in range(len(log_odds)):
        log_odds[i] = exp(log_odds[i] - top) * factors[i] * (log_odds[i] > top - NEGLIGIBLE)
        total += log_odds[i]
    i = 0
    passed = log_odds[0]
    while i < len(log_odds) - 1 and passed <= uniform * total:
        i += 1
        passed += log_odds[i]
    return i


@compiled
def _draw_term(
    tableau: Tableau, terms: Terms, prior: Prior, scale: int, vacant: int, uniform: float
) -> int:
    """Draw a term for an empty slot. The number of terms stands for leaving the slot empty."""
    gram, signs, _, distinct, overwhelming, identical = terms
    costs, inflation, fixed_ridge, classes, class_counts, ridges, _ = prior
    _, inside, _, _, _, variances, scores = tableau
    size = len(variances)
    log_odds = np.zeros(size + 1)
    factors = np.full(size + 1, vacant + 1.0)
    scaled_ridge = ridges[scale]
    for term in range(size):
        is_drawn = fixed_ridge[term] < 0
        ridge = scaled_ridge * inflation[term] if is_drawn else fixed_ridge[term]
        total = max(variances[term], 0.0) + ridge + 1e-100
        gain = scores[0, term] ** 2 / total
        gain -= min(gain / inflation[term], CONVINCING) * (inflation[term] - 1)
        least = identical if gain > overwhelming[term] else distinct
        is_free = (variances[term] > least * gram[term, term]) & ~inside[term]
        is_free &= scores[0, term] * signs[term] >= 0
        log_odds[term] = (gain - costs[term]) / 2 if is_free else IMPOSSIBLE
        occam = np.sqrt(ridge / total) if is_drawn else 1.0
        factors[term] = occam * class_counts[classes[term]]
    return _draw(log_odds, factors, uniform)


@compiled
def _draw_scale(tableau: Tableau, prior: Prior, term: int, uniform: float) -> int:
    """Draw the scale of an entering term's effect."""
    variance = max(tableau.variances[term], 0.0) / prior.inflation[term]
    score = tableau.scores[0, term] / prior.inflation[term]
    log_odds = np.zeros(len(prior.ridges))
    for scale in range(len(log_odds)):
        total = variance + prior.ridges[scale]
        log_odds[scale] = (score**2 / total + np.log(prior.ridges[scale] / total)) / 2
    return _draw(log_odds, prior.scale_counts, uniform)


@compiled
def posterior_mean(
    terms: Terms,
    scores: np.ndarray,
    prior: Prior,
    start: np.ndarray,
    slots: int,
    uniforms: np.ndarray,
) -> np.ndarray:
    """Redraw the slots in turn, and return each term's mean coefficient for one outcome.

    The slots are first filled from `start`. `uniforms` has three numbers for each draw.
    """
    size = scores.shape[1]
    draws = len(uniforms)
    burn_in = draws // 10
    tableau = _empty_tableau(terms.gram, scores, slots)
    members = tableau.members
    scales = np.ones(slots, np.int64)
    mean = np.zeros(size)
    vacant = slots
    for draw in range(-len(start), draws):
        if draw < 0:
            slot = draw + len(start)
            term = start[slot]
        else:
            slot = terms.required + draw % (slots - terms.required)
            if members[slot] >= 0:
                prior.class_counts[prior.classes[members[slot]]] -= 1
                prior.scale_counts[scales[slot]] -= 1
                vacant += 1
                _leave(tableau, slot)
            else:
                even_odds = np.zeros(len(prior.ridges))
                scales[slot] = _draw(even_odds, prior.scale_counts, uniforms[draw, 0])
            term = _draw_term(tableau, terms, prior, scales[slot], vacant, uniforms[draw, 1])
            if term < size:
                scales[slot] = _draw_scale(tableau, prior, term, uniforms[draw, 2])
        if term < size:
            ridge = prior.fixed_ridge[term]
            if ridge < 0:
                ridge = prior.ridges[scales[slot]] * prior.inflation[term]
            _enter(tableau, terms.gram, slot, term, ridge)
            prior.class_counts[prior.classes[term]] += 1
            prior.scale_counts[scales[slot]] += 1
            vacant -= 1
        if draw >= burn_in:
            for place in range(slots):
                if members[place] >= 0:
                    mean[members[place]] += tableau.beta[0, place] / (draws - burn_in)
    return mean
