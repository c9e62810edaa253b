"""Plots as SVG for a page. matplotlib would take longer to load than the whole verdict takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from bakeoff.render.ticks import round_ticks

COLOURS = 7  # as many as verdict.css has
LETTER = 6.2  # about how wide one is, in the units of a plot
MOST_NAMES = 10  # along the horizontal axis


@dataclass(frozen=True)
class Line:
    x: Any
    y: Any
    label: str = ""  # for the legend
    style: Literal["line", "points", "dots", "steps", "dashes"] = "line"  # points are joined
    colour: int = 0
    band: tuple[Any, Any] | None = None  # below and above each point


@dataclass(frozen=True)
class Plot:
    title: str
    x: str
    y: str
    lines: list[Line]
    caption: str = ""
    legend_title: str = ""
    guide: Literal["diagonal"] | float | None = None
    y_range: tuple[float, float] | None = None  # lines are cut off outside it
    x_names: Sequence[str] = ()  # of the positions 0, 1, …
    y_names: Sequence[str] = ()
    x_is: Literal["number", "whole", "day"] = "number"
    rug: Sequence[float] = ()
    shaded: tuple[float, float] | None = None  # a stretch of x
    size: tuple[int, int] = (300, 215)

    @property
    def legend(self) -> list[Line]:
        return [line for line in self.lines if line.label]

    def svg(self) -> str:
        return tostring(_Drawing(self).root, "unicode", method="html")


def y_values(lines: Sequence[Line]) -> np.ndarray:
    return np.concatenate(
        [np.ravel(each) for line in lines for each in (line.y, *(line.band or ()))]
    )


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _padded(values: Any, least: float = 0.0) -> tuple[float, float]:
    known = np.asarray(values, float)[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    spare = max(0.04 * (high - low), least) or 0.05 * abs(high) or 1.0
    return low - spare, high + spare


def _numbers(ticks: list[float]) -> dict[float, str]:
    largest = max(map(abs, ticks), default=0)
    unit, letter = (1e6, "M") if largest >= 2e6 else (1e3, "k") if largest >= 2e4 else (1, "")
    form = ".6g" if largest >= 1e12 else ",.12g"
    return {t: f"{t / unit:z{form}}{letter if t else ''}".replace("-", "−") for t in ticks}


class _Drawing:
    def __init__(self, plot: Plot) -> None:
        self.plot, (width, height) = plot, plot.size
        xs = np.concatenate([*(np.ravel(line.x) for line in plot.lines), plot.shaded or ()])
        ys = np.append(y_values(plot.lines), plot.guide if isinstance(plot.guide, float) else ())
        if plot.guide == "diagonal":
            xs = ys = np.append(xs, ys)
        self.xs = _padded(xs, 0.5 * bool(plot.x_names))
        self.ys = _padded(plot.y_range or ys, 0.6 * bool(plot.y_names))
        y_ticks = dict(enumerate(plot.y_names)) or _numbers(round_ticks(*self.ys, 5))
        self.left = 10 + 15 * bool(plot.y) + LETTER * max(map(len, y_ticks.values()), default=0)
        self.top, self.right, self.bottom = 6, width - 14, height - 38
        x_ticks = self._x_ticks()
        longest = LETTER * max(map(len, x_ticks.values()), default=0)
        is_slanted = longest * len(x_ticks) > self.right - self.left
        height += round(0.6 * longest) if is_slanted else 0

        self.root = Element("svg", viewBox=f"0 0 {width} {height}", role="img")
        SubElement(self.root, "title").text = plot.title or f"{plot.y} by {plot.x}"
        for value, name in y_ticks.items():
            self._path("grid", f"M{self.left:.1f} {self.up(value):.1f}H{self.right}")
            self._text(name, self.left - 5, self.up(value) + 4, "end")
        for value, name in x_ticks.items():
            self._path("axis", f"M{self.across(value):.1f} {self.bottom}v4")
            style = ("end", -35) if is_slanted else ("middle", 0)
            self._text(name, self.across(value) + 4 * is_slanted, self.bottom + 15, *style)
        self._path("axis", f"M{self.left:.1f} {self.bottom}H{self.right}")
        room = round((width - self.left) / LETTER)
        self._text(clipped(plot.x, room), (self.left + self.right) / 2, height - 5, "middle")
        self._text(clipped(plot.y, 30), 11, (self.top + self.bottom) / 2, "middle", -90)
        self._inside()

    def across(self, x: Any) -> Any:
        return self.left + (self.right - self.left) * (x - self.xs[0]) / (self.xs[1] - self.xs[0])

    def up(self, y: Any) -> Any:
        return self.bottom - (self.bottom - self.top) * (y - self.ys[0]) / (self.ys[1] - self.ys[0])

    def _x_ticks(self) -> dict[Any, str]:
        if names := self.plot.x_names:
            every = -(-len(names) // MOST_NAMES)
            return {at: clipped(names[at], 14) for at in range(0, len(names), every)}
        ticks = round_ticks(*self.xs, round((self.right - self.left) / 55))
        if self.plot.x_is == "number":
            return _numbers(ticks)
        whole = [tick for tick in ticks if tick.is_integer()]
        days = {tick: str(np.datetime64(int(tick), "D")) for tick in whole}
        return days if self.plot.x_is == "day" else _numbers(whole)

    def _text(self, text: str, x: float, y: float, anchor: str, angle: int = 0) -> None:
        place = f"translate({x:.1f} {y:.1f})" + f" rotate({angle})" * bool(angle)
        SubElement(self.root, "text", {"transform": place, "text-anchor": anchor}).text = text

    def _path(self, kind: str, path: str, parent: Element | None = None) -> None:
        SubElement(self.root if parent is None else parent, "path", {"class": kind, "d": path})

    def _points(self, x: Any, y: Any) -> list[str]:
        pairs = np.c_[self.across(np.asarray(x, float)), self.up(np.asarray(y, float))]
        pairs = pairs[np.isfinite(pairs).all(axis=1)].clip(-1e4, 1e4)
        return [f"{across:.1f} {up:.1f}" for across, up in pairs.tolist()]

    def _inside(self) -> None:
        """An inner svg cuts off what lies outside the axes."""
        box = self.left, self.top, self.right - self.left, self.bottom - self.top
        place = dict(zip(("x", "y", "width", "height"), (f"{n:.1f}" for n in box), strict=True))
        inner = SubElement(self.root, "svg", place, viewBox=" ".join(place.values()))
        plot = self.plot

        def draw(kind: str, x: Any, y: Any) -> None:
            self._path(kind, "M" + " ".join(self._points(x, y)), inner)

        if plot.shaded:
            draw("shade", np.repeat(plot.shaded, 2), [*self.ys, *self.ys[::-1]])
            draw("axis", [plot.shaded[1]] * 2, self.ys)
        if plot.guide is not None:
            draw("guide", self.xs, self.xs if plot.guide == "diagonal" else [plot.guide] * 2)
        if plot.rug:
            ticks = (f"M{self.across(x):.1f} {self.bottom}v-6" for x in plot.rug)
            self._path("axis", "".join(ticks), inner)
        for line in reversed(plot.lines):  # the first is on top
            x, y, colour = np.asarray(line.x), np.asarray(line.y), f"c{line.colour % COLOURS}"
            if line.band and line.style == "dots":
                pairs = zip(*(self._points(x, end) for end in line.band), strict=False)
                self._path(f"bar {colour}", "".join(f"M{a} {b}" for a, b in pairs), inner)
            elif line.band:
                draw(f"band {colour}", np.r_[x, x[::-1]], np.r_[line.band[0], line.band[1][::-1]])
            if line.style == "steps":
                draw(f"line {colour}", np.r_[0, np.repeat(x, 2)[:-1]], np.repeat(y, 2))
            elif line.style != "dots":
                draw(f"{'dashes' if line.style == 'dashes' else 'line'} {colour}", x, y)
            if line.style in ("dots", "points"):
                dots = "".join(f"M{point}h0" for point in self._points(x, y))
                self._path(f"dot {colour}", dots, inner)
