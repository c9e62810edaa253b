"""The options of a comparison and of its model, under the names that the commands give them."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StrictBool,
    model_validator,
)

from bakeoff.errors import Refused
from bakeoff.options import Options
from bakeoff.reading.user_file import Help, UserFile

if TYPE_CHECKING:
    from bakeoff.models.contract import Shape

EQUATION = "The equation (--always, --increasing and --decreasing can be repeated)"
MODEL = "The model"
OUTCOME = "The outcome's columns, if the model does not know their names"
SCORECARD = "The workbook's scorecard (its odds are for two classes)"
THRESHOLD = Help("The probability from which a row is called an event.", "P")


def _probability(threshold: float) -> float:
    if not 0 < threshold < 1:
        raise Refused(f"--threshold is a probability between 0 and 1; {threshold:g} is not.")
    return threshold


Threshold = Annotated[float, AfterValidator(_probability)]


class CompareOptions(UserFile):
    """A table, and how its models are shaped and judged."""

    margin: Annotated[
        float,
        Field(gt=0, lt=100),
        Help(
            "How much of the score you would give up for a readable model. A point is 0.01 of R² "
            "or AUC.",
            "POINTS",
        ),
    ] = 2.0
    threshold: Annotated[Threshold, THRESHOLD] = 0.5
    metric: Annotated[str | None, Help("Judge by this score, such as log_loss.", "NAME")] = None
    seed: Annotated[NonNegativeInt | None, Help("Draw other splits, from this seed.", "N")] = None
    cores: Annotated[PositiveInt | None, Help("Cores to use; by default, all.", "N")] = None

    terms: Annotated[
        Path | None,
        Help(
            "Fit exactly the terms in this file, such as an edited terms.txt. The options below "
            "then shape only the searched equation that it is compared with.",
            "FILE",
            EQUATION,
        ),
    ] = None
    max_terms: Annotated[PositiveInt, Help("The most terms in the equation.", "N", EQUATION)] = 20
    always: Annotated[
        list[str],
        Help("Keep this column or term in the equation, and do not shrink it.", "TERM", EQUATION),
    ] = []
    increasing: Annotated[
        list[str],
        Help(
            "As this number rises, or from no to yes, the prediction never falls. "
            "Give other labels in order, as in 'grade=I<II<III'.",
            "COLUMN",
            EQUATION,
        ),
    ] = []
    decreasing: Annotated[
        list[str], Help("As this column rises, the prediction never rises.", "COLUMN", EQUATION)
    ] = []
    products: Annotated[
        StrictBool, Help("Whether a term may multiply columns.", heading=EQUATION)
    ] = True
    steps: Annotated[
        StrictBool, Help("Whether the prediction may jump at a value.", heading=EQUATION)
    ] = True

    @model_validator(mode="after")
    def _agree(self) -> Self:
        both = set(self.increasing) & set(self.decreasing)
        if both:
            raise Refused(f"Column {min(both)!r} is given to both --increasing and --decreasing.")
        return self

    def file(self, path: Path | None = None) -> UserFile:
        """Take the options that say how the table is read, perhaps from another path."""
        own = {name: getattr(self, name) for name in UserFile.model_fields}
        return UserFile.model_validate(own | {"path": path or self.path})

    def shape(self) -> "Shape":
        """Take the options that shape the equation."""
        from bakeoff.models.contract import Shape  # it needs pandas, which `--help` does not

        monotone = dict.fromkeys(self.increasing, 1) | dict.fromkeys(self.decreasing, -1)
        own = self.model_dump(include=set(Shape.model_fields))
        return Shape.model_validate(own | {"monotone": monotone})


class ModelOptions(Options):
    """What to change in a stored model before it is used."""

    size: Annotated[
        PositiveInt | None, Help("Use the best equation of at most this many terms.", "N", MODEL)
    ] = None
    horizon: Annotated[
        PositiveFloat | None, Help("The time by which a risk is given.", "TIME", MODEL)
    ] = None
    threshold: Annotated[Threshold | None, replace(THRESHOLD, heading=MODEL)] = None

    target: Annotated[str | None, Help("The column that it predicts.", "COLUMN", OUTCOME)] = None
    event: Annotated[
        str | None, Help("The column that says who had the event.", "COLUMN[=LABEL]", OUTCOME)
    ] = None
    exposure: Annotated[
        str | None, Help("The exposure, if the target is a count.", "COLUMN", OUTCOME)
    ] = None
    weights: Annotated[str | None, Help("The column of the rows' weights.", "COLUMN", OUTCOME)] = (
        None
    )


class Scaling(Options):
    """How a scorecard's points stand for odds. More points make the event less likely."""

    base_score: Annotated[int, Help("The total points at the base odds.", "POINTS", SCORECARD)] = (
        600
    )
    base_odds: Annotated[
        PositiveFloat, Help("The odds against the event at that total, as N to 1.", "N", SCORECARD)
    ] = 50
    points_to_double: Annotated[
        PositiveFloat, Help("This many more points double those odds.", "POINTS", SCORECARD)
    ] = 20
