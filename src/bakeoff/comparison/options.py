"""The options of a comparison, under the names that the command gives them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, PositiveInt, StrictBool, model_validator

from bakeoff.errors import Refused
from bakeoff.reading.user_file import Help, UserFile

if TYPE_CHECKING:
    from bakeoff.models.contract import Shape

EQUATION = "The equation (repeat its columns at will)"


class CompareOptions(UserFile):
    """A table, and how its models are shaped and judged."""

    margin: Annotated[
        float,
        Field(gt=0, lt=100),
        Help("Points of the score that you would give up for a readable model.", "POINTS"),
    ] = 2.0
    threshold: Annotated[
        float, Help("The probability from which a row is called an event.", "P")
    ] = 0.5
    metric: Annotated[str | None, Help("Judge by this score, such as log_loss.", "NAME")] = None
    cores: Annotated[PositiveInt | None, Help("Cores to use; by default, all.", "N")] = None

    max_terms: Annotated[PositiveInt, Help("The most terms that it may have.", "N", EQUATION)] = 20
    always: Annotated[list[str], Help("In the equation, and not shrunk.", "COLUMN", EQUATION)] = []
    increasing: Annotated[
        list[str], Help("It never lowers the prediction.", "COLUMN", EQUATION)
    ] = []
    decreasing: Annotated[
        list[str], Help("It never raises the prediction.", "COLUMN", EQUATION)
    ] = []
    products: Annotated[
        StrictBool, Help("Whether a term may multiply columns.", heading=EQUATION)
    ] = True
    steps: Annotated[
        StrictBool, Help("Whether the prediction may jump at a value.", heading=EQUATION)
    ] = True

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if not 0 < self.threshold < 1:
            raise Refused(
                f"--threshold is a probability between 0 and 1; {self.threshold:g} is not."
            )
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
