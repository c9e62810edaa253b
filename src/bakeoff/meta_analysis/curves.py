"""Small plots of one fit's test predictions, as SVG paths: a report holds a thousand of them."""

from dataclasses import dataclass

import numpy as np

SIDE = 100  # of the square in which a path is drawn
MOST_DOTS = 400


@dataclass(frozen=True)
class Thumbnail:
    x_label: str
    y_label: str
    path: str
    guide: str  # what chance would give, or for predicted against observed, perfection
    dots: bool = False
    low: str = "0"
    high: str = "1"


def roc_plot(false_rate: np.ndarray, true_rate: np.ndarray) -> Thumbnail:
    return Thumbnail(
        "False positive rate", "True positive rate", _line(false_rate, true_rate), _diagonal()
    )


def precision_recall_plot(recall: np.ndarray, precision: np.ndarray) -> Thumbnail:
    # Steps, since precision does not change linearly between two thresholds.
    steps = _line(np.r_[0, np.repeat(recall, 2)[:-1]], np.repeat(precision, 2))
    return Thumbnail("Recall", "Precision", steps, _line(np.array([0, 1]), precision[[-1, -1]]))


def scatter_plot(observed: np.ndarray, predicted: np.ndarray) -> Thumbnail:
    """The observed values set the axes, for all models; a wild prediction sits on the edge."""
    spare = 0.1 * np.ptp(observed) or 1
    low, high = observed.min() - spare, observed.max() + spare
    shown = np.linspace(0, len(observed) - 1, min(len(observed), MOST_DOTS)).astype(int)
    x, y = ((values[shown] - low) / (high - low) for values in (observed, predicted))
    dots = "".join(f"M{point}h0" for point in _points(x, y))
    return Thumbnail("Observed", "Predicted", dots, _diagonal(), True, _short(low), _short(high))


def _short(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"


def _diagonal() -> str:
    return f"M0 {SIDE} {SIDE} 0"


def _line(x: np.ndarray, y: np.ndarray) -> str:
    return "M" + " ".join(_points(x, y))


def _points(x: np.ndarray, y: np.ndarray) -> list[str]:
    grid = np.rint(SIDE * np.clip(np.c_[x, 1 - y], 0, 1)).astype(int)
    moved = np.r_[True, np.diff(grid, axis=0).any(axis=1)]
    return [f"{across} {down}" for across, down in grid[moved].tolist()]


PLOTS = {"roc": roc_plot, "precision_recall": precision_recall_plot, "scatter": scatter_plot}
