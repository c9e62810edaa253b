"""Frequency tables, which have a row for each kind of person and outcome, and a count."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.guards.pairs import agreement, equal_pairs, row_groups
from bakeoff.reading.matching import is_called

COUNT_NAME = re.compile(
    r"(.* )?(freq(uency|uencies|s)?|fw(eight|t)?|counts?|n|num(ber)?|total|people|persons|cases|"
    r"anzahl|effectif)( .*)?"
)
LEAST_SHORTFALL = 3  # standard errors


def is_tabulated(others: Sequence[np.ndarray], outcome: np.ndarray) -> bool:
    """Say whether rows that agree in all other codes share their outcome less than by chance.

    People who are alike never do that. The rows of a table of counts do, one for each outcome.
    """
    groups = row_groups(others)
    chance = agreement(outcome)
    expected = equal_pairs(groups) * chance
    shortfall = expected - equal_pairs(row_groups([groups, outcome]))
    return bool(shortfall > LEAST_SHORTFALL * np.sqrt(expected * (1 - chance)))


def counts_people(
    weights: pd.Series, others: Sequence[pd.Series], outcome: Sequence[pd.Series]
) -> bool:
    """Say whether the weights are the counts of a frequency table.

    A small table cannot show that it is tabulated, and a name such as `Freq` then decides.
    """
    codes = [pd.factorize(each)[0] for each in others if not _numbers_the_rows(each)]
    if not codes or not (weights.dropna() % 1 == 0).all():
        return False
    outcomes = row_groups([pd.factorize(each)[0] for each in outcome])
    if is_tabulated(codes, outcomes):
        return True
    has_like_rows = equal_pairs(row_groups(codes)) > 0
    has_few_outcomes = outcomes.max() < limits.MOST_CLASSES
    return is_called(str(weights.name), COUNT_NAME) and has_like_rows and has_few_outcomes


def _numbers_the_rows(cells: pd.Series) -> bool:
    if not cells.is_unique:
        return False
    numbers = pd.to_numeric(cells, errors="coerce")
    return bool((numbers % 1 == 0).all() and numbers.is_monotonic_increasing)
