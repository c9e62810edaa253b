"""The guard against a column that gives the outcome away.

The bars are high on purpose: an honest predictor may well reach an AUC or an R² of 0.98.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.table import Table
from bakeoff.reading.lexicon import BLANK, denies_event, is_missing
from bakeoff.reading.objections import Objection, flag

MOST_ERRORS = 0.05  # as a share of the smaller class
MOST_CUTOFF_ERRORS = 0.02  # fewer, since the best of many cutoffs is partly luck
MOST_STRAYS = 0.02  # filled cells outside a class, as a share of what chance would put there
LEAST_R2 = 0.995
LEAST_RANK_R2 = 0.998
FEWEST_IN_BAND = 10  # rows on average; single rows never overlap


def leak(column: Column, table: Table) -> Objection | None:
    """Object to a column from which alone the outcome can be told."""
    how = how_it_leaks(column, table)
    return gives_away(column, table, how) if how else None


def gives_away(column: Column, table: Table, how: str, advice: str = "") -> Objection:
    """Word the objection to a column that is only known once the outcome is."""
    name = column.name
    return Objection(
        f"Column {name!r} gives {table.rule.target!r} away: {how}. Pass {flag('drop', name)}, or "
        f"{flag('keep', name)} if it is really known before the outcome is.{advice}",
        {"drop": [name]},
    )


def how_it_leaks(column: Column, table: Table) -> str | None:
    """Say how the column tells the outcome's classes, its numbers or its events, if it does."""
    classes = table.outcome.class_rows()
    if classes:
        return _tells_classes(column, table, classes)
    for quantity in table.quantities:
        how = _explains(column, quantity)
        if how:
            return how
    events = table.outcome.events() == 1
    if _smaller_class(events) < limits.FEWEST_EVENTS:
        return None
    if _tells(column, events) or any(_is_filled_only_for(f, events) for f in _filled(column)):
        return "alone it tells which rows have an event"
    return None


def _tells_classes(column: Column, table: Table, classes: list[np.ndarray]) -> str | None:
    """Of several classes, an honest predictor may well set one apart, but not by being empty."""
    to_tell = classes[1:] if len(classes) == 2 else classes
    if sum(_tells(column, members) for members in to_tell) >= len(classes) - 1:
        return "alone it tells the class of nearly every row"
    may_be_cut = len(classes) > 2 and not column.is_factor and not column.missing
    if may_be_cut and _are_bands(table.target.codes, column.values.to_numpy()):
        return "the classes are bands of its values"
    for filled in _filled(column):
        for label, members in zip(table.rule.classes, classes, strict=True):
            if _is_filled_only_for(filled, members):
                return f"it is filled only in rows of the class {label!r}"
            if np.count_nonzero(filled == members) <= MOST_ERRORS * _smaller_class(members):
                return f"it is empty just in the rows of the class {label!r}"
    return None


def _filled(column: Column) -> Iterator[np.ndarray]:
    """Yield which cells say more than a blank or `none`, and which also differ from the mode.

    The commonest code may stand for nothing, as 0 does, or "not applicable" in any language.
    """
    filled = column.codes >= 0
    if column.is_factor:
        empty = [c == BLANK or is_missing(c) or denies_event(c) for c in column.distinct]
        filled &= ~np.array(empty)[column.codes]
    if not filled.all():
        yield filled
    # Of two values, the rarer may well be a sure symptom.
    if len(column.distinct) > 2:
        yield filled & (column.codes != column.counts.argmax())


def _is_filled_only_for(filled: np.ndarray, members: np.ndarray) -> bool:
    """As a cause of death is: for most of the dead, and for no one else."""
    by_chance = filled.sum() * (1 - members.mean())
    if by_chance < limits.FEWEST_EVENTS or filled[members].mean() < 0.5:
        return False
    return bool(filled[~members].sum() <= MOST_STRAYS * by_chance)


def _smaller_class(members: np.ndarray) -> int:
    return int(min(members.sum(), (~members).sum()))


def _tells(column: Column, members: np.ndarray) -> bool:
    """Say whether the column's levels, its blanks or a cutoff pick out these rows."""
    levels = column.codes + 1  # blank is a level too
    for each in (levels, np.minimum(levels, 1)):
        errors = np.count_nonzero((_mean_of_others(each, members) > 0.5) != members)
        if errors <= MOST_ERRORS * _smaller_class(members):
            return True
    if column.is_factor:
        return False
    return _errors_by_cutoff(levels, members) <= MOST_CUTOFF_ERRORS * _smaller_class(members)


def _explains(column: Column, quantity: Column) -> str | None:
    """Say whether the column holds these numbers in other units, in the same order or in bands."""
    outcome = quantity.values.to_numpy()
    levels = column.codes + 1
    known = column.codes >= 0
    if quantity.is_constant:
        return None
    errors = outcome - _mean_of_others(levels, outcome)
    r2 = 1 - errors @ errors / (len(outcome) * outcome.var())
    if not column.is_factor and known.mean() >= 0.5:
        r2 = max(r2, _r2(column.values.to_numpy()[known], outcome[known]))
        ranks = quantity.ranks if known.all() else quantity.values[known].rank().to_numpy()
        if r2 < LEAST_R2 and _r2(column.ranks[known], ranks) >= LEAST_RANK_R2:
            return "it puts the rows in the same order as the outcome"
    if r2 >= LEAST_R2:
        return f"alone it explains {r2:.1%} of the outcome's variance"
    if len(column.distinct) * FEWEST_IN_BAND <= len(levels) and _are_bands(levels, outcome):
        return "its values are bands of the outcome"
    return None


def _r2(one: np.ndarray, other: np.ndarray) -> float:
    one = one - one.mean()
    other = other - other.mean()
    scale = np.linalg.norm(one) * np.linalg.norm(other)
    return float((one @ other / scale) ** 2) if scale else 0.0


def _mean_of_others(levels: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Predict each row's outcome from the other rows of its level."""
    others = (np.bincount(levels) - 1)[levels]
    sums = np.bincount(levels, outcome)[levels] - outcome
    return np.where(others > 0, sums / np.maximum(others, 1), outcome.mean())


def _errors_by_cutoff(levels: np.ndarray, members: np.ndarray) -> int:
    """Count the errors of the best rule "above or below a cutoff", with blanks as a class apart."""
    sizes = np.bincount(levels)
    hits = np.bincount(levels, members)
    members_below = hits[1:].cumsum()
    others_below = (sizes - hits)[1:].cumsum()
    if_high = members_below + others_below[-1] - others_below
    if_low = others_below + members_below[-1] - members_below
    among_blanks = min(hits[0], sizes[0] - hits[0])
    return int(min(if_high.min(), if_low.min()) + among_blanks)


def _are_bands(levels: np.ndarray, values: np.ndarray) -> bool:
    """Say whether the levels' values touch but never overlap. A large real effect leaves a gap."""
    low = np.full(levels.max() + 1, np.inf)
    high = -low
    np.minimum.at(low, levels, values)
    np.maximum.at(high, levels, values)
    order = np.argsort(low)[: np.isfinite(low).sum()]
    gaps = low[order][1:] - high[order][:-1]
    if not len(gaps) or gaps.min() <= 0:
        return False
    return bool(np.median(gaps) <= pd.Series(values).groupby(levels).std().mean() / 2)
