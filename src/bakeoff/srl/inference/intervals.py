"""An equation's confidence intervals. They need neither scikit-learn nor numba."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from bakeoff.srl.equation import Equation
from bakeoff.srl.inference.extras import values_of
from bakeoff.srl.inference.records import Uncertainty
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.links import LINKS

NO_INTERVALS = (
    "This model has no confidence intervals. If it was stored by an earlier release, fitted in a "
    "study or with intervals=False, or changed after it was fitted, fit it again. An equation of "
    "over 2,000 coefficients never has any."
)
BLOCK = 10_000  # rows at a time, to bound the memory


def uncertainty_of(equation: Equation) -> Uncertainty | None:
    """None if the equation has none, or no longer has the terms that it is about."""
    found = equation.uncertainty
    return found if found and set(found.terms) == set(equation.terms) else None


def of_predictions(
    equation: Equation,
    table: Encoded,
    n_rows: int,
    level: float = 0.95,
    horizon: float | None = None,
) -> np.ndarray:
    """Rows by any classes by (low, high), for the mean or the probability.

    For times it is the risk by a `horizon`, or without one the log relative hazard.
    """
    found = uncertainty_of(equation)
    if found is None:
        raise ValueError(NO_INTERVALS)
    basis = _basis(equation, found, table, n_rows)
    if equation.baseline is None or horizon is None:
        ends = _ends(equation, table, basis, found.of_predictions, found.leftover, level)
        return (ends if equation.baseline else means_at(equation, ends)).T

    assert found.hazards is not None
    tables = (replace(equation.baseline, cumulative_hazards=each) for each in found.hazards)
    hazard, variance = (each.at(horizon) for each in tables)
    own_hazard = equation.baseline.at(horizon)
    error = found.of_predictions.copy()
    basis[0] = 1  # the constant now stands for the log of the cumulative hazard
    if hazard and own_hazard:
        error[0, 0, 0] += np.log(hazard / own_hazard)
    leftover = found.leftover + (variance / hazard**2 if hazard else 0)
    ends = _ends(equation, table, basis, error, leftover, level)
    return -np.expm1(-own_hazard * equation.link.mean(ends)).T


def of_curve(equation: Equation, name: str, table: Encoded) -> np.ndarray:
    """The 95% ends by any classes by rows, along a predictor, on the scale of `log_odds`."""
    found = equation.uncertainty
    assert found is not None
    basis = _basis(equation, found, table, len(table[name]))
    if name not in found.leftovers:  # its effect is among all that the equation omits
        return _ends(equation, table, basis, found.of_predictions, found.leftover, 0.95)
    return _ends(equation, table, basis, found.of_effects, found.leftovers[name], 0.95)


def of_changes(equation: Equation, name: str, start: Encoded, end: Encoded) -> np.ndarray:
    """The estimate and 95% ends by any classes by rows, of the change in `log_odds`."""
    etas = [equation.linear_predictor(table) for table in (start, end)]
    change = log_odds(equation, etas[1]) - log_odds(equation, etas[0])
    found = uncertainty_of(equation)
    if found is None:
        return np.array([change, np.nan * change, np.nan * change])
    before, after = (
        _errors(equation, eta, found.of_effects, _basis(equation, found, table, len(table[name])))
        for eta, table in zip(etas, (start, end), strict=True)
    )
    errors = after - before
    leftover = 2 * _leftover_share(equation) * found.leftovers.get(name, 0)
    sd = np.sqrt((errors[..., 1:] ** 2).sum(axis=-1) + leftover)
    return np.array([change, *_around(change, change + errors[..., 0], sd, found, 0.95)])


def of_terms(equation: Equation) -> pd.DataFrame:
    """Each term's `estimate`, `low` and `high` in the printed units, and if it was `forced`."""
    estimate = np.ptp(equation.coefs, axis=1) if equation.link.has_scores else equation.coefs
    found = uncertainty_of(equation)
    ends = np.full((2, len(estimate)), np.nan)
    if found is not None:
        place = {term: j for j, term in enumerate(found.terms)}
        bias, sd = found.of_terms[[place[term] for term in equation.terms]].T
        ends = _around(estimate, estimate + bias, sd, found, 0.95)
    units = [term.unit for term in equation.terms]
    table = pd.DataFrame((np.array([estimate, *ends]) / units).T, None, ["estimate", "low", "high"])
    return table.assign(forced=np.array([term in equation.forced for term in equation.terms], bool))


def log_odds(equation: Equation, eta: np.ndarray) -> np.ndarray:
    """Of several classes, each one's log odds against the rest. Otherwise the linear predictor."""
    if not equation.link.has_scores:
        return eta
    return eta - np.logaddexp.reduce(_rivals(eta), axis=1)


def means_at(equation: Equation, values: np.ndarray) -> np.ndarray:
    """The inverse of `log_odds`."""
    return (LINKS["logit"] if equation.link.has_scores else equation.link).mean(values)


def _rivals(eta: np.ndarray) -> np.ndarray:
    """For each class, the scores of all the others."""
    return np.where(np.eye(len(eta), dtype=bool)[..., None], -np.inf, eta)


def _basis(equation: Equation, found: Uncertainty, table: Encoded, n_rows: int) -> np.ndarray:
    """The functions that make up the error, by rows. A relative hazard has no constant."""
    values = [np.full(n_rows, float(equation.baseline is None))]
    values += [term.values(table) for term in found.terms]
    values += values_of(equation.encoder.by_name, found.extras, table)
    return (np.array(values) - found.centres[:, None]) / found.scales[:, None]


def _errors(
    equation: Equation, eta: np.ndarray, error: np.ndarray, basis: np.ndarray
) -> np.ndarray:
    """The error of `log_odds`, by any classes by rows: its mean, and then its variance's roots."""
    errors = basis.T @ error
    if not equation.link.has_scores:
        return errors[0]
    scores = eta + errors[..., 0]
    rivals = _rivals(scores)
    shares = np.exp(rivals - np.logaddexp.reduce(rivals, axis=1, keepdims=True))
    errors -= np.einsum("kji,jir->kir", shares, errors, optimize=True)  # the delta method
    errors[..., 0] = log_odds(equation, scores) - log_odds(equation, eta)
    return errors


def _leftover_share(equation: Equation) -> float:
    """The variance of `log_odds` where each score has a variance of 1 and the classes are even."""
    return 1 + 1 / (len(equation.classes) - 1) if equation.link.has_scores else 1


def _ends(
    equation: Equation,
    table: Encoded,
    basis: np.ndarray,
    error: np.ndarray,
    leftover: float,
    level: float,
) -> np.ndarray:
    assert equation.uncertainty is not None
    eta = replace(equation, bounds=None).linear_predictor(table, basis.shape[1])
    bias = np.empty(eta.shape)
    variance = np.full(eta.shape, leftover * _leftover_share(equation), float)
    for start in range(0, basis.shape[1], BLOCK):
        rows = (..., slice(start, start + BLOCK))
        errors = _errors(equation, eta[rows], error, basis[rows])
        bias[rows] = errors[..., 0]
        variance[rows] += (errors[..., 1:] ** 2).sum(axis=-1)
    estimate = log_odds(equation, eta)
    ends = _around(estimate, estimate + bias, np.sqrt(variance), equation.uncertainty, level)
    return ends if equation.bounds is None else np.clip(ends, *equation.bounds)


def _around(
    estimate: np.ndarray, centre: np.ndarray, sd: np.ndarray, found: Uncertainty, level: float
) -> np.ndarray:
    """The usual interval about a centre, stretched if it does not hold the equation's estimate."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, but is {level}.")
    if found.freedom is None:
        reach = NormalDist().inv_cdf((1 + level) / 2) * sd
    else:
        from scipy.special import stdtrit  # a prediction without intervals need not wait for it

        reach = stdtrit(found.freedom, (1 + level) / 2) * sd
    return np.array([np.minimum(centre - reach, estimate), np.maximum(centre + reach, estimate)])
