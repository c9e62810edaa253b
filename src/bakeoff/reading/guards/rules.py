"""The list of guards. Each is a function that objects with a cause and a remedy, or gives None."""

from collections.abc import Callable, Iterator

import numpy as np

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.follow_up import follow_up_time, late_entry, spells, time_beside_status
from bakeoff.reading.guards.groups import hidden_groups
from bakeoff.reading.guards.identifiers import misleading_number
from bakeoff.reading.guards.leaks import how_it_leaks, leak
from bakeoff.reading.guards.missing_codes import missing_codes
from bakeoff.reading.guards.subjects import repeated_subjects
from bakeoff.reading.guards.table import Table
from bakeoff.reading.guards.weights import unnamed_weight
from bakeoff.reading.objections import Objected, Objection, flag

Guard = Callable[[Column, Table], Objection | None]

# A column gets the objection of the first guard that has one.
OF_ANY_COLUMN: tuple[Guard, ...] = (late_entry, spells)
OF_PREDICTORS: tuple[Guard, ...] = (
    *OF_ANY_COLUMN,
    time_beside_status,
    follow_up_time,
    leak,
    lambda column, _: missing_codes(column),
    lambda column, _: misleading_number(column),
    unnamed_weight,
)


def check_table(table: Table) -> tuple[np.ndarray | None, list[str]]:
    """Run every guard, and raise `Objected` with all that stands against fitting to the table.

    Otherwise give any groups of rows that must stay on one side of every split, and notes.
    """
    spec = table.spec
    found = _against_groups(table)
    for name, column in table.columns.items():
        objection = None if name in found else _against_column(column, table)
        if objection:
            found[name] = objection
    factors = [each for each in table.predictors.values() if each.is_factor]
    objections = [*found.values(), *_too_many_levels([f for f in factors if f.name not in found])]
    if objections:
        raise Objected(*objections)

    notes = list(_kept_leaks(table))
    if spec.group:
        return table.columns[spec.group].codes, notes
    hidden = None if spec.time or table.rule.frequencies else hidden_groups(table)
    return (hidden[0], [*notes, hidden[1]]) if hidden else (None, notes)


def _against_groups(table: Table) -> dict[str, Objection]:
    name = table.spec.group
    if name is None:
        return repeated_subjects(table)
    why = table.why_unfit(table.columns[name])
    text = f"--group: {why}. Group by another column, or by none."
    return {name: Objection(text, {"group": None})} if why else {}


def _against_column(column: Column, table: Table) -> Objection | None:
    name = column.name
    is_predictor = name in table.predictors
    if column.doubt and (is_predictor or name == table.spec.time):
        return column.doubt
    if name in table.spec.keep or name in table.rule.columns or column.date_form:
        return None
    if name == table.spec.time:  # a trend is no leak, however strong
        return late_entry(column, table) or (missing_codes(column) if is_predictor else None)
    guards = OF_PREDICTORS if is_predictor else OF_ANY_COLUMN
    return next(filter(None, (guard(column, table) for guard in guards)), None)


def _too_many_levels(factors: list[Column]) -> Iterator[Objection]:
    """Object to the factors for whose indicator columns there is no room."""
    used = 0
    for column in sorted(factors, key=lambda column: len(column.distinct)):
        name = column.name
        levels = len(column.distinct)
        limit = min(limits.MOST_LEVELS, limits.MOST_CODED_CELLS // len(column.codes) - used)
        if levels <= limit:
            used += levels
            continue
        yield Objection(
            f"Column {name!r} has {levels:,} levels; in this table the limit is {limit:,}. Pass "
            f"{flag('drop', name)}, or {flag('group', name)} if it marks subjects, or merge its "
            "levels.",
            {"drop": [name]},
        )


def _kept_leaks(table: Table) -> Iterator[str]:
    for name, column in table.predictors.items():
        is_kept = name in table.spec.keep and name != table.spec.time
        how = how_it_leaks(column, table) if is_kept else None
        if how:
            yield (
                f"{name} gives the outcome away: {how}. It was kept with --keep, and the scores "
                "hold only if it is known before the outcome is."
            )
