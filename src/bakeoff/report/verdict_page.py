"""The page about one table: the verdict, the model to take away, and what was done to the data."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from math import exp, isfinite
from typing import Any

import pandas as pd

from bakeoff.analysis.takeaway import Takeaway
from bakeoff.analysis.verdict import Verdict
from bakeoff.data.options import Splits
from bakeoff.outcomes.evidence import Evidence
from bakeoff.report import text, verdict_figures
from bakeoff.report.page import render
from bakeoff.report.section import Section
from bakeoff.report.style import Chart
from bakeoff.report.table import Table
from bakeoff.report.verdict_text import data_in_brief, score_rows


@dataclass
class Contents:
    """What the page shows besides the verdict."""

    about: dict[str, Any]  # the table's description
    splits: Splits
    notes: list[str]  # on how the models were adapted to the table
    by_size: pd.Series | None = None
    takeaway: Takeaway | None = None
    of_outcome: Evidence | None = None


def page(file_name: str, verdict: Verdict, contents: Contents) -> str:
    sections, takeaway = {"scores": _scores(verdict, contents)}, contents.takeaway
    if takeaway:
        sections["model"] = _model(verdict, takeaway, contents.about)
    if contents.of_outcome:
        sections["probabilities"] = _evidence(contents.of_outcome)
    sections["data"] = _data(verdict, contents.about)
    charts = [
        each for part in sections.values() for each in part.exhibits if isinstance(each, Chart)
    ]
    with warnings.catch_warnings(action="ignore"):  # a letter that the figures' font lacks
        images = {chart.name: chart.png() for chart in charts}
    return render(
        "verdict.html",
        images,
        title=f"Predicting {verdict.target} in {file_name}",
        verdict=verdict,
        brief=data_in_brief(verdict)[0],
        sections={name: part.outline() for name, part in sections.items()},
        equation=takeaway and takeaway.equation,
    )


def _table(title: str, rows: list[list[str]], *notes: str, text_columns: int = 1) -> Table:
    return Table("", title, rows[0], rows[1:], pd.DataFrame(), list(notes), [], text_columns)


def _figures(value: object, signed: bool = False) -> str:
    """Four significant figures; a level's name stays as it is."""
    if isinstance(value, str):
        return value
    assert isinstance(value, int | float)
    if not isfinite(value):
        return text.MISSING
    form = ",.0f" if 1e4 <= abs(value) < 1e12 else ",.4g"
    return f"{value:{'+' if signed else ''}{form}}".replace("-", "−")


def _ratio(logarithm: float) -> str:
    return _figures(exp(min(logarithm, 700)))


def _scores(verdict: Verdict, contents: Contents) -> Section:
    parts, splits, about = verdict.test_parts, contents.splits, contents.about
    if about["time"]:
        design = (
            f"The rows were put in order of {about['time']}, and each of {parts} later periods "
            "was predicted from those before it."
        )
    else:
        design = (
            f"The rows were dealt into {splits.parts} parts, and each part was predicted from the "
            f"others. {text.count(splits.repeats, 'deal')} gave {parts} different test parts."
        )
    if about["group"]:
        design += f" No {about['group']} was on both sides of any split, tuning included."
    chosen = [
        f"{text.model_name(name)} in {model.times_chosen}"
        for name, model in verdict.models.items()
        if model.times_chosen
    ]
    paragraphs = [
        f"{design} Every model was tuned within the training rows alone.",
        "The transparent choice is the transparent model that those training rows preferred: "
        f"{text.listing(chosen)} of the {parts}. The verdict is about this choice, since picking "
        "the best transparent model by its test score would flatter it.",
    ]
    paragraphs += contents.notes
    scores = _table(
        "Mean scores on test rows, in points",
        score_rows(verdict),
        "The lead is the transparent choice's score less the black box's. In brackets, its "
        f"{verdict.interval_level:.0%} interval, corrected for overlapping "
        "training sets (Nadeau and Bengio, 2003). Terms are the median over the parts. "
        + text.glossary(verdict.models),
        text_columns=2,
    )
    gaps = [] if verdict.verdict == "nothing_predicts" else [verdict_figures.gaps(verdict)]
    if contents.by_size is not None and len(contents.by_size) > 1:
        gaps.append(verdict_figures.by_size(contents.by_size, verdict))
    return Section("The comparison", paragraphs, [scores, *gaps])


def _model(verdict: Verdict, takeaway: Takeaway, about: dict[str, Any]) -> Section:
    ratio, outcome = verdict.outcome.ratio, verdict.outcome.predicted(about)
    changes = takeaway.effects.columns[3:]
    effects = [["Predictor", "From", "To", *([ratio] if ratio else changes)]]
    for name, low, high, *change in takeaway.effects.itertuples(index=False):
        cells = [_ratio(change[0])] if ratio else [_figures(each, signed=True) for each in change]
        effects.append([name, _figures(low), _figures(high), *cells])
    classes = takeaway.coefficients.columns
    heading = ["Coefficient"] if len(classes) == 1 else list(classes)
    terms = [["Term", *heading, *([ratio, "Per"] if ratio else []), "Rows", "Selected"]]
    for each, values in zip(
        takeaway.terms.itertuples(), takeaway.coefficients.to_numpy(), strict=True
    ):
        ratios = [_ratio(values[0] * each.step), _figures(each.step)] if ratio else []
        support = [text.number(each.rows, 0), f"{each.selected:.0%}"]
        terms.append([each.term, *(_figures(v, signed=True) for v in values), *ratios, *support])
    return Section(
        "The model to take away",
        [
            f"{text.model_name(verdict.transparent)}, chosen and refitted on all "
            f"{verdict.rows_used:,} rows, has {text.count(verdict.n_terms, 'term')}. "
            "Its coefficients are shrunk toward zero, as suits prediction. To score new rows, run "
            "“bakeoff predict” on this report's folder."
        ],
        [
            _table(
                "What each predictor does",
                effects,
                "From a number's 10th to its 90th percentile, or from a factor's lowest level to "
                "its highest, with the other predictors at typical values."
                + " Each class's column has the change in its probability."
                * (len(classes) > 1),
            ),
            verdict_figures.effects(takeaway.curves, outcome),
            _table(
                "The terms, in the file's own units",
                terms,
                "Rows: how many rows the term rests on. "
                "Selected: the share of training parts in which this kind of model had the term, "
                "at whatever knot. The parts share most of their rows, so even a chance term is "
                "often selected; one that is seldom selected deserves little trust.",
            ),
        ],
    )


def _evidence(evidence: Evidence) -> Section:
    tables = [_table(each.title, each.rows, each.note) for each in evidence.listings]
    return Section(evidence.title, exhibits=[verdict_figures.panels(evidence), *tables])


def _data(verdict: Verdict, about: dict[str, Any]) -> Section:
    paragraphs = [data_in_brief(verdict.model_copy(update={"dropped_columns": {}}))[0]]
    if about["sheet"]:
        paragraphs.append(f"The table is on sheet {about['sheet']}.")
    if (about["header_row"] or 1) > 1:
        paragraphs.append(f"The header was found in row {about['header_row']}.")
    if about["na_values"]:
        paragraphs.append(f"Read as missing: {text.listing(about['na_values'])}.")
    columns = [["Column", "Read as", "Missing cells"]]
    for name, column in about["columns"].items():
        if column["kind"] == "factor":
            kind = f"{column['level_count']:,} levels"
        else:
            unit = "percentages, as shares of 1" if column["unit"] == "%" else column["unit"]
            kind = f"numbers ({unit})" if unit else "numbers"
        columns.append([name, kind, f"{column['missing']:,}"])
    note = "Every model sees that a cell is blank. What fills it comes from training rows alone."
    exhibits: list[Table | Chart] = [_table("Predictors", columns, note, text_columns=2)]
    if dropped := about["dropped_columns"]:
        rows = [["Column", "Why"], *map(list, dropped.items())]
        exhibits.append(_table("Columns that are not predictors", rows, text_columns=2))
    return Section("The data", paragraphs, exhibits)
