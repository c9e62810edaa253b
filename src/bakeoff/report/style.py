"""The look of every figure: fit to print, and safe for colour-blind readers (Okabe and Ito)."""

from __future__ import annotations

import io
from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, PALE = "#CC79A7", "#56B4E9", "#666666", "#E8E8E8"
COLOURS = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY]
PAGE_WIDTH = 7.0  # inches

STYLE: dict = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "text.parse_math": False,  # a name with dollar signs stays text
}


def new_figure(
    rows: int = 1,
    columns: int = 1,
    height: float = 3.2,
    width: float = PAGE_WIDTH,
    **shared: bool | str,
) -> tuple[Figure, np.ndarray]:
    """A figure in the house style, and its axes as a flat array. `shared`: sharex, sharey."""
    mpl.rcParams.update(STYLE)
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, **shared)  # type: ignore[call-overload]
    return figure, axes.ravel()


def log_axis(axis: mpl.axis.Axis) -> None:
    """Make `ax.xaxis` or `ax.yaxis` logarithmic, with plain numbers. Call it after plotting."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    low, high = axis.get_view_interval()
    steps = (1.0,) if high > 100 * low else (1.0, 3.0) if high > 10 * low else (1.0, 2.0, 5.0)
    axis.set_major_locator(mpl.ticker.LogLocator(subs=steps))
    axis.set_major_formatter(lambda x, _: f"{x / 1000:,.0f}k" if x >= 10_000 else f"{x:,.10g}")
    axis.set_minor_locator(mpl.ticker.NullLocator())


@dataclass(frozen=True)
class Chart:
    """A figure with its file name and caption."""

    name: str
    caption: str
    figure: Figure

    def files(self) -> dict[str, bytes]:
        """File name -> content. The same figure always gives the same bytes."""
        png = self.png()
        self.figure.set_layout_engine(None)  # the layout is settled, and is half of the cost
        pdf = io.BytesIO()
        self.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return {f"{self.name}.png": png, f"{self.name}.pdf": pdf.getvalue()}

    def png(self) -> bytes:
        image = io.BytesIO()
        self.figure.savefig(image, format="png", dpi=220)
        return image.getvalue()
