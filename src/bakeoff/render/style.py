"""The look of every figure: fit to print, and safe for colour-blind readers (Okabe and Ito)."""

from __future__ import annotations

import io
import textwrap
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, PALE = "#CC79A7", "#56B4E9", "#666666", "#E8E8E8"
COLOURS = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY]
PAGE_WIDTH = 7.0  # inches
COLUMN_WIDTH = 4.2  # at which 9-point type is still 10 pixels on a phone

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


def panels(count: int, height: float) -> tuple[Figure, np.ndarray]:
    """One above the other, each of this height, to be read on a phone or in a journal's column."""
    figure, axes = new_figure(count, 1, count * height, COLUMN_WIDTH)
    figure.set_layout_engine("constrained", hspace=0.06)
    return figure, axes


def short(name: str, letters: int = 18, lines: int = 2) -> str:
    """Wrapped for a figure. One that is too long loses its middle, since names often end apart."""
    wrapped = textwrap.wrap(name, letters)
    if len(wrapped) > lines:
        kept = (letters * lines - 1) // 2
        cut = name[:kept] + "…" + name[-kept:]
        wrapped = [cut[at : at + letters] for at in range(0, len(cut), letters)]
    return "\n".join(wrapped)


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
        pdf = self._saved(format="pdf", metadata={"CreationDate": None})
        return {f"{self.name}.png": png, f"{self.name}.pdf": pdf}

    def png(self) -> bytes:
        return self._saved(format="png", dpi=220)

    def _saved(self, **options: Any) -> bytes:
        image = io.BytesIO()
        with warnings.catch_warnings():
            # A letter that the font lacks is drawn as a box, which says as much.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            self.figure.savefig(image, **options)
        return image.getvalue()
