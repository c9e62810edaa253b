"""Plots of a fitted model. Only this file imports matplotlib."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from bakeoff.srl.explain.effects import effect_curves, find_column, partial_residuals
from bakeoff.srl.terms.columns import Factor

if TYPE_CHECKING:
    from bakeoff.srl.base import TermModel

SCALES = {"identity": "Prediction", "logit": "Log odds", "log": "Log of the prediction"}
NAMED_TERMS = 8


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


def _lambda_axis(model: "TermModel", ax: Axes) -> None:
    ax.axvline(model.lambda_, color="0.3", linestyle="--", linewidth=1)
    if model.lambda_ > 0:
        ax.set_xscale("log")
    ax.xaxis.set_inverted(True)
    ax.set_xlabel("λ (dashed: chosen)")


def plot_cv(model: "TermModel", ax: Axes | None) -> Axes:
    ax = _axes(ax)
    error, se = model.cv_error_, model.cv_se_
    ax.fill_between(model.lambdas_, error - se, error + se, alpha=0.2, linewidth=0)
    ax.plot(model.lambdas_, error)
    ax.set_ylabel("Cross-validated error ± 1 SE")
    _lambda_axis(model, ax)
    return ax


def plot_path(model: "TermModel", ax: Axes | None) -> Axes:
    if not hasattr(model, "coef_path_"):
        raise ValueError("A saved model does not hold its path. Plot it before saving.")
    ax = _axes(ax)
    chosen = np.flatnonzero(model.coef_)
    named = chosen[np.argsort(-np.abs(model.z_[chosen]))][:NAMED_TERMS]
    others = np.setdiff1d(np.flatnonzero(model.coef_path_.any(axis=0)), named)
    if len(others):
        ax.plot(model.lambdas_, model.coef_path_[:, others], color="0.8", linewidth=0.7)
    if len(named):
        lines = ax.plot(model.lambdas_, model.coef_path_[:, named])
        _legend(ax, lines, [model.terms_[j].name for j in named])
    ax.set_ylabel("Coefficient")
    _lambda_axis(model, ax)
    return ax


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
    groups = [curve for _, curve in curves.groupby("by", sort=False)] if by else [curves]
    ax, lines = _axes(ax), []
    for number, curve in enumerate(groups):
        if isinstance(column, Factor):
            shift = 0.5 * (number - (len(groups) - 1) / 2) / len(groups)
            lines += ax.plot(np.arange(len(curve)) + shift, curve["effect"], "D", mec="white")
        else:
            shift = 0
            lines += ax.plot(curve["value"], curve["effect"], linewidth=2)
        if points is not None:
            own, colour = points[points["curve"] == number], lines[-1].get_color()
            ax.scatter(own["cell"] + shift, own["effect"], 10, color=colour, alpha=0.3, linewidth=0)
    if isinstance(column, Factor):
        crowded = sum(map(len, column.labels)) > 40
        ticks = range(len(column.labels))
        ax.set_xticks(ticks, column.labels, parse_math=False, rotation=90 if crowded else 0)
        ax.set_xlim(-0.5, len(column.labels) - 0.5)
    if by:
        values = [curve["by"].iloc[0] for curve in groups]
        _legend(ax, lines, [v if isinstance(v, str) else f"{v:.4g}" for v in values], by)
    ax.set_xlabel(name, parse_math=False)
    ax.set_ylabel(SCALES[model.link_])
    return ax
