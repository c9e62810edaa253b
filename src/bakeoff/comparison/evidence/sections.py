"""How well a model predicts, for the pages of a comparison and of a validation."""

from collections.abc import Mapping
from math import inf

from bakeoff.comparison.evidence.performance import Group, Measured, Measures, Performance
from bakeoff.comparison.evidence.profiles import Profile
from bakeoff.outcomes.estimates import LEVEL, t_quantile
from bakeoff.outcomes.evidence import Evidence, Panel, percent
from bakeoff.reading.subgroups import FEWEST_ROWS
from bakeoff.render import text
from bakeoff.render.layout import Item, Part, Plots, decimals, figures, table
from bakeoff.render.plots import Line, Plot, y_values
from bakeoff.render.table import Table

LEVELS_SHOWN, CLASSES_A_TABLE, FAULTS_SHOWN = 4, 4, 3
CALIBRATION = "calibration_intercept", "calibration_slope"
BRACKETS = f"In brackets, {LEVEL:.0%} intervals."


def rounded(measured: Measured) -> tuple[int, list[float]]:
    """The decimals to show, and the value and any interval as they are shown."""
    numbers = [measured.value or 0.0, *(measured.interval or ())]
    if measured.form != "number":
        return 1, [round(100 * each, 1) for each in numbers]
    width = numbers[-1] - numbers[1] if measured.interval else 0
    digits = decimals(width, 2) if width > 1e-9 * abs(numbers[0]) else decimals(abs(numbers[0]), 3)
    digits = min(digits, 3) if measured.ideal == "1" else digits
    return digits, [round(each, digits) for each in numbers]


def shown(measured: Measured | None, joint: str = " ", lead: str = "") -> str:
    """As in `81.2 (77.0 to 84.9)`."""
    if measured is None or measured.value is None:
        return text.MISSING
    digits, numbers = rounded(measured)
    value, *ends = (text.number(each, digits) for each in numbers)
    value += "%" if measured.form == "percent" else ""
    return f"{value}{joint}({lead}{' to '.join(ends)})" if ends else value


def _side(measured: Measured | None, ideal: float, tests: int = 1) -> int | None:
    """Where the interval, as shown, lies of the ideal: -1, 1, or 0 if it holds it.

    For one of many tests it is first widened, by Bonferroni's rule.
    """
    if measured is None or measured.interval is None:
        return None
    value, *ends = rounded(measured)[1]
    if tests > 1:
        wide, usual = (t_quantile((1 - LEVEL) / 2 / count, inf) for count in (tests, 1))
        ends = [value + (end - value) * wide / usual for end in ends]
    return int(ends[0] > ideal) - int(ends[1] < ideal)


def _faults(statistics: Measures, tests: int = 1) -> list[str]:
    intercept, slope = map(statistics.get, CALIBRATION)
    faults = []
    if level := _side(intercept, 0, tests):
        too = "low" if level > 0 else "high"
        faults.append(f"too {too} on the whole: the calibration intercept is {shown(intercept)}")
    if spread := _side(slope, 1, tests):
        too = "too cautious" if spread > 0 else "too extreme"
        too = too if slope and (slope.value or 0) > 0 else "too often in the wrong order"
        faults.append(f"{too}: the calibration slope is {shown(slope)}")
    return faults


def calibration_in_words(performance: Performance) -> str:
    if classes := performance.classes:
        faults = [
            f"Its predictions of {label} are {fault}."
            for label, own in classes.items()
            for fault in _faults(own, len(CALIBRATION) * len(classes))
        ]
        if not faults:
            return "Allowing for the number of classes, the calibration of none is clearly off."
        more = " The table of classes shows further faults." * (len(faults) > FAULTS_SHOWN)
        return " ".join(faults[:FAULTS_SHOWN]) + more
    if faults := _faults(performance.statistics):
        return " ".join(f"Its predictions are {fault}." for fault in faults)
    intercept, slope = map(performance.statistics.get, CALIBRATION)
    if _side(slope, 1) is None:
        return ""
    also = "" if _side(intercept, 0) is None else f", nor its intercept, {shown(intercept)}, from 0"
    return f"Its calibration slope, {shown(slope)}, does not differ clearly from 1{also}."


def items(
    performance: Performance,
    beside: Mapping[str, Measures],
    name: str,
    evidence: Evidence,
    note: str,
) -> list[Item]:
    """`name` heads the model's own column, and `beside` has those of others."""
    own = performance.statistics
    rows = [["", name, *beside, "Ideal"]]
    for key, each in own.items():
        alike = {"form": each.form, "ideal": each.ideal}
        others = [
            theirs[key].model_copy(update=alike) if key in theirs else None
            for theirs in beside.values()
        ]
        rows.append([_label(each), shown(each), *map(shown, others), each.ideal])
    rows = rows if any(each.ideal for each in own.values()) else [row[:-1] for row in rows]
    found: list[Item] = [
        table("", rows, f"{BRACKETS} {note} {evidence.note} {evidence.gap}".strip())
    ]
    found.append(Plots([_plot(panel) for panel in evidence.panels]))
    if performance.classes:
        found += _classes(performance.classes)
    found += [_subgroups(column, groups, own) for column, groups in performance.subgroups.items()]
    if further := [_plot(panel) for panel in evidence.further]:
        found.append(Part("; ".join(plot.title for plot in further), [Plots(further)]))
    found += [Part(each.title, [table("", each.rows, each.note)]) for each in evidence.listings]
    return found


def _label(measured: Measured) -> str:
    return measured.label + ", in points" * (measured.form == "points")


def _plot(panel: Panel) -> Plot:
    is_named = len(panel.lines) > 1
    lines = [
        Line(x, y, name * is_named, panel.style, colour)
        for colour, (name, (x, y)) in enumerate(panel.lines.items())
    ]
    y_range = None if panel.floor is None else (panel.floor, float(y_values(lines).max()))
    return Plot(
        panel.title, panel.x, panel.y, lines, panel.caption, guide=panel.guide, y_range=y_range
    )


def _classes(classes: dict[str, Measures]) -> list[Table]:
    labels, first, tables = list(classes), next(iter(classes.values())), []
    for start in range(0, len(labels), CLASSES_A_TABLE):
        own = labels[start : start + CLASSES_A_TABLE]
        rows = [[_label(m), *(shown(classes[c][key]) for c in own)] for key, m in first.items()]
        title = "Each class against the rest; a row is called its likeliest" * (not start)
        tables.append(table(title, [["", *own], *rows]))
    return tables


def _subgroups(column: str, groups: dict[str, Group], whole: Measures) -> Table:
    keys = [key for key, each in whole.items() if each.is_main]
    has_events = any(group.events is not None for group in groups.values())
    rows = [[column, "Rows", *["Events"] * has_events, *(_label(whole[key]) for key in keys)]]
    for name, group in groups.items():
        events = text.MISSING if group.events is None else f"{group.events:,}"
        bounded = {key: each for key, each in group.statistics.items() if each.interval}
        cells = [shown(bounded.get(key), "\n") for key in keys]
        rows.append([name, f"{group.rows:,}", *[events] * has_events, *cells])
    note = (
        "A score is lower within a group if the column itself predicts, since its rows are more "
        "alike."
    )
    if any(text.MISSING in row for row in rows[1:]):
        note += f" A dash: under {FEWEST_ROWS} rows, or too few events or too little variety."
    return table(f"By {column}", rows, note)


def profile_in_words(profile: Profile | None, is_day: bool, levels: list[str] | None = None) -> str:
    """A number's median and quartiles, or the shares of some levels: by default the commonest."""
    if profile and profile.levels and not is_day:
        if profile.quartiles:  # a number with few values
            own = sorted(profile.levels, key=float)
            return ", ".join(f"{name} in {percent(profile.share(name))}" for name in own)
        names = list(profile.levels) if levels is None else levels
        shares = [f"{name} {percent(profile.share(name))}" for name in names[:LEVELS_SHOWN]]
        return ", ".join(shares) + ", …" * (len(names) > LEVELS_SHOWN)
    if profile and profile.quartiles:
        low, median, high = (figures(each, is_day=is_day) for each in profile.quartiles)
        return f"{median} ({low} to {high})"
    return text.MISSING
