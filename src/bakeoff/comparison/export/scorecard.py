"""The equation as a scorecard: whole points for bands of values, to add up by hand."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import log
from typing import Any, Self

import numpy as np

from bakeoff.comparison.export.bands import LevelSets, Ranges
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.options import Scaling
from bakeoff.srl.equation import Equation, group_name
from bakeoff.srl.terms.columns import Encoded, Factor
from bakeoff.srl.terms.expressions import (
    Call,
    Expression,
    Input,
    Missing,
    Node,
    Switch,
    blank_key,
    call,
    evaluate,
    nodes,
    substituted,
    with_parts,
)
from bakeoff.srl.terms.notation import Notation, in_full
from bakeoff.srl.terms.pieces.base import NumberPiece, Piece, Source, plain_name
from bakeoff.srl.terms.pieces.table import Table
from bakeoff.srl.terms.term import Term

WIDEST = 100  # about the points that the strongest predictor spans, where there are no odds
# By how many numbers a characteristic reads: the cuts to choose from, and the most bands of each.
CUTS = {1: 60, 2: 30, 3: 12}
BANDS = {1: 15, 2: 8, 3: 4}


@dataclass(frozen=True)
class Axis:
    """A column, or a quantity such as a ratio, with its bands."""

    name: str
    bands: Ranges | LevelSets
    has_blanks: bool = False  # whether a blank has a last band of its own
    typical: float = 0.0  # which fills a blank

    @property
    def size(self) -> int:
        return len(self.bands.labels(str)) + self.has_blanks

    @property
    def columns(self) -> list[str]:
        """The numeric columns that it is computed from."""
        return [node.column for node in nodes(self.bands.value) if isinstance(node, Input)]

    def position(self) -> Node:
        position = self.bands.position()
        if self.has_blanks:
            return call("if", Missing(self.name), self.size - 1, position)
        return position

    def labels(self, stored: StoredModel) -> list[str]:
        labels = self.bands.labels(partial(shown, stored, self.name))
        if self.has_blanks:
            labels.append("blank")
        elif self.name in stored.equation.columns:
            [typical] = evaluate(self.position(), stored.equation.typical_rows(1))
            labels[int(typical)] += "; blank"
        return labels


@dataclass(frozen=True)
class Characteristic:
    """The points of the terms that read the same axes. A product is a table with several axes."""

    axes: list[Axis]
    points: np.ndarray  # by line and by any class; a line has one band of each axis

    @property
    def name(self) -> str:
        return group_name(tuple(axis.name for axis in self.axes))

    def labels(self, stored: StoredModel) -> list[tuple[str, ...]]:
        return list(product(*(axis.labels(stored) for axis in self.axes)))

    def expressions(self) -> list[Expression]:
        """A row's points, by any class."""
        line = _line(self.axes)
        return [Switch(line, dict(enumerate(own)), 0) for own in self.points.T.tolist()]


@dataclass(frozen=True)
class Scorecard:
    """A linear predictor is about `zero` plus `worth` times a row's total points."""

    characteristics: list[Characteristic]
    start: np.ndarray  # the points that every row gets, by any class
    zero: float
    worth: float

    @classmethod
    def of(cls, equation: Equation, table: Encoded, scaling: Scaling) -> Self:
        """Choose the bands and their points so that they suit the rows of `table`."""
        if equation.link.name == "logit":
            worth = -log(2) / scaling.points_to_double
            zero = -log(scaling.base_odds) - scaling.base_score * worth
        else:
            effects = (group.linear_predictor(table) for group in equation.groups().values())
            worth = float(f"{max(map(np.ptp, effects)) / WIDEST:.1g}") or 1.0
            zero = 0.0
        members: dict[frozenset[Source], list[int]] = {}
        for position, term in enumerate(equation.terms):
            members.setdefault(frozenset(_sources(term)), []).append(position)
        found = [_characteristic(equation.take(own), table, worth) for own in members.values()]
        card = cls(found, np.zeros(1), zero, worth)
        unbounded = replace(equation, bounds=None).linear_predictor(table)
        start = np.mean(unbounded - card.linear_predictor(table), axis=1) / worth
        return replace(card, start=start.round())

    def linear_predictor(self, table: Encoded) -> np.ndarray:
        """By any class, and by row."""
        points = (each.points[_lines(each.axes, table)] for each in self.characteristics)
        return self.zero + self.worth * (self.start + sum(points)).T


def shown(stored: StoredModel, name: str, number: float) -> str:
    """Write a column's number as a reader would."""
    if name in stored.needed and stored.schema.is_date(name):
        return str(np.datetime64(round(number), "D"))
    return in_full(number)


def _sources(term: Term) -> list[Source]:
    """The columns that a term reads, but for those that it reads through a quantity."""
    found: list[Source] = []
    for piece in term.pieces:
        inner: Source = piece
        while isinstance(inner, NumberPiece):
            inner = inner.source
        if isinstance(inner, Piece) and len(inner.columns) > 1 and not isinstance(inner, Table):
            found.append(inner)
        else:
            found += piece.columns
    return list(dict.fromkeys(found))


def _characteristic(group: Equation, table: Encoded, worth: float) -> Characteristic:
    """Find the terms' points on a fine grid, and join its cells into few bands."""
    terms = [_spelled_out(term.expression) for term in group.terms]
    sources = _sources(group.terms[0])
    numbers = sum(not isinstance(group.columns.get(str(each)), Factor) for each in sources)
    fine = [_axis(each, group, terms, table, CUTS.get(numbers, 5)) for each in sources]
    grid = _grid(fine, table)
    values = np.column_stack([evaluate(_on_grid(fine, term), grid) for term in terms])
    points = values @ group.coefs_in_units.reshape(len(terms), -1) / worth
    rows = np.bincount(_lines(fine, table), minlength=len(points))
    # A cell with no row counts a little, so that every band has points.
    shares = np.broadcast_to((rows / rows.sum() + 1e-3 / len(rows))[:, None], points.shape)

    axes = []
    shape = [*(axis.size for axis in fine), -1]
    for at, axis in enumerate(fine):
        by_band = [
            np.moveaxis(each.reshape(shape), at, 0).reshape(axis.size, -1)
            for each in (points, shares)
        ]
        own_points, own_shares = (each[: axis.size - axis.has_blanks] for each in by_band)
        bands = axis.bands.merged(own_points, own_shares, BANDS.get(numbers, 3))
        axes.append(replace(axis, bands=bands))
    lines = evaluate(_on_grid(fine, _line(axes)), grid).astype(int)
    totals = np.bincount(lines, shares[:, 0])
    means = np.column_stack([np.bincount(lines, own) / totals for own in (shares * points).T])
    return Characteristic(axes, np.round(means - means.min(axis=0)).astype(int))


def _axis(source: Source, group: Equation, terms: list[Any], table: Encoded, cuts: int) -> Axis:
    parts = [node for term in terms for node in nodes(term)]
    if isinstance(source, Piece):
        name = Notation(plain_name, digits=6).text(source.expression)
        return Axis(name, Ranges.of(_spelled_out(source.expression), parts, table, cuts))
    column = group.columns[source]
    if isinstance(column, Factor):
        bands: Ranges | LevelSets = LevelSets.of(column)
    else:
        bands = Ranges.of(Input(source), parts, table, cuts)
    return Axis(source, bands, Missing(source) in parts, column.typical)


def _grid(axes: list[Axis], table: Encoded) -> Encoded:
    """A row for each line, in which each axis is a column."""
    places = np.indices([axis.size for axis in axes]).reshape(len(axes), -1)
    grid: Encoded = {}
    for axis, own in zip(axes, places, strict=True):
        examples = axis.bands.examples(table)
        grid[axis.name] = np.array([*examples, axis.typical], float)[own]
        grid[blank_key(axis.name)] = 1.0 * (own == len(examples))
    return grid


def _on_grid(axes: list[Axis], expression: Expression) -> Expression:
    """The expression, with each quantity read as a column of the grid."""
    for axis in axes:
        if isinstance(expression, Call) and expression == axis.bands.value:
            return Input(axis.name)
    return with_parts(expression, partial(_on_grid, axes))


def _spelled_out(expression: Expression) -> Any:
    return substituted(expression, lambda leaf: leaf)


def _line(axes: list[Axis]) -> Node:
    """The expression of a row's line in a characteristic, counted from 0."""
    line = axes[0].position()
    for axis in axes[1:]:
        line = line * axis.size + axis.position()
    return line


def _lines(axes: list[Axis], table: Encoded) -> np.ndarray:
    return evaluate(_line(axes), table).astype(int)
