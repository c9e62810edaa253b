"""How well a model predicts, as words, tables and figures for a page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Literal, Self

from bakeoff.comparison.evidence.estimates import LEVEL, Measured, Measures, t_quantile
from bakeoff.comparison.evidence.general import Evidence, Exhibits
from bakeoff.comparison.evidence.performance import Group, Performance, evidence_kind
from bakeoff.comparison.spread import COVERAGE
from bakeoff.outcomes import Metric, Outcome
from bakeoff.reading.limits import FEWEST_IN_SUBGROUP
from bakeoff.render import text
from bakeoff.render.names import in_sentence
from bakeoff.render.page import Gallery, Item, Section
from bakeoff.render.tables import Column, Table

FEW_EVENTS = 100
CLASSES_A_TABLE = 4
FAULTS_SHOWN = 3
CALIBRATION = ("calibration_intercept", "calibration_slope")
# A table of subgroups has the headline and these, unless there are so few that all fit.
MAIN = {"rmse", "observed", "predicted", "calibration_slope", "coverage"}
MAIN |= {"sensitivity", "specificity"}
FEW_STATISTICS = 4


@dataclass(frozen=True)
class Look:
    """How a reader is shown a statistic."""

    label: str
    form: Literal["score", "percent", "number"] = "number"
    ideal: str = ""

    @classmethod
    def of(cls, metric: Metric) -> Self:
        label = "Harrell's C" if metric.key == "c" else metric.short
        return cls(label, "score" if metric.digits is None else "number")

    def rounded(self, measured: Measured) -> tuple[int, list[float]]:
        """The decimals to show, and the value and any interval as they are shown."""
        numbers = [measured.value or 0.0, *(measured.interval or ())]
        if self.form == "percent":
            return 1, [round(100 * each, 1) for each in numbers]
        size = abs(numbers[0])
        width = numbers[2] - numbers[1] if measured.interval else 0
        digits = text.decimals(width, 2) if width > 1e-9 * size else text.decimals(size, 3)
        if self.form == "score":
            digits = 3
        elif self.ideal == "1":
            digits = min(digits, 3)
        return digits, [round(each, digits) for each in numbers]

    def shown(self, measured: Measured | None, joint: str = " ") -> str:
        """A value with its interval, as in `0.812 (0.770 to 0.849)`."""
        if measured is None or measured.value is None:
            return text.MISSING
        digits, numbers = self.rounded(measured)
        value, *ends = (text.number(each, digits) for each in numbers)
        if self.form == "percent":
            value += "%"
        return f"{value}{joint}({' to '.join(ends)})" if ends else value

    def side(self, measured: Measured | None, tests: int = 1) -> int | None:
        """Where the interval, as shown, lies of the ideal: -1, 1, or 0 if it holds it.

        For one of many tests it is first widened, by Bonferroni's rule.
        """
        if measured is None or measured.interval is None:
            return None
        value, low, high = self.rounded(measured)[1]
        if tests > 1:
            tail = (1 - LEVEL) / 2
            widening = t_quantile(tail / tests, inf) / t_quantile(tail, inf)
            low = value + (low - value) * widening
            high = value + (high - value) * widening
        return int(low > float(self.ideal)) - int(high < float(self.ideal))


INTERCEPT = Look("Calibration intercept", ideal="0")
SLOPE = Look("Calibration slope", ideal="1")
HELD = Look("Within the prediction interval", "percent", f"{COVERAGE:.0%}")


def _looks(evidence: Evidence, at: str) -> dict[str, Look]:
    """By the statistic's name. `at` names any threshold."""
    mean = Look(evidence.mean_name(), "percent" if evidence.probability else "number")
    return {metric.key: Look.of(metric) for metric in evidence.outcome.metrics} | {
        "accuracy": Look("Accuracy", "percent"),
        "mae": Look("Mean absolute error"),
        "observed": replace(mean, label=f"Observed {mean.label}"),
        "predicted": replace(mean, label=f"Predicted {mean.label}"),
        "observed_to_expected": Look("Observed ÷ expected", ideal="1"),
        "calibration_intercept": INTERCEPT,
        "calibration_slope": SLOPE,
        "coverage": HELD,
        "sensitivity": Look(f"Sensitivity{at}", "percent"),
        "specificity": Look(f"Specificity{at}", "percent"),
        "ppv": Look(f"Positive predictive value{at}", "percent"),
        "npv": Look(f"Negative predictive value{at}", "percent"),
        "net_benefit": Look(f"Net benefit{at}"),
    }


def score_in_words(
    kind: type[Outcome], metric: Metric, score: Measured, model: str, rows: str
) -> str:
    """Say what a score means, and then give it. `rows` names those that were scored."""
    look = Look.of(metric)
    digits, numbers = look.rounded(score)
    value, *ends = (text.number(each, digits) for each in numbers)
    interval = f"{LEVEL:.0%} interval {' to '.join(ends)}" if ends else "with no interval"
    meaning = evidence_kind(kind.task).meaning
    if metric != kind.headline or not meaning or numbers[0] < (metric.chance or 0) + 0.005:
        return f"On {rows}, the {in_sentence(metric)} of {model} is {value} ({interval})."
    # Rounding must not make a model seem never to err.
    share = "over 99%" if 0.995 <= (score.value or 0) < 1 else f"{score.value:.0%}"
    meaning = meaning.format(model=model, share=share)
    return f"{meaning[0].upper()}{meaning[1:]} ({look.label} = {value} on {rows}, {interval})."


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
    if SLOPE.side(slope) is None:
        return ""
    words = (
        f"Its predictions show no clear bias: the calibration slope, ideally 1, is "
        f"{SLOPE.shown(slope)}"
    )
    if INTERCEPT.side(intercept) is not None:
        words += f", and the intercept, ideally 0, is {INTERCEPT.shown(intercept)}"
    return f"{words}."


def _faults(statistics: Measures, tests: int = 1) -> list[str]:
    intercept, slope = map(statistics.get, CALIBRATION)
    faults = []
    if level := INTERCEPT.side(intercept, tests):
        too = "too low" if level > 0 else "too high"
        value = INTERCEPT.shown(intercept)
        faults.append(f"{too} on the whole: the calibration intercept, ideally 0, is {value}")
    if slope and (spread := SLOPE.side(slope, tests)):
        too = "too close to the average" if spread > 0 else "too extreme"
        if (slope.value or 0) <= 0:
            too = "often in the wrong order"
        faults.append(f"{too}: the calibration slope, ideally 1, is {SLOPE.shown(slope)}")
    return faults


def performance_items(
    evidence: Evidence,
    performance: Performance,
    columns: Mapping[str, Measures],
    exhibits: Exhibits,
    note: str,
) -> list[Item]:
    """The tables and figures. `columns` has the statistics to set side by side, by their header."""
    looks = _looks(evidence, at=f" at {evidence.threshold:g}")
    looks = {name: looks[name] for name in performance.statistics}
    notes = [f"In brackets, {LEVEL:.0%} intervals.", note, exhibits.note, exhibits.gap]
    items: list[Item] = [
        _statistics_table("", looks, columns, " ".join(filter(None, notes))),
        Gallery([panel.chart() for panel in exhibits.panels]),
    ]
    classes = list(performance.classes.items())
    for start in range(0, len(classes), CLASSES_A_TABLE):
        title = "" if start else "Each class against the rest; a row is called its likeliest"
        some = dict(classes[start : start + CLASSES_A_TABLE])
        items.append(_statistics_table(title, _looks(evidence, at=""), some))
    if len(looks) > FEW_STATISTICS:
        main = {evidence.outcome.headline.key, *MAIN}
        looks = {name: look for name, look in looks.items() if name in main}
    for column, groups in performance.subgroups.items():
        items.append(_subgroup_table(column, groups, looks))
    if exhibits.further:
        title = "; ".join(panel.title for panel in exhibits.further)
        gallery = Gallery([panel.chart() for panel in exhibits.further])
        items.append(Section(title, [gallery], folded=True))
    for table in exhibits.tables:
        items.append(Section(table.title, [replace(table, title="")], folded=True))
    return items


def _statistics_table(
    title: str, looks: dict[str, Look], by_header: Mapping[str, Measures], note: str = ""
) -> Table:
    """A row for each statistic of the first column."""
    rows = []
    for name in next(iter(by_header.values())):
        cells = [looks[name].shown(statistics.get(name)) for statistics in by_header.values()]
        rows.append([looks[name].label, *cells, looks[name].ideal])
    headers = ["", *by_header]
    if any(ideal for *_, ideal in rows):
        headers.append("Ideal")
    return Table(title, rows, [Column(header, at) for at, header in enumerate(headers)], [note])


def _subgroup_table(column: str, groups: dict[str, Group], looks: dict[str, Look]) -> Table:
    rows = []
    for name, group in groups.items():
        known = {key: each for key, each in group.statistics.items() if each.interval}
        cells = [look.shown(known.get(key), "\n") for key, look in looks.items()]
        events = text.MISSING if group.events is None else f"{group.events:,}"
        rows.append([name, f"{group.rows:,}", events, *cells])
    headers = [column, "Rows", "Events", *(look.label for look in looks.values())]
    columns = [Column(header, at) for at, header in enumerate(headers)]
    if all(group.events is None for group in groups.values()):
        del columns[2]
    note = (
        "A score is lower within a group if the column itself predicts, as its rows are more alike."
    )
    if any(text.MISSING in row[3:] for row in rows):
        note += (
            f" A dash: under {FEWEST_IN_SUBGROUP} rows, or too few events or too little variety."
        )
    return Table(f"By {column}", rows, columns, [note])
