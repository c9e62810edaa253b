"""A comparison's page: the verdict, the model, and what both rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bakeoff.comparison.charts import DOTS, LETTER, chart_of, new_axes
from bakeoff.comparison.checks import caution_items, hazard_items, stability_section
from bakeoff.comparison.cross_validation import CrossValidation
from bakeoff.comparison.effect_plots import effect_gallery
from bakeoff.comparison.effects import combinations, effect_table, effects_in_words, effects_of
from bakeoff.comparison.equation_section import equation_section
from bakeoff.comparison.evidence.estimates import LEVEL, Measures
from bakeoff.comparison.evidence.performance import Performance
from bakeoff.comparison.evidence.profiles import Profile
from bakeoff.comparison.evidence.sections import calibration_in_words, performance_items
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.verdict import Edit, Verdict
from bakeoff.comparison.verdict_text import (
    correction_in_words,
    cost_in_words,
    data_in_brief,
    point_in_words,
    score_table,
    size_of,
)
from bakeoff.datasets.design import Splits
from bakeoff.reading.columns.rules import FactorRule, Rule
from bakeoff.reading.schema import Schema
from bakeoff.render import text
from bakeoff.render.figures import BLUE, GREY, PALE, Chart
from bakeoff.render.names import glossary, in_sentence, model_name
from bakeoff.render.page import Code, Item, Page, Section
from bakeoff.render.tables import Column, Table
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.shapes import too_few_events

MOST_UNFOLDED_PREDICTORS = 24
WIDE = 5.6  # inches
TERMS = "A transparent model is an equation that you can read. A black box is too large to read."
OLD_FIT = (
    "This folder's fits are of an earlier release, so the model has no intervals and no list of "
    "reversals, cliffs and caps. Compare into a new folder to get them."
)


@dataclass(frozen=True, kw_only=True)
class Findings:
    """All that a comparison's page shows."""

    verdict: Verdict
    tested: CrossValidation
    schema: Schema
    splits: Splits
    notes: list[str]  # on how the models were adapted to the table
    of_black_box: Measures  # the statistics of the best one
    by_size: list[dict[str, float]]  # for each part, SRL+'s score by its cap on terms
    numbers_by_size: dict[int, int]  # its fitted numbers on all rows
    stored: StoredModel | None
    in_parts: Sequence[Equation]  # the like of the stored equation, fitted in each part


def page(found: Findings, source: str, stamp: str) -> Page:
    """`source` names the table's file, and `stamp` the version and seed."""
    verdict = found.verdict
    stored = found.stored
    predictors = found.tested.predictors
    searched = [] if verdict.edit else found.in_parts
    brief, *alerts = data_in_brief(verdict)
    sections = [
        model_section(found, stored) if stored else None,
        edit_section(verdict, verdict.edit) if verdict.edit else None,
        checks_section(found, stored) if stored else None,
        performance_section(found, verdict.performance) if verdict.performance else None,
        comparison_section(found),
        equation_section(stored, searched, predictors) if stored else None,
        data_section(found.schema, predictors),
    ]
    if stored:
        is_assessed = stored.equation.uncertainty is not None
        alerts += filter(None, [too_few_events(stored.equation) if is_assessed else OLD_FIT])
    title = f"Predicting {verdict.target} in {source}"
    return Page(title, verdict.in_words, [TERMS, brief, *filter(None, sections)], alerts, stamp)


def model_section(found: Findings, stored: StoredModel) -> Section:
    """The model in words, as a table and as plots."""
    verdict = found.verdict
    table = found.tested.table
    effects = effects_of(stored.equation)
    words = (
        f"The model is an equation with {size_of(verdict)} (coefficients, knots and tables' "
        f"entries), fitted to all {verdict.rows_used:,} rows. "
    )
    derived = combinations(stored.equation)
    if derived:
        words += f"From the predictors it works out {text.listing(derived, 4)}. "
    forced = []
    if verdict.edit:
        words += "Its terms are the ones that you gave, and its coefficients are not shrunk. "
        if stored.equation.forced == set(stored.equation.terms):
            words += "The intervals assume that you chose them without seeing these rows."
        else:
            words += "The intervals allow for the terms that a search found in these rows."
    else:
        words += (
            f"{model_name(verdict.transparent)} searched for its terms, and shrank their "
            "coefficients to predict better. The intervals allow for both, so an estimate need not "
            "lie in the middle of its interval."
        )
        terms = [term for term in stored.equation.terms if term in stored.equation.forced]
        forced = list(dict.fromkeys(name for term in terms for name in term.columns))
    if forced:
        words += f" You forced in {text.listing(forced)}, which the search might have left out."
    items: list[Item] = [
        f"{effects_in_words(effects, table.predicted_name())} These are associations, not causes.",
        words,
        effect_table(effects, stored, forced),
        effect_gallery(stored.equation, found.schema, table.axis_label()),
    ]
    return Section("The model", items, id="model")


def edit_section(verdict: Verdict, edit: Edit) -> Section:
    searched = f"the terms that {model_name(edit.searched)} found in these rows"
    changes = [*(f"- {line}" for line in edit.removed), *(f"+ {line}" for line in edit.added)]
    items: list[Item] = [f"You gave exactly {searched}."]
    if changes:
        counts = f"removed {len(edit.removed) or 'none'} and added {len(edit.added) or 'none'}"
        items = [f"Starting from {searched}, you {counts}.", Code("\n".join(changes))]
    items += [cost_in_words(verdict, edit), correction_in_words(verdict, edit)]
    return Section("Your changes", items, id="changes")


def checks_section(found: Findings, stored: StoredModel) -> Section:
    verdict = found.verdict
    assert verdict.performance
    items = [
        stability_section(stored, found.in_parts, found.tested.predictors, bool(verdict.edit)),
        *caution_items(stored.equation, found.schema),
        *hazard_items(verdict.performance.hazards),
    ]
    return Section("What to check", items, id="checks")


def performance_section(found: Findings, performance: Performance) -> Section:
    verdict = found.verdict
    own = performance.statistics
    averaged = dict.fromkeys([verdict.kind.headline, verdict.judged_by])
    note = (
        f"{text.listing(metric.short for metric in averaged if metric.key in own)}: the mean over "
        "the test parts. All else in this section pools their predictions, and counts a row once "
        "however often it was predicted."
    )
    box = model_name(verdict.black_box)
    evidence, of_choice = found.tested.pooled()
    _, of_box = found.tested.pooled(verdict.black_box)
    exhibits = evidence.exhibits({"transparent": of_choice, box: of_box})
    columns = {"Transparent": own, box: found.of_black_box}
    items = [
        "Here the transparent model is tested on rows that it had not seen, beside the best black "
        f"box, with {LEVEL:.0%} intervals in brackets. {calibration_in_words(performance)}",
        *performance_items(evidence, performance, columns, exhibits, note),
    ]
    return Section("How well it predicts", items, id="performance")


def comparison_section(found: Findings) -> Section:
    verdict = found.verdict
    design = (
        f"{_design(verdict, found.schema, found.splits)} Every model was tuned within the training "
        "rows alone. "
    )
    if verdict.edit:
        subject = "your equation"
        design += (
            "The searched equation is, in each part, the transparent model that its training rows "
            "preferred."
        )
    else:
        subject = "the transparent choice"
        chosen = [
            f"{model_name(name)} in {model.times_chosen}"
            for name, model in verdict.models.items()
            if model.times_chosen
        ]
        design += (
            "The transparent choice is the transparent model that those rows preferred: "
            f"{text.listing(chosen)} of the {verdict.test_parts}. The verdict is about this "
            "choice, since picking by test scores would flatter it."
        )
    note = (
        f"The lead is how far {subject} is ahead, in points. {point_in_words(verdict)} In "
        f"brackets, its {verdict.interval_level:.0%} interval, rounded outward and corrected for "
        "overlapping training sets (Nadeau and Bengio, 2003). The counts of terms and of fitted "
        f"numbers are medians over the parts. {glossary(verdict.models)}"
    )
    items: list[Item] = [
        " ".join([design, *found.notes]),
        replace(score_table(verdict), notes=[note]),
    ]
    if verdict.performance:
        items.append(lead_chart(verdict))
        by_size = pd.DataFrame(found.by_size, dtype=float).mean().rename(int).sort_index()
        if len(by_size) > 1:
            items.append(size_chart(found, by_size))
    return Section("The comparison", items, id="scores")


def _design(verdict: Verdict, schema: Schema, splits: Splits) -> str:
    if schema.time:
        design = (
            f"The rows were put in order of {schema.time}, and each of {verdict.test_parts} later "
            "periods was predicted from those before it."
        )
    else:
        design = (
            f"The models were tested by {splits.parts}-fold cross-validation: each part of the "
            f"rows was predicted from the others. With {text.count(splits.repeats, 'repeat')}, "
            f"that gave {verdict.test_parts} different test parts."
        )
    if schema.group:
        design += f" No {schema.group} was on both sides of any split, tuning included."
    return design


def lead_chart(verdict: Verdict) -> Chart:
    """The transparent choice's lead over each black box, against the margin."""
    names = [model_name(name) for name in verdict.against]
    leads, lows, highs = 100 * np.array([verdict.lead_over(name) for name in verdict.against]).T
    label = f"The transparent model's lead, in points of {in_sentence(verdict.judged_by)}"
    ax = new_axes(label, width=WIDE)
    ax.axvspan(-100 * verdict.margin, 0, color=PALE)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.hlines(range(len(names)), lows, highs, BLUE)
    ax.plot(leads, range(len(names)), "o", markersize=4)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    caption = (
        f"The bars are {verdict.interval_level:.0%} intervals. The shading is your margin of "
        f"{text.margin(verdict.margin)}: the transparent model suffices if no bar reaches past its "
        "left edge."
    )
    left = 0.3 + LETTER * max(map(len, names))
    return chart_of(ax, [], caption, "The lead over each black box", 0.28 * len(names), left)


def size_chart(found: Findings, by_size: pd.Series) -> Chart:
    """Mean headline scores: for each cap on the number of terms, and for each black box."""
    verdict = found.verdict
    black_boxes = found.tested.headline.models[list(verdict.against)].mean()
    legend = ["SRL+", *map(model_name, black_boxes.index)]
    ax = new_axes("Terms, at most", verdict.kind.headline.label, WIDE)
    ax.plot(by_size.index, by_size, zorder=3, **DOTS)
    for score in black_boxes:
        ax.plot(by_size.index[[0, -1]], [score] * 2, linestyle="--", linewidth=1)
    ax.locator_params("x", integer=True)
    caption = (
        "The mean test score of SRL+'s best equation of each size, with the black boxes dashed. "
        + size_in_words(by_size, black_boxes.max(), verdict.margin, found.numbers_by_size)
    )
    return chart_of(ax, legend, caption, "How short can it be?")


def size_in_words(
    by_size: pd.Series, best_box: float, margin: float, numbers: Mapping[int, int]
) -> str:
    """Say how many terms are enough, or that more may help. `numbers` are the fitted ones."""

    def size(terms: int) -> str:
        known = f" ({text.count(numbers[terms], 'fitted number')})" if terms in numbers else ""
        return text.count(terms, "term") + known

    near_top = by_size.index[by_size >= by_size.max() - 0.01][0]
    near_box = by_size.index[by_size >= best_box - margin]
    top = f"It first comes within a point of its top at {size(near_top)}"
    within = f"within {text.margin(margin)} of the best black box"
    if len(near_box):
        shorter = "To use a shorter equation, pass --size to predict, validate or export."
        return f"{top}, and {within} at {size(near_box[0])}. {shorter}"
    longest = by_size.index[-1]
    if near_top > longest / 2:
        return f"{top}, and never {within}. A longer one may: try --max-terms {3 * longest}."
    return f"{top}, and never {within}."


def data_section(schema: Schema, predictors: pd.DataFrame) -> Section:
    profiles = {name: Profile.of(column) for name, column in predictors.items()}
    sentences = []
    if schema.sheet:
        sentences.append(f"The table is on sheet {schema.sheet}.")
    if (schema.header_row or 1) > 1:
        sentences.append(f"The header was found in row {schema.header_row}.")
    if schema.na_values:
        sentences.append(f"Read as missing: {text.listing(schema.na_values)}.")
    items: list[Item] = [" ".join(sentences)] if sentences else []

    columns = [
        Column("Column", str),
        Column("Read as", schema.rule, _read_as, text=True),
        Column(
            "Median (quartiles), or shares",
            lambda name: profiles[name].in_words(schema.is_date(name)),
            text=True,
        ),
        Column("Missing", lambda name: f"{profiles[name].missing:,}"),
    ]
    note = (
        "Quartiles are rounded, and count each row once. Every model sees that a cell is blank. "
        "What fills it comes from training rows alone."
    )
    table = Table("", list(schema.columns), columns, [note], "predictors")
    is_long = len(schema.columns) > MOST_UNFOLDED_PREDICTORS
    items.append(Section("Predictors", [table], folded=True) if is_long else table)
    if schema.dropped_columns:
        reasons = list(schema.dropped_columns.items())
        dropped = Table("", reasons, [Column("Column", 0), Column("Why", 1, text=True)])
        items.append(Section("Columns that are not predictors", [dropped], folded=True))
    return Section("The data", items, id="data")


def _read_as(rule: Rule) -> str:
    if isinstance(rule, FactorRule):
        return f"{rule.level_count:,} levels"
    unit = "percentages, as shares of 1" if rule.unit == "%" else rule.unit
    return f"numbers ({unit})" if unit else "numbers"
