"""When transparency costs something: the gap to the strongest black box, by traits of the data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import draw_datasets, draw_margin, stacked
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.views import View
from bakeoff.render import figures, text
from bakeoff.render.figures import Chart, label_log_axis, short
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table

MIN_RESIDUAL_DF = 5
MOST_NAMED = 4  # outliers in a task


@dataclass(frozen=True)
class Trait:
    """A property of a dataset. Its slope is shown for a `change` that a reader can picture."""

    label: str
    change: str
    step: float
    is_logged: bool = False


TRAITS = {
    "rows": Trait("Rows", "Ten times the rows", 1, is_logged=True),
    "features": Trait("Predictors", "Ten times the predictors", 1, is_logged=True),
    "imbalance": Trait("Imbalance", "Imbalance higher by 0.1", 0.1),
    "signal": Trait("Attainable signal", "Signal higher by 10 points", 0.1),
}


def strongest_black_boxes(findings: Findings) -> dict[str, pd.Series]:
    """For each task, one black box's lead over the reference on each dataset, named after it.

    The rival is the same on every dataset: taking each one's best would show a gap by luck alone.
    """
    if findings.reference not in findings.transparent:
        return {}
    found = {}
    for task, leads in findings.leads(findings.view).items():
        gaps = -leads.drop(columns=list(findings.transparent), errors="ignore")
        if not gaps.empty:
            found[task] = gaps[gaps.mean().idxmax()].dropna()
    return found


def gap_section(findings: Findings) -> Section | None:
    gaps = strongest_black_boxes(findings)
    traits = _traits(findings)
    points = {task: _points(gap, traits) for task, gap in gaps.items()}
    shown = [trait for trait in TRAITS if any(trait in own for own in points.values())]
    if not shown:
        return None
    about = (
        "The gap is the lead of the study's strongest black box over "
        f"{findings.label(findings.reference)}: above 0, transparency costs something. The "
        "attainable signal is the best test score of any model on that dataset."
    )
    if findings.study.datasets is None:
        about += " Scores alone do not give the rows, predictors and imbalance."
    about = wording.paragraph([about, wording.counted_datasets(findings)])
    rivals = {task: str(gap.name) for task, gap in gaps.items()}
    plot = _plot(findings, points, rivals, shown)
    regression = _regression(findings, points, rivals)
    return Section("When does transparency cost something?", [about, plot, regression])


def _traits(findings: Findings) -> pd.DataFrame:
    """The traits that are known, with a row for each dataset or family of duplicates."""
    tasks = View(findings.study.dataset_names).scores(findings.scores)
    best = [own.means(own.splits).max(axis=1) for own in tasks.values()]
    traits = pd.DataFrame({"signal": pd.concat(best) if best else []})
    if findings.study.datasets is not None:
        traits = traits.join(findings.study.datasets.set_index("dataset"))
    return traits.filter(TRAITS).groupby(lambda name: findings.family.get(name, name)).mean()


def _points(gap: pd.Series, traits: pd.DataFrame) -> pd.DataFrame:
    """The column `gap`, and the traits that vary."""
    points = gap.to_frame("gap").join(traits).dropna(axis=1, how="all").dropna()
    return points[
        ["gap", *(trait for trait in points if trait != "gap" and points[trait].nunique() > 1)]
    ]


def _slopes(points: pd.DataFrame) -> pd.DataFrame:
    """One regression on all traits, with HC3 errors, since gaps vary more on small datasets."""
    columns = ["trait", "datasets", "estimate", "ci_low", "ci_high", "p"]
    design = points.drop(columns="gap").assign(intercept=1.0)
    logged = [name for name, trait in TRAITS.items() if trait.is_logged and name in design]
    design[logged] = np.log10(design[logged])
    terms = design.shape[1]
    if len(design) - terms < MIN_RESIDUAL_DF or np.linalg.matrix_rank(design) < terms:
        return pd.DataFrame(columns=columns)
    fit = OLS(points["gap"], design).fit(cov_type="HC3", use_t=True)
    table = pd.concat([fit.params, fit.conf_int(), fit.pvalues], axis=1).drop("intercept")
    table.insert(0, "datasets", len(design))
    return table.reset_index().set_axis(columns, axis=1)


def _regression(
    findings: Findings, points: dict[str, pd.DataFrame], rivals: dict[str, str]
) -> Table:
    def change(row: dict) -> str:
        step = TRAITS[row["trait"]].step
        return text.interval(*(step * row[key] for key in ("estimate", "ci_low", "ci_high")))

    def heading(row: dict) -> str:
        rival = findings.label(row["rival"])
        return f"{wording.TASKS[row['task']]}: the gap to {rival} on {row['datasets']} datasets"

    slopes = {task: _slopes(own).assign(rival=rivals[task]) for task, own in points.items()}
    data = stacked(slopes, "task")
    notes = [
        f"There are too few datasets {wording.with_outcome(task)} for a regression."
        for task, own in slopes.items()
        if own.empty
    ]
    if len(data):
        notes.append(
            "Each task has one least-squares fit, with robust (HC3) errors. It is exploratory: p "
            "is not adjusted, and the signal comes from the same test scores as the gap."
        )
    columns = [
        Column("Other traits equal", lambda row: TRAITS[row["trait"]].change),
        Column("Change in the gap, points (CI)", change),
        Column("p", "p", text.p_value),
    ]
    return Table(
        "The gap is regressed on the traits of the datasets.",
        data,
        columns,
        notes,
        "gap_regression",
        heading,
    )


def _plot(
    findings: Findings, points: dict[str, pd.DataFrame], rivals: dict[str, str], traits: list[str]
) -> Chart:
    columns = min(len(traits), 2)
    rows = (len(traits) + 1) // 2
    figure = figures.blank_figure(figures.COLUMN_WIDTH, (1.5 * rows + 0.55) * len(points))
    parts = figure.subfigures(len(points), squeeze=False).ravel()
    for part, (task, own) in zip(parts, points.items(), strict=True):
        part.suptitle(wording.task_score(task, findings.judged_by(task)), size=10)
        rival = short(findings.label(rivals[task]), 24, lines=1)
        part.supylabel(f"Lead of {rival}, in points", size="medium")
        axes = part.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        for ax in axes[len(traits) :]:
            ax.remove()
        outliers = _outliers(own["gap"], findings.margin)
        for ax, trait in zip(axes, traits, strict=False):
            ax.set_xlabel(TRAITS[trait].label)
            draw_margin(ax, findings)
            if trait in own:
                draw_datasets(ax, own[[trait]].assign(gap=100 * own["gap"]), outliers, 14)
                if TRAITS[trait].is_logged:
                    ax.set_xscale("log")
                    label_log_axis(ax.xaxis)
        handles = max((ax.get_legend_handles_labels()[0] for ax in axes), key=len)
        if handles:
            part.legend(handles=handles, loc="outside lower center", ncols=2, handletextpad=0)
    caption = (
        "The strongest black box's lead over "
        f"{findings.label(findings.reference)} is drawn against each trait, one point a dataset. "
        f"The grey band is the margin. Up to {MOST_NAMED} outliers are named: they lie "
        "outside the margin, and over 1.5 interquartile ranges beyond a quartile."
    )
    return Chart(figure, caption, name="gap")


def _outliers(gap: pd.Series, margin: float) -> list[str]:
    """The datasets furthest beyond Tukey's fences, unless their gap is too small to matter."""
    low, high = gap.quantile([0.25, 0.75])
    beyond = np.maximum(gap - high, low - gap) - 1.5 * (high - low)
    return list(beyond[(beyond > 0) & (gap.abs() > margin)].nlargest(MOST_NAMED).index)
