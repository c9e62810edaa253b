"""What an outcome has to show of predictions for unseen rows. A report only lays it out."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from bakeoff.outcomes.estimates import Estimate

Curve = tuple[np.ndarray, np.ndarray]
Form = Literal["points", "percent", "number"]  # how a reader is shown a value
ROWS_A_BIN = 30


@dataclass(frozen=True)
class Statistic:
    name: str  # its key in JSON
    label: str
    estimate: Estimate
    form: Form = "number"
    is_main: bool = False  # whether tables of subgroups show it too
    ideal: str = ""

    def at(self, threshold: float) -> "Statistic":
        return replace(self, label=f"{self.label} at {threshold:g}")


def calibration_statistics(intercept: Estimate, slope: Estimate) -> list[Statistic]:
    return [
        Statistic("calibration_intercept", "Calibration intercept", intercept, ideal="0"),
        Statistic("calibration_slope", "Calibration slope", slope, is_main=True, ideal="1"),
    ]


def means(what: str, observed: Estimate, predicted: Estimate, form: Form) -> list[Statistic]:
    return [
        Statistic("observed", f"Observed {what}", observed, form, True),
        Statistic("predicted", f"Predicted {what}", predicted, form, True),
    ]


def observed_to_expected(observed: Estimate, predicted: Estimate) -> Statistic:
    ratio = observed.over(predicted)
    return Statistic("observed_to_expected", "Observed ÷ expected", ratio, ideal="1")


@dataclass(frozen=True)
class Panel:
    title: str
    x: str
    y: str
    lines: dict[str, Curve]
    caption: str
    style: Literal["line", "points", "steps"] = "line"
    guide: Literal["diagonal"] | float | None = "diagonal"
    floor: float | None = None  # where the vertical axis starts, whatever lies below


def calibration_panel(
    what: str, lines: dict[str, Curve], title: str = "Calibration", remark: str = ""
) -> Panel:
    caption = f"A point is a group of rows with like predictions. Dashed: agreement.{remark}"
    return Panel(title, f"Predicted {what}", f"Observed {what}", lines, caption, "points")


@dataclass(frozen=True)
class Listing:
    title: str
    rows: list[list[str]]  # the header first
    note: str


@dataclass(frozen=True)
class Evidence:
    panels: list[Panel]
    listings: list[Listing] = field(default_factory=list)
    note: str = ""  # on the statistics
    gap: str = ""  # what these rows cannot show
    further: list[Panel] = field(default_factory=list)  # for a reader who asks


def bins(predicted: np.ndarray, different_rows: int, most: int = 10) -> list[np.ndarray]:
    """Positions in groups of about equal size, by rising prediction. Equal ones stay together.

    Repeats predict a row many times.
    """
    count = int(np.clip(different_rows // ROWS_A_BIN, 3, most))
    order = np.argsort(predicted, kind="stable")
    cuts = predicted[order][len(order) * np.arange(1, count) // count]
    groups = np.split(order, np.searchsorted(predicted[order], cuts))
    return [group for group in groups if len(group)]


def percent(share: float) -> str:
    return f"{share:.1%}" if np.isfinite(share) else "–"
