"""Rows that must stay on one side of every split, though no column of the table says so."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.frequencies import is_tabulated
from bakeoff.reading.guards.pairs import agreement, equal_pairs, first_rows, row_groups
from bakeoff.reading.guards.table import Table
from bakeoff.reading.lexicon import label_text
from bakeoff.reading.matching import quoted_list

Grouping = tuple[np.ndarray, str]  # each row's group, and a note that says why

BEYOND_CHANCE = 10  # times as many rows must agree as would in unrelated columns
LEAST_COPIES = 0.05  # share of the rows; fewer cannot move a score much
LEAST_REPEATED = 0.5  # share of a panel's rows that are not their subject's only one
MOST_UNEVEN = 3  # a row's group against the mean group; ordinary factors combine more unevenly
LEAST_Z = 5  # for a column to repeat with others; high, since every column is tried
LEAST_REDUNDANT = 0.8  # the rank correlation at which one number merely restates another
MOST_STARTS = 20  # columns from which traits are sought, each in a sample of so many cells
MOST_CELLS = 1_000_000


def hidden_groups(table: Table) -> Grouping | None:
    """Find the groups of the first rule that applies, if they can make the test parts."""
    for rule in (tabulated_rows, subjects_without_key, copies):
        found = rule(table)
        if found and not why_unfit(Column(pd.Series(found[0])), table):
            return found
    return None


def why_unfit(key: Column, table: Table) -> str | None:
    """Say why these groups cannot make the test parts, if they cannot."""
    rows = len(key.codes)
    parts = {"in all": key.codes}
    for label, members in zip(table.rule.classes, table.outcome.class_rows(), strict=True):
        parts[f"of class {label!r}"] = key.codes[members]
    for which, groups in parts.items():
        count = len(np.unique(groups))
        if count < limits.PARTS:
            return (
                f"{key.name!r} has {count} groups with rows {which}; at least {limits.PARTS} are "
                "needed, one for each test part"
            )
    if key.counts.max() > rows / 2:
        return (
            f"the group {label_text(key.distinct[key.counts.argmax()])!r} of {key.name!r} has "
            f"{key.counts.max():,} of the {rows:,} rows, so one test part would be most of them"
        )
    return None


def tabulated_rows(table: Table) -> Grouping | None:
    """Group the weighted rows of one kind of person, of which there is one for each outcome.

    A model that is trained on the row for yes would be sure to miss the row for no.
    """
    codes = [column.codes for column in table.predictors.values()]
    outcome = row_groups([table.target.codes, table.outcome.events().astype(int)])
    if table.outcome.weights is None or not is_tabulated(codes, outcome):
        return None
    return row_groups(codes), (
        "The table has a weighted row for each outcome of the same predictors. Such rows stay on "
        "one side of every split."
    )


def copies(table: Table) -> Grouping | None:
    """Group equal rows, if many are copies that chance would not make."""
    codes = [column.codes for column in table.predictors.values()]
    rows = len(table.outcome)
    for columns in (codes, [*codes, table.target.codes]):
        originals = first_rows(columns)
        repeats = rows - len(originals)
        if len(originals) < limits.FEWEST_ROWS or repeats < LEAST_COPIES * rows:
            return None
        groups = row_groups(columns)
        chance = np.prod([max(agreement(each[originals]), 0.1 / rows) for each in columns])
        is_common_case = np.bincount(groups).max() > rows / 10  # such as a row of zeros
        if repeats > BEYOND_CHANCE * chance * rows**2 / 2 and not is_common_case:
            return groups, (
                f"{repeats:,} rows repeat the predictors of an earlier row. Such copies stay on "
                "one side of every split."
            )
    return None


def subjects_without_key(table: Table) -> Grouping | None:
    """Group the rows in which several columns repeat together, as a person's traits do.

    The factors of a designed experiment are unrelated, so they do not repeat together.
    """
    rows = first_rows([column.codes for column in table.predictors.values()])
    repeating = [each for each in table.predictors.values() if _mostly_repeats(each.codes[rows])]
    repeating.sort(key=lambda column: (-len(column.distinct), column.codes[:100].tolist()))
    for start in repeating[:MOST_STARTS]:
        traits = _traits_with(start, repeating, rows)
        if not traits:
            continue
        groups = row_groups([column.codes for column in traits])
        if _are_subjects(groups, rows, traits, table):
            names = quoted_list(column.name for column in traits)
            return groups, (
                f"The columns {names} repeat together, as if the rows were of {groups.max() + 1:,} "
                "subjects. The rows of each stay on one side of every split. If these very "
                "subjects are to be predicted, give one of the columns to --keep."
            )
    return None


def _mostly_repeats(codes: np.ndarray) -> bool:
    return bool(np.mean(np.bincount(codes + 1)[codes + 1] > 1) >= LEAST_REPEATED)


def _traits_with(start: Column, columns: Sequence[Column], rows: np.ndarray) -> list[Column]:
    """Add the column that most surely repeats with those found, until chance cannot explain them.

    The list is empty if that never happens.
    """
    step = math.ceil(len(rows) * len(columns) / MOST_CELLS)
    if len(start.distinct) < 2 * step:
        return []
    rows = rows[start.codes[rows] % step == 0]  # a sample that keeps each subject whole
    codes = np.array([column.codes[rows] + 1 for column in columns])
    chance = _pairs_within(np.zeros(len(rows), int), codes) / max(math.comb(len(rows), 2), 1)
    is_number = np.array([not column.is_factor for column in columns])

    traits = [start]
    is_open = np.array([column is not start for column in columns])
    groups = row_groups([start.codes[rows]])
    by_chance = float(equal_pairs(groups))
    while equal_pairs(groups) <= BEYOND_CHANCE * by_chance:
        if not traits[-1].is_factor:
            is_open &= ~(is_number & _restates(traits[-1].codes[rows], codes))
        expected = equal_pairs(groups) * chance
        z = (_pairs_within(groups, codes) - expected) / np.sqrt(expected * (1 - chance) + 1)
        best = int(np.argmax(z * is_open))
        if not is_open[best] or z[best] < LEAST_Z:
            return []
        traits.append(columns[best])
        is_open[best] = False
        groups = row_groups([groups, codes[best]])
        by_chance *= chance[best]
    return traits


def _pairs_within(groups: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Count, for each column's codes, the pairs of rows that share both group and code."""
    keys = np.sort(codes * (groups.max(initial=0) + 1) + groups, axis=1)
    places = np.arange(len(groups))
    is_first = np.diff(keys, axis=1, prepend=-1) != 0
    return np.sum(places - np.maximum.accumulate(places * is_first, axis=1), axis=1)


def _restates(own: np.ndarray, codes: np.ndarray) -> np.ndarray:
    own = own - own.mean()
    return np.abs(codes @ own) >= LEAST_REDUNDANT * len(own) * own.std() * codes.std(axis=1)


def _are_subjects(groups: np.ndarray, rows: np.ndarray, traits: list[Column], table: Table) -> bool:
    """Say whether the groups are many and even, differ in outcome, and have no key."""
    sizes = np.bincount(groups[rows])
    is_even = sizes @ sizes / sizes.sum() <= MOST_UNEVEN * sizes.mean()
    if len(sizes) < 2 * limits.PARTS or not is_even or not _mostly_repeats(groups[rows]):
        return False
    kept = [table.columns[name] for name in table.spec.keep if name in table.columns]
    if any(trait.name in table.spec.keep for trait in traits):
        return False
    # The guard of keys has let such a column pass as an ordinary factor, or the user has.
    labels = [each for each in table.predictors.values() if each.is_factor or is_counter(each)]
    for column in [*kept, *labels]:
        if len(column.distinct) >= 0.9 * len(first_rows([groups, column.codes])):
            return False
    return table.clustering(groups, rows) > 0


def is_counter(column: Column) -> bool:
    """Say whether the values are whole numbers with hardly a gap, as those of a key are."""
    return column.is_whole and len(column.distinct) >= 0.95 * (np.ptp(column.distinct) + 1)
