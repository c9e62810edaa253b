"""Tables 1 to 3, laid out as in the paper."""

from collections.abc import Iterator

import pandas as pd

from bakeoff.engine.steps.data import ENDPOINTS
from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import Line, model_labels, models_table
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
    lines: list[Line] = []
    for task, own in data.groupby("task", sort=False):
        values = own.pivot(index="model", columns="statistic", values="value")
        heading = wording.TASKS[task]
        if "shared_datasets" in values:
            shared = count(values["shared_datasets"].max(), "dataset")
            heading += f": the {shared} on which all of these models have a score"
        lines += _summary_lines(findings, task, heading, values)
        if len(findings.missing):
            scored = values["datasets"].reindex(findings.models).fillna(0)
            lines.append(Line(heading, ["Datasets scored"], scored.map("{:,.0f}".format).to_dict()))
        over_all = values.filter(like=OVER_ALL).rename(
            columns=lambda name: name.removeprefix(OVER_ALL)
        )
        heading = f"{wording.TASKS[task]}: all {count(values['datasets'].max(), 'dataset')}"
        lines += _summary_lines(findings, task, heading, over_all)
    notes = [
        "Scores are in points (× 100), with R² floored at 0, averaged over a dataset's repeats. "
        "Every tied model counts as best, so that row can add up to more than 100.",
        TUNING_SCORE if (data["statistic"] == "cv_r2_mean").any() else "",
        _missing_note(findings, "Within a block, all models are summarised over the same splits."),
        wording.including_development(findings),
        wording.glossary(findings),
    ]
    title = "Table 2. Performance across all datasets."
    return models_table("table2", title, lines, model_labels(findings), data, notes)


def _summary_lines(
    findings: Findings, task: str, heading: str, values: pd.DataFrame
) -> Iterator[Line]:
    """One block of Table 2. `values` has a row for each model and a column for each statistic."""

    def means(name: str, label: str, scale: int) -> Iterator[Line]:
        if f"{name}_mean" in values:
            cells = {}
            for model, mean, sd in (scale * values[[f"{name}_mean", f"{name}_sd"]]).itertuples():
                digits = 2 if name == "fit_seconds" and mean < 1 else 1
                spread = f" ({number(sd, digits - 1)})" if pd.notna(sd) else ""
                cells[model] = number(mean, digits) + spread
            yield Line(heading, [f"{label}; mean (SD)"], cells)

    for metric in reported(findings, task):
        yield from means(metric.name, metric.label, 100)
    shares = {"best": "Best performance (%)", "within_5_percent": "Within 5% of best (%)"}
    for name in values.columns.intersection(list(shares)):
        yield Line(heading, [shares[name]], values[name].map(points).to_dict())
    yield from means("fit_seconds", wording.LABELS["fit_seconds"], 1)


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
            f"In points. The intercept is the mean of {reference}; the other terms are each model "
            f"minus {reference}. REML, with a random effect of the dataset (and, with repeats, of "
            "dataset by model); 95% intervals on Satterthwaite's df; p is not adjusted.",
            "This model assumes that all differences vary alike, so some of its intervals are too "
            "narrow and some too wide. Conclusions rest on the paired intervals.",
            TUNING_SCORE if "cv_r2" in set(mixed.terms["metric"]) else "",
            wording.including_development(findings),
            _missing_note(findings, "The model uses the scores that exist."),
        ]
    notes = notes or ["No mixed model: no fit has a score."]
    return Table("Table 3. Linear mixed models.", terms, columns, notes, "table3", data=mixed.terms)
