"""The sparsity-ranked lasso as scikit-learn estimators."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from sklearn.utils.validation import check_is_fitted

from bakeoff.srl.base import TermModel
from bakeoff.srl.classification import TermClassifier
from bakeoff.srl.equation import Equation, nonzero_terms
from bakeoff.srl.explain.summary import Tuning
from bakeoff.srl.inference.fitting import assessed
from bakeoff.srl.parameters import FamilyName, RankedParameters
from bakeoff.srl.ranked.clipping import clip_products, held_out_values
from bakeoff.srl.ranked.design import build_design, count_terms, rare_levels, redundant_terms
from bakeoff.srl.ranked.fdr import local_fdr, term_statistics
from bakeoff.srl.ranked.weights import path_extension, penalty_weights
from bakeoff.srl.regression import TermRegressor
from bakeoff.srl.sample import Sample
from bakeoff.srl.saved import SavedPath
from bakeoff.srl.selection import cross_validate
from bakeoff.srl.solver.path import Path, PathProblem
from bakeoff.srl.solver.penalties import Penalty
from bakeoff.srl.survival import TermSurvival
from bakeoff.srl.terms.columns import Encoded, learn_columns, with_weighted_moments
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.term import Term

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _SparsityRanked(RankedParameters, TermModel):
    _saved = SavedPath

    def _fit(self, sample: Sample) -> None:
        if self.penalty == "scad" and self.concavity <= 2:
            raise ValueError(f"SCAD needs a concavity above 2, but got {self.concavity}.")
        encoder, table, terms, matrix = self._design(sample)
        self.candidate_counts_ = dict(Counter(term.kind for term in terms))
        weights = penalty_weights(
            terms, self.gamma, self.cumulative_interactions, self.cumulative_poly, self.pool
        )
        self.penalty_weights_ = weights

        penalty = Penalty(self.penalty, self.l1_ratio, self.concavity)
        problem = PathProblem(matrix, sample.family, weights, penalty, self.tol)
        min_ratio = self.lambda_min_ratio / path_extension(terms, weights)
        lambdas = problem.lambdas(self.n_lambdas, min_ratio)
        held_out = partial(held_out_values, encoder.columns, table, terms, matrix)
        path, fold_paths, validation = cross_validate(
            problem,
            lambdas,
            sample.folds,
            self.n_jobs,
            self.max_terms,
            held_out if self.clip else None,
        )
        index = validation.choose(self.select)
        self._keep_path(problem, path, lambdas[: len(validation.error)], index)

        if self.clip:
            terms = clip_products(terms, encoder.columns)
        link = LINKS[sample.family.link]
        coefs = self.coef_path_[index].copy()
        candidates = Equation(encoder, link, tuple(terms), coefs, path.intercepts[index])
        redundant = redundant_terms(terms, matrix, nonzero_terms(coefs))
        self._keep_equation(replace(candidates, redundant=redundant), sample, table)
        if self.intervals:
            [self._candidates] = assessed([self._candidates], 0, sample, table)
        self._keep_validation(validation, sample, index)
        self.fold_models_ = [_at(fold_path, index, candidates) for fold_path in fold_paths]

    def _design(self, sample: Sample) -> tuple[Encoder, Encoded, list[Term], np.ndarray]:
        """The columns, the encoded rows, the candidate terms, and their values (terms by rows)."""
        frame = sample.frame
        columns = learn_columns(frame, self.filter, self.rare_share, blanks=self.impute == "simple")
        columns = with_weighted_moments(columns, frame, sample.family.weights)
        rare = rare_levels(columns, frame) if self.rare_share is None else []
        count_terms(columns, len(frame), self.interactions, self.poly, rare)  # before imputing
        encoder = Encoder(columns, Encoder(columns).cells(frame) if self.impute == "knn" else None)
        table = encoder.encode(frame)
        terms, matrix = build_design(
            columns, table, len(frame), self.interactions, self.poly, self.filter, rare
        )
        return encoder, table, terms, matrix

    def _keep_path(self, problem: PathProblem, path: Path, lambdas: np.ndarray, index: int) -> None:
        """Store the path and its false discovery rates, with lambdas[index] as the choice."""
        self.tuning_ = Tuning("lambda", tuple(lambdas.tolist()), index)
        self.lambdas_ = lambdas
        self.lambda_ = float(lambdas[index])
        self.coef_path_ = path.all_coefs(len(problem.matrix))[: len(lambdas)].swapaxes(1, -1)
        self.intercept_path_ = path.intercepts[: len(lambdas)]
        self.z_, self.expected_false_ = term_statistics(problem, path, lambdas, index)
        self.local_fdr_ = local_fdr(self.z_, signed=self.coef_path_.ndim == 2)
        self.marginal_fdr_ = self.expected_false_ / np.maximum(path.sizes()[: len(lambdas)], 1)

    def _remark(self) -> str:
        return f"; marginal FDR {self.marginal_fdr_[self.tuning_.index]:.2f}"

    def plot_path(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each term's coefficient against lambda, on `ax` or in a new figure.

        Examples
        --------
        >>> model.plot_path().get_ylabel()
        'Coefficient'
        """
        check_is_fitted(self)
        if not hasattr(self, "coef_path_"):
            raise ValueError("A saved model does not hold its path. Plot it before saving.")
        return self._plot_path(self.coef_path_, ax)


def _at(path: Path, index: int, candidates: Equation) -> Equation:
    """The equation at one lambda of a path."""
    coefs = path.coefs[index].T
    chosen = nonzero_terms(coefs)
    terms = tuple(candidates.terms[j] for j in path.terms[chosen].tolist())
    return replace(candidates, terms=terms, coefs=coefs[chosen], intercept=path.intercepts[index])


@dataclass(kw_only=True, eq=False, repr=False)
class SparsityRankedRegressor(TermRegressor, _SparsityRanked):
    """A lasso over predictors, products and powers that is more skeptical of the larger groups.

    Parameters
    ----------
    interactions : int, default 1
        The highest order of product: 1 multiplies pairs of columns, and 0 none.
    poly : int, default 2
        The highest power of a numeric column.
    gamma : float, default 0.5
        A term's penalty weight is the size of its group to this power.
    cumulative_interactions, cumulative_poly : bool, default False and True
        Whether a group's size counts the lower orders too.
    pool : bool, default False
        Whether products and powers of one degree form one group.
    filter : {"zv", "nzv"}, default "zv"
        Drop the columns and terms that are constant, or also those that nearly are.
    rare_share : float or None, default None
        Pool the levels with a smaller share of the rows. None keeps each level of 5 rows or more,
        and multiplies only those that have 5% of the rows.
    clip : bool, default True
        Whether the inputs of products and powers are clipped to their training range.
    max_terms : int or None, default None
        The most terms that the model, and each fold's model, may have.
    penalty : {"lasso", "mcp", "scad"}, default "lasso"
    l1_ratio : float, default 1
        Under 1, the rest of the penalty is ridge.
    concavity : float, default 3
        Of MCP (above 1) and SCAD (above 2).
    cv : int, splitter or (train, test) index pairs, default 10
    select : {"min", "1se"}, default "min"
        The lambda of least CV error, or the largest within a standard error of that.
    impute : {"simple", "knn"}, default "simple"
        Fill blanks with the rounded median or the commonest level, and offer blankness as a term;
        or fill them from the 5 nearest rows.
    n_lambdas : int, default 100
    lambda_min_ratio : float, default 0.005
        The path's last lambda over its first.
    tol : float, default 1e-4
        Stop once a step moves the fit by less than this, relative to the outcome's spread.
    intervals : bool, default True
        False saves the time of the confidence intervals and of the summary's cautions.
    n_jobs : int or None, default None
        Threads for the folds. The results do not depend on it.
    random_state : int, RandomState or None, default 0
        Seeds the folds when `cv` is a number.
    family : {"gaussian", "poisson"}, default "gaussian"
        With an `exposure` the fit is Poisson anyway.

    Attributes
    ----------
    equation_ : Equation
        The selected terms, their coefficients and the link.
    terms_, coef_, penalty_weights_, z_, local_fdr_
        Of every candidate term, at `lambda_`. Numeric columns are standardised here, whereas
        `equation()` has their own units.
    intercept_, link_
    rows_, importance_ : ndarray of shape (terms,)
        The training rows that a term rests on, and the standard deviation of what its predictor (or
        product of predictors) adds to the linear predictor.
    lambdas_, cv_error_, cv_se_, coef_path_, intercept_path_, expected_false_, marginal_fdr_
        Along the path.
    cv_r2_ : float
        The pooled cross-validated R² at `lambda_`.
    cv_predictions_ : ndarray of shape (rows,)
        Each training row's held-out prediction at `lambda_`.
    fold_models_ : list of Equation
        Each fold's `terms`, `coefs` and `intercept` at `lambda_`.
    fold_support_ : ndarray of shape (folds, terms)
        Whether the fold selected the term.

    Examples
    --------
    The examples of all the estimators' methods go on from this one.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    >>> model = SparsityRankedRegressor(max_terms=3).fit(X, y)
    >>> model.summary().terms["term"][0]
    'bmi'
    """

    family: FamilyName = "gaussian"


class SparsityRankedClassifier(TermClassifier, _SparsityRanked):
    """The sparsity-ranked lasso for classes: a sparse logistic or multinomial regression.

    With more than two classes, class k has the probability exp(score_k) / sum(exp(scores)). The
    penalty is then on the length of a term's row of `coef_`, so all the scores have the same terms.

    See Also
    --------
    SparsityRankedRegressor : Has the same parameters and attributes, and `family`.

    Examples
    --------
    >>> SparsityRankedClassifier(max_terms=3).fit(X, y > 140).link_
    'logit'
    """


class SparsityRankedSurvival(TermSurvival, _SparsityRanked):
    """The sparsity-ranked lasso for right-censored times: hazard = baseline(time) * exp(equation).

    Ties follow Efron's rule. `baseline_` has the cumulative hazard, for `predict_risk`.

    See Also
    --------
    SparsityRankedRegressor : Has the same parameters and attributes, and `family`.

    Examples
    --------
    >>> outcome = np.column_stack([y < 300, y.clip(upper=300)])  # the event, and its time
    >>> SparsityRankedSurvival(max_terms=3).fit(X, outcome).link_
    'hazard'
    """
