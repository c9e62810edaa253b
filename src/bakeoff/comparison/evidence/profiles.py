"""A predictor in a few numbers, none of them one person's own; and how two summaries differ."""

from math import sqrt

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bakeoff.reading.limits import FEWEST_TO_NAME
from bakeoff.render.text import MISSING, percent, significant
from bakeoff.srl.terms.notation import in_full
from bakeoff.srl.terms.rounding import QUARTILES, round_quantiles

NOTABLE = 0.2  # a standardised difference that is commonly called small, and no longer negligible
FEW_VALUES = 3  # whose shares say more than their quartiles
BEYOND_CHANCE = 3.0  # standard errors
LEVELS_SHOWN = 4


class Profile(BaseModel):
    """A summary of one predictor. It counts rows, whatever their weights."""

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
        counts = known.value_counts()
        common = counts[counts >= FEWEST_TO_NAME]
        if column.dtype.kind != "f":
            profile.levels = common.to_dict()
        elif len(known) >= FEWEST_TO_NAME:
            values = known.to_numpy()
            is_flag = np.isin(values, (0, 1)).all()
            if not is_flag and len(known) - counts.max() < FEWEST_TO_NAME <= counts.max():
                # All but a row or two have one value, so the mean would give theirs away.
                values = np.full(len(known), counts.idxmax())
            low, median, high = round_quantiles(values, QUARTILES) if np.ptp(values) else values[:3]
            profile.quartiles = float(low), float(median), float(high)
            profile.mean = float(values.mean())
            profile.sd = float(values.std(ddof=1))
            if is_flag:
                profile.levels = {"1": int(values.sum())}
            elif len(counts) <= FEW_VALUES:
                profile.levels = {in_full(value): int(rows) for value, rows in common.items()}
        return profile

    def share(self, level: str) -> float:
        """The share of all rows that have this level."""
        return (self.levels or {}).get(level, 0) / self.rows

    def in_words(self, is_day: bool, levels: list[str] | None = None) -> str:
        """A number's median and quartiles, or the shares of `levels` or of the commonest."""
        if self.quartiles and self.levels and not is_day:  # a number with few values
            values = sorted(self.levels, key=float)
            return ", ".join(f"{value}: {percent(self.share(value))}" for value in values)
        if self.quartiles:
            low, median, high = (significant(each, is_day=is_day) for each in self.quartiles)
            return f"{median} ({low} to {high})"
        if not self.levels:
            return MISSING
        names = levels or list(self.levels)
        shares = [f"{name}: {percent(self.share(name))}" for name in names[:LEVELS_SHOWN]]
        return ", ".join([*shares, "…"] if len(names) > LEVELS_SHOWN else shares)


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
            for level in shift.levels:
                found[f"level {level}"] = _of_shares(training.share(level), new.share(level))
        shift.of = max(found, key=lambda what: abs(found[what]))
        shift.difference = found[shift.of]
        chance = BEYOND_CHANCE * sqrt(1 / training.rows + 1 / new.rows)
        shift.is_notable = abs(shift.difference) >= max(NOTABLE, chance)
        return shift

    @property
    def is_nil(self) -> bool:
        """Whether the two profiles could be of the same rows."""
        has_same_rows = self.training is not None and self.training.rows == self.new.rows
        return has_same_rows and abs(self.difference or 0) < 1e-9

    @property
    def levels(self) -> list[str]:
        """The levels that either profile names, with the one that differs most first."""
        earlier = self.training.levels if self.training else None
        levels = (earlier or {}) | (self.new.levels or {})
        return sorted(levels, key=lambda level: f"level {level}" != self.of)


def _standardised(difference: float, *variances: float) -> float:
    """A difference in units of the two groups' pooled standard deviation."""
    return difference / (sqrt(sum(variances) / 2) or abs(difference) or 1)


def _of_shares(before: float, after: float) -> float:
    return _standardised(after - before, before * (1 - before), after * (1 - after))
