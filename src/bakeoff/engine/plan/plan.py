"""The plan of a study: every table, split and fit, with the folder that holds its result.

A folder is named by its result's key, so what has not changed is not made again. The plan is
stored as `plan.json`, by which a later run tells whether the tables still stand.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from bakeoff.datasets.design import Cleaning, Splits
from bakeoff.datasets.sources.simulated import SimulatedSource
from bakeoff.datasets.sources.source import BundledSource, FileSource, PmlbSource, RealSource
from bakeoff.engine.config.config import Config
from bakeoff.models import Model, kind_of
from bakeoff.models.contract import Needs
from bakeoff.store import layout

DESCRIBED_ONLY = "described, but not fitted"
AnySource = PmlbSource | BundledSource | RealSource | FileSource | SimulatedSource


class Job(BaseModel):
    dataset: str
    folder: Path

    @property
    def record(self) -> Path:
        return self.folder / layout.RECORD


class Fetch(Job):
    source: AnySource = Field(discriminator="kind")
    inputs: dict[str, str]  # the checksums of its files
    cells: int  # roughly, before the data is read


class Split(Job):
    data: Path
    seed: int
    design: Splits
    train_rows: int | None = None  # for a learning curve


class Fit(Job):
    model: str
    kind: str
    settings: dict[str, Any]
    revision: int
    libraries: list[str]  # by the names that the model imports
    transparent: bool
    cleaning: Cleaning
    split: Split
    label: str | None = None
    needs: Needs = Needs()
    cost: float  # a rough guess, in seconds
    same_search: "Fit | None" = None  # it tried this grid on these folds, and chose otherwise

    def built(self) -> Model:
        return kind_of(self.kind)(**self.settings)


class Choice(BaseModel):
    dataset: str
    included: bool
    reason: str


class Variant(BaseModel):
    config: Config
    fits: list[Fit]


class Inheritance(BaseModel):
    """What `extends` takes over from a finished study."""

    folder: Path
    checksum: str  # of its scores, so that new ones make the tables again
    is_verified: bool  # whether that study recorded the checksum
    models: dict[str, list[str]]  # whose scores are taken over, by dataset
    afresh: dict[str, list[str]]  # the datasets or models that are fitted again, by the reason
    unavailable: dict[str, str]  # the earlier models that cannot be fitted here, with the reason
    to_score: list[str]  # the metrics that its scores lack, and that its predictions must give
    unscored: str  # a sentence on the models for which they cannot


class Plan(BaseModel):
    format: int = 3
    config: Config
    selection: list[Choice]
    fetches: dict[str, Fetch]
    fits: list[Fit]
    curve_fits: list[Fit]  # on fewer training rows
    variants: dict[str, Variant]
    inheritance: Inheritance | None = None
    metrics: dict[str, str]  # a fingerprint of the code of each of the user's, by column
    analysis_code: str  # a fingerprint, so that new code makes the tables again

    @cached_property
    def all_fits(self) -> list[Fit]:
        varied = [fit for variant in self.variants.values() for fit in variant.fits]
        return list({fit.folder: fit for fit in self.fits + self.curve_fits + varied}.values())

    @cached_property
    def real_datasets(self) -> dict[str, Fetch]:
        """The datasets that no simulation of this study draws."""
        fetches = self.fetches.items()
        return {name: job for name, job in fetches if not isinstance(job.source, SimulatedSource)}

    @property
    def is_simulation(self) -> bool:
        return not self.real_datasets

    @property
    def splits(self) -> list[Split]:
        return list({fit.split.folder: fit.split for fit in self.all_fits}.values())

    @property
    def jobs(self) -> list[Job]:
        return [*self.fetches.values(), *self.splits, *self.all_fits]

    def outputs(self, answers: Iterable[Path]) -> list[Path]:
        """List the files that may follow from the fits, given those of the last step."""
        names = [layout.PLAN, layout.SCORES, layout.SELECTION, layout.DATASETS, layout.PROVENANCE]
        names += [layout.LEARNING_CURVES] if self.curve_fits else []
        names += map(layout.dataset_scores, self.fetches)
        names += map(layout.variant_scores, self.variants)
        return [*(self.config.results / name for name in names), *answers]

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Write these files, by their names, into the study's folder."""
        self.config.owner.write(
            {
                self.config.results / name: text.encode() if isinstance(text, str) else text
                for name, text in files.items()
            }
        )

    def fits_on(self, dataset: str) -> list[Fit]:
        return self._fits_by_dataset[dataset]

    @cached_property
    def _fits_by_dataset(self) -> dict[str, list[Fit]]:
        fits: dict[str, list[Fit]] = {dataset: [] for dataset in self.fetches}
        for fit in self.fits:
            fits[fit.dataset].append(fit)
        return fits
