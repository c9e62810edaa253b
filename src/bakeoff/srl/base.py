"""What every estimator shares: checking its input, and explaining and saving its equation."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from bakeoff.srl.equation import Equation, nonzero_terms
from bakeoff.srl.explain import effects, printing
from bakeoff.srl.explain.summary import Summary, Tuning, measured
from bakeoff.srl.frames import array_names, as_frame, column_labels
from bakeoff.srl.parameters import check_parameters
from bakeoff.srl.sample import Sample, row_amounts
from bakeoff.srl.saved import Saved, reporting_damage
from bakeoff.srl.selection import CrossValidation, Fold, make_folds
from bakeoff.srl.solver.families import Family, Gaussian
from bakeoff.srl.storage import SEARCH, SEARCH_BY_TERM, equation_entries, plain
from bakeoff.srl.terms.columns import Encoded, Factor
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.term import Term

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMED_TERMS = 8  # in a plot of the path
OF_EQUATION = ("equation_", "_positions", "terms_", "coef_")  # what `_keep_equation` sets


@cache
def _thread_pools() -> ThreadpoolController:
    """NumPy and SciPy have one each, whose idle threads would spin and slow a fit by half."""
    return ThreadpoolController()


class TermModel(BaseEstimator, ABC):
    """An `Equation` with the search that finds it. A subclass is a dataclass of its parameters."""

    cv: Any
    random_state: Any

    equation_: Equation  # the selected terms, the most important first
    terms_: list[Term]  # those and any other candidates, in the search's order
    coef_: np.ndarray  # 0 for a term that is not selected; with several classes, a row a term
    z_: np.ndarray
    local_fdr_: np.ndarray
    candidate_counts_: dict[str, int]  # by kind
    tuning_: Tuning
    fold_models_: list[Equation]  # at the chosen setting

    _links: ClassVar[tuple[str, ...]]  # those that its outcome may have
    # The names of a search's own attributes that `to_dict` keeps, whole or for selected terms.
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
        """Call `_keep_equation` and `_keep_validation`, and set the other declared attributes."""

    def _folds(self, frame: pd.DataFrame, outcome: np.ndarray, groups: Any) -> list[Fold]:
        stratify = not isinstance(self, RegressorMixin)
        return make_folds(self.cv, outcome, groups, stratify, self.random_state)

    def _completed(self, equation: Equation, sample: Sample, table: Encoded) -> Equation:
        """The selected equation, with what its kind of outcome adds to it."""
        return equation

    def _remark(self) -> str:
        """What the search adds to the summary's first line."""
        return ""

    def _fit_rows(self, X: Any, y: Any, groups: Any, weights: Any, **of_outcome: Any) -> Self:
        check_parameters(self)
        if y is None:
            raise ValueError("The model requires y to be passed, but the target y is None.")
        frame = as_frame(X)
        check_consistent_length(frame, y if hasattr(y, "__len__") else np.asarray(y), groups)
        if weights is not None:
            weights = row_amounts(weights, len(frame), "sample_weight")
        family, outcome = self._outcome(y, weights, **of_outcome)
        if len(frame) < 2:
            raise ValueError("Cross-validation needs at least 2 rows, but got 1 sample.")
        self.n_features_in_ = frame.shape[1]
        self.column_names_ = frame.columns.tolist()
        self.__dict__.pop("feature_names_in_", None)
        names = column_labels(X)
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(self.column_names_, dtype=object)
        folds = self._folds(frame, outcome, groups)
        with _thread_pools().limit(limits=1, user_api="blas"):
            self._fit(Sample.of(frame, family, folds))
        return self

    def _keep_equation(self, equation: Equation, sample: Sample, table: Encoded) -> None:
        """Adopt an equation, in which candidates that were not selected have a coefficient of 0."""
        self.terms_ = list(equation.terms)
        self.coef_ = equation.coefs
        chosen = nonzero_terms(equation.coefs)
        selected = measured(equation.take(chosen), table, sample.present, sample.family.weights)
        ranking = selected.ranking(np.asarray(selected.importance))
        self._positions = chosen[ranking]  # in `terms_`, of each term of `equation_`
        self.equation_ = self._completed(selected.take(ranking), sample, table)

    def _keep_validation(self, validation: CrossValidation, sample: Sample, index: int) -> None:
        family = sample.family
        self.cv_error_ = validation.error
        self.cv_se_ = validation.se
        by_row = validation.by_row(index, len(family)).T
        self.cv_predictions_ = np.empty((len(sample.given), *by_row.shape[1:]))
        self.cv_predictions_[sample.rows] = by_row
        if len(sample.unfitted):  # these rows are new to the model itself
            unfitted = sample.given.iloc[sample.unfitted]
            self.cv_predictions_[sample.unfitted] = self._response(self.equation_, unfitted)
        held_out = family.take(validation.rows)
        null_losses = held_out.deviance(family.average())
        self.null_error_ = float(np.average(null_losses, weights=held_out.weights))
        if isinstance(family, Gaussian):
            unexplained = self.cv_error_[index] / self.null_error_ if family.varies() else 1
        else:
            unexplained = np.exp(min(self.cv_error_[index] - self.null_error_, 0))
        self.cv_r2_ = float(np.clip(1 - unexplained, 0, 1))

    def _response(self, equation: Equation, frame: pd.DataFrame) -> np.ndarray:
        """What an equation predicts, in the form of `cv_predictions_`."""
        return equation.predict(frame).T

    @property
    def link_(self) -> str:
        """The link's name: "identity", "logit", "log", "multinomial" or "hazard"."""
        return self.equation_.link.name

    @property
    def intercept_(self) -> Any:
        """A number, or one for each class."""
        return self.equation_.intercept

    @property
    def encoder_(self) -> Encoder:
        """What was learned of each column."""
        return self.equation_.encoder

    @property
    def rows_(self) -> np.ndarray:
        """For each of `terms_`, the training rows that it rests on if it is selected."""
        return self._by_term(self.equation_.rows)

    @property
    def importance_(self) -> np.ndarray:
        """For each of `terms_`, the sd of what its group adds to the linear predictor."""
        return self._by_term(self.equation_.importance)

    def _by_term(self, of_selected: np.ndarray | None) -> np.ndarray:
        if of_selected is None:
            raise AttributeError("The terms of this saved model were not measured.")
        values = np.zeros(len(self.terms_), of_selected.dtype)
        values[self._positions] = of_selected
        return values

    @property
    def fold_support_(self) -> np.ndarray:
        """Folds by `terms_`: whether the fold's model has the term."""
        in_folds = [set(model.terms) for model in self.fold_models_]
        return np.array([[term in terms for term in self.terms_] for terms in in_folds], bool)

    def _new_rows(self, X: Any) -> pd.DataFrame:
        """A frame's columns are found by name, and an array's by position."""
        check_is_fitted(self)
        frame = as_frame(X)
        unnamed = self.column_names_ == array_names(self.n_features_in_)
        if column_labels(X) and (hasattr(self, "feature_names_in_") or not unnamed):
            self.encoder_.check_names(frame)
        elif frame.shape[1] == self.n_features_in_:
            frame = frame.set_axis(self.column_names_, axis=1)
        else:
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        for name, column in self.equation_.columns.items():
            if isinstance(column, Factor):
                column.check_coding(frame[name])
        return frame

    def _linear_predictor(self, X: Any) -> np.ndarray:
        frame = self._new_rows(X)
        # Every column is encoded, so that bad cells are refused whichever terms were selected.
        return self.equation_.linear_predictor(self.encoder_.encode(frame), len(frame))

    def summary(self) -> Summary:
        """The selected terms by predictor, the most important first, and their counts by kind.

        Returns
        -------
        Summary
            It prints as a report, and has the tables as `terms` and `counts`.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> model.summary().terms["term"].tolist()
        ['bmi', 's5', 'bp']
        """
        check_is_fitted(self)
        at = self.tuning_.index
        tuning = (
            f"at {self.tuning_.name} = {self.tuning_.values[at]:.4g}{self._remark()}\n"
            f"CV error {self.cv_error_[at]:.4g} (SE {self.cv_se_[at]:.2g}), "
            f"CV R² {self.cv_r2_:.3f}: tuning scores, so somewhat flattered"
        )
        z = self.z_[self._positions]
        local_fdr = self.local_fdr_[self._positions]
        return Summary.of(self.equation_, z, local_fdr, self.candidate_counts_, tuning)

    def equation(self, digits: int = 6) -> str:
        """The model as Python arithmetic for one row, in the columns' own units and levels.

        Parameters
        ----------
        digits : int
            The significant digits of each coefficient. Knots and ranges are printed in full.

        Returns
        -------
        str

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> model.equation().splitlines()[0]
        'prediction = ('
        """
        check_is_fitted(self)
        return printing.equation_text(self.equation_, digits)

    def equation_table(self, digits: int = 6) -> pd.DataFrame:
        """The equation as a table: the intercept, then the terms in the summary's order.

        Parameters
        ----------
        digits : int
            The significant digits of the fitted numbers within a term's text.

        Returns
        -------
        DataFrame
            `term` and `coefficient`. With more than two classes each has a column of coefficients.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> model.equation_table()["term"].tolist()
        ['(intercept)', 'bmi', 's5', 'bp']
        """
        check_is_fitted(self)
        return printing.equation_table(self.equation_, digits)

    def contributions(self, X: Any) -> pd.DataFrame:
        """What the intercept and each predictor or product add to each row's linear predictor.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)

        Returns
        -------
        DataFrame
            A row sums to the prediction or, as `link_` says, to the log of the prediction, the odds
            or the relative hazard. With more than two classes, `contributions(X)[label]` is such a
            frame for that class's score.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> np.allclose(model.contributions(X).sum(axis=1), model.predict(X))
        True
        """
        frame = self._new_rows(X)
        return self.equation_.contributions(frame)

    def effect_curves(
        self, column: str, by: str | None = None, by_values: Sequence[Any] | None = None
    ) -> pd.DataFrame:
        """The model as one predictor varies, with the others at their typical values.

        Parameters
        ----------
        column : str
        by : str, optional
            Another predictor, with a curve at each of its `by_values`.
        by_values : sequence, optional
            By default a factor's levels, or a number's median and its first and last decile.

        Returns
        -------
        DataFrame
            `value`, `by`, `effect` (on the link's scale) and `prediction`. The folds' models span
            `low` to `high`, and `prediction_low` to `prediction_high`. With more than two classes
            each `class` has a curve, of its score and its probability.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> model.effect_curves("bmi")["prediction"].is_monotonic_increasing
        True
        """
        check_is_fitted(self)
        return effects.effect_curves(self.equation_, column, by, by_values, self.fold_models_)

    def plot_effect(
        self,
        column: str,
        by: str | None = None,
        by_values: Sequence[Any] | None = None,
        data: tuple[Any, Any] | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw `effect_curves`.

        Parameters
        ----------
        column, by, by_values
            As for `effect_curves`.
        data : (X, y), optional
            Rows whose partial residuals are drawn as points. Not with more than two classes.
        ax : matplotlib Axes, optional
            By default a new figure's.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> model.plot_effect("bmi", by="bp", data=(X, y)).get_xlabel()
        'bmi'
        """
        from bakeoff.srl.explain import plots

        check_is_fitted(self)
        equation = self.equation_
        curves = effects.effect_curves(equation, column, by, by_values, self.fold_models_)
        points = None
        if data is not None:
            table, residuals = self._residuals(*data)
            points = effects.partial_residuals(equation, table, residuals, column, by, by_values)
        scale = "prediction" if equation.link.has_scores else "effect"  # a lone score means nothing
        ax = ax or plots.new_axes()
        plots.draw_effect(ax, curves, effects.find_column(equation, column), by, scale, points)
        ax.set_ylabel(equation.link.axis_label)
        return ax

    def _residuals(self, X: Any, y: Any) -> tuple[Encoded, np.ndarray]:
        """Some rows encoded, and their residuals on a scale like the linear predictor's."""
        if self.equation_.link.has_scores:
            raise ValueError("More than two classes have no partial residuals. Omit data.")
        table = self.encoder_.encode(self._new_rows(X))
        family = self._family_of(y)
        residuals = family.residual(family.prediction(self.equation_.linear_predictor(table)))
        if self.link_ == "log":  # in the outcome's units they would dwarf the curve
            residuals /= family.y - residuals
        return table, residuals

    def plot_cv(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated error against the setting that it chose.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            By default a new figure's.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> model.plot_cv().get_xlabel()
        'lambda (dashed: chosen)'
        """
        from bakeoff.srl.explain import plots

        check_is_fitted(self)
        ax = ax or plots.new_axes()
        plots.draw_cv(ax, self.tuning_, self.cv_error_, self.cv_se_)
        return ax

    def _plot_path(self, path: np.ndarray, ax: "Axes | None") -> "Axes":
        """Draw coefficients: settings by terms by any classes. `terms_` are the first terms."""
        from bakeoff.srl.explain import plots

        surest = sorted(self._positions.tolist(), key=lambda j: -abs(np.nan_to_num(self.z_[j])))
        names = {j: self.terms_[j].name for j in surest[:NAMED_TERMS]}
        ax = ax or plots.new_axes()
        plots.draw_path(ax, self.tuning_, path, names)
        return ax

    def to_json(self, training_rows: bool = False) -> str:
        """The model as text, for `bakeoff.srl.from_json`. It holds no training row.

        Parameters
        ----------
        training_rows : bool
            Your consent to save the training rows, which only `impute="knn"` needs.

        Returns
        -------
        str

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor, from_json
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> from_json(model.to_json()).equation() == model.equation()
        True
        """
        return json.dumps(self.to_dict(training_rows), indent=1, allow_nan=False)

    def to_dict(self, training_rows: bool = False) -> dict[str, Any]:
        """What `to_json` writes, as plain dictionaries and lists.

        Parameters
        ----------
        training_rows : bool
            As for `to_json`.

        Returns
        -------
        dict

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from bakeoff.srl import SparsityRankedRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
        >>> model.to_dict()["link_"]
        'identity'
        """
        check_is_fitted(self)
        if self.encoder_.donors is not None and not training_rows:
            raise ValueError(
                'A model with impute="knn" needs its training rows. Pass training_rows=True to '
                'save them with it, or fit with impute="simple".'
            )
        # Folds given as index pairs are per row, and a splitter or a generator is not plain.
        parameters = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name not in ("cv", "random_state") or isinstance(value, int | np.integer | None)
        }
        equation = self.equation_.take(np.argsort(self._positions))
        saved = equation_entries(equation, self.fold_models_)
        saved |= {"estimator": type(self).__name__, "parameters": parameters}
        fitted = vars(self)
        saved |= {name: fitted[name] for name in (*SEARCH, *self._saved) if name in fitted}
        for name in (*SEARCH_BY_TERM, *self._saved_by_term):
            saved[name] = fitted[name][np.sort(self._positions)]
        return plain(saved)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def restored(cls: type[TermModel], saved: dict[str, Any]) -> TermModel:
    """The fitted estimator that its `to_dict` describes, in today's version."""
    checked = Saved.read(saved)
    equation = checked.equation()
    model = cls()
    with reporting_damage():
        if checked.link_ not in cls._links:
            raise ValueError(f"a {cls.__name__} has no {checked.link_} link")
        model.set_params(**checked.parameters)
        for name in (*SEARCH, *SEARCH_BY_TERM, "classes_"):
            if name in saved:
                setattr(model, name, checked.attribute(name))
        for name in (*cls._saved, *cls._saved_by_term):
            setattr(model, name, checked.along_search(name, saved, name in cls._saved_by_term))
    model.terms_ = list(equation.terms)
    model.coef_ = equation.coefs
    model._positions = np.array(checked.ranking(equation), int)
    model.equation_ = equation.take(model._positions)
    model.fold_models_ = checked.fold_equations()
    return model
