"""TRANSITIONAL."""

from bakeoff.srl.terms.pieces.numbers import *  # noqa: F403
