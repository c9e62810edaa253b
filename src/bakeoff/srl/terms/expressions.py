"""Arithmetic as a tree, which can be written out in another language; and terms as such trees."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.srl.plus import pieces as plus
from bakeoff.srl.terms.links import LARGEST_EXPONENT
from bakeoff.srl.terms.pieces import Piece, Power


@dataclass(frozen=True)
class Name:
    """The value of an earlier step."""

    name: str


@dataclass(frozen=True)
class Call:
    """Each language has a spelling for every function. A comparison gives 1 or 0."""

    function: str
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Switch:
    """The value for a text, which must match exactly."""

    text: "Expression"
    table: Mapping[str, float | str]
    otherwise: "Expression"


Expression = Name | Call | Switch | float | str | None  # None is "no value"


def call(function: str, *arguments: Any) -> Call:
    return Call(function, arguments)


def shifted(x: Expression, by: float) -> Expression:
    return call("+" if by > 0 else "-", x, abs(by)) if by else x


def exponential(x: Expression) -> Expression:
    return call("exp", call("clip", x, -LARGEST_EXPONENT, LARGEST_EXPONENT))


def ramp(x: Expression, low: float, high: float) -> Expression:
    return shifted(call("clip", x, low, high), -low)


def of_level(piece: Piece, level: Expression, levels: list[str]) -> Switch:
    """A factor's piece. Any text but these levels is the pooled, or a new, level."""
    *own, other = piece.values(np.arange(len(levels) + 1.0)).tolist()
    return Switch(level, {k: v for k, v in zip(levels, own, strict=True) if v != other}, other)


def of_number(piece: Piece, x: Expression) -> Expression:
    """A number's piece, times its `unit`."""
    match piece:
        case Power(mean=mean, degree=degree):
            return shifted(x, -mean) if degree == 1 else call("power", shifted(x, -mean), degree)
        case plus.Hinge(label="above", knot=knot):
            return call("at_least", shifted(x, -knot), 0)
        case plus.Hinge(knot=knot):
            return call("at_least", call("-", knot, x), 0)
        case plus.Ramp(rising=rising, low=low, high=high):
            return ramp(x, low, high) if rising else call("-", high, call("clip", x, low, high))
        case plus.Step(label=label, knot=knot) | plus.Code(label=label, code=knot):
            return call(label, x, knot)
        case plus.StepSign(knot=knot):
            return call("-", call("*", 2, call(">", x, knot)), 1)
        case plus.Root():
            return call("sqrt", x)
        case plus.RelativeLog(shift=shift, typical=typical):
            return call("log", call("/", shifted(x, shift), typical))
        case plus.Log(shift=shift, mean=mean):
            return shifted(call("log", shifted(x, shift)), -mean)
    raise NotImplementedError(f"{type(piece).__name__} has no expression.")
