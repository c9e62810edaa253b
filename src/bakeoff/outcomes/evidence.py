"""What an outcome has to show of test predictions besides a score. A report only lays it out."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Curve = tuple[np.ndarray, np.ndarray]
ROWS_A_BIN = 30


@dataclass(frozen=True)
class Panel:
    title: str
    x: str
    y: str
    lines: dict[str, Curve]
    style: Literal["line", "points", "steps"] = "line"
    guide: Literal["diagonal"] | float | None = "diagonal"


@dataclass(frozen=True)
class Listing:
    title: str
    rows: list[list[str]]  # the header first
    note: str


@dataclass(frozen=True)
class Evidence:
    title: str
    panels: list[Panel]
    caption: str
    listings: list[Listing] = field(default_factory=list)


def bins(predicted: np.ndarray, different_rows: int, most: int = 10) -> list[np.ndarray]:
    """Positions in groups of equal size, by rising prediction. Repeats predict a row many times."""
    count = int(np.clip(different_rows // ROWS_A_BIN, 3, most))
    return np.array_split(np.argsort(predicted, kind="stable"), count)


def percent(share: float) -> str:
    return f"{share:.1%}" if np.isfinite(share) else "–"
