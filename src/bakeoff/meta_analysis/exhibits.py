"""The layouts that several tables and figures share: a column a model, and a line a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.findings import Findings
from bakeoff.render import text
from bakeoff.render.figures import BLUE, GREY, new_figure, short
from bakeoff.render.tables import Column, Table

Row = dict[str, Any]
MARKERS = "osD^vP<>X*ph"  # to tell named points apart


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


def metrics_table(findings: Findings, means: pd.DataFrame, metrics: Sequence[str]) -> Table:
    """Metrics by models, from a frame with a row for each model. Undefined metrics are left out."""
    rows = means.melt("model", metrics, "metric").dropna()
    table = Table("", rows, [Column("", lambda row: wording.LABELS[row["metric"]])], data=means)
    return by_model(findings, table, lambda row: wording.value_of(row["metric"], row["value"]))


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
    return panels(count, 0.95 + lines * (0.08 + 0.13 * wrapped))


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
        ax.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        ax.hlines(lines, 100 * rows["ci_low"], 100 * rows["ci_high"], colours, linewidth=2.2)
        ax.scatter(100 * rows["difference"], lines, 26, colours, zorder=3)
        name_lines(ax, findings, rows.index)
        ax.set_title(title, loc="center")
        ax.set_xlabel(f"Lead of {short(findings.label(findings.reference), lines=1)}, in points")
    return figure, axes


def drawn_rivals(findings: Findings) -> list[str]:
    """A model that ignores the predictors is so far behind that it would squeeze the others."""
    rivals = findings.models[1:]
    return [model for model in rivals if model not in findings.study.baselines] or rivals


def about_leads(findings: Findings) -> str:
    """What a caption says of the sign, and of the models that are not drawn."""
    reference = findings.label(findings.reference)
    said = f"The lead is {wording.lead(findings)}: right of the line, {reference} predicts better."
    absent = [model for model in findings.models[1:] if model not in drawn_rivals(findings)]
    return f"{said} Not drawn: {wording.labels(findings, absent)}." if absent else said
