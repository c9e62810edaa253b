"""What each predictor of an equation does, as figures and as a table."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from math import exp
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from bakeoff.comparison.charts import chart_of, new_axes
from bakeoff.reading.schema import Schema
from bakeoff.render.figures import COLOURS, label_log_axis
from bakeoff.render.page import Gallery
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import clipped, listing, significant
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.effects import effect_curves
from bakeoff.srl.explain.plots import draw_effect
from bakeoff.srl.terms.columns import Factor

MOST_PANELS = 9
MOST_PARTNER_LEVELS = 6  # each gets a line
MOST_UNSORTED_LEVELS = 10
NARROW = 5  # a logarithmic axis whose ends have a smaller ratio would get too few ticks


@dataclass(frozen=True)
class Effect:
    """How far the prediction moves as a predictor goes from `low` to `high`."""

    name: str
    low: float | str
    high: float | str
    changes: dict[str, float]  # one, or one for each class

    @property
    def per_unit(self) -> float:
        if isinstance(self.low, str) or isinstance(self.high, str):
            return np.nan
        return self.changes[""] / (self.high - self.low)


def effect_of(equation: Equation, name: str, is_ratio: bool) -> Effect:
    """One predictor's effect on the prediction, or for a ratio on the linear predictor."""
    column = equation.columns[name]
    curves = _curves(equation, name)
    scale = "effect" if is_ratio else "prediction"
    by_class = curves.groupby("class", sort=False) if "class" in curves else [("", curves)]
    lines = {label: curve[scale].to_numpy() for label, curve in by_class}
    values = pd.unique(curves["value"])
    if not isinstance(column, Factor):
        low, high = column.first_decile, column.last_decile
        if low == high:
            low, high = column.low, column.high
        usual = np.r_[low, values[(low < values) & (values < high)], high]
        lines = {label: np.interp(usual, values, line) for label, line in lines.items()}
        values = usual
    widest = max(lines.values(), key=np.ptp)
    first, last = widest.argmin(), widest.argmax()
    if not isinstance(column, Factor):
        turns = np.ptp(widest) > 1.5 * abs(widest[-1] - widest[0])
        first, last = sorted([first, last]) if turns else (0, -1)
    changes = {label: line[last] - line[first] for label, line in lines.items()}
    return Effect(name, values[first], values[last], changes)


def _curves(equation: Equation, name: str, **options: Any) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):  # the caption says what a curve leaves out
        return effect_curves(equation, name, **options)


def as_ratio(logarithm: float) -> str:
    return significant(exp(min(logarithm, 700)))


def signed(value: float) -> str:
    return significant(value, signed=True)


def effect_table(equation: Equation, schema: Schema, ratio: str) -> Table:
    """`ratio` is what the exponential of a change is called, if it has a name."""
    effects = [effect_of(equation, name, bool(ratio)) for name in equation.columns]
    columns = [
        Column("Predictor", lambda effect: effect.name),
        Column("From", lambda effect: significant(effect.low, is_day=schema.is_date(effect.name))),
        Column("To", lambda effect: significant(effect.high, is_day=schema.is_date(effect.name))),
    ]
    note = (
        "A number goes from its 10th to its 90th percentile, or between the extremes of a curve "
        "that turns; a factor, between the levels that differ most. The others are at typical "
        "values."
    )

    def change(label: str) -> Callable[[Effect], float]:
        return lambda effect: effect.changes[label]

    if len(effects[0].changes) > 1:
        columns += [Column(label, change(label), signed) for label in effects[0].changes]
        note += " Each class's column has the change in its probability."
    elif ratio:
        columns.append(Column(ratio, change(""), as_ratio))
    else:
        columns.append(Column("Change", change(""), signed))
        columns.append(Column("Mean per unit", lambda effect: effect.per_unit, signed))
    partners = {name: listing(_partners(equation, name), 4) for name in equation.columns}
    if any(partners.values()):
        columns.append(Column("Depends on", lambda effect: partners[effect.name], text=True))
    return Table("", effects, columns, [note])


def effect_gallery(equation: Equation, schema: Schema, title: str) -> Gallery:
    """A panel for each of the strongest predictors, all on one scale."""
    names = list(equation.columns)
    panels = [_panel(equation, name, schema) for name in names[:MOST_PANELS]]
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
    caption = [f"The prediction as {which} varies, with the others at typical values."]
    if any(_drawn_partner(equation, column.name) for column in columns):
        caption.append("A legend names its strongest partner in a term; it may have more.")
        caption.append("A line may pass through pairs of values that no row has.")
    if len(equation.classes) > len(COLOURS):
        caption.append(f"Only the {len(COLOURS)} classes that move most are drawn.")
    if any(_levels(column) > MOST_UNSORTED_LEVELS for column in columns):
        caption.append("Many levels stand in order of their effect, and some may go unnamed.")
    if not all(isinstance(column, Factor) or column.is_two_valued for column in columns):
        caption.append("The ticks on an axis show where the rows lie.")
    caption.append("These are associations, not causes.")
    return Gallery([chart_of(ax, legend) for ax, legend in panels], " ".join(caption), title)


def _levels(column: object) -> int:
    return len(column.labels) if isinstance(column, Factor) else 0


def _partners(equation: Equation, name: str) -> list[str]:
    """The predictors that share a term with this one, the strongest first."""
    shared = [term.columns for term in equation.terms if name in term.columns]
    return list(dict.fromkeys(other for columns in shared for other in columns if other != name))


def _drawn_partner(equation: Equation, name: str) -> str | None:
    """The strongest partner, if it can have a line for each of its values."""
    partners = _partners(equation, name)
    if not partners or len(equation.classes) > 2:
        return None
    return partners[0] if _levels(equation.columns[partners[0]]) <= MOST_PARTNER_LEVELS else None


def _panel(equation: Equation, name: str, schema: Schema) -> tuple[Axes, list[str]]:
    """One predictor's plot, and its legend."""
    column = equation.columns[name]
    partner = _drawn_partner(equation, name)
    curves = _curves(equation, name, by=partner)
    if _levels(column) > MOST_UNSORTED_LEVELS:
        first = curves.groupby("value")["prediction"].transform("first")
        curves = curves.loc[first.sort_values(kind="stable").index]
    if isinstance(column, Factor):
        curves = curves.assign(value=[clipped(level, 14) for level in curves["value"]])
    curves, legend = _distinct_lines(curves, is_day=bool(partner and schema.is_date(partner)))
    if partner:
        legend[0] = f"{clipped(partner, 16)}: {legend[0]}"
    ax = new_axes()
    if equation.baseline is not None:  # a halved hazard should look as large as a doubled one
        ax.set_yscale("log")
    draw_effect(ax, curves, column, scale="prediction")
    if legend:
        ax.get_legend().remove()  # it stands beside the axes, where a small figure has no room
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
