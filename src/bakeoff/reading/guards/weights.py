"""The guard against a survey's weights, or a frequency table's counts, among the predictors."""

import re

from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.frequencies import COUNT_NAME, is_tabulated
from bakeoff.reading.guards.table import Table
from bakeoff.reading.matching import is_called
from bakeoff.reading.objections import Objection, flag

WEIGHT = re.compile(r"(weights?|wgts?|wts?)")
SURVEY_WEIGHT = re.compile(
    r"(sampl(e|ing)|samp|survey|svy|design|final|fnl|person|per|household|hh|post ?strat\w*|"
    rf"analysis|case|freq(uency)?|raked?|ipw?|p) ?({WEIGHT.pattern}|wght)( \w+)?|"
    r"wt ?(mec|int|ss)\w*( \w+)*|wght"
)
MOST_TABULATED = 20  # columns; no wider table is one of counts, and the work stays linear


def unnamed_weight(column: Column, table: Table) -> Objection | None:
    """Object to a predictor that says how much each row counts."""
    name = column.name
    if column.is_factor or column.distinct[0] < 0:
        return None
    if _is_survey_weight(column):
        what, remedy = "a survey weight", {"drop": [name]}
    elif _is_frequency(column, table):
        what, remedy = "the counts of a frequency table", {"weights": name}
    else:
        return None
    return Objection(
        f"Column {name!r} looks like {what}. Pass {flag('weights', name)} to weight the rows by "
        f"it, {flag('drop', name)} to ignore it, or {flag('keep', name)} if it is an ordinary "
        "predictor.",
        remedy,
    )


def _is_survey_weight(column: Column) -> bool:
    """A bare `weight` is a body's, unless it averages 1 or is skewed as no bodies are."""
    if not is_called(column.name, WEIGHT):
        return is_called(column.name, SURVEY_WEIGHT)
    mean = column.values.mean()
    return abs(mean - 1) < 0.01 or column.values.std(ddof=0) > 3 * mean


def _is_frequency(column: Column, table: Table) -> bool:
    """Say whether the other predictors have one row for each outcome."""
    if table.rule.weights or not column.is_whole or not is_called(column.name, COUNT_NAME):
        return False
    if len(table.predictors) > MOST_TABULATED:
        return False
    others = [each.codes for each in table.predictors.values() if each is not column]
    return bool(others) and is_tabulated(others, table.target.codes)
