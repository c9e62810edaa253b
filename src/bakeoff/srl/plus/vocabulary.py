"""Every piece that a term may use, and how sceptical to be of each product of them.

The vocabulary is learned from the predictors alone, so the folds share it.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from math import comb

from bakeoff.srl.plus import candidates
from bakeoff.srl.plus.constraints import Constraints
from bakeoff.srl.plus.products import Candidate, Product, Variable
from bakeoff.srl.plus.quantities import Quantities
from bakeoff.srl.terms.columns import Column, Encoded, Factor
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.term import Term

WIDE_TABLE = 100  # with more columns than this, only the coarsest grid of knots is used


class Vocabulary:
    """The variables of one table, and the products that searches have asked for."""

    def __init__(self, columns: list[Column], table: Encoded, constraints: Constraints) -> None:
        self.columns = columns
        self.encoder = Encoder(sorted(columns, key=lambda column: column.name))
        self.table = table
        self.constraints = constraints
        max_grids = 1 if len(columns) > WIDE_TABLE else 3
        self.variables = [
            candidates.of_factor(column, position, table, constraints)
            if isinstance(column, Factor)
            else candidates.of_number(column, position, table, constraints, max_grids)
            for position, column in enumerate(columns)
        ]
        self.quantities = Quantities(self.variables, table, constraints)
        self._products: dict[tuple[Candidate, ...], Product] = {}
        by_name = {c.name: variable for c, variable in zip(columns, self.variables, strict=True)}
        self.always = [p for name in constraints.always for p in self._required(by_name[name])]
        self.always += map(self._given, constraints.given)

    def _given(self, term: Term) -> Product:
        """A term of the user's. Its variable has no candidates, so the search leaves it alone."""
        positions = tuple(j for j, c in enumerate(self.columns) if c.name in term.columns)
        variable = replace(self.variables[positions[0]], n_coarse=0, line=None, trend=None)
        parts = tuple(Candidate(piece, term.kind) for piece in term.pieces)
        for part in parts:
            part.variable = variable
        sign = self._sign(parts)
        if sign is None:
            raise ValueError(f"always has {term.name}, which could turn against monotone.")
        return Product(parts, term.kind, frozenset(positions), 0.0, sign)

    def _required(self, variable: Variable) -> list[Product]:
        """A number's straight line, or each level of a factor but the first."""
        mains = self.mains(variable)
        if isinstance(variable.source, Factor) and len(variable.source.labels) > 2:
            is_ladder = variable.source.name in self.constraints.monotone
            return mains[0 if is_ladder else 1 :][: len(variable.source.labels) - 1]
        return mains[:1]

    def mains(self, variable: Variable) -> list[Product]:
        """A variable's lines, levels, blank, logarithm and root."""
        return [
            self.product((candidate,))
            for candidate in variable.candidates[: variable.n_coarse]
            if candidate.kind in ("main", "log", "root") and candidate.same_as is None
        ]

    def product(self, parts: tuple[Candidate, ...]) -> Product:
        """The one product that stands for some pieces of different columns."""
        found = self._products.get(parts)
        if found is None:
            spelling = _one_spelling(parts)
            found = self._products.get(spelling) or self._new_product(spelling)
            found = self._products.setdefault(spelling, found)  # another thread may have been first
            self._products[parts] = found
        return found

    def _new_product(self, parts: tuple[Candidate, ...]) -> Product:
        source = parts[0].variable.source
        if len(parts) > 1:
            kind = f"interaction{len(parts) - 1}"
        else:
            kind = parts[0].kind if isinstance(source, Column) else source.kind
        positions = frozenset(at for part in parts for at in part.variable.positions)
        return Product(parts, kind, positions, self.cost(parts), self._sign(parts))

    def cost(self, parts: tuple[Candidate, ...], further: int = 0) -> float:
        """The cost of choosing some pieces, and of the columns of so many `further` ones."""
        choices = max(comb(len(self.columns), len(parts) + further), 1)
        return candidates.cost_of(choices) + sum(part.cost + part.variable.cost for part in parts)

    def _sign(self, parts: Iterable[Candidate]) -> int | None:
        """The sign that a product's coefficient must have: 0 for any, None if neither will do.

        A product moves one way in a column if its piece does, and no other piece is ever negative.
        """
        signs: set[int | None] = set()
        for part in parts if self.constraints.monotone else ():
            wanted = self.constraints.signs(part.piece) - {0}
            others = [other for other in parts if other is not part]
            if wanted and not all(o.never_negative or o.piece.never_negative for o in others):
                return None
            signs |= wanted
        return None if len(signs) > 1 else next(iter(signs), 0)

    def counts(self) -> dict[str, int]:
        """By kind, the terms of one piece, and the choices of columns for any other term."""
        counts = Counter(
            candidate.kind
            for variable in self.variables
            for candidate in variable.candidates
            if candidate.same_as is None
        )
        counts += self.quantities.counts()
        factors = [column for column in self.columns if isinstance(column, Factor)]
        n_numbers = sum(variable.line is not None for variable in self.variables)
        counts["lookup"] = sum(len(factor.levels) > candidates.FEW_LEVELS for factor in factors)
        counts["table"] = n_numbers
        if self.constraints.max_columns > 1:
            counts["table"] += comb(len(self.columns), 2)
            counts["slopes"] = n_numbers * sum(len(factor.levels) > 2 for factor in factors)
        for order in range(2, self.constraints.max_columns + 1):
            counts[f"interaction{order - 1}"] = comb(len(self.columns), order)
        return dict(+counts)


def as_part(candidate: Candidate) -> Candidate:
    """A trend or a square stands alone. In a product, the clipped line takes its place."""
    variable = candidate.variable
    if variable.line and (candidate is variable.trend or candidate.kind == "power2"):
        return variable.line
    return candidate


def _one_spelling(parts: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    if len(parts) == 1:
        return _one_spelling((parts[0].same_as,)) if parts[0].same_as else parts
    if not all(part is part.variable.sign for part in parts):  # a sign reads well only beside signs
        parts = tuple((p.same_as or p) if p is p.variable.sign else p for p in parts)
    return tuple(sorted(map(as_part, parts), key=lambda part: part.variable.positions))
