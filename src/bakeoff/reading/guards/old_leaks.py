"""The guards against a column that gives the outcome away.

The bars are high on purpose: an honest predictor may well reach an AUC or an R² of 0.98.
"""

import re
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from bakeoff.outcomes import Outcome
from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.matching import is_called, words

MOST_ERRORS = 0.05  # as a share of the smaller class
MOST_CUTOFF_ERRORS = 0.02  # fewer, since the best of many cutoffs is partly luck
LEAST_R2 = 0.995
LEAST_RANK_R2 = 0.998

SPAN = r"(time|t|duration|length|period|days?|weeks?|months?|mos?|years?|yrs?)"
EVENT = r"(event|death|died|dead|relapse|recurrence|progression|failure|censor(ed|ing)?|cens)"
WATCH = r"(follow ?up|followed|fup?|surv(ival|ived)?|os|pfs|dfs|rfs|efs|at risk|observ(ed|ation))"
FOLLOW_UP = re.compile(
    rf"({SPAN} (of |in )?)?(follow ?up|tte|person ?{SPAN})( (in )?{SPAN})*|"
    rf"(overall )?({WATCH}|{EVENT}) ?{SPAN}( (in )?{SPAN})?|{SPAN} (of |under )?{WATCH}|"
    rf"{SPAN} ?(to|until|till) ?(last )?({EVENT}|{WATCH}|contact)( .*)?"
)
ANY_SPAN = re.compile(rf"(time|duration|days|weeks|months)( (in )?{SPAN})?")
ENDING = re.compile(rf"(.* )?({EVENT}|alive|deceased)( .*)?")
STATUS = re.compile(r"(.* )?(f?u?stat(us)?|delta)")  # an event only if it is coded as one


def leak_finder(outcome: Outcome) -> Callable[[Column], str | None]:
    """A function that says how one column gives the outcome away, if it does."""
    if classes := outcome.class_rows():
        return lambda column: _tells_classes(column, classes, outcome.values)
    ranks, events = _ranks(outcome.values), outcome.events() == 1
    has_both = min(events.sum(), (~events).sum()) >= limits.FEWEST_EVENTS
    return lambda column: (
        _explains(column, outcome.values, ranks)
        or (
            "alone it tells which rows have an event"
            if has_both and _tells(column, events)
            else None
        )
    )


def _tells_classes(column: Column, classes: list[np.ndarray], codes: np.ndarray) -> str | None:
    """Of several classes, an honest predictor may well set one apart."""
    if len(classes) == 2:
        return _tells(column, classes[1])
    if sum(_tells(column, members) is None for members in classes) <= 1:
        return "alone it tells the class of nearly every row"
    is_complete = not column.is_factor and (column.codes >= 0).all()
    if is_complete and _cuts_into_bands(codes.astype(int), column.values.to_numpy()):
        return "the classes are bands of its values"
    return None


def is_follow_up(column: Column, target: str, classes: Collection[str]) -> bool:
    """Whether this is, by its name, how long each row was watched for the target's event."""
    if not classes or column.is_factor or len(column.distinct) <= 10 or column.distinct[0] < 0:
        return False
    name = " ".join(words(column.name))
    until_target = rf"{SPAN} (to|until) {re.escape(' '.join(words(target)))}"
    is_event = any(is_called(label, ENDING) for label in (target, *classes)) or (
        is_called(target, STATUS) and all(label.isdigit() for label in classes)
    )
    return bool(
        FOLLOW_UP.fullmatch(name)
        or re.fullmatch(until_target, name)
        or (ANY_SPAN.fullmatch(name) and is_event)
    )


def _tells(column: Column, members: np.ndarray) -> str | None:
    rows, levels = len(members), column.codes + 1  # blank is a level too
    smaller_class = min(members.sum(), rows - members.sum())
    errors = min(
        int(np.count_nonzero((_mean_of_others(each, members) > 0.5) != members))
        for each in (levels, np.minimum(levels, 1))
    )
    allowed = MOST_ERRORS * smaller_class
    if errors > allowed and not column.is_factor:
        errors, allowed = _errors_by_cutoff(levels, members), MOST_CUTOFF_ERRORS * smaller_class
    if errors <= allowed:
        return f"alone it tells the class of {rows - errors:,} of {rows:,} rows"
    return None


def _explains(column: Column, outcome: np.ndarray, ranks: np.ndarray) -> str | None:
    levels, known = column.codes + 1, column.codes >= 0
    r2 = 1 - np.mean((outcome - _mean_of_others(levels, outcome)) ** 2) / outcome.var()
    if not column.is_factor and known.mean() >= 0.5 and np.ptp(outcome[known]) > 0:
        r2 = max(r2, _r2(column.values.to_numpy()[known], outcome[known]))
        ranks = ranks if known.all() else _ranks(outcome[known])
        if _r2(column.ranks[known], ranks) >= LEAST_RANK_R2 > r2:
            return "it puts the rows in the same order as the outcome"
    if r2 >= LEAST_R2:
        return f"alone it explains {r2:.1%} of the outcome's variance"
    if len(column.distinct) <= len(levels) / 10 and _cuts_into_bands(levels, outcome):
        return "its values are bands of the outcome"
    return None


def _r2(one: np.ndarray, other: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(one, other)[0, 1]) ** 2)


def _mean_of_others(levels: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Each row's outcome as the other rows of its level predict it."""
    others = np.bincount(levels)[levels] - 1
    sums = np.bincount(levels, outcome)[levels] - outcome
    return np.where(others > 0, sums / np.maximum(others, 1), outcome.mean())


def _errors_by_cutoff(levels: np.ndarray, members: np.ndarray) -> int:
    """The errors of the best rule "above or below a cutoff", with blanks as a class apart."""
    sizes, hits = np.bincount(levels), np.bincount(levels, members)
    rows, events = sizes[1:].cumsum(), hits[1:].cumsum()
    high_is_event = events + (rows[-1] - events[-1]) - (rows - events)
    among_blanks = min(hits[0], sizes[0] - hits[0])
    return int(min(high_is_event.min(), (rows[-1] - high_is_event).min()) + among_blanks)


def _cuts_into_bands(levels: np.ndarray, outcome: np.ndarray) -> bool:
    """Whether the levels' outcomes touch but never overlap. A large real effect leaves a gap."""
    sizes = np.bincount(levels)
    low, high = np.full(len(sizes), np.inf), np.full(len(sizes), -np.inf)
    np.minimum.at(low, levels, outcome)
    np.maximum.at(high, levels, outcome)
    order = np.argsort(low)[: np.count_nonzero(sizes)]
    gaps = low[order][1:] - high[order][:-1]
    if not len(gaps) or gaps.min() <= 0:
        return False
    spreads = [outcome[levels == level].std(ddof=1) for level in order[:100] if sizes[level] > 1]
    return bool(spreads and np.median(gaps) <= np.mean(spreads) / 2)


def _ranks(values: np.ndarray) -> np.ndarray:
    return pd.Series(values).rank().to_numpy()  # scipy.stats takes most of a second to import
