"""The section of a comparison's page that shows the model to take away."""

from collections.abc import Sequence
from math import floor, log10

import numpy as np

from bakeoff.comparison.effects import as_ratio, effect_gallery, effect_table, signed
from bakeoff.comparison.evidence.general import Evidence
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.spread import COVERAGE
from bakeoff.render import text
from bakeoff.render.page import Code, Item, Section
from bakeoff.render.tables import Column, Table
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.printing import equation_table, equation_text
from bakeoff.srl.terms.columns import Numeric
from bakeoff.srl.terms.pieces.numbers import Power
from bakeoff.srl.terms.term import Term


def equation_section(
    stored: StoredModel,
    name: str,
    table: Evidence,
    folds: Sequence[Equation],
    in_parts: Sequence[Equation],
) -> Section:
    """`folds` are the model's own tuning folds; `in_parts`, its like in each training part."""
    equation = stored.equation
    size = text.count(len(equation.terms), "term")
    if equation.fitted_numbers != len(equation.terms):
        size += f" ({equation.fitted_numbers:,} fitted numbers, counting any knots and tables)"
    items: list[Item] = [
        f"{name}, chosen and refitted on all {len(table.rows):,} rows, has {size}, shrunk as suits "
        "prediction. Give this report's folder to “bakeoff predict”, “bakeoff validate” or "
        "“bakeoff export”.",
        Code(equation_text(equation, digits=6)),
        *_use_in_words(stored),
        effect_gallery(equation, stored.schema, table.axis_label()),
        Section(
            "What each predictor does, in numbers",
            [effect_table(equation, stored.schema, table.ratio)],
            folded=True,
        ),
        Section(
            "The terms, and how often each was selected",
            [term_table(equation, in_parts, table.ratio)],
            folded=True,
        ),
    ]
    return Section("The equation", items, id="model")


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


def term_table(equation: Equation, in_parts: Sequence[Equation], ratio: str) -> Table:
    """`ratio` is what the exponential of a coefficient is called, if it has a name."""
    assert equation.rows is not None  # a comparison has just fitted it
    printed = equation_table(equation, digits=4).iloc[1:]
    coefficients = printed.iloc[:, 1:]
    shapes = [{_shape(term) for term in each.terms} for each in in_parts]
    rows = [
        {
            # A lookup table spans lines, and stands whole in the equation.
            "term": term.name if "\n" in written else written,
            "step": _step(term, equation),
            "rows": count,
            "selected": np.mean([_shape(term) in each for each in shapes]),
        }
        | dict(enumerate(values))
        for term, written, count, values in zip(
            equation.terms, printed.iloc[:, 0], equation.rows, coefficients.to_numpy(), strict=True
        )
    ]
    headers = list(coefficients) if len(coefficients.columns) > 1 else ["Coefficient"]
    columns = [Column("Term", "term")]
    columns += [Column(header, at, signed) for at, header in enumerate(headers)]
    if ratio:
        columns.append(Column(ratio, lambda row: row[0] * row["step"], as_ratio))
        columns.append(Column("Per", "step", text.significant))
    columns.append(Column("Rows", "rows", "{:,.0f}".format))
    columns.append(Column("Selected", "selected", "{:.0%}".format))
    note = (
        "Rows: how many rows the term rests on. Selected: the share of training parts in which "
        "this kind of model had the term, at whatever knot. The parts share most of their rows, so "
        "even a chance term is often selected; one that is seldom selected deserves little trust."
    )
    return Table("", rows, columns, [note])


def _step(term: Term, equation: Equation) -> float:
    """A round amount of the term; no fraction, if its columns hold whole numbers."""
    step = 10.0 ** floor(log10(term.unit))
    if not all(isinstance(piece, Power) and len(piece.columns) == 1 for piece in term.pieces):
        return step
    columns = [equation.columns[name] for name in term.columns]
    marks = [mark for each in columns if isinstance(each, Numeric) for mark in each.quantiles]
    return step if np.mod(marks, 1).any() else max(step, 1.0)


def _shape(term: Term) -> frozenset[object]:
    """A term without its centres and knots, which differ from one training part to the next."""
    return frozenset(piece.shape for piece in term.pieces)
