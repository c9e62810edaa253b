"""A few hundred candidate terms, a quadratic view of the loss in them, and their best subsets.

With that view, trying an equation no longer touches the rows. Gains are chi-squares.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bakeoff.srl.plus.draft import Draft, precisions
from bakeoff.srl.plus.kernels.least_squares import IMPOSSIBLE, Terms, best_moves
from bakeoff.srl.plus.kernels.rows import centre_and_weigh
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Product
from bakeoff.srl.terms.columns import enough_rows
from bakeoff.srl.terms.pieces.numbers import Hinge, Ramp

CLOSEST_BENDS = 1 / 3  # in sds
CLIPPED_KINDS = ("hinge", "log", "root", "power2")
MAX_TABLES = 2  # beside the lookups of factors
# A term nearly cancels the others if they leave less than this share of its variance. It must then
# gain one of these shares of the noise: the first if it is plain.
DISTINCT = 0.02
OVERWHELMING = 0.05, 0.5
# Single precision halves the work. It is exact enough if this share of the variance is noise.
SINGLE_PRECISION_NOISE = 0.01
SINGLE_PRECISION_ROWS = 1000  # with fewer there is little to save
RESTARTS = 12
BARRED_AT_ONCE = 3

Subset = tuple[int, ...]


class Record(NamedTuple):
    """The best subset of its size so far."""

    merit: float  # its gain, less its charges
    subset: Subset


@dataclass(frozen=True)
class Pool:
    """Standardised terms. The draft's come first, and the required ones first of all."""

    products: list[Product]
    terms: Terms
    scores: np.ndarray  # outcomes by terms: one outcome, or each contrast of the classes
    sds: np.ndarray
    ridge: np.ndarray
    costs: np.ndarray  # of choosing each term
    table_costs: np.ndarray  # of a table's entries, and 0 for any other term
    inflation: np.ndarray  # how much noisier a term's own rows are than the weights expect
    usable: np.ndarray
    clashes: np.ndarray  # terms by terms: those of one term with the members must stay under 1

    def subset(self, products: Iterable[Product]) -> Subset:
        """The positions of those of some products that are here and usable."""
        wanted = set(products)
        return tuple(j for j, each in enumerate(self.products) if each in wanted and self.usable[j])

    def coefficients(self, subset: Subset) -> tuple[np.ndarray, np.ndarray]:
        """A subset's coefficients, outcomes by terms; and the chi-square that each term gains."""
        members = list(subset)
        gram = self.terms.gram[np.ix_(members, members)]
        ridge = self.ridge[members] + self.terms.identical * gram.diagonal() + 1e-100
        inverse = np.linalg.inv(gram + np.diag(ridge))
        beta = self.scores[:, members] @ inverse
        return beta, (beta**2).sum(axis=0) / inverse.diagonal() / self.inflation[members]


def least_rows(n_rows: int) -> float:
    """How many rows a curve or a product must rest on."""
    return max(enough_rows(n_rows), min(n_rows / 50, 10))


def rest_on_few(squares: np.ndarray, fourths: np.ndarray, n_rows: int) -> np.ndarray:
    """Whether a few rows carry each term's variance, from the sums of its powers."""
    equal_rows = squares**2 / np.maximum(fourths, 1e-150)
    return 2 * equal_rows < least_rows(n_rows)


def _clashes(products: list[Product]) -> np.ndarray:
    """Mark the terms that may not be in one equation.

    Two close bends of one variable spell a cliff. A line that runs into a long tail, less a curve
    that is clipped short of it, rests on a few wild rows. Two tables of the same columns say one
    thing, and only `MAX_TABLES` are readable.
    """
    clashes = np.zeros((len(products), len(products)), np.float32)
    tables = [j for j, product in enumerate(products) if product.table and not product.is_plain]
    clashes[np.ix_(tables, tables)] = 1 / MAX_TABLES
    alone = defaultdict(list)
    same_columns = defaultdict(list)
    for j, product in enumerate(products):
        if product.table:
            same_columns[product.positions].append(j)
        elif len(product.parts) == 1:
            alone[product.parts[0].variable].append(j)
    for group in same_columns.values():
        clashes[np.ix_(group, group)] = 1
    for variable, group in alone.items():
        pieces = {j: products[j].parts[0].piece for j in group}
        bends = [
            (j, knot / piece.unit)
            for j, piece in pieces.items()
            if type(piece) is Hinge or type(piece) is Ramp
            for knot in piece.own_knots
        ]
        if len(bends) > 1:
            owners, knots = map(np.array, zip(*bends, strict=True))
            gaps = np.abs(knots[:, None] - knots)
            first, second = np.nonzero((gaps > 0) & (gaps < CLOSEST_BENDS))
            clashes[owners[first], owners[second]] = 1
        for j in group if variable.has_long_tail else ():
            if products[j].is_trend:
                clipped = [k for k in group if products[k].kind in CLIPPED_KINDS]
                clipped += [k for k in group if products[k].parts[0] is variable.line]
                clashes[j, clipped] = clashes[clipped, j] = 1
    return clashes


def gather(problem: Problem, draft: Draft, candidates: list[Product]) -> Pool:
    """Pool a draft's terms with some others, at the draft's weights."""
    n_rows = problem.n_rows
    required = len(problem.vocabulary.always)
    products = [p for p in dict.fromkeys(draft.products + candidates) if p.sign is not None]
    scale = draft.weight.mean()
    is_noisy = draft.dispersion > SINGLE_PRECISION_NOISE * problem.null_dispersion
    dtype = np.float32 if is_noisy and n_rows > SINGLE_PRECISION_ROWS else np.float64
    matrix = problem.matrix(products, dtype)
    weight = (draft.weight / scale).astype(dtype)
    root = np.sqrt(weight)
    nonzero, means, squares, weighted, fourths, noisy = centre_and_weigh(
        matrix, weight, root, draft.pearson_squares.astype(dtype)
    )
    precision = 100 * float(np.finfo(dtype).eps)
    sds = np.sqrt(squares / n_rows)
    sds[sds <= 10 * precision * np.abs(means)] = np.inf
    gram = scale * (matrix @ matrix.T).astype(float) / np.outer(sds, sds)
    centred = np.atleast_2d(draft.working - draft.working.mean(axis=-1, keepdims=True))
    scores = scale * ((root * centred).astype(dtype) @ matrix.T).astype(float) / sds

    table_costs = np.array([p.table.cost if p.table else 0.0 for p in products])
    inflation = np.where(
        [p.table is not None for p in products], 1, np.maximum(noisy / (weighted + 1e-100), 1)
    )
    is_plain = np.array([product.is_plain for product in products], bool)
    is_supported = (nonzero >= least_rows(n_rows)) & ~rest_on_few(weighted, fourths, n_rows)
    usable = np.where(is_plain, nonzero >= enough_rows(n_rows), is_supported) & np.isfinite(sds)
    usable[:required] = True
    signs = np.array([product.sign for product in products], float)
    signs[:required] = 0
    overwhelming = np.maximum(n_rows * np.where(is_plain, *OVERWHELMING), 30)
    return Pool(
        products=products,
        terms=Terms(gram, signs, required, DISTINCT, overwhelming, max(precision, 1e-7)),
        scores=scores,
        sds=sds,
        ridge=precisions(problem, products, sds),
        costs=np.array([product.cost for product in products]),
        table_costs=table_costs,
        inflation=inflation,
        usable=usable,
        clashes=_clashes(products),
    )


def best_subsets(
    pool: Pool, charges: np.ndarray, sizes: range, starts: Iterable[Subset]
) -> dict[int, Record]:
    """Find the best subset of each size, by adding, dropping and swapping terms.

    The best moves from every record are followed, if they promise to beat another record.
    """
    charges = np.where(pool.usable, charges, -IMPOSSIBLE)
    records: dict[int, Record] = {}
    promised: dict[int, float] = {}
    waiting = [start[: sizes[-1]] for start in starts]
    merits = np.empty(3)
    moves = np.empty((3, 2), np.int64)
    while waiting:
        subset = waiting.pop()
        size = len(subset)
        merits.fill(IMPOSSIBLE / 2)
        moves.fill(-1)
        members = np.array(subset, np.int64)
        merit = best_moves(
            pool.terms, pool.scores, pool.ridge, charges, pool.clashes, members, merits, moves
        )
        if merit > (records[size].merit if size in records else IMPOSSIBLE / 2):
            records[size] = Record(merit, subset)
            promised[size] = max(promised.get(size, merit), merit)
        elif size in records:
            continue
        for promise, (out, new) in zip(merits.tolist(), moves.tolist(), strict=True):
            new_size = size + (new >= 0) - (out >= 0)
            if new_size in sizes and promise > promised.get(new_size, IMPOSSIBLE / 2) + 1e-6:
                promised[new_size] = promise
                kept = subset if out < 0 else subset[:out] + subset[out + 1 :]
                waiting.append(tuple(sorted([*kept, new])) if new >= 0 else kept)
    return records


def best_subset(pool: Pool, charges: np.ndarray, size: int, start: Subset) -> Subset:
    """Iterated local search: bar a few of the best terms, replace them, and let them back."""
    rng = np.random.default_rng(0)
    sizes = range(len(start) - BARRED_AT_ONCE, size + 1)
    best = max(best_subsets(pool, charges, sizes, [start]).values())
    for _ in range(RESTARTS):
        barred = rng.permutation(best.subset[pool.terms.required :])[:BARRED_AT_ONCE]
        rest = tuple(at for at in best.subset if at not in barred)
        without = np.where(np.isin(range(len(charges)), barred), -IMPOSSIBLE, charges)
        replaced = max(best_subsets(pool, without, sizes, [rest]).values(), default=best)
        best = max([best, *best_subsets(pool, charges, sizes[2:], [replaced.subset]).values()])
    return best.subset
