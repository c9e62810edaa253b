"""Every piece that a term may use, and how skeptical to be of each product of them.

The vocabulary is learned from the predictors alone, never from the outcome.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from math import comb, log

import numpy as np

from bakeoff.srl.plus import knots, offers
from bakeoff.srl.plus.offers import Offer
from bakeoff.srl.plus.rules import MAX_SIGNS, Rules
from bakeoff.srl.terms.columns import Column, Encoded, Factor, Numeric
from bakeoff.srl.terms.encoding import observed
from bakeoff.srl.terms.expressions import blank_key, evaluate
from bakeoff.srl.terms.pieces.levels import Level, LevelSign
from bakeoff.srl.terms.pieces.numbers import Blank, Hinge, Ramp, StepSign
from bakeoff.srl.terms.term import Term

Product = tuple[int, ...]  # a term, as the rising positions of its pieces in the vocabulary

BINS = 64  # the last is for blanks
ROWS_FOR_GRID = (0, 300, 1000)  # finer grids of knots need more rows
WIDE_TABLE = 100  # with more columns than this, only the coarsest grid is used


@dataclass(frozen=True)
class Span:
    """Where one column's offers are."""

    start: int  # the position of its first offer in the vocabulary
    coarse: int  # how many of its offers are coarse; these come first
    count: int


def _shapes(found: list[Offer], bins: Encoded, name: str) -> np.ndarray:
    """Offers by bins. Most offers are ramps, so those that go one way are computed as one."""
    shapes = np.zeros((len(found), BINS), np.float32)
    held = {bounds: bins[name].clip(*bounds) for bounds in {o.bounds for o in found} if bounds}
    ramps: dict[bool, dict[int, tuple[float, float, float]]] = {}
    for at, (piece, _, _, bounds, *_) in enumerate(found):
        if type(piece) is Ramp:
            ramps.setdefault(piece.rising, {})[at] = piece.low, piece.high, piece.sd
        else:
            shapes[at] = piece.evaluate({name: held[bounds]} if bounds else bins)
    for rising, own in ramps.items():
        together = Ramp(name, rising, *np.array(list(own.values())).T[..., None])
        shapes[list(own)] = evaluate(together.expression, bins) / together.sd
    return shapes


class Vocabulary:
    def __init__(self, columns: list[Column], table: Encoded, n_rows: int, rules: Rules) -> None:
        # Each round of each fold asks these about much the same products.
        for name in ("product", "is_plain", "has_cliff", "cost", "term", "bends", "reading_order"):
            setattr(self, name, cache(getattr(self, name)))
        self.rules = rules
        self.columns = columns
        self.offers: list[Offer] = []
        self.spans: list[Span] = []
        # Each column is cut at its knots, so that one histogram scores all its pieces.
        self.codes = np.zeros((len(columns), n_rows), np.uint8)
        shapes = [np.zeros((0, BINS), np.float32)]
        shapes += [self._add(column, table) for column in columns]
        self.shapes = np.concatenate(shapes)  # offers by bins
        self.column_of = [j for j, span in enumerate(self.spans) for _ in range(span.count)]
        self.costs = 2 * np.log([offer.rivals for offer in self.offers])
        self._order_costs = [2 * log(max(comb(len(columns), k), 1)) for k in range(MAX_SIGNS + 1)]

        positions = np.arange(len(self.offers))
        mirrors = np.array([offer.mirror for offer in self.offers], bool)
        self._alone = np.maximum.accumulate(np.where(mirrors, 0, positions)).tolist()
        self.mains = [at for at in self.of_kind("main", "log", "root") if not mirrors[at]]
        # Lines that follow a trend. The next offer is the same line, held.
        self.trends = {
            at
            for at in self.mains
            if at == self.spans[self.column_of[at]].start
            and at + 1 < len(self.offers)
            and self.offers[at].piece == self.offers[at + 1].piece
        }
        # Those that run on where their column's other pieces are held.
        self.tails = {at for at in self.trends if not self.offers[at + 1].mirror}
        self.signs = {
            at for at, o in enumerate(self.offers) if type(o.piece) in (LevelSign, StepSign)
        }
        self.lookups, self.sets = self.of_kind("lookup"), self.of_kind("levels")
        self.always: list[Product] = [(at,) for name in rules.always for at in self._required(name)]

    def _add(self, column: Column, table: Encoded) -> np.ndarray:
        """Take in a column's offers and codes, and return the offers' shapes."""
        if isinstance(column, Factor):
            found, codes, middles = self._of_factor(column, table[column.name])
        else:
            found, codes, middles = self._of_number(column, table)
        bins: Encoded = {column.name: middles}
        if column.has_blanks:
            found.append(Offer(Blank(column.name), "main", 1))
            codes = np.where(table[blank_key(column.name)], BINS - 1, codes)
            middles[-1], bins[blank_key(column.name)] = column.typical, np.eye(BINS)[-1]
        found = sorted(filter(self.rules.allow, found), key=lambda offer: not offer.coarse)
        self.codes[len(self.spans)] = codes
        self.spans.append(Span(len(self.offers), sum(offer.coarse for offer in found), len(found)))
        self.offers += found
        return _shapes(found, bins, column.name)

    def _of_factor(
        self, column: Factor, cells: np.ndarray
    ) -> tuple[list[Offer], np.ndarray, np.ndarray]:
        many = len(column.levels) > offers.FEW_LEVELS
        binned = offers.single_levels(column, cells) if many else list(range(len(column.labels)))
        bin_of = np.full(len(column.levels) + 1, len(binned))
        bin_of[binned] = range(len(binned))
        middles = np.full(BINS, -1.0)  # no level: the bin of the rest
        middles[: len(binned)] = binned
        found = list(offers.of_factor(column, cells, column.name in self.rules.always))
        return found, bin_of[cells.astype(int)], middles

    def _of_number(
        self, column: Numeric, table: Encoded
    ) -> tuple[list[Offer], np.ndarray, np.ndarray]:
        cells, ordered = table[column.name], np.sort(observed(table, column.name))
        grids = sum(len(ordered) >= rows for rows in ROWS_FOR_GRID)
        cuts = knots.knots(ordered, 1 if len(self.columns) > WIDE_TABLE else grids)
        codes = np.searchsorted(list(cuts), cells)
        # Measured from a member of the bin, so that a bin of one value has exactly that value.
        member = np.full(BINS, column.typical)
        member[codes] = cells
        counts = np.maximum(np.bincount(codes, minlength=BINS), 1)
        middles = member + np.bincount(codes, cells - member[codes], BINS) / counts
        if ((ordered == ordered[0]) | (ordered == ordered[-1])).all():
            return list(offers.two_valued(column, ordered[0], ordered[-1])), codes, middles
        return list(offers.many_valued(column, ordered, cuts)), codes, middles

    def _required(self, name: str) -> list[int]:
        """A number's straight line, or each level of a factor but one."""
        column, span = next(
            p for p in zip(self.columns, self.spans, strict=True) if p[0].name == name
        )
        if isinstance(column, Numeric) or len(column.labels) == 2:
            return [span.start]
        levels = {Level.of(column, at) for at in range(1, len(column.labels))}
        return [at for at in self.mains if self.offers[at].piece in levels]

    def of_kind(self, *kinds: str) -> list[int]:
        return [at for at, offer in enumerate(self.offers) if offer.kind in kinds]

    def product(self, pieces: tuple[int, ...]) -> Product:
        """The one spelling of a product."""
        product = tuple(sorted(pieces))
        if len(product) == 1:
            return (self._alone[product[0]],)
        if not self.signs.issuperset(product):  # a sign reads well only beside other signs
            product = tuple(self._alone[at] if at in self.signs else at for at in product)
        return tuple(map(self.as_part, product))

    def as_part(self, at: int) -> int:
        """A trend or a square stands alone. In a product, the held line takes its place."""
        if at in self.trends or self.offers[at].kind == "power2":
            return self.spans[self.column_of[at]].start + 1
        return at

    def is_plain(self, product: Product) -> bool:
        """Whether it is a straight line, a level, a blank or a lookup table, on its own."""
        return len(product) == 1 and self.offers[product[0]].kind in ("main", "lookup")

    def has_cliff(self, product: Product) -> bool:
        own = (self.offers[at] for at in product)
        return any(offer.kind == "step" and offer.rivals >= offers.RIVALS["step"] for offer in own)

    def bends(self, product: Product) -> tuple[float, ...]:
        """The knots of a hinge or a ramp on its own, in sds."""
        match [self.offers[at].piece for at in product]:
            case [Hinge(knot=knot, sd=sd)]:
                return (knot / sd,)
            case [Ramp(low=low, high=high, sd=sd)]:
                return low / sd, high / sd
        return ()

    def cost(self, product: Product, more_pieces: int = 0) -> float:
        """Twice the log of the number of its rivals: the chi-square that luck gives the best."""
        choices = self._order_costs[len(product) + more_pieces]
        return choices + sum(self.costs[at] for at in product)

    def sign(self, product: Product) -> int | None:
        return self.rules.sign([self.offers[at] for at in product]) if self.rules.monotone else 0

    def term(self, product: Product) -> Term:
        own = [self.offers[at] for at in product]
        kind = f"interaction{len(own) - 1}" if len(own) > 1 else own[0].kind
        return Term(kind, tuple(o.piece.held(*o.bounds) if o.bounds else o.piece for o in own))

    def reading_order(self, product: Product) -> list[tuple[int, bool, float, int]]:
        """A key that sorts a column's pieces: those with no knot, then by knot, then its blank."""
        keys = []
        for at in product:
            piece = self.offers[at].piece
            knot = getattr(piece, "knot", getattr(piece, "low", -np.inf))
            keys.append((self.column_of[at], isinstance(piece, Blank), knot, at))
        return keys

    def counts(self) -> dict[str, int]:
        """By kind, the terms of one piece; and by order, the choices of columns for a product."""
        counts = Counter(offer.kind for offer in self.offers if not offer.mirror)
        for order in range(2, self.rules.max_pieces + 1):
            counts[f"interaction{order - 1}"] = comb(len(self.columns), order)
        return dict(+counts)
