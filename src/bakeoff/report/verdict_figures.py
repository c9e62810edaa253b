"""The figures of the page about one table."""

from __future__ import annotations

import textwrap
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.analysis.takeaway import Effect
from bakeoff.analysis.verdict import Verdict
from bakeoff.outcomes.evidence import Evidence
from bakeoff.report.style import BLUE, COLOURS, GREY, PALE, Chart, new_figure
from bakeoff.report.text import count, margin, model_name

MOST_PANELS, MOST_LABELS = 9, 10
STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "points": {"marker": "o", "markersize": 3},
    "steps": {"drawstyle": "steps-pre"},
}


def gaps(verdict: Verdict) -> Chart:
    against = verdict.against
    figure, [ax] = new_figure(height=0.9 + 0.3 * len(against))
    ax.axvspan(-100 * verdict.margin, 0, color=PALE)
    ax.axvline(0, color=GREY, linewidth=0.8)
    for position, gap in enumerate(against.values()):
        ax.plot(100 * np.array(gap.interval), [position] * 2, color=BLUE)
        ax.plot(100 * gap.difference, position, "o", color=BLUE)
    ax.set_yticks(range(len(against)), [f"against {model_name(name)}" for name in against])
    ax.set_ylim(len(against) - 0.5, -0.5)
    ax.set_xlabel(
        f"Points of {verdict.outcome.headline.short}; to the right, the transparent model is ahead"
    )
    caption = (
        f"The transparent choice less each black box, with {verdict.interval_level:.0%} "
        f"intervals. The band is the margin of {margin(verdict.margin)}: the transparent "
        "model suffices if no interval reaches past its left edge."
    )
    return Chart("gaps", caption, figure)


def by_size(scores: pd.Series, verdict: Verdict) -> Chart:
    """`scores` has the mean test score for each cap on the number of terms."""
    figure, [ax] = new_figure(height=3.0)
    ax.plot(scores.index, 100 * scores, "o-", color=BLUE, markersize=3, label="Best equation")
    for colour, name in zip(COLOURS[1:], verdict.against, strict=False):
        score = 100 * (verdict.models[name].score or 0)
        ax.axhline(score, color=colour, linestyle="--", linewidth=1.2, label=model_name(name))
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.set(xlabel="Terms, at most", ylabel=f"{verdict.outcome.headline.label}, in points")
    ax.legend()
    enough = scores.index[scores >= scores.max() - 0.01][0]
    caption = (
        "How short can it be? The mean test score of the best equation of each size, with the "
        f"black boxes as dashed lines. The curve is within a point of its top from "
        f"{count(enough, 'term')} on. Pass --max-terms to get a shorter equation."
    )
    return Chart("by_size", caption, figure)


def effects(curves: dict[str, Effect], outcome: str) -> Chart:
    shown = list(curves.items())[:MOST_PANELS]
    columns = 2 if len(shown) == 4 else min(3, len(shown))
    rows = -(-len(shown) // columns)
    figure, axes = new_figure(rows, columns, height=2.3 * rows, sharey=True)
    for ax, (name, effect) in zip(axes, shown, strict=False):
        partner, curve = effect.partner, effect.curves
        is_factor = not pd.api.types.is_numeric_dtype(curve["value"])
        by = "class" if "class" in curve else "by"
        lines = list(curve.groupby(by, sort=False)) if by in curve else [("", curve)]
        handles = []
        for number, (_, line) in enumerate(lines):
            x = np.arange(len(line)) if is_factor else line["value"]
            colour, is_dotted = COLOURS[number % len(COLOURS)], is_factor or len(line) == 2
            handles += ax.plot(x, line["prediction"], "o" if is_dotted else "-", color=colour, ms=4)
            band = ax.vlines if is_dotted else partial(ax.fill_between, linewidth=0)
            band(x, line["prediction_low"], line["prediction_high"], color=colour, alpha=0.25)
        if is_factor:
            levels = [_short(level, 14) for level in lines[0][1]["value"]]
            slant = {"rotation": 40, "ha": "right"} if len("".join(levels)) > 20 else {}
            every = -(-len(levels) // MOST_LABELS)
            ax.set_xticks(range(0, len(levels), every), levels[::every], **slant)
            ax.margins(x=0.15)
        else:
            ax.locator_params(axis="x", nbins=4)
            rug = [x for x in effect.rug if curve["value"].min() <= x <= curve["value"].max()]
            ax.vlines(rug, 0, 0.04, GREY, linewidth=0.6, transform=ax.get_xaxis_transform())
        if partner or (by in curve and ax is axes[0]):
            labels, title = [_short(value, 14) for value, _ in lines], _short(partner or "", 22)
            ax.legend(handles, labels, title=title, fontsize=7, title_fontsize=7)
        ax.set_xlabel(_short(name, 32))
    for ax in axes[len(shown) :]:
        ax.set_visible(False)
    figure.supylabel(textwrap.fill(_short(outcome, 70), 34 * rows), fontsize="medium")
    some = f" for the {MOST_PANELS} strongest predictors" if len(curves) > MOST_PANELS else ""
    if any(effect.partner for _, effect in shown):
        some += " (a legend's title names its strongest interaction; it may have more)"
    caption = (
        f"The prediction as one predictor varies{some}, with the others at typical values. "
        "A band spans the models of the tuning folds, and the ticks below show where the rows "
        "lie. These are associations, not causes."
    )
    return Chart("effects", caption, figure)


def _short(value: object, width: int) -> str:
    text = f"{value:,.5g}" if isinstance(value, float) and abs(value) < 1e5 else str(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def panels(evidence: Evidence) -> Chart:
    figure, axes = new_figure(1, len(evidence.panels), height=2.8)
    guide: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": "--"}
    named: list[str] = []
    for ax, panel in zip(axes, evidence.panels, strict=True):
        lines = [ax.plot(*line, **STYLES[panel.style])[0] for line in panel.lines.values()]
        if panel.guide == "diagonal":
            ax.axline((0, 0), slope=1, **guide)
        elif panel.guide is not None:
            ax.axhline(panel.guide, **guide)
        ax.set(title=_short(panel.title, 40), xlabel=_short(panel.x, 32), ylabel=panel.y)
        ax.set_ylim(bottom=0)
        if list(panel.lines) != named:
            named = list(panel.lines)
            ax.legend(lines, [_short(name, 16) for name in named], fontsize=7)
    caption = f"Predictions for test rows, pooled over all parts. {evidence.caption}"
    return Chart("evidence", caption, figure)
