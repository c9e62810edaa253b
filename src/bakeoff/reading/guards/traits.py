"""Subjects who have no key, and are known by columns that repeat together, as traits do.

The factors of a designed experiment are unrelated, so they do not repeat together. Ordinary
columns may be related, but one does not follow from the others.
"""

import math
from collections.abc import Sequence

import numpy as np

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.identifiers import is_counter
from bakeoff.reading.guards.pairs import (
    BEYOND_CHANCE,
    are_planned,
    equal_pairs,
    first_rows,
    mostly_repeated,
    pairs_within,
    restates,
    row_groups,
)
from bakeoff.reading.guards.subjects import FEW_ROWS, FIXED_CHANGES, INFORMATIVE, MANY_SUBJECTS
from bakeoff.reading.guards.table import Table

MOST_UNEVEN = 3  # a row's group against the mean group; ordinary factors combine more unevenly
LIKE_A_KEY = 0.9  # share of the groups that one column of labels tells apart
LEAST_Z = 5  # for a column to repeat with others; high, since every column is tried
LEAST_KAPPA = 1 / 3  # of a trait, between rows that agree in the other traits
# These keep the work linear: the search starts from so many columns, in a sample of rows.
MOST_STARTS = 20
MOST_TRAITS = 8
SAMPLE_ROWS = 5_000
MOST_CELLS = 500_000


def shared_traits(table: Table) -> list[Column]:
    """Find predictors whose equal values mark the rows of one subject. Most tables have none."""
    rows = table.originals
    repeating = [
        column
        for name, column in table.predictors.items()
        if table.agreements[name] < INFORMATIVE and mostly_repeated(column.counts)
    ]
    repeating.sort(key=lambda column: table.agreements[column.name])
    for start in repeating[:MOST_STARTS]:
        traits = _traits_with(start, repeating, rows)
        if traits and _follow_from_each_other(traits, rows) and _are_subjects(traits, rows, table):
            return traits
    return []


def _traits_with(start: Column, columns: Sequence[Column], rows: np.ndarray) -> list[Column]:
    """Add the columns that most surely repeat with those found, until chance cannot explain them.

    From then on, only columns that are fixed within the groups are added.
    """
    # The sample takes two values of `start` or more, and so keeps each subject whole.
    size = min(SAMPLE_ROWS, MOST_CELLS / len(columns))
    step = min(math.ceil(len(rows) / size), max(len(start.distinct) // 2, 1))
    is_taken = np.arange(len(start.distinct) + 1) % step == 0
    rows = rows[is_taken[start.codes[rows]]]
    if not limits.FEWEST_ROWS <= len(rows) <= 2 * MOST_CELLS / len(columns):
        return []
    codes = np.array([column.codes[rows] + 1 for column in columns])
    chance = pairs_within(np.zeros(len(rows), int), codes) / math.comb(len(rows), 2)
    is_number = np.array([not column.is_factor for column in columns])
    is_open = np.array([column is not start for column in columns])

    traits = [start]
    groups = row_groups([start.codes[rows]])
    pairs = equal_pairs(groups)
    by_chance = float(pairs)
    while len(traits) < MOST_TRAITS:
        if not traits[-1].is_factor:
            is_open &= ~(is_number & restates(traits[-1].codes[rows], codes))
        left = pairs_within(groups, codes)
        if pairs > BEYOND_CHANCE * by_chance:
            is_open &= left >= (1 - FIXED_CHANGES) * pairs
        z = is_open * (left - pairs * chance) / np.sqrt(pairs * chance * (1 - chance) + 1)
        best = int(z.argmax())
        if z[best] < LEAST_Z:
            break
        traits.append(columns[best])
        is_open[best] = False
        groups = row_groups([groups, codes[best]])
        pairs = left[best]
        by_chance *= chance[best]
    return traits if pairs > BEYOND_CHANCE * by_chance else []


def _follow_from_each_other(traits: list[Column], rows: np.ndarray) -> bool:
    """Say whether rows that agree in the other traits tend to agree in each one too.

    Of three or more, one may hold more than the others, as an income does beside sex and region.
    """
    codes = [trait.codes[rows] for trait in traits]
    in_all = equal_pairs(row_groups(codes))
    exceptions = 0
    for place, own in enumerate(codes):
        agreeing = in_all / equal_pairs(row_groups(codes[:place] + codes[place + 1 :]))
        chance = equal_pairs(own) / math.comb(len(rows), 2)
        exceptions += (agreeing - chance) / (1 - chance) < LEAST_KAPPA
    return exceptions <= (1 if len(traits) > 2 else 0)


def _are_subjects(traits: list[Column], rows: np.ndarray, table: Table) -> bool:
    """Say whether the groups are small or equal, have no key, and differ in their outcome."""
    groups = row_groups([trait.codes for trait in traits])
    sizes = np.bincount(groups[rows])
    is_even = sizes @ sizes / sizes.sum() <= MOST_UNEVEN * sizes.mean()
    is_planned = are_planned(sizes)
    is_small = is_even and len(sizes) >= MANY_SUBJECTS and np.median(sizes) <= FEW_ROWS
    if not (is_planned or is_small) or not mostly_repeated(sizes):
        return False
    kept = [table.columns[name] for name in table.spec.keep if name in table.columns]
    if any(trait.name in table.spec.keep for trait in traits):
        return False
    # The guard of keys has let such a column pass as an ordinary factor, or the user has.
    labels = [each for each in table.predictors.values() if each.is_factor or is_counter(each)]
    for column in [*kept, *labels]:
        if len(column.distinct) >= LIKE_A_KEY * len(first_rows([groups, column.codes])):
            return False
    return table.clustering(groups, rows) > 0
