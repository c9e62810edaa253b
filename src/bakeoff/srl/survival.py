"""What the estimators of a time to an event share: the outcome, absolute risk and Harrell's C."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.validation import check_is_fitted

from bakeoff.srl.base import TermModel
from bakeoff.srl.baseline import Baseline
from bakeoff.srl.concordance import concordance
from bakeoff.srl.equation import Equation
from bakeoff.srl.frames import as_frame
from bakeoff.srl.sample import Sample, row_amounts
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.terms.columns import Encoded, as_numbers


def events_and_times(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """From two fields or columns. The event is the one of 0s and 1s, or the first if both are."""
    if isinstance(y, np.ndarray) and y.dtype.names:
        y = pd.DataFrame(y)
    if np.ndim(y) != 2 or np.shape(y)[1] != 2:
        raise ValueError("y needs two columns or fields: the event (0 or 1), and the time.")
    events, times = (np.ascontiguousarray(as_numbers(cells)) for _, cells in as_frame(y).items())
    assert_all_finite(events + times, input_name="y")
    if not np.isin(events, (0, 1)).all():
        events, times = times, events
    if not np.isin(events, (0, 1)).all():
        raise ValueError("One column of y must be 1 (or True) for an event, and 0 if censored.")
    if times.min() < 0:
        raise ValueError(f"A time must not be negative, but y has {times.min():g}.")
    return events, times


def _check_horizon(horizon: float) -> None:
    if not horizon >= 0:
        raise ValueError(f"horizon must be a time of 0 or more, but is {horizon}.")


class TermSurvival(TermModel):
    """In the examples, `survival` was fitted to X and an `outcome` of events and times."""

    _links = (Cox.link,)

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        sample_weight: Any = None,
        horizons: Sequence[float] = (),
    ) -> Self:
        """Fit the candidate models, choose one by cross-validation, and return the estimator.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
            Columns of dtype category, string or bool are factors. Cells may be missing.
        y : structured array of (event, time), or two columns in either order
            The event is the column of 0s and 1s, and is 0 where the time is censored.
        groups, sample_weight : array of shape (rows,), optional
            The rows of a group stay in one fold. Only the weights' proportions matter.
        horizons : sequence of float, optional
            Further times at which `baseline_`, and so `predict_risk`, must be exact.

        Examples
        --------
        >>> model = SparsityRankedSurvival().fit(X, outcome, horizons=[123.4])
        >>> 123.4 in model.baseline_["time"].tolist()
        True
        """
        self._horizons = np.ravel(horizons).astype(float)
        for horizon in self._horizons:
            _check_horizon(horizon)
        return self._fit_rows(X, y, groups, sample_weight)

    @property
    def baseline_(self) -> pd.DataFrame:
        """The `cumulative_hazard` by each `time`, of a row whose log relative hazard is 0."""
        return self._baseline().as_frame()

    def predict(self, X: Any) -> np.ndarray:
        """The log relative hazard of each row of X. Its mean over the training rows is 0.

        Examples
        --------
        >>> bool(abs(survival.predict(X).mean()) < 1e-9)
        True
        """
        return self._linear_predictor(X)

    def predict_risk(self, X: Any, horizon: float) -> np.ndarray:
        """The chance of the event by a time: 1 - exp(-H(horizon) * exp(predict(X))).

        H is `baseline_`. It jumps at the times that several rows share, and is exact there and at
        the `horizons` of `fit`. Elsewhere it is within a few events of the exact step function.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
        horizon : float
            Past the longest training time the risk stays level, with a warning.

        Examples
        --------
        >>> bool((survival.predict_risk(X, 100) < survival.predict_risk(X, 200)).all())
        True
        """
        eta = self.predict(X)
        baseline = self._baseline_to(horizon)
        return -np.expm1(-baseline.at(horizon) * self._as_fitted.link.mean(eta))

    def predict_interval(
        self, X: Any, level: float = 0.95, horizon: float | None = None
    ) -> np.ndarray:
        """The low and the high end of a confidence interval for each row, as rows by 2.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
        level : float
        horizon : float, optional
            With it the interval is for `predict_risk`, and without it for `predict`.

        Examples
        --------
        >>> survival.predict_interval(X, horizon=100).shape
        (442, 2)
        """
        check_is_fitted(self)
        if horizon is not None:
            self._baseline_to(horizon)
        return self._interval(X, level, horizon)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's C: the share of pairs in which the earlier event has the higher hazard.

        Equal hazards count a half. A row that is censored at the time of an event outlived it.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`. A pair's weight is the product of its rows' weights.

        Examples
        --------
        >>> survival.score(X, outcome) > 0.7
        True
        """
        risks = self.predict(X)
        events, times = events_and_times(y)
        if len(risks) != len(times):
            raise ValueError(f"X has {len(risks)} rows, but y has {len(times)}.")
        weights = 1 if sample_weight is None else sample_weight
        return concordance(events, times, risks, row_amounts(weights, len(risks), "sample_weight"))

    def _baseline(self) -> Baseline:
        assert self._as_fitted.baseline is not None
        return self._as_fitted.baseline

    def _baseline_to(self, horizon: float) -> Baseline:
        """The baseline, with a warning if it ends before a horizon."""
        _check_horizon(horizon)
        baseline = self._baseline()
        if horizon > baseline.times[-1]:
            warnings.warn(
                f"No training row was followed past {baseline.times[-1]:g}, so the risk by "
                f"{horizon:g} is given as the risk by then.",
                stacklevel=3,
            )
        return baseline

    def _outcome(self, y: Any, weights: np.ndarray | None) -> tuple[Cox, np.ndarray]:
        family = self._family_of(y, weights)
        if not family.y @ family.weights:
            raise ValueError("y has no event, and a survival model needs some.")
        return family, family.y

    def _family_of(self, y: Any, weights: np.ndarray | None = None) -> Cox:
        return Cox(*events_and_times(y), weights)

    def _completed(self, equation: Equation, sample: Sample, table: Encoded) -> Equation:
        family = sample.family
        assert isinstance(family, Cox)
        eta = equation.nonzero().linear_predictor(table, len(family))
        hazard = partial(family.cumulative_hazard, eta)
        baseline = Baseline.of(hazard, family.y, family.times, family.weights, self._horizons)
        return replace(equation, baseline=baseline)

    def _response(self, equation: Equation, frame: pd.DataFrame) -> np.ndarray:
        return equation.linear_predictor(equation.encode(frame), len(frame))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
