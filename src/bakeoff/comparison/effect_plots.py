"""What each predictor of an equation does, as figures."""

import warnings

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from bakeoff.comparison.charts import chart_of, new_axes
from bakeoff.reading.schema import Schema
from bakeoff.render.figures import COLOURS, label_log_axis
from bakeoff.render.page import Gallery
from bakeoff.render.text import clipped, significant
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.effects import effect_curves
from bakeoff.srl.explain.order import level_order
from bakeoff.srl.explain.plots import draw_effect
from bakeoff.srl.terms.columns import Factor

MOST_PANELS = 9
MOST_PARTNER_LEVELS = len(COLOURS)  # each gets a line
MOST_UNSORTED_LEVELS = 10
NARROW = 5  # a logarithmic axis whose ends have a smaller ratio would get too few ticks


def effect_gallery(equation: Equation, schema: Schema, label: str) -> Gallery:
    """A panel for each of the strongest predictors, on one scale, which has this `label`."""
    names = list(equation.columns)
    panels = [_panel(equation, name, schema, label) for name in names[:MOST_PANELS]]
    limits = [limit for ax, _ in panels for limit in ax.get_ylim()]
    for ax, _ in panels:
        ax.set_ylim(min(limits), max(limits))
        if ax.get_yscale() == "log" and max(limits) > NARROW * min(limits):
            label_log_axis(ax.yaxis)
        elif ax.get_yscale() == "log":
            ax.set_yscale("linear")

    columns = [equation.columns[name] for name in names[:MOST_PANELS]]
    which = "each predictor"
    if len(names) > MOST_PANELS:
        which = f"each of the {MOST_PANELS} strongest predictors"
    caption = [
        f"The prediction as {which} varies, with the others at their medians or commonest levels. "
        "Shading and bars show its 95% confidence interval."
    ]
    if equation.baseline is not None:
        caption.append("A relative hazard of 1 is that of an average row.")
    if any(_drawn_partner(equation, column.name) for column in columns):
        caption.append(
            "Where an effect depends on other predictors, each line is for a value of the "
            "strongest of them, and may pass through pairs of values that no row has."
        )
    if len(equation.classes) > len(COLOURS):
        caption.append(f"Only the {len(COLOURS)} classes that move most are drawn.")
    if any(map(_goes_by_effect, columns)):
        caption.append("Many levels stand in order of their effect, and some may go unnamed.")
    if not all(isinstance(column, Factor) or column.is_two_valued for column in columns):
        caption.append("The ticks on an axis show where the rows lie.")
    charts = [
        chart_of(ax, legend, title=f"Effect of {clipped(name, 24)}")
        for name, (ax, legend) in zip(names, panels, strict=False)
    ]
    return Gallery(charts, " ".join(caption))


def _levels(column: object) -> int:
    return len(column.labels) if isinstance(column, Factor) else 0


def _goes_by_effect(column: object) -> bool:
    """Whether it has many levels, with no order of their own."""
    is_long = _levels(column) > MOST_UNSORTED_LEVELS
    return is_long and isinstance(column, Factor) and level_order(column) is None


def _drawn_partner(equation: Equation, name: str) -> str | None:
    """The strongest predictor in a term with this one, if each of its values can have a line."""
    shared = [term.columns for term in equation.terms if name in term.columns]
    partners = [other for columns in shared for other in columns if other != name]
    if not partners or len(equation.classes) > 2:
        return None
    return partners[0] if _levels(equation.columns[partners[0]]) <= MOST_PARTNER_LEVELS else None


def _panel(equation: Equation, name: str, schema: Schema, label: str) -> tuple[Axes, list[str]]:
    """One predictor's plot, and its legend."""
    column = equation.columns[name]
    partner = _drawn_partner(equation, name)
    with warnings.catch_warnings(action="ignore"):  # the caption says what a curve leaves out
        curves = effect_curves(equation, name, by=partner)
    if _goes_by_effect(column):
        first = curves.groupby("value")["prediction"].transform("first")
        curves = curves.loc[first.sort_values(kind="stable").index]
    if isinstance(column, Factor):
        curves = curves.assign(value=[clipped(level, 14) for level in curves["value"]])
    curves, legend = _distinct_lines(curves, is_day=bool(partner and schema.is_date(partner)))
    if partner:
        legend[0] = f"{clipped(partner, 16)}: {legend[0]}"
    ax = new_axes(y=label)
    if equation.baseline is not None:  # a halved hazard should look as large as a doubled one
        ax.set_yscale("log")
    draw_effect(ax, curves, column, scale="prediction", legend=False)
    if schema.is_date(name):
        locator = AutoDateLocator(minticks=2, maxticks=5)
        ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    return ax, legend


def _distinct_lines(curves: pd.DataFrame, is_day: bool) -> tuple[pd.DataFrame, list[str]]:
    """The lines that move most, and their labels. Lines that coincide become one."""
    by = next((key for key in ("class", "by") if key in curves), None)
    if by is None:
        return curves, []
    alike: dict[bytes, tuple[pd.DataFrame, list[str]]] = {}
    for value, curve in curves.groupby(by, sort=False):
        _, labels = alike.setdefault(curve["prediction"].to_numpy().tobytes(), (curve, []))
        labels.append(significant(value, is_day=is_day))
    lines = list(alike.values())
    moves = [np.ptp(curve["prediction"]) for curve, _ in lines]
    kept = [lines[at] for at in sorted(np.argsort(moves, kind="stable")[-len(COLOURS) :])]
    return pd.concat(curve for curve, _ in kept), [", ".join(labels) for _, labels in kept]
