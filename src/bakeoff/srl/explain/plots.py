"""Plots of a fitted model, from its numbers. Only this file imports matplotlib."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.markers import TICKUP
from matplotlib.ticker import MaxNLocator

from bakeoff.srl.explain.effects import usual_range
from bakeoff.srl.explain.summary import Tuning
from bakeoff.srl.terms.columns import Column, Factor, Numeric

NAMED_LEVELS = 25  # more labels would overlap
CROWDED = 40  # the letters that fit along an axis; with more, its labels are turned upright


def new_axes() -> Axes:
    from matplotlib import pyplot  # it chooses a backend, which a given Axes does not need

    return pyplot.subplots(layout="constrained")[1]


def _legend(ax: Axes, lines: list[Any], labels: list[str], title: str | None = None) -> None:
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    legend = ax.legend(lines, labels, title=title, frameon=False, fontsize="small", **beside)
    for text in [*legend.get_texts(), legend.get_title()]:
        text.set_parse_math(False)


def _tuning_axis(ax: Axes, tuning: Tuning) -> None:
    """The simplest model is on the left. A penalty, which falls from there, gets a log scale."""
    ax.axvline(tuning.values[tuning.index], color="0.3", linestyle="--", linewidth=1)
    if tuning.values[0] > tuning.values[-1] > 0:
        ax.set_xscale("log")
        ax.xaxis.set_inverted(True)
    elif all(isinstance(value, int) for value in tuning.values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel(f"{tuning.name} (dashed: chosen)")


def draw_cv(ax: Axes, tuning: Tuning, error: np.ndarray, se: np.ndarray) -> None:
    """Draw the cross-validated error at each setting."""
    ax.fill_between(tuning.values, error - se, error + se, alpha=0.2, linewidth=0)
    ax.plot(tuning.values, error)
    ax.set_ylabel("Cross-validated error ± 1 SE")
    _tuning_axis(ax, tuning)


def draw_path(ax: Axes, tuning: Tuning, path: np.ndarray, names: Mapping[int, str]) -> None:
    """Draw `path`, which is settings by terms by any classes. Terms with no name are grey."""
    label = "Coefficient"
    if path.ndim > 2:
        path = np.ptp(path, axis=2)
        label = "Range of the classes' coefficients"
    others = np.setdiff1d(np.flatnonzero(path.any(axis=0)), list(names))
    if len(others):
        ax.plot(tuning.values, path[:, others], color="0.8", linewidth=0.7)
    if names:
        _legend(ax, ax.plot(tuning.values, path[:, list(names)]), list(names.values()))
    ax.set_ylabel(label)
    _tuning_axis(ax, tuning)


def draw_effect(
    ax: Axes,
    curves: pd.DataFrame,
    column: Column,
    by: str | None = None,
    scale: str = "effect",
    points: pd.DataFrame | None = None,
    legend: bool = True,
) -> None:
    """Draw one predictor's `effect_curves`, on the `scale` "effect" or "prediction".

    A factor's levels, in the frame's order, and a number's only two values are dots. `by` is the
    legend's title, and `points` are `partial_residuals`.
    """
    band = ["low", "high"] if scale == "effect" else ["prediction_low", "prediction_high"]
    heights = [scale, *(heading for heading in band if heading in curves)]
    keys = [key for key in ("class", "by") if key in curves]
    groups = [curve for _, curve in curves.groupby(keys, sort=False)] if keys else [curves]
    if points is not None and isinstance(column, Numeric):
        points = points[points["cell"].between(*usual_range(column))]
    lines = []
    for number, curve in enumerate(groups):
        shift = 0.5 * (number - (len(groups) - 1) / 2) / len(groups)  # keeps dots apart
        if isinstance(column, Factor):
            lines.append(_draw_dots(ax, np.arange(len(curve)) + shift, curve[heights]))
        elif column.is_two_valued:
            shift *= (column.high - column.low) / 2
            ends = curve.iloc[[0, -1]]
            lines.append(_draw_dots(ax, ends["value"] + shift, ends[heights]))
        else:
            shift = 0
            lines.append(_draw_line(ax, curve["value"], curve[heights]))
        if points is not None:
            near = points[points["curve"] == number]
            style = {"color": lines[-1].get_color(), "alpha": 0.3, "linewidth": 0}
            ax.scatter(near["cell"] + shift, near["effect"], 10, **style)  # type: ignore[arg-type]
    _mark_axis(ax, column, groups[0]["value"].tolist())
    if keys and legend:
        labels = [", ".join(_label(curve[key].iloc[0]) for key in keys) for curve in groups]
        _legend(ax, lines, labels, ", ".join(str(by) if key == "by" else key for key in keys))


def _draw_line(ax: Axes, places: Any, heights: pd.DataFrame) -> Line2D:
    height, *band = heights.to_numpy().T
    (line,) = ax.plot(places, height, linewidth=2)
    if band:
        ax.fill_between(places, *band, color=line.get_color(), alpha=0.2, linewidth=0)
    return line


def _draw_dots(ax: Axes, places: Any, heights: pd.DataFrame) -> Line2D:
    height, *band = heights.to_numpy().T
    (line,) = ax.plot(places, height, "D", markeredgecolor="white")
    if band:
        ax.vlines(places, band[0], band[1], line.get_color(), alpha=0.4, linewidth=3)
    return line


def _mark_axis(ax: Axes, column: Column, values: Sequence[Any]) -> None:
    """Name the column, and its levels or its two values; or else draw a rug of its quantiles."""
    ax.set_xlabel(column.name, parse_math=False)
    if isinstance(column, Factor):
        every = -(-len(values) // NAMED_LEVELS)
        rotation = 90 if len(values) * max(map(len, values)) > CROWDED else 0
        ticks = range(0, len(values), every)
        ax.set_xticks(ticks, values[::every], parse_math=False, rotation=rotation)
        ax.set_xlim(-0.5, len(values) - 0.5)
    elif column.is_two_valued:
        margin = (column.high - column.low) / 2
        ax.set_xticks([column.low, column.high])
        ax.set_xlim(column.low - margin, column.high + margin)
    else:
        low, high = usual_range(column)
        marks = [value for value in column.quantiles if low <= value <= high]
        style: dict[str, Any] = {"marker": TICKUP, "linestyle": "", "color": "0.2", "alpha": 0.6}
        ax.plot(marks, np.zeros(len(marks)), transform=ax.get_xaxis_transform(), **style)


def _label(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
