"""The plan of a study: every table, split and fit, with the folder that holds its result.

A folder's name is a fingerprint of all that shapes the result. What has not changed keeps its
folder, and is not made again. The plan is stored as `plan.json` for the analysis to read.
"""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from bakeoff.study.config import Cleaning, Config, Splits, UserFile
from bakeoff.study.records import RECORD

PLAN_FILE = "plan.json"
DESCRIBED_ONLY = "described, but not fitted"


class Job(BaseModel):
    dataset: str
    folder: Path

    @property
    def record(self) -> Path:
        return self.folder / RECORD


class Fetch(Job):
    source: Literal["pmlb", "bundled", "file"]
    url: str | None = None
    file: UserFile | None = None
    cells: int  # roughly, before the data is read


class Split(Job):
    data: Path
    seed: int
    design: Splits


class Fit(Job):
    model: str
    kind: str
    settings: dict[str, Any]
    transparent: bool
    cleaning: Cleaning
    split: Split
    cost: float  # a rough guess, in seconds
    same_search: "Fit | None" = None  # it tried this grid on these folds, and chose otherwise


class Choice(BaseModel):
    dataset: str
    included: bool
    reason: str


class Variant(BaseModel):
    config: Config
    fits: list[Fit]


class Plan(BaseModel):
    config: Config
    selection: list[Choice]
    fetches: dict[str, Fetch]
    fits: list[Fit]
    variants: dict[str, Variant]
    analysis_code: str  # a fingerprint, so that new code makes the tables again

    @property
    def all_fits(self) -> list[Fit]:
        fits = self.fits + [fit for variant in self.variants.values() for fit in variant.fits]
        return list({fit.folder: fit for fit in fits}.values())

    @property
    def splits(self) -> list[Split]:
        return list({fit.split.folder: fit.split for fit in self.all_fits}.values())

    @property
    def jobs(self) -> list[Job]:
        return [*self.fetches.values(), *self.splits, *self.all_fits]

    @classmethod
    def read(cls, path: Path) -> "Plan":
        return cls.model_validate_json(path.read_bytes())
