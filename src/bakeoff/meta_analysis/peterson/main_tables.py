"""Tables 1 to 3, laid out as in the paper."""

from operator import itemgetter

import pandas as pd

from bakeoff.engine.steps.data import ENDPOINTS
from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import by_model
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson.performance import (
    OVER_ALL,
    MixedModels,
    characteristics,
    performance,
    reported,
)
from bakeoff.outcomes import Metric
from bakeoff.render import text
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import count, listing, number, points

CHARACTERISTICS = {
    "rows": "Sample size",
    "features": "Number of features",
    "numeric_features": "Number of numeric features",
    "categorical_features": "Number of categorical features",
    "imbalance": "Class imbalance",
}
TUNING_SCORE = "CV R² is a tuning score, which flatters large grids: no conclusion rests on it."


def table1(findings: Findings) -> Table | None:
    datasets = findings.study.datasets
    if datasets is None:
        return None
    data = characteristics(datasets)

    def column(endpoint: str, own: pd.DataFrame) -> Column:
        cells = {
            row.characteristic: f"{number(row.mean, 2)} ({number(row.sd)})"
            for row in own.itertuples()
        }
        return Column(f"{endpoint.capitalize()}, N = {own['datasets'].iloc[0]}", cells.get)

    columns = [Column("Characteristic", CHARACTERISTICS.get)]
    columns += [column(endpoint, own) for endpoint, own in data.groupby("endpoint", sort=False)]
    notes = [
        "Imbalance is 0 if the outcome's values are equally common, and 1 if one has all rows."
    ]
    fitted = len(findings.study.dataset_names)
    if fitted != len(datasets):
        notes.append(f"The results rest on {fitted} of these {len(datasets)} datasets.")
    known = datasets.dropna(subset="task")
    misfiled = known["dataset"][known["task"].replace(ENDPOINTS) != known["endpoint"]]
    if len(misfiled):
        notes.append(
            f"Endpoints are the catalog's, which is wrong about {listing(misfiled)}. "
            "The other tables go by the outcome's values."
        )
    title = "Table 1. Means (standard deviations) of dataset characteristics."
    return Table(title, list(CHARACTERISTICS), columns, notes, name="table1", data=data)


def table2(findings: Findings) -> Table:
    data = performance(findings)
    rows = []
    for task, own in data.groupby("task", sort=False):
        values = own.pivot(index="model", columns="statistic", values="value")
        heading = wording.TASKS[task]
        if "shared_datasets" in values:
            shared = count(values["shared_datasets"].max(), "dataset")
            heading += f": the {shared} on which all of these models have a score"
        lines = _summary_lines(findings, task, values)
        if len(findings.missing):
            scored = values["datasets"].reindex(findings.models, fill_value=0)
            lines["Datasets scored"] = scored.map("{:,.0f}".format)
        over_all = f"{wording.TASKS[task]}: all {count(values['datasets'].max(), 'dataset')}"
        blocks = {heading: lines, over_all: _summary_lines(findings, task, values, OVER_ALL)}
        rows += [
            {"heading": heading, "label": label, "model": model, "cell": cell}
            for heading, lines in blocks.items()
            for label, cells in lines.items()
            for model, cell in cells.items()
        ]
    notes = [
        "Scores are in points (× 100), with R² floored at 0, averaged over a dataset's repeats. "
        "Every tied model counts as best, so that row can add up to more than 100.",
        TUNING_SCORE if (data["statistic"] == "cv_r2_mean").any() else "",
        _missing_note(findings, "Within a block, all models are summarised over the same splits."),
        wording.including_development(findings),
        wording.glossary(findings),
    ]
    title = "Table 2. Performance across all datasets."
    table = Table(title, rows, [Column("", "label")], notes, "table2", itemgetter("heading"), data)
    return by_model(findings, table, itemgetter("cell"))


def _summary_lines(
    findings: Findings, task: str, values: pd.DataFrame, prefix: str = ""
) -> dict[str, pd.Series]:
    """One block of Table 2, from models by statistics: each line's cells, by its label."""

    def mean_and_sd(mean: float, sd: float, digits: int = 1) -> str:
        return number(mean, digits) + (f" ({number(sd, digits - 1)})" if pd.notna(sd) else "")

    own = values.filter(regex=f"^{prefix}").rename(columns=lambda name: name.removeprefix(prefix))
    lines = {}
    for metric in reported(findings, task):
        if f"{metric.name}_mean" in own:
            means, sds = (100 * own[f"{metric.name}_{each}"] for each in ("mean", "sd"))
            lines[f"{metric.label}; mean (SD)"] = means.combine(sds, mean_and_sd)
    if "best" in own:
        lines["Best performance (%)"] = own["best"].map(points)
        lines["Within 5% of best (%)"] = own["within_5_percent"].map(points)
    if "fit_seconds_mean" in own:
        lines["Run time (s); mean (SD)"] = own["fit_seconds_mean"].combine(
            own["fit_seconds_sd"], lambda mean, sd: mean_and_sd(mean, sd, 2 if mean < 1 else 1)
        )
    return lines


def _missing_note(findings: Findings, consequence: str) -> str:
    parts = [
        f"{findings.label(model)} ({status}) on {listing(fits['dataset'].unique(), 4)}"
        for (model, status), fits in findings.missing.groupby(["model", "status"])
    ]
    return f"Missing: {'; '.join(parts)}. {consequence}" if parts else ""


def table3(findings: Findings, mixed: MixedModels) -> Table:
    terms = ["intercept", *findings.models[1:]] if mixed.metrics else []

    def columns_of(metric: Metric) -> list[Column]:
        fits = mixed.terms[mixed.terms["metric"] == metric.name].set_index("term").reindex(terms)

        def estimate(term: str) -> str:
            fit = fits.loc[term]
            return text.interval(fit.estimate, fit.ci_low, fit.ci_high, digits=0).removeprefix("+")

        return [
            Column("Estimate (CI)", estimate, group=metric.label),
            Column("p", fits["p"].get, text.p_value, group=metric.label),
        ]

    columns = [
        Column("Term", lambda term: "Intercept" if term == "intercept" else findings.label(term))
    ]
    for metric in mixed.metrics:
        columns += columns_of(metric)
    notes = list(mixed.remarks)
    if mixed.metrics:
        reference = findings.label(findings.reference)
        notes += [
            f"Estimates are in points. The intercept is the mean of {reference}, and the other "
            f"terms are each model minus {reference}. The fit is by REML, with a random effect of "
            "the dataset and, with repeats, of dataset by model. The 95% intervals use "
            "Satterthwaite's degrees of freedom, and p is not adjusted.",
            "This model assumes that all differences vary alike, so some of its intervals are too "
            "narrow and some too wide. Conclusions rest on the paired intervals.",
            TUNING_SCORE if "cv_r2" in set(mixed.terms["metric"]) else "",
            wording.including_development(findings),
            _missing_note(findings, "The model uses the scores that exist."),
        ]
    notes = notes or ["No mixed model: no fit has a score."]
    return Table("Table 3. Linear mixed models.", terms, columns, notes, "table3", data=mixed.terms)
