"""The parts of a page on what to question before relying on an equation."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bakeoff.comparison.evidence.hazards import HazardTest
from bakeoff.comparison.model import StoredModel
from bakeoff.reading.schema import Schema
from bakeoff.render import text
from bakeoff.render.page import Item, Section
from bakeoff.render.tables import Column, Table
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain import shapes

MOST_ROWS = 2_000  # to predict with every fit
ALPHA = 0.05


def stability_section(
    stored: StoredModel, in_parts: Sequence[Equation], predictors: pd.DataFrame, is_given: bool
) -> Section:
    """`in_parts` were fitted like the stored equation, each to a part of the rows."""
    refitted = "Your terms were refitted" if is_given else "The search was run again"
    words = (
        f"{refitted} {len(in_parts)} times, each time without some of the rows. "
        f"{movement_in_words(stored, in_parts, predictors)} These fits share most of their rows, "
        "so a new sample would change more."
    )
    if is_given:
        return Section("Stability", [words])
    return Section("Stability", [words, predictor_table(stored.equation, in_parts)])


def movement_in_words(
    stored: StoredModel, in_parts: Sequence[Equation], predictors: pd.DataFrame
) -> str:
    """Say how far a row's prediction in those fits lies from the stored equation's."""
    rows = predictors.sample(min(len(predictors), MOST_ROWS), random_state=0)
    horizon = stored.schema.outcome.horizon

    def predicted(equation: Equation) -> np.ndarray:
        means = np.atleast_2d(equation.predict(rows))
        if equation.baseline and horizon:
            return -np.expm1(-equation.baseline.at(horizon) * means)
        return means

    own = predicted(stored.equation)
    others = [each for each in map(predicted, in_parts) if each.shape == own.shape]
    if not others:  # each part lacked a class
        return ""
    by_row = np.abs(others - own).max(axis=1).mean(axis=0)
    is_share = bool(stored.equation.classes or horizon)
    sizes = np.quantile(by_row, [0.5, 0.95]) * (100 if is_share else 1)
    usual, large = (text.number(size, text.decimals(size, 2)) for size in sizes)
    unit = " percentage points" if is_share else ""
    return (
        f"A typical row's prediction then moves by {usual}{unit} on average, and that of one row "
        f"in twenty by over {large}."
    )


def predictor_table(equation: Equation, in_parts: Sequence[Equation]) -> Table:
    """How many fits use each predictor, and each that the equation lacks but most fits have."""
    uses = Counter(name for each in in_parts for name in each.columns)
    forced = {name for term in equation.forced for name in term.columns}
    lacking = [name for name in uses if name not in equation.columns]
    names = [*equation.columns, *(name for name in lacking if 2 * uses[name] > len(in_parts))]
    by_count: dict[str, list[str]] = {}
    for name in sorted(names, key=lambda name: (name not in forced, -uses[name])):
        count = "forced" if name in forced else f"{uses[name]} of {len(in_parts)}"
        label = name if name in equation.columns else f"[{name}]"
        by_count.setdefault(count, []).append(label)
    columns = [Column("Fits that use it", 0), Column("Predictor", 1, ", ".join, text=True)]
    note = (
        "A predictor that few fits use may be there by chance, or may stand in for a similar one. "
        "Its terms can change from fit to fit while its curve stays much the same."
    )
    if len(names) > len(equation.columns):
        note += " Those in square brackets are not in the model."
    return Table("", list(by_count.items()), columns, [note], "stability")


def caution_items(equation: Equation, schema: Schema) -> list[Item]:
    """Every reversal, cliff and cap, with the edit that removes it."""
    if equation.uncertainty is None:  # an earlier release did not look for them
        return []
    cautions = shapes.cautions(equation).sort_values("kind", ascending=False, kind="stable")
    title = "Reversals, cliffs and caps"
    if cautions.empty:
        return [Section(title, ["No curve of this model turns back, jumps or is capped."])]

    def where(row: dict) -> str:
        is_day = row["predictor"] in schema.columns and schema.is_date(row["predictor"])
        ends = {"above": row["start"], "below": row["end"]}
        known = {side: end for side, end in ends.items() if not np.isnan(end)}
        return " and ".join(f"{s} {text.significant(e, is_day=is_day)}" for s, e in known.items())

    columns = [
        Column("Predictor", "predictor"),
        Column("Kind", "kind", text=True),
        Column("Where", where, text=True),
        Column("Rows", "rows", "{:,}".format),
    ]
    if cautions["events"].notna().any():
        columns.append(Column("Events", "events", "{:,.0f}".format))
    columns.append(Column("The edit that removes it", "edit", _in_quotes, text=True))
    items: list[Item] = [
        "At a reversal, a curve runs against its main direction. At a cliff, the prediction jumps. "
        "Beyond a cap, the predictor makes no further difference. If one rests on few rows, or "
        "you cannot explain it, edit terms.txt and pass it to “bakeoff compare --terms”, which "
        "shows what the edit costs.",
        Table("", cautions, columns, name="cautions", data=cautions),
    ]
    return [Section(title, items)]


def _in_quotes(edit: str) -> str:
    return re.sub("`(.*?)`", r"“\1”", edit)


def hazard_items(tests: Sequence[HazardTest]) -> list[Item]:
    """The check of proportional hazards, if the model assumes them."""
    if not tests:
        return []
    *by_predictor, overall = tests
    changing = [test for test in by_predictor if test.p < ALPHA / len(by_predictor)]
    words = "The model assumes that each hazard ratio stays the same over time. "
    if changing or overall.p < ALPHA:
        words += "These rows speak against that. "
        for fades, verb in ((True, "fades"), (False, "grows")):
            names = [str(test.predictor) for test in changing if test.fades == fades]
            if names:
                words += f"With time, the effect of {text.listing(names, 8)} {verb}. "
        words += (
            "Read the ratios as averages over the follow-up, and trust the risks only at a horizon "
            "where the calibration curve bears them out."
        )
    else:
        words += "These rows do not speak against that."
    columns = [
        Column("Predictor", lambda test: test.predictor or "All together"),
        Column("χ²", lambda test: test.chi_squared, text.number),
        Column("df", lambda test: test.df),
        Column("p", lambda test: test.p, text.p_value),
    ]
    note = (
        "Grambsch and Therneau's test, as in R's cox.zph, of the terms refitted to these rows. A "
        "product counts for each of its predictors. The text names those whose p is under "
        f"{ALPHA} after Bonferroni's correction."
    )
    return [Section("Proportional hazards", [words, Table("", tests, columns, [note])])]
