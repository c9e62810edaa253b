"""The page about one table: the verdict and the equation first, and then what they rest on."""

from dataclasses import dataclass
from math import exp
from typing import Any

import pandas as pd

from bakeoff.comparison import verdict_figures
from bakeoff.comparison.evidence import sections as performance
from bakeoff.comparison.evidence.performance import Measures
from bakeoff.comparison.evidence.profiles import Profile
from bakeoff.comparison.takeaway import Takeaway
from bakeoff.comparison.verdict import Verdict
from bakeoff.comparison.verdict_text import data_in_brief, point_in_words, score_rows
from bakeoff.datasets.design import Splits
from bakeoff.outcomes.evidence import Evidence
from bakeoff.render import text
from bakeoff.render.layout import Item, Part, Plots, Verbatim, figures, table
from bakeoff.render.page import render

LONG_TABLE = 25  # predictors; the reader unfolds a longer one


@dataclass
class Contents:
    """What the page shows besides the verdict."""

    about: dict[str, Any]  # the table's description
    splits: Splits
    notes: list[str]  # on how the models were adapted to the table
    profiles: dict[str, Profile]
    by_size: pd.Series | None = None
    black_boxes: pd.Series | None = None  # their mean headline scores
    takeaway: Takeaway | None = None
    use: str = ""  # how the equation becomes a prediction
    evidence: Evidence | None = None
    of_black_box: Measures | None = None


def page(file_name: str, verdict: Verdict, contents: Contents) -> str:
    sections = {}
    if contents.takeaway:
        sections["model"] = _model(verdict, contents.takeaway, contents.use, contents.about)
    if contents.evidence:
        sections["performance"] = _performance(verdict, contents)
    sections |= {"scores": _scores(verdict, contents), "data": _data(verdict, contents)}
    return render(
        "verdict.html",
        {},
        title=f"Predicting {verdict.target} in {file_name}",
        answer=verdict.in_words,
        alerts=verdict.notes,
        brief=data_in_brief(verdict)[0],
        sections=sections,
    )


def _ratio(logarithm: float) -> str:
    return figures(exp(min(logarithm, 700)))


def _model(verdict: Verdict, takeaway: Takeaway, use: str, about: dict[str, Any]) -> Part:
    ratio, outcome = verdict.outcome.ratio, verdict.outcome.predicted(about)
    changes = takeaway.effects.columns[3:]
    effects = [["Predictor", "From", "To", *([ratio] if ratio else changes)]]
    for name, low, high, *change in takeaway.effects.itertuples(index=False):
        cells = [_ratio(change[0])] if ratio else [figures(each, signed=True) for each in change]
        is_day = bool(about["columns"][name].get("date_form"))
        effects.append([name, figures(low, is_day=is_day), figures(high, is_day=is_day), *cells])
    classes = takeaway.coefficients.columns
    heading = ["Coefficient"] if len(classes) == 1 else list(classes)
    terms = [["Term", *heading, *([ratio, "Per"] if ratio else []), "Rows", "Selected"]]
    for each, values in zip(
        takeaway.terms.itertuples(), takeaway.coefficients.to_numpy(), strict=True
    ):
        ratios = [_ratio(values[0] * each.step), figures(each.step)] if ratio else []
        support = [text.number(each.rows, 0), f"{each.selected:.0%}"]
        terms.append([each.term, *(figures(v, signed=True) for v in values), *ratios, *support])
    of_effects = (
        "From a number's 10th to its 90th percentile, or from a factor's lowest level to its "
        "highest, with the other predictors at typical values."
    ) + " Each class's column has the change in its probability." * (len(classes) > 1)
    of_terms = (
        "Rows: how many rows the term rests on. Selected: the share of training parts in which "
        "this kind of model had the term, at whatever knot. The parts share most of their rows, so "
        "even a chance term is often selected; one that is seldom selected deserves little trust."
    )
    return Part(
        "The equation",
        [
            f"{text.model_name(verdict.transparent)}, chosen and refitted on all "
            f"{verdict.rows_used:,} rows, has {text.count(verdict.n_terms, 'term')}, shrunk as "
            "suits prediction. Give this report's folder to “bakeoff predict”, “bakeoff validate” "
            "or “bakeoff export”.",
            Verbatim(takeaway.equation),
            *filter(None, [use]),
            verdict_figures.effects(takeaway.curves, outcome, about),
            Part("What each predictor does, in numbers", [table("", effects, of_effects)]),
            Part("The terms, and how often each was selected", [table("", terms, of_terms)]),
        ],
    )


def _performance(verdict: Verdict, contents: Contents) -> Part:
    assert verdict.performance and contents.evidence and contents.of_black_box
    own, keys = verdict.performance.statistics, (verdict.outcome.headline.key, verdict.metric)
    by_parts = text.listing(own[key].label for key in dict.fromkeys(keys) if key in own)
    note = (
        f"{by_parts}: the mean over the test parts. All else in this section pools their "
        "predictions, and counts a row once however often it was predicted."
    )
    beside = {text.model_name(verdict.black_box): contents.of_black_box}
    words = (
        "The transparent choice, on rows that it had not seen. "
        + performance.calibration_in_words(verdict.performance)
    )
    items = performance.items(verdict.performance, beside, "Transparent", contents.evidence, note)
    return Part("How well it predicts", [words, *items])


def _scores(verdict: Verdict, contents: Contents) -> Part:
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
    items: list[Item] = [
        f"{design} Every model was tuned within the training rows alone. The transparent choice is "
        f"the transparent model that those rows preferred: {text.listing(chosen)} of the {parts}. "
        "The verdict is about this choice, since picking by test scores would flatter it.",
        *contents.notes,
        table(
            "Mean scores on test rows",
            score_rows(verdict),
            "The lead is how far the transparent choice is ahead of the black box, in points. In "
            f"brackets, its {verdict.interval_level:.0%} interval, rounded outward and corrected "
            "for overlapping training sets (Nadeau and Bengio, 2003). Terms are the median over "
            f"the parts. {point_in_words(verdict)} {text.glossary(verdict.models)}",
            text_columns=2,
        ),
    ]
    plots = [] if verdict.verdict == "nothing_predicts" else [verdict_figures.gaps(verdict)]
    if contents.by_size is not None and len(contents.by_size) > 1:
        plots.append(verdict_figures.by_size(contents.by_size, contents.black_boxes, verdict))
    return Part("The comparison", items + [Plots(plots)] * bool(plots))


def _data(verdict: Verdict, contents: Contents) -> Part:
    about, sentences = contents.about, []
    if about["sheet"]:
        sentences.append(f"The table is on sheet {about['sheet']}.")
    if (about["header_row"] or 1) > 1:
        sentences.append(f"The header was found in row {about['header_row']}.")
    if about["na_values"]:
        sentences.append(f"Read as missing: {text.listing(about['na_values'])}.")
    columns = [["Column", "Read as", "Median (quartiles), or shares", "Missing"]]
    for name, column in about["columns"].items():
        is_day = bool(column.get("date_form"))
        if column["kind"] == "factor":
            kind = f"{column['level_count']:,} levels"
        else:
            unit = "percentages, as shares of 1" if column["unit"] == "%" else column["unit"]
            kind = f"numbers ({unit})" if unit else "numbers"
        summary = performance.profile_in_words(contents.profiles[name], is_day)
        columns.append([name, kind, summary, f"{column['missing']:,}"])
    note = (
        "Quartiles are rounded, and count each row once. Every model sees that a cell is blank. "
        "What fills it comes from training rows alone."
    )
    predictors = table("", columns, note, text_columns=3)
    items: list[Item] = [" ".join(sentences)] if sentences else []
    items.append(Part("Predictors", [predictors]) if len(columns) > LONG_TABLE else predictors)
    if dropped := about["dropped_columns"]:
        rows = [["Column", "Why"], *map(list, dropped.items())]
        items.append(Part("Columns that are not predictors", [table("", rows, text_columns=2)]))
    return Part("The data", items)
