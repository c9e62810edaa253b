"""What the estimators of a number or a count share."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import assert_all_finite, column_or_1d

from bakeoff.srl.base import TermModel
from bakeoff.srl.sample import row_amounts
from bakeoff.srl.solver.families import Family, Gaussian, Poisson


class TermRegressor(RegressorMixin, TermModel):
    family: str

    _links = (Gaussian.link, Poisson.link)

    def fit(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None, exposure: Any = None
    ) -> Self:
        """Fit the candidate models, choose one by cross-validation, and return the estimator.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
            Columns of dtype category, string or bool are factors. Cells may be missing.
        y : array of shape (rows,)
        groups, sample_weight : array of shape (rows,), optional
            The rows of a group stay in one fold. Only the weights' proportions matter.
        exposure : array of shape (rows,), optional
            Makes y a Poisson count with the mean exposure * exp(equation). `cv_predictions_` are
            then rates.

        Examples
        --------
        >>> SparsityRankedRegressor().fit(X, y, exposure=2 + X["age"]).link_
        'log'
        """
        return self._fit_rows(X, y, groups, sample_weight, exposure=exposure)

    def predict(self, X: Any, exposure: Any = None) -> np.ndarray:
        """The expected outcome of each row.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
        exposure : number or array of shape (rows,), optional
            For a model of counts. Without it the predictions are rates.

        Examples
        --------
        >>> model.predict(X).shape
        (442,)
        """
        eta = self._linear_predictor(X)
        means = self._as_fitted.link.mean(eta)
        if exposure is None:
            return means
        if self.link_ != Poisson.link:
            raise ValueError("This model is not one of counts, so it takes no exposure.")
        return means * row_amounts(exposure, len(means), "exposure")

    def _has_log_link(self) -> bool:
        return self.family == "poisson"

    def _outcome(
        self, y: Any, weights: np.ndarray | None, exposure: Any = None
    ) -> tuple[Family, np.ndarray]:
        y = _finite(y)
        if exposure is None and not self._has_log_link():
            return Gaussian(y, weights), y
        if y.min() < 0 or y.max() == 0:
            raise ValueError("A Poisson outcome must be at least 0, and somewhere above it.")
        exposure = row_amounts(1 if exposure is None else exposure, len(y), "exposure")
        impossible = np.count_nonzero(y[exposure == 0])
        if impossible:
            raise ValueError(
                f"Events need some exposure, but it is zero in {impossible} such rows."
            )
        return Poisson(y / np.where(exposure > 0, exposure, 1), weights, exposure), y

    def _family_of(self, y: Any, weights: np.ndarray | None = None) -> Family:
        family = Poisson if self.link_ == Poisson.link else Gaussian
        return family(_finite(y), weights)


def _finite(y: Any) -> np.ndarray:
    y = column_or_1d(y, dtype=float, warn=True)
    assert_all_finite(y, input_name="y")
    return np.ascontiguousarray(y)
