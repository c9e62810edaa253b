"""The figures of a comparison's and a validation's page.

Margins follow from the labels' lengths, since a layout engine would double the time of drawing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Literal

import numpy as np

from bakeoff.render.figures import GREY, PALE, Chart, new_figure
from bakeoff.render.text import clipped

Curve = tuple[np.ndarray, np.ndarray]

PANEL_WIDTH = 3.2  # inches, as are all sizes here
LETTER = 0.07  # about how wide one is
LEGEND_ROW = 0.18
DOTS = {"marker": "o", "markersize": 3.5}
GUIDE = {"color": GREY, "linestyle": "--", "linewidth": 0.8}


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

    def chart(self) -> Chart:
        ax = new_axes(self.x, self.y)
        for number, (x, y) in enumerate(self.lines.values()):
            ax.plot(x, y, zorder=3 - number / 10, **self.style or {})  # the first is on top
        if self.guide == "diagonal":
            ends = [*ax.get_xlim(), *ax.get_ylim()]
            ax.plot([min(ends), max(ends)], [min(ends), max(ends)], **GUIDE)
            ax.margins(0)
        elif self.guide is not None:
            ax.axhline(self.guide, **GUIDE)
        if self.floor is not None:
            ax.set_ylim(self.floor, self.floor + 1.05 * (ax.dataLim.ymax - self.floor))
        legend = list(self.lines) if len(self.lines) > 1 else []
        return chart_of(ax, legend, self.caption, self.title)


def new_axes(x: str = "", y: str = "", width: float = PANEL_WIDTH) -> Any:
    """Labelled axes in a figure of their own, which `chart_of` finishes."""
    _, (ax,) = new_figure(width=width, layout=None)
    ax.set(xlabel=x, ylabel=clipped(y, 30), axisbelow=True)
    ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
    ax.tick_params(labelsize=8)
    ax.grid(axis="y", color=PALE, linewidth=0.6)
    return ax


def chart_of(
    ax: Any,
    legend: Sequence[str] = (),
    caption: str = "",
    title: str = "",
    height: float = 1.65,
    left: float = 0.6,
) -> Chart:
    """Give the axes this height, with room for their labels. `legend` names the first lines."""
    from matplotlib.ticker import EngFormatter, ScalarFormatter

    for axis in (ax.xaxis, ax.yaxis):
        is_plain = isinstance(axis.get_major_formatter(), ScalarFormatter)
        if is_plain and max(abs(axis.get_view_interval())) >= 20_000:
            axis.set_major_formatter(EngFormatter(sep=""))
    width = ax.figure.get_figwidth()
    ax.set_xlabel(clipped(ax.get_xlabel(), round((width - left) / LETTER)))
    foot = _add_legend(ax, legend)
    bottom = foot + 0.45 + _upright_labels(ax)
    whole = bottom + height + 0.15
    figure = ax.figure
    figure.set_figheight(whole)
    figure.subplots_adjust(left / width, bottom / whole, 1 - 0.15 / width, 1 - 0.15 / whole)
    # Otherwise matplotlib would measure every tick to place these.
    ax.xaxis.set_label_coords((left + width - 0.15) / 2, foot + 0.2, figure.dpi_scale_trans)
    ax.yaxis.set_label_coords(0.16, bottom + height / 2, figure.dpi_scale_trans)
    return Chart(figure, caption, title)


def _upright_labels(ax: Any) -> float:
    """Set any labels that were turned upright in smaller type. Returns their height."""
    if not ax.xaxis.get_major_ticks(1)[0].label1.get_rotation():
        return 0
    ax.tick_params("x", labelsize=7)
    return 0.75 * LETTER * max(len(label.get_text()) for label in ax.get_xticklabels())


def _add_legend(ax: Any, legend: Sequence[str]) -> float:
    """Put it at the foot of the figure, in as many columns as surely fit. Returns its height."""
    if not legend:
        return 0
    labels = [clipped(label, 32) for label in legend]
    widths = sorted((0.35 + 0.9 * LETTER * len(label) for label in labels), reverse=True)
    columns = max(1, np.sum(np.cumsum(widths) <= ax.figure.get_figwidth()))
    spacing = {"borderaxespad": 0, "columnspacing": 1, "handlelength": 1.4, "handletextpad": 0.4}
    lines = ax.lines[: len(labels)]
    ax.figure.legend(lines, labels, loc="lower left", ncols=columns, fontsize=8, **spacing)
    return LEGEND_ROW * ceil(len(labels) / columns)
