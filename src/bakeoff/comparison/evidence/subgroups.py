"""The groups of rows that a column forms, for scoring a model in each."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from bakeoff.reading.limits import FEWEST_IN_SUBGROUP
from bakeoff.srl.explain.effects import MISSING
from bakeoff.srl.terms.rounding import QUARTILES, round_quantiles

MOST_GROUPS = 20
MOST_VALUES = 6  # a number with more is cut into quarters
OTHER = "(all other)"


def cuts_of(column: pd.Series) -> list[float]:
    """Round quartiles, which are no one's own value; none for labels or a number of few values."""
    if column.dtype.kind != "f" or column.nunique() <= MOST_VALUES:
        return []
    values = column.dropna().to_numpy()
    top = values.max()
    cuts = sorted({cut for cut in round_quantiles(values, QUARTILES) if cut < top})
    if cuts:
        return cuts
    # Most rows have the top value, so set the others apart from them.
    median, highest = round_quantiles(values[values < top], np.array([0.5, 1]))
    return [highest if highest < top else median]


def subgroups(column: pd.Series, cuts: list[float], are_days: bool) -> dict[str, np.ndarray]:
    """For each group's name, which rows it has. Every row is in one."""

    def shown(value: float) -> str:
        return str(np.datetime64(int(value), "D")) if are_days else f"{value:,.12g}"

    if cuts:
        between = [f"over {shown(low)}, up to {shown(high)}" for low, high in pairwise(cuts)]
        names = [f"up to {shown(cuts[0])}", *between, f"over {shown(cuts[-1])}"]
        codes = np.searchsorted(cuts, column)
        groups = {name: (codes == code) & column.notna() for code, name in enumerate(names)}
    else:
        counts = column.value_counts().head(MOST_GROUPS)
        common = counts.index[counts >= FEWEST_IN_SUBGROUP]
        if column.dtype.kind == "f":
            groups = {shown(value): column == value for value in sorted(common)}
        else:
            groups = {label: column == label for label in sorted(common, key=_natural_order)}
        groups[OTHER] = groups.get(OTHER, False) | (column.notna() & ~column.isin(common))
    groups[MISSING] = groups.get(MISSING, False) | column.isna()
    return {name: rows.to_numpy() for name, rows in groups.items() if rows.any()}


def _natural_order(label: str) -> str:
    """A key by which ward 9 comes before ward 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.casefold())
