"""How well a model predicts, as words, tables and figures for a page."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import Any

from bakeoff.comparison.charts import add_legend, chart_of, small_axes
from bakeoff.comparison.evidence.estimates import LEVEL, t_quantile
from bakeoff.comparison.evidence.general import Exhibits, Panel
from bakeoff.comparison.evidence.performance import (
    Group,
    Measured,
    Measures,
    Performance,
    evidence_kind,
)
from bakeoff.outcomes import Outcome
from bakeoff.reading.limits import FEWEST_IN_SUBGROUP
from bakeoff.render import text
from bakeoff.render.figures import GREY, Chart
from bakeoff.render.page import Gallery, Item, Section
from bakeoff.render.tables import Column, Table

FEW_EVENTS = 100
CLASSES_A_TABLE = 4
FAULTS_SHOWN = 3
CALIBRATION = ("calibration_intercept", "calibration_slope")
LINE_STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "points": {"marker": "o", "ms": 3.5},
    "steps": {"drawstyle": "steps-pre"},
}


def rounded(measured: Measured) -> tuple[int, list[float]]:
    """The decimals to show, and the value and any interval as they are shown."""
    numbers = [measured.value or 0.0, *(measured.interval or ())]
    if measured.form != "number":
        return 1, [round(100 * each, 1) for each in numbers]
    size = abs(numbers[0])
    width = numbers[2] - numbers[1] if measured.interval else 0
    digits = text.decimals(width, 2) if width > 1e-9 * size else text.decimals(size, 3)
    if measured.ideal == "1":
        digits = min(digits, 3)
    return digits, [round(each, digits) for each in numbers]


def shown(measured: Measured | None, joint: str = " ", lead: str = "") -> str:
    """A value with its interval, as in `81.2 (77.0 to 84.9)`."""
    if measured is None or measured.value is None:
        return text.MISSING
    digits, numbers = rounded(measured)
    value, *ends = (text.number(each, digits) for each in numbers)
    if measured.form == "percent":
        value += "%"
    return f"{value}{joint}({lead}{' to '.join(ends)})" if ends else value


def meaning_of(kind: type[Outcome], score: float) -> str:
    """A clause that explains a headline score, unless the score is no better than chance."""
    meaning = evidence_kind(kind).meaning
    if not meaning or score < (kind.headline.chance or 0) + 0.005:
        return ""
    return ": " + meaning.format(share=f"{score:.0%}")


def left_out_in_words(dropped_rows: Mapping[str, int]) -> list[str]:
    return [
        f"Left out: {text.count(rows, 'row')} with {why}." for why, rows in dropped_rows.items()
    ]


def calibration_in_words(performance: Performance) -> str:
    """Say where calibration is clearly off, or that it is not."""
    if performance.classes:
        tests = len(CALIBRATION) * len(performance.classes)
        faults = [
            f"Its predictions of {label} are {fault}."
            for label, statistics in performance.classes.items()
            for fault in _faults(statistics, tests)
        ]
        if len(faults) > FAULTS_SHOWN:
            faults[FAULTS_SHOWN:] = ["The table of classes shows further faults."]
        faultless = "Allowing for the number of classes, the calibration of none is clearly off."
        return " ".join(faults) or faultless
    if faults := _faults(performance.statistics):
        return " ".join(f"Its predictions are {fault}." for fault in faults)
    intercept, slope = map(performance.statistics.get, CALIBRATION)
    if _side(slope, 1) is None:
        return ""
    also = "" if _side(intercept, 0) is None else f", nor its intercept, {shown(intercept)}, from 0"
    return f"Its calibration slope, {shown(slope)}, does not differ clearly from 1{also}."


def _faults(statistics: Measures, tests: int = 1) -> list[str]:
    intercept, slope = map(statistics.get, CALIBRATION)
    faults = []
    if level := _side(intercept, 0, tests):
        too = "low" if level > 0 else "high"
        faults.append(f"too {too} on the whole: the calibration intercept is {shown(intercept)}")
    if slope and (spread := _side(slope, 1, tests)):
        too = "cautious" if spread > 0 else "extreme"
        if (slope.value or 0) <= 0:
            too = "often in the wrong order"
        faults.append(f"too {too}: the calibration slope is {shown(slope)}")
    return faults


def _side(measured: Measured | None, ideal: float, tests: int = 1) -> int | None:
    """Where the interval, as shown, lies of the ideal: -1, 1, or 0 if it holds it.

    For one of many tests it is first widened, by Bonferroni's rule.
    """
    if measured is None or measured.interval is None:
        return None
    value, low, high = rounded(measured)[1]
    if tests > 1:
        tail = (1 - LEVEL) / 2
        widening = t_quantile(tail / tests, inf) / t_quantile(tail, inf)
        low = value + (low - value) * widening
        high = value + (high - value) * widening
    return int(low > ideal) - int(high < ideal)


def performance_items(
    performance: Performance, columns: Mapping[str, Measures], exhibits: Exhibits, note: str
) -> list[Item]:
    """The tables and figures. `columns` has the statistics to set side by side, by their header."""
    notes = [f"In brackets, {LEVEL:.0%} intervals.", note, exhibits.note, exhibits.gap]
    items: list[Item] = [
        _statistics_table("", performance.statistics, columns, " ".join(filter(None, notes))),
        Gallery([_chart(panel) for panel in exhibits.panels]),
    ]
    labels = list(performance.classes)
    for start in range(0, len(labels), CLASSES_A_TABLE):
        classes = {label: performance.classes[label] for label in labels[start:][:CLASSES_A_TABLE]}
        title = "" if start else "Each class against the rest; a row is called its likeliest"
        items.append(_statistics_table(title, classes[labels[start]], classes))
    for column, groups in performance.subgroups.items():
        items.append(_subgroup_table(column, groups, performance.statistics))
    if exhibits.further:
        title = "; ".join(panel.title for panel in exhibits.further)
        items.append(Section(title, [Gallery([*map(_chart, exhibits.further)])], folded=True))
    for table in exhibits.tables:
        items.append(Section(table.title, [replace(table, title="")], folded=True))
    return items


def _label(measured: Measured) -> str:
    return f"{measured.label}, in points" if measured.form == "points" else measured.label


def _statistics_table(
    title: str, own: Measures, by_header: Mapping[str, Measures], note: str = ""
) -> Table:
    """A row for each statistic of `own`, whose looks the other columns take."""

    def column(header: str, statistics: Measures) -> Column:
        def in_own_form(name: str) -> Measured | None:
            looks = {"form": own[name].form, "ideal": own[name].ideal}
            return statistics[name].model_copy(update=looks) if name in statistics else None

        return Column(header, in_own_form, shown)

    columns = [Column("", own.get, _label), *(column(*each) for each in by_header.items())]
    if any(each.ideal for each in own.values()):
        columns.append(Column("Ideal", lambda name: own[name].ideal))
    return Table(title, list(own), columns, [note])


def _subgroup_table(column: str, groups: dict[str, Group], whole: Measures) -> Table:
    def statistic_column(key: str) -> Column:
        def cell(name: str) -> str:
            measured = groups[name].statistics.get(key)
            return shown(measured, "\n") if measured and measured.interval else text.MISSING

        return Column(_label(whole[key]), cell)

    def whole_number(count: int | None) -> str:
        return text.MISSING if count is None else f"{count:,}"

    columns = [Column(column, str), Column("Rows", lambda name: groups[name].rows, whole_number)]
    if any(group.events is not None for group in groups.values()):
        columns.append(Column("Events", lambda name: groups[name].events, whole_number))
    columns += [statistic_column(key) for key, each in whole.items() if each.is_main]
    table = Table(f"By {column}", list(groups), columns)
    note = (
        "A score is lower within a group if the column itself predicts, as its rows are more alike."
    )
    if any(text.MISSING in row for row in table.cells):
        note += (
            f" A dash: under {FEWEST_IN_SUBGROUP} rows, or too few events or too little variety."
        )
    return replace(table, notes=[note])


def _chart(panel: Panel) -> Chart:
    legend = list(panel.lines) if len(panel.lines) > 1 else []
    ax = small_axes(panel.x, panel.y, legend)
    for number, (x, y) in enumerate(panel.lines.values()):
        ax.plot(x, y, zorder=3 - number / 10, **LINE_STYLES[panel.style])  # the first is on top
    add_legend(ax, legend)
    guide = {"color": GREY, "linestyle": "--", "linewidth": 0.8}
    if panel.guide == "diagonal":
        ends = [*ax.get_xlim(), *ax.get_ylim()]
        ax.plot([min(ends), max(ends)], [min(ends), max(ends)], **guide)
        ax.margins(0)
    elif panel.guide is not None:
        ax.axhline(panel.guide, **guide)
    if panel.floor is not None:
        ax.set_ylim(panel.floor, panel.floor + 1.05 * (ax.dataLim.ymax - panel.floor))
    return chart_of(ax, panel.caption, panel.title)
