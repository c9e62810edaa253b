"""srl_plus as scikit-learn estimators."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from bakeoff.srl.base import TermModel
from bakeoff.srl.classification import TermClassifier
from bakeoff.srl.explain.summary import Tuning
from bakeoff.srl.frames import as_frame
from bakeoff.srl.inference.fitting import assessed
from bakeoff.srl.parameters import FamilyName
from bakeoff.srl.plus.bounds import Bounded, unbounded
from bakeoff.srl.plus.constraints import Constraints
from bakeoff.srl.plus.evidence import screened_fdr, term_z
from bakeoff.srl.plus.frontier import Frontier, search
from bakeoff.srl.plus.parameters import PlusParameters
from bakeoff.srl.plus.problem import Problem, class_codes, content_order
from bakeoff.srl.plus.products import TABLE_KINDS
from bakeoff.srl.plus.validation import choose_size, held_out
from bakeoff.srl.plus.vocabulary import Vocabulary
from bakeoff.srl.regression import TermRegressor
from bakeoff.srl.sample import Sample
from bakeoff.srl.saved import SavedFrontier
from bakeoff.srl.selection import CrossValidation, Fold, map_folds
from bakeoff.srl.solver.families import Gaussian, Multinomial
from bakeoff.srl.survival import TermSurvival
from bakeoff.srl.terms.columns import Encoded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The fitted attributes that differ along the frontier.
BY_SIZE = ("_candidates", "z_", "local_fdr_", "cv_predictions_", "cv_r2_", "fold_models_")


class _SRLPlus(PlusParameters, TermModel):
    """The search, its cross-validation and its frontier, for any kind of outcome."""

    _saved = SavedFrontier
    frontier_: pd.DataFrame
    _sizes: list[dict[str, Any]]  # for each equation of the frontier, its attributes of BY_SIZE

    def _folds(self, frame: pd.DataFrame, outcome: np.ndarray, groups: Any) -> list[Fold]:
        self._deals_rows = isinstance(self.cv, Integral) and groups is None
        return super()._folds(frame, outcome, groups)

    def _problem(self, sample: Sample) -> tuple[Problem, Encoded, np.ndarray]:
        """The sample in the search's own order; its encoded table as given; and that order."""
        if self.monotone and isinstance(sample.family, Multinomial):
            raise ValueError("monotone has no meaning with more than two classes.")
        constraints = Constraints.checked(self.get_params(), sample.frame)
        table = constraints.table
        columns, order = content_order(list(constraints.columns.values()), table, sample.family)
        in_order = {key: cells[order] for key, cells in table.items()}
        vocabulary = Vocabulary(columns, in_order, constraints)
        if len(vocabulary.always) > self.max_terms:
            raise ValueError(
                f"always needs {len(vocabulary.always)} terms, but max_terms is {self.max_terms}."
            )
        family = sample.family.take(order)
        if isinstance(family, Gaussian):
            family = Bounded(family.y, family.weights)
        return Problem(vocabulary, np.arange(len(order)), family), table, order

    def check(self, X: Any) -> None:
        """Raise a ValueError if `always` or `monotone` does not suit X. Nothing is fitted.

        Examples
        --------
        >>> SRLPlusRegressor(always=["max(age - 60, 0)"]).check(X)
        """
        Constraints.checked(self.get_params(), as_frame(X))

    def _fit(self, sample: Sample) -> None:
        problem, table, order = self._problem(sample)
        frontier = search(problem, self.max_terms)
        problem = problem.logged() if frontier.is_logged else problem
        self.candidate_counts_ = problem.vocabulary.counts()
        in_folds, validation = self._cross_validate(sample, problem, order, len(frontier.equations))

        self._sizes = []
        for position, equation in enumerate(frontier.equations):
            self._keep_equation(equation, sample, table)
            self._keep_validation(validation, sample, position)
            self.z_ = term_z(problem, equation)
            examined = np.array(
                [self.candidate_counts_.get(term.kind, 1) for term in equation.terms]
            )
            self.local_fdr_ = screened_fdr(self.z_, examined)
            self.fold_models_ = [found.at(position) for found in in_folds]
            self._sizes.append({name: getattr(self, name) for name in BY_SIZE})
        self.frontier_ = pd.DataFrame(
            {
                "terms": [len(equation.terms) for equation in frontier.equations],
                "numbers": [equation.fitted_numbers for equation in frontier.equations],
                "cv_error": validation.error,
                "cv_se": validation.se,
                "cv_r2": [size["cv_r2_"] for size in self._sizes],
            }
        )
        scored = sample.family.take(validation.rows)
        losses = scored.weights * scored.deviance(validation.predictions)
        chosen = choose_size(frontier.enough, losses)
        if self.intervals:
            self._add_intervals(chosen, sample, table)
        self._adopt(chosen)

    def _add_intervals(self, chosen: int, sample: Sample, table: Encoded) -> None:
        equations = [size["_candidates"] for size in self._sizes]
        if equations[chosen].bounds and equations[chosen].link.name == "identity":
            eta = replace(equations[chosen], bounds=None).linear_predictor(table)
            sample = replace(sample, family=unbounded(sample.family, eta))
        for size, each in zip(self._sizes, assessed(equations, chosen, sample, table), strict=True):
            size["_candidates"] = each

    def _cross_validate(
        self, sample: Sample, problem: Problem, order: np.ndarray, sizes: int
    ) -> tuple[Sequence[Frontier], CrossValidation]:
        """Repeat the search in each fold, and score each size on the held-out rows."""
        folds = sample.folds
        if self._deals_rows:  # deal them again, in an order that does not depend on the table's
            dealt = super()._folds(sample.frame, class_codes(problem.family), None)
            folds = [(order[train], order[test]) for train, test in dealt]
        places = np.argsort(order)

        def run(fold: Fold) -> tuple[Frontier, np.ndarray]:
            train, test = (places[rows] for rows in fold)
            found = search(problem.take(np.sort(train)), self.max_terms, is_fold=True)
            return found, held_out(problem, (train, test), found, sizes)

        in_folds, predictions = zip(*map_folds(run, folds, self.n_jobs), strict=True)
        return in_folds, CrossValidation.of(folds, predictions, sample.family)

    def _adopt(self, position: int) -> None:
        """Make one equation of the frontier the model."""
        for name, value in self._sizes[position].items():
            setattr(self, name, value)
        self.frontier_ = self.frontier_.assign(chosen=self.frontier_.index == position)
        self.tuning_ = Tuning("size", tuple(self.frontier_["terms"].tolist()), position)

    @classmethod
    def _from_dict(cls, saved: dict[str, Any]) -> Self:
        """A comparison stores the model of each size too, as `sizes`."""
        model = super()._from_dict(saved)
        if "sizes" in saved:
            sizes = map(cls._from_dict, saved["sizes"])
            model._sizes = [{n: getattr(s, n) for n in BY_SIZE if hasattr(s, n)} for s in sizes]
        return model

    def _check_has_sizes(self) -> None:
        check_is_fitted(self)
        if "_sizes" not in vars(self):
            raise ValueError("A model loaded from JSON has one equation. Fit it again for others.")

    def with_terms(self, terms: int) -> Self:
        """A copy of the model with another equation of its frontier. Nothing is refitted.

        Parameters
        ----------
        terms : int
            The copy has the longest equation of at most so many terms.

        Examples
        --------
        >>> len(SRLPlusRegressor(cv=2).fit(X, y).with_terms(3).terms_)
        3
        """
        self._check_has_sizes()
        sizes = np.array(self.tuning_.values)
        if terms < sizes.min():
            raise ValueError(f"The shortest equation has {sizes.min()} terms, not {terms}.")
        model = copy(self)
        model._adopt(int(np.flatnonzero(sizes <= terms)[-1]))
        return model

    def predict_by_size(self, X: Any) -> list[np.ndarray]:
        """For each row of `frontier_`, the means, probabilities or log relative hazards of X.

        Examples
        --------
        >>> np.shape(SRLPlusRegressor(max_terms=3, cv=2).fit(X, y).predict_by_size(X))
        (4, 442)
        """
        self._check_has_sizes()
        frame = self._new_rows(X)
        return [self._response(size["_candidates"], frame) for size in self._sizes]

    def plot_frontier(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated error against the number of terms, on `ax` or in a new figure.

        Examples
        --------
        >>> ax = SRLPlusRegressor(max_terms=3, cv=2).fit(X, y).plot_frontier()
        """
        return self.plot_cv(ax)

    def plot_path(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each term's coefficient against the number of terms, on `ax` or in a new figure.

        Examples
        --------
        >>> ax = SRLPlusRegressor(max_terms=3, cv=2).fit(X, y).plot_path()
        """
        self._check_has_sizes()
        equations = [size["_candidates"] for size in self._sizes]
        terms = self.terms_ + [term for equation in equations for term in equation.terms]
        # A table's entries differ by size, but it is one term.
        keys = [term.name if term.kind in TABLE_KINDS else term for term in terms]
        place = {key: j for j, key in enumerate(dict.fromkeys(keys))}
        column = {term: place[key] for term, key in zip(terms, keys, strict=True)}
        path = np.zeros((len(self._sizes), len(place), *np.shape(self.intercept_)))
        for coefs, equation in zip(path, equations, strict=True):
            coefs[[column[term] for term in equation.terms]] = equation.coefs
        return self._plot_path(path, ax)


@dataclass(kw_only=True, eq=False, repr=False)
class SRLPlusRegressor(TermRegressor, _SRLPlus):
    """A short equation of lines, curves, levels, ratios, products and small tables.

    It finds the best equation at each size up to `max_terms`, and takes the shortest that loses
    next to nothing. A skewed outcome with no negative value may get a log link. It explains and
    saves itself as `SparsityRankedRegressor` does.

    Parameters
    ----------
    max_terms : int, default 20
        The budget, without the intercept. It holds within each fold too.
    always : str or list of str, optional
        Columns, or terms such as `"max(age - 60, 0)"`, that are in every equation and are not
        shrunk. A factor takes a term for each level but its first.
    monotone : dict, optional
        For a number or a yes/no column, 1 if the prediction must never fall as the column rises, or
        -1 if it must never rise, whatever the other columns are. For any factor, a list of its
        levels from the lowest prediction to the highest.
    interactions : bool or int, default True
        False or 0 lets a term read one column, 1 two, and 2 three. True also allows products of up
        to five two-valued columns.
    steps : bool, default True
        False forbids jumps along a number, and so tables of its bands.
    intervals : bool, default True
        False saves the time of the confidence intervals and of the summary's cautions.
    family : {"gaussian", "poisson"}, default "gaussian"
        With an `exposure` the fit is Poisson anyway.
    cv : int, splitter or list of (train, test) index pairs, default 5
    n_jobs : int, optional
        Threads for the folds. The results do not depend on it.
    random_state : int, RandomState or None, default 0
        Deals the folds when `cv` is a number. The search itself takes no seed.

    Attributes
    ----------
    equation_ : Equation
    frontier_ : DataFrame
        A row for each size: `terms`, fitted `numbers`, `cv_error`, `cv_se`, `cv_r2` and `chosen`.
    cv_r2_ : float
        The pooled cross-validated R² of the chosen size. The folds run a shorter search, so on a
        table that needs all the terms it is about a point too low.
    cv_predictions_ : ndarray of shape (rows,)
        Each training row's held-out prediction.
    fold_models_ : list of Equation
        Each fold's equation of the chosen size.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(500, noise=1, random_state=0)
    >>> model = SRLPlusRegressor(max_terms=10, monotone={"x3": 1}).fit(X, y)
    >>> model.cv_r2_ > 0.9
    True
    """

    family: FamilyName = "gaussian"


class SRLPlusClassifier(TermClassifier, _SRLPlus):
    """A short equation for classes. For two, it gives the log odds of the second.

    With more, class k has the probability exp(score_k) / sum(exp(scores)). The scores share their
    terms, and `max_terms` counts each once. There is then no `monotone`.

    See Also
    --------
    SRLPlusRegressor : Has the same parameters and attributes, and `family`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> SRLPlusClassifier(max_terms=2).fit(X, y).coef_.shape
    (2, 3)
    """


class SRLPlusSurvival(TermSurvival, _SRLPlus):
    """A short equation for right-censored times: hazard = baseline(time) * exp(equation).

    See Also
    --------
    SRLPlusRegressor : Has the same parameters, and `family`. Here `monotone` is about the hazard.
    SparsityRankedSurvival : Takes the same y, and has the same methods.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(300, 3))
    >>> times = rng.exponential(np.exp(-np.abs(X[:, 0])))
    >>> y = np.column_stack([times < 2, times.clip(max=2)])
    >>> SRLPlusSurvival().fit(X, y).predict_risk(X, horizon=1).shape
    (300,)
    """
