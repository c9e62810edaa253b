"""The options of a comparison, under the names that the command gives them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveInt, model_validator

from bakeoff.engine.config.analysis_options import check_margin
from bakeoff.errors import Refused
from bakeoff.models.contract import Shape
from bakeoff.reading.formats.grid import as_cell
from bakeoff.reading.user_file import UserFile


class CompareOptions(UserFile):
    margin: float = 2.0
    threshold: float = 0.5
    metric: str | None = None
    cores: PositiveInt | None = None
    max_terms: PositiveInt = 20
    always: list[str] = []
    increasing: list[str] = []
    decreasing: list[str] = []
    products: bool = Field(default=True, strict=True)
    steps: bool = Field(default=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _as_if_typed(cls, given: dict[str, Any]) -> dict[str, Any]:
        """In Python, a label may be 1 or True, a column may be 0, and one column needs no list."""
        typed = {name: value for name, value in given.items() if value is not None}
        for name in typed.keys() & cls.model_fields.keys():
            value, annotation = typed[name], cls.model_fields[name].annotation
            if name == "na_values" and isinstance(value, Mapping):  # by column, as pandas has it
                typed[name] = [f"{_text(c)}={v}" for c, own in value.items() for v in as_texts(own)]
            elif annotation == list[str]:
                typed[name] = as_texts(value)
            elif annotation in (str, str | None) and not hasattr(value, "__iter__"):
                typed[name] = _text(value)
        return typed

    @model_validator(mode="after")
    def _agree(self) -> Self:
        check_margin(self.margin)
        if not 0 < self.threshold < 1:
            raise Refused(
                f"--threshold is a probability between 0 and 1; {self.threshold:g} is not."
            )
        if both := set(self.increasing) & set(self.decreasing):
            raise Refused(f"Column {min(both)!r} is given to both --increasing and --decreasing.")
        return self

    def file(self, path: Path | None = None) -> UserFile:
        own = {name: getattr(self, name) for name in UserFile.model_fields}
        return UserFile.model_validate(own | {"path": path or self.path})

    def shape(self) -> Shape:
        monotone = dict.fromkeys(self.increasing, 1) | dict.fromkeys(self.decreasing, -1)
        own = self.model_dump(include=set(Shape.model_fields))
        return Shape.model_validate(own | {"monotone": monotone})


def as_texts(given: Any) -> list[str]:
    """Of None, one name or label, or many."""
    many = hasattr(given, "__iter__") and not isinstance(given, str)
    return [_text(each) for each in (given if many else [given]) if each is not None]


def _text(value: Any) -> str:
    return (
        value if isinstance(value, str) else str(as_cell(getattr(value, "item", lambda: value)()))
    )
