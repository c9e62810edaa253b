"""What the user asks of an equation, checked against the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.srl.terms.columns import Column, Factor

MAX_COLUMNS = 3  # in one term
MAX_SIGNS = 5  # in a product of two-valued columns alone


@dataclass(frozen=True)
class Constraints:
    """The estimator's `always`, `monotone`, `interactions` and `steps`."""

    always: tuple[str, ...]
    monotone: Mapping[str, int]  # 1 or -1
    max_columns: int  # in one term
    steps: bool

    @classmethod
    def checked(
        cls,
        parameters: Mapping[str, Any],
        names: Sequence[str],
        columns: Sequence[Column],
        several_classes: bool,
    ) -> "Constraints":
        """Read an estimator's parameters, given all of X's names and the columns that vary."""
        always = parameters["always"]
        if isinstance(always, str):
            always = [always]
        always = () if always is None else tuple(dict.fromkeys(map(str, always)))
        monotone = {str(name): sign for name, sign in (parameters["monotone"] or {}).items()}
        for option, wanted in (("always", always), ("monotone", monotone)):
            unknown = [name for name in wanted if name not in names]
            if unknown:
                raise ValueError(f"{option} names {unknown}, but X has only {list(names)}.")
        if monotone and several_classes:
            raise ValueError("monotone has no meaning with more than two classes.")

        varying = {c.name: c for c in columns if not isinstance(c, Factor) or c.levels}
        constant = [name for name in always if name not in varying]
        if constant:
            raise ValueError(f"always names {constant}, whose values are all alike or all rare.")
        for name, sign in monotone.items():
            if sign not in (1, -1):
                raise ValueError(f"monotone[{name!r}] must be 1 or -1, but is {sign!r}.")
            if isinstance(varying.get(name), Factor):
                raise ValueError(
                    f"monotone names {name!r}, whose values are labels. Code them as numbers."
                )

        interactions = parameters["interactions"]
        if isinstance(interactions, bool | np.bool_) and interactions:
            max_columns = MAX_SIGNS
        else:
            max_columns = min(int(interactions) + 1, MAX_SIGNS)
        return cls(always, monotone, max_columns, parameters["steps"])
