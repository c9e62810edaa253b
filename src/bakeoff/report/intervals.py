"""Drawing estimates with their intervals, one model a line."""

import pandas as pd
from matplotlib.axes import Axes

from bakeoff.report import style
from bakeoff.report.text import model_name


def draw_intervals(
    ax: Axes, rows: pd.DataFrame, estimate: str, colours: str | list[str] = style.BLUE
) -> None:
    """`rows` is indexed by model, and has proportions in ci_low, ci_high and `estimate`."""
    lines = range(len(rows))
    ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    ax.hlines(lines, 100 * rows["ci_low"], 100 * rows["ci_high"], colours, linewidth=1.8)
    ax.scatter(100 * rows[estimate], lines, 26, colours, zorder=3)
    ax.set_yticks(lines, map(model_name, rows.index))
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
