"""Columns that name or date the rows, and so predict nothing.

What is dropped depends on a column's values, or on its having no name, so that no score depends on
a name. A name may only lead to an objection, which the user settles.
"""

import re

import numpy as np

from bakeoff.reading.columns.column import Column
from bakeoff.reading.matching import is_called, words
from bakeoff.reading.objections import Objection, flag

KEY_WORDS = "id|identifier|uid|uuid|guid|key|no|nr|num|number|code"
SUBJECT_NAME = re.compile(
    r"(u?subj(ect)?|pat(ient)?|participant|person|respondent|individual|cust(omer)?|client|user|"
    r"member|student|pupil|employee|borrower|account|household|family|child|animal|mouse|rat|"
    rf"donor|player)({KEY_WORDS})?|mrn|pid|ptid"
)
# What we, pandas, readr and data.table call a column that has no name.
NAMELESS = re.compile(r"column 1|Unnamed: \d+(\.\d+)?|\.\.\.1|__index_level_\d+__|level_0")
INDEX_NAME = re.compile(r"index|idx|x|x 1|v1|row ?(names?|no|nr|num|number|index)?|obs|no|nr|seq")
DATE_NAME = re.compile(
    r"(?!.*\bto date)(.* )?((?!candi|vali|man|up)\w*date|datetime|timestamp|\w*datum|fecha|dob|"
    r"\w*dt)( .*)?"
)
MOMENT_NAME = re.compile(r"(.* )?(time|ts|epoch|created|updated|day)( .*)?|.* (at|on)")
YEARS = (1500, 2100)
DAY = 86_400


def named_as_subject(name: str) -> bool:
    return bool(SUBJECT_NAME.fullmatch("".join(words(name))))


def named_as_key(name: str) -> bool:
    return named_as_subject(name) or words(name)[-1:] in (["id"], ["uid"], ["identifier"])


def row_label(column: Column, has_time: bool) -> str | None:
    """Why this column labels rows and measures nothing, if it does."""
    ignored = "" if has_time else "; the folds ignore time unless it is given to --time"
    values, rows = column.distinct, column.counts.sum()
    if column.is_date:
        return f"a date{ignored}"
    if column.is_factor:
        if len(values) > max(rows / 2, 10):
            return f"an ID or free text: {len(values):,} different values in {rows:,} rows"
        return None
    if not column.is_whole:
        return None
    if len(values) >= 5 and values[0] > 1e8 and not (values % DAY).any():
        return f"a date, saved as a count of seconds{ignored}"
    if NAMELESS.fullmatch(column.name) and len(values) > max(rows / 5, 10) and values[0] >= 0:
        return "a row index: whole numbers in a column with no name"
    if rows < 20 or len(values) < 0.98 * rows:
        return None
    # Measurements this close together would tie, as birthdays do.
    span = 2 * np.ptp(np.quantile(values, [0.25, 0.75]))
    expected_ties = rows**2 / (2 * span)
    if expected_ties > 9 + 5 * (rows - len(values)) or np.ptp(np.diff(values)) == 0:
        if YEARS[0] <= values[0] and values[-1] <= YEARS[1]:
            return f"a time: one year for each row{ignored}"
        return "a row ID: whole numbers that count the rows"
    if values[0] >= 10**7 and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}"):
        return "a row ID or a time stamp: long whole numbers of one length, all different"
    return None


def misleading_number(column: Column, _: object = None) -> Objection | None:
    """Object to numbers that could be measurements, but whose name says that they are not."""
    if column.is_factor:
        return None
    name, values, rows = column.name, column.distinct, column.counts.sum()
    is_moment = values[0] > 1e8 and values[-1] < 3 * values[0]
    is_rising = len(values) == rows and bool((np.diff(column.codes) > 0).all())
    as_time = f"{flag('time', name)} to test on the future, "
    if column.is_whole and named_as_key(name) and len(values) > max(0.9 * rows, 10):
        kind, as_time = "an ID", ""
    elif column.is_whole and is_rising and is_called(name, INDEX_NAME):
        kind, as_time = "a row index", ""
    elif is_called(name, DATE_NAME) and values[-1] > 3_000:  # more than any year or day of one
        kind = "a date, saved as a number"
    elif is_called(name, MOMENT_NAME) and is_moment:
        kind = "a date, saved as a count of seconds"
    else:
        return None
    return Objection(
        f"By its name, column {name!r} is {kind}. Pass {flag('drop', name)} to leave it out, "
        f"{as_time}or {flag('keep', name)} to use it as a number.",
        {"drop": [name]},
    )
