"""What every estimator here shares: checking input, predicting, and explaining a sum of terms."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from bakeoff.srl import storage
from bakeoff.srl.bare import BareModel
from bakeoff.srl.explain import effects, equation, grouping, summary
from bakeoff.srl.sample import Sample, row_amounts
from bakeoff.srl.selection import CrossValidation, Tuning, make_folds
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Binomial, Family, Gaussian, Multinomial, Poisson
from bakeoff.srl.terms.columns import Encoded, Factor
from bakeoff.srl.terms.frames import array_names, as_frame, own_names
from bakeoff.srl.terms.sums import TermSum

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@cache
def _thread_pools() -> ThreadpoolController:
    """NumPy and SciPy each have one. A fit uses them in turn, and their idle threads, which spin,
    would make it twice as slow.
    """
    return ThreadpoolController()


class TermModel(BareModel, BaseEstimator, ABC):
    """A `BareModel` with the search that finds it."""

    cv: Any
    random_state: Any
    local_fdr_: np.ndarray
    candidate_counts_: dict[str, int]  # by kind
    tuning_: Tuning
    fold_models_: list[TermSum]  # at the chosen setting; they share `encoder_` and `link_`

    # The names of an estimator's own attributes that `to_json` keeps, whole or for selected terms.
    _saved: ClassVar[tuple[str, ...]] = ()
    _saved_by_term: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def _outcome(self, y: Any, weights: np.ndarray | None) -> tuple[Family, np.ndarray]:
        """Check the training outcome. Return its family, and a number a row for splitting it."""

    @abstractmethod
    def _family_of(self, y: Any, weights: np.ndarray | None = None) -> Family:
        """The outcome of any rows."""

    @abstractmethod
    def _fit(self, sample: Sample) -> None:
        """Set the declared attributes; call `_keep_validation` and `_measure`."""

    def _remark(self) -> str:
        """What the estimator adds to the summary's first line."""
        return ""

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit the models and choose one by cross-validation. Rows of one group stay in one fold.

        Whole-number weights count as repeated rows, up to 20,000 rows in all or five times as many
        as X has. Of any other weights only the proportions matter.
        """
        return self._fit_rows(X, y, groups, sample_weight)

    def _fit_rows(self, X: Any, y: Any, groups: Any, weights: Any, **more: Any) -> Self:
        self._validate_params()
        if y is None:
            raise ValueError("The model requires y to be passed, but the target y is None.")
        frame = as_frame(X)
        check_consistent_length(frame, y if hasattr(y, "__len__") else np.asarray(y), groups)
        if weights is not None:
            weights = row_amounts(weights, len(frame), "sample_weight")
        family, outcome = self._outcome(y, weights, **more)
        if len(frame) < 2:
            raise ValueError("Cross-validation needs at least 2 rows, but got 1 sample.")
        self.n_features_in_ = frame.shape[1]
        self.column_names_ = frame.columns.tolist()
        self.__dict__.pop("feature_names_in_", None)
        if (names := own_names(X)) and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(self.column_names_, dtype=object)
        stratify = not isinstance(self, RegressorMixin)
        folds = make_folds(self.cv, outcome, groups, stratify, self.random_state)
        with _thread_pools().limit(limits=1, user_api="blas"):
            self._fit(Sample.of(frame, family, folds))
        return self

    def _measure(self, sample: Sample, table: Encoded) -> None:
        self.rows_, self.importance_ = grouping.measure(self, sample, table)

    def _keep_validation(self, validation: CrossValidation, sample: Sample, index: int) -> None:
        family, held_out = sample.family, sample.family.take(validation.rows)
        self.cv_error_, self.cv_se_ = validation.error, validation.se
        by_row = validation.by_row(index, len(family)).T
        self.cv_predictions_ = np.empty((len(sample.given), *by_row.shape[1:]))
        self.cv_predictions_[sample.rows] = by_row
        if len(unfitted := sample.unfitted):  # they are new to the model itself
            table = self.encoder_.encode(sample.given.iloc[unfitted])
            eta = self._selected().values(table, len(unfitted))
            self.cv_predictions_[unfitted] = self._response(eta)
        null_losses = held_out.deviance(family.average())
        self.null_error_ = float(np.average(null_losses, weights=held_out.weights))
        if isinstance(family, Gaussian):
            unexplained = self.cv_error_[index] / self.null_error_ if family.varies() else 1
        else:
            unexplained = np.exp(min(self.cv_error_[index] - self.null_error_, 0))
        self.cv_r2_ = float(np.clip(1 - unexplained, 0, 1))

    def _response(self, eta: np.ndarray) -> np.ndarray:
        """In the form of `cv_predictions_`."""
        return (eta if self.link_ == Cox.link else self._mean(eta)).T

    @property
    def fold_support_(self) -> np.ndarray:
        """Folds by terms: whether the fold's model has the term."""
        in_folds = [set(model.terms) for model in self.fold_models_]
        return np.array([[term in own for term in self.terms_] for own in in_folds], bool)

    def _new_rows(self, X: Any) -> pd.DataFrame:
        """A frame's columns are found by name, and an array's by position."""
        check_is_fitted(self)
        frame = as_frame(X)
        unnamed = self.column_names_ == array_names(self.n_features_in_)
        if own_names(X) and (hasattr(self, "feature_names_in_") or not unnamed):
            given = set(frame.columns.tolist())
            if missing := [c.name for c in self.encoder_.columns if c.name not in given]:
                raise ValueError(f"X lacks these columns: {missing}.")
        elif frame.shape[1] == self.n_features_in_:
            frame = frame.set_axis(self.column_names_, axis=1)
        else:
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        used = self._selected().columns
        for column in self.encoder_.columns:
            if isinstance(column, Factor) and column.name in used:
                column.check_coding(frame[column.name])
        return frame

    def _linear_predictor(self, X: Any) -> np.ndarray:
        frame = self._new_rows(X)
        return self._selected().values(self.encoder_.encode(frame), len(frame))

    def summary(self) -> summary.Summary:
        """The selected terms by predictor, the most important first, and counts by kind."""
        check_is_fitted(self)
        return summary.summarise(self)

    def equation(self, digits: int = 6) -> str:
        """The model as Python arithmetic in the columns' original units and levels."""
        check_is_fitted(self)
        return equation.equation(self, digits)

    def equation_table(self, digits: int = 6) -> pd.DataFrame:
        """The equation's `term` and `coefficient`: the intercept, then as in the summary.

        With more than two classes there is a column for each, in place of `coefficient`.
        """
        check_is_fitted(self)
        return equation.equation_table(self, digits)

    def contributions(self, X: Any) -> pd.DataFrame:
        """What each predictor or product adds to each row's linear predictor, and the intercept.

        A row sums to the prediction, or as `link_` says to the log of the prediction, the odds or
        the relative hazard. With more than two classes, `contributions(X)[label]` is such a frame
        for that class's score.
        """
        return grouping.contributions(self, self._new_rows(X))

    def effect_curves(
        self, column: str, by: str | None = None, by_values: Sequence[Any] | None = None
    ) -> pd.DataFrame:
        """The model as `column` varies, with the other predictors at their typical values.

        Gives `value`, `by` (if asked for), `effect` on the link scale, and `prediction`. If
        the model has `fold_models_`, their range is `low` to `high` on the link scale, and
        `prediction_low` to `prediction_high`. With more than two classes there is a curve for each
        `class`, of its score and its probability.
        """
        check_is_fitted(self)
        return effects.effect_curves(self, column, by, by_values)

    def plot_effect(
        self,
        column: str,
        by: str | None = None,
        by_values: Sequence[Any] | None = None,
        data: tuple[Any, Any] | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw `effect_curves`, with the partial residuals of `data=(X, y)` if it is given."""
        from bakeoff.srl.explain import plots

        check_is_fitted(self)
        return plots.plot_effect(self, column, by, by_values, data, ax)

    def plot_cv(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated error against the setting that it chose."""
        from bakeoff.srl.explain import plots

        check_is_fitted(self)
        return plots.plot_cv(self, ax)

    def to_json(self, training_rows: bool = False) -> str:
        """Text for `from_json`. Only impute="knn" needs the training rows, and your consent."""
        check_is_fitted(self)
        return json.dumps(storage.as_plain(self, training_rows), indent=1, allow_nan=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class TermRegressor(RegressorMixin, TermModel):
    family: str

    def fit(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None, exposure: Any = None
    ) -> Self:
        """Fit the models and choose one by cross-validation. Rows of one group stay in one fold.

        Whole-number weights count as repeated rows, up to 20,000 rows in all or five times as many
        as X has. Of any other weights only the proportions matter. With `exposure`, y is a Poisson
        count whose mean is exposure * exp(equation), and `cv_predictions_` are rates.
        """
        return self._fit_rows(X, y, groups, sample_weight, exposure=exposure)

    def _outcome(
        self, y: Any, weights: np.ndarray | None, exposure: Any = None
    ) -> tuple[Family, np.ndarray]:
        y = _numbers(y)
        if exposure is None and self.family == "gaussian":
            return Gaussian(y, weights), y
        if y.min() < 0 or y.max() == 0:
            raise ValueError("A Poisson outcome must be at least 0, and somewhere above it.")
        exposure = row_amounts(1 if exposure is None else exposure, len(y), "exposure")
        if impossible := np.count_nonzero(y[exposure == 0]):
            raise ValueError(
                f"Events need some exposure, but it is zero in {impossible} such rows."
            )
        return Poisson(y / np.where(exposure > 0, exposure, 1), weights, exposure), y

    def _family_of(self, y: Any, weights: np.ndarray | None = None) -> Family:
        return (Poisson if self.link_ == Poisson.link else Gaussian)(_numbers(y), weights)

    def predict(self, X: Any, exposure: Any = None) -> np.ndarray:
        """The expected outcome of each row: for counts, at its `exposure` or else at one unit."""
        eta = self._linear_predictor(X)
        if exposure is None:
            return self._mean(eta)
        if self.link_ != Poisson.link:
            raise ValueError("This model is not one of counts, so it takes no exposure.")
        return self._mean(eta) * row_amounts(exposure, len(eta), "exposure")


def _numbers(y: Any) -> np.ndarray:
    y = column_or_1d(y, dtype=float, warn=True)
    assert_all_finite(y, input_name="y")
    return np.ascontiguousarray(y)


class TermClassifier(ClassifierMixin, TermModel):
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

    def decision_function(self, X: Any) -> np.ndarray:
        """The log odds of `classes_[1]`; with more than two classes, rows by their scores."""
        return self._linear_predictor(X).T

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows by `classes_`."""
        eta = self._linear_predictor(X)
        if eta.ndim > 1:
            return self._mean(eta).T
        return np.column_stack([self._mean(-eta), self._mean(eta)])

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row."""
        eta = self._linear_predictor(X)
        return self.classes_[eta.argmax(axis=0) if eta.ndim > 1 else (eta > 0).astype(int)]
