"""Figures, all with one look: fit to print, and safe for colour-blind readers (Okabe and Ito)."""

from __future__ import annotations

import io
import textwrap
import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#666666"
PALE = "#E8E8E8"
COLOURS = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY]
COLUMN_WIDTH = 4.2  # inches, at which 9-point type is still 10 pixels on a phone

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or each drawing would measure the axes to place the title
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",  # the browser sets the text, so names in any script show
    "svg.hashsalt": "bakeoff",  # the same figure gives the same bytes
    "text.parse_math": False,  # a name with dollar signs stays text
}


@contextmanager
def keeping_users_style() -> Iterator[None]:
    """Put matplotlib's settings back afterwards, for figures that are made in a user's process."""
    import matplotlib.style

    with matplotlib.style.context("default"):
        yield


def blank_figure(
    width: float, height: float, layout: Literal["constrained"] | None = "constrained"
) -> Figure:
    """Make a figure with no axes. It also sets our style, for all that is drawn from now on."""
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update(STYLE)
    return Figure(figsize=(width, height), layout=layout)


def new_figure(
    rows: int = 1,
    columns: int = 1,
    width: float = COLUMN_WIDTH,
    height: float = 3.2,
    layout: Literal["constrained"] | None = "constrained",
    **options: Any,
) -> tuple[Figure, np.ndarray]:
    """Make a figure of this size in inches, and its axes as a flat array.

    `options` go to `Figure.subplots`. Without a `layout` it is drawn in half the time, and the
    caller sets the margins.
    """
    figure = blank_figure(width, height, layout)
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def short(name: str, letters: int = 18, lines: int = 2) -> str:
    """Wrap a name for a figure. A long one loses its middle, as names often differ at the end."""
    wrapped = textwrap.wrap(name, letters)
    if len(wrapped) > lines:
        kept = (letters * lines - 1) // 2
        cut = name[:kept] + "…" + name[-kept:]
        wrapped = [cut[start : start + letters] for start in range(0, len(cut), letters)]
    return "\n".join(wrapped)


def label_log_axis(axis: Axis) -> None:
    """Give a logarithmic axis plain numbers. Call it after plotting."""
    from matplotlib import ticker

    low, high = axis.get_view_interval()
    steps = [1.0, 2.0, 5.0]
    if high > 10 * low:
        steps = [1.0] if high > 100 * low else [1.0, 3.0]
    axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(lambda x, _: f"{x / 1000:,.0f}k" if x >= 10_000 else f"{x:,.10g}")
    axis.set_minor_locator(ticker.NullLocator())


@dataclass(frozen=True)
class Chart:
    """A figure with its caption. One with a `name` can be written to files."""

    figure: Figure
    caption: str = ""
    title: str = ""
    name: str = ""

    @cached_property
    def png(self) -> bytes:
        return self._saved(format="png", dpi=220)

    @cached_property
    def svg(self) -> str:
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        return self._saved(format="svg", metadata=metadata).decode()

    def html(self) -> str:
        """The element that shows it on a page: its PNG file if it has one, and otherwise SVG."""
        if self.name:
            width = self.figure.get_figwidth()
            source = f"data:image/png;base64,{b64encode(self.png).decode()}"
            return f'<img src="{source}" style="width: {width:g}in" alt="">'
        return self.svg[self.svg.index("<svg") :]

    def files(self) -> dict[str, bytes]:
        """The PNG and PDF files, by name. The same figure always gives the same bytes."""
        return {
            f"{self.name}.png": self.png,
            f"{self.name}.pdf": self._saved(format="pdf", metadata={"CreationDate": None}),
        }

    def _saved(self, **options: Any) -> bytes:
        image = io.BytesIO()
        with warnings.catch_warnings():
            # A letter that the font lacks is drawn as a box, which says as much.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            # Lay the figure out once. Otherwise each `savefig` would draw it twice.
            if layout := self.figure.get_layout_engine():
                layout.execute(self.figure)
                self.figure.set_layout_engine(None)
            self.figure.savefig(image, **options)
        return image.getvalue()
