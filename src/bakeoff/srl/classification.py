"""What the estimators of classes share."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from bakeoff.srl.base import TermModel
from bakeoff.srl.equation import Equation
from bakeoff.srl.sample import Sample
from bakeoff.srl.solver.families import Binomial, Family, Multinomial
from bakeoff.srl.terms.columns import Encoded


class TermClassifier(ClassifierMixin, TermModel):
    """y has two or more labels. In the examples, `classifier` was fitted to `X, y > 140`."""

    _links = (Binomial.link, Multinomial.link)

    def decision_function(self, X: Any) -> np.ndarray:
        """For each row of X, the log odds of `classes_[1]` or, of more classes, each one's score.

        Examples
        --------
        >>> classifier.decision_function(X).shape
        (442,)
        """
        return self._linear_predictor(X).T

    def predict_proba(self, X: Any) -> np.ndarray:
        """For each row of X, the probability of each class, in the order of `classes_`.

        Examples
        --------
        >>> classifier.predict_proba(X).shape
        (442, 2)
        """
        eta = self._linear_predictor(X)
        link = self._as_fitted.link
        if link.has_scores:
            return link.mean(eta).T
        return np.column_stack([link.mean(-eta), link.mean(eta)])

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row of X.

        Examples
        --------
        >>> classifier.predict(X.head(2)).tolist()
        [True, False]
        """
        eta = self._linear_predictor(X)
        return self.classes_[eta.argmax(axis=0) if eta.ndim > 1 else (eta > 0).astype(int)]

    def _outcome(self, y: Any, weights: np.ndarray | None) -> tuple[Family, np.ndarray]:
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise ValueError("Input y contains NaN. Drop the rows whose outcome is missing.")
        if y.dtype.kind == "f":
            assert_all_finite(y, input_name="y")
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) > 2:
            check_classification_targets(y)
        if len(classes) < 2:
            raise ValueError("y has only one class, and a classifier needs two.")
        self.classes_ = classes
        return self._family_of(y, weights), codes.astype(float)

    def _family_of(self, y: Any, weights: np.ndarray | None = None) -> Family:
        y = np.ravel(y)
        indicators = np.array([y == label for label in self.classes_], float)
        if len(indicators) == 2:
            return Binomial(indicators[1], weights)
        return Multinomial(indicators, weights)

    def _completed(self, equation: Equation, sample: Sample, table: Encoded) -> Equation:
        return replace(equation, classes=tuple(self.classes_.tolist()))
