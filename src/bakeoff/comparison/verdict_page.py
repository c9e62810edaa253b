"""The sections of a comparison's page that show what the verdict rests on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bakeoff.comparison.charts import DOTS, LETTER, chart_of, new_axes
from bakeoff.comparison.cross_validation import CrossValidation
from bakeoff.comparison.equation_section import equation_section
from bakeoff.comparison.evidence.estimates import Measures
from bakeoff.comparison.evidence.general import Evidence, Exhibits
from bakeoff.comparison.evidence.profiles import Profile
from bakeoff.comparison.evidence.sections import calibration_in_words, performance_items
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.verdict import Verdict
from bakeoff.comparison.verdict_text import data_in_brief, point_in_words, score_table
from bakeoff.datasets.design import Splits
from bakeoff.reading.columns.rules import FactorRule, Rule
from bakeoff.reading.schema import Schema
from bakeoff.render import text
from bakeoff.render.figures import BLUE, GREY, PALE, Chart
from bakeoff.render.names import glossary, in_sentence, model_name
from bakeoff.render.page import Item, Page, Section
from bakeoff.render.tables import Column, Table
from bakeoff.srl.equation import Equation

MOST_UNFOLDED_PREDICTORS = 24
WIDE = 5.6  # inches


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
    stored: StoredModel | None
    in_parts: Sequence[Equation]  # the like of the stored equation, fitted in each part


def page(found: Findings, source: str, stamp: str) -> Page:
    """`source` names the table's file, and `stamp` the version and seed."""
    verdict = found.verdict
    tested = found.tested
    sections = []
    charts = []
    if found.stored:
        name = model_name(verdict.transparent)
        sections.append(equation_section(found.stored, name, tested.table, [], found.in_parts))
    if verdict.performance:
        evidence, of_choice = tested.pooled()
        box = verdict.black_box
        predictions = {"transparent": of_choice, model_name(box): tested.pooled(box)[1]}
        exhibits = evidence.exhibits(predictions)
        sections.append(performance_section(verdict, evidence, found.of_black_box, exhibits))
        charts.append(lead_chart(verdict))
    profiles = {name: Profile.of(column) for name, column in tested.predictors.items()}
    sections.append(comparison_section(verdict, found.schema, found.splits, found.notes, charts))
    sections.append(data_section(found.schema, profiles))
    brief, *alerts = data_in_brief(verdict)
    title = f"Predicting {verdict.target} in {source}"
    return Page(title, verdict.in_words, [brief, *sections], alerts, stamp)


def performance_section(
    verdict: Verdict, evidence: Evidence, of_black_box: Measures, exhibits: Exhibits
) -> Section:
    performance = verdict.performance
    assert performance
    own = performance.statistics
    averaged = dict.fromkeys([verdict.kind.headline, verdict.judged_by])
    note = (
        f"{text.listing(metric.short for metric in averaged if metric.key in own)}: the mean over "
        "the test parts. All else in this section pools their predictions, and counts a row once "
        "however often it was predicted."
    )
    columns = {"Transparent": own, model_name(verdict.black_box): of_black_box}
    items = [
        "The transparent choice, on rows that it had not seen. "
        + calibration_in_words(performance),
        *performance_items(evidence, performance, columns, exhibits, note),
    ]
    return Section("How well it predicts", items, id="performance")


def comparison_section(
    verdict: Verdict, schema: Schema, splits: Splits, notes: list[str], charts: list[Chart]
) -> Section:
    """`notes` say how the models were adapted to the table."""
    chosen = [
        f"{model_name(name)} in {model.times_chosen}"
        for name, model in verdict.models.items()
        if model.times_chosen
    ]
    design = (
        f"{_design(verdict, schema, splits)} Every model was tuned within the training rows alone. "
        "The transparent choice is the transparent model that those rows preferred: "
        f"{text.listing(chosen)} of the {verdict.test_parts}. The verdict is about this choice, "
        "since picking by test scores would flatter it."
    )
    note = (
        "The lead is how far the transparent choice is ahead of the black box, in points. In "
        f"brackets, its {verdict.interval_level:.0%} interval, rounded outward and corrected for "
        "overlapping training sets (Nadeau and Bengio, 2003). Terms are the median over the parts. "
        f"{point_in_words(verdict)} {glossary(verdict.models)}"
    )
    table = replace(score_table(verdict), notes=[note])
    return Section("The comparison", [design, *notes, table, *charts], id="scores")


def _design(verdict: Verdict, schema: Schema, splits: Splits) -> str:
    if schema.time:
        design = (
            f"The rows were put in order of {schema.time}, and each of {verdict.test_parts} later "
            "periods was predicted from those before it."
        )
    else:
        design = (
            f"The models were tested by {splits.parts}-fold cross-validation: each part of the "
            f"rows was predicted from the others. {text.count(splits.repeats, 'repeat')} gave "
            f"{verdict.test_parts} different test parts."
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
        f"The transparent choice's lead over each black box, with {verdict.interval_level:.0%} "
        f"intervals. The band is the margin of {text.margin(verdict.margin)}: to suffice, it must "
        "have no interval that reaches past the band's left edge."
    )
    left = 0.3 + LETTER * max(map(len, names))
    return chart_of(ax, caption=caption, height=0.28 * len(names), left=left)


def size_chart(verdict: Verdict, by_size: pd.Series, black_boxes: pd.Series) -> Chart:
    """Mean headline scores: for each cap on the number of terms, and for each black box."""
    legend = ["SRL+", *map(model_name, black_boxes.index)]
    ax = new_axes("Terms, at most", f"{verdict.kind.headline.label}, in points", WIDE)
    ax.plot(by_size.index, 100 * by_size, zorder=3, **DOTS)
    for score in black_boxes:
        ax.plot(by_size.index[[0, -1]], [100 * score] * 2, linestyle="--", linewidth=1)
    ax.locator_params("x", integer=True)
    caption = (
        "The mean test score of SRL+'s best equation of each size, with the black boxes dashed. "
        + size_in_words(by_size, black_boxes.max(), verdict.margin)
    )
    return chart_of(ax, legend, caption, "How short can it be?")


def size_in_words(by_size: pd.Series, best_box: float, margin: float) -> str:
    """Say how many terms are enough, or that more may help."""
    near_top = by_size.index[by_size >= by_size.max() - 0.01][0]
    near_box = by_size.index[by_size >= best_box - margin]
    top = f"It first comes within a point of its top at {text.count(near_top, 'term')}"
    within = f"within {text.margin(margin)} of the best black box"
    if len(near_box):
        return f"{top}, and {within} at {near_box[0]}. Pass --max-terms to get a shorter equation."
    longest = by_size.index[-1]
    if near_top > longest / 2:
        return f"{top}, and never {within}. A longer one may: try --max-terms {3 * longest}."
    return f"{top}, and never {within}."


def data_section(schema: Schema, profiles: dict[str, Profile]) -> Section:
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
    predictors = Table("", list(schema.columns), columns, [note])
    is_long = len(schema.columns) > MOST_UNFOLDED_PREDICTORS
    items.append(Section("Predictors", [predictors], folded=True) if is_long else predictors)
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
