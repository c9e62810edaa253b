"""A fitted model's terms as tables: what each rests on, and how much it matters."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bakeoff.srl.equation import Equation, group_name
from bakeoff.srl.explain import shapes
from bakeoff.srl.inference import intervals
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.pieces.numbers import Blank


@dataclass(frozen=True)
class Tuning:
    """The setting that cross-validation chose, such as lambda or a number of terms."""

    name: str
    values: tuple[int | float, ...]  # from the simplest model to the richest
    index: int  # of the chosen one


def measured(
    equation: Equation, table: Encoded, present: Mapping[str, np.ndarray], weights: np.ndarray
) -> Equation:
    """The equation with its terms' `rows` and `importance` in a table.

    A row supports a term if the term is not 0 there, and reads only cells that are `present`. With
    several classes, the importance is the largest of theirs.
    """
    shares = weights / weights.sum()
    rows = np.zeros(len(equation.terms), int)
    importance = np.zeros(len(equation.terms))
    for members in equation.members().values():
        total = np.zeros((*np.shape(equation.intercept), len(shares)))
        for j in members:
            pieces = equation.terms[j].pieces
            values = equation.terms[j].values(table)
            total += np.multiply.outer(equation.coefs[j], values)
            supports = (values != 0) | (len(pieces) == 1 and pieces[0].is_centred)
            for piece in pieces:
                for column in () if isinstance(piece, Blank) else piece.columns:
                    supports &= present[column]
            rows[j] = np.count_nonzero(supports)
        total -= (total @ shares)[..., None]
        importance[members] = np.sqrt((total**2 @ shares).max())
    return replace(equation, rows=rows, importance=importance)


@dataclass(frozen=True, repr=False)
class Summary:
    """What an estimator's `summary()` returns. Printing it shows all of these.

    Attributes
    ----------
    heading : str
        The model's size, the setting that was chosen, and its cross-validated scores.
    terms : DataFrame
        `term`, `kind`, `coefficient`, `z`, `local_fdr`, `predictor` and `rows`. The coefficient is
        that of the standardised term. `estimate` is in the units of the printed equation, and so is
        its 95% confidence interval from `low` to `high`. `forced` marks the terms that no search
        chose. With more than two classes, these are of the widest contrast between two of them.
    effects : DataFrame
        Each `predictor` and its `shape`, with the change in the linear predictor from `start` to
        `end` (`estimate`, `low`, `high`), whose exponential is an odds, rate or hazard ratio. A
        curve has a row for each rise and fall, and a factor for each level but its commonest.
    cautions : DataFrame
        Each reversal, cliff and cap: its `kind`, `predictor` and `where` it is, the training `rows`
        and `events` there, and the `edit` of terms.txt that removes it.
    counts : DataFrame
        For each `kind` of term, how many were `selected`, and how many were `candidates`.
    fitted_numbers : int
        The count of coefficients, knots and tables' entries, without the intercept.
    """

    heading: str
    terms: pd.DataFrame
    counts: pd.DataFrame
    fitted_numbers: int
    equation: Equation

    @classmethod
    def of(
        cls,
        equation: Equation,
        z: np.ndarray,
        local_fdr: np.ndarray,
        candidates: Mapping[str, int],
        tuning: str,
    ) -> Self:
        """`z` and `local_fdr` are in the equation's order, and `tuning` ends the heading."""
        coefs = equation.coefs
        if equation.link.has_scores:  # the most that it moves one class's log odds against another
            coefs = np.ptp(coefs, axis=1)
        groups = equation.members().items()
        terms = pd.DataFrame(
            {
                "term": [term.name for term in equation.terms],
                "kind": [term.kind for term in equation.terms],
                "coefficient": coefs,
                "z": z,
                "local_fdr": local_fdr,
                "predictor": [group_name(columns) for columns, members in groups for _ in members],
                "rows": np.nan if equation.rows is None else equation.rows,
            }
        )
        terms = terms.join(intervals.of_terms(equation))
        selected = Counter(term.kind for term in equation.terms)
        kinds = sorted(candidates, key=lambda kind: kind != "main")
        counts = pd.DataFrame(
            [(kind, selected[kind], candidates[kind]) for kind in kinds],
            columns=["kind", "selected", "candidates"],
        )
        numbers = equation.fitted_numbers
        heading = (
            f"{len(terms)} of {sum(candidates.values())} terms "
            f"({numbers} fitted {'number' if numbers == 1 else 'numbers'}) {tuning}"
        )
        return cls(heading, terms, counts, numbers, equation)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Each predictor's shape, and its effects with their intervals."""
        found = shapes.shapes(self.equation).items()
        tables = {key: shapes.effects(self.equation, key[0]) for key in found}
        if not tables:
            return pd.DataFrame(
                columns=["predictor", "shape", "start", "end", "estimate", "low", "high"]
            )
        table = pd.concat(tables, names=["predictor", "shape"]).droplevel(-1)
        return table.reset_index()

    @cached_property
    def cautions(self) -> pd.DataFrame:
        """The equation's reversals, cliffs and caps."""
        return shapes.cautions(self.equation)

    def __repr__(self) -> str:
        first = ["predictor", "term", "kind", "estimate", "low", "high"]
        terms = self.terms[[*first, "z", "local_fdr", "rows"]]
        terms = terms.assign(predictor=terms["predictor"].drop_duplicates())
        terms["forced"] = self.terms["forced"].map({True: "forced"})
        words = pd.DataFrame(shapes.shapes(self.equation).items(), columns=["predictor", "shape"])
        cautions = self.cautions.drop(columns=["start", "end"])
        texts = [_text(table) for table in (self.counts, terms, words, cautions) if len(table)]
        note = "The estimates, and their 95% confidence intervals, are in the equation's units."
        if intervals.uncertainty_of(self.equation) is None:
            note = intervals.NO_INTERVALS
        parts = [self.heading, *texts, note, shapes.too_few_events(self.equation)]
        return "\n\n".join(filter(None, parts))


def _text(table: pd.DataFrame) -> str:
    table = table.dropna(axis="columns", how="all")
    return table.to_string(index=False, float_format="{:.3g}".format, na_rep="")
