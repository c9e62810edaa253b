"""Finding a column that marks repeated subjects, whom a model could recognise in test rows.

An ordinary factor also has repeated values and an effect on the outcome, so it takes more: the name
of a key, values like codes, rows laid out by design, or traits that go with each value.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.identifiers import named_as_key, named_as_subject
from bakeoff.reading.matching import is_called

CODE = re.compile(r"\D{1,12}\d{2,}|[0-9a-f-]{8,}", re.IGNORECASE)  # P001, or a hash
CALENDAR = re.compile(r"(.* )?(time|period|wave|date|day|week|month|quarter|year|yr)")
MOST_SUSPECTS = 20  # each is compared with every column, so this keeps the work linear
MOST_PAIRS = 2_000


@dataclass(frozen=True)
class Subjects:
    key: Column
    traits: list[str]  # other columns by which a model could tell them apart


@dataclass(frozen=True)
class _Suspect:
    key: Column
    rows: np.ndarray  # those that have a key, and are no copies
    sizes: np.ndarray
    is_coded: bool
    explained: float  # the share of the outcome's variance between the values; 0 if by chance


def find_subjects(
    columns: Sequence[Column],
    predictors: Sequence[Column],
    outcome: np.ndarray,
    kept: Collection[str],
) -> Subjects | None:
    """The likeliest key among `columns`, which include those that are no predictors."""
    # A row saved twice is a copy, and no second visit.
    coded = [column.codes for column in columns] + [pd.factorize(outcome)[0]]
    fresh = np.unique(row_groups(coded), return_index=True)[1]
    suspects = [_suspect(each, fresh, outcome) for each in columns if each.name not in kept]
    ranked = sorted(
        filter(None, suspects),
        key=lambda s: (named_as_key(s.key.name), s.key.is_factor, round(s.explained, 6)),
        reverse=True,
    )[:MOST_SUSPECTS]
    if not (ranked and predictors):
        return None
    traits = _Traits(predictors)
    names = {column.name for column in predictors}
    for suspect in ranked:
        fixed, steady = traits.within(suspect)
        if suspect.key.name not in names and not (suspect.explained and (fixed or steady)):
            continue  # without the column, nothing tells a model who is who
        if _marks_subjects(suspect, fixed):
            return Subjects(suspect.key, fixed)
        if suspect.explained > 0.3 and steady and _is_panel(suspect, columns):
            return Subjects(suspect.key, steady)
    return None


def row_groups(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Equal numbers for the rows that agree in all these codes."""
    groups = np.zeros(len(columns[0]), int)
    for codes in columns:
        groups = pd.factorize(groups * (codes.max() + 2) + codes + 1)[0]
        if groups.max() + 1 == len(groups):
            break
    return groups


def _suspect(key: Column, fresh: np.ndarray, outcome: np.ndarray) -> _Suspect | None:
    is_label = _is_label(key)
    if key.is_date or is_called(key.name, CALENDAR) or not (is_label or _stays_for_some_rows(key)):
        return None
    rows = fresh[key.codes[fresh] >= 0]
    sizes = np.bincount(key.codes[rows], minlength=len(key.distinct))
    repeated = sizes[sizes > 1]
    if len(repeated) < limits.PARTS or repeated.sum() < 0.1 * len(fresh):
        return None
    if sizes.max() > len(fresh) / 3:
        return None  # no subject is a third of a table; such a value is "none" or "other"
    is_coded = key.is_factor and all(CODE.fullmatch(level) for level in key.distinct[:200])
    suspect = _Suspect(key, rows, sizes, is_coded, _explained(key.codes[rows], outcome[rows]))
    if not is_label:
        return suspect if _is_small(sizes) and np.median(sizes[sizes > 0]) > 1 else None
    is_laid_out = _by_design(suspect) or (_is_small(sizes) and (key.is_factor or _is_counter(key)))
    return suspect if named_as_key(key.name) or is_coded or is_laid_out else None


def _is_label(key: Column) -> bool:
    return key.is_factor or key.is_whole


def _stays_for_some_rows(measure: Column) -> bool:
    """As a household's income does in a panel that has lost its key. A sorted column does too."""
    steps = np.diff(measure.codes)
    is_sorted = min(np.sum(steps < 0), np.sum(steps > 0)) < 0.25 * np.count_nonzero(steps)
    return np.mean(steps == 0) > 0.5 and len(measure.distinct) >= 50 and not is_sorted


def _marks_subjects(suspect: _Suspect, traits: list[str]) -> bool:
    key, sizes, clustered = suspect.key, suspect.sizes, suspect.explained > 0
    if np.count_nonzero(sizes > 1) < 8:
        return False
    named, small = named_as_key(key.name), _is_small(sizes)
    tiny = small and np.median(sizes) <= 6
    laid_out = small and _by_design(suspect)
    # A few numbers of very unequal frequency are a count, such as a family's size.
    is_count = not key.is_factor and len(sizes) < 20 and sizes.max() > 20 * sizes[sizes > 0].min()
    return bool(
        (named_as_subject(key.name) and (key.is_factor or key.distinct[-1] >= 8) and not is_count)
        or (named and (tiny or laid_out))
        or (clustered and len(traits) >= 2 and (named or suspect.is_coded or small))
        or (suspect.is_coded and tiny and (traits or clustered))
        or (laid_out and clustered and key.is_factor and (suspect.is_coded or traits))
    )


def _is_panel(suspect: _Suspect, columns: Sequence[Column]) -> bool:
    """Whether another column, such as the year, counts off the rows of each value."""
    longest, rows = suspect.sizes.max(), suspect.rows
    if not (suspect.key.is_factor or _in_runs(suspect) or _is_counter(suspect.key)):
        return False
    occasions = (
        c for c in columns if longest <= len(c.distinct) <= min(2 * longest, len(rows) / 3)
    )
    return any(
        row_groups([suspect.key.codes[rows], column.codes[rows]]).max() + 1 >= 0.99 * len(rows)
        for column in occasions
    ) or (_in_runs(suspect) and named_as_key(suspect.key.name))


def _is_small(sizes: np.ndarray) -> bool:
    return len(sizes) >= 15 and np.median(sizes) <= 25


def _by_design(suspect: _Suspect) -> bool:
    repeated = suspect.sizes[suspect.sizes > 1]
    return _in_runs(suspect) or repeated.var(ddof=1) < repeated.mean() / 4


def _in_runs(suspect: _Suspect) -> bool:
    changes = int(np.count_nonzero(np.diff(suspect.key.codes[suspect.rows])))
    return changes < 1.2 * len(suspect.sizes)


def _is_counter(key: Column) -> bool:
    return len(key.distinct) >= 0.95 * (np.ptp(key.distinct) + 1)


def _explained(codes: np.ndarray, outcome: np.ndarray) -> float:
    """A one-way analysis of variance, at the 1% level."""
    from scipy.special import fdtrc  # slow to import, and most tables have no suspect

    sizes, centred = np.bincount(codes), outcome - outcome.mean()
    subjects, rows, total = np.count_nonzero(sizes), len(codes), np.sum(centred**2)
    if total == 0:
        return 0.0
    between = np.sum(np.bincount(codes, centred) ** 2 / np.maximum(sizes, 1))
    within = max(total - between, 1e-12 * total) / (rows - subjects)
    is_real = fdtrc(subjects - 1, rows - subjects, between / (subjects - 1) / within) < 0.01
    return float(1 - within / (total / (rows - 1))) if is_real else 0.0


class _Traits:
    """Which predictors hardly change within a subject, though they differ between subjects."""

    def __init__(self, predictors: Sequence[Column]) -> None:
        self.names = np.array([column.name for column in predictors], dtype=object)
        self.is_number = np.array([not column.is_factor for column in predictors])
        self.ranks = np.array([np.nan_to_num(c.ranks / c.counts.sum()) for c in predictors])
        self.variance = self.ranks.var(axis=1)
        self.differ_by_chance = np.array([1 - agreement(column.codes) for column in predictors])

    def within(self, suspect: _Suspect) -> tuple[list[str], list[str]]:
        """Those that are fixed, and the numbers that merely stay near the subject's own level."""
        key = suspect.key
        # In random order, or neighbours in a file sorted by date would seem to share the date.
        # But subjects can share a measurement, and then only their runs tell them apart.
        rows = suspect.rows
        if _is_label(key):
            rows = np.random.default_rng(0).permutation(rows)
            rows = rows[np.argsort(key.codes[rows], kind="stable")]
        pairs = np.flatnonzero(np.diff(key.codes[rows]) == 0)
        pairs = pairs[:: 1 + len(pairs) // MOST_PAIRS]
        first, second = self.ranks[:, rows[pairs]], self.ranks[:, rows[pairs + 1]]
        moves = np.mean((first - second) ** 2, axis=1) / (2 * self.variance)
        changes = np.mean(first != second, axis=1)
        is_measured = self.is_number & (self.differ_by_chance > 0.9)
        is_fixed = (self.differ_by_chance > 0.3) & (changes <= 0.05 * self.differ_by_chance)
        is_fixed |= is_measured & (moves <= 0.02)  # such as a weight, taken at each visit
        is_other = self.names != key.name
        if not key.is_factor:  # an age fixes its square and its band, and marks no subjects
            own = key.ranks[rows[pairs]]
            own, centred = own - own.mean(), first - first.mean(axis=1, keepdims=True)
            scale = np.sqrt(np.sum(centred**2, axis=1) * np.sum(own**2))
            is_other &= np.abs(centred @ own) < 0.8 * scale
        is_steady = is_measured & (moves <= 0.15)
        return list(self.names[is_fixed & is_other]), list(self.names[is_steady & is_other])


def agreement(codes: np.ndarray) -> float:
    """The chance that two rows have the same code."""
    return float(np.sum((np.bincount(codes + 1) / len(codes)) ** 2))
