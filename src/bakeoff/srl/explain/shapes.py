"""An equation in words: each predictor's shape and effects, and what a reader should question."""

from dataclasses import asdict, fields
from itertools import groupby
from math import log10
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.effects import MISSING, contrast, curve_of
from bakeoff.srl.inference.records import Caution
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.notation import in_full
from bakeoff.srl.terms.pieces.numbers import Blank

LEAST_TURN = 0.1  # of a curve's range; a smaller turn does not change its shape
LEVELLED = 0.05  # of its range, over the last third of the way
EVENTS_A_NUMBER = 10
WORDS = {
    (): "flat",
    (1,): "rising",
    (-1,): "falling",
    (-1, 1): "U-shaped",
    (1, -1): "inverted U",
}


class Stretch(NamedTuple):
    start: int
    stop: int
    sign: int


def stretches(curve: np.ndarray, least: float) -> list[Stretch]:
    """Where a curve rises and falls, passing over turns of under a share of its range."""
    size = np.ptp(curve)
    steps = enumerate(np.diff(curve).tolist())
    moves = [(at, step) for at, step in steps if abs(step) > 1e-9 * size]
    found: list[Stretch] = []
    for rises, run in groupby(moves, lambda move: move[1] > 0):
        places, changes = zip(*run, strict=True)
        if abs(sum(changes)) > least * size:
            sign = 1 if rises else -1
            start = found.pop().start if found and found[-1].sign == sign else places[0]
            found.append(Stretch(start, places[-1] + 1, sign))
    return found


def shapes(equation: Equation) -> dict[str, str]:
    """Each predictor's shape in a few words, with the others at their typical values."""
    return {name: _shape(equation, name) for name in equation.columns}


def _shape(equation: Equation, name: str) -> str:
    terms = [term for term in equation.terms if name in term.columns]
    pieces = [piece for term in terms for piece in term.pieces if name in piece.columns]
    kinds = {piece.kind for piece in pieces if not isinstance(piece, Blank)}
    column = equation.columns[name]
    if not kinds:
        words = ["only if missing"]
    elif isinstance(column, Factor):
        words = ["by level"]
    elif "cycle" in kinds:
        words = ["cyclic"]
    else:
        _, curve, label = curve_of(equation, name)
        words = _curve_words(curve, is_stepped=kinds <= {"step", "table"})
        if column.is_two_valued and curve[0] != curve[-1]:
            words = [f"{'higher' if curve[-1] > curve[0] else 'lower'} at {in_full(column.high)}"]
        if equation.link.has_scores:
            words[-1] += f" for {label}"
    partners = dict.fromkeys(other for term in terms for other in term.columns if other != name)
    if partners:
        words = [word for word in words if not word.startswith("flat")]
        *others, last = partners
        words.append(
            f"depends on {', '.join(others)} and {last}" if others else f"depends on {last}"
        )
    return ", ".join(words)


def _curve_words(curve: np.ndarray, is_stepped: bool) -> list[str]:
    signs = tuple(run.sign for run in stretches(curve, LEAST_TURN))
    if len(signs) != 1:
        return [WORDS.get(signs, "wavy")]
    if is_stepped:
        return ["step up" if signs[0] > 0 else "step down"]
    third = len(curve) // 3
    if third and np.ptp(curve[-third:]) < LEVELLED * np.ptp(curve):
        return [WORDS[signs], "levels off"]
    if third and np.ptp(curve[:third]) < LEVELLED * np.ptp(curve):
        return ["flat", f"then {WORDS[signs]}"]
    return [WORDS[signs]]


def effects(equation: Equation, name: str) -> pd.DataFrame:
    """A `contrast` for each level against the commonest, or for each stretch of a curve.

    A curve is followed from its first decile to its last, or further if it turns near them.
    A blank that has a term is set against the median.
    """
    column = equation.columns[name]
    values, curve, _ = curve_of(equation, name)
    if isinstance(column, Factor):
        usual = column.labels[column.typical]
        others = [value for value in values if value != usual]
        return contrast(equation, name, [usual] * len(others), others)
    digits = -round(log10(np.ptp(values) / 50))
    turns = [round(values[run.stop], digits) for run in stretches(curve, LEAST_TURN)[:-1]]
    points = [column.first_decile, *turns, column.last_decile]
    inner = curve[(points[0] <= values) & (values <= points[-1])]
    if len(inner) < 2 or not np.ptp(inner):  # all that happens is in the tails
        points = [column.low, *turns, column.high]
    margin = (points[-1] - points[0]) / 5
    low, *_, high = np.clip(column.quantiles or values, values[0], values[-1])
    if points[1] - points[0] < margin:
        points[0] = low if low < points[1] else values[0]
    if points[-1] - points[-2] < margin:
        points[-1] = high if high > points[-2] else values[-1]
    starts: list[Any] = points[:-1]
    ends: list[Any] = points[1:]
    if any(Blank(name) in term.pieces for term in equation.terms):
        starts.append(column.typical)
        ends.append(MISSING)
    return contrast(equation, name, starts, ends)


def cautions(equation: Equation) -> pd.DataFrame:
    """Each reversal, cliff and cap: `where` it is, its `rows` and `events`, and the `edit`."""
    headings = [field.name for field in fields(Caution)]
    table = pd.DataFrame(map(asdict, equation.cautions), columns=headings)
    table.insert(2, "where", [_where(caution) for caution in equation.cautions])
    return table.astype({"start": float, "end": float, "rows": int, "events": float})


def _where(caution: Caution) -> str:
    ends = {"above": caution.start, "below": caution.end}
    return " and ".join(f"{word} {in_full(end)}" for word, end in ends.items() if end is not None)


def too_few_events(equation: Equation) -> str:
    """A warning if there are under ten events for each fitted number, and otherwise nothing."""
    numbers = equation.fitted_numbers
    each = " for each class" if equation.link.has_scores else ""
    if equation.link.has_scores:  # each pair of classes is told apart by one number a term
        numbers -= equation.coefs.size - len(equation.terms)
    if equation.uncertainty is None or equation.uncertainty.events >= EVENTS_A_NUMBER * numbers:
        return ""
    unit = "events" if equation.baseline else "rows"
    if equation.classes:
        unit = "rows of the rarest class"
    return (
        f"The equation has {numbers} fitted numbers{each}, but only {equation.uncertainty.events} "
        f"{unit}. With under {EVENTS_A_NUMBER} for each number, expect other data to give other "
        "terms, and the intervals to be rough."
    )
