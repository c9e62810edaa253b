"""The parts of an equation that a reader should question: its reversals, cliffs and caps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np

from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.shapes import stretches
from bakeoff.srl.explain.terms_file import term_lines
from bakeoff.srl.inference.records import Caution
from bakeoff.srl.terms.columns import Encoded, Numeric
from bakeoff.srl.terms.encoding import Encoder, observed
from bakeoff.srl.terms.pieces.base import Clipped, NumberPiece, Piece, Source, source_name
from bakeoff.srl.terms.pieces.cycle import Cycle
from bakeoff.srl.terms.pieces.numbers import Code, Power, Step, StepSign
from bakeoff.srl.terms.rounding import round_quantiles
from bakeoff.srl.terms.term import Term

LEAST_REVERSAL = 0.01  # of the curve's range
SHARES = np.linspace(0, 1, 41)
AXIS = "axis"


class Inspector:
    """Finds cautions, and counts the training rows that they rest on. An axis is a `Source`."""

    def __init__(self, equation: Equation, table: Encoded, events: np.ndarray | None) -> None:
        self.table = table
        self.events = events
        self.encoder = equation.encoder
        self.line = cache(lambda term: term_lines(replace(equation, terms=(term,)))[0])
        self.mean = cache(lambda piece: piece.evaluate(table).mean())
        self.values = cache(self._values)
        self.grid = cache(lambda axis: round_quantiles(self.values(axis)[0], SHARES))

    def cautions(self, equation: Equation) -> tuple[Caution, ...]:
        coefs = equation.coefs
        if coefs.ndim > 1:
            coefs = coefs - coefs.mean(axis=1, keepdims=True)
        found: list[Caution] = []
        curves: dict[Source, list[tuple[Term, Piece, np.ndarray]]] = {}
        for term, coef in zip(equation.terms, coefs, strict=True):
            for piece in term.pieces:
                found += self._cliffs(term, piece)
                axis = _axis(piece, self.encoder)
                if axis is not None and not isinstance(piece, Step | StepSign | Code | Cycle):
                    curves.setdefault(axis, []).append((term, piece, np.atleast_1d(coef)))
        for axis, parts in curves.items():
            found += self._along(axis, parts)
        return (*found, *self._bounds(equation))

    def _values(self, axis: Source) -> tuple[np.ndarray, np.ndarray | None]:
        """An axis's values and the events, in the rows that have a value."""
        if not isinstance(axis, str):
            return axis.evaluate(self.table), self.events
        events = self.events
        if events is not None:
            events = observed(self.table | {axis: events}, axis)
        return observed(self.table, axis), events

    def _caution(
        self, kind: str, axis: Source, start: float, end: float, edit: str, side: str = "right"
    ) -> Caution:
        """Of the rows above `start` and up to `end`, or on the "left" from `start` to below it."""
        values, events = self.values(axis)
        if side == "right":
            inside = (start < values) & (values <= end)
        else:
            inside = (start <= values) & (values < end)
        return _counted(kind, source_name(axis), (start, end), inside, events, edit)

    def _cliffs(self, term: Term, piece: Piece) -> Iterator[Caution]:
        """Each jump rests on the smaller of the two bands beside it."""
        jumps: dict[Source, Sequence[float]] = {}
        axis = _axis(piece, self.encoder)
        if isinstance(piece, Step) and axis is not None:
            jumps[axis] = [piece.knot]
        elif piece.kind == "table":
            jumps = {name: piece.knots(name) for name in piece.columns}
        side = "left" if isinstance(piece, Step) and piece.label in (">=", "<") else "right"
        for axis, knots in jumps.items():
            edges = [-inf, *knots, inf]
            for at in range(len(knots)):
                edit = f"Replace {self._lines([term])} by `{self._plain(axis)}`, or delete it."
                bands = (edges[at : at + 2], edges[at + 1 : at + 3])
                sides = [self._caution("cliff", axis, a, b, edit, side) for a, b in bands]
                yield min(sides, key=lambda caution: caution.rows)

    def _along(self, axis: Source, parts: list[tuple[Term, Piece, np.ndarray]]) -> list[Caution]:
        """The reversals and caps of the terms along an axis, their other pieces at the mean."""
        terms = [term for term, _, _ in parts]
        pieces = [_on_axis(piece) for _, piece, _ in parts]
        if all(piece.source == AXIS and _is_line(piece) for piece in pieces):
            return []
        grid = self.grid(axis)
        knots = [knot for piece in pieces for knot in (*piece.knots(AXIS), *_limits(piece))]
        grid = np.unique([*grid, *(knot for knot in knots if grid[0] < knot < grid[-1])])
        heights = []
        for (term, piece, coef), along in zip(parts, pieces, strict=True):
            rest = np.prod([self.mean(other) for other in term.pieces if other is not piece])
            heights.append(np.outer(coef * rest, along.evaluate({AXIS: grid})))
        scores = np.sum(heights, axis=0)
        by_term = np.array(heights)[:, np.ptp(scores, axis=1).argmax()]
        edges = [-inf, *grid[1:-1].tolist(), inf]
        found = [
            *self._reversals(axis, terms, by_term, edges),
            *self._caps(axis, list(zip(terms, pieces, strict=True)), by_term, edges),
        ]
        return [caution for caution in found if caution.rows]

    def _reversals(
        self, axis: Source, terms: list[Term], heights: np.ndarray, edges: list[float]
    ) -> Iterator[Caution]:
        """The stretches that run against the direction which most rows follow."""
        runs = stretches(heights.sum(axis=0), LEAST_REVERSAL)
        if len(runs) < 2:
            return
        counted = [self._caution("reversal", axis, edges[a], edges[b], "") for a, b, _ in runs]
        usual = np.sign(sum(c.rows * run.sign for c, run in zip(counted, runs, strict=True)) + 0.5)
        for caution, (start, stop, sign) in zip(counted, runs, strict=True):
            if sign != usual:
                pushes = sign * (heights[:, stop] - heights[:, start])
                causes = [term for term, push in zip(terms, pushes, strict=True) if push > 0]
                edit = f"Delete {self._lines(causes)}."
                if len(causes) == len(terms):
                    edit = f"Replace {self._lines(causes)} by `{self._plain(axis)}`."
                yield replace(caution, edit=edit)

    def _caps(
        self,
        axis: Source,
        parts: list[tuple[Term, NumberPiece]],
        heights: np.ndarray,
        edges: list[float],
    ) -> Iterator[Caution]:
        """The ends of an axis along which no term moves."""
        moving = np.flatnonzero(np.diff(heights).any(axis=0))
        if not len(moving):
            return
        low, high = edges[moving[0]], edges[moving[-1] + 1]
        plain = self._plain(axis)
        for knot, start, end, side in ((low, -inf, low, "left"), (high, high, inf, "right")):
            if np.isfinite(knot):
                clipped = [term for term, piece in parts if knot in _limits(piece)]
                edit = f"Add the line `{plain}`."
                if clipped:
                    edit = f"Write `{plain}` for its `clip(...)` in {self._lines(clipped)}."
                yield self._caution("cap", axis, start, end, edit, side)

    def _bounds(self, equation: Equation) -> Iterator[Caution]:
        """The floor and the ceiling of the whole sum."""
        low, high = equation.bounds or (None, None)
        edit = "Any terms.txt is fitted without it."
        for bound, sign in ((low, -1), (high, 1)):
            if bound is not None:
                inside = sign * equation.linear_predictor(self.table) >= sign * bound
                limit = float(f"{equation.link.mean(np.array(bound)):.4g}")
                ends = (-inf, limit) if sign < 0 else (limit, inf)
                yield _counted("cap", "(prediction)", ends, inside, self.events, edit)

    def _lines(self, terms: list[Term]) -> str:
        lines = [self.line(term) for term in dict.fromkeys(terms)]
        return " and ".join(f"`{line if len(line) < 80 else line[:60] + '...'}`" for line in lines)

    def _plain(self, axis: Source) -> str:
        return self.line(Term("main", (Power(axis, 0.0),)))


def _counted(
    kind: str,
    name: str,
    ends: tuple[float, float],
    inside: np.ndarray,
    events: np.ndarray | None,
    edit: str,
) -> Caution:
    start, end = (float(each) if np.isfinite(each) else None for each in ends)
    count = None if events is None else int(events @ inside)
    return Caution(kind, name, start, end, int(np.count_nonzero(inside)), count, edit)


def _axis(piece: Piece, encoder: Encoder) -> Source | None:
    """The column or the quantity that a piece is a function of, unless it has two values only."""
    if not isinstance(piece, NumberPiece):
        return None
    source = piece.source.source if isinstance(piece.source, Clipped) else piece.source
    column = encoder.by_name[source] if isinstance(source, str) else None
    return None if isinstance(column, Numeric) and column.is_two_valued else source


def _on_axis(piece: Piece) -> NumberPiece:
    """The same function of a column that is named AXIS."""
    assert isinstance(piece, NumberPiece)
    if isinstance(piece.source, Clipped):
        return replace(piece, source=replace(piece.source, source=AXIS))
    return replace(piece, source=AXIS)


def _limits(piece: NumberPiece) -> tuple[float, ...]:
    return (piece.source.low, piece.source.high) if isinstance(piece.source, Clipped) else ()


def _is_line(piece: Piece) -> bool:
    return isinstance(piece, Power) and piece.degree == 1
