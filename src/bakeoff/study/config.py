"""The shape of a study's config. Its default values, with their meaning, are in config.yaml."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class UserFile(Section):
    """One of the user's own tables, with the options of `bakeoff compare`."""

    path: Path
    target: str
    group: str | None = None
    time: str | None = None
    drop: list[str] = []
    keep: list[str] = []
    positive: str | None = None
    categorical: list[str] = []
    na_values: list[str] = []
    sheet: str | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
