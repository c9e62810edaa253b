"""A model's terms by predictor, or by product of predictors, and what each group contributes."""

from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bakeoff.srl.bare import BareModel
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.pieces import Blank
from bakeoff.srl.terms.sums import TermSum, nonzero_terms

if TYPE_CHECKING:
    from bakeoff.srl.sample import Sample

INTERCEPT = "(intercept)"
Groups = dict[tuple[str, ...], list[int]]  # some columns, and the positions of their selected terms


def group_name(columns: tuple[str, ...]) -> str:
    return " × ".join(columns)


def _groups(model: BareModel) -> Groups:
    position = {name: at for at, name in enumerate(model.column_names_)}
    groups: Groups = {}
    for j in nonzero_terms(model.coef_).tolist():
        columns = sorted(model.terms_[j].columns, key=position.__getitem__)
        groups.setdefault(tuple(columns), []).append(j)
    return groups


def ranked_groups(model: BareModel) -> Groups:
    """The most important first. A model saved in format 1 has only its z to go by."""
    size = model.importance_ if hasattr(model, "importance_") else np.abs(model.z_)
    return dict(sorted(_groups(model).items(), key=lambda group: -size[group[1]].max()))


def ranked_terms(model: BareModel) -> list[int]:
    """The positions of the selected terms, group by group."""
    return [j for members in ranked_groups(model).values() for j in members]


def measure(model: BareModel, sample: "Sample", table: Encoded) -> tuple[np.ndarray, np.ndarray]:
    """For each selected term, the rows that support it and the sd of its group's contribution.

    A row supports a term if the term is not 0 there, and reads no filled cell. It counts once,
    whatever its weight. With several classes the sd is the largest of theirs.
    """
    shares = sample.family.weights / sample.family.weights.sum()
    rows, importance = np.zeros(len(model.terms_), int), np.zeros(len(model.terms_))
    for members in _groups(model).values():
        total = np.zeros((*np.shape(model.intercept_), len(shares)))
        for j in members:
            term = model.terms_[j]
            values = term.values(table)
            total += np.multiply.outer(model.coef_[j], values)
            read = [sample.present[p.column] for p in term.pieces if not isinstance(p, Blank)]
            reached = (values != 0) | (len(term.pieces) == 1 and term.pieces[0].is_centred)
            rows[j] = np.count_nonzero(reduce(np.logical_and, read, reached & sample.is_first_copy))
        total -= (total @ shares)[..., None]
        importance[members] = np.sqrt((total**2 @ shares).max())
    return rows, importance


def contributions(model: BareModel, frame: pd.DataFrame) -> pd.DataFrame:
    table, groups = model.encoder_.encode(frame), ranked_groups(model)
    nothing = np.zeros_like(model.intercept_)
    sums = [TermSum((), (), model.intercept_)] + [
        TermSum.of([model.terms_[j] for j in members], model.coef_[members], nothing)
        for members in groups.values()
    ]
    values = np.stack([part.values(table, len(frame)) for part in sums], axis=-1)
    names = [INTERCEPT, *map(group_name, groups)]
    if values.ndim == 2:
        return pd.DataFrame(values, frame.index, names)
    by_class = pd.MultiIndex.from_product([model.classes_, names], names=["class", None])
    return pd.DataFrame(np.hstack(list(values)), frame.index, by_class)
