"""Columns that say how much a row counts: a survey's weights, and a frequency table's counts."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.pairs import agreement, equal_pairs, mostly_repeated, row_groups
from bakeoff.reading.guards.table import Table
from bakeoff.reading.matching import is_called
from bakeoff.reading.objections import Objection, flag

WEIGHT = re.compile(r"(weights?|wgts?|wts?)")
SURVEY_WEIGHT = re.compile(
    r"(sampl(e|ing)|samp|survey|svy|design|final|fnl|person|per|household|hh|post ?strat\w*|"
    rf"analysis|case|freq(uency)?|raked?|ipw?|p) ?({WEIGHT.pattern}|wght)( \w+)?|"
    r"wt ?(mec|int|ss)\w*( \w+)*|wght"
)
COUNT_NAME = re.compile(
    r"(.* )?(freq(uency|uencies|s)?|fw(eight|t)?|counts?|n|num(ber)?|total|people|persons|cases|"
    r"anzahl|effectif)( .*)?"
)
LEAST_SKEW = 3  # standard deviation over mean; no bodies' weights vary so much
LEAST_SHORTFALL = 3  # standard errors
LEAST_TIES = 0.1  # the chance that two outcomes are equal, under which they may be rows' means
MOST_TABULATED = 20  # columns; no wider table is one of counts, and the work stays linear


def unnamed_weight(column: Column, table: Table) -> Objection | None:
    """Object to a predictor that says how much each row counts."""
    name = column.name
    if column.is_factor or column.distinct[0] < 0:
        return None
    is_survey = _is_survey_weight(column)
    if not is_survey and not _is_frequency(column, table):
        return None
    what = "a survey weight" if is_survey else "the counts of a frequency table"
    return Objection(
        f"Column {name!r} looks like {what}. Pass {flag('weights', name)} to weight the rows by "
        f"it, {flag('drop', name)} to ignore it, or {flag('keep', name)} if it is an ordinary "
        "predictor.",
        {"drop": [name]} if is_survey else {"weights": name},
    )


def _is_survey_weight(column: Column) -> bool:
    """A bare `weight` is a body's, unless it averages 1 or is skewed as no bodies are."""
    if not is_called(column.name, WEIGHT):
        return is_called(column.name, SURVEY_WEIGHT)
    mean = column.values.mean()
    return abs(mean - 1) < 0.01 or column.values.std(ddof=0) > LEAST_SKEW * mean


def _is_frequency(column: Column, table: Table) -> bool:
    """Say whether the other predictors have one row for each outcome."""
    if table.rule.weights or not column.is_whole or not is_called(column.name, COUNT_NAME):
        return False
    if len(table.predictors) > MOST_TABULATED:
        return False
    others = [each.codes for each in table.predictors.values() if each is not column]
    return bool(others) and is_tabulated(others, table.target.codes)


def is_tabulated(
    others: Sequence[np.ndarray], outcome: np.ndarray, errors: float = LEAST_SHORTFALL
) -> bool:
    """Say whether rows that agree in all other codes share their outcome less than by chance.

    People who are alike never do that. The rows of a table of counts do, one for each outcome.
    """
    groups = row_groups(others)
    chance = agreement(outcome)
    expected = equal_pairs(groups) * chance
    shortfall = expected - equal_pairs(row_groups([groups, outcome]))
    return bool(shortfall > errors * np.sqrt(expected * (1 - chance)))


def counts_people(
    weights: pd.Series, others: Sequence[pd.Series], outcome: Sequence[pd.Series]
) -> bool:
    """Say whether the weights are the counts of a frequency table.

    A small table cannot show beyond doubt that it is one, and a name such as `Freq` then decides.
    """
    if not (weights.dropna() % 1 == 0).all():
        return False
    codes = [pd.factorize(each)[0] for each in others if not _numbers_the_rows(each)]
    if not codes:
        return False
    outcomes = row_groups([pd.factorize(each)[0] for each in outcome])
    is_likely = (
        is_called(str(weights.name), COUNT_NAME)
        and agreement(outcomes) >= LEAST_TIES
        and mostly_repeated(np.bincount(row_groups(codes)))
    )
    return is_tabulated(codes, outcomes, 0 if is_likely else LEAST_SHORTFALL)


def _numbers_the_rows(cells: pd.Series) -> bool:
    if not cells.is_unique:
        return False
    numbers = pd.to_numeric(cells, errors="coerce")
    return bool((numbers % 1 == 0).all() and numbers.is_monotonic_increasing)
