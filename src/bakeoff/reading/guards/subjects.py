"""The guard against a column that marks repeated subjects, whom a model could recognise.

An ordinary factor also has repeated values and an effect on the outcome, so it takes more.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.identifiers import (
    NEARLY_ALL,
    is_counter,
    named_as_key,
    named_as_subject,
)
from bakeoff.reading.guards.pairs import are_planned, first_rows, restates
from bakeoff.reading.guards.table import Table
from bakeoff.reading.matching import is_called, quoted_list
from bakeoff.reading.objections import Objection, flag

CODE = re.compile(r"\D{1,12}\d{2,}|[0-9a-f-]{8,}", re.IGNORECASE)  # P001, or a hash
CALENDAR = re.compile(r"(.* )?(time|period|wave|date|day|week|month|quarter|year|yr)")
MOST_SUSPECTS = 20  # each is compared with every column, so this keeps the work linear
MOST_PAIRS = 2_000  # of rows of one subject, on which the columns are compared

# Factors have a few levels with many rows each, and subjects are many with few rows each.
FEWEST_SUBJECTS = 8
MANY_SUBJECTS = 15
FEW_ROWS = 25
VERY_FEW_ROWS = 6
LEAST_REPEATED = 0.1  # share of the rows; fewer cannot move a score much
LARGEST_SUBJECT = 1 / 3  # of the rows; such a value is "none" or "other"
MOST_RUNS = 1.2  # for each value, if the file is sorted by it but for a few rows
MOST_COUNTS = 20  # values of a count such as a family's size
MOST_UNEQUAL = 20  # the rows of one subject over another's; the tail of a count is far thinner
LEAST_PANEL_EFFECT = 0.3  # of the outcome's variance, which lies between a panel's units

# How much a predictor may vary within subjects, as a share of how much it varies in all.
FIXED_CHANGES = 0.05  # a few slips of the pen
FIXED_VARIANCE = 0.02  # a body's weight, taken at each visit
STEADY_VARIANCE = 0.15  # a firm's assets, from year to year
# The chance that two rows agree, under which a column is informative, or a measurement.
INFORMATIVE = 0.7
MEASURED = 0.1


@dataclass(frozen=True)
class Suspect:
    """A column whose values may be subjects."""

    key: Column
    rows: np.ndarray  # those that have a value, and are no copies
    table: Table

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.key.codes[self.rows], minlength=len(self.key.distinct))

    @cached_property
    def clustering(self) -> float:
        return self.table.clustering(self.key.codes, self.rows)

    @cached_property
    def is_coded(self) -> bool:
        return self.key.is_factor and all(map(CODE.fullmatch, self.key.distinct))

    @cached_property
    def is_in_runs(self) -> bool:
        """Whether the rows of a value stand together, but for a few."""
        runs = int(np.count_nonzero(np.diff(self.key.codes[self.rows])))
        return runs < MOST_RUNS * len(self.sizes)

    @property
    def is_planned(self) -> bool:
        """Whether the rows are in runs, or their numbers vary far less than drawn ones would."""
        return self.is_in_runs or are_planned(self.sizes[self.sizes > 1])

    def has_many_with(self, rows: int) -> bool:
        """Say whether there are many values, which typically have no more than so many rows."""
        return len(self.sizes) >= MANY_SUBJECTS and np.median(self.sizes) <= rows

    @property
    def has_visits(self) -> bool:
        """Whether many values have very few rows each, or a few as if by plan."""
        is_planned = self.has_many_with(FEW_ROWS) and self.is_planned
        return is_planned or self.has_many_with(VERY_FEW_ROWS)

    @cached_property
    def traits(self) -> dict[str, bool]:
        """The predictors that stay near a subject's own level, and whether each is fixed."""
        # In random order, or neighbours in a file sorted by date would seem to share the date.
        rows = np.random.default_rng(0).permutation(self.rows)
        rows = rows[np.argsort(self.key.codes[rows], kind="stable")]
        pairs = np.flatnonzero(np.diff(self.key.codes[rows]) == 0)
        pairs = pairs[:: 1 + len(pairs) // MOST_PAIRS]
        first = self.table.ranks[:, rows[pairs]]
        second = self.table.ranks[:, rows[pairs + 1]]
        variance = np.mean((first - second) ** 2, axis=1) / 2
        changes = np.mean(first != second, axis=1)
        is_redundant = restates(self.key.ranks[rows[pairs]], first)

        traits = {}
        for place, name in enumerate(self.table.predictors):
            chance = self.table.agreements[name]
            is_fixed = chance < INFORMATIVE and changes[place] <= FIXED_CHANGES * (1 - chance)
            is_steady = self.is_measured(name) and variance[place] <= STEADY_VARIANCE
            if name == self.key.name or not (is_fixed or is_steady):
                continue
            if self.key.is_factor or not is_redundant[place]:
                traits[name] = is_fixed or variance[place] <= FIXED_VARIANCE
        return traits

    def is_measured(self, name: str) -> bool:
        """Say whether a predictor is a number with few ties."""
        return not self.table.predictors[name].is_factor and self.table.agreements[name] < MEASURED

    @property
    def fixed(self) -> list[str]:
        return [name for name, is_fixed in self.traits.items() if is_fixed]


def _is_named_as_key(suspect: Suspect) -> bool:
    """`loan_id`, with a few rows for each value; or `patient`, unless it is like a count."""
    name = suspect.key.name
    sizes = suspect.sizes[suspect.sizes > 0]
    is_uneven = len(sizes) < MOST_COUNTS and sizes.max() > MOST_UNEQUAL * sizes.min()
    is_count = is_uneven and not suspect.key.is_factor
    return (named_as_subject(name) and not is_count) or (named_as_key(name) and suspect.has_visits)


def _has_traits(suspect: Suspect) -> bool:
    """Each value has its own outcome, and its own height and age."""
    is_like_key = named_as_key(suspect.key.name) or suspect.is_coded
    if not (is_like_key or suspect.has_many_with(FEW_ROWS)):
        return False
    return suspect.clustering > 0 and len(suspect.fixed) >= 2


def _labels_visits(suspect: Suspect) -> bool:
    """Codes or planned labels, of a few rows each, have two of: a code, an outcome, a trait."""
    is_regular = suspect.is_coded or suspect.is_planned
    if not (suspect.key.is_factor and is_regular and suspect.has_visits):
        return False
    return suspect.is_coded + (suspect.clustering > 0) + bool(suspect.fixed) >= 2


def _is_panel(suspect: Suspect) -> bool:
    """Another column, such as the year, counts off the rows of each of what may be few units."""
    key = suspect.key
    rows = suspect.rows
    has_effect = suspect.clustering > LEAST_PANEL_EFFECT
    if not (has_effect and any(map(suspect.is_measured, suspect.traits))):
        return False
    if suspect.is_in_runs and named_as_key(key.name):
        return True
    longest = suspect.sizes.max()
    occasions = [  # about as many as the longest unit has rows, and each in three units or more
        column.codes[rows]
        for column in suspect.table.columns.values()
        if longest <= len(column.distinct) <= min(2 * longest, len(rows) / 3)
    ]
    is_unit = key.is_factor or suspect.is_in_runs or is_counter(key)
    return is_unit and any(
        len(first_rows([key.codes[rows], each])) >= NEARLY_ALL * len(rows) for each in occasions
    )


def repeated_subjects(table: Table) -> dict[str, Objection]:
    """Name the likeliest key of repeated subjects, which may be no predictor, and object to it."""
    spec = table.spec
    exempt = [*spec.keep, spec.time, *table.rule.columns]
    # A row saved twice is a copy, and no second visit.
    fresh = first_rows([column.codes for column in (*table.columns.values(), table.target)])
    suspects = [
        Suspect(column, fresh[column.codes[fresh] >= 0], table)
        for name, column in table.columns.items()
        if name not in exempt and (column.is_factor or column.is_whole)
    ]
    suspects = [suspect for suspect in suspects if _could_be_key(suspect, len(fresh))]
    for suspect in sorted(suspects, key=_likelihood, reverse=True)[:MOST_SUSPECTS]:
        if _marks_subjects(suspect):
            return {suspect.key.name: _objection(suspect)}
    return {}


def _likelihood(suspect: Suspect) -> tuple[bool, bool, float]:
    return named_as_key(suspect.key.name), suspect.key.is_factor, round(suspect.clustering, 6)


def _marks_subjects(suspect: Suspect) -> bool:
    is_seen = suspect.key.name in suspect.table.predictors
    if not is_seen and not (suspect.clustering and suspect.traits):
        return False  # without the column, nothing tells a model who is who
    are_enough = np.count_nonzero(suspect.sizes > 1) >= FEWEST_SUBJECTS
    signs = (_is_named_as_key, _has_traits, _labels_visits)
    return (are_enough and any(sign(suspect) for sign in signs)) or _is_panel(suspect)


def _could_be_key(suspect: Suspect, rows: int) -> bool:
    key = suspect.key
    repeated = suspect.sizes[suspect.sizes > 1]
    if key.is_date or is_called(key.name, CALENDAR) or len(repeated) < limits.PARTS:
        return False
    if repeated.sum() < LEAST_REPEATED * rows or repeated.max() > LARGEST_SUBJECT * rows:
        return False
    if named_as_key(key.name) or suspect.is_coded or suspect.is_planned:
        return True
    return suspect.has_many_with(FEW_ROWS) and (key.is_factor or is_counter(key))


def _objection(suspect: Suspect) -> Objection:
    key = suspect.key
    name = key.name
    own = f", each with its own {quoted_list(suspect.traits, 3)}" if suspect.traits else ""
    text = (
        f"Column {name!r} seems to mark repeated subjects: {len(key.distinct):,} of them in "
        f"{len(key.values):,} rows{own}. A model could recognise a subject that it was trained "
        f"on, even without this column. Pass {flag('group', name)} to test on unseen subjects, "
        f"or {flag('keep', name)} if it is an ordinary predictor"
    )
    # With --time, subjects who come again would leave no past to train on.
    if suspect.table.spec.time or suspect.table.why_unfit(key):
        text += ", or if these very subjects are to be predicted."
        return Objection(text, {"keep": [name]})
    return Objection(f"{text}.", {"group": name})
