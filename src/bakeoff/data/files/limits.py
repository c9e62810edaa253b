"""The largest and the smallest table that we take."""

from bakeoff.errors import Refused

MOST_BYTES = 250_000_000
MOST_ROWS = 500_000
MOST_COLUMNS = 2_000
MOST_CELLS = 10_000_000
MOST_LEVELS = 1_000
MOST_CODED_CELLS = 50_000_000  # with a column for each level of each factor

FEWEST_ROWS = 20
FEWEST_EVENTS = 10
PARTS = 5  # of the cross-validation; each part needs its own groups, times and events


def check_size(rows: int, columns: int) -> None:
    for count, limit, unit, advice in (
        (rows, MOST_ROWS, "rows", "Take a sample of the rows."),
        (columns, MOST_COLUMNS, "columns", "Save the file with fewer columns."),
        (rows * columns, MOST_CELLS, "cells", "Take a sample of the rows, or fewer columns."),
    ):
        if count > limit:
            raise Refused(f"The table has {count:,} {unit}; the limit is {limit:,}. {advice}")


def check_levels(levels: dict[str, int], rows: int) -> None:
    if not levels:
        return
    name = max(levels, key=levels.__getitem__)
    limit = min(MOST_LEVELS, MOST_CODED_CELLS // rows - sum(levels.values()) + levels[name])
    if levels[name] > limit:
        raise Refused(
            f"Column {name!r} has {levels[name]:,} levels; in this table the limit is "
            f"{max(limit, 0):,}. Pass --drop {name!r}, or --group {name!r} if it marks subjects, "
            "or merge its levels."
        )
