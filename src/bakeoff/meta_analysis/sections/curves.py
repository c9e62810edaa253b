"""Small plots of each model's test predictions on one dataset.

A report holds a thousand of them, and an Axes takes 50 ms. So a row of plots is one bare figure,
with a path for each curve, and its caption says what the axes are.
"""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from bakeoff.outcomes import Binary, Outcome
from bakeoff.render.figures import BLUE, GREY, Chart, blank_figure, short
from bakeoff.render.text import significant

SIDE = 96  # points, of one plot
GAP = 16  # points between plots, and for a plot's name
ACROSS = 6  # plots
MOST_DOTS = 400
DIAGONAL = np.array([[0, 0], [1, 1]])
FRAME = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])

Scored = Mapping[str, tuple[Outcome, np.ndarray]]  # by label: the test rows, and a model's scores


def curves(models: Scored) -> list[Chart]:
    """The plots that suit the outcome; none for a kind that has none."""
    outcome = next(iter(models.values()))[0]
    if isinstance(outcome, Binary):
        return _roc_and_precision(models, outcome.baseline())
    if outcome.headline.is_loss_explained:  # it predicts a mean
        return [_scatter(models, outcome.values)]
    return []


def _roc_and_precision(models: Scored, prevalence: float) -> list[Chart]:
    from sklearn.metrics import roc_curve

    rocs = {}
    precisions = {}
    for label, (outcome, score) in models.items():
        false_rate, recall, _ = roc_curve(
            outcome.values, score, sample_weight=outcome.weights, drop_intermediate=False
        )
        rocs[label] = np.c_[false_rate, recall]
        found = prevalence * recall[1:]
        precision = found / (found + (1 - prevalence) * false_rate[1:])
        # Steps, since precision does not change linearly between two thresholds.
        precisions[label] = np.c_[np.repeat(recall, 2)[1:-1], np.repeat(precision, 2)]
    chance = np.array([[0, prevalence], [1, prevalence]])
    ending = "from 0 to 1. The dashed line is chance."
    return [
        Chart(_small_multiples(rocs, DIAGONAL), f"True against false positive rate, {ending}"),
        Chart(_small_multiples(precisions, chance), f"Precision against recall, {ending}"),
    ]


def _scatter(models: Scored, observed: np.ndarray) -> Chart:
    """The observed values set the axes, for all models; a wild prediction sits on the edge."""
    spare = 0.1 * np.ptp(observed)
    low = observed.min() - spare
    high = observed.max() + spare
    dots = {}
    for label, (outcome, score) in models.items():
        predicted = score * outcome.arrays().get("exposure", 1)
        shown = np.linspace(0, len(score) - 1, min(len(score), MOST_DOTS)).astype(int)
        dots[label] = (np.c_[outcome.values, predicted][shown] - low) / (high - low)
    caption = (
        f"Predicted against observed, from {significant(low)} to {significant(high)}. "
        "The diagonal is perfection."
    )
    return Chart(_small_multiples(dots, DIAGONAL, as_dots=True), caption)


def _small_multiples(
    plots: Mapping[str, np.ndarray], guide: np.ndarray, as_dots: bool = False
) -> Figure:
    """Draw each label's points, whose coordinates run from 0 to 1, in a square of its own."""
    step = SIDE + GAP
    width = step * min(len(plots), ACROSS)
    height = step * -(-len(plots) // ACROSS) + 1
    figure = blank_figure(width / 72, height / 72, layout=None)
    in_points = Affine2D().scale(1 / 72) + figure.dpi_scale_trans
    frames: list[Path] = []
    guides: list[Path] = []
    drawn: list[Path] = []
    for position, (label, points) in enumerate(plots.items()):
        row, column = divmod(position, ACROSS)
        corner = np.array([1 + step * column, height - step * (row + 1)])
        figure.text(
            corner[0], corner[1] + SIDE + 4, short(label, 18, 1), size=9, transform=in_points
        )
        frames.append(Path(corner + SIDE * FRAME))
        guides.append(Path(corner + SIDE * guide))
        drawn.append(_path(corner + np.rint(SIDE * points.clip(0, 1)), as_dots))
    for paths, style in [
        (frames, {"color": "#BBBBBB", "linewidth": 0.6}),
        (guides, {"color": GREY, "linewidth": 0.6, "linestyle": (0, (5, 5))}),
        (drawn, {"color": (BLUE, 0.6), "linewidth": 3} if as_dots else {"color": BLUE}),
    ]:
        path = Path.make_compound_path(*paths)
        patch = PathPatch(path, fill=False, capstyle="round", transform=in_points, **style)
        figure.add_artist(patch)
    return figure


def _path(points: np.ndarray, as_dots: bool) -> Path:
    """A line through the points, or at each of them a line so short that it shows as a dot."""
    moved = np.r_[True, np.diff(points, axis=0).any(axis=1)]
    if not as_dots:
        return Path(points[moved])
    ends = points[moved][:, None] + [[0, 0], [0.1, 0]]
    return Path(ends.reshape(-1, 2), np.tile([Path.MOVETO, Path.LINETO], len(ends)))
