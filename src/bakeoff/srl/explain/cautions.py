"""The parts of an equation that a reader should question: its reversals, cliffs and caps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import inf, isfinite, prod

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
from bakeoff.srl.terms.pieces.operation import Operation
from bakeoff.srl.terms.rounding import round_quantiles
from bakeoff.srl.terms.term import Term

LEAST_REVERSAL = 0.01  # of the curve's range
SHARES = np.linspace(0, 1, 26)
AXIS = "axis"


class Inspector:
    """Finds cautions, and counts the training rows that they rest on. An axis is a `Source`."""

    def __init__(self, equation: Equation, table: Encoded, events: np.ndarray | None) -> None:
        self.table = table
        self.events = events
        self.encoder = equation.encoder
        self.line = cache(lambda term: term_lines(replace(equation, terms=(term,)))[0])
        self.mean = cache(lambda piece: piece.evaluate(table).mean())
        self.on_axis = cache(_on_axis)
        self.values = cache(self._values)
        self.grid = cache(self._grid)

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

    def _grid(self, axis: Source) -> list[float]:
        """Round numbers from an axis's lowest value to its highest."""
        column = self.encoder.by_name[axis] if isinstance(axis, str) else None
        if isinstance(column, Numeric):
            return [column.low, *column.quantiles, column.high]
        return round_quantiles(self.values(axis)[0], SHARES)

    def _is_line(self, piece: Piece, axis: Source) -> bool:
        """Whether a piece is straight along the whole axis."""
        if not (isinstance(piece, Power) and piece.degree == 1):
            return False
        low, high = _limits(piece) or (-inf, inf)
        return low <= self.grid(axis)[0] and self.grid(axis)[-1] <= high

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
        if all(self._is_line(piece, axis) for _, piece, _ in parts):
            return []
        terms = [term for term, _, _ in parts]
        pieces = [self.on_axis(piece) for _, piece, _ in parts]
        grid = self.grid(axis)
        knots = [knot for piece in pieces for knot in (*piece.knots(AXIS), *_limits(piece))]
        edges = sorted({*grid, *(knot for knot in knots if grid[0] < knot < grid[-1])})
        points: Encoded = dict.fromkeys((AXIS, source_name(axis)), np.array(edges))
        heights = []
        for (term, piece, coef), along in zip(parts, pieces, strict=True):
            rest = prod(self.mean(other) for other in term.pieces if other is not piece)
            heights.append(np.outer(coef * rest, along.evaluate(points)))
        scores = np.sum(heights, axis=0)
        by_term = np.array(heights)[:, np.ptp(scores, axis=1).argmax()]
        edges = [-inf, *edges[1:-1], inf]
        found = [
            *self._reversals(axis, terms, by_term, edges),
            *self._caps(axis, pieces, by_term, edges),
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
        self, axis: Source, pieces: list[Piece], heights: np.ndarray, edges: list[float]
    ) -> Iterator[Caution]:
        """The ends of an axis along which the curve is level, or at which a term is clipped."""
        moves = np.diff(heights) != 0
        ends = _level_ends(moves.any(axis=0), edges)
        for piece, its_moves in zip(pieces, moves, strict=True):
            ends += [each for each in _level_ends(its_moves, edges) if {*each} & {*_limits(piece)}]
        for start, end in sorted(set(ends)):
            plain = self._plain(axis)
            ranges = dict.fromkeys(each for each in map(_limits, pieces) if {start, end} & {*each})
            clips = " and ".join(f"`{self._plain(Clipped(axis, *each))}`" for each in ranges)
            edit = f"Replace {clips} by `{plain}` in each line." if clips else f"Add `{plain}`."
            yield self._caution("cap", axis, start, end, edit, "right" if end == inf else "left")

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


def _level_ends(moves: np.ndarray, edges: list[float]) -> list[tuple[float, float]]:
    """The stretches before the first move between two edges, and after the last."""
    if not moves.any():
        return []
    ends = [(-inf, edges[moves.argmax()]), (edges[-1 - moves[::-1].argmax()], inf)]
    return [(start, end) for start, end in ends if start < end]


def _counted(
    kind: str,
    name: str,
    ends: tuple[float, float],
    inside: np.ndarray,
    events: np.ndarray | None,
    edit: str,
) -> Caution:
    start, end = (float(each) if isfinite(each) else None for each in ends)
    count = None if events is None else int(events @ inside)
    return Caution(kind, name, start, end, int(np.count_nonzero(inside)), count, edit)


def _axis(piece: Piece, encoder: Encoder) -> Source | None:
    """The column or the quantity that a piece is a function of, unless it has two values only."""
    source: Source = piece.columns[0]
    if isinstance(piece, NumberPiece):
        source = piece.source.source if isinstance(piece.source, Clipped) else piece.source
    elif not isinstance(piece, Operation) or len(piece.columns) > 1:
        return None
    if not isinstance(source, str):
        return source
    column = encoder.by_name[source]
    return source if isinstance(column, Numeric) and not column.is_two_valued else None


def _on_axis(piece: Piece) -> Piece:
    """The same function of a column that is named AXIS."""
    if not isinstance(piece, NumberPiece):
        return piece
    source = replace(piece.source, source=AXIS) if isinstance(piece.source, Clipped) else AXIS
    return replace(piece, source=source)


def _limits(piece: Piece) -> tuple[float, ...]:
    source = piece.source if isinstance(piece, NumberPiece) else None
    return (source.low, source.high) if isinstance(source, Clipped) else ()
