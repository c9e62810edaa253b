"""What the case studies need of the data and the fits, in a small file without a dataset's rows."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.stats import norm, rankdata

from bakeoff.datasets.cleaning import clean
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import derive_seed
from bakeoff.engine.plan.plan import Plan
from bakeoff.engine.steps.fitting import cleaned_predictors
from bakeoff.errors import Refused
from bakeoff.meta_analysis.peterson.variants import APPENDIX
from bakeoff.store.results import StoredFit, read_dataset

Records = list[dict[str, Any]]  # the rows of a table
Rows = dict[str, tuple[pd.DataFrame, np.ndarray]]  # by figure: the predictors and the outcome


class Histogram(BaseModel):
    counts: list[int]
    edges: list[float]

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        counts, edges = np.histogram(values, bins=20)
        return cls(counts=counts.tolist(), edges=edges.tolist())


class CaseResults(BaseModel):
    """The content of case_studies.json."""

    models: dict[str, dict[str, Any]] = {}  # by figure: the estimator's JSON
    histograms: dict[str, tuple[Histogram, Histogram]] = {}  # the outcome as it is, and normalised
    terms: dict[str, Records] = {}
    described: dict[str, Records] = {}
    importances: dict[str, float] = {}
    sums: Records = []

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes()) if path.is_file() else cls()
        except ValueError as error:
            raise Refused(f"{path} cannot be read as a study's case studies: {error}") from error


def gather(plan: Plan) -> tuple[CaseResults, Rows]:
    """Collect the results, and the rows whose residuals a figure may show, which are not stored."""
    found = CaseResults()
    rows: Rows = {}
    cases = plan.config.case_studies
    if not cases:
        return found, rows
    names = [name for name in cases.datasets if name in plan.fetches]
    datasets = {name: read_dataset(plan.fetches[name].folder) for name in names}
    for name, dataset in datasets.items():
        found.described[name] = _described(dataset, plan.config.cleaning.rare_share)
        if name in cases.skewed:
            y = dataset.outcome.values
            normalised = norm.ppf((rankdata(y) - 0.5) / len(y))
            found.histograms[name] = (Histogram.of(y), Histogram.of(normalised))

    labels = [label for label in plan.variants if label in [*cases.effects, APPENDIX]]
    for label in labels:
        for fit in plan.variants[label].fits:
            stored = StoredFit.read(fit.folder)
            if stored.record["status"] != "ok":
                continue  # the run's last lines list it
            if label in cases.effects:
                dataset = datasets[fit.dataset]
                every = np.arange(len(dataset.outcome))
                [found.models[label]] = stored.models()
                rows[label] = (
                    cleaned_predictors(fit, dataset, every, every),
                    dataset.outcome.values,
                )
            elif fit.settings["select"] == "1se":
                found.terms[fit.dataset] = _records(stored.coefficients().drop(columns="repeat"))

    if cases.parity in datasets and "rf" in plan.config.models:
        seed = derive_seed(plan.config.seed, cases.parity, "importances")
        found.importances, found.sums = find_parity(datasets[cases.parity], seed)
    return found, rows


def find_parity(dataset: Dataset, seed: int) -> tuple[dict[str, float], Records]:
    """A forest's importances, and the mean outcome by the sum of the columns that stand out.

    For a 0/1 outcome, the squared error that a regression tree removes is Gini's impurity.
    """
    from sklearn.ensemble import RandomForestRegressor

    columns = dataset.predictors.apply(lambda x: x.cat.codes if x.dtype == "category" else x)
    y = dataset.outcome.values
    forest = RandomForestRegressor(n_estimators=500, random_state=seed).fit(columns.to_numpy(), y)
    importances = pd.Series(forest.feature_importances_, columns.columns)
    groups = pd.Series(y).groupby(columns[standing_out(importances)].sum(axis=1).to_numpy())
    sums = groups.agg(rows="size", mean_outcome="mean").reset_index(names="sum")
    return importances.to_dict(), _records(sums)


def standing_out(importances: pd.Series) -> list[str]:
    """The columns above the widest gap between neighbouring importances."""
    ranked = importances.sort_values(ascending=False)
    count = 1 + int(np.argmax(-np.diff(ranked))) if len(ranked) > 1 else 1
    return [name for name in importances.index if name in ranked.index[:count]]


def _described(dataset: Dataset, rare_share: float) -> Records:
    """A line with the quartiles of each number, and one with the count of each factor's level."""
    outcome = pd.Series(dataset.outcome.values, name="(outcome)")
    if dataset.outcome.class_rows():
        outcome = outcome.map("{:g}".format).astype("category")
    predictors = clean(dataset.predictors, dataset.predictors, rare_share)
    lines = []
    for name, column in pd.concat([outcome, predictors], axis=1).items():
        if column.dtype == "category":
            lines += [
                {"column": name, "level": level, "count": count, "share": count / len(column)}
                for level, count in column.value_counts(sort=False).items()
            ]
        else:
            q1, median, q3 = column.quantile([0.25, 0.5, 0.75])
            lines.append({"column": name, "median": median, "q1": q1, "q3": q3})
    columns = ["column", "level", "count", "share", "median", "q1", "q3"]
    return _records(pd.DataFrame(lines, columns=columns))


def _records(table: pd.DataFrame) -> Records:
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))
