"""The one Equation: enough to predict, explain and export, with NumPy and pandas alone."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from bakeoff.srl.baseline import Baseline
from bakeoff.srl.inference.records import Caution, Uncertainty
from bakeoff.srl.terms.columns import Column, Encoded
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.expressions import Defined, evaluate, nodes
from bakeoff.srl.terms.links import Link
from bakeoff.srl.terms.pieces.base import Clipped
from bakeoff.srl.terms.term import Term

INTERCEPT = "(intercept)"
BOUNDS = "(bounds)"


def group_name(columns: tuple[str, ...]) -> str:
    """The name of the terms that read these columns."""
    return " × ".join(columns)


@dataclass(frozen=True, eq=False)
class Equation:
    """An intercept plus a sum of terms, and the link from that sum to a prediction.

    A fitted estimator has one as `equation_`. Its methods take a data frame, or the table that
    `encode` makes of one. With more than two classes, results have a first axis for the classes.

    Attributes
    ----------
    encoder : Encoder
        The columns: their levels and ranges, and the values that fill their blanks.
    link : Link
    terms : tuple of Term
        In a fitted model they are grouped by predictor, the most important first.
    coefs : ndarray of shape (terms,) or (terms, classes)
        Of the standardised terms. `coefs_in_units` has those of the printed equation.
    intercept : float or ndarray of shape (classes,)
    classes : tuple
        A classifier's labels. With two, the equation gives the log odds of the second.
    bounds : (low, high) or None
        The linear predictor is clipped to these. Either may be None.
    baseline : Baseline or None
        A survival model's cumulative hazard.
    rows, importance : ndarray of shape (terms,) or None
        The training rows that each term rests on, and the standard deviation of what its group of
        terms adds to the linear predictor.
    forced : frozenset of Term
        The terms that the user asked for, and no search chose.
    redundant : frozenset of Term
        Terms that are collinear with the others, as a factor's last level is. Only a penalty can
        give them coefficients.
    uncertainty : Uncertainty or None
        What its confidence intervals are made from. A model of an earlier release has none.
    cautions : tuple of Caution
        Its reversals, cliffs and caps.

    Examples
    --------
    >>> equation = model.equation_
    >>> [term.name for term in equation.terms]
    ['bmi', 's5', 'bp']
    >>> equation.predict(X).shape
    (442,)
    """

    encoder: Encoder
    link: Link
    terms: tuple[Term, ...]
    coefs: np.ndarray
    intercept: Any
    classes: tuple[Any, ...] = ()
    bounds: tuple[float | None, float | None] | None = None
    baseline: Baseline | None = None
    rows: np.ndarray | None = None
    importance: np.ndarray | None = None
    forced: frozenset[Term] = frozenset()
    redundant: frozenset[Term] = frozenset()
    uncertainty: Uncertainty | None = None
    cautions: tuple[Caution, ...] = ()

    @property
    def columns(self) -> dict[str, Column]:
        """The columns that the terms read, by name. No other changes a prediction."""
        known = self.encoder.by_name
        return {name: known[name] for term in self.terms for name in term.columns}

    @property
    def coefs_in_units(self) -> np.ndarray:
        """What multiplies each term's `expression`."""
        return (self.coefs.T / [term.unit for term in self.terms]).T

    @property
    def fitted_numbers(self) -> int:
        """The count of coefficients, knots and tables' entries, without the intercept."""
        pieces = (piece for term in self.terms for piece in term.pieces)
        return self.coefs.size + sum(piece.fitted_numbers for piece in pieces)

    def encode(self, frame: pd.DataFrame) -> Encoded:
        """The columns that the terms read, with blanks filled and levels as positions."""
        encoder = self.encoder.only(self.columns)
        encoder.check_names(frame)
        return encoder.encode(frame)

    def typical_rows(self, n_rows: int) -> Encoded:
        """An encoded table with no blank, and every column at its median or commonest level."""
        return self.encoder.typical_rows(n_rows)

    def linear_predictor(self, table: Encoded, n_rows: int | None = None) -> np.ndarray:
        """The sum in each row, within `bounds`. A table with no column needs `n_rows`."""
        return self._bounded(self._sum(table, n_rows))

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """Each row's mean, rate, probability or relative hazard, as the link says."""
        return self.link.mean(self.linear_predictor(self.encode(frame), len(frame)))

    def capped(self, table: Encoded, n_rows: int | None = None) -> np.ndarray:
        """Whether `bounds` changed each row's linear predictor."""
        total = self._sum(table, n_rows)
        return np.logical_or.reduce(np.atleast_2d(self._bounded(total) != total))

    def clipped_to(self, table: Encoded) -> dict[str, np.ndarray]:
        """For each column or quantity with a range, the value to which a term clipped each row.

        It is NaN in the rows that are within every term's range.
        """
        found = (node for term in self.terms for node in nodes(term.expression))
        quantities = dict.fromkeys(node.piece for node in found if isinstance(node, Defined))
        clips = [piece for piece in quantities if isinstance(piece, Clipped)]
        limits: dict[str, np.ndarray] = {}
        for clip in sorted(clips, key=lambda clip: clip.low - clip.high):  # the narrowest wins
            clipped = clip.evaluate(table)
            is_outside = clipped != evaluate(clip.x, table)
            limits[clip.name] = np.where(is_outside, clipped, limits.get(clip.name, np.nan))
        return limits

    def groups(self) -> dict[tuple[str, ...], Self]:
        """By the columns that they read, the equation of those terms alone, with no intercept."""
        alone = replace(self, intercept=0 * self.intercept, bounds=None)
        return {columns: alone.take(members) for columns, members in self.members().items()}

    def contributions(self, frame: pd.DataFrame) -> pd.DataFrame:
        """What the intercept, each group of terms and any bounds add to each row's sum."""
        table = self.encode(frame)
        n_rows = len(frame)
        names = [INTERCEPT]
        parts = [self.take([])._sum(table, n_rows)]
        for columns, group in self.groups().items():
            names.append(group_name(columns))
            parts.append(group.linear_predictor(table, n_rows))
        if self.bounds is not None:
            total = self._sum(table, n_rows)
            names.append(BOUNDS)
            parts.append(self._bounded(total) - total)
        values = np.stack(parts, axis=-1)
        if not self.link.has_scores:
            return pd.DataFrame(values, frame.index, names)
        by_class = pd.MultiIndex.from_product([self.classes, names], names=["class", None])
        return pd.DataFrame(np.hstack(list(values)), frame.index, by_class)

    def take(self, positions: Any) -> Self:
        """The equation with only the terms at some positions, in that order."""
        positions = np.asarray(positions, int)
        return replace(
            self,
            terms=tuple(self.terms[j] for j in positions.tolist()),
            coefs=self.coefs[positions],
            rows=None if self.rows is None else self.rows[positions],
            importance=None if self.importance is None else self.importance[positions],
        )

    def nonzero(self) -> Self:
        """The equation without the terms whose coefficients are 0."""
        return self.take(nonzero_terms(self.coefs))

    def ranking(self, z: np.ndarray) -> list[int]:
        """The positions of the terms that are not 0, by group, the most important group first.

        Where the importance was not measured, as in a model of version 1, the terms' z stands in.
        """
        sizes = np.nan_to_num(np.abs(z)) if self.importance is None else self.importance
        groups = sorted(self.members().values(), key=lambda members: -max(sizes[members]))
        return [position for members in groups for position in members]

    def fixed_outside(self, names: Collection[str]) -> Self:
        """The equation where the pieces that read none of these columns take typical values."""
        typical = self.typical_rows(1)
        intercept = self.intercept
        merged: dict[Term, Any] = {}
        for term, coef in zip(self.terms, self.coefs, strict=True):
            free = []
            for piece in term.pieces:
                if any(column in names for column in piece.columns):
                    free.append(piece)
                else:
                    coef = coef * piece.evaluate(typical)[0]
            if free:
                rest = Term(term.kind, tuple(free))
                merged[rest] = merged.get(rest, 0.0) + coef
            else:
                intercept = intercept + coef
        coefs = np.reshape(list(merged.values()), (-1, *np.shape(intercept)))
        return type(self)(
            self.encoder, self.link, tuple(merged), coefs, intercept, self.classes, self.bounds
        ).nonzero()

    def members(self) -> dict[tuple[str, ...], list[int]]:
        """By the columns that they read, in the table's order, the positions of nonzero terms."""
        order = {name: position for position, name in enumerate(self.encoder.by_name)}
        members: dict[tuple[str, ...], list[int]] = {}
        for position in nonzero_terms(self.coefs).tolist():
            columns = tuple(sorted(self.terms[position].columns, key=order.__getitem__))
            members.setdefault(columns, []).append(position)
        return members

    def _sum(self, table: Encoded, n_rows: int | None) -> np.ndarray:
        if n_rows is None:
            n_rows = len(next(iter(table.values())))
        total = np.multiply.outer(self.intercept, np.ones(n_rows))
        for term, coef in zip(self.terms, self.coefs, strict=True):
            total += np.multiply.outer(coef, term.values(table))
        return total

    def _bounded(self, total: np.ndarray) -> np.ndarray:
        return total if self.bounds is None else np.clip(total, *self.bounds)


def nonzero_terms(coefs: np.ndarray) -> np.ndarray:
    """The positions of the terms in a model, from a coefficient, or a row of them, for each."""
    return np.flatnonzero(coefs.any(axis=1) if coefs.ndim > 1 else coefs)
