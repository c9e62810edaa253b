"""Ranked skepticism: a term's penalty grows with the number of candidates of its kind."""

from collections import Counter

import numpy as np

from bakeoff.srl.ranked.design import RARE_LEVEL
from bakeoff.srl.terms.term import Term


def _degree(term: Term) -> int:
    return sum(getattr(piece, "degree", 1) for piece in term.pieces)


def penalty_weights(
    terms: list[Term],
    gamma: float,
    cumulative_interactions: bool,
    cumulative_poly: bool,
    pool: bool,
) -> np.ndarray:
    """The size of each term's group, to the power gamma.

    Rare levels are a group that also counts the main effects, and that no other group counts.
    """
    is_rare = np.array([term.kind == RARE_LEVEL for term in terms], bool)
    groups = [(len(term.pieces) > 1, _degree(term)) for term in terms if term.kind != RARE_LEVEL]
    products = Counter(degree for is_product, degree in groups if is_product)
    powers = Counter(degree for is_product, degree in groups if not is_product)
    mains = powers[1]

    def up_to(degree: int, counts: Counter[int]) -> int:
        return sum(count for lower, count in counts.items() if lower <= degree)

    def size(is_product: bool, degree: int) -> float:
        if pool:
            pooled = products + powers
            return up_to(degree, pooled) if cumulative_poly else pooled[degree]
        if is_product:
            return mains + up_to(degree, products) if cumulative_interactions else products[degree]
        if cumulative_poly:
            return up_to(degree, powers)
        return max(mains, 1) * powers[degree] / min(powers.values())

    sizes = {group: size(*group) for group in set(groups)}
    by_term = np.full(len(terms), mains + is_rare.sum(), dtype=float)
    by_term[~is_rare] = [sizes[group] for group in groups]
    return by_term**gamma


def path_extension(terms: list[Term], weights: np.ndarray) -> float:
    """How much lower lambda must go for rare levels to be shrunk as little as main effects."""
    by_kind = {term.kind: weight for term, weight in zip(terms, weights, strict=True)}
    return by_kind[RARE_LEVEL] / by_kind["main"] if {RARE_LEVEL, "main"} <= set(by_kind) else 1.0
