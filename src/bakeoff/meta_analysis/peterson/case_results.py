"""What the case studies need of the data and the fits, in a small file without a dataset's rows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bakeoff.datasets.cleaning import clean
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import derive_seed
from bakeoff.engine.plan.plan import Plan
from bakeoff.engine.steps.fitting import cleaned_predictors
from bakeoff.errors import Refused
from bakeoff.meta_analysis.peterson import case_statistics as statistics
from bakeoff.meta_analysis.peterson.variants import APPENDIX
from bakeoff.store.results import StoredFit, read_dataset

Records = list[dict[str, Any]]  # the rows of a table
Rows = dict[str, tuple[pd.DataFrame, np.ndarray]]  # by figure: the predictors and the outcome


class Histogram(BaseModel):
    counts: list[int]
    edges: list[float]


class CaseResults(BaseModel):
    models: dict[str, dict[str, Any]] = {}  # by figure: the estimator's JSON
    histograms: dict[str, tuple[Histogram, Histogram]] = {}  # the outcome as it is, and normalised
    terms: dict[str, Records] = {}
    described: dict[str, Records] = {}
    importances: dict[str, float] = {}
    sums: Records = []

    @classmethod
    def read(cls, path: Path) -> "CaseResults":
        try:
            return cls.model_validate_json(path.read_bytes()) if path.is_file() else cls()
        except ValueError as error:
            raise Refused(f"{path} cannot be read as a study's case studies: {error}") from error


def gather(plan: Plan) -> tuple[CaseResults, Rows]:
    """With the rows whose residuals a figure may show, which are not stored."""
    found, cases = CaseResults(), plan.config.case_studies
    rows: Rows = {}
    if not cases:
        return found, rows
    names = [name for name in cases.datasets if name in plan.fetches]
    datasets = {name: read_dataset(plan.fetches[name].folder) for name in names}
    for name, dataset in datasets.items():
        found.described[name] = _records(_described(dataset, plan.config.cleaning.rare_share))
        if name in cases.skewed:
            y = dataset.outcome.values
            found.histograms[name] = _histogram(y), _histogram(statistics.normalised(y))
    for label, variant in plan.variants.items():
        for fit in variant.fits if label in [*cases.effects, APPENDIX] else []:
            if (stored := StoredFit.read(fit.folder)).record["status"] != "ok":
                continue  # the run's last lines list it
            if label in cases.effects:
                dataset = datasets[fit.dataset]
                every = np.arange(len(dataset.outcome))
                [found.models[label]] = stored.models()
                rows[label] = cleaned_predictors(fit, dataset, every, every), dataset.outcome.values
            elif fit.settings["select"] == "1se":
                found.terms[fit.dataset] = _records(stored.coefficients().drop(columns="repeat"))
    if cases.parity in datasets and "rf" in plan.config.models:
        from bakeoff.meta_analysis.peterson.importance import forest_importances

        columns, y = datasets[cases.parity].predictors, datasets[cases.parity].outcome.values
        columns = columns.apply(lambda x: x.cat.codes if x.dtype == "category" else x)
        seed = derive_seed(plan.config.seed, cases.parity, "importances")
        importances = forest_importances(columns, y, seed)
        found.importances = importances.to_dict()
        bits = columns[statistics.standing_out(importances)]
        found.sums = _records(statistics.outcome_by_sum(bits, y))
    return found, rows


def _histogram(values: np.ndarray) -> Histogram:
    counts, edges = np.histogram(values, bins=20)
    return Histogram(counts=counts.tolist(), edges=edges.tolist())


def _described(dataset: Dataset, rare_share: float) -> pd.DataFrame:
    outcome = pd.Series(dataset.outcome.values, name="(outcome)")
    if dataset.outcome.class_rows():
        outcome = outcome.map("{:g}".format).astype("category")
    columns = clean(dataset.predictors, dataset.predictors, rare_share)
    return statistics.describe(pd.concat([outcome, columns], axis=1))


def _records(table: pd.DataFrame) -> Records:
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))
