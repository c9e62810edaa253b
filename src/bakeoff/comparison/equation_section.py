"""The section of a comparison's page that gives the equation exactly, as code and term by term."""

from collections.abc import Sequence
from math import floor, log10

import numpy as np
import pandas as pd

from bakeoff.comparison.effects import as_change, as_ratio, ratio_name
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.spread import COVERAGE
from bakeoff.render import text
from bakeoff.render.page import Code, Item, Section
from bakeoff.render.tables import Column, Table
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.printing import equation_table, equation_text
from bakeoff.srl.inference import intervals
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.pieces.numbers import Power
from bakeoff.srl.terms.term import Term


def equation_section(
    stored: StoredModel, in_parts: Sequence[Equation], predictors: pd.DataFrame
) -> Section:
    """`in_parts` are the equations that the same search found in parts of the rows, if any."""
    terms = term_table(stored.equation, in_parts, stored.encoded(predictors), ratio_name(stored))
    items: list[Item] = [
        "This code computes the model's prediction. It keeps values within range, and says how "
        "blanks are filled. To use the model, give this report's folder to “bakeoff predict”, "
        "“bakeoff validate” or “bakeoff export”. The folder also has the equation as LaTeX, in "
        "equation.tex, and these figures and tables as files.",
        Code(equation_text(stored.equation, digits=6)),
        *_use_in_words(stored),
        Section("The terms, one by one", [terms], folded=True),
    ]
    return Section("The equation", items, id="equation")


def _use_in_words(stored: StoredModel) -> list[str]:
    """What a reader needs besides the equation, to get what `predict` gives."""
    rule = stored.schema.outcome
    if stored.equation.baseline is not None and rule.horizon is not None:
        hazard = stored.equation.baseline.at(rule.horizon)
        return [
            f"The risk by {rule.target} = {rule.horizon:,g} is "
            f"1 − exp(−{hazard:.6g} × exp(log_relative_hazard))."
        ]
    if spread := stored.spread:
        widths = (spread.high - spread.low) * np.array([min(spread.scales), max(spread.scales)])
        least, most = (text.significant(float(f"{width:.3g}")) for width in widths)
        width = f"about {least} to {most} wide, as the prediction varies"
        if least == most:
            width = f"{most} wide"
        return [f"A row's {COVERAGE:.0%} prediction interval is {width}."]
    return []


def term_table(
    equation: Equation, in_parts: Sequence[Equation], table: Encoded, ratio: str
) -> Table:
    """`ratio` is what the exponential of a coefficient is called, if it has a name."""
    printed = equation_table(equation, digits=4).iloc[1:]
    shapes = [{_shape(term) for term in each.terms} for each in in_parts]
    terms = equation.terms
    rows = intervals.of_terms(equation).assign(
        # A lookup table spans lines, and stands whole in the equation.
        term=[t.name if "\n" in s else s for t, s in zip(terms, printed.iloc[:, 0], strict=True)],
        per=[_step(term, table) for term in terms],
        rows=equation.rows,
        fits=[sum(_shape(term) in each for each in shapes) for term in terms],
    )

    def chosen(row: dict) -> str:
        return "forced" if row["forced"] else f"{row['fits']} of {len(in_parts)}"

    header = "Largest gap between classes" if equation.link.has_scores else "Coefficient"
    columns = [Column("Term", "term"), Column(header, as_change)]
    notes = ["In brackets, 95% intervals. Rows: how many the term rests on."]
    if ratio and not equation.link.has_scores:
        columns.append(Column(ratio, lambda row: as_ratio(row, row["per"])))
        columns.append(Column("Per", "per", text.significant))
        notes.append("A square or a product has no ratio of its own.")
    columns.append(Column("Rows", "rows", "{:,.0f}".format))
    if in_parts:
        columns.append(Column("Fits that use it", chosen))
        notes.append("A fit counts whatever its knot. One curve can be made of different terms.")
    return Table("", rows, columns, [" ".join(notes)], "terms", data=rows)


def _step(term: Term, table: Encoded) -> float:
    """A round amount of the term; no fraction, if it moves in whole numbers."""
    [piece, *others] = term.pieces
    if others or (isinstance(piece, Power) and piece.degree > 1):
        return np.nan
    values = term.values(table) * term.unit
    step = 10.0 ** floor(log10(values.std() or 1))
    gaps = values - values.min()
    return max(step, 1.0) if np.allclose(gaps, gaps.round()) else step


def _shape(term: Term) -> frozenset[object]:
    """A term without its centres and knots, which differ from one training part to the next."""
    return frozenset(piece.shape for piece in term.pieces)
