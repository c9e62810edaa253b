"""A predictor in a few numbers, none of them one person's own; and how two summaries differ."""

from math import sqrt

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bakeoff.reading.limits import FEWEST_TO_NAME
from bakeoff.srl.terms.pieces import in_full
from bakeoff.srl.terms.rounding import QUARTILES, round_quantiles

NOTABLE = 0.2  # a standardised difference that is commonly called small, and no longer negligible
FEW_VALUES = 3  # whose shares say more than their quartiles
BEYOND_CHANCE = 3.0  # standard errors


class Profile(BaseModel):
    """It counts rows, whatever their weights."""

    rows: int
    missing: int
    mean: float | None = None
    sd: float | None = None
    quartiles: tuple[float, float, float] | None = None  # rounded
    levels: dict[str, int] | None = None  # rows by level, the commonest first; not the rarest

    @classmethod
    def of(cls, column: pd.Series) -> "Profile":
        known = column.dropna()
        profile = cls(rows=len(column), missing=len(column) - len(known))
        if column.dtype.kind != "f":
            counts = known.value_counts()
            profile.levels = counts[counts >= FEWEST_TO_NAME].to_dict()
        elif len(values := known.to_numpy()) >= FEWEST_TO_NAME:
            profile.mean, profile.sd = float(values.mean()), float(values.std(ddof=1))
            low, median, high = round_quantiles(values, QUARTILES) if np.ptp(values) else values[:3]
            profile.quartiles = float(low), float(median), float(high)
            if np.isin(values, (0, 1)).all():
                profile.levels = {"1": int(values.sum())}
            elif len(counts := known.value_counts()) <= FEW_VALUES:
                named = counts[counts >= FEWEST_TO_NAME]
                profile.levels = {in_full(value): int(rows) for value, rows in named.items()}
        return profile

    def share(self, level: str) -> float:
        """Of all rows."""
        return (self.levels or {}).get(level, 0) / self.rows


class Shift(BaseModel):
    """How a predictor of new rows differs from that of the training rows."""

    training: Profile | None  # release 0.1.0 kept none
    new: Profile
    unfamiliar: float  # the share of rows outside the fitted range, or with a new level
    difference: float | None = None  # standardised; new less training
    of: str = ""  # what differs most: "mean", "missing", or "level" and its name
    is_notable: bool = False

    @classmethod
    def between(cls, training: Profile | None, new: Profile, unfamiliar: float) -> "Shift":
        shift = cls(training=training, new=new, unfamiliar=unfamiliar)
        if training is None:
            return shift
        found = {"missing": _of_shares(training.missing / training.rows, new.missing / new.rows)}
        if training.mean is not None and new.mean is not None:
            variances = (training.sd or 0) ** 2, (new.sd or 0) ** 2
            found = {"mean": _standardised(new.mean - training.mean, *variances)} | found
        elif training.mean is None:
            for level in (training.levels or {}) | (new.levels or {}):
                found[f"level {level}"] = _of_shares(training.share(level), new.share(level))
        shift.of = max(found, key=lambda what: abs(found[what]))
        shift.difference = found[shift.of]
        chance = BEYOND_CHANCE * sqrt(1 / training.rows + 1 / new.rows)
        shift.is_notable = abs(shift.difference) >= max(NOTABLE, chance)
        return shift


def _standardised(difference: float, *variances: float) -> float:
    return difference / (sqrt(sum(variances) / 2) or abs(difference) or 1)


def _of_shares(before: float, after: float) -> float:
    return _standardised(after - before, before * (1 - before), after * (1 - after))
