"""Step three: all that stands against fitting to these typed columns."""

from collections.abc import Callable, Iterator

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.companions import are_time_and_event, survey_weight, unnamed_event
from bakeoff.reading.grouping import unfit_groups
from bakeoff.reading.guards.identifiers import misleading_number
from bakeoff.reading.guards.missing_codes import missing_codes
from bakeoff.reading.guards.old_leaks import is_follow_up, leak_finder
from bakeoff.reading.guards.old_subjects import Subjects, find_subjects
from bakeoff.reading.matching import quoted_list
from bakeoff.reading.objections import Objection, flag
from bakeoff.reading.target import Target
from bakeoff.reading.user_file import UserFile


def guard(
    columns: dict[str, Column], predictors: dict[str, Column], target: Target, spec: UserFile
) -> tuple[list[Objection], list[str]]:
    """The objections, at most one for each column, and a note on each leak that the user kept."""
    found: dict[str, Objection] = {}
    notes = []
    if spec.group:
        if why := unfit_groups(columns[spec.group], target):
            text = f"--group: {why}. Group by another column, or by none."
            found[spec.group] = Objection(text, {"group": None})
    else:
        exempt = [*spec.keep, *filter(None, [spec.time, spec.event, spec.exposure, spec.weights])]
        usable = [column for column in predictors.values() if not column.is_constant]
        outcome = target.outcome.values
        if subjects := find_subjects(list(columns.values()), usable, outcome, exempt):
            found[subjects.key.name] = _repeated_subjects(subjects, target, spec)
    if spec.time and (doubt := columns[spec.time].doubt):
        found[spec.time] = doubt

    leak = leak_finder(target.outcome)
    labels = target.values.map(dict(enumerate(target.classes))).astype("category")
    own = Column((labels if target.classes else target.values).rename(spec.target))
    for name, column in predictors.items():
        if name in found:
            continue
        if column.doubt:
            found[name] = column.doubt
        elif name in spec.keep:
            if name != spec.time and (how := leak(column)):
                notes.append(
                    f"{name} gives the outcome away: {how}. It was kept with --keep, and the "
                    "scores hold only if it is known before the outcome is."
                )
        elif name == spec.time:  # a trend is no leak, however strong
            if column.date_form is None and (objection := missing_codes(column)):
                found[name] = objection
        elif objection := _against(column, leak, target, own, spec):
            found[name] = objection
    factors = [c for name, c in predictors.items() if c.is_factor and name not in found]
    return [*found.values(), *_too_many_levels(factors, len(target.values))], notes


def _against(
    column: Column,
    leak: Callable[[Column], str | None],
    target: Target,
    own: Column,
    spec: UserFile,
) -> Objection | None:
    """`own` is the target's column."""
    name = column.name
    if not spec.event and (objection := unnamed_event(own, column)):
        return objection
    how, instead = leak(column), ""
    if is_follow_up(column, spec.target, target.classes) or (
        target.classes and are_time_and_event(column, own)
    ):
        how = how or "by its name it is the time of follow-up, which ends when the event happens"
        instead = (
            f" To predict that time, pass {flag('target', name)} {flag('event', spec.target)}."
        )
    if how:
        return Objection(
            f"Column {name!r} gives {spec.target!r} away: {how}. Pass {flag('drop', name)}, "
            f"or {flag('keep', name)} if it is really known before the outcome is.{instead}",
            {"drop": [name]},
        )
    if column.is_factor:
        return None
    return missing_codes(column) or misleading_number(column) or survey_weight(column)


def _repeated_subjects(subjects: Subjects, target: Target, spec: UserFile) -> Objection:
    key, name = subjects.key, subjects.key.name
    same = f", each with its own {quoted_list(subjects.traits, 3)}" if subjects.traits else ""
    text = (
        f"Column {name!r} seems to mark repeated subjects: {len(key.distinct):,} of them in "
        f"{len(key.values):,} rows{same}. A model could recognise a subject that it was trained "
        f"on, even without this column. Pass {flag('group', name)} to test on unseen subjects, "
        f"or {flag('keep', name)} if it is an ordinary predictor"
    )
    # With --time, subjects who come again would leave no past to train on.
    if spec.time or unfit_groups(key, target):
        return Objection(
            f"{text}, or if these very subjects are to be predicted.", {"keep": [name]}
        )
    return Objection(f"{text}.", {"group": name})


def _too_many_levels(factors: list[Column], rows: int) -> Iterator[Objection]:
    room = limits.MOST_CODED_CELLS // rows
    for column in sorted(factors, key=lambda column: len(column.distinct)):
        name, levels = column.name, len(column.distinct)
        if levels <= (limit := min(limits.MOST_LEVELS, room)):
            room -= levels
            continue
        yield Objection(
            f"Column {name!r} has {levels:,} levels; in this table the limit is {limit:,}. Pass "
            f"{flag('drop', name)}, or {flag('group', name)} if it marks subjects, or merge its "
            "levels.",
            {"drop": [name]},
        )
