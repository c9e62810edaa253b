"""The rule of a column: learned from the training rows, and applied to new ones.

Rules are stored in model.json, so they hold nothing that is one person's own.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from bakeoff.errors import Refused
from bakeoff.options import Options
from bakeoff.reading import limits
from bakeoff.reading.columns import dates, labels
from bakeoff.reading.columns.column import Column
from bakeoff.reading.columns.numbers import (
    CURRENCY,
    DAYS,
    LARGEST,
    SECONDS,
    TWO_PARTS,
    Reading,
    is_number,
    read_numbers,
)
from bakeoff.reading.guards.missing_codes import CODES
from bakeoff.reading.lexicon import BLANK, is_missing, label_key, label_text
from bakeoff.reading.matching import quoted_list
from bakeoff.reading.objections import flag

Doubts = dict[str, pd.Series]  # a remark, and the rows of which it is true
SECONDS_IN = {SECONDS: 1, DAYS: 86_400}


class _Ranged(Options):
    missing: int = 0  # of the training rows
    range: tuple[float, float] = (-1e300, 1e300)  # rounded outward

    def doubts(self, values: pd.Series) -> Doubts:
        """Say of which values the model has to guess."""
        low, high = self.range
        return {
            "is missing": values.isna(),
            "is outside the fitted range": (values < low) | (values > high),
        }


class NumberRule(_Ranged):
    """Numbers in one unit, which may be that of a duration."""

    kind: Literal["number"] = "number"
    unit: str | None = ""  # None if it is not known, and any will do

    @property
    def is_duration(self) -> bool:
        return self.unit in (DAYS, SECONDS, TWO_PARTS)

    @property
    def codes(self) -> list[float]:
        """The codes for a missing value, such as -999, that cannot be numbers of this column."""
        codes = pd.Series(CODES)
        is_wrongly_negative = (codes < 0) & (self.range[0] >= 0)
        return codes[self.is_far_out(codes) | is_wrongly_negative].tolist()

    @property
    def largest(self) -> float:
        """The largest size of a number with no unit. A larger one for a share is a percentage."""
        return 1.5 * max(map(abs, self.range)) if self.unit == "%" else LARGEST

    def apply(self, cells: pd.Series, decimal: str) -> pd.Series:
        """Read the cells as floats. Refuse text, another unit, and codes for a missing value."""
        reading = read_numbers(cells, decimal)
        if not reading.unread.empty:
            raise Refused(reading.stray_text())
        values = reading.values
        if {reading.unit, self.unit} == set(SECONDS_IN):
            values = values * SECONDS_IN[reading.unit] / SECONDS_IN[str(self.unit)]
        elif values.notna().any() and not self._is_on_scale(reading):
            raise Refused(
                f"Column {cells.name!r} {_in_unit(reading.unit)}, as in "
                f"{str(cells[values.notna()].iloc[0])!r}, but the model's {_in_unit(self.unit)}. "
                "Write the numbers as they were in training."
            )
        self._check_codes(values)
        return values

    def is_far_out(self, values: pd.Series) -> pd.Series:
        """Say which values miss the fitted range by more than twice its width."""
        low, high = self.range
        return np.maximum(low - values, values - high) > 2 * (high - low)

    def _is_on_scale(self, reading: Reading) -> bool:
        """A unit may be left off, and 87% may be 0.87, where the fitted range leaves no doubt."""
        if self.unit in (None, reading.unit):
            return True
        if self.unit and reading.unit:
            return False
        if self.unit == "%":
            return bool(reading.values.abs().max() <= self.largest)
        if reading.unit == "%":
            could_be_points = not self.is_far_out(100 * reading.values).any()
            return not could_be_points and not self.is_far_out(reading.values).any()
        if reading.unit:
            return any(re.fullmatch(CURRENCY, reading.unit + space) for space in ("", " "))
        return self.unit not in (TWO_PARTS, SECONDS)

    def _check_codes(self, values: pd.Series) -> None:
        low, high = self.range
        beyond = values[(values < low) | (values > high)]
        codes = beyond[beyond.isin(self.codes)] if len(beyond) else beyond
        if len(codes):
            code = f"{codes.iloc[0]:.15g}"
            raise Refused(
                f"Column {values.name!r} ran from {low:g} to {high:g}, but row {codes.index[0]} "
                f"has {code}, which looks like a code for a missing value. Pass "
                f"{flag('na_values', f'{values.name}={code}')}, or correct it."
            )


class DateRule(_Ranged):
    """Dates, which become days since 1970."""

    unit: ClassVar[str] = dates.UNIT
    kind: Literal["date"] = "date"
    form: dates.Form

    def apply(self, cells: pd.Series, decimal: str) -> pd.Series:
        """Read dates that are written as in training, or as 2024-01-31."""
        try:
            return dates.read_dates(cells, self.form)[0]
        except (dates.NoDates, dates.AmbiguousDates) as error:
            raise Refused(f"In the new rows, {error}. Write dates as 2024-01-31.") from None


class FactorRule(Options):
    """Labels. A level of very few rows may point to a person, so it is counted but not named."""

    kind: Literal["factor"] = "factor"
    missing: int = 0
    levels: list[str]
    level_count: int
    coded: dict[str, str] = {}  # for the value labels of Stata, SPSS and SAS, each code's level

    def with_levels(self, levels: Iterable[str]) -> Self:
        """Make a rule that names these levels."""
        return self.model_copy(update={"levels": list(dict.fromkeys(levels))})

    def spelled(self, texts: Sequence[str]) -> list[str | None]:
        """Give the level that each text spells: None if it is missing, and itself if it is new."""
        return labels.spelled(texts, self.levels, self.coded)

    def apply(self, cells: pd.Series, decimal: str) -> pd.Series:
        """Read the cells as a factor. Refuse the known levels under other names."""
        factor = labels.read_labels(cells, self.levels, self.coded)
        if self._is_recoded(factor.dropna().unique()):
            written = sorted(map(label_text, cells.dropna().unique().tolist()))
            raise Refused(
                f"Column {cells.name!r} has {quoted_list(written, 5)}, where the model knows "
                f"{quoted_list(_meaningful(self.levels), 5)}. Write the labels as they were in "
                "training, or pass those that are really new to --na-values."
            )
        return factor

    def doubts(self, values: pd.Series) -> Doubts:
        """Say of which values the model has to guess."""
        unseen = "new" if len(self.levels) == self.level_count else "new or rare"
        return {
            "is missing": values.isna(),
            f"has a {unseen} level": values.notna() & ~values.isin(self.levels),
        }

    def _is_recoded(self, found: Iterable[str]) -> bool:
        """New levels are fine. The old ones under other names would all be scored as "other"."""
        here = _meaningful(found)
        known = _meaningful(self.levels)
        if not here or not known:
            return False
        if not set(here) & set(known) and len(here) == 2 and self.level_count == 2:
            return True
        if any(map(is_number, known)):
            return False
        if labels.yes_and_no(self.levels):
            return any(map(is_number, here))  # beside a 2, a 1 need not mean yes
        return all(map(is_number, here))


Rule = Annotated[NumberRule | DateRule | FactorRule, Field(discriminator="kind")]


def learn_rule(column: Column, codes: Mapping[str, object]) -> Rule:
    """Learn the rule of a typed column. `codes` has the code of each value label in the file."""
    if column.date_form:
        return DateRule(missing=column.missing, range=_rounded_range(column), form=column.date_form)
    if not column.is_factor:
        return learn_numbers(column)
    levels = column.distinct[column.counts >= limits.FEWEST_TO_NAME].tolist()
    return FactorRule(
        missing=column.missing,
        levels=levels,
        level_count=len(column.distinct),
        coded={label_key(codes[level]): level for level in levels if level in codes},
    )


def learn_numbers(column: Column) -> NumberRule:
    """Learn the unit and the range of a column of numbers."""
    return NumberRule(missing=column.missing, range=_rounded_range(column), unit=column.unit)


def _meaningful(levels: Iterable[str]) -> list[str]:
    return [level for level in levels if level != BLANK and not is_missing(level)]


def _in_unit(unit: str | None) -> str:
    return f"is in {unit}" if unit else "has no unit"


def _rounded_range(column: Column) -> tuple[float, float]:
    """Round the range outward, to a power of ten between a fiftieth and a fifth of its width."""
    low = float(column.distinct[0])
    high = float(column.distinct[-1])
    width = high - low or abs(high) or 1
    power = max(math.floor(math.log10(width) - math.log10(5)), -300)
    first = math.floor(low / 10.0**power + 1e-9)
    last = math.ceil(high / 10.0**power - 1e-9)
    return min(float(f"{first}e{power}"), low), max(float(f"{last}e{power}"), high)
