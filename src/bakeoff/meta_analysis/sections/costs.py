"""What a model's score costs in size and in time, and which models no other beats in both."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import MARKERS, draw_margin, drawn_rivals, panels
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.scores import per_model
from bakeoff.render import text
from bakeoff.render.figures import COLOURS, Chart, label_log_axis, short
from bakeoff.render.page import Item, Section
from bakeoff.render.tables import Column, Table

# By its column of scores.csv: a cost's name, its axis, the least that is drawn, and what it is.
COSTS = {
    "size": (
        "size",
        "Median size",
        1,
        "Size counts a transparent model's terms, and a black box's tree nodes, support vectors "
        "or weights.",
    ),
    "fit_seconds": (
        "time",
        "Median CPU seconds",
        0.001,
        "Time is that of tuning and fitting on one split, on whichever machine made the fit.",
    ),
}
LEAD = ["difference", "simultaneous_low", "simultaneous_high"]


def costs_section(findings: Findings) -> Section | None:
    rows = costs(findings)
    known = [cost for cost in COSTS if rows[cost].notna().any()]
    if findings.comparisons.empty or not known:
        return None
    charts: list[Item] = [_chart(findings, rows.dropna(subset=cost), cost) for cost in known]
    return Section("Score against size and time", [*charts, _table(findings, rows)])


def costs(findings: Findings) -> pd.DataFrame:
    """By task and model: its lead over the reference, its costs, and if it is on their fronts."""
    leads = findings.comparisons.set_index(["task", "model"])[LEAD].astype(float)
    leads = -leads.rename(columns={LEAD[1]: LEAD[2], LEAD[2]: LEAD[1]})[LEAD]
    scores = findings.scores
    seen = set().union(*findings.view.seen.values())
    drawn = scores["model"].isin([findings.reference, *drawn_rivals(findings)])
    rows = per_model(scores[drawn & ~scores["dataset"].isin(seen)], list(COSTS), "median")
    rows = findings.in_order(rows.drop(columns="score").join(leads, on=["task", "model"]))
    rows.loc[rows["model"] == findings.reference, "difference"] = 0
    rows = rows.dropna(subset="difference")
    for cost in COSTS:
        ordered = rows.dropna(subset=cost).sort_values(
            [cost, "difference"], ascending=[True, False]
        )
        best = ordered.groupby("task")["difference"].cummax()
        rows[f"{cost}_front"] = rows.index.isin(best.index[ordered["difference"] >= best])
    return rows


def _chart(findings: Findings, rows: pd.DataFrame, cost: str) -> Chart:
    name, axis, least, meaning = COSTS[cost]
    reference = findings.label(findings.reference)
    tasks = rows.assign(cost=rows[cost].clip(lower=least)).groupby("task", sort=False)
    figure, axes = panels(len(tasks), 2.5 + 0.07 * len(findings.models) / len(tasks))
    legend: dict[str, Line2D] = {}
    for ax, (task, own) in zip(axes, tasks, strict=True):
        legend |= _draw_models(ax, findings, own.set_index("model"))
        front = own[own[f"{cost}_front"]].sort_values("cost")
        ax.step(front["cost"], 100 * front["difference"], "k--", where="post", linewidth=0.8)
        draw_margin(ax, findings)
        ax.set(xscale="log", title=wording.task_score(task, findings.judged_by(task)))
        ax.set_xlabel(f"{axis} (log scale)")
        ax.set_ylabel(f"Lead over {short(reference, 12, 1)}, in points")
        label_log_axis(ax.xaxis)
    labels = [short(findings.label(model), 22, 1) for model in legend]
    across = 3 if max(map(len, labels)) < 16 else 2
    figure.legend(legend.values(), labels, loc="outside lower center", ncols=across)
    caption = [
        f"Each model's mean lead over {reference} is drawn against its {name}, with a simultaneous "
        "95% interval. Filled markers are transparent models. The dashed line is the Pareto front, "
        "which goes by the means alone. The grey band is the margin.",
        meaning,
    ]
    return Chart(figure, wording.paragraph(caption), name=f"score_by_{name}")


def _draw_models(ax: Axes, findings: Findings, rows: pd.DataFrame) -> dict[str, Line2D]:
    """Draw each model with its interval, and return the markers for a legend."""
    markers = {}
    for model, colour, marker in zip(findings.models, cycle(COLOURS), cycle(MARKERS)):
        if model in rows.index:
            cost = rows["cost"][model]
            lead, low, high = 100 * rows.loc[model, LEAD]
            ax.plot([cost, cost], [low, high], color=colour, linewidth=1)
            fill = colour if model in findings.transparent else "white"
            [markers[model]] = ax.plot(cost, lead, marker, color=colour, mfc=fill, zorder=3)
    return markers


def _table(findings: Findings, rows: pd.DataFrame) -> Table:
    def column(cost: str) -> Column:
        def cell(row: dict) -> str:
            value = text.number(row[cost], 0 if cost == "size" else 2)
            return f"† {value}" if row[f"{cost}_front"] else value

        return Column(COSTS[cost][1], cell)

    lead = Column("Lead (95% interval)", lambda row: text.interval(*(row[key] for key in LEAD)))
    columns = [Column("Model", "model", findings.label), lead, *map(column, COSTS)]
    notes = [
        "† The model is on the Pareto front: none that costs no more has a better mean score.",
        "The intervals are simultaneous.",
        wording.counted_datasets(findings),
        wording.on_shared_splits(findings),
    ]
    reference = findings.label(findings.reference)
    title = f"Each model's lead over {reference}, in points, stands beside its size and its time."
    return Table(title, rows, columns, notes, "costs", wording.judged_heading(findings))
