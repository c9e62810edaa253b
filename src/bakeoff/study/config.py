"""The shape of a study's config. Its default values, with their meaning, are in config.yaml."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from bakeoff.data.files.options import UserFile
from bakeoff.data.options import Cleaning, Selection, Splits
from bakeoff.options import Options


def _usable_as_folder(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
        raise ValueError("a name is made of up to 100 letters, digits and _ . + -")
    return name


Name = Annotated[str, AfterValidator(_usable_as_folder)]
Overlay = dict[str, Any]  # config keys that take the place of the study's own


class Scoring(Options):
    auc_from_labels: list[str]
    cv_r2: Literal["pooled", "best_fold_mean"]
    r2_variance: Literal["test_rows", "all_rows"]


class VerdictOptions(Options):
    threshold: float = Field(gt=0, lt=1)
    notes: list[str] = []  # on how the models were adapted to the table


class Analysis(Options):
    reference: str
    margin: PositiveFloat
    stack: bool
    describe_from: Literal["data", "pmlb"]
    subsets: dict[Name, list[str]]
    verdict: VerdictOptions | None = None


class Effect(Options):
    x: str
    by: str | None = None
    at: list[float] | None = None
    residuals: bool = False


class EffectFigure(Options):
    dataset: str
    factors: list[str] | None = None
    plots: list[Effect] = Field(min_length=1)


class ManySplits(Options):
    dataset: str
    repeats: PositiveInt
    poly: PositiveInt


class CaseStudies(Options):
    scores: dict[Literal["table4", "table5", "table6", "table7"], list[str]]
    effects: dict[Literal["figure4", "figure5"], EffectFigure | None]
    skewed: list[str]
    many_splits: ManySplits | None
    parity: str | None

    @property
    def datasets(self) -> list[str]:
        single = [case.dataset for case in [*self.effects.values(), self.many_splits] if case]
        tabled = [name for names in self.scores.values() for name in names]
        return list(dict.fromkeys(filter(None, [*tabled, *single, *self.skewed, self.parity])))


class Audit(Options):
    tables: Path | None
    scores: Path | None


class Config(Options):
    name: Name
    folder: Path | None
    seed: int
    defaults: Literal["paper", "fair"]
    source: Literal["pmlb", "bundled"]
    pmlb_url: str = Field(pattern=r"^https?://")
    selection: Selection
    datasets: list[str] | None
    files: dict[Name, UserFile]
    splits: Splits
    cleaning: Cleaning
    models: list[Name] = Field(min_length=1)
    settings: dict[Name, dict[str, Any]]
    scoring: Scoring
    time_limit: PositiveFloat | None
    analysis: Analysis
    case_studies: CaseStudies | None
    variants: dict[Name, Overlay]
    repairs: dict[Name, Overlay]
    audit: Audit

    @property
    def results(self) -> Path:
        return self.folder or Path("results", self.name)
