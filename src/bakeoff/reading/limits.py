"""The largest and the smallest table that we take."""

from pathlib import Path

from bakeoff.errors import Refused

MOST_BYTES = 250_000_000
LONGEST_LINE = 5_000_000
MOST_ROWS = 500_000
MOST_COLUMNS = 2_000
MOST_CELLS = 10_000_000
MOST_LEVELS = 1_000
MOST_CODED_CELLS = 50_000_000  # with a column for each level of each factor
TOP_ROWS = 200  # where the header and the separator are looked for

MOST_CLASSES = 30

FEWEST_ROWS = 20
FEWEST_EVENTS = 10
FEWEST_TO_SCORE = 10  # new rows, for `validate`
FEWEST_TO_NAME = 3  # a level with fewer rows may point to a person, and is not stored
FEWEST_IN_SUBGROUP = 10  # a smaller group has no score to speak of, and may point to a person
PARTS = 5  # of the cross-validation; each part needs its own groups, times and events


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is too large."""
    for count, limit, unit, advice in (
        (rows, MOST_ROWS, "rows", "Take a sample of the rows."),
        (columns, MOST_COLUMNS, "columns", "Save the file with fewer columns."),
        (rows * columns, MOST_CELLS, "cells", "Take a sample of the rows, or fewer columns."),
    ):
        if count > limit:
            raise Refused(f"The table has too many {unit}; the limit is {limit:,}. {advice}")


def check_unpacked(path: Path, size: int) -> None:
    """Refuse a compressed file that holds too many bytes."""
    if size > MOST_BYTES:
        raise Refused(f"{path} unpacks to over {MOST_BYTES // 10**6} MB, the limit.")
