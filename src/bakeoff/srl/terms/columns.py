"""The raw predictors: what is learned about each, and how any rows are then encoded."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pandas.api import types

from bakeoff.srl.terms.rounding import as_written, round_quantiles_of_each

Key = str | tuple[str, str]
# By name, each column's filled values: numbers in their original units, or the positions of levels.
# By `blank_key`, for a column that `has_blanks`: 1 where the cell was blank, and 0 elsewhere.
Encoded = dict[Key, np.ndarray]

COMMON_SHARE = 0.05
ENOUGH_ROWS = 5
# A factor keeps its commonest levels only, and fewer in a long table, so that it stays affordable.
MAX_LEVELS = 300
MAX_LEVEL_CELLS = 30_000_000
FEW_NUMBERS = 10  # text with no more different numbers than this, such as 1, 2 and 3+, is labels
ROUNDING_NOISE = 64 * np.finfo(float).eps
RUG_SHARES = np.linspace(0.01, 0.99, 25)
SHARES = np.array([0, 1, 0.1, 0.5, 0.9, *RUG_SHARES])
TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def enough_rows(n_rows: int) -> float:
    """How many rows a level, or blankness, needs for a term of its own."""
    return max(2, min(ENOUGH_ROWS, COMMON_SHARE * n_rows))


def is_uninformative(values: np.ndarray, n_rows: int, rule: str) -> bool:
    """Whether values have zero variance ("zv"), or nearly ("nzv"): few values, one of them rife."""
    if len(values) == 0 or not np.count_nonzero(values != values[0]):
        return True
    if rule == "zv":
        return False
    counts = np.sort(np.unique(values, return_counts=True)[1])
    return bool(counts[-1] > 19 * counts[-2] and 10 * len(counts) <= n_rows)


@dataclass(frozen=True)
class Numeric:
    """A column of numbers. All but `mean` and `sd` are rounded, `low` and `high` outward."""

    tag: ClassVar[str] = "Numeric"

    name: str
    is_flag: bool  # 0/1 columns are never centred, scaled or raised to a power
    mean: float
    sd: float
    low: float
    first_decile: float
    typical: float  # the median
    last_decile: float
    high: float
    has_blanks: bool = False  # whether enough cells were blank for that to be a term
    quantiles: tuple[float, ...] = ()  # at RUG_SHARES

    @property
    def is_two_valued(self) -> bool:
        """Whether nearly all of its cells are `low` or `high`, as when it is coded 1 and 2."""
        return self.is_flag or set(self.quantiles) == {self.low, self.high}

    def is_consistent(self) -> bool:
        return self.low <= self.typical <= self.high and self.sd > 0

    def encode(self, cells: pd.Series) -> np.ndarray:
        return as_numbers(cells)


@dataclass(frozen=True)
class Factor:
    """A column of labels. One with no levels says only whether a cell is blank."""

    tag: ClassVar[str] = "Factor"

    name: str
    levels: tuple[str, ...]  # any other level has the position len(levels)
    pooled: bool  # whether some training rows have such another level
    typical: int  # the commonest
    has_blanks: bool = False
    ordered: bool = False  # whether the user gave the levels' order

    def is_consistent(self) -> bool:
        return len(set(self.levels)) == len(self.levels) and 0 <= self.typical < len(self.labels)

    def encode(self, cells: pd.Series) -> np.ndarray:
        """Each cell's position among the levels, or NaN if it is blank."""
        codes, found = _factorized(cells)
        position = {level: at for at, level in enumerate(self.levels)}
        by_truth = {TRUTHS.get(level.lower()): at for level, at in position.items()}
        if None in by_truth:  # not a flag, which alone may be spelled True, TRUE or 1
            by_truth = {}

        def position_of(level: Any) -> int:
            name = level_name(level)
            if name in position:
                return position[name]
            if isinstance(level, np.float32) and str(float(level)) in position:
                return position[str(float(level))]  # as when it was widened before training
            return by_truth.get(TRUTHS.get(name.lower()), len(self.levels))

        return np.array([*map(position_of, found), np.nan])[codes]

    def check_coding(self, cells: pd.Series) -> None:
        """Object to new cells, none of them a known level, that look like another coding.

        A few new levels are no error: one new customer, or some held-out sites, must be predicted.
        """
        if level_name(cells.iloc[0]) in self.levels:  # the usual case, settled quickly
            return
        found = pd.Series(cells.dropna().unique())
        mostly_pooled = self.typical == len(self.levels)
        if found.empty or mostly_pooled or (self.encode(found) < len(self.levels)).any():
            return
        message = (
            f"Column {self.name!r} has none of the levels that the model knows: it has "
            f"{found[:3].tolist()} where training had {list(self.levels[:3])}."
        )
        numbers_for_text = types.is_numeric_dtype(found) and _parsed(self.levels).isna().all()
        if numbers_for_text or (not self.pooled and len(found) > max(1, len(self.levels) / 2)):
            raise ValueError(f"{message} Code it as in training.")
        if len(found) > 1:
            warnings.warn(message, stacklevel=2)

    @property
    def labels(self) -> list[str]:
        """The levels, then a name for the pooled ones if there are any."""
        other = "other" if self.levels else "any value"
        while other in self.levels:
            other = f"({other})"
        return [*self.levels, other] if self.pooled else list(self.levels)


Column = Numeric | Factor


def learn_columns(
    frame: pd.DataFrame,
    rule: str,
    rare_share: float | None = COMMON_SHARE,
    blanks: bool = False,
    kept_levels: Mapping[str, Collection[str]] | None = None,
) -> list[Column]:
    """The columns that pass the filter, and with `blanks` also those with enough blank cells.

    Levels with a share under `rare_share` are pooled; if it is None, those without `enough_rows`.
    A column has its `kept_levels` however few rows have them.
    """
    numbers: dict[str, np.ndarray] = {}
    learned: dict[str, Column | None] = {}
    blank_counts: dict[str, int] = {}
    for label, cells in frame.items():
        name = str(label)
        if is_factor(cells):
            codes, found = _factorized(cells)
            wanted = (kept_levels or {}).get(name, ())
            learned[name] = _learn_factor(cells, codes, found, rule, rare_share, wanted)
            blank_counts[name] = int(np.count_nonzero(codes < 0))
        else:
            values = as_numbers(cells)
            is_blank = np.isnan(values)
            blank_counts[name] = int(np.count_nonzero(is_blank))
            known = values[~is_blank] if blank_counts[name] else values
            if _varies(known, len(frame), rule):
                numbers[name] = known
    learned |= _learn_numbers(numbers)

    columns = []
    enough = enough_rows(len(frame))
    for name, count in blank_counts.items():
        column = learned.get(name)
        if blanks and enough <= count <= len(frame) - enough:
            column = replace(column or without_levels(name), has_blanks=True)
        if column is not None:
            columns.append(column)
    return columns


def with_weighted_moments(
    columns: list[Column], frame: pd.DataFrame, weights: np.ndarray
) -> list[Column]:
    """Numbers are centred and scaled as the weights say. Levels and quantiles count rows."""

    def weighted(column: Column) -> Column:
        if isinstance(column, Factor) or column.is_flag:
            return column
        values = column.encode(frame[column.name])
        known = ~np.isnan(values)
        mean = float(np.average(values[known], weights=weights[known]))
        variance = np.average((values[known] - mean) ** 2, weights=weights[known])
        count = np.count_nonzero(known)
        return replace(column, mean=mean, sd=float(np.sqrt(variance * count / (count - 1))))

    return columns if (weights == 1).all() else list(map(weighted, columns))


def without_levels(name: str) -> Factor:
    """A column of which only the blanks can be told apart."""
    return Factor(name, (), pooled=True, typical=0)


def _checked_type(cells: pd.Series) -> str | None:
    """What a column of objects holds. Dates are refused, since they would pass for nanoseconds."""
    inferred = types.infer_dtype(cells) if cells.dtype == object else None
    if cells.dtype.kind in "mMc" or inferred in ("date", "datetime", "time", "timedelta"):
        kind = inferred or cells.dtype
        raise ValueError(f"Column {cells.name!r} has dtype {kind}. Convert it to numbers.")
    return inferred


def is_factor(cells: pd.Series) -> bool:
    inferred = _checked_type(cells)
    if cells.dtype == object:
        return inferred == "boolean" or any(isinstance(cell, str) for cell in cells)
    return types.is_bool_dtype(cells) or not types.is_numeric_dtype(cells)


def _parsed(texts: Sequence[str]) -> pd.Series:
    """NaN where a text is no number."""
    return pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce")


def _refuse_numbers_as_text(name: str, levels: list[str], counts: np.ndarray) -> None:
    """One stray "?" makes text of a whole column. Whole numbers alone may well be codes."""
    if len(levels) <= FEW_NUMBERS:
        return
    numbers = _parsed(levels)
    is_number = numbers.notna().to_numpy()
    if is_number.sum() <= FEW_NUMBERS or 2 * counts[is_number].sum() <= counts.sum():
        return
    strays = [level for level, parses in zip(levels, is_number, strict=True) if not parses]
    if strays or (numbers % 1 != 0).any():
        problem = f"numbers, but also text such as {strays[:3]}" if strays else "numbers as text"
        raise ValueError(
            f"Column {name!r} holds {problem}. Make it numeric, with NaN for a missing cell, "
            'or use astype("category") if these are labels.'
        )


def as_numbers(cells: pd.Series) -> np.ndarray:
    """A column as floats, with NaN for a blank."""
    if _checked_type(cells) == "floating":
        cells = cells.infer_objects()
    try:
        values = cells.to_numpy(dtype=float, na_value=np.nan)
    except ValueError as error:
        raise ValueError(f"Column {cells.name!r} must hold numbers: {error}.") from None
    if np.isinf(values).any():
        raise ValueError(f"Column {cells.name!r} holds infinity. Make those cells finite or NaN.")
    dtype = getattr(cells.dtype, "numpy_dtype", cells.dtype)
    return as_written(values, dtype) if dtype in (np.float32, np.float16) else values


def _factorized(cells: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each cell's position among the different values, or -1 if it is blank; and those values."""
    array = cells.array
    if isinstance(array, pd.Categorical):
        codes, found = array.codes, array.categories.array
    else:
        codes, found = array.factorize()
    # An array's own items keep a float32 as such, and so its short spelling.
    return codes, list(found) if found.dtype.kind == "f" else found.tolist()


def level_name(level: Any) -> str:
    """The same for 2 and 2.0, since one missing cell turns a column of integers into floats."""
    whole = isinstance(level, float | np.floating) and level.is_integer()
    return str(int(level) if whole else level)


def _varies(values: np.ndarray, n_rows: int, rule: str) -> bool:
    """Whether numbers pass the filter, and differ by more than rounding."""
    if is_uninformative(values, n_rows, rule):
        return False
    low = values.min()
    high = values.max()
    return high - low > ROUNDING_NOISE * max(-low, high)


def _learn_numbers(numbers: dict[str, np.ndarray]) -> dict[str, Numeric]:
    """From each column's values without its blanks. Their quantiles are rounded together."""
    if not numbers:
        return {}
    found = round_quantiles_of_each(numbers.values(), SHARES)
    found = np.clip(found, found[:, :1], found[:, 1:2])
    learned = {}
    for (name, values), quantiles in zip(numbers.items(), found.tolist(), strict=True):
        low, high, first, median, last, *rug = quantiles
        is_flag = bool(((values == 0) | (values == 1)).all())
        mean = 0.0 if is_flag else float(values.mean())
        sd = 1.0 if is_flag else float(values.std(ddof=1))
        learned[name] = Numeric(
            name, is_flag, mean, sd, low, first, median, last, high, quantiles=tuple(rug)
        )
    return learned


def _learn_factor(
    cells: pd.Series,
    codes: np.ndarray,
    found: list[Any],
    rule: str,
    rare_share: float | None,
    wanted: Collection[str],
) -> Factor | None:
    """From a column and what `_factorized` makes of it. A category keeps its levels' order."""
    name = str(cells.name)
    is_category = isinstance(cells.dtype, pd.CategoricalDtype)
    spellings = list(map(level_name, found))
    levels = list(dict.fromkeys(spellings)) if is_category else sorted(set(spellings))
    levels += sorted(set(wanted) - set(levels))
    position = {level: at for at, level in enumerate(levels)}
    codes = np.array([position[spelling] for spelling in spellings], int)[codes[codes >= 0]]
    counts = np.bincount(codes, minlength=len(levels))
    if not is_category:
        _refuse_numbers_as_text(name, levels, counts)
    if is_uninformative(codes, len(cells), rule):
        return None
    if rare_share is None:
        kept = counts >= enough_rows(len(cells))
        most = max(min(MAX_LEVEL_CELLS // len(cells), MAX_LEVELS), round(1 / COMMON_SHARE))
        kept[np.argsort(-counts, kind="stable")[most:]] = False
    else:
        kept = (counts > 0) & (counts / len(codes) >= rare_share)
        kept[counts.argmax()] = True
    kept[[position[level] for level in wanted]] = True
    if not kept.any():
        return None
    others = int(counts[~kept].sum())
    typical = int(np.append(counts[kept], others).argmax())
    ordered = is_category and bool(cells.cat.ordered)
    return Factor(name, tuple(compress(levels, kept)), others > 0, typical, ordered=ordered)
