"""What each predictor of an equation does, as figures and as a table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, exp
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.charts import (
    LETTER,
    PANEL_WIDTH,
    add_legend,
    chart_of,
    label_dates,
    small_axes,
)
from bakeoff.reading.schema import Schema
from bakeoff.render.figures import COLOURS, GREY
from bakeoff.render.page import Gallery
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import clipped, significant
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.effects import effect_curves
from bakeoff.srl.terms.columns import Factor

MOST_PANELS = 9
MOST_PARTNER_LEVELS = 6  # each gets a line
MOST_NAMED_LEVELS = 10


@dataclass(frozen=True)
class Effect:
    """How far the prediction moves as a predictor goes from `low` to `high`."""

    name: str
    low: float | str
    high: float | str
    changes: dict[str, float]  # one, or one for each class

    @property
    def size(self) -> float:
        return max(map(abs, self.changes.values()))

    @property
    def per_unit(self) -> float:
        if isinstance(self.low, str) or isinstance(self.high, str):
            return np.nan
        return self.changes[""] / (self.high - self.low)


def effects_of(equation: Equation, as_ratios: bool) -> list[Effect]:
    """Each predictor's effect, the largest first. For ratios it is on the linear predictor."""
    effects = []
    for name, column in equation.columns.items():
        curves = _curves(equation, name)
        scale = "effect" if as_ratios else "prediction"
        by_class = curves.groupby("class", sort=False) if "class" in curves else [("", curves)]
        lines = {label: curve[scale].to_numpy() for label, curve in by_class}
        values = pd.unique(curves["value"])
        if isinstance(column, Factor):
            widest = max(lines.values(), key=np.ptp)
            ends = [widest.argmin(), widest.argmax()]
            low, high = values[ends]
            at_ends = {label: line[ends] for label, line in lines.items()}
        else:
            low, high = column.first_decile, column.last_decile
            if low == high:
                low, high = column.low, column.high
            at_ends = {label: np.interp([low, high], values, line) for label, line in lines.items()}
        changes = {label: last - first for label, (first, last) in at_ends.items()}
        effects.append(Effect(name, low, high, changes))
    return sorted(effects, key=lambda effect: -effect.size)


def _curves(equation: Equation, name: str, **options: Any) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):  # the caption says what a curve leaves out
        return effect_curves(equation, name, **options)


def as_ratio(logarithm: float) -> str:
    return significant(exp(min(logarithm, 700)))


def signed(value: float) -> str:
    return significant(value, signed=True)


def effect_table(effects: list[Effect], schema: Schema, ratio: str) -> Table:
    """`ratio` is what the exponential of a change is called, if it has a name."""
    columns = [
        Column("Predictor", lambda effect: effect.name),
        Column("From", lambda effect: significant(effect.low, is_day=schema.is_date(effect.name))),
        Column("To", lambda effect: significant(effect.high, is_day=schema.is_date(effect.name))),
    ]
    note = (
        "From a number's 10th to its 90th percentile, or from a factor's lowest level to its "
        "highest, with the other predictors at typical values."
    )

    def change(label: str) -> Any:
        return lambda effect: effect.changes[label]

    if len(effects[0].changes) > 1:
        columns += [Column(label, change(label), signed) for label in effects[0].changes]
        note += " Each class's column has the change in its probability."
    elif ratio:
        columns.append(Column(ratio, change(""), as_ratio))
    else:
        columns.append(Column("Change", change(""), signed))
        columns.append(Column("Per unit", lambda effect: effect.per_unit, signed))
    return Table("", effects, columns, [note])


def effect_gallery(
    equation: Equation, folds: Sequence[Equation], names: list[str], schema: Schema, title: str
) -> Gallery:
    """A panel for each of the first predictors, all on one scale. `folds` give the shading."""
    partners = {name: _partner(equation, name) for name in names[:MOST_PANELS]}
    curves = {name: _curves(equation, name, by=by, folds=folds) for name, by in partners.items()}
    axes = [_panel(equation, name, by, curves[name], schema) for name, by in partners.items()]
    limits = [limit for ax in axes for limit in ax.get_ylim()]
    for ax in axes:
        ax.set_ylim(min(limits), max(limits))

    columns = [equation.columns[name] for name in partners]
    which = "each predictor"
    if len(names) > MOST_PANELS:
        which = f"each of the {MOST_PANELS} strongest predictors"
    remarks = {
        f"The prediction as {which} varies, with the others at typical values.": True,
        "A legend names its strongest partner in a product; it may have more.": any(
            partners.values()
        ),
        f"Only the {len(COLOURS)} classes that move most are drawn.": len(equation.classes)
        > len(COLOURS),
        "Many levels stand in order of their effect, and only some are named.": any(
            map(_has_many_levels, columns)
        ),
        "Shading spans the models of the tuning folds.": bool(folds),
        "The ticks on an axis show where the rows lie.": not all(map(_is_discrete, columns)),
        "These are associations, not causes.": True,
    }
    caption = " ".join(remark for remark, applies in remarks.items() if applies)
    return Gallery([chart_of(ax) for ax in axes], caption, title)


def _partner(equation: Equation, name: str) -> str | None:
    """The predictor that this one is most strongly multiplied by, if it can have a line a value."""
    products = [term.columns for term in equation.terms if name in term.columns]
    partner = next((other for columns in products for other in columns if other != name), None)
    if partner is None or len(equation.classes) > 2:
        return None
    column = equation.columns[partner]
    return (
        None if isinstance(column, Factor) and len(column.levels) > MOST_PARTNER_LEVELS else partner
    )


def _has_many_levels(column: Any) -> bool:
    return isinstance(column, Factor) and len(column.labels) > MOST_NAMED_LEVELS


def _is_discrete(column: Any) -> bool:
    """A factor, or a number of two values, such as 1 and 2."""
    if isinstance(column, Factor) or column.is_flag:
        return True
    return set(column.quantiles) == {column.low, column.high}


def _panel(
    equation: Equation, name: str, partner: str | None, curves: pd.DataFrame, schema: Schema
) -> Any:
    column = equation.columns[name]
    if _has_many_levels(column):
        first = curves.groupby("value")["prediction"].transform("first")
        curves = curves.loc[first.sort_values(kind="stable").index]
    elif _is_discrete(column) and not isinstance(column, Factor):
        curves = curves[curves["value"].isin([curves["value"].min(), curves["value"].max()])]
    lines = _distinct_lines(curves, is_day=bool(partner and schema.is_date(partner)))
    legend = [label for label in lines if label]
    if partner:
        legend[0] = f"{clipped(partner, 16)}: {legend[0]}"
    if _is_discrete(column):
        return _draw_levels(name, list(lines.values()), legend)
    ax = small_axes(name, "", legend)
    for curve, colour in zip(lines.values(), COLOURS, strict=False):
        ax.plot(curve["value"], curve["prediction"], color=colour)
        if "prediction_low" in curve:
            band = curve["value"], curve["prediction_low"], curve["prediction_high"]
            ax.fill_between(*band, color=colour, alpha=0.2, linewidth=0)
    low, high = curves["value"].agg(["min", "max"])
    rug = [value for value in column.quantiles if low <= value <= high]
    ax.vlines(rug, 0, 0.035, GREY, linewidth=0.6, transform=ax.get_xaxis_transform())
    if schema.is_date(name):
        label_dates(ax)
    add_legend(ax, legend)
    return ax


def _distinct_lines(curves: pd.DataFrame, is_day: bool) -> dict[str, pd.DataFrame]:
    """The lines that move most, by label. Lines that coincide become one."""
    by = next((key for key in ("class", "by") if key in curves), None)
    if by is None:
        return {"": curves}
    alike: dict[bytes, tuple[pd.DataFrame, list[str]]] = {}
    for value, curve in curves.groupby(by, sort=False):
        _, labels = alike.setdefault(curve["prediction"].to_numpy().tobytes(), (curve, []))
        labels.append(significant(value, is_day=is_day))
    lines = {", ".join(labels): curve for curve, labels in alike.values()}
    widest = sorted(lines, key=lambda label: -np.ptp(lines[label]["prediction"]))[: len(COLOURS)]
    return {label: curve for label, curve in lines.items() if label in widest}


def _draw_levels(name: str, curves: list[pd.DataFrame], legend: list[str]) -> Any:
    levels = [clipped(significant(value), 14) for value in curves[0]["value"].tolist()]
    every = ceil(len(levels) / MOST_NAMED_LEVELS)
    named = levels[::every]
    longest = LETTER * (1 + max(map(len, named)))
    is_crowded = longest * len(named) > PANEL_WIDTH - 0.75
    ax = small_axes(name, "", legend, below=0.55 * longest if is_crowded else 0)
    for number, (curve, colour) in enumerate(zip(curves, COLOURS, strict=False)):
        # The dots of several lines stand side by side.
        places = np.arange(len(curve)) + 0.4 * (number - (len(curves) - 1) / 2) / len(curves)
        ax.plot(places, curve["prediction"], "o", color=colour, markersize=4)
        if "prediction_low" in curve:
            band = curve["prediction_low"], curve["prediction_high"]
            ax.vlines(places, *band, colour, alpha=0.25, linewidth=5)
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    ax.set_xticks(range(0, len(levels), every), named, **slant)
    ax.set_xlim(-0.5, len(levels) - 0.5)
    add_legend(ax, legend)
    return ax
