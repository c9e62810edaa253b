"""From the labels of an outcome to its codes."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from bakeoff.errors import Refused
from bakeoff.options import Options
from bakeoff.reading import limits
from bakeoff.reading.columns.labels import as_factor, read_labels, spelled
from bakeoff.reading.columns.numbers import Reading, is_number, read_numbers
from bakeoff.reading.lexicon import BLANK, MAYBE_MEANT, NOTHING, is_missing, label_key
from bakeoff.reading.matching import quoted_list

ANY_OTHER = "any other"  # the name of a class whose labels are too many or too rare to list
ValueLabels = Mapping[str, object]  # the code of each label, in a file of Stata, SPSS or SAS


class Coding(Options):
    """The code of each label. A label that very few rows have is never stored."""

    codes: dict[str, int]
    rare: dict[str, int] = Field(default={}, exclude=True)
    other: int | None = None  # the code that the rare labels share
    value_labels: dict[str, str] = {}  # the label that a number stood for in the file

    @classmethod
    def learn(
        cls, codes: Mapping[str, int], counts: pd.Series, numbers: ValueLabels, named: Sequence[str]
    ) -> Self:
        """`counts` has the rows of each label. Reports show the `named` ones in any case."""
        is_rare = (counts < limits.FEWEST_TO_NAME) & ~counts.index.isin(named)
        rare = {label: code for label, code in codes.items() if is_rare[label]}
        common = {label: code for label, code in codes.items() if label not in rare}
        shared = set(rare.values())
        return cls(
            codes=common,
            rare=rare,
            other=shared.pop() if len(shared) == 1 else None,
            value_labels={label_key(numbers[label]): label for label in common if label in numbers},
        )

    def apply(self, cells: pd.Series, decimal: str) -> pd.Series:
        """Give each cell's code, or NaN. Refuse a label whose meaning is not known."""
        codes = self.codes | self.rare
        known = [label for label in codes if label != BLANK]
        if all(map(is_number, known)):
            cells = as_labels(read_numbers(cells, decimal))
        labels = read_labels(cells, known, self.value_labels)
        shares = labels.value_counts(sort=False) / len(labels)
        found = {
            label: codes[label] if label in codes else self._unlisted(label, share)
            for label, share in shares.items()
        }
        strange = [label for label, code in found.items() if code is None]
        if strange:
            raise Refused(
                f"Column {cells.name!r} has {quoted_list(strange, 5)}, where training had "
                f"{quoted_list(self.codes)}. Write the labels as they were, or pass those that "
                "mean missing to --na-values."
            )
        by_row = np.array([*found.values(), np.nan], float)[labels.cat.codes]
        return pd.Series(by_row, cells.index, name=cells.name)

    def _unlisted(self, label: str, share: float) -> float | None:
        """Give the code of a label that is not stored: NaN if it is missing, None if unknown."""
        if self.other is not None and label_key(label) in MAYBE_MEANT:
            return self.other
        return np.nan if is_missing(label) else self.other


def as_labels(reading: Reading) -> pd.Series:
    """Read a column as a factor. Numbers become labels in one spelling, and in rising order."""
    if not reading.is_numeric or len(words_for_nothing(reading)):
        return as_factor(reading.cells)
    texts = {value: f"{value:.15g}" for value in np.unique(reading.values.dropna())}
    levels = pd.CategoricalDtype(list(dict.fromkeys(texts.values())))
    return reading.values.map(texts).astype(levels)


def words_for_nothing(reading: Reading) -> pd.Series:
    """Pick the cells such as `None`, which in an outcome are a class or 0 rather than missing."""
    words = reading.cells[reading.values.isna()].dropna()
    return words[words.isin([word for word in words.unique() if label_key(word) in NOTHING])]


def named_label(typed: str, labels: Sequence[str], value_labels: ValueLabels) -> str | None:
    """Find the label that a user means, as `TRUE` by 1, or a value label by its number."""
    by_number = {label_key(number): label for label, number in value_labels.items()}
    (label,) = spelled([typed], labels, by_number)
    return label if label in labels else None
