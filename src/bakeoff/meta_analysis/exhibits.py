"""The layouts that several tables and figures share: a column a model, and a line a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.findings import Findings
from bakeoff.render import text
from bakeoff.render.figures import BLUE, GREY, PALE, RED, Chart, new_figure, short
from bakeoff.render.tables import Column, Table

Row = dict[str, Any]
MARKERS = "osD^vP<>X*phd"  # to tell named points apart
VERDICT_COLOURS = {"worse": RED, "cannot tell": GREY}  # the others are blue


def by_model(findings: Findings, table: Table, cell: Callable[[Row], str]) -> Table:
    """Spread a table whose rows each have a `model`, so that each model has a column of cells.

    Rows that look alike in the table's own columns become one line. Its CSV file stays as it was.
    """
    blocks: dict[str, dict[tuple[str, ...], Row]] = {}
    for row, labels in zip(table.records, table.cells, strict=True):
        block = blocks.setdefault(table.heading(row) if table.heading else "", {})
        line = block.setdefault(tuple(labels), row | {"cells": {}})
        line["cells"][row["model"]] = cell(row)

    def column(model: str) -> Column:
        return Column(findings.label(model), "cells", lambda cells: cells.get(model, text.MISSING))

    present = {row["model"] for row in table.records}
    return replace(
        table,
        rows=[line for block in blocks.values() for line in block.values()],
        columns=[*table.columns, *(column(model) for model in findings.models if model in present)],
        data=pd.DataFrame(table.rows) if table.data is None else table.data,
    )


def metrics_table(findings: Findings, means: pd.DataFrame, labels: Mapping[str, str]) -> Table:
    """Metrics by models, from a frame with a row for each model. Undefined metrics are left out."""
    values = {row["model"]: row for row in means.to_dict("records")}

    def column(model: str) -> Column:
        return Column(findings.label(model), lambda key: wording.value_of(key, values[model][key]))

    defined = [key for key in labels if any(pd.notna(row[key]) for row in values.values())]
    columns = [Column("", labels.get), *(column(m) for m in findings.models if m in values)]
    return Table("", defined, columns, data=means)


def lead_columns(subject: str, header: str = "Lead") -> list[Column]:
    """A comparison's verdict on the subject, its datasets, and its lead with both intervals."""

    def lead(row: Row) -> str:
        return text.interval(row["difference"], row["ci_low"], row["ci_high"])

    def simultaneous(row: Row) -> str:
        if pd.isna(row["se"]):
            return text.MISSING
        return f"({text.points(row['simultaneous_low'])}, {text.points(row['simultaneous_high'])})"

    return [
        Column(f"{subject} is", _verdict, text=True),
        Column("Datasets", "datasets"),
        Column(f"{header} (95% CI)", lead),
        Column("Simultaneous interval", simultaneous),
    ]


def stacked(tables: Mapping[str, pd.DataFrame], key: str) -> pd.DataFrame:
    """The tables below each other, with their keys in a first column."""
    return pd.concat(tables, names=[key]).reset_index(key).reset_index(drop=True)


def panels(count: int, height: float) -> tuple[Figure, np.ndarray]:
    """Axes one above the other, each of this height, to suit a phone or a journal's column."""
    figure, axes = new_figure(count, height=count * height)
    figure.set_layout_engine("constrained", hspace=0.06)
    return figure, axes


def line_panels(findings: Findings, count: int, lines: int) -> tuple[Figure, np.ndarray]:
    """Panels with room for so many lines, each named after a model."""
    wrapped = max(len(short(findings.label(model)).splitlines()) for model in findings.models)
    return panels(count, 0.9 + lines * (0.13 * wrapped + (0.08 if lines < 9 else 0.02)))


def name_lines(ax: Axes, findings: Findings, models: Sequence[str]) -> None:
    ax.set_yticks(range(len(models)), [short(findings.label(model)) for model in models])
    ax.set_ylim(len(models) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def leads_figure(
    findings: Findings, leads: Mapping[str, pd.DataFrame]
) -> tuple[Figure, np.ndarray]:
    """Draw the reference's lead over each model, in a panel for each title.

    A frame is indexed by model, and has `difference`, `ci_low`, `ci_high` and maybe `colour`.
    """
    figure, axes = line_panels(findings, len(leads), max(map(len, leads.values())))
    for ax, (title, rows) in zip(axes, leads.items(), strict=True):
        lines = range(len(rows))
        colours = rows.get("colour", BLUE)
        ax.axvspan(-100 * findings.margin, 100 * findings.margin, color=PALE, linewidth=0, zorder=0)
        ax.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        ax.hlines(lines, 100 * rows["ci_low"], 100 * rows["ci_high"], colours, linewidth=2.2)
        ax.scatter(100 * rows["difference"], lines, 26, colours, zorder=3)
        name_lines(ax, findings, rows.index)
        ax.set_title(title, loc="center")
        ax.set_xlabel(f"Lead of {short(findings.label(findings.reference), lines=1)}, in points")
    return figure, axes


def verdicts_chart(
    findings: Findings, comparisons: pd.DataFrame, name: str, kind: str = ""
) -> Chart | None:
    """The reference's lead over each model on a kind of dataset, with intervals and verdicts."""
    drawn = comparisons[comparisons["model"].isin(drawn_rivals(findings))]
    if drawn.empty:
        return None
    drawn = drawn.assign(colour=[VERDICT_COLOURS.get(each, BLUE) for each in drawn["verdict"]])
    leads = {}
    for task, rows in drawn.groupby("task", sort=False):
        datasets = wording.datasets_of(findings, rows["datasets"].max(), kind)
        title = f"{wording.task_score(task, findings.judged_by(task))}\n{datasets}"
        leads[title] = rows.set_index("model")
    figure, axes = leads_figure(findings, leads)
    reference = findings.label(findings.reference)
    for ax, rows in zip(axes, leads.values(), strict=True):
        ends = 100 * rows[["simultaneous_low", "simultaneous_high"]].to_numpy().T
        ax.hlines(range(len(rows)), *ends, rows["colour"], linewidth=0.8)
        beside = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
        ax.annotate(f"{short(reference, 8, 1)} is:", (1, -0.6), (5, 2), weight="bold", **beside)
        for line, row in enumerate(rows.to_dict("records")):
            fewer = f" (on {row['datasets']})" if row["datasets"] < rows["datasets"].max() else ""
            said = _verdict(row) + fewer
            ax.annotate(said, (1, line), (5, 0), color=row["colour"], va="center", **beside)
    key = "95% intervals: plain (thick) and simultaneous (thin)."
    hangs = any(drawn.get("deciding", []))
    if hangs:
        key += f"\n{wording.HANGS} One dataset can decide the verdict."
    figure.set_figheight(figure.get_figheight() + 0.6)  # for the key and the second lines of titles
    figure.supxlabel(key, x=0.98, ha="right", size="medium")
    caption = [
        f"Each point is the lead of {reference} over a model, averaged over {kind}datasets. The "
        "thick line is its paired 95% interval, and the thin line the simultaneous interval that "
        "gives the verdict.",
        about_leads(findings),
        wording.HANGS_NOTE if hangs else "",
        wording.counted_datasets(findings),
    ]
    return Chart(figure, wording.paragraph(caption), name=name)


def _verdict(row: Row) -> str:
    return f"{row['verdict']} {wording.HANGS}" if row.get("deciding") else row["verdict"]


def draw_datasets(ax: Axes, points: pd.DataFrame, named: Sequence[str], size: float) -> None:
    """Scatter two columns, indexed by dataset. The named datasets get a legend's marker each."""
    x, y = points.drop(index=named).to_numpy().T
    ax.scatter(x, y, s=size, c=BLUE, alpha=0.6, linewidths=0)
    for name, marker in zip(named, cycle(MARKERS[1:])):
        style: Row = {"marker": marker, "edgecolors": "white", "linewidths": 0.5}
        x, y = points.loc[name]
        ax.scatter(x, y, s=2.8 * size, c=RED, label=short(name, 24, 1), **style)


def draw_margin(ax: Axes, findings: Findings) -> None:
    """Shade the margin about 0 on the vertical axis, which then cannot be narrower than that."""
    ax.axhspan(-100 * findings.margin, 100 * findings.margin, color=PALE, linewidth=0, zorder=0)
    ax.axhline(0, color=GREY, linewidth=0.8, zorder=1)


def drawn_rivals(findings: Findings) -> list[str]:
    """A model that ignores the predictors is so far behind that it would squeeze the others."""
    rivals = findings.models[1:]
    return [model for model in rivals if model not in findings.study.baselines] or rivals


def about_leads(findings: Findings) -> str:
    """What a caption says of the sign, the margin and the models that are not drawn."""
    reference = findings.label(findings.reference)
    absent = [model for model in findings.models[1:] if model not in drawn_rivals(findings)]
    said = [
        f"The lead is {wording.lead(findings)}, so right of the line {reference} predicts better.",
        f"The grey band is the margin of {text.margin(findings.margin)}.",
        f"{wording.labels(findings, absent)} would stretch the axis, and is not drawn."
        if absent
        else "",
    ]
    return wording.paragraph(said)
