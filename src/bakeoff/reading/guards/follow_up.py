"""The guards against a time to an event that is not given as one, or does not start at 0."""

import re

import numpy as np
import pandas as pd

from bakeoff.reading import lexicon
from bakeoff.reading.columns.column import Column
from bakeoff.reading.columns.numbers import read_numbers
from bakeoff.reading.guards.identifiers import holds_years
from bakeoff.reading.guards.leaks import gives_away
from bakeoff.reading.guards.table import Table
from bakeoff.reading.lexicon import CENSORING, ENDING, answer, label_text, mentions, says_event
from bakeoff.reading.matching import is_called, words
from bakeoff.reading.objections import Objection, flag
from bakeoff.reading.outcome.events import ask_for_event, event_labels

SPAN = (
    r"(time|t|duration|length|period|hours?|days?|weeks?|months?|mos?|years?|yrs?|tage|monate|"
    r"jahre|jours|mois)"
)
WATCH = (
    rf"(follow ?up|followed|fup?|surv(ival|ived)?|os|pfs|dfs|rfs|efs|at risk|observ(ed|ation)|"
    rf"{ENDING}|{CENSORING})"
)
FOLLOW_UP = re.compile(
    rf"({SPAN} (of |in )?)?(follow ?up|tte|person ?{SPAN})( (in )?{SPAN})*|"
    rf"(overall )?{WATCH} ?{SPAN}( (in )?{SPAN})?|{SPAN} (of |under )?{WATCH}|"
    rf"{SPAN} ?(to|until|till) ?(last )?({WATCH}|contact)( .*)?"
)
TIME_NAME = re.compile(r".*(time|dur|surv|follow|tenure|days|weeks|months).*|[a-z]?(os|fs)|t|tte")
END_NAME = (
    rf"{SPAN}|t?stop|exit|life ?span|cycles|mileage|aval|\w*dauer|\w*zeit|ti?empo|temps|d[íi]as|"
    rf"meses|giorni|mesi|age at ({ENDING}|last)"
)
STATUS_NAME = re.compile(
    rf"(vital ?|surv(ival)? ?)?({lexicon.STATUS})|(is |still )?(active|ongoing|retained)"
)
BESIDE_A_TIME = re.compile(r"outcome|observed|vital|(has )?left|ended|stopped|drop ?out|e|d")
ENTRY_NAME = r"age|entry|enter|t?start|begin|from"

FEWEST_TIMES = 10  # a column with fewer different values is a scale
MOST_STATUSES = 6
FEWEST_BY_CHANCE = 5  # rows that chance would put on the other side, for none to be a sign
MOST_SLIPS = 0.05  # of those rows
FEWEST_FOR_STATUS = 10  # the same, for a sign that a real effect could also leave
MOST_AT_END = 0.1  # of those rows, since a few have their event on a study's last day
LEAST_REACH = 0.5  # of the time, for one entry in twenty; its logarithm stays far below
MOST_TIES = 1 / 3  # of entries that are also the exit


def time_beside_status(column: Column, table: Table) -> Objection | None:
    """Object to predicting a time as a plain number, beside the column that says how it ended.

    It takes two of three signs: the target's name, the column's name or labels, and the data.
    """
    time = table.target
    if table.rule.event or not _could_be_time(time) or len(column.distinct) > MOST_STATUSES:
        return None
    is_time = is_called(time.name, TIME_NAME) or mentions(time.name, END_NAME)
    is_status = _is_status(column, lexicon.EVENT) or (is_time and _is_named_in(column, time))
    if is_time + is_status + _holds_the_longest(column, time) < 2:
        return None
    name = column.name
    doubt = (
        f"Column {name!r} seems to say whether {time.name!r} ended in an event or was censored. "
        f"If it is an ordinary predictor, pass {flag('keep', name)}. Otherwise the outcome is the "
        "time to that event."
    )
    asked = ask_for_event(doubt, event_labels(read_numbers(column.values, ".")))
    ordinary = {f"If {name!r} is an ordinary predictor": {"keep": [name]}}
    return Objection(asked.text, choices={**asked.choices, **ordinary})


def follow_up_time(column: Column, table: Table) -> Objection | None:
    """Object to predicting an event from how long each row was watched for it."""
    status = table.target
    if not status.is_factor or not _could_be_time(column):
        return None
    until_target = re.compile(rf"{SPAN} (to|until) {re.escape(' '.join(words(status.name)))}")
    is_follow_up = is_called(column.name, FOLLOW_UP) or is_called(column.name, until_target)
    # A customer's tenure is known before they leave, so here only an ending such as death counts.
    if not is_follow_up and not (is_called(column.name, TIME_NAME) and _is_status(status, ENDING)):
        return None
    return gives_away(
        column,
        table,
        "by its name it is the time of follow-up, which ends when the event happens",
        f" To predict that time, pass {flag('target', column.name)} {flag('event', status.name)}.",
    )


def late_entry(column: Column, table: Table) -> Objection | None:
    """Object to times that are counted from before their rows were first watched.

    A row could not have had the event before its entry, so leaving the column out does not help.
    """
    if not table.rule.event or column.is_factor or not _bounds_from_below(column, table.target):
        return None
    name = column.name
    time = table.rule.target
    ties = np.mean(column.values.to_numpy() == table.outcome.values)
    if ties > MOST_TIES and not mentions(name, ENTRY_NAME):
        how = f"it is another time of the same follow-up, and equal in {ties:.0%} of the rows"
        return gives_away(column, table, how) if name in table.predictors else None
    return Objection(
        f"Column {name!r} seems to mark a late entry: it is on the scale of {time!r}, and never "
        "later. The rows were then not watched from time 0, as the models assume, and every risk "
        "would be wrong, with or without this column. Give each subject one row, with the "
        f"predictors as they were at entry, and as the target the duration from its first {name!r} "
        f"to its last {time!r}, which is then no predictor. If the column is no time of entry, "
        f"pass {flag('keep', name)}, and {flag('drop', name)} too if it is not known at time 0."
    )


def spells(column: Column, table: Table) -> Objection | None:
    """Object to groups that are one subject's follow-up, cut into rows whose start is not given."""
    if not table.rule.event or column.name != table.spec.group:
        return None
    times = pd.Series(table.outcome.values)
    is_earlier = times < times.groupby(column.codes).transform("max")
    events = table.outcome.events()
    if is_earlier.sum() * events.mean() < FEWEST_FOR_STATUS or events[is_earlier].any():
        return None
    return Objection(
        f"The rows of each {column.name!r} seem to be spells of one follow-up, since only the last "
        "ever ends in the event. A later spell is then a late entry, and every risk would be "
        "wrong. Give each subject one row, with its whole duration and its first predictors, or "
        f"pass {flag('keep', column.name)} if each row is watched from time 0."
    )


def _could_be_time(column: Column) -> bool:
    if column.is_factor or len(column.distinct) <= FEWEST_TIMES:
        return False
    return column.distinct[0] >= 0 and not holds_years(column)


def _is_status(column: Column, events: str) -> bool:
    """Say whether the labels, or the name of a coded column, speak of such events or censoring."""
    if len(column.distinct) > MOST_STATUSES:
        return False
    labels = [label_text(label) for label in column.distinct.tolist()]
    if any(mentions(label, events) or re.fullmatch(CENSORING, label.lower()) for label in labels):
        return True
    is_named = mentions(column.name, f"{events}|{CENSORING}|survived")
    return _is_coded(column) and (is_named or is_called(column.name, STATUS_NAME))


def _is_coded(column: Column) -> bool:
    """Say whether the column holds a yes and a no, or a few digits."""
    labels = [label_text(label) for label in column.distinct.tolist()]
    are_codes = [each.isdigit() or answer(each) or says_event(each) is False for each in labels]
    return all(are_codes) and len(labels) <= 3


def _is_named_in(column: Column, time: Column) -> bool:
    """As `stroke` and `stroke_status` are in `days_to_stroke`, and `outcome` is in any time."""
    if is_called(column.name, BESIDE_A_TIME):
        return _is_coded(column) and len(column.distinct) == 2
    own = set(words(column.name)) - {"status", "event", "flag", "ind", "had"}
    return _is_coded(column) and bool(own) and own < set(words(time.name))


def _holds_the_longest(column: Column, time: Column) -> bool:
    """Say whether one label has nearly all of a heap of longest times, where a study ended."""
    at_end = column.codes[time.codes == len(time.distinct) - 1] + 1
    label = np.bincount(at_end).argmax()
    by_chance = len(at_end) * np.mean(column.codes + 1 != label)
    return bool(
        by_chance >= FEWEST_FOR_STATUS and np.sum(at_end != label) <= MOST_AT_END * by_chance
    )


def _bounds_from_below(column: Column, time: Column) -> bool:
    """Say whether the values come close to their own row's time and never pass it.

    They must pass the times of other rows, which an age beside days of follow-up may never do.
    """
    pairs = pd.DataFrame({"entry": column.values.to_numpy(), "exit": time.values.to_numpy()})
    pairs = pairs[pairs["entry"] > 0]
    by_chance = np.searchsorted(np.sort(time.values), pairs["entry"]).sum() / len(time.values)
    later = (pairs["entry"] > pairs["exit"]).sum()
    if by_chance < FEWEST_BY_CHANCE or later > MOST_SLIPS * by_chance:
        return False
    return bool((pairs["entry"] / pairs["exit"]).quantile(0.95) > LEAST_REACH)
