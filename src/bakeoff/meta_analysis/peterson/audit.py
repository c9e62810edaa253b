"""Our results beside published ones, and what each repair changes."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.scores import TEST_METRIC, held_out_means

CELL = ["table", "group", "statistic", "model"]
# In points, for a mean over datasets. The black boxes' folds and seeds are not known.
MEAN_TOLERANCE = {"srl": 0.2, "lasso": 0.2, "svm": 0.5, "rf": 1.5, "xgb": 3.0, "nn": 3.0}
NN_R2_TOLERANCE = 10.0
SHARE_TOLERANCE = 10.0  # points, for "best" and "within 5%", which hang on all six models
# For one dataset's score: the tolerance, and the share of datasets that must meet it.
FIT_TOLERANCE = {("srl", "lasso"): (0.002, 0.95), ("svm",): (0.01, 0.90)}
RANDOM_FIT_TOLERANCE = 0.05
SIGNIFICANCE = 0.05


def audit_cells(published: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Each published cell with `ours`, `difference`, `tolerance` and `verdict`.

    `published` has the columns of CELL, and `published`: the cell's text.
    """
    ours = {cell[:-1]: cell[-1] for cell in _our_cells(findings)}
    lines = []
    for cell in published.itertuples():
        table = cell.table if cell.table <= 3 else None
        value = ours.get((table, cell.group, cell.statistic, cell.model), np.nan)
        theirs = float(cell.published.removeprefix("<"))
        digits = len(cell.published.partition(".")[2])
        tolerance, verdict = np.nan, "not judged"
        if np.isnan(value):
            verdict = "missing"
        elif cell.statistic == "p":
            verdict = "within" if (value < SIGNIFICANCE) == (theirs < SIGNIFICANCE) else "outside"
        elif not cell.statistic.startswith("fit_seconds"):
            rounding = 0.5 * 10**-digits
            tolerance = rounding + _tolerance(cell, theirs, findings.reference)
            verdict = "within" if abs(value - theirs) <= tolerance + 1e-9 else "outside"
        lines.append((value, value - theirs, tolerance, verdict, digits))
    columns = ["ours", "difference", "tolerance", "verdict", "digits"]
    return published.join(pd.DataFrame(lines, columns=columns, index=published.index))


def mean_tolerance(model: str, metric: str) -> float:
    if model == "nn" and "r2" in metric:
        return NN_R2_TOLERANCE
    return MEAN_TOLERANCE.get(model, max(MEAN_TOLERANCE.values()))


def audit_fits(published: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """task, dataset, model, published, ours and difference, for unfloored test scores."""
    lines = []
    for task, metric in TEST_METRIC.items():
        theirs, ours = (
            frame[frame["task"] == task].groupby(["dataset", "model"])[metric].mean()
            for frame in (published, scores)
        )
        both = pd.DataFrame({"published": theirs, "ours": ours.reindex(theirs.index)})
        lines.append(both.reset_index().assign(task=task))
    fits = pd.concat(lines, ignore_index=True)
    return fits.assign(difference=fits["ours"] - fits["published"])


def agreement(fits: pd.DataFrame) -> pd.DataFrame:
    """How many fits lie within their tolerance. A fit that we lack does not."""
    lines = []
    for models, (tolerance, needed) in FIT_TOLERANCE.items():
        close = fits.loc[fits["model"].isin(models), "difference"].abs() <= tolerance
        if len(close):
            line = (close.sum(), len(close), tolerance, needed, close.mean() >= needed)
            lines.append((" and ".join(models), *line))
    return pd.DataFrame(lines, columns=["models", "close", "fits", "tolerance", "needed", "within"])


def audit_means(published: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Mean test scores in points, floored as in the paper."""
    ours, lines = held_out_means(scores), []
    for task, means in held_out_means(published).items():
        for model, theirs in means.mean().items():
            value = ours.get(task, pd.DataFrame()).mean().get(model, np.nan)
            tolerance = mean_tolerance(str(model), TEST_METRIC[task])
            lines.append((task, model, 100 * theirs, 100 * value, tolerance))
    table = pd.DataFrame(lines, columns=["task", "model", "published", "ours", "tolerance"])
    table["difference"] = table["ours"] - table["published"]
    return table.assign(within=table["difference"].abs() <= table["tolerance"])


def repair_effects(base: Findings, repairs: Mapping[str, Findings]) -> pd.DataFrame:
    """repair, metric, model, its mean and the change in it, and its line of Table 3.

    The study itself comes first, as the repair "none".
    """
    before = _means_and_contrasts(base)
    tables = {"none": before} | {name: _means_and_contrasts(f) for name, f in repairs.items()}
    changed = {name: t.assign(change=t["mean"] - before["mean"]) for name, t in tables.items()}
    return pd.concat(changed, names=["repair"]).reset_index()


def _means_and_contrasts(findings: Findings) -> pd.DataFrame:
    means = findings.performance[findings.performance["statistic"].str.contains("(?:r2|auc)_mean")]
    keys = [means["statistic"].str.removesuffix("_mean").rename("metric"), "model"]
    table = means.set_index(keys)[["value"]].rename(columns={"value": "mean"})
    columns = ["estimate", "ci_low", "ci_high", "p"]
    contrasts = _table3(findings).set_index(["metric", "term"]).rename_axis(table.index.names)
    return table.join(contrasts.reindex(columns=columns).astype(float))


def _table3(findings: Findings) -> pd.DataFrame:
    fitted = {k.name: v.terms for k, v in findings.mixed_models.items() if not isinstance(v, str)}
    if not fitted:
        return pd.DataFrame(columns=["metric", "term"])
    return pd.concat(fitted, names=["metric"]).reset_index("metric")


def _our_cells(findings: Findings) -> Iterator[tuple[int | None, str, str, str, float]]:
    """Every number that a published table might hold, in its units. Tables 4 to 7 are None."""
    if findings.characteristics is not None:
        for row in findings.characteristics.itertuples():
            yield 1, row.endpoint, "datasets", "", row.datasets
            yield 1, row.endpoint, f"{row.characteristic}_mean", "", row.mean
            yield 1, row.endpoint, f"{row.characteristic}_sd", "", row.sd
    for row in findings.performance.itertuples():
        unit = 1 if row.statistic.startswith("fit_seconds") else 100
        yield 2, row.task, row.statistic, row.model, unit * row.value
    for row in _table3(findings).itertuples():
        yield 3, row.metric, "p", row.term, row.p
        for statistic in ("estimate", "ci_low", "ci_high"):
            yield 3, row.metric, statistic, row.term, 100 * getattr(row, statistic)
    for row in findings.per_dataset.itertuples():
        for metric in ("cv_r2", "test_r2", "test_rmse", "test_auc", "fit_seconds"):
            yield None, row.dataset, metric, row.model, getattr(row, metric)


def _tolerance(cell: pd.Series, published: float, reference: str) -> float:
    """Besides the rounding of the printed value."""
    if cell.table == 1:
        return 0.0
    if cell.table == 2:
        is_share = cell.statistic in ("best", "within_5_percent")
        return SHARE_TOLERANCE if is_share else mean_tolerance(cell.model, cell.statistic)
    if cell.table == 3:
        own = 0 if cell.model == "intercept" else mean_tolerance(cell.model, cell.group)
        return own + mean_tolerance(reference, cell.group)
    known = (limit for models, (limit, _) in FIT_TOLERANCE.items() if cell.model in models)
    tolerance = next(known, RANDOM_FIT_TOLERANCE)
    return tolerance * published if cell.statistic == "test_rmse" else tolerance
