"""The figures of a comparison's and a validation's page.

Margins are fixed, since a layout engine would double the time that drawing takes.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import ceil
from typing import Any

from bakeoff.render.figures import PALE, Chart, new_figure
from bakeoff.render.text import clipped

PANEL_WIDTH = 3.2  # inches, as are all sizes here
LETTER = 0.07  # about how wide one is
LEGEND_ROW = 0.18
LONGEST_LABEL = 32


def small_axes(
    x: str,
    y: str,
    legend: Sequence[str] = (),
    width: float = PANEL_WIDTH,
    height: float = 1.65,
    left: float = 0.6,
    below: float = 0.0,
) -> Any:
    """Labelled axes of this height in a figure of their own, with room below for a legend."""
    bottom = 0.45 + below + LEGEND_ROW * ceil(len(legend) / _legend_columns(legend, width))
    whole = bottom + height + 0.15
    figure, (ax,) = new_figure(width=width, height=whole, layout=None)
    figure.subplots_adjust(left / width, bottom / whole, 1 - 0.15 / width, 1 - 0.15 / whole)
    ax.set_xlabel(clipped(x, round((width - left) / LETTER)))
    ax.set_ylabel(clipped(y, 30))
    ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
    ax.grid(axis="y", color=PALE, linewidth=0.6)
    ax.set_axisbelow(True)
    return ax


def add_legend(ax: Any, legend: Sequence[str]) -> None:
    """Name the first lines that were drawn, in the room that `small_axes` left."""
    if own := ax.get_legend():
        own.remove()
    if legend:
        ax.figure.legend(
            ax.lines[: len(legend)],
            [clipped(label, LONGEST_LABEL) for label in legend],
            loc="lower left",
            ncols=_legend_columns(legend, ax.figure.get_figwidth()),
            fontsize=8,
            borderaxespad=0,
            columnspacing=1,
            handlelength=1.4,
            handletextpad=0.4,
        )


def _legend_columns(legend: Sequence[str], width: float) -> int:
    """As many as fit, if the longest labels stand in different columns."""
    widths = sorted(
        (0.35 + 0.9 * LETTER * min(len(each), LONGEST_LABEL) for each in legend), reverse=True
    )
    return max(1, sum(total <= width for total in accumulate(widths)))


def label_dates(ax: Any) -> None:
    """Show the horizontal axis, which counts days since 1970, as dates."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    locator = AutoDateLocator(minticks=2, maxticks=5)
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def chart_of(ax: Any, caption: str = "", title: str = "") -> Chart:
    """Finish a figure. Large numbers on its axes are shortened, to fit the margins."""
    from matplotlib.ticker import EngFormatter, ScalarFormatter

    for axis in (ax.xaxis, ax.yaxis):
        is_plain = isinstance(axis.get_major_formatter(), ScalarFormatter)
        if is_plain and max(abs(axis.get_view_interval())) >= 20_000:
            axis.set_major_formatter(EngFormatter(sep=""))
    return Chart(ax.figure, caption, title)
