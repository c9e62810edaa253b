"""A scorecard for some rows, with how to read it and what it loses against the equation."""

import numpy as np
import pandas as pd

from bakeoff.comparison.export.scorecard import Scorecard, shown
from bakeoff.comparison.model import StoredModel, response
from bakeoff.comparison.options import Scaling
from bakeoff.comparison.reasons import MULTIPLIED
from bakeoff.outcomes import Outcome
from bakeoff.reading.schema import Given
from bakeoff.srl.terms.columns import Column, Encoded, Factor
from bakeoff.store.results import read_dataset

SIMULATED = 2000  # rows


def scorecard_for(
    stored: StoredModel, scaling: Scaling, given: Given | None
) -> tuple[Scorecard, list[str]]:
    """Make it for the given rows, or else the training rows, or else simulated ones."""
    outcome = None
    if given is not None:
        rows = stored.rows(given)
        labelled = stored.schema.labelled(rows)
        predictors = rows.predictors.iloc[labelled.kept]
        outcome = labelled.outcome
        source = "given rows"
    elif stored.table and stored.table.is_dir():
        dataset = read_dataset(stored.table)
        predictors = dataset.predictors
        outcome = dataset.outcome
        source = "training rows"
    else:
        random = np.random.default_rng(0)
        columns = stored.equation.columns.items()
        predictors = pd.DataFrame({name: _drawn(column, random) for name, column in columns})
        source = "simulated rows (pass --rows for real ones)"
    table = stored.encoded(predictors)
    card = Scorecard.of(stored.equation, table, scaling)
    loss = f"On {len(predictors):,} {source}, {_loss(stored, card, table, outcome)}"
    return card, [_scale(stored, card, scaling), *_fills(stored, card), loss]


def _drawn(column: Column, random: np.random.Generator) -> np.ndarray:
    if isinstance(column, Factor):
        return random.choice(column.labels, SIMULATED)
    marks = sorted([column.low, column.typical, column.high, *column.quantiles])
    return random.choice(marks, SIMULATED)


def _scale(stored: StoredModel, card: Scorecard, scaling: Scaling) -> str:
    rule = stored.schema.outcome
    if rule.positive_class:
        return (
            f"At {scaling.base_score} points the odds against {rule.target} = "
            f"{rule.positive_class} are {scaling.base_odds:g} to 1, and every "
            f"{scaling.points_to_double:g} more points double them."
        )
    if rule.classes:
        return f"A class's probability is in proportion to exp({card.worth:g} × its points)."
    unit = f", for one unit of {rule.exposure}" if rule.exposure else ""
    return f"{stored.equation.link.axis_label} = {card.worth:g} × points{unit}."


def _fills(stored: StoredModel, card: Scorecard) -> list[str]:
    """What a blank counts as within a quantity such as a ratio."""
    columns = stored.equation.columns
    axes = (axis for each in card.characteristics for axis in each.axes)
    names = dict.fromkeys(n for axis in axes if axis.name not in columns for n in axis.columns)
    fills = [f"{name} as {shown(stored, name, columns[name].typical)}" for name in names]
    return [f"In a formula, count a blank {', '.join(fills)}."] if fills else []


def _loss(stored: StoredModel, card: Scorecard, table: Encoded, outcome: Outcome | None) -> str:
    equation = stored.equation
    exact = equation.linear_predictor(table)
    banded = np.clip(card.linear_predictor(table), *equation.bounds or (None, None))
    errors = np.ptp(banded - exact, axis=0) if len(banded) > 1 else np.abs(banded[0] - exact)
    sizes = np.quantile(errors, [0.5, 0.95, 1])
    multiplied = MULTIPLIED.get(equation.link.name)
    median, most, largest = (f"{x:.3g}" for x in (sizes if multiplied is None else np.exp(sizes)))
    words = (
        f"the scorecard misses the equation's {(multiplied or 'prediction').strip()} by "
        f"{'' if multiplied is None else 'a factor of '}{median} in the median row, by at most "
        f"{most} in 95% of rows, and by {largest} at worst."
    )
    if outcome is None:
        return words
    own, of_equation = (
        outcome.headline_score(outcome.prediction(response(equation, eta)))
        for eta in (banded.reshape(exact.shape), exact)
    )
    metric = outcome.headline.short
    return f"{words} Its {metric} is {own:.4f}, and the equation's is {of_equation:.4f}."
