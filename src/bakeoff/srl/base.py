"""What every estimator here shares: checking input, predicting, and explaining a sum of terms."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from bakeoff.srl import storage
from bakeoff.srl.explain import effects, equation, grouping, summary
from bakeoff.srl.selection import Fold, Tuning, Validation, make_folds
from bakeoff.srl.solver.families import FAMILIES, GAUSSIAN, LINKS, Family
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.frames import array_names, as_frame, own_names
from bakeoff.srl.terms.pieces import Term
from bakeoff.srl.terms.sums import TermSum

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TermModel(BaseEstimator, ABC):
    """A model whose linear predictor is `intercept_` plus `coef_` times `terms_`."""

    cv: Any
    random_state: Any
    encoder_: Encoder
    link_: str  # "identity", "logit" or "log"
    terms_: list[Term]
    coef_: np.ndarray  # 0 for a term that is not in the model
    intercept_: float
    z_: np.ndarray
    local_fdr_: np.ndarray
    candidate_counts_: dict[str, int]  # by kind
    tuning_: Tuning

    # The names of an estimator's own attributes that `to_json` keeps, whole or for selected terms.
    _saved: ClassVar[tuple[str, ...]] = ()
    _saved_by_term: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def _outcome(self, y: Any) -> np.ndarray:
        """Check the training outcome, and return it as numbers."""

    @abstractmethod
    def _fit(self, frame: pd.DataFrame, y: np.ndarray, folds: list[Fold]) -> None:
        """Set the attributes declared above; call `_keep_validation` and `_keep_folds`."""

    def _remark(self) -> str:
        """What the estimator adds to the summary's first line."""
        return ""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the models and choose one by cross-validation. Rows of one group stay in one fold."""
        self._validate_params()
        if y is None:
            raise ValueError("The model requires y to be passed, but the target y is None.")
        frame, outcome = as_frame(X), self._outcome(y)
        check_consistent_length(frame, outcome, groups)
        if len(frame) < 2:
            raise ValueError("Cross-validation needs at least 2 rows, but got 1 sample.")
        self.n_features_in_ = frame.shape[1]
        self.column_names_ = list(frame.columns)
        self.__dict__.pop("feature_names_in_", None)
        if (names := own_names(X)) and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(self.column_names_, dtype=object)
        stratify = isinstance(self, ClassifierMixin)
        self._fit(frame, outcome, make_folds(self.cv, outcome, groups, stratify, self.random_state))
        self.rows_, self.importance_ = grouping.measure(self, frame)
        return self

    def _keep_validation(
        self, validation: Validation, y: np.ndarray, family: Family, index: int
    ) -> None:
        self.cv_error_, self.cv_se_ = validation.error, validation.se
        self.cv_predictions_ = validation.by_row(index, len(y))
        self.null_error_ = float(family.deviance(y[validation.rows], y.mean()).mean())
        if family.code == GAUSSIAN:
            unexplained = self.cv_error_[index] / self.null_error_ if np.ptp(y) else 1
        else:
            unexplained = np.exp(min(self.cv_error_[index] - self.null_error_, 0))
        self.cv_r2_ = float(np.clip(1 - unexplained, 0, 1))

    def _keep_folds(self, models: list[TermSum]) -> None:
        """Store each fold's model at the chosen setting. They share `encoder_` and `link_`."""
        self.fold_models_ = models
        position = {term: j for j, term in enumerate(self.terms_)}
        self.fold_support_ = np.zeros((len(models), len(self.terms_)), bool)
        for support, model in zip(self.fold_support_, models, strict=True):
            support[[position[term] for term in model.terms if term in position]] = True

    def _selected(self) -> TermSum:
        return TermSum.of(self.terms_, self.coef_, self.intercept_)

    def _new_rows(self, X: Any) -> pd.DataFrame:
        """A frame's columns are found by name, and an array's by position."""
        check_is_fitted(self)
        frame = as_frame(X)
        unnamed = self.column_names_ == array_names(self.n_features_in_)
        if own_names(X) and (hasattr(self, "feature_names_in_") or not unnamed):
            if missing := [c.name for c in self.encoder_.columns if c.name not in frame]:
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

    def _mean(self, eta: np.ndarray) -> np.ndarray:
        family = next(family for family, link in LINKS.items() if link == self.link_)
        return FAMILIES[family].mean(eta)

    def summary(self) -> summary.Summary:
        """The selected terms by predictor, the most important first, and counts by kind."""
        check_is_fitted(self)
        return summary.summarise(self)

    def equation(self, digits: int = 6) -> str:
        """The model as Python arithmetic in the columns' original units and levels."""
        check_is_fitted(self)
        return equation.equation(self, digits)

    def equation_table(self, digits: int = 6) -> pd.DataFrame:
        """The equation's `term` and `coefficient`: the intercept, then as in the summary."""
        check_is_fitted(self)
        return equation.equation_table(self, digits)

    def contributions(self, X: Any) -> pd.DataFrame:
        """What each predictor or product adds to each row's linear predictor, and the intercept.

        A row sums to the prediction, the log odds or the log of the prediction, as `link_` says.
        """
        return grouping.contributions(self, self._new_rows(X))

    def effect_curves(
        self, column: str, by: str | None = None, by_values: Sequence[Any] | None = None
    ) -> pd.DataFrame:
        """The model as `column` varies, with the other predictors at their typical values.

        Gives `value`, `by` (if asked for), `effect` on the link scale, and `prediction`. If
        the model has `fold_models_`, their range is `low` to `high` on the link scale, and
        `prediction_low` to `prediction_high`.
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
        return storage.to_json(self, training_rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class TermRegressor(RegressorMixin, TermModel):
    def _outcome(self, y: Any) -> np.ndarray:
        return self._as_numbers(y)

    def _as_numbers(self, y: Any) -> np.ndarray:
        y = column_or_1d(y, warn=True)
        return np.ascontiguousarray(check_array(y, ensure_2d=False, dtype=float, input_name="y"))

    def predict(self, X: Any) -> np.ndarray:
        """The expected outcome of each row."""
        eta = self._linear_predictor(X)
        return self._mean(eta)


class TermClassifier(ClassifierMixin, TermModel):
    def _outcome(self, y: Any) -> np.ndarray:
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise ValueError("Input y contains NaN. Drop the rows whose outcome is missing.")
        if y.dtype.kind == "f":
            check_array(y, ensure_2d=False, input_name="y")
        classes = np.unique(y)
        if len(classes) > 2:
            check_classification_targets(y)
            raise ValueError(
                f"Only binary classification is supported: y has {len(classes)} classes."
            )
        if len(classes) < 2:
            raise ValueError("y has only one class, and a classifier needs two.")
        self.classes_ = classes
        return self._as_numbers(y)

    def _as_numbers(self, y: Any) -> np.ndarray:
        return (column_or_1d(y) == self.classes_[1]).astype(float)

    def decision_function(self, X: Any) -> np.ndarray:
        """The log odds of `classes_[1]`."""
        return self._linear_predictor(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows by `classes_`."""
        eta = self._linear_predictor(X)
        return np.column_stack([self._mean(-eta), self._mean(eta)])

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class of each row."""
        is_second = self._linear_predictor(X) > 0
        return self.classes_[is_second.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
