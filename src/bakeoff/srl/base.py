"""What every estimator shares: checking its input, and explaining and saving its equation."""

import html
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.utils import Tags, TransformerTags, check_consistent_length
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from bakeoff.srl.equation import Equation, nonzero_terms
from bakeoff.srl.explain import effects, latex, printing, terms_file
from bakeoff.srl.explain.summary import Summary, Tuning, measured
from bakeoff.srl.frames import array_names, as_frame, column_labels, outcome_names
from bakeoff.srl.inference import intervals
from bakeoff.srl.parameters import check_parameters
from bakeoff.srl.sample import Sample, row_amounts
from bakeoff.srl.saved import BY_TERM, SavedFolds, SavedSearch, require
from bakeoff.srl.selection import CrossValidation, Fold, make_folds
from bakeoff.srl.solver.families import Family, Gaussian
from bakeoff.srl.storage import equation_entries, plain
from bakeoff.srl.terms.columns import Encoded, Factor
from bakeoff.srl.upgrade import damaged

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMED_TERMS = 8  # in a plot of the path


@cache
def _thread_pools() -> ThreadpoolController:
    """NumPy and SciPy have one each, whose idle threads would spin and slow a fit by half."""
    return ThreadpoolController()


class TermModel(TransformerMixin, BaseEstimator, ABC):
    """An `Equation` with the search that finds it. A subclass is a dataclass of its parameters.

    The examples here go on from that of `SparsityRankedRegressor`, with its `X`, `y` and `model`.
    """

    cv: Any
    random_state: Any

    classes_: np.ndarray  # of a classifier
    z_: np.ndarray
    local_fdr_: np.ndarray
    candidate_counts_: dict[str, int]  # by kind
    tuning_: Tuning
    fold_models_: list[Equation]  # at the chosen setting

    _links: ClassVar[tuple[str, ...]]  # those that its outcome may have
    _saved: ClassVar[type[SavedSearch]]  # the search's attributes that `to_dict` keeps
    _rounds_weights: ClassVar[bool] = True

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
        """The equation, with what its kind of outcome adds to it."""
        return equation

    def _remark(self) -> str:
        """What the search adds to the summary's first line."""
        return ""

    def _heading(self) -> str:
        """What the summary says of how the terms were chosen."""
        setting = f"{self.tuning_.name} = {self.tuning_.values[self.tuning_.index]:.4g}"
        scores = f"{self._cv_scores()}: tuning scores, so somewhat flattered"
        return f"at {setting}{self._remark()}\n{scores}"

    def _cv_scores(self) -> str:
        at = self.tuning_.index
        error = f"{self.cv_error_[at]:.4g} (SE {self.cv_se_[at]:.2g})"
        return f"CV error {error}, CV R² {self.cv_r2_:.3f}"

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Fit the candidate models, choose one by cross-validation, and return the estimator.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
            Columns of dtype category, string or bool are factors. Cells may be missing.
        y : array of shape (rows,)
        groups : array of shape (rows,), optional
            The rows of a group stay in one fold.
        sample_weight : array of shape (rows,), optional
            Only the weights' proportions matter.

        Examples
        --------
        >>> SparsityRankedClassifier().fit(X, y > 140).classes_.tolist()
        [False, True]
        """
        return self._fit_rows(X, y, groups, sample_weight)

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
        self.outcome_names_ = outcome_names(y, **of_outcome)
        self.column_names_ = frame.columns.tolist()
        self.__dict__.pop("feature_names_in_", None)
        names = column_labels(X)
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(self.column_names_, dtype=object)
        folds = self._folds(frame, outcome, groups)
        sample = Sample.of(frame, family, folds, self._rounds_weights)
        if groups is not None:
            codes, _ = pd.factorize(np.ravel(groups)[sample.rows], use_na_sentinel=False)
            sample = replace(sample, groups=codes)
        with _thread_pools().limit(limits=1, user_api="blas"):
            self._fit(sample)
        return self

    def _keep_equation(self, equation: Equation, sample: Sample, table: Encoded) -> None:
        """Adopt an equation, in which candidates that were not selected have a coefficient of 0."""
        equation = measured(equation, table, sample.present, sample.family.weights)
        self._candidates = self._completed(equation, sample, table)

    def _keep_validation(self, validation: CrossValidation, sample: Sample, index: int) -> None:
        family = sample.family
        self.cv_error_ = validation.error
        self.cv_se_ = validation.se
        by_row = validation.by_row(index, len(family)).T
        self.cv_predictions_ = np.empty((len(sample.given), *by_row.shape[1:]))
        self.cv_predictions_[sample.rows] = by_row
        if len(sample.unfitted):  # these rows are new to the model itself
            unfitted = sample.given.iloc[sample.unfitted]
            selected = self._candidates.nonzero()
            self.cv_predictions_[sample.unfitted] = self._response(selected, unfitted)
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
    def _candidates(self) -> Equation:
        """The equation of all `terms_`, which follows any change to `coef_` or `intercept_`."""
        check_is_fitted(self)
        return replace(self._as_fitted, coefs=self.coef_, intercept=self.intercept_)

    @_candidates.setter
    def _candidates(self, equation: Equation) -> None:
        self._as_fitted = equation
        self.encoder_ = equation.encoder
        self.link_ = equation.link.name
        self.terms_ = list(equation.terms)
        self.coef_ = equation.coefs
        self.intercept_ = equation.intercept
        self.rows_ = equation.rows
        self.importance_ = equation.importance

    @property
    def equation_(self) -> Equation:
        """The `Equation` of the selected terms, the most important first."""
        candidates = self._candidates
        return candidates.take(candidates.ranking(self.z_))

    @property
    def fold_support_(self) -> np.ndarray:
        """Folds by `terms_`: whether the fold's model has the term."""
        in_folds = [set(model.terms) for model in self.fold_models_]
        return np.array([[term in terms for term in self.terms_] for terms in in_folds], bool)

    def _new_rows(self, X: Any) -> pd.DataFrame:
        """A frame's columns are found by name, and an array's by position."""
        used = self._candidates.nonzero().columns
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
        for name, column in used.items():
            if isinstance(column, Factor):
                column.check_coding(frame[name])
        return frame

    def _linear_predictor(self, X: Any) -> np.ndarray:
        frame = self._new_rows(X)
        # Every column is encoded, so that bad cells are refused whichever terms were selected.
        return self.equation_.linear_predictor(self.encoder_.encode(frame), len(frame))

    def predict_interval(self, X: Any, level: float = 0.95) -> np.ndarray:
        """A confidence interval for each row's true mean, rate or probability.

        It allows for the search and for shrinkage. It does not say where a new outcome will lie.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
        level : float

        Returns
        -------
        ndarray of shape (rows, 2), or (rows, classes, 2) with more than two classes
            The low and the high end. With two classes, they are for `classes_[1]`.

        Examples
        --------
        >>> low, high = model.predict_interval(X).T
        >>> bool((low <= model.predict(X)).all())
        True
        """
        return self._interval(X, level)

    def _interval(self, X: Any, level: float, horizon: float | None = None) -> np.ndarray:
        frame = self._new_rows(X)
        table = self.encoder_.encode(frame)
        return intervals.of_predictions(self.equation_, table, len(frame), level, horizon)

    def summary(self) -> Summary:
        """The selected terms by predictor, the most important first, with their 95% intervals.

        It prints as a report, and has the tables `terms`, `counts`, `effects` and `cautions`.

        Examples
        --------
        >>> model.summary().terms["term"].tolist()
        ['bmi', 's5', 'bp']
        """
        ranking = self._candidates.ranking(self.z_)
        z = self.z_[ranking]
        local_fdr = self.local_fdr_[ranking]
        return Summary.of(self.equation_, z, local_fdr, self.candidate_counts_, self._heading())

    def equation(self, digits: int = 6, format: Literal["python", "latex"] = "python") -> str:
        """The model as Python arithmetic for one row, in the columns' own units and levels.

        Parameters
        ----------
        digits : int
            The significant digits of each coefficient. Knots and ranges are printed in full.
        format : {"python", "latex"}
            "latex" gives it as mathematics, for a document that uses the package amsmath.

        Examples
        --------
        >>> model.equation().splitlines()[0]
        'prediction = ('
        """
        writers = {"python": printing.equation_text, "latex": latex.equation_latex}
        if format not in writers:
            raise ValueError(f"format must be 'python' or 'latex', but is {format!r}.")
        return writers[format](self.equation_, digits)

    def terms_text(self) -> str:
        """The terms, one a line, to edit and pass as the `terms` of an `EquationRegressor`.

        Examples
        --------
        >>> [line for line in model.terms_text().splitlines() if line and line[0] != "#"]
        ['bmi', 's5', 'bp']
        """
        return terms_file.terms_text(self.equation_)

    def transform(self, X: Any) -> pd.DataFrame:
        """Each term's value in each row of X, named, ordered and scaled as in `equation_table`.

        Blanks are filled and inputs are clipped, so another program can refit the equation.

        Examples
        --------
        >>> model.transform(X).loc[0].to_dict()
        {'bmi': 32.1, 's5': 4.8598, 'bp': 101.0}
        """
        frame = self._new_rows(X)
        table = self.encoder_.encode(frame)
        terms = [printing.as_printed(term)[0] for term in self.equation_.terms]
        values = np.reshape([term.values(table) * term.unit for term in terms], (-1, len(frame)))
        return pd.DataFrame(values.T, frame.index, self.equation_table().iloc[1:, 0].tolist())

    def equation_table(self, digits: int = 6) -> pd.DataFrame:
        """The equation's `term` and `coefficient`: the intercept, then in the summary's order.

        With more than two classes, each has a column of coefficients.

        Parameters
        ----------
        digits : int
            The significant digits of the fitted numbers within a term's text.

        Examples
        --------
        >>> model.equation_table()["term"].tolist()
        ['(intercept)', 'bmi', 's5', 'bp']
        """
        return printing.equation_table(self.equation_, digits)

    def contributions(self, X: Any) -> pd.DataFrame:
        """What the intercept and each predictor or product add to the linear predictor of X.

        A row sums to the prediction or, as `link_` says, to the log of the prediction, the odds or
        the relative hazard. With more than two classes, `contributions(X)[label]` is such a frame
        for that class's score.

        Examples
        --------
        >>> np.allclose(model.contributions(X).sum(axis=1), model.predict(X))
        True
        """
        return self.equation_.contributions(self._new_rows(X))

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
            `value`, `by`, `effect` (on the link's scale) and `prediction`. The 95% confidence
            band is from `low` to `high`, and from `prediction_low` to `prediction_high`. With more
            than two classes each `class` has a curve, of its score and its probability. If the
            model has no intervals, the band is only the span of `fold_models_`, which is narrower.

        Examples
        --------
        >>> model.effect_curves("bmi")["prediction"].is_monotonic_increasing
        True
        """
        return effects.effect_curves(self.equation_, column, by, by_values, self.fold_models_)

    def plot_effect(
        self,
        column: str,
        by: str | None = None,
        by_values: Sequence[Any] | None = None,
        data: tuple[Any, Any] | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw `effect_curves` on matplotlib's `ax`, or in a new figure, and return the axes.

        Parameters
        ----------
        column, by, by_values
            As for `effect_curves`.
        data : (X, y), optional
            Rows whose partial residuals are drawn as points. Not with more than two classes.

        Examples
        --------
        >>> model.plot_effect("bmi", by="bp", data=(X, y)).get_xlabel()
        'bmi'
        """
        from bakeoff.srl.explain import plots

        equation = self.equation_
        curves = effects.effect_curves(equation, column, by, by_values, self.fold_models_)
        points = None
        if data is not None:
            table, residuals = self._residuals(*data)
            points = effects.partial_residuals(equation, table, residuals, column, by, by_values)
        scale = "prediction" if equation.link.has_scores else "effect"  # a lone score means nothing
        ax = ax or plots.new_axes()
        plots.draw_effect(ax, curves, effects.find_column(equation, column), by, scale, points)
        is_span = "low" in curves and not intervals.uncertainty_of(equation)
        ax.set_ylabel(equation.link.axis_label + (" (band: span of the folds)" if is_span else ""))
        return ax

    def _residuals(self, X: Any, y: Any) -> tuple[Encoded, np.ndarray]:
        """Some rows encoded, and their residuals on a scale like the linear predictor's."""
        if self._as_fitted.link.has_scores:
            raise ValueError("More than two classes have no partial residuals. Omit data.")
        table = self.encoder_.encode(self._new_rows(X))
        family = self._family_of(y)
        residuals = family.residual(family.prediction(self.equation_.linear_predictor(table)))
        if self.link_ == "log":  # in the outcome's units they would dwarf the curve
            residuals /= family.y - residuals
        return table, residuals

    def plot_cv(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated error against the setting, on `ax` or in a new figure.

        Examples
        --------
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

        selected = self._candidates.ranking(self.z_)
        surest = sorted(selected, key=lambda j: -abs(np.nan_to_num(self.z_[j])))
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

        Examples
        --------
        >>> json.loads(model.to_json())["link_"]
        'identity'
        """
        return json.dumps(self.to_dict(training_rows), indent=1, allow_nan=False)

    def to_dict(self, training_rows: bool = False) -> dict[str, Any]:
        """What `to_json` writes, as plain dictionaries and lists.

        Examples
        --------
        >>> len(model.to_dict()["terms"])
        3
        """
        equation = self._candidates.nonzero()
        if self.encoder_.donors is not None and not training_rows:
            raise ValueError(
                'A model with impute="knn" needs its training rows. Pass training_rows=True to '
                'save them with it, or fit with impute="simple".'
            )
        # Folds given as index pairs are per row, and a splitter or a generator is not plain.
        parameters = {
            name: value.tolist() if isinstance(value, pd.Series) else value
            for name, value in self.get_params(deep=False).items()
            if name not in ("cv", "random_state") or isinstance(value, int | np.integer | None)
        }
        saved = equation_entries(equation, self.fold_models_)
        saved |= {"estimator": type(self).__name__, "parameters": parameters}
        for name in self._saved.model_fields:
            value = getattr(self, name)
            saved[name] = value[nonzero_terms(self.coef_)] if name in BY_TERM else value
        for name in ("feature_names_in_", "outcome_names_"):
            if hasattr(self, name):
                saved[name] = getattr(self, name)
        return plain(saved)

    @classmethod
    def _from_dict(cls, saved: dict[str, Any]) -> Self:
        """The fitted estimator that its `to_dict` describes, in today's version."""
        checked = SavedFolds.read(saved)
        equation = checked.equation()
        require(checked.link_ in cls._links, f"a {cls.__name__} has no {checked.link_} link")
        search = cls._saved.read(saved)
        search.check(equation)
        try:
            model = cls(**saved["parameters"])
        except (KeyError, TypeError) as error:
            raise damaged(f"its parameters are wrong ({error})") from None
        for name, value in search:
            setattr(model, name, value)
        model._candidates = equation
        model.fold_models_ = checked.fold_equations(equation.encoder)
        if equation.classes:
            model.classes_ = np.array(equation.classes)
        if "outcome_names_" in saved:
            model.outcome_names_ = saved["outcome_names_"]
        if "feature_names_in_" in saved:
            model.feature_names_in_ = np.array(search.column_names_, dtype=object)
        return model

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """A notebook shows a fitted estimator's equation."""
        if not hasattr(self, "coef_"):
            return super()._repr_mimebundle_(**options)
        text = f"{self!r}\n\n{self.equation()}"
        return {"text/plain": text, "text/html": f"<pre>{html.escape(text)}</pre>"}

    def _repr_html_(self) -> str | None:
        return self._repr_mimebundle_().get("text/html")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.input_tags.allow_nan = True
        return tags
