"""The page about a stored model on further labelled rows."""

from html import escape

from bakeoff.comparison.evidence import sections as performance
from bakeoff.comparison.evidence.profiles import NOTABLE, Shift
from bakeoff.comparison.evidence.sections import profile_in_words, rounded, shown
from bakeoff.comparison.validation import Validation
from bakeoff.comparison.verdict_text import FEW_EVENTS
from bakeoff.outcomes.base import About
from bakeoff.outcomes.evidence import Evidence, percent
from bakeoff.render import text
from bakeoff.render.layout import Part, table
from bakeoff.render.page import render
from bakeoff.render.plots import clipped
from bakeoff.render.table import Table


def in_words(validation: Validation) -> list[str]:
    """The score, then calibration, then how the rows differ."""
    own = validation.statistics[validation.metric]
    score = (
        f"On {text.count(validation.rows_used, 'row')}, the model's {own.label} is "
        f"{shown(own, ' points ', f'{validation.interval_level:.0%} interval ')}."
    )
    is_alike = all(each["observed"].value for each in validation.classes.values())
    if (earlier := validation.training.get(validation.metric)) and own.interval and is_alike:
        before = rounded(earlier.model_copy(update={"form": own.form}))[1][0]
        _, low, high = rounded(own)[1]
        side = "above" if before > high else "below" if before < low else "within"
        score += f" The comparison's test rows gave {text.number(before)}, {side} that interval."
    words = [score, performance.calibration_in_words(validation)]
    if coverage := validation.statistics.get("coverage"):
        words[-1] += (
            f" Its {coverage.ideal} prediction intervals held {shown(coverage)} of the rows."
        )
    if shifted := [name for name, each in validation.predictors.items() if each.is_notable]:
        names = text.listing(shifted, 6)
        words.append(f"Of the model's predictors, these differ from the training rows: {names}.")
    elif validation.training:
        words.append("No predictor of the model differs clearly from the training rows.")
    if validation.events is not None and validation.events < FEW_EVENTS:
        words.append(f"With only {text.count(validation.events, 'event')}, much is left unsure.")
    return [each.strip() for each in words if each]


def page(
    source: str, validation: Validation, evidence: Evidence, outcome: str, about: About
) -> str:
    beside = {"The comparison's test rows": validation.training} if validation.training else {}
    note = "The model was not refitted."
    if about["group"] and not any(about["group"] in each for each in validation.notes):
        note += f" Rows of one {about['group']} count together."
    left_out = [
        f"Left out: {text.count(n, 'row')} with {why}."
        for why, n in validation.dropped_rows.items()
    ]
    parts = {
        "performance": Part(
            "How well it predicts",
            performance.items(validation, beside, "These rows", evidence, note),
        ),
        "rows": Part("How these rows differ", [_shifts(validation.predictors, about)]),
    }
    return render(
        "verdict.html",
        {},
        title=f"Validating the model of {validation.target} on {source}",
        answer=validation.in_words,
        alerts=validation.notes,
        brief=" ".join(filter(None, [f"The outcome is {validation.target}.", outcome, *left_out])),
        sections=parts,
    )


def framed(page: str) -> str:
    """For a notebook, whose own styles would mix with the page's."""
    style = "width: 100%; height: 700px; border: 0; background: white"
    return f'<iframe title="Report" sandbox style="{style}" srcdoc="{escape(page)}"></iframe>'


def _shifts(shifts: dict[str, Shift], about: About) -> Table:
    heads = ["Training rows", "These rows", "Missing then", "Missing now", "Unfamiliar"]
    heads += ["Difference", "In"]
    rows = [["Predictor", *heads]]
    for name, shift in shifts.items():
        both, is_day = (shift.training, shift.new), bool(about["columns"][name]["date_form"])
        levels = list(dict.fromkeys(level for p in both if p for level in p.levels or ()))
        levels.sort(key=lambda level: f"level {level}" != shift.of)
        difference = text.MISSING
        if shift.difference is not None:
            difference = "* " * shift.is_notable + text.number(shift.difference, 2, signed=True)
        rows.append(
            [
                name,
                *(profile_in_words(each, is_day, levels) for each in both),
                *(percent(p.missing / p.rows) if p else text.MISSING for p in both),
                percent(shift.unfamiliar),
                difference,
                clipped(shift.of.removeprefix("level "), 16) if shift.difference else "",
            ]
        )
    note = (
        "The predictors that the equation uses: a number's rounded median and quartiles, or shares "
        "of the rows. Unfamiliar: outside the fitted range, or a new level. Difference: these rows "
        "less the training rows, in standard deviations, of whichever differs most: the mean, a "
        f"level's share, or the share missing. A star marks one of {NOTABLE} or more that is "
        "beyond chance."
    )
    return table("", rows, note, text_columns=3)
