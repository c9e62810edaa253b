"""How a study selects, splits and cleans its datasets. config.yaml explains each key."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from bakeoff.options import Options
from bakeoff.outcomes import OUTCOMES

Task = Literal[*OUTCOMES]  # type: ignore[valid-type]
FEWEST_TRAINING_ROWS = 10
TrainRows = Annotated[int, Field(ge=FEWEST_TRAINING_ROWS)]


def _valid_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"it is not a regular expression ({error})") from error
    return pattern


class Selection(Options):
    rows_below: PositiveInt | None
    max_predictors: PositiveInt | None
    cells_below: PositiveInt | None
    tasks: list[Task] | None
    exclude_pattern: Annotated[str, AfterValidator(_valid_pattern)] | None
    also: list[str]
    describe_only: list[str]


class Splits(Options):
    scheme: Literal["holdout", "cross_validation"]
    test_share: float = Field(ge=0, le=0.9)
    stratify: bool
    parts: int = Field(ge=2)
    repeats: PositiveInt
    repeat_below_rows: PositiveInt | None
    folds: int = Field(ge=2)
    folds_per_model: bool
    file: Path | None
    train_rows: list[TrainRows] = Field([], exclude_if=lambda sizes: not sizes)  # as keys lacked it

    @property
    def most_splits(self) -> int:
        """How many splits one dataset gets at most, unless `file` has more."""
        if self.test_share == 0:
            return 1
        return self.repeats * (1 if self.scheme == "holdout" else self.parts)


class Cleaning(Options):
    rare_share: float = Field(ge=0, lt=0.5)
    learn_from: Literal["training_rows", "all_rows"]
    factors: list[str] | None
