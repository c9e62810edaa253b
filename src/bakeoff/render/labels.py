"""Naming the points of a scatter plot, so that no name covers a point or another name."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from bakeoff.render import style
from bakeoff.render.latex_text import width

GRID = 41
FONT, WIDER = 9, 1.1  # points; and how much wider its letters are than those that `width` knows


def label_points(
    ax: Axes,
    points: np.ndarray,
    names: Sequence[str],
    colours: Sequence[str],
    others: np.ndarray,
    inches: tuple[float, float],
) -> None:
    """Each name takes the nearest free spot, with a line to its point if that is far.

    `others` are unnamed points, and `inches` is about the size of the axes, whose limits are set.
    """
    size = 72 * np.array(inches)
    ax.get_xlim(), ax.get_ylim()  # settles limits that follow the data
    to_axes = ax.transScale + ax.transLimits
    places = to_axes.transform(np.vstack([points, others])) * size
    steps = np.linspace(0, 1, GRID)
    spots = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * size
    centres, halves = list(places), [np.array([4.0, 4.0])] * len(places)
    for point, place, name, colour in zip(points, places, names, colours, strict=False):
        half = np.array([WIDER * width(name), 1.25 * len(name.splitlines())]) * FONT / 2
        covered = (np.abs(spots[:, None] - centres) < half + halves).all(axis=2).sum(axis=1)
        outside = ((spots < half) | (spots > size - half)).any(axis=1)
        gap = np.linalg.norm((np.abs(spots - place) - half).clip(min=0), axis=1)
        best = np.argmin(
            gap + 0.1 * np.linalg.norm(spots - place, axis=1) + 500 * (covered + 9 * outside)
        )
        line = {"arrowstyle": "-", "color": style.GREY, "linewidth": 0.6, "shrinkA": 0}
        ax.annotate(
            name,
            tuple(point),
            tuple(spots[best] / size),
            textcoords="axes fraction",
            ha="center",
            va="center",
            color=colour,
            arrowprops=line,
        ).set_in_layout(False)
        centres.append(spots[best])
        halves.append(half)
