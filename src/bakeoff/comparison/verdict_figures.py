"""The figures of the page about one table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.takeaway import Effect
from bakeoff.comparison.verdict import Verdict
from bakeoff.outcomes.base import About
from bakeoff.render.layout import Plots, figures
from bakeoff.render.plots import COLOURS, MOST_NAMES, Line, Plot, clipped, y_values
from bakeoff.render.text import count, in_sentence, margin, model_name

MOST_PANELS = 9
WIDE = 560


def gaps(verdict: Verdict) -> Plot:
    lines, places = [], range(len(verdict.against) - 1, -1, -1)
    for place, name in zip(places, verdict.against, strict=True):
        lead, *ends = 100 * np.array(verdict.lead_over(name))
        lines += [Line([lead], [place], style="dots"), Line(ends, [place] * 2)]
    caption = (
        f"The transparent choice's lead over each black box, with {verdict.interval_level:.0%} "
        f"intervals. The band is the margin of {margin(verdict.margin)}: to suffice, it must have "
        "no interval that reaches past the band's left edge."
    )
    return Plot(
        "",
        f"Points of {in_sentence(verdict.judge)}; to the right, the transparent model is ahead",
        "",
        lines,
        caption,
        y_names=[model_name(name) for name in reversed(verdict.against)],
        shaded=(-100 * verdict.margin, 0),
        size=(WIDE, 50 + 24 * len(verdict.against)),
    )


def by_size(scores: pd.Series, boxes: pd.Series, verdict: Verdict) -> Plot:
    """Mean headline scores: for each cap on the number of terms, and for each black box."""
    lines = [Line(scores.index, 100 * scores, "SRL+", "points")]
    for colour, (name, score) in enumerate(boxes.items(), 1):
        ends = scores.index[[0, -1]]
        lines.append(Line(ends, [100 * score] * 2, model_name(str(name)), "dashes", colour))
    enough = scores.index[scores >= scores.max() - 0.01][0]
    caption = (
        "The mean test score of SRL+'s best equation of each size, with the black boxes dashed. It "
        f"first comes within a point of its top at {count(enough, 'term')}. Pass --max-terms to "
        "get a shorter equation."
    )
    label = f"{verdict.outcome.headline.label}, in points"
    return Plot(
        "How short can it be?",
        "Terms, at most",
        label,
        lines,
        caption,
        x_is="whole",
        size=(WIDE, 220),
    )


def effects(curves: dict[str, Effect], outcome: str, about: About) -> Plots:
    shown = dict(list(curves.items())[:MOST_PANELS])
    lines = {name: _effect_lines(effect, about) for name, effect in shown.items()}
    every_line = [line for own in lines.values() for line in own]
    values, plots = y_values(every_line), []
    for name, effect in shown.items():
        at = effect.curves["value"]
        is_factor = not pd.api.types.is_numeric_dtype(at)
        plots.append(
            Plot(
                "",
                name,
                "",
                lines[name],
                legend_title=clipped(effect.partner or "", 30),
                y_range=(values.min(), values.max()),
                x_names=[*map(figures, at.unique().tolist())]
                if is_factor or at.nunique() == 2
                else [],
                x_is="day" if about["columns"][name].get("date_form") else "number",
                rug=[x for x in effect.rug if at.nunique() > 2 and at.min() <= x <= at.max()],
                size=(300, 185),
            )
        )
    which = (
        f"each of the {MOST_PANELS} strongest predictors"
        if len(curves) > len(shown)
        else "each predictor"
    )
    caption = [f"The prediction as {which} varies, with the others at typical values."]
    if any(effect.partner for effect in shown.values()):
        caption.append("A legend names its strongest partner in a product; it may have more.")
    if len(about["classes"]) > COLOURS:
        caption.append(f"Only the {COLOURS} classes that move most are drawn.")
    if any(len(plot.x_names) > MOST_NAMES for plot in plots):
        caption.append("Many levels stand in order of their effect, and only some are named.")
    if any(line.band for line in every_line):
        caption.append("Shading spans the models of the tuning folds.")
    if any(plot.rug for plot in plots):
        caption.append("The ticks on an axis show where the rows lie.")
    return Plots(plots, " ".join([*caption, "These are associations, not causes."]), outcome)


def _effect_lines(effect: Effect, about: About) -> list[Line]:
    curves = effect.curves
    by = next((key for key in ("class", "by") if key in curves), None)
    is_day = bool(effect.partner and about["columns"][effect.partner].get("date_form"))
    alike: dict[bytes, list[Any]] = {}  # one line would hide the others that it coincides with
    for value, curve in curves.groupby(by, sort=False) if by else [("", curves)]:
        label = clipped(figures(value, is_day=is_day), 24)
        alike.setdefault(curve["prediction"].to_numpy().tobytes(), [curve]).append(label)
    moves = [-np.ptp(curve["prediction"]) for curve, *_ in alike.values()]
    groups = [[*alike.values()][at] for at in sorted(np.argsort(moves, kind="stable")[:COLOURS])]
    is_factor, lines = not pd.api.types.is_numeric_dtype(curves["value"]), []
    for number, (curve, *labels) in enumerate(groups):
        band = curve["prediction_low"].to_numpy(), curve["prediction_high"].to_numpy()
        line = Line(curve["value"], curve["prediction"], ", ".join(labels), "line", number, band)
        if is_factor or len(curve) == 2:  # the dots of several lines stand side by side
            x = np.arange(len(curve)) + 0.4 * (number - (len(groups) - 1) / 2) / len(groups)
            line = replace(line, x=x, style="dots")
        lines.append(line)
    return lines
