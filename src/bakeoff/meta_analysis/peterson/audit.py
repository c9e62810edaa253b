"""A study beside the published tables and scores, and beside its own repairs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.engine.resources import ROOT
from bakeoff.errors import Refused
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson.performance import characteristics, mixed_models, performance
from bakeoff.meta_analysis.peterson.repairs import repairs_section
from bakeoff.meta_analysis.peterson.variants import REPAIR
from bakeoff.meta_analysis.report import Report
from bakeoff.meta_analysis.statistics.paired import ALPHA
from bakeoff.meta_analysis.statistics.scores import by_task, dataset_means
from bakeoff.meta_analysis.study import Study, read_study
from bakeoff.meta_analysis.wording import TASKS
from bakeoff.outcomes import OUTCOMES
from bakeoff.render.names import model_name
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import number, points
from bakeoff.store import layout
from bakeoff.store.csv_files import to_csv

CELL = ["table", "group", "statistic", "model"]
VERDICTS = ["within", "outside", "missing", "not judged"]
# In points, for a mean over datasets. The black boxes' folds and seeds are not known.
MEAN_TOLERANCE = {"srl": 0.2, "lasso": 0.2, "svm": 0.5, "rf": 1.5, "xgb": 3.0, "nn": 3.0}
NN_R2_TOLERANCE = 10.0
SHARE_TOLERANCE = 10.0  # points, for "best" and "within 5%", which hang on all six models
# For one dataset's score: the tolerance, and the share of datasets that must meet it.
FIT_TOLERANCE = {("srl", "lasso"): (0.002, 0.95), ("svm",): (0.01, 0.90)}
RANDOM_FIT_TOLERANCE = 0.05


def add_audit(report: Report, study: Study) -> None:
    """Add the sections that the study's config asks for, as far as their files are there."""
    if not study.provenance:
        return
    config = study.provenance.config
    # The published tables hold the study's own models, by the headline metrics.
    ours = Findings(study, config.analysis.model_copy(update={"metric": None}))

    def located(path: Path | None, what: str) -> Path | None:
        """A shipped study's files are named from the root of its checkout."""
        if not path:
            return None
        for place in (path, ROOT / path):
            if place.is_file():
                return place
        report.left_out.append(f"{what}: it needs {path}.")
        return None

    repaired = {}
    for name in config.repairs:
        path = located(study.path / layout.variant_scores(REPAIR + name), f"The repair {name}")
        if path:
            repaired[name] = replace(ours, study=read_study(path))
    if repaired:
        report.sections.append(repairs_section(ours, repaired))
    path = located(config.audit.scores, "The audit of the published scores")
    if path:
        published = read_study(path).scores
        fits = audit_fits(published, study.scores)
        # Kept off the page, which may be passed on: these scores are their authors'.
        report.files[layout.AUDIT_FITS] = to_csv(fits).encode()
        tables = [means_table(published, study.scores), agreement_table(fits)]
        report.sections.append(Section("Audit of the published scores", tables))
    path = located(config.audit.tables, "The audit of the published tables")
    if path:
        report.sections.append(_cells_section(audit_cells(read_cells(path), ours)))


def read_cells(path: Path) -> pd.DataFrame:
    """Read published cells: the columns of CELL, and `published`, which is the cell's text."""
    columns = dict.fromkeys([*CELL, "published"], str) | {"table": int}
    try:
        cells = pd.read_csv(
            path, comment="#", usecols=list(columns), dtype=columns, keep_default_na=False
        )
        cells["published"].str.removeprefix("<").astype(float)
    except ValueError as error:
        raise Refused(f"{path} is not a file of table cells: {error}") from error
    return cells


def audit_cells(published: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Add `ours`, `difference`, `tolerance`, `verdict` and `digits` to each published cell."""
    ours = dict(_our_cells(findings))
    lines = []
    for cell in published.itertuples():
        table = cell.table if cell.table <= 3 else None
        value = ours.get((table, cell.group, cell.statistic, cell.model), np.nan)
        theirs = float(cell.published.removeprefix("<"))
        digits = len(cell.published.partition(".")[2])
        tolerance = np.nan
        verdict = "not judged"
        if np.isnan(value):
            verdict = "missing"
        elif cell.statistic == "p":
            verdict = "within" if (value < ALPHA) == (theirs < ALPHA) else "outside"
        elif not cell.statistic.startswith("fit_seconds"):
            rounding = 0.5 * 10**-digits
            tolerance = rounding + _cell_tolerance(cell, theirs, findings.reference)
            verdict = "within" if abs(value - theirs) <= tolerance + 1e-9 else "outside"
        lines.append((value, value - theirs, tolerance, verdict, digits))
    columns = ["ours", "difference", "tolerance", "verdict", "digits"]
    return published.join(pd.DataFrame(lines, columns=columns, index=published.index))


def _our_cells(findings: Findings) -> Iterator[tuple[tuple[int | None, str, str, str], float]]:
    """Every number that a published table might hold, in its units. Tables 4 to 7 are None."""
    if findings.study.datasets is not None:
        for row in characteristics(findings.study.datasets).itertuples():
            yield (1, row.endpoint, "datasets", ""), row.datasets
            yield (1, row.endpoint, f"{row.characteristic}_mean", ""), row.mean
            yield (1, row.endpoint, f"{row.characteristic}_sd", ""), row.sd
    for row in performance(findings).itertuples():
        unit = 1 if row.statistic.startswith("fit_seconds") else 100
        yield (2, row.task, row.statistic, row.model), unit * row.value
    for row in mixed_models(findings).terms.itertuples():
        yield (3, row.metric, "p", row.term), row.p
        for statistic in ("estimate", "ci_low", "ci_high"):
            yield (3, row.metric, statistic, row.term), 100 * getattr(row, statistic)
    for row in findings.per_dataset.itertuples():
        for metric in ("cv_r2", "test_r2", "test_rmse", "test_auc", "fit_seconds"):
            yield (None, row.dataset, metric, row.model), getattr(row, metric)


def _mean_tolerance(model: str, metric: str) -> float:
    if model == "nn" and "r2" in metric:
        return NN_R2_TOLERANCE
    return MEAN_TOLERANCE.get(model, max(MEAN_TOLERANCE.values()))


def _cell_tolerance(cell: Any, published: float, reference: str) -> float:
    """The tolerance besides the rounding of the printed value."""
    if cell.table == 1:
        return 0.0
    if cell.table == 2:
        is_share = cell.statistic in ("best", "within_5_percent")
        return SHARE_TOLERANCE if is_share else _mean_tolerance(cell.model, cell.statistic)
    if cell.table == 3:
        own = 0 if cell.model == "intercept" else _mean_tolerance(cell.model, cell.group)
        return own + _mean_tolerance(reference, cell.group)
    known = (limit for models, (limit, _) in FIT_TOLERANCE.items() if cell.model in models)
    tolerance = next(known, RANDOM_FIT_TOLERANCE)
    return tolerance * published if cell.statistic == "test_rmse" else tolerance


def _cells_section(cells: pd.DataFrame) -> Section:
    counts = pd.crosstab(cells["table"], cells["verdict"]).reindex(columns=VERDICTS, fill_value=0)
    note = (
        "A tolerance includes the rounding of the printed value. A p-value is within if it lies on "
        "the same side of 0.05. Run times are not judged: the machines differ, and the paper "
        "printed times of a minute or more in minutes."
    )
    summary = Table(
        "The published tables' cells are counted by whether ours are within tolerance.",
        counts.reset_index(),
        [Column(name.capitalize(), name) for name in ["table", *VERDICTS]],
        [note],
        name="audit_summary",
    )
    columns = [
        Column("Group", "group"),
        Column("Statistic", "statistic", text=True),
        Column("Model", "model", model_name, text=True),
        Column("Verdict", "verdict", text=True),
        Column("Published", lambda row: row["published"].replace("-", "−")),
        Column("Ours", lambda row: number(row["ours"], row["digits"] + 1)),
        Column("Difference", lambda row: number(row["difference"], row["digits"] + 1, signed=True)),
        Column("Tolerance", lambda row: number(row["tolerance"], row["digits"] + 1)),
    ]
    every = Table(
        "Every published cell stands beside ours.",
        cells.sort_values("table", kind="stable"),
        columns,
        name="audit",
        heading="Table {table}".format_map,
        data=cells.drop(columns="digits"),
    )
    return Section("Audit of the published tables", [summary, every])


def audit_fits(published: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """dataset, model, published, ours, task and difference, for unfloored test scores."""
    tables = []
    for task, fits in by_task(published).items():
        theirs, ours = (
            frame.groupby(["dataset", "model"])[OUTCOMES[task].headline.name].mean()
            for frame in (fits, scores)
        )
        both = pd.DataFrame({"published": theirs, "ours": ours.reindex(theirs.index)})
        tables.append(both.reset_index().assign(task=task))
    fits = pd.concat(tables, ignore_index=True)
    return fits.assign(difference=fits["ours"] - fits["published"])


def agreement_table(fits: pd.DataFrame) -> Table:
    """Count the fits that lie within their tolerance. A fit that we lack does not."""
    lines = []
    for models, (tolerance, needed) in FIT_TOLERANCE.items():
        close = fits.loc[fits["model"].isin(models), "difference"].abs() <= tolerance
        if len(close):
            within = close.mean() >= needed
            lines.append((" and ".join(models), close.sum(), len(close), tolerance, needed, within))
    data = pd.DataFrame(lines, columns=["models", "close", "fits", "tolerance", "needed", "within"])
    columns = [
        Column("Models", "models"),
        Column("Tolerance", "tolerance"),
        Column("Fits that agree", "{close} of {fits}".format_map),
        Column("Share (%)", lambda row: row["close"] / row["fits"], points),
        Column("Needed (%)", "needed", partial(points, digits=0)),
        Column("Within", "within", _yes_or_no),
    ]
    title = "So many single test scores agree with the published ones."
    return Table(title, data, columns, name="audit_agreement")


def means_table(published: pd.DataFrame, scores: pd.DataFrame) -> Table:
    """Mean test scores in points, floored as in the paper."""
    lines = []
    for task, fits in by_task(published).items():
        metric = OUTCOMES[task].headline.name
        ours = 100 * dataset_means(scores[scores["task"] == task], metric).mean()
        for model, theirs in (100 * dataset_means(fits, metric).mean()).items():
            tolerance = _mean_tolerance(model, metric)
            lines.append((task, model, theirs, ours.get(model, np.nan), tolerance))
    data = pd.DataFrame(lines, columns=["task", "model", "published", "ours", "tolerance"])
    data["difference"] = data["ours"] - data["published"]
    data["within"] = data["difference"].abs() <= data["tolerance"]
    columns = [
        Column("Outcome", lambda row: TASKS[row["task"]]),
        Column("Model", "model", model_name, text=True),
        Column("Published", "published", partial(number, digits=2)),
        Column("Ours", "ours", partial(number, digits=2)),
        Column("Difference", "difference", partial(number, digits=2, signed=True)),
        Column("Tolerance", "tolerance", number),
        Column("Within", "within", _yes_or_no),
    ]
    title = "Our mean test scores stand beside the published ones, in points."
    return Table(title, data, columns, name="audit_means")


def _yes_or_no(within: bool) -> str:
    return "yes" if within else "no"
