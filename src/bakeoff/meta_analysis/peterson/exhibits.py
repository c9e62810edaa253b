"""Tables 1 to 3 and Figures 1 to 3, laid out as in Peterson, McGrath and Cavanaugh (2024)."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from bakeoff.meta_analysis.sections.answer import including_development
from bakeoff.meta_analysis.sections.intervals import about_leads, drawn_rivals, leads_figure
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.metrics import direction
from bakeoff.meta_analysis.statistics.mixed_model import MixedModel
from bakeoff.meta_analysis.statistics.scores import held_out_means, reported
from bakeoff.outcomes import OUTCOMES, Metric
from bakeoff.render import style, text
from bakeoff.render.labels import label_points
from bakeoff.render.section import Section
from bakeoff.render.style import Chart
from bakeoff.render.table import Table
from bakeoff.render.text import number, points

CHARACTERISTICS = {
    "rows": "Sample size",
    "features": "Number of features",
    "numeric_features": "Number of numeric features",
    "categorical_features": "Number of categorical features",
    "imbalance": "Class imbalance",
}
TUNING_SCORE = "CV R² is a tuning score, which flatters large grids: no conclusion rests on it."


def paper_section(findings: Findings, highlight: Collection[str]) -> Section:
    exhibits = [
        table1(findings),
        figure1(findings),
        table2(findings),
        table3(findings),
        figure2(findings),
        figure3(findings, highlight),
    ]
    about = "Laid out as in Peterson, McGrath and Cavanaugh (2024), with the scores of this study."
    return Section("The paper's tables and figures", [about], [e for e in exhibits if e])


def table1(findings: Findings) -> Table | None:
    if findings.datasets is None or (data := findings.characteristics) is None:
        return None
    groups = data.drop_duplicates("endpoint")
    header = [f"{row.endpoint.capitalize()}, N = {row.datasets}" for row in groups.itertuples()]
    rows = [
        [label]
        + [
            f"{number(row.mean, 2)} ({number(row.sd)})"
            for row in data[data["characteristic"] == name].itertuples()
        ]
        for name, label in CHARACTERISTICS.items()
    ]
    notes = [
        "Imbalance is 0 if the outcome's values are equally common, and 1 if one has all rows."
    ]
    described, fitted = groups["datasets"].iloc[0], findings.scores["dataset"].nunique()
    if fitted != described:
        notes.append(f"The results rest on {fitted} of these {described} datasets.")
    endpoints = {task: kind.endpoint for task, kind in OUTCOMES.items()}
    known = findings.datasets.dropna(subset="task")
    misfiled = known["dataset"][known["task"].map(endpoints) != known["endpoint"]]
    if len(misfiled):
        notes.append(
            f"Endpoints are the catalog's, which is wrong about {text.listing(misfiled)}. "
            "The other tables go by the outcome's values."
        )
    title = "Table 1. Means (standard deviations) of dataset characteristics."
    return Table("table1", title, ["Characteristic", *header], rows, data, notes)


def table2(findings: Findings) -> Table:
    data, models = findings.performance, findings.models
    rows = []
    for task, of_task in data.groupby("task", sort=False):
        wide = of_task.pivot(index="statistic", columns="model", values="value")
        value = dict(list(wide.reindex(columns=models).iterrows()))
        rows.append([text.TASKS[task]])
        for metric in reported(str(task), findings.metric):
            rows += _summary_rows(value, metric.name, metric.label, 100)
        if "best" in value:
            rows.append(["Best performance (%)", *map(points, value["best"])])
            rows.append(["Within 5% of best (%)", *map(points, value["within_5_percent"])])
        rows += _summary_rows(value, "fit_seconds", text.LABELS["fit_seconds"], 1)
        if "datasets" in value and len(findings.missing):
            rows.append(["Datasets scored", *(number(n, 0) for n in value["datasets"].fillna(0))])
    notes = [
        "Scores are in points (× 100), with R² floored at 0, averaged over a dataset's repeats. "
        "Every tied model counts as best, so that row can add up to more than 100.",
        TUNING_SCORE if (data["statistic"] == "cv_r2_mean").any() else "",
        _missing_note(findings, "Each model is summarised over the datasets where it has a score."),
        *including_development(findings),
        text.study_glossary(findings),
    ]
    title = "Table 2. Performance across all datasets."
    return Table(
        "table2", title, ["", *map(findings.label, models)], rows, data, [*filter(None, notes)]
    )


def _summary_rows(
    value: dict[str, pd.Series], metric: str, label: str, scale: int
) -> list[list[str]]:
    if f"{metric}_mean" not in value:
        return []
    cells = [
        _mean_with_sd(mean, sd, 2 if metric == "fit_seconds" and mean < 1 else 1)
        for mean, sd in zip(
            scale * value[f"{metric}_mean"], scale * value[f"{metric}_sd"], strict=True
        )
    ]
    return [[f"{label}; mean (SD)", *cells]]


def _mean_with_sd(mean: float, sd: float, digits: int) -> str:
    return number(mean, digits) + (f" ({number(sd, digits - 1)})" if pd.notna(sd) else "")


def _missing_note(findings: Findings, consequence: str) -> str:
    gaps = findings.missing
    if gaps.empty:
        return ""
    parts = [
        f"{findings.label(model)} ({status}) on {text.listing(fits['dataset'].unique(), 4)}"
        for (model, status), fits in gaps.groupby(["model", "status"])
    ]
    return f"Missing: {'; '.join(parts)}. {consequence}"


def _fitted(findings: Findings) -> dict[Metric, pd.DataFrame]:
    models = findings.mixed_models.items()
    return {metric: fit.terms for metric, fit in models if isinstance(fit, MixedModel)}


def table3(findings: Findings) -> Table:
    fitted = _fitted(findings)
    columns = ["metric", "term", "estimate", "se", "df", "ci_low", "ci_high", "p"]
    data = pd.DataFrame(
        [[metric.name, *row] for metric, terms in fitted.items() for row in terms.to_numpy()],
        columns=columns,
    )
    rows = []
    for term in ["intercept", *findings.models[1:]] if fitted else []:
        row = ["Intercept" if term == "intercept" else findings.label(term)]
        for terms in fitted.values():
            fit = terms.set_index("term").reindex([term]).iloc[0]
            row += [text.interval(fit.estimate, fit.ci_low, fit.ci_high, 0), text.p_value(fit.p)]
        rows.append([cell.removeprefix("+") for cell in row])
    notes = [
        f"No mixed model for {metric.label}: {fit}."
        if isinstance(fit, str)
        else f"For {metric.label} a variance is estimated as zero (a singular fit)."
        for metric, fit in findings.mixed_models.items()
        if isinstance(fit, str) or fit.singular
    ]
    if fitted:
        reference = findings.label(findings.reference)
        notes += [
            f"In points. The intercept is the mean of {reference}; the other terms are each model "
            f"minus {reference}. REML, with a random effect of the dataset (and, with repeats, of "
            "dataset by model); 95% intervals on Satterthwaite's df; p is not adjusted.",
            "This model assumes that all differences vary alike, so some of its intervals are too "
            "narrow and some too wide. Conclusions rest on the paired intervals.",
            TUNING_SCORE if "cv_r2" in set(data["metric"]) else "",
            *including_development(findings),
            _missing_note(findings, "The model uses the scores that exist."),
        ]
    return Table(
        "table3",
        "Table 3. Linear mixed models.",
        ["Term", *["Estimate (CI)", "p"] * len(fitted)],
        rows,
        data,
        [*filter(None, notes)] or ["No mixed model: no fit has a score."],
        spanners=[("", 1), *((metric.label, 2) for metric in fitted)],
    )


def figure1(findings: Findings) -> Chart | None:
    if findings.datasets is None:
        return None
    figure, (ax,) = style.panels(1, 3.4)
    groups = findings.datasets.groupby("endpoint")
    for (endpoint, group), colour, marker in zip(groups, style.COLOURS, "o^sDv", strict=False):
        label = f"{endpoint.capitalize()} ({len(group)})"
        ax.scatter(
            group["features"], group["rows"], 24, colour, marker=marker, alpha=0.7, label=label
        )
    ax.set(xlabel="Number of features (log scale)", ylabel="Sample size (log scale)")
    style.log_axis(ax.xaxis)
    style.log_axis(ax.yaxis)
    figure.legend(loc="outside upper center", ncols=2)
    return Chart("figure1", "Figure 1. The sizes of the datasets.", figure)


def figure2(findings: Findings) -> Chart | None:
    if not (fitted := _fitted(findings)):
        return None
    panels = {}
    for metric, terms in fitted.items():
        rows = terms.set_index("term").reindex(drawn_rivals(findings))
        lead, *ends = -direction(metric) * rows[["estimate", "ci_low", "ci_high"]].to_numpy().T
        panels[metric.label] = rows.assign(
            lead=lead, ci_low=np.minimum(*ends), ci_high=np.maximum(*ends)
        )
    figure, _ = leads_figure(findings, panels)
    caption = (
        "Figure 2. The mixed models' contrasts over all datasets, with 95% intervals. "
        f"{about_leads(findings)} This is the headline figure's sign; Table 3 and the paper give "
        f"the model minus {findings.label(findings.reference)}."
    )
    return Chart("figure2", " ".join([caption, *including_development(findings)]), figure)


def figure3(findings: Findings, highlight: Collection[str]) -> Chart | None:
    """The forest against the reference; in a study without one, the strongest black box."""
    reference, means = findings.reference, held_out_means(findings.scores)
    has_forest = "rf" in findings.models[1:]
    rivals = (
        dict.fromkeys(means, "rf") if has_forest else {t: g.rival for t, g in findings.gaps.items()}
    )
    pairs = {
        task: means[task].reindex(columns=[rival, reference]).dropna()
        for task, rival in rivals.items()
    }
    pairs = {task: pair for task, pair in pairs.items() if len(pair)}
    if not pairs:
        return None
    figure, axes = style.panels(len(pairs), 4.0)
    for ax, (task, pair) in zip(axes, pairs.items(), strict=True):
        chosen = pair.index.isin(highlight)
        ax.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8, zorder=0)
        ax.scatter(*pair[~chosen].to_numpy().T, 18, style.BLUE, alpha=0.6, linewidths=0)
        ax.scatter(
            *pair[chosen].to_numpy().T,
            30,
            style.RED,
            marker="D",
            edgecolors="white",
            linewidths=0.5,
        )
        ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal", title=text.task_score(task))
        across, up = (style.short(findings.label(model), 40, 1) for model in pair.columns)
        ax.set(xlabel=across, ylabel=up)
        names = [style.short(name, 26, 1) for name in pair.index[chosen]]
        diagonal = np.repeat(np.linspace(0, 1, 40)[:, None], 2, axis=1)
        others = np.vstack([pair[~chosen], diagonal])
        label_points(
            ax, pair[chosen].to_numpy(), names, [style.RED] * len(names), others, (3.3, 3.3)
        )
    marked = any(pair.index.isin(highlight).any() for pair in pairs.values())
    caption = (
        f"Figure 3. Test scores, one point a dataset. Above the diagonal, "
        f"{findings.label(reference)} predicts better."
    )
    if marked:
        caption += " Red diamonds are the case studies."
    return Chart("figure3", " ".join([caption, *including_development(findings)]), figure)
