"""When transparency costs something: the gap to the strongest black box, plotted and regressed."""

import pandas as pd

from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.gap import SIZES, TRAITS
from bakeoff.render import style, text
from bakeoff.render.section import Section
from bakeoff.render.style import Chart
from bakeoff.render.table import Table

AXES = {
    "rows": "Rows",
    "features": "Predictors",
    "imbalance": "Imbalance",
    "signal": "Attainable signal",
}
# Each slope is shown for a change that a reader can picture.
CHANGES = {
    "rows": ("Ten times the rows", 1),
    "features": ("Ten times the predictors", 1),
    "imbalance": ("Imbalance higher by 0.1", 0.1),
    "signal": ("Signal higher by 10 points", 0.1),
}


def gap_section(findings: Findings) -> Section | None:
    traits = [t for t in TRAITS if any(t in gap.datasets for gap in findings.gaps.values())]
    if not traits:
        return None
    about = (
        "The gap is the lead of the study's strongest black box over "
        f"{findings.label(findings.reference)}: above 0, transparency costs something. The "
        "attainable signal is the best test score of any model on that dataset."
    )
    if findings.datasets is None:
        about += " Scores alone do not give the rows, predictors and imbalance."
    if findings.family:
        about += " A family of duplicates is one point."
    if findings.counting.seen:
        about += " Development datasets are left out."
    exhibits: list[Table | Chart] = [_plot(findings, traits), _regression(findings)]
    return Section("When does transparency cost something?", [about], exhibits)


def _plot(findings: Findings, traits: list[str]) -> Chart:
    gaps = findings.gaps
    columns, rows = min(len(traits), 2), (len(traits) + 1) // 2
    figure = style.new_figure(1, 1, 1.75 * rows * len(gaps), style.COLUMN_WIDTH)[0]
    figure.clear()
    parts = figure.subfigures(len(gaps), squeeze=False).ravel()
    for part, (task, gap) in zip(parts, gaps.items(), strict=True):
        axes = part.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        rival = style.short(findings.label(gap.rival), 24, lines=1)
        part.suptitle(text.task_score(task, findings.judged_by(task)), size=10)
        part.supylabel(f"Lead of {rival}, in points", size="medium")
        for ax in axes[len(traits) :]:
            ax.remove()
        for ax, trait in zip(axes, traits, strict=False):
            ax.set_xlabel(AXES[trait])
            ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=0)
            if trait in gap.datasets:
                points = gap.datasets[trait], 100 * gap.datasets["gap"]
                ax.scatter(*points, 14, style.BLUE, alpha=0.6, linewidths=0)
                if trait in SIZES:
                    style.log_axis(ax.xaxis)
    return Chart(
        "gap",
        f"The gap to {findings.label(findings.reference)} by trait, one point a dataset.",
        figure,
    )


def _regression(findings: Findings) -> Table:
    rows, notes = [], []
    for task, gap in findings.gaps.items():
        if gap.slopes.empty:
            notes.append(f"{text.TASKS[task]}: too few datasets for a regression.")
            continue
        rival = findings.label(gap.rival)
        rows.append([f"{text.TASKS[task]}: the gap to {rival} on {len(gap.datasets)} datasets"])
        for slope in gap.slopes.itertuples():
            label, change = CHANGES[slope.trait]
            effect = (change * value for value in (slope.estimate, slope.ci_low, slope.ci_high))
            rows.append([label, text.interval(*effect), text.p_value(slope.p)])
    if rows:
        notes.append(
            "One least-squares fit a task, with robust (HC3) errors. Exploratory: p is not "
            "adjusted, and the signal comes from the same test scores as the gap."
        )
    slopes = {task: gap.slopes.assign(rival=gap.rival) for task, gap in findings.gaps.items()}
    data = pd.concat(slopes, names=["task"]).reset_index("task")
    header = ["Other traits equal", "Change in the gap, points (CI)", "p"]
    return Table("gap_regression", "The gap, regressed on the traits.", header, rows, data, notes)
