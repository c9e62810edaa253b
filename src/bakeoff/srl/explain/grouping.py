"""A model's terms by predictor, or by product of predictors, and what each group contributes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bakeoff.srl.terms.pieces import Blank, Power, Term

if TYPE_CHECKING:
    from bakeoff.srl.base import TermModel

INTERCEPT = "(intercept)"
Groups = dict[tuple[str, ...], list[int]]  # some columns, and the positions of their selected terms


def group_name(columns: tuple[str, ...]) -> str:
    return " × ".join(columns)


def _groups(model: "TermModel") -> Groups:
    position = {name: at for at, name in enumerate(model.column_names_)}
    groups: Groups = {}
    for j in np.flatnonzero(model.coef_).tolist():
        columns = sorted(model.terms_[j].columns, key=position.__getitem__)
        groups.setdefault(tuple(columns), []).append(j)
    return groups


def ranked_groups(model: "TermModel") -> Groups:
    """The most important first. A model saved in format 1 has only its z to go by."""
    size = model.importance_ if hasattr(model, "importance_") else np.abs(model.z_)
    return dict(sorted(_groups(model).items(), key=lambda group: -size[group[1]].max()))


def _is_centred_line(term: Term) -> bool:
    """Where such a term is 0 is an accident of its centre."""
    match term.pieces:
        case [Power(mean=mean, degree=1)]:
            return mean != 0
    return False


def measure(model: "TermModel", frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each selected term, the rows that support it and the sd of its group's contribution.

    A row supports a term if the term is not 0 there, and reads no filled cell.
    """
    used = model._selected().columns
    table = model.encoder_.only(used).encode(frame)
    present = {name: pd.notna(frame[name].array) for name in used}
    rows, importance = np.zeros(len(model.terms_), int), np.zeros(len(model.terms_))
    for members in _groups(model).values():
        total = np.zeros(len(frame))
        for j in members:
            term = model.terms_[j]
            values = term.values(table)
            total += model.coef_[j] * values
            read = [present[p.column] for p in term.pieces if not isinstance(p, Blank)]
            rows[j] = np.all([(values != 0) | _is_centred_line(term), *read], axis=0).sum()
        importance[members] = total.std()
    return rows, importance


def contributions(model: "TermModel", frame: pd.DataFrame) -> pd.DataFrame:
    table, groups = model.encoder_.encode(frame), ranked_groups(model)
    parts = [
        sum(model.coef_[j] * model.terms_[j].values(table) for j in members)
        for members in groups.values()
    ]
    values = np.column_stack([np.full(len(frame), model.intercept_), *parts])
    return pd.DataFrame(values, frame.index, [INTERCEPT, *map(group_name, groups)])
