"""What each fold's frontier predicts for its held-out rows, and the choice of a size."""

import numpy as np

from bakeoff.srl.plus.frontier import Frontier
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.ranked.clipping import held_out_cells
from bakeoff.srl.selection import Fold
from bakeoff.srl.terms.term import Term

CLEARLY = 2.5  # paired standard errors


def held_out(problem: Problem, fold: Fold, frontier: Frontier, sizes: int) -> np.ndarray:
    """Predict by size, any class, and row. Numbers are clipped to the fold's training rows."""
    for_curves, for_lines, _ = held_out_cells(problem.vocabulary.columns, problem.table, fold)
    values: dict[Term, np.ndarray] = {}
    etas = np.empty((sizes, *np.shape(frontier.at(0).intercept), len(fold[1])))
    for position, eta in enumerate(etas):
        equation = frontier.at(position)
        eta.T[:] = equation.intercept
        for term, coef in zip(equation.terms, equation.coefs, strict=True):
            if term not in values:
                values[term] = term.values(for_lines if term.kind == "main" else for_curves)
            eta += np.multiply.outer(coef, values[term])
        if equation.bounds:
            eta.clip(*equation.bounds, out=eta)
    return problem.family.prediction(etas)


def choose_size(enough: int, losses: np.ndarray) -> int:
    """The frontier's own choice of a position, unless a shorter equation clearly beats it.

    `losses` are sizes by held-out rows. Doubtful terms are already shrunk, so keeping them costs
    less than following the noise in the losses would. But the search takes rows to be independent,
    and only the folds know of groups and time.
    """
    best = int(losses[: enough + 1].mean(axis=1).argmin())
    gaps = losses[enough] - losses[best]
    return best if gaps.mean() > CLEARLY * gaps.std() / np.sqrt(len(gaps)) else enough
