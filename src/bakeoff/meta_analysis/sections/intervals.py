"""Figures with one model a line, such as the reference's lead over each, with its interval."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.render import style, text


def line_panels(findings: Findings, count: int, lines: int) -> tuple[Figure, np.ndarray]:
    wrapped = max(len(style.short(findings.label(model)).splitlines()) for model in findings.models)
    return style.panels(count, 0.95 + lines * (0.08 + 0.13 * wrapped))


def name_lines(ax: Axes, findings: Findings, models: Sequence[str]) -> None:
    ax.set_yticks(range(len(models)), [style.short(findings.label(model)) for model in models])
    ax.set_ylim(len(models) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def leads_figure(
    findings: Findings, panels: Mapping[str, pd.DataFrame]
) -> tuple[Figure, np.ndarray]:
    """By title: frames indexed by model, with `lead`, `ci_low` and `ci_high` and maybe `colour`."""
    figure, axes = line_panels(findings, len(panels), max(map(len, panels.values())))
    for ax, (title, rows) in zip(axes, panels.items(), strict=True):
        lines, colours = range(len(rows)), rows.get("colour", style.BLUE)
        ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
        ax.hlines(lines, 100 * rows["ci_low"], 100 * rows["ci_high"], colours, linewidth=1.8)
        ax.scatter(100 * rows["lead"], lines, 26, colours, zorder=3)
        name_lines(ax, findings, rows.index)
        ax.set_title(title, loc="center")
        reference = style.short(findings.label(findings.reference), lines=1)
        ax.set_xlabel(f"Lead of {reference}, in points")
    return figure, axes


def drawn_rivals(findings: Findings) -> list[str]:
    """A model that ignores the predictors is so far behind that it would squeeze the others."""
    rivals = findings.models[1:]
    return [model for model in rivals if model not in findings.guesses] or rivals


def about_leads(findings: Findings) -> str:
    """What a caption says of the sign, and of the models that are not drawn."""
    reference = findings.label(findings.reference)
    said = f"The lead is {text.lead(findings)}: right of the line, {reference} predicts better."
    if absent := [m for m in findings.models[1:] if m not in drawn_rivals(findings)]:
        said += f" Not drawn: {text.listing(map(findings.label, absent))}."
    return said
