"""The figures of a comparison's and a validation's page.

Margins and legends follow from the labels' lengths. A layout engine would double the time of
drawing, and matplotlib's legend would add a third.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from bakeoff.render.figures import BLUE, COLOURS, GREY, PALE, Chart, new_figure
from bakeoff.render.text import clipped

Curve = tuple[np.ndarray, np.ndarray]

PANEL_WIDTH = 3.2  # inches, as are all sizes here
LETTER = 0.07  # about how wide one is
ROW = 0.18  # of a legend
LEFT = 0.6  # the usual margin
DOTS = {"marker": "o", "markersize": 3.5}
GUIDE = {"color": GREY, "linestyle": "--", "linewidth": 0.8}
HISTOGRAM = 0.15  # its height, as a share of the plot's


@dataclass(frozen=True)
class Panel:
    """The content of one plot of lines. validation.json keeps their points."""

    title: str
    x: str
    y: str
    lines: dict[str, Curve]
    caption: str
    style: dict[str, Any] | None = None  # matplotlib's keywords
    guide: Literal["diagonal"] | float | None = "diagonal"
    floor: float | None = None  # where the vertical axis starts, whatever lies below
    band: Curve | None = None  # the low and high ends along the first line
    histogram: Curve | None = None  # its counts and edges

    def chart(self) -> Chart:
        ax = self._axes(PANEL_WIDTH)
        legend = list(self.lines) if len(self.lines) > 1 else []
        return chart_of(ax, legend, self.caption, self.title, height=2.0)

    def _axes(self, width: float) -> Any:
        ax = new_axes(self.x, self.y, width)
        for number, (x, y) in enumerate(self.lines.values()):
            ax.plot(x, y, zorder=3 - number / 10, **self.style or {})  # the first is on top
        if self.band:
            ax.fill_between(ax.lines[0].get_xdata(), *self.band, color=BLUE, alpha=0.2, linewidth=0)
        if self.guide == "diagonal":
            ends = self.histogram[1][[0, -1]] if self.histogram else [0, 1]
            ax.plot(ends, ends, **GUIDE)
        elif self.guide is not None:
            ax.axhline(self.guide, **GUIDE)
        if self.floor is not None:
            ax.set_ylim(self.floor, self.floor + 1.05 * (ax.dataLim.ymax - self.floor))
        if self.histogram:
            _add_histogram(ax, *self.histogram)
        return ax


@dataclass(frozen=True, kw_only=True)
class SurvivalPanel(Panel):
    """Survival curves, with the numbers at risk under them in place of a legend."""

    times: np.ndarray
    at_risk: list[np.ndarray]  # for each line, at those times

    def chart(self) -> Chart:
        ax = self._axes(1.4 * PANEL_WIDTH)
        ax.set_xticks(self.times)
        rows = len(self.lines)
        under = ax.figure.dpi_scale_trans
        ax.figure.text(0.05, ROW * rows + 0.05, "Number at risk", size=8, transform=under)
        for row, (label, counts) in enumerate(zip(self.lines, self.at_risk, strict=True)):
            height = ROW * (rows - 1 - row) + 0.05
            look = {"color": COLOURS[row], "size": 8}
            ax.figure.text(0.05, height, label, transform=under, **look)
            for time, count in zip(self.times, counts, strict=True):
                ax.annotate(
                    f"{count:,}",
                    (time, 72 * height),
                    xycoords=("data", "figure points"),
                    ha="center",
                    annotation_clip=False,
                    **look,
                )
        return chart_of(ax, [], self.caption, self.title, left=1.1, foot=ROW * (rows + 0.5))


def _add_histogram(ax: Any, counts: np.ndarray, edges: np.ndarray) -> None:
    """Draw it in a strip of its own, under all that the axes hold."""
    low, high = ax.get_ylim()
    foot = low - HISTOGRAM * (high - low)
    ax.stairs(foot + (low - foot) * counts / counts.max(), edges, baseline=foot, fill=True, fc=GREY)
    ax.set_yticks(_within(ax.get_yticks(), low, high))
    ax.set_ylim(foot, high)


def _within(ticks: np.ndarray, *ends: float) -> np.ndarray:
    return ticks[(min(ends) <= ticks) & (ticks <= max(ends))]


def new_axes(x: str = "", y: str = "", width: float = PANEL_WIDTH) -> Any:
    """Labelled axes in a figure of their own, which `chart_of` finishes."""
    _, (ax,) = new_figure(width=width, layout=None)
    ax.set(xlabel=x, ylabel=y, axisbelow=True)
    ax.locator_params("x", nbins=6, steps=[1, 2, 5, 10], min_n_ticks=3)
    ax.locator_params("y", nbins=5, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3)
    ax.tick_params(labelsize=8)
    ax.grid(axis="y", color=PALE, linewidth=0.6)
    return ax


def chart_of(
    ax: Any,
    legend: Sequence[str] = (),
    caption: str = "",
    title: str = "",
    height: float = 1.65,
    left: float = LEFT,
    foot: float = 0,
) -> Chart:
    """Give the axes this height, with room for their labels. `legend` names the first lines."""
    from matplotlib.ticker import EngFormatter, FixedLocator, MaxNLocator, ScalarFormatter

    for axis in (ax.xaxis, ax.yaxis):
        view = axis.get_view_interval()
        if isinstance(axis.get_major_formatter(), ScalarFormatter) and max(abs(view)) >= 10_000:
            axis.set_major_formatter(EngFormatter(sep=""))
        if isinstance(axis.get_major_locator(), MaxNLocator):  # it makes ticks out of view too
            axis.set_major_locator(FixedLocator(_within(axis.get_majorticklocs(), *view).tolist()))
    figure = ax.figure
    width = figure.get_figwidth()
    ax.set_xlabel(clipped(ax.get_xlabel(), round((width - left) / LETTER)))
    ax.set_ylabel(clipped(ax.get_ylabel(), round((height + 0.3) / LETTER)))
    foot += _add_legend(ax, legend, left)
    bottom = foot + 0.45 + _upright_labels(ax)
    whole = bottom + height + 0.15
    figure.set_figheight(whole)
    figure.subplots_adjust(left / width, bottom / whole, 1 - 0.15 / width, 1 - 0.15 / whole)
    # Otherwise matplotlib would measure every tick to place these.
    ax.xaxis.set_label_coords((left + width - 0.15) / 2, foot + 0.2, figure.dpi_scale_trans)
    ax.yaxis.set_label_coords(left - 0.44, bottom + height / 2, figure.dpi_scale_trans)
    return Chart(figure, caption, title)


def _upright_labels(ax: Any) -> float:
    """Set any labels that were turned upright in smaller type. Returns their height."""
    if not ax.xaxis.get_major_ticks(1)[0].label1.get_rotation():
        return 0
    ax.tick_params("x", labelsize=7)
    return 0.75 * LETTER * max(len(label.get_text()) for label in ax.get_xticklabels())


def _add_legend(ax: Any, legend: Sequence[str], left: float) -> float:
    """Write the labels and their lines' colours at the foot of the figure. Returns the height."""
    figure = ax.figure
    places: list[tuple[float, int]] = []
    row = 1
    across = left
    for label in legend:
        length = 0.3 + 0.9 * LETTER * len(clipped(label, 32))
        if places and across + length > figure.get_figwidth():
            row += 1
            across = left
        places.append((across, row))
        across += length
    for (across, own_row), label, line in zip(places, legend, ax.lines, strict=False):
        height = ROW * (row - own_row) + 0.05
        look = {"size": 8, "transform": figure.dpi_scale_trans}
        figure.text(across, height, "■", color=line.get_color(), **look)
        figure.text(across + 0.14, height, clipped(label, 32), **look)
    return ROW * row if legend else 0
