"""The groups of rows that a column forms, for scoring a model in each."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from bakeoff.srl.explain.effects import MISSING
from bakeoff.srl.terms.rounding import QUARTILES, round_quantiles

FEWEST_ROWS = 10  # a smaller group has no score to speak of, and may point to a person
MOST_GROUPS = 20
MOST_VALUES = 6  # a number with more is cut into quarters
OTHER = "(all other)"


def cuts_of(column: pd.Series) -> list[float]:
    """Round quartiles; none for labels, or for a number of few values."""
    if column.dtype.kind != "f" or column.nunique() <= MOST_VALUES:
        return []
    values = column.dropna().to_numpy()
    cuts = round_quantiles(values, QUARTILES)
    return sorted({cut for cut in cuts if cut < values.max()}) or [float(np.unique(values)[-2])]


def subgroups(column: pd.Series, cuts: list[float], are_days: bool) -> dict[str, np.ndarray]:
    """For each group's name, which rows it has. Every row is in one."""

    def shown(value: float) -> str:
        return str(np.datetime64(int(value), "D")) if are_days else f"{value:,.12g}"

    if cuts:
        between = (f"over {shown(low)}, up to {shown(high)}" for low, high in pairwise(cuts))
        names = [f"up to {shown(cuts[0])}", *between, f"over {shown(cuts[-1])}"]
        codes = np.where(column.isna(), -1, np.searchsorted(cuts, column))
    else:
        codes, distinct = pd.factorize(column, sort=True)
        names = [each if isinstance(each, str) else shown(each) for each in distinct.tolist()]
    counts = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    commonest = np.argsort(-counts, kind="stable")[:MOST_GROUPS]
    kept = np.sort(commonest[counts[commonest] >= (1 if cuts else FEWEST_ROWS)])
    if column.dtype.kind != "f":  # labels are coded as they first appear, which differs by file
        kept = np.array(sorted(kept, key=lambda code: _as_in_a_list(names[code])), int)
    groups = {names[code]: codes == code for code in kept}
    for name, rows in {OTHER: (codes >= 0) & ~np.isin(codes, kept), MISSING: codes < 0}.items():
        groups[name] = rows | groups.get(name, False)
    return {name: rows for name, rows in groups.items() if rows.any()}


def _as_in_a_list(label: str) -> str:
    """Ward 9 comes before ward 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.casefold())
