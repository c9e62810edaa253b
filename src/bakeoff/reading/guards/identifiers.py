"""Columns that name or date the rows, and so predict nothing.

What is dropped depends on a column's values, or on its having no name, so that no score depends on
a name. A name may only lead to an objection, which the user settles.
"""

import re

import numpy as np

from bakeoff.reading import limits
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
SERIAL_DATES = (36_526, 49_309)  # the years 2000 to 2034, as a spreadsheet counts days
LONGEST_STUDY = 3_653  # days
LEAST_SECONDS = 1e8  # since 1970; no recent date has fewer
LEAST_DAYS = 3_000  # since 1960 or 1970; more than any year, or day of one
LEAST_LONG_ID = 10**7
FEWEST_VALUES = 10  # no column with fewer names the rows
NEARLY_ALL = 0.98  # of the rows; a few may have been saved twice


def named_as_subject(name: str) -> bool:
    return bool(SUBJECT_NAME.fullmatch("".join(words(name))))


def named_as_key(name: str) -> bool:
    return named_as_subject(name) or words(name)[-1:] in (["id"], ["uid"], ["identifier"])


def is_counter(column: Column) -> bool:
    """Say whether the values are whole numbers with hardly a gap, as those of a key are."""
    return column.is_whole and len(column.distinct) >= 0.95 * (np.ptp(column.distinct) + 1)


def holds_years(column: Column) -> bool:
    return YEARS[0] <= column.distinct[0] and column.distinct[-1] <= YEARS[1]


def row_label(column: Column, has_time: bool) -> str | None:
    """Say why this column labels rows and measures nothing, if it does."""
    ignored = "" if has_time else "; the folds ignore time unless it is given to --time"
    values = column.distinct
    rows = column.counts.sum()
    if column.is_date:
        return f"a date{ignored}"
    if column.is_factor and len(values) > max(rows / 2, FEWEST_VALUES):
        return f"an ID or free text: {len(values):,} different values in {rows:,} rows"
    if not column.is_whole:
        return None
    if len(values) >= limits.PARTS and values[0] > LEAST_SECONDS and not (values % DAY).any():
        return f"a date, saved as a count of seconds{ignored}"
    is_nameless = NAMELESS.fullmatch(column.name)
    if is_nameless and len(values) > max(rows / 5, FEWEST_VALUES) and values[0] >= 0:
        return "a row index: whole numbers in a column with no name"
    if rows < limits.FEWEST_ROWS or len(values) < NEARLY_ALL * rows:
        return None
    if _has_too_few_ties(values, rows) or np.ptp(np.diff(values)) == 0:
        if holds_years(column):
            return f"a time: one year for each row{ignored}"
        return "a row ID: whole numbers that count the rows"
    if values[0] >= LEAST_LONG_ID and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}"):
        return "a row ID or a time stamp: long whole numbers of one length, all different"
    return None


def _has_too_few_ties(values: np.ndarray, rows: int) -> bool:
    """Measurements this close together would tie, as birthdays do: over nine times, if never."""
    span = 2 * np.ptp(np.quantile(values, [0.25, 0.75]))
    expected = rows**2 / (2 * span)
    return bool(expected > 9 + 5 * (rows - len(values)))


def misleading_number(column: Column) -> Objection | None:
    """Object to numbers that could be measurements, but seem to be an ID or a date."""
    if column.is_factor:
        return None
    name = column.name
    date = _as_date(column)
    kind = _as_id(column) or date
    if kind is None:
        return None
    as_time = f"{flag('time', name)} to test on the future, " if date else ""
    return Objection(
        f"Column {name!r} is {kind}. Pass {flag('drop', name)} to leave it out, {as_time}or "
        f"{flag('keep', name)} to use it as a number.",
        {"drop": [name]},
    )


def _as_id(column: Column) -> str | None:
    if not column.is_whole:
        return None
    is_varied = len(column.distinct) > max(0.9 * column.counts.sum(), FEWEST_VALUES)
    if named_as_key(column.name) and is_varied:
        return "an ID, by its name"
    is_rising = (np.diff(column.codes) > 0).all()
    if is_rising and is_called(column.name, INDEX_NAME):
        return "a row index, since it rises from row to row"
    return None


def _as_date(column: Column) -> str | None:
    low, high = column.distinct[[0, -1]]
    if is_called(column.name, DATE_NAME) and high > LEAST_DAYS:
        return "a date saved as a number, by its name"
    if is_called(column.name, MOMENT_NAME) and low > LEAST_SECONDS and high < 3 * low:
        return "a date saved as a count of seconds, by its name"
    is_serial = SERIAL_DATES[0] <= low and high <= min(SERIAL_DATES[1], low + LONGEST_STUDY)
    if is_serial and column.is_whole and len(column.distinct) > FEWEST_VALUES:
        return f"a date as a spreadsheet counts it, by its range of {low:g} to {high:g}"
    return None
