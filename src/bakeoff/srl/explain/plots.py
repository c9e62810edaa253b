"""Plots of a fitted model. Only this file imports matplotlib."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bakeoff.srl.explain.effects import effect_curves, find_column, partial_residuals, usual_range
from bakeoff.srl.terms.columns import Factor, Numeric
from bakeoff.srl.terms.sums import nonzero_terms

if TYPE_CHECKING:
    from bakeoff.srl.base import TermModel

SCALES = {
    "identity": "Prediction",
    "logit": "Log odds",
    "log": "Log of the prediction",
    "multinomial": "Probability",
    "hazard": "Log hazard ratio",
}
AS_EFFECTS = {"prediction": "effect", "prediction_low": "low", "prediction_high": "high"}
NAMED_TERMS = 8
NAMED_LEVELS = 25  # more labels would overlap


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def _legend(ax: Axes, lines: list[Any], labels: list[str], title: str | None = None) -> None:
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    legend = ax.legend(lines, labels, title=title, frameon=False, fontsize="small", **beside)
    for text in [*legend.get_texts(), legend.get_title()]:
        text.set_parse_math(False)


def _tuning_axis(model: "TermModel", ax: Axes) -> None:
    """The simplest model is on the left. A penalty, which falls from there, gets a log scale."""
    tuning = model.tuning_
    ax.axvline(tuning.values[tuning.index], color="0.3", linestyle="--", linewidth=1)
    if tuning.values[0] > tuning.values[-1] > 0:
        ax.set_xscale("log")
        ax.xaxis.set_inverted(True)
    elif all(isinstance(value, int) for value in tuning.values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel(f"{tuning.name} (dashed: chosen)")


def plot_cv(model: "TermModel", ax: Axes | None) -> Axes:
    ax = _axes(ax)
    settings, error, se = model.tuning_.values, model.cv_error_, model.cv_se_
    ax.fill_between(settings, error - se, error + se, alpha=0.2, linewidth=0)
    ax.plot(settings, error)
    ax.set_ylabel("Cross-validated error ± 1 SE")
    _tuning_axis(model, ax)
    return ax


def plot_path(model: "TermModel", path: np.ndarray, ax: Axes | None) -> Axes:
    """`path` is settings by terms, and by classes if there are several."""
    ax, chosen, label = _axes(ax), nonzero_terms(model.coef_), "Coefficient"
    if path.ndim > 2:
        path, label = np.ptp(path, axis=2), "Range of the classes' coefficients"
    named = chosen[np.argsort(-np.abs(model.z_[chosen]))][:NAMED_TERMS]
    others = np.setdiff1d(np.flatnonzero(path.any(axis=0)), named)
    if len(others):
        ax.plot(model.tuning_.values, path[:, others], color="0.8", linewidth=0.7)
    if len(named):
        lines = ax.plot(model.tuning_.values, path[:, named])
        _legend(ax, lines, [model.terms_[j].name for j in named])
    ax.set_ylabel(label)
    _tuning_axis(model, ax)
    return ax


def _draw_curve(ax: Axes, curve: pd.DataFrame) -> Any:
    (line,) = ax.plot(curve["value"], curve["effect"], linewidth=2)
    if "low" in curve:
        band = curve["value"], curve["low"], curve["high"]
        ax.fill_between(*band, color=line.get_color(), alpha=0.2, linewidth=0)
    return line


def _draw_levels(ax: Axes, curve: pd.DataFrame, shift: float) -> Any:
    places = np.arange(len(curve)) + shift
    (line,) = ax.plot(places, curve["effect"], "D", mec="white")
    if "low" in curve:
        ax.vlines(places, curve["low"], curve["high"], line.get_color(), alpha=0.4, linewidth=3)
    return line


def _label_levels(ax: Axes, labels: list[str]) -> None:
    crowded = sum(map(len, labels)) > 40
    every = -(-len(labels) // NAMED_LEVELS)
    ticks = range(0, len(labels), every)
    ax.set_xticks(ticks, labels[::every], parse_math=False, rotation=90 if crowded else 0)
    ax.set_xlim(-0.5, len(labels) - 0.5)


def _draw_rug(ax: Axes, column: Numeric) -> None:
    low, high = usual_range(column)
    marks = [value for value in column.quantiles if low <= value <= high]
    ax.vlines(marks, 0, 0.03, "0.2", alpha=0.6, linewidth=1, transform=ax.get_xaxis_transform())


def _label(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def plot_effect(
    model: "TermModel",
    name: str,
    by: str | None,
    by_values: Sequence[Any] | None,
    data: tuple[Any, Any] | None,
    ax: Axes | None,
) -> Axes:
    curves, column = effect_curves(model, name, by, by_values), find_column(model, name)
    points = None if data is None else partial_residuals(model, name, by, by_values, *data)
    if "class" in curves:  # a score means nothing without the others
        curves = curves.drop(columns=["effect", "low", "high"], errors="ignore")
        curves = curves.rename(columns=AS_EFFECTS)
    keys = [key for key in ("class", "by") if key in curves]
    groups = [curve for _, curve in curves.groupby(keys, sort=False)] if keys else [curves]
    ax, lines = _axes(ax), []
    if points is not None and isinstance(column, Numeric):
        points = points[points["cell"].between(*usual_range(column))]
    for number, curve in enumerate(groups):
        if isinstance(column, Factor):
            shift = 0.5 * (number - (len(groups) - 1) / 2) / len(groups)
            lines.append(_draw_levels(ax, curve, shift))
        else:
            shift = 0
            lines.append(_draw_curve(ax, curve))
        if points is not None:
            own, colour = points[points["curve"] == number], lines[-1].get_color()
            ax.scatter(own["cell"] + shift, own["effect"], 10, color=colour, alpha=0.3, linewidth=0)
    if isinstance(column, Factor):
        _label_levels(ax, groups[0]["value"].tolist())
    else:
        _draw_rug(ax, column)
    if keys:
        labels = [", ".join(_label(curve[key].iloc[0]) for key in keys) for curve in groups]
        _legend(ax, lines, labels, ", ".join(str(by) if key == "by" else key for key in keys))
    ax.set_xlabel(name, parse_math=False)
    ax.set_ylabel(SCALES[model.link_])
    return ax
