"""Rows that must stay on one side of every split, though no column of the table says so."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.identifiers import is_counter
from bakeoff.reading.guards.pairs import (
    BEYOND_CHANCE,
    agreement,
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
from bakeoff.reading.guards.weights import is_tabulated
from bakeoff.reading.matching import quoted_list

Grouping = tuple[np.ndarray, str]  # each row's group, and a note that says why

LEAST_COPIES = 0.05  # share of the rows; fewer cannot move a score much
MOST_COPIES = 0.1  # share that one row may fill; more are a common case, such as all zeros
MOST_UNEVEN = 3  # a row's group against the mean group; ordinary factors combine more unevenly
LIKE_A_KEY = 0.9  # share of the groups that one column of labels tells apart
FIXED = 1 - FIXED_CHANGES  # share of the pairs of rows that agree in a trait
LEAST_Z = 5  # for a column to repeat with others; high, since every column is tried
LEAST_KAPPA = 1 / 3  # of a trait, between rows that agree in the other traits
LEAST_LASTING = 2 / 3  # the same, under which it may change within a subject, as an age does
LEAST_SURPLUS = 3  # times chance, by which the other traits must then repeat together
LEAST_EFFECT = 0.05  # of the outcome's variance; with less, to know a subject is of little use
# These keep the work linear: the search starts from so many columns, in a sample of rows.
MOST_STARTS = 20
MOST_TRAITS = 8
SAMPLE_ROWS = 5_000
MOST_CELLS = 500_000


def hidden_groups(table: Table) -> Grouping | None:
    """Find the groups of the first rule that applies, if they can make the test parts."""
    for rule in (tabulated_rows, subjects_without_key, copies):
        found = rule(table)
        if found and not table.why_unfit(Column(pd.Series(found[0]))):
            return found
    return None


def tabulated_rows(table: Table) -> Grouping | None:
    """Group the weighted rows of one kind of person, of which there is one for each outcome.

    A model that is trained on the row for yes would be sure to miss the row for no.
    """
    columns = table.predictors.values()
    if table.outcome.weights is None or not is_tabulated(columns, table):
        return None
    return row_groups([column.codes for column in columns]), (
        "The table has a weighted row for each outcome of the same predictors. Such rows stay on "
        "one side of every split."
    )


def copies(table: Table) -> Grouping | None:
    """Group equal rows, if many are copies that chance would not make."""
    codes = [column.codes for column in table.predictors.values()]
    rows = len(table.outcome)
    for columns in (codes, [*codes, table.target.codes]):
        originals = table.originals if columns is codes else first_rows(columns)
        repeats = rows - len(originals)
        if len(originals) < limits.FEWEST_ROWS or repeats < LEAST_COPIES * rows:
            return None
        groups = row_groups(columns)
        chance = _chance_of_agreeing([each[originals] for each in columns], rows)
        is_common_case = np.bincount(groups).max() > MOST_COPIES * rows
        if repeats > BEYOND_CHANCE * chance * rows**2 / 2 and not is_common_case:
            return groups, (
                f"{repeats:,} rows repeat the predictors of an earlier row. Such copies stay on "
                "one side of every split."
            )
    return None


def _chance_of_agreeing(columns: list[np.ndarray], rows: int) -> float:
    """Estimate how often two rows agree in all columns, allowing for those that go together."""
    chance = 1.0
    groups = np.zeros(len(columns[0]), int)
    for codes in sorted(columns, key=agreement):
        pairs = equal_pairs(groups)
        groups = row_groups([groups, codes])
        given_others = equal_pairs(groups) / pairs if pairs >= rows else 0
        chance *= max(given_others, agreement(codes), 0.1 / rows)  # any value might tie, if rarely
    return chance


def subjects_without_key(table: Table) -> Grouping | None:
    """Group the rows that share the traits of one subject: predictors that repeat together.

    The factors of a designed experiment are unrelated, so they do not repeat together. Ordinary
    columns may be related, but one does not follow from the others.
    """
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
            lasting = _lasting(traits, rows)
            traits = lasting if _are_subjects(lasting, rows, table) else traits
            groups = _subjects(traits)
            return groups, (
                f"The columns {quoted_list(column.name for column in traits)} repeat together, as "
                f"if the rows were of {groups.max() + 1:,} subjects. The rows of each stay on one "
                "side of every split. If these very subjects are to be predicted, give one of the "
                "columns to --keep."
            )
    return None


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
    is_news = np.ones(len(columns), bool)

    traits = [start]
    groups = row_groups([start.codes[rows]])
    pairs = equal_pairs(groups)
    start_pairs = pairs
    signs: list[int] = []  # the traits whose repeating is evidence of its own
    is_sure = False
    while len(traits) < MOST_TRAITS:
        if not traits[-1].is_factor:
            is_open &= ~(is_number & restates(traits[-1].codes[rows], codes))
        left = pairs_within(groups, codes)
        is_fit = is_open & (left >= FIXED * pairs if is_sure else is_news)
        z = is_fit * (left - pairs * chance) / np.sqrt(pairs * chance * (1 - chance) + 1)
        best = int(z.argmax())
        if z[best] < LEAST_Z:
            break
        traits.append(columns[best])
        is_open[best] = False
        groups = row_groups([groups, codes[best]])
        pairs = left[best]
        # A column that this one settles, as a job does its sector, is no further evidence.
        is_settled = pairs_within(codes[best], codes) >= FIXED * equal_pairs(codes[best])
        is_news &= ~is_settled
        signs = [*(place for place in signs if not is_settled[place]), best]
        is_sure |= pairs > BEYOND_CHANCE * start_pairs * chance[signs].prod()
    return traits if is_sure else []


def _follow_from_each_other(traits: list[Column], rows: np.ndarray) -> bool:
    """Say whether rows that agree in the other traits tend to agree in each one too.

    Of three or more, one may hold more than the others, as an income does beside sex and region.
    """
    exceptions = sum(_kappa(trait, traits, rows) < LEAST_KAPPA for trait in traits)
    return exceptions <= (1 if len(traits) > 2 else 0)


def _kappa(trait: Column, traits: list[Column], rows: np.ndarray) -> float:
    """Give the agreement in a trait, beyond chance, of the rows that agree in the other traits."""
    own = trait.codes[rows]
    others = row_groups([each.codes[rows] for each in traits if each is not trait])
    agreeing = equal_pairs(row_groups([others, own])) / equal_pairs(others)
    return (agreeing - agreement(own)) / (1 - agreement(own))


def _lasting(traits: list[Column], rows: np.ndarray) -> list[Column]:
    """Leave out a trait that changes within the subjects whom the others mark, as an age does."""
    weakest = min(traits, key=lambda trait: _kappa(trait, traits, rows))
    others = [trait for trait in traits if trait is not weakest]
    codes = [trait.codes[rows] for trait in others]
    surplus = agreement(row_groups(codes)) / math.prod(map(agreement, codes))
    changes = _kappa(weakest, traits, rows) < LEAST_LASTING
    return others if changes and surplus > LEAST_SURPLUS else traits


def _subjects(traits: list[Column]) -> np.ndarray:
    """Number the subjects. A blank trait is taken from a row that agrees in all that is known."""
    codes = pd.DataFrame({trait.name: trait.codes for trait in traits})
    is_known = codes >= 0
    complete = codes[is_known.all(axis="columns")]
    for pattern, rows in is_known.groupby(list(codes)).groups.items():
        known = [name for name, is_in in zip(codes, np.atleast_1d(pattern), strict=True) if is_in]
        if 0 < len(known) < len(traits):
            alike = codes.loc[rows, known].merge(complete.drop_duplicates(known), how="left")
            codes.loc[rows] = alike[codes.columns].fillna(-1).to_numpy(int)
    return row_groups(list(codes.to_numpy().T))


def _are_subjects(traits: list[Column], rows: np.ndarray, table: Table) -> bool:
    """Say whether the groups are small or equal, have no key, and have outcomes of their own.

    Where the outcome only follows the traits, a model gains nothing by recognising a group.
    """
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
    return table.clustering(groups, rows, beyond=traits) > LEAST_EFFECT
