"""Columns that say how much a row counts: a survey's weights, and a frequency table's counts."""

import re
from collections.abc import Collection

import numpy as np

from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.pairs import agreement, equal_pairs, mostly_repeated, row_groups
from bakeoff.reading.guards.table import Table
from bakeoff.reading.matching import is_called, quoted_list
from bakeoff.reading.objections import Objection, flag, refusal

WEIGHT = re.compile(r"(weights?|wgts?|wts?)")
SURVEY_WEIGHT = re.compile(
    r"(sampl(e|ing)|samp|survey|svy|design|final|fnl|person|per|household|hh|post ?strat\w*|"
    rf"analysis|case|freq(uency)?|raked?|ipw?|p) ?({WEIGHT.pattern}|wght)( \w+)?|"
    r"wt ?(mec|int|ss)\w*( \w+)*|wght"
)
COUNT_NAME = re.compile(
    r"(.* )?(freq(uency|uencies|s)?|fw(eight|t)?|counts?|n|num(ber)?|total|people|persons|cases|"
    r"patients|respondents|subjects|anzahl|häufigkeit|effectif|frecuencia)( .*)?"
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
    others = [each for each in table.predictors.values() if each is not column]
    return len(others) < MOST_TABULATED and is_tabulated(others, table)


def is_tabulated(columns: Collection[Column], table: Table) -> bool:
    """Say whether rows that agree in these columns share their outcome less than by chance.

    People who are alike never do that. The rows of a table of counts do, one for each outcome.
    """
    if not columns:
        return False
    groups = row_groups([column.codes for column in columns])
    chance = agreement(table.outcome_codes)
    expected = equal_pairs(groups) * chance
    shortfall = expected - equal_pairs(row_groups([groups, table.outcome_codes]))
    return bool(shortfall > LEAST_SHORTFALL * np.sqrt(expected * (1 - chance)))


def counts_people(table: Table) -> bool:
    """Say whether the weights are the counts of a frequency table.

    Refuse a table that would be one but for columns that tell the rows for yes from those for no.
    """
    weights = table.columns.get(table.rule.weights or "")
    if weights is None or not weights.is_whole or not table.predictors:
        return False
    predictors = list(table.predictors.values())
    if _are_kinds_of_people(predictors, weights.name, table):
        return True
    # A column that describes people has each of its values in a row for each outcome.
    most = min(max(len(each.distinct) for each in predictors) - 1, len(table.outcome) / 2)
    varied = [each.name for each in predictors if len(each.distinct) > most]
    names = [name for name in varied if name not in table.spec.keep]
    kinds = [each for each in predictors if each.name not in names]
    if not _are_kinds_of_people(kinds, weights.name, table):
        return False
    raise refusal(
        f"{quoted_list(names)} is a row index, a percentage or the like: the other columns form a "
        f"frequency table, whose people {weights.name!r} counts. Pass "
        f"{' '.join(flag('drop', name) for name in names)}, or --keep if it describes the people.",
        drop=names,
    )


def _are_kinds_of_people(columns: Collection[Column], counts: str, table: Table) -> bool:
    """A small table cannot show it beyond doubt, and a name such as `Freq` then decides."""
    if is_tabulated(columns, table):
        return True
    if not columns or not is_called(counts, COUNT_NAME):
        return False
    groups = row_groups([column.codes for column in columns])
    return (
        agreement(table.outcome_codes) >= LEAST_TIES
        and mostly_repeated(np.bincount(groups))
        and not equal_pairs(row_groups([groups, table.outcome_codes]))
    )
