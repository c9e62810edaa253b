"""Rows that must stay on one side of every split, though no column of the table says so."""

import numpy as np
import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.pairs import BEYOND_CHANCE, agreement, first_rows, row_groups
from bakeoff.reading.guards.table import Table
from bakeoff.reading.guards.traits import shared_traits
from bakeoff.reading.guards.weights import is_tabulated
from bakeoff.reading.matching import quoted_list

Grouping = tuple[np.ndarray, str]  # each row's group, and a note that says why

LEAST_COPIES = 0.05  # share of the rows; fewer cannot move a score much
MOST_COPIES = 0.1  # share that one row may fill; more are a common case, such as all zeros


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
        originals = table.originals if columns is codes else first_rows(columns)
        repeats = rows - len(originals)
        if len(originals) < limits.FEWEST_ROWS or repeats < LEAST_COPIES * rows:
            return None
        groups = row_groups(columns)
        # Values that never tie among the originals still might, if rarely.
        chance = np.prod([max(agreement(each[originals]), 0.1 / rows) for each in columns])
        is_common_case = np.bincount(groups).max() > MOST_COPIES * rows
        if repeats > BEYOND_CHANCE * chance * rows**2 / 2 and not is_common_case:
            return groups, (
                f"{repeats:,} rows repeat the predictors of an earlier row. Such copies stay on "
                "one side of every split."
            )
    return None


def subjects_without_key(table: Table) -> Grouping | None:
    """Group the rows that share the traits of one subject."""
    traits = shared_traits(table)
    if not traits:
        return None
    groups = row_groups([column.codes for column in traits])
    return groups, (
        f"The columns {quoted_list(column.name for column in traits)} repeat together, as if the "
        f"rows were of {groups.max() + 1:,} subjects. The rows of each stay on one side of every "
        "split. If these very subjects are to be predicted, give one of the columns to --keep."
    )
