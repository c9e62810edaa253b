"""The keys of a study's config that say how its scores are analysed."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from bakeoff.errors import Refused
from bakeoff.meta_analysis.statistics.metrics import column_of
from bakeoff.options import Name, Options


class VerdictOptions(Options):
    threshold: float = Field(gt=0, lt=1)
    notes: list[str] = []  # on how the models were adapted to the table


class Analysis(Options):
    reference: str
    metric: str | None = None
    margin: PositiveFloat
    stack: bool = False
    describe_from: Literal["data", "pmlb"] = "data"
    subsets: dict[Name, list[str]] = {}
    development: dict[str, list[str]] = {}
    verdict: VerdictOptions | None = None

    @model_validator(mode="after")
    def _metric_is_known(self) -> Self:
        if self.metric and not self.verdict:
            column_of(self.metric, "analysis.metric")
        return self


class EffectPlot(Options):
    x: str
    by: str | None = None
    at: list[float] | None = None
    residuals: bool = False


class EffectFigure(Options):
    dataset: str
    factors: list[str] | None = None
    settings: dict[str, Any] = {}  # of the SRL, in place of the study's
    plots: list[EffectPlot] = Field(min_length=1)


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


def check_margin(margin: float) -> None:
    if not 0 < margin < 100:
        raise Refused(f"--margin is in points, above 0 and below 100; {margin:g} is not.")
