"""How numbers and lists are spelled for readers. A minus is a true minus sign."""

from collections.abc import Iterable
from math import floor, isfinite, log10

import pandas as pd

MISSING = "–"


def number(value: float, digits: int = 1, signed: bool = False) -> str:
    """Fixed decimals, with no negative zero, and a dash if missing."""
    if not isfinite(value):
        return MISSING
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def significant(value: float | str, signed: bool = False, is_day: bool = False) -> str:
    """Four significant figures, or a day's date. A level's name stays as it is."""
    if isinstance(value, str):
        return value
    if not isfinite(value):
        return MISSING
    if is_day:
        return f"{pd.Timestamp(floor(value), unit='D'):%Y-%m-%d}"
    sign = "+" if signed else ""
    form = ",.0f" if 1e4 <= abs(value) < 1e12 else ",.4g"
    return f"{value:{sign}z{form}}".replace("-", "−")


def decimals(size: float, figures: int) -> int:
    """The number of decimals that shows so many significant figures of a number of this size."""
    if not size > 0:
        return figures
    return min(max(figures - 1 - floor(log10(size)), 0), 15)


def points(proportion: float, digits: int = 1, signed: bool = False) -> str:
    """A proportion in points, which are hundredths."""
    return number(100 * proportion, digits, signed)


def percent(share: float) -> str:
    return f"{points(share)}%" if isfinite(share) else MISSING


def interval(estimate: float, low: float, high: float, digits: int = 1) -> str:
    """A difference and its interval, from proportions to points: '+1.2 (−0.3, 2.7)'."""
    ends = f" ({points(low, digits)}, {points(high, digits)})" if isfinite(low) else ""
    return points(estimate, signed=True) + ends


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p, 3 if p < 0.1 else 2)


def margin(proportion: float) -> str:
    """'2 points'."""
    return f"{100 * proportion:g} point{'' if proportion == 0.01 else 's'}"


def count(n: int, noun: str) -> str:
    """'1 row', or '2,000 rows'."""
    return f"{n:,.0f} {noun}{'' if n == 1 else 's'}"


def listing(words: Iterable[str], limit: int = 12) -> str:
    """'a, b and c'; past the limit, 'a, b and 5 more'."""
    words = list(words)
    if len(words) > limit:
        words = [*words[: limit - 1], f"{len(words) - limit + 1} more"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def clipped(text: str, width: int) -> str:
    """Cut text that is longer than `width`, and mark the cut."""
    return text if len(text) <= width else text[: width - 1] + "…"
