"""What the user asks of an equation, checked against the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.srl.plus.offers import Offer
from bakeoff.srl.terms.columns import Column, Factor
from bakeoff.srl.terms.pieces.base import Piece
from bakeoff.srl.terms.pieces.levels import LevelSign
from bakeoff.srl.terms.pieces.numbers import (
    Blank,
    Code,
    Hinge,
    Power,
    Ramp,
    RelativeLog,
    Step,
    StepSign,
)

MAX_PIECES, MAX_SIGNS = 3, 5  # in a product; and in one of two-valued columns alone


@dataclass(frozen=True)
class Rules:
    always: tuple[str, ...]
    monotone: Mapping[str, int]  # 1 or -1
    max_pieces: int
    steps: bool
    lookups: bool  # a table has one entry a level, so several classes cannot share it

    @classmethod
    def checked(
        cls,
        parameters: Mapping[str, Any],
        names: Sequence[str],
        columns: Sequence[Column],
        several_classes: bool,
    ) -> "Rules":
        """From an estimator's parameters, all of X's names, and the columns that vary."""
        always = parameters["always"]
        always = [] if always is None else [always] if isinstance(always, str) else always
        always = tuple(dict.fromkeys(map(str, always)))
        monotone = {str(name): sign for name, sign in (parameters["monotone"] or {}).items()}
        for option, wanted in (("always", always), ("monotone", monotone)):
            if unknown := [name for name in wanted if name not in names]:
                raise ValueError(f"{option} names {unknown}, but X has only {list(names)}.")
        if monotone and several_classes:
            raise ValueError("monotone has no meaning with more than two classes.")
        varying = {c.name: c for c in columns if not isinstance(c, Factor) or c.levels}
        if constant := [name for name in always if name not in varying]:
            raise ValueError(f"always names {constant}, whose values are all alike or all rare.")
        for name, sign in monotone.items():
            if sign not in (1, -1):
                raise ValueError(f"monotone[{name!r}] must be 1 or -1, but is {sign!r}.")
            if isinstance(varying.get(name), Factor):
                raise ValueError(
                    f"monotone names {name!r}, whose values are labels. Code them as numbers."
                )
        interactions = parameters["interactions"]
        any_order = isinstance(interactions, bool | np.bool_) and interactions
        pieces = MAX_SIGNS if any_order else int(interactions) + 1
        return cls(
            always, monotone, min(pieces, MAX_SIGNS), parameters["steps"], not several_classes
        )

    def allow(self, offer: Offer) -> bool:
        if (offer.kind == "step" and not self.steps) or (
            offer.kind == "lookup" and not self.lookups
        ):
            return False
        return offer.piece.column not in self.monotone or _direction(offer.piece) is not None

    def sign(self, offers: Sequence[Offer]) -> int | None:
        """The sign that a product's coefficient must have: 0 for any, None if neither will do.

        A product moves one way in a column if its piece does, and no other piece is ever negative.
        """
        signs = set()
        for offer in offers:
            wanted = self.monotone.get(offer.piece.column, 0) * (_direction(offer.piece) or 0)
            if wanted and any(_can_be_negative(other) for other in offers if other is not offer):
                return None
            signs.add(wanted)
        return None if signs >= {1, -1} else sum(signs)


def _direction(piece: Piece) -> int | None:
    """Whether a piece of a number rises (1), falls (-1), stays (0) or turns (None) with it."""
    match piece:
        case Blank():
            return 0
        case Code() | Power(degree=2):
            return None
        case Hinge(label="below") | Step(label="<=") | Ramp(rising=False):
            return -1
    return 1


def _can_be_negative(offer: Offer) -> bool:
    if isinstance(offer.piece, Power) and offer.bounds:
        return offer.piece.degree == 1 and offer.bounds[0] < offer.piece.mean
    return isinstance(offer.piece, RelativeLog | LevelSign | StepSign)
