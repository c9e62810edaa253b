"""Deciding whether a column of the training rows holds numbers, labels or dates."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bakeoff.reading import limits
from bakeoff.reading.columns import dates
from bakeoff.reading.columns.labels import as_factor
from bakeoff.reading.columns.numbers import Reading, is_number, lists_options
from bakeoff.reading.lexicon import BLANK, label_text
from bakeoff.reading.objections import Objection, flag

BOUND = re.compile(r"[<>≤≥~]=? ?(.+)")
CODE = re.compile(r"[A-Z]+[-./]?\d.*")
ZERO_PADDED = r"'?0\d[\d.,]*"


@dataclass(frozen=True)
class Column:
    """A column of the training rows, with its type."""

    values: pd.Series  # floats, or a factor
    unit: str = ""
    is_date: bool = False
    date_form: dates.Form | None = None  # if the dates were read as days, and not left as labels
    doubt: Objection | None = None  # why it cannot be a predictor as it stands

    @property
    def name(self) -> str:
        return str(self.values.name)

    @cached_property
    def is_factor(self) -> bool:
        return isinstance(self.values.dtype, pd.CategoricalDtype)

    @cached_property
    def _coded(self) -> tuple[np.ndarray, np.ndarray]:
        if self.is_factor:
            return self.values.cat.codes.to_numpy(int), self.values.cat.categories.to_numpy()
        return pd.factorize(self.values.to_numpy(), sort=True)

    @property
    def codes(self) -> np.ndarray:
        """Each row's position in `distinct`, or -1 where it is missing."""
        return self._coded[0]

    @property
    def distinct(self) -> np.ndarray:
        """The levels, or the different numbers in rising order."""
        return self._coded[1]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.distinct) + 1)[1:]

    @property
    def missing(self) -> int:
        return int(len(self.codes) - self.counts.sum())

    @property
    def ranks(self) -> np.ndarray:
        """Each row's mid-rank, or NaN where it is missing."""
        return np.append(self.counts.cumsum() - self.counts / 2, np.nan)[self.codes]

    @cached_property
    def is_whole(self) -> bool:
        return not self.is_factor and bool((self.distinct % 1 == 0).all())

    @cached_property
    def is_constant(self) -> bool:
        """Whether it has one value, or numbers that differ only by rounding errors."""
        if self.is_factor or len(self.distinct) < 2:
            return len(self.distinct) < 2
        size = np.abs(self.distinct).max()
        if size < 1e-100:  # its square would be zero
            return True
        if size < 1e-12:  # what is left of a difference is a multiple of a power of two
            steps = self.distinct * 2.0**58
            return bool(np.allclose(steps, steps.round(), rtol=1e-9, atol=0))
        return bool(np.ptp(self.distinct) <= 1e-14 * size)


def type_column(reading: Reading, kept: bool, categorical: bool = False) -> Column:
    """Give a column its type. `kept` and `categorical` say that these options name it."""
    cells = reading.cells
    if categorical:
        column = Column(as_factor(cells, merge_case=not kept))
    elif _may_be_dates(reading) and dates.holds_dates(cells):
        return _as_days(cells) if kept else Column(as_factor(cells), is_date=True)
    elif cells.dtype == "category":
        column = Column(as_factor(cells))
    elif not kept and _lists_options(cells, reading):
        column = Column(as_factor(cells), doubt=_options_or_decimals(cells))
    elif reading.unread.empty:
        column = Column(reading.values, reading.unit)
        if not kept and len(column.distinct) > 2:
            column = _doubting_zeros(column, cells)
    elif is_spoilt(reading):
        return Column(reading.values, doubt=_stray_objection(reading))
    else:
        column = Column(as_factor(cells))
        # Where only the case tells labels apart, as in the genotypes AA, Aa and aa, it is meant.
        if len(column.distinct) == 1 and cells.notna().all():
            column = Column(as_factor(cells, merge_case=False))
    is_ticked = len(column.distinct) == 1
    if column.missing and (is_ticked or (column.is_factor and BLANK in column.distinct)):
        labels = column.values if column.is_factor else as_factor(cells)
        labels = labels.astype(object).mask(column.codes < 0, BLANK)
        return Column(as_factor(labels, merge_case=False))
    return column


def read_time(reading: Reading) -> Column:
    """Read the column of --time. Dates come first: as a number, 31012024 is out of order."""
    cells = reading.cells
    try:
        days, form = dates.read_dates(cells)
        column = Column(days, dates.UNIT, is_date=True, date_form=form)
    except (dates.NoDates, dates.AmbiguousDates) as error:
        column = Column(reading.values, reading.unit)
        if not reading.is_numeric or _are_dates_in_digits(cells, error):
            return replace(column, doubt=Objection(f"--time: {error}. Write dates as 2024-01-31."))
    if len(column.distinct) <= limits.PARTS:
        text = (
            f"--time: {cells.name!r} has {len(column.distinct)} different times; at least "
            f"{limits.PARTS + 1} are needed, one to start from and one for each test part."
        )
        return replace(column, doubt=Objection(text))
    return column


def _are_dates_in_digits(cells: pd.Series, error: ValueError) -> bool:
    """Say whether numbers that give no calendar order are dates all the same, as 05.02 is."""
    text = pd.Series([label_text(cell) for cell in cells.unique()[:2000].tolist()])
    if text.str.fullmatch(r"0[1-9]\.\d\d").any():
        return True
    if text.str.fullmatch(r"[0-3]?\d[0-3]\d(19|20)\d\d(\d{4}|\d{6})?").mean() > 0.9:
        return True
    if len(text) > 20 and text.str.fullmatch(r"([1-9]|[12]\d|3[01])\.([1-9]|1[0-2])").all():
        return True
    is_run = text.str.fullmatch(r"\d{5,}").all() or text.str.fullmatch(r"0\d{3}").any()
    return isinstance(error, dates.AmbiguousDates) and is_run


def _may_be_dates(reading: Reading) -> bool:
    return not reading.unread.empty or 1e7 < reading.values.min() < 3e7  # as 20240131 is


def _as_days(cells: pd.Series) -> Column:
    try:
        days, form = dates.read_dates(cells)
    except (dates.NoDates, dates.AmbiguousDates) as error:
        name = str(cells.name)
        text = f"--keep: {error}. Write them as 2024-01-31, or pass {flag('drop', name)}."
        return Column(as_factor(cells), doubt=Objection(text, {"drop": [name]}))
    return Column(days, dates.UNIT, is_date=True, date_form=form)


def _lists_options(cells: pd.Series, reading: Reading) -> bool:
    if cells.dtype.kind in "iuf" or (reading.values >= 100).any():
        return False
    text = cells.dropna().astype("str")
    return bool(text.str.contains(",", regex=False).any()) and lists_options(text.unique().tolist())


def _options_or_decimals(cells: pd.Series) -> Objection:
    name = str(cells.name)
    example = next(cell for cell in cells.dropna() if "," in str(cell))
    return Objection(
        f"Column {name!r} has cells such as {example!r}, which seem to list ticked options. Pass "
        f"{flag('categorical', name)} to read them as labels, or {flag('keep', name)} with "
        "--decimal ',' if they are numbers.",
        {"categorical": [name]},
    )


def _doubting_zeros(column: Column, cells: pd.Series) -> Column:
    text = cells.astype("str") if cells.dtype == object else cells
    if text.dtype != "str":
        return column
    text = text[text < "1"]  # quicker than the pattern alone
    padded = text.str.fullmatch(ZERO_PADDED)
    if not padded.any():
        return column
    name = column.name
    objection = Objection(
        f"Column {name!r} has numbers with leading zeros, such as {text[padded].iloc[0]}, as codes "
        f"have. Pass {flag('categorical', name)} to read them as labels, or {flag('keep', name)} "
        "if they are quantities.",
        {"categorical" if len(column.distinct) <= len(cells) / 2 else "drop": [name]},
    )
    return replace(column, doubt=objection)


def is_spoilt(reading: Reading) -> bool:
    """Say whether these are numbers with stray text, unlike the labels 0, 1, 2 and 3+."""
    numbers = reading.values.count()
    stray = len(reading.unread)
    if not stray:
        return False
    different = reading.values.nunique()
    is_measured = different >= 3 and bool((reading.values % 0.5 > 0).any())  # and so no scale
    texts = [str(cell) for cell in reading.unread.unique()[:200].tolist()]
    if len(texts) >= 5 and all(CODE.fullmatch(text) for text in texts):
        return False  # 250.0 and 486 beside V58.1 and E880
    if all(bound and is_number(bound[1]) for bound in map(BOUND.fullmatch, texts)):
        return different + len(texts) > 7 or stray < 0.02 * numbers or is_measured
    if all(re.fullmatch(r"-?[\d.,]+", text) and is_number(text) for text in texts):
        return True  # with the other decimal mark
    if different > 10 or (is_measured and different >= 5):
        kinds = {re.sub(r"[\d.,]+", "0", text) for text in texts}  # 300 g and 5 g are of one kind
        return numbers >= stray or len(kinds) <= 3
    in_words = different >= 5 and not any(text[0].isdigit() for text in texts)
    return stray < (0.15 if in_words else 0.02) * numbers


def _stray_objection(reading: Reading) -> Objection:
    are_few = len(reading.unread) < 0.2 * len(reading.cells)
    return Objection(
        f"{reading.stray_text()} --categorical reads the column as labels, and --drop leaves it "
        "out.",
        (are_few and reading.strays_as_missing()) or {"drop": [reading.name]},
    )
