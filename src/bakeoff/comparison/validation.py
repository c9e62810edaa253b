"""What a stored model did on further labelled rows. validation.json holds the same."""

from typing import Literal

from pydantic import BaseModel

from bakeoff.comparison.checks import hazard_items
from bakeoff.comparison.evidence import sections
from bakeoff.comparison.evidence.estimates import Measures
from bakeoff.comparison.evidence.general import Evidence, Exhibits
from bakeoff.comparison.evidence.performance import Performance
from bakeoff.comparison.evidence.profiles import NOTABLE, Profile, Shift
from bakeoff.comparison.evidence.sections import FEW_EVENTS, HELD, Look
from bakeoff.outcomes import OUTCOMES
from bakeoff.reading.schema import Schema
from bakeoff.render import text
from bakeoff.render.page import Item, Page, Section
from bakeoff.render.tables import Column, Table


class Update(BaseModel):
    """A recalibration: the new linear predictor is `intercept` + `slope` × the old one."""

    kind: Literal["intercept", "slope"]
    intercept: float | list[float] | None  # by class; None if a baseline hazard takes its place
    slope: float
    statistics: Measures  # of the recalibrated model, on the rows that it was fitted to


class Validation(Performance):
    """How well a stored model predicts further rows, and how they differ from its training rows.

    Scores are proportions. The reference on file formats explains every field.

    Attributes
    ----------
    metric, score, interval : str, float, tuple of float
        The headline score, such as "auc", with its value and 95% interval.
    statistics : dict
        By name, such as "calibration_slope", each statistic's `value`, `interval` and `se`.
    predictors : dict
        For each predictor of the equation, how these rows differ from the training rows.
    hazards : list
        For a time to an event, the tests of proportional hazards: by predictor, and then overall.
    update : Update or None
        Any recalibration: its `kind`, `intercept`, `slope` and optimistic `statistics`.
    in_words : list of str
        The paragraphs that `bakeoff validate` prints.

    Examples
    --------
    >>> slope = result.validate(later).validation.statistics["calibration_slope"]
    >>> slope.interval[0] < 1 < slope.interval[1]
    True
    """

    metric: str
    score: float
    interval: tuple[float, float] | None
    interval_level: float
    task: str
    target: str
    threshold: float
    horizon: float | None = None
    rows_used: int
    events: int | None
    dropped_rows: dict[str, int]
    training: Measures  # the statistics of the comparison's test rows
    predictors: dict[str, Shift]
    curves: dict[str, dict[str, tuple[list[float], list[float]]]]  # by plot and line: x and y
    notes: list[str]
    update: Update | None = None
    in_words: list[str] = []


def in_words(validation: Validation) -> list[str]:
    """The score, then calibration, then how the rows differ."""
    calibration = sections.calibration_in_words(validation)
    if coverage := validation.statistics.get("coverage"):
        held = HELD.shown(coverage)
        calibration += f" Its {HELD.ideal} prediction intervals held {held} of the rows."
    paragraphs = [_score_in_words(validation), calibration.strip()]
    if shifted := [name for name, each in validation.predictors.items() if each.is_notable]:
        names = text.listing(shifted, 6)
        paragraphs.append(
            f"Of the model's predictors, these differ from the training rows: {names}."
        )
    elif validation.training:
        paragraphs.append("No predictor of the model differs clearly from the training rows.")
    if validation.events is not None and validation.events < FEW_EVENTS:
        events = text.count(validation.events, "event")
        paragraphs.append(f"With only {events}, much is left unsure.")
    if validation.update:
        paragraphs.append(_update_in_words(validation.update))
    return [paragraph for paragraph in paragraphs if paragraph]


def _update_in_words(update: Update) -> str:
    changes = []
    if update.kind == "slope":
        changes.append(f"every coefficient was multiplied by {text.significant(update.slope)}")
    if update.intercept is None:
        changes.append("the baseline hazard was estimated anew")
    elif isinstance(update.intercept, list):
        changes.append("each class got a new intercept")
    else:
        changes.append(f"{text.significant(update.intercept)} was added to the intercept")
    return (
        "All that is about the model as it was. A copy was recalibrated to these rows: "
        f"{', and then '.join(changes)}. Its scores on these rows are optimistic, so validate "
        "it on others."
    )


def _score_in_words(validation: Validation) -> str:
    kind = OUTCOMES[validation.task]
    look = Look.of(kind.headline)
    own = validation.statistics[validation.metric]
    rows = f"these {validation.rows_used:,} rows"
    words = sections.score_in_words(kind, kind.headline, own, "the model", rows)
    earlier = validation.training.get(validation.metric)
    has_every_class = all(each["observed"].value for each in validation.classes.values())
    if earlier and earlier.value is not None and own.interval and has_every_class:
        digits, (_, low, high) = look.rounded(own)
        before = round(earlier.value, digits)
        side = "above" if before > high else "below" if before < low else "within"
        words += (
            f" The comparison's test rows gave {text.number(before, digits)}, {side} that interval."
        )
    return words


def page(
    validation: Validation, source: str, evidence: Evidence, exhibits: Exhibits, schema: Schema
) -> Page:
    """`source` names the file that the rows came from."""
    columns = {"These rows": validation.statistics}
    if validation.training:
        columns["The comparison's test rows"] = validation.training
    note = "The plots show the model as it was stored."
    if validation.update:
        columns["Recalibrated (optimistic)"] = validation.update.statistics
        note += " The recalibrated copy was fitted to these rows, so they cannot test it."
    if schema.group and not any(schema.group in each for each in validation.notes):
        note += f" Rows of one {schema.group} count together."
    brief = [f"The outcome is {validation.target}.", evidence.description()]
    brief += sections.left_out_in_words(validation.dropped_rows)
    performance = sections.performance_items(evidence, validation, columns, exhibits, note)
    performance += hazard_items(validation.hazards)
    items: list[Item] = [
        " ".join(filter(None, brief)),
        Section("How well it predicts", performance, id="performance"),
        Section("How these rows differ", [_shift_table(validation.predictors, schema)], id="rows"),
    ]
    title = f"Validating the model of {validation.target} on {source}"
    return Page(title, validation.in_words, items, validation.notes)


def _shift_table(shifts: dict[str, Shift], schema: Schema) -> Table:
    def cells(name: str, shift: Shift) -> list[str]:
        def summary(profile: Profile | None) -> str:
            return profile.in_words(schema.is_date(name), shift.levels) if profile else text.MISSING

        def missing(profile: Profile | None) -> str:
            return text.percent(profile.missing / profile.rows) if profile else text.MISSING

        difference = text.MISSING
        if shift.difference is not None:
            difference = text.number(shift.difference, 2, signed=True)
        return [
            name,
            summary(shift.training),
            summary(shift.new),
            missing(shift.training),
            missing(shift.new),
            text.percent(shift.unfamiliar),
            f"* {difference}" if shift.is_notable else difference,
            text.clipped(shift.of.removeprefix("level "), 16) if shift.difference else "",
        ]

    headers = ["Predictor", "Training rows", "These rows", "Missing then", "Missing now"]
    headers += ["Unfamiliar", "Difference", "In"]
    note = (
        "The predictors that the equation uses: a number's rounded median and quartiles, or shares "
        "of the rows. Unfamiliar: outside the fitted range, or a new level. Difference: these rows "
        "less the training rows, in standard deviations, of whichever differs most: the mean, a "
        f"level's share, or the share missing. A star marks one of {NOTABLE} or more that is "
        "beyond chance."
    )
    columns = [Column(header, at, text=at < 3) for at, header in enumerate(headers)]
    return Table("", [cells(*each) for each in shifts.items()], columns, [note])
