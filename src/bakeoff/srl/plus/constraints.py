"""What the user asks of an equation, checked against the table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from bakeoff.srl.terms.columns import Column, Encoded, Factor, Numeric, level_name
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.pieces.base import Direction, Piece
from bakeoff.srl.terms.pieces.levels import FactorPiece
from bakeoff.srl.terms.reading import columns_for, read_terms
from bakeoff.srl.terms.term import Term

MAX_COLUMNS = 3  # in one term
MAX_SIGNS = 5  # in a product of two-valued columns alone
NO_AND_YES = (["no", "yes"], ["n", "y"], ["false", "true"], ["0", "1"])


@dataclass(frozen=True)
class Constraints:
    """The estimator's `always`, `monotone`, `interactions` and `steps`, and the table's columns."""

    columns: dict[str, Column]  # those that vary. A monotone factor's levels are in their order.
    table: Encoded
    always: list[str]  # the columns in it
    given: list[Term]  # the other terms in `always`
    monotone: dict[str, int]  # 1 or -1
    max_columns: int  # in one term
    steps: bool

    @classmethod
    def checked(cls, parameters: Mapping[str, Any], frame: pd.DataFrame) -> Self:
        """Read an estimator's parameters, and learn the columns of its training rows."""
        entries = [] if parameters["always"] is None else parameters["always"]
        entries = list(dict.fromkeys(map(str, [entries] if isinstance(entries, str) else entries)))
        always = [entry for entry in entries if entry in frame]
        lines = ["" if entry in frame else entry for entry in entries]
        columns = {column.name: column for column in columns_for(lines, frame)}
        varying = [name for name, c in columns.items() if not isinstance(c, Factor) or c.levels]
        constant = [name for name in always if name not in varying]
        if constant:
            raise ValueError(f"always names {constant}, whose values are all alike or all rare.")

        monotone = {}
        for key, wanted in (parameters["monotone"] or {}).items():
            name = str(key)
            if name not in frame:
                raise ValueError(f"monotone names {[name]}, but X has only {list(frame)}.")
            column = columns.get(name)
            is_list = isinstance(wanted, list | tuple)
            if wanted not in (1, -1) and (not is_list or isinstance(column, Numeric)):
                raise ValueError(f"monotone[{name!r}] must be 1 or -1, but is {wanted!r}.")
            if isinstance(column, Factor) and column.levels:
                columns[name] = _in_order(column, frame[name], wanted if is_list else None)
            monotone[name] = 1 if is_list else wanted

        table = Encoder(list(columns.values())).encode(frame)
        found = read_terms(lines, columns, table, set(frame) - columns.keys())
        given = list(dict.fromkeys(term for _, term in found))
        interactions = parameters["interactions"]
        if isinstance(interactions, bool | np.bool_) and interactions:
            max_columns = MAX_SIGNS
        else:
            max_columns = min(int(interactions) + 1, MAX_SIGNS)
        return cls(columns, table, always, given, monotone, max_columns, parameters["steps"])

    def signs(self, piece: Piece) -> set[Direction]:
        """For each monotone column of a piece, the sign that it needs: 0 for any, None for none."""
        signs = set()
        for name in self.monotone.keys() & piece.columns:
            column = self.columns[name]
            direction = piece.direction(name)
            if isinstance(piece, FactorPiece) and isinstance(column, Factor):
                direction = direction_of(piece.evaluate({name: np.arange(len(column.levels))}))
            signs.add(direction and direction * self.monotone[name])
        return signs


def direction_of(values: np.ndarray) -> Direction:
    """Whether some values rise (1), fall (-1), stay (0) or turn (None)."""
    rises = bool((np.diff(values) > 0).any())
    falls = bool((np.diff(values) < 0).any())
    return None if rises and falls else rises - falls


def _in_order(factor: Factor, cells: pd.Series, order: Any) -> Factor:
    """A factor with all its levels in the given order, or else with no before yes."""
    counts = cells.dropna().astype(object).map(level_name).value_counts().sort_index()
    levels = sorted(counts.index, key=str.lower)
    if order is not None:
        levels = list(dict.fromkeys(map(level_name, order)))
    is_yes_no = [level.lower() for level in levels] in NO_AND_YES
    if set(counts.index) - set(levels) or (order is None and not is_yes_no):
        raise ValueError(
            f"monotone names {factor.name!r}, whose values are labels. List them all, from the "
            f"lowest prediction to the highest. They are {counts.index.tolist()}."
        )
    typical = levels.index(counts.idxmax())
    return replace(factor, levels=tuple(levels), pooled=False, typical=typical)
