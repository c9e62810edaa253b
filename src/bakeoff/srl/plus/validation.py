"""What each fold's frontier predicts for its held-out rows, and the choice of a size."""

import numpy as np

from bakeoff.srl.plus.frontier import Frontier
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.ranked.clipping import held_out_cells
from bakeoff.srl.selection import Fold
from bakeoff.srl.terms.term import Term

NEGLIGIBLE = 0.001  # of what the longest equation explains
CLEARLY = 2  # paired standard errors


def held_out(problem: Problem, fold: Fold, frontier: Frontier, sizes: int) -> np.ndarray:
    """By size, any class, and row. Numbers are held as if only the training rows were known."""
    held, trending, _ = held_out_cells(problem.vocabulary.columns, problem.table, fold)
    values: dict[Term, np.ndarray] = {}
    etas = np.empty((sizes, *np.shape(frontier.at(0).intercept), len(fold[1])))
    for position, eta in enumerate(etas):
        equation = frontier.at(position)
        eta.T[:] = equation.intercept
        for term, coef in zip(equation.terms, equation.coefs, strict=True):
            if term not in values:
                values[term] = term.values(trending if term.kind == "main" else held)
            eta += np.multiply.outer(coef, values[term])
    return problem.family.prediction(etas)


def choose_size(gains: np.ndarray, losses: np.ndarray) -> int:
    """The position of the shortest equation that loses next to nothing against the longest.

    `gains` are the frontier's, and `losses` are sizes by held-out rows. Doubtful terms are already
    shrunk, so keeping them costs less than following the noise in the losses would. The losses
    decide if that equation is no better than the shortest of all, or is clearly beaten: the search
    takes rows to be independent, and only the folds know of groups and time.
    """
    position = int(np.argmax(gains >= (1 - NEGLIGIBLE) * gains[-1]))
    errors = losses[: position + 1].mean(axis=1)
    best = int(errors.argmin())
    gaps = losses[position] - losses[best]
    beaten = gaps.mean() > CLEARLY * gaps.std() / np.sqrt(len(gaps))
    return best if beaten or errors[position] >= errors[0] else position
