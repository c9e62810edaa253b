"""How short a transparent model is, and how much its terms depend on the sample."""

from collections import Counter
from math import nan


def stability(fold_terms: list[list[str]], n_candidates: int) -> float:
    """Agreement of the terms chosen in each fold: 1 if identical, about 0 if chosen by chance.

    The index of Nogueira, Sechidis and Brown (JMLR 18, 2018). It is NaN with fewer than two
    folds, or when every fold chose nothing or everything, since chance would then agree too.
    """
    folds = len(fold_terms)
    counts = Counter(term for terms in fold_terms for term in set(terms))
    chosen = sum(counts.values())
    candidates = max(n_candidates, len(counts))
    if folds < 2 or chosen in (0, folds * candidates):
        return nan
    variance = sum(count * (folds - count) for count in counts.values()) / (folds * (folds - 1))
    by_chance = chosen / folds * (1 - chosen / (folds * candidates))
    return 1 - variance / by_chance
