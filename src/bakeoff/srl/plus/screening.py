"""Finding, among very many possible terms, the few hundred that could explain a residual."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np

from bakeoff.srl.plus.pieces import Hinge, Step
from bakeoff.srl.plus.vocabulary import MAX_ORDER, Product, Vocabulary
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.pieces import Power

MAX_MAINS = 300
MAX_CURVES = 300
MAX_GROWN = 150
MAX_BASIC = 50  # of pairs, and as many of longer products
MAX_PLAIN_PARENTS = 120
MAX_DISCRETE_PARENTS, MAX_PARENT_CELLS = 3_000, 6_000_000  # of each order
MAX_GROWN_ORDER = 3
LEAST_SUPPORT = 4  # a product must be nonzero in this many rows


class Screen:
    """The values of every piece on the rows that the search uses."""

    def __init__(self, vocabulary: Vocabulary, table: Encoded, n_rows: int) -> None:
        self.vocabulary, entries = vocabulary, vocabulary.entries
        singles = [(at,) for at in range(len(entries))]
        self.values = vocabulary.matrix(singles, table, n_rows, np.float32)
        position = {name: at for at, name in enumerate(table)}
        self.column = np.array([position[entry.piece.column] for entry in entries], int)
        # Hinges or steps that differ only in their knot form a family; other pieces are their own.
        keys = [
            (e.piece.column, e.piece.label) if isinstance(e.piece, Hinge | Step) else at
            for at, e in enumerate(entries)
        ]
        self.family = np.cumsum([at == 0 or key != keys[at - 1] for at, key in enumerate(keys)])

        self.curves = [at for at, e in enumerate(entries) if e.alone and e.kind != "main"]
        self.growing = [at for at, entry in enumerate(entries) if entry.grows]
        self.plain = [at for at in self.growing if entries[at].kind == "main"]
        self.basic = [at for at, entry in enumerate(entries) if entry.basic]
        self.discrete = [at for at in self.basic if not isinstance(entries[at].piece, Power)]
        most = min(MAX_DISCRETE_PARENTS, MAX_PARENT_CELLS // n_rows)
        self.discrete_parents = [
            product
            for order in range(2, MAX_ORDER)
            if all(comb(len(self.discrete), k) <= most for k in (2, order))
            for product in combinations(self.discrete, order)
            if len(set(self.column[list(product)])) == order
        ]


class Proposer:
    """Proposes terms from one set of training rows, and counts by kind how many it examined."""

    def __init__(self, screen: Screen, rows: np.ndarray, y: np.ndarray) -> None:
        self.screen, self.rows = screen, rows
        self.examined: Counter[str] = Counter(main=len(screen.vocabulary.mains))
        self.mains = self._strongest(screen.vocabulary.mains, y, MAX_MAINS)
        self._plain = self._strongest(screen.plain, y, MAX_PLAIN_PARENTS)
        self._basic = self._strongest(screen.basic, y, MAX_PLAIN_PARENTS)

    def curves(self, residual: np.ndarray) -> list[Product]:
        """Squares, logarithms, hinges and steps."""
        self.examined |= Counter(self.screen.vocabulary.kind((at,)) for at in self.screen.curves)
        return self._best([()], self.screen.curves, residual, MAX_CURVES)

    def basic_products(self, residual: np.ndarray) -> list[Product]:
        """From all pairs, and all longer products of levels, whose parts may show no effect."""
        pairs = self._best(self._basic, [at for (at,) in self._basic], residual, MAX_BASIC)
        screen = self.screen
        return pairs + self._best(screen.discrete_parents, screen.discrete, residual, MAX_BASIC)

    def grown(self, selected: list[Product], residual: np.ndarray) -> list[Product]:
        """Any piece, times a plain column, a selected term or a selected term less one piece."""
        parents = [(), *self._plain]
        for product in selected:
            if len(product) < MAX_GROWN_ORDER:
                parents.append(product)
            if len(product) <= MAX_GROWN_ORDER:
                parents += combinations(product, len(product) - 1)
        return self._best(list(dict.fromkeys(parents)), self.screen.growing, residual, MAX_GROWN)

    def _strongest(self, pieces: list[int], y: np.ndarray, count: int) -> list[Product]:
        if len(pieces) <= count:
            return [(at,) for at in pieces]
        order = np.argsort(-self._scores([()], pieces, y)[0], kind="stable")
        return [(pieces[at],) for at in np.sort(order[:count])]

    def _scores(
        self, parents: Sequence[Product], pieces: list[int], residual: np.ndarray
    ) -> np.ndarray:
        """For each parent times each piece: its correlation with the residual, over its weight.

        Matrix products give every sum that this needs, so no candidate is ever built.
        """
        screen, vocabulary, n = self.screen, self.screen.vocabulary, len(self.rows)
        left = np.ones((len(parents), screen.values.shape[1]), np.float32)
        has_column = np.zeros((len(parents), screen.column.max() + 1), bool)
        for row, parent in enumerate(parents):
            for at in parent:
                left[row] *= screen.values[at]
                has_column[row, screen.column[at]] = True
        left, right = left.take(self.rows, axis=1), screen.values[pieces].take(self.rows, axis=1)
        residual = ((residual - residual.mean()) / (residual.std() or 1)).astype(np.float32)

        variance = left**2 @ (right**2).T / n - (left @ right.T / n) ** 2
        support = (left != 0).astype(np.float32) @ (right != 0).astype(np.float32).T
        usable = (variance > 1e-5) & (support >= LEAST_SUPPORT)
        usable &= ~has_column[:, screen.column[pieces]]
        orders = vocabulary.order_weights
        weights = np.outer(
            [vocabulary.weight(p) * orders[len(p) + 1] / orders[len(p)] for p in parents],
            np.take(vocabulary.piece_weights, pieces),
        )
        covariance = np.abs((left * residual) @ right.T)
        return usable * covariance / np.sqrt(np.maximum(variance, 1e-5)) / weights

    def _best(
        self, parents: Sequence[Product], pieces: list[int], residual: np.ndarray, count: int
    ) -> list[Product]:
        if not parents or not pieces:
            return []
        scores = self._scores(parents, pieces, residual)
        orders = np.array([len(parent) for parent in parents])
        usable = np.bincount(orders, np.count_nonzero(scores, axis=1))
        self.examined |= Counter({f"interaction{o}": int(n) for o, n in enumerate(usable) if o})

        # A parent keeps only its best knot in each family, or near copies would fill the list.
        starts = np.flatnonzero(np.diff(self.screen.family[pieces], prepend=-1))
        best = np.maximum.reduceat(scores, starts, axis=1)
        beaten = scores < np.repeat(best, np.diff(starts, append=len(pieces)), axis=1)
        scores[beaten & (orders > 0)[:, None]] = 0

        found = np.flatnonzero(scores)
        products: dict[Product, None] = {}
        for at in found[np.argsort(-scores.flat[found], kind="stable")]:
            parent, piece = parents[at // len(pieces)], pieces[at % len(pieces)]
            if parent or self.screen.vocabulary.entries[piece].alone:
                products[tuple(sorted((*parent, piece)))] = None
            if len(products) == count:
                break
        return list(products)
