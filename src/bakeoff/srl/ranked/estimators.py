"""The sparsity-ranked lasso as scikit-learn estimators."""

from collections import Counter
from functools import partial
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from bakeoff.srl.base import TermClassifier, TermModel, TermRegressor
from bakeoff.srl.ranked.clipping import held_out_values, hold_products
from bakeoff.srl.ranked.design import build_design, count_terms, rare_levels
from bakeoff.srl.ranked.fdr import local_fdr, term_statistics
from bakeoff.srl.ranked.weights import path_extension, penalty_weights
from bakeoff.srl.sample import Sample
from bakeoff.srl.selection import Tuning, cross_validate
from bakeoff.srl.solver.path import Path, PathProblem
from bakeoff.srl.solver.penalties import SHAPES, Penalty
from bakeoff.srl.survival import TermSurvival
from bakeoff.srl.terms.columns import learn_columns, with_weighted_moments
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.pieces import Term
from bakeoff.srl.terms.sums import TermSum

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _SparsityRanked(TermModel):
    _saved = ("lambdas_", "lambda_", "expected_false_", "marginal_fdr_")
    _saved_by_term = ("penalty_weights_",)
    _parameter_constraints: dict[str, list[Any]] = {
        "interactions": [Interval(Integral, 0, None, closed="left")],
        "poly": [Interval(Integral, 1, None, closed="left")],
        "gamma": [Interval(Real, 0, None, closed="left")],
        "cumulative_interactions": ["boolean"],
        "cumulative_poly": ["boolean"],
        "pool": ["boolean"],
        "filter": [StrOptions({"zv", "nzv"})],
        "rare_share": [Interval(Real, 0, 1, closed="both"), None],
        "clip": ["boolean"],
        "max_terms": [Interval(Integral, 1, None, closed="left"), None],
        "penalty": [StrOptions(set(SHAPES))],
        "l1_ratio": [Interval(Real, 0, 1, closed="right")],
        "concavity": [Interval(Real, 1, None, closed="neither")],
        "family": [StrOptions({"gaussian", "poisson"})],
        "cv": ["cv_object"],
        "select": [StrOptions({"min", "1se"})],
        "impute": [StrOptions({"simple", "knn"})],
        "n_lambdas": [Interval(Integral, 1, None, closed="left")],
        "lambda_min_ratio": [Interval(Real, 0, 1, closed="neither")],
        "tol": [Interval(Real, 0, None, closed="neither")],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        interactions: int = 1,
        poly: int = 2,
        gamma: float = 0.5,
        cumulative_interactions: bool = False,
        cumulative_poly: bool = True,
        pool: bool = False,
        filter: str = "zv",
        rare_share: float | None = None,
        clip: bool = True,
        max_terms: int | None = None,
        penalty: str = "lasso",
        l1_ratio: float = 1.0,
        concavity: float = 3.0,
        cv: Any = 10,
        select: str = "min",
        impute: str = "simple",
        n_lambdas: int = 100,
        lambda_min_ratio: float = 0.005,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.interactions = interactions
        self.poly = poly
        self.gamma = gamma
        self.cumulative_interactions = cumulative_interactions
        self.cumulative_poly = cumulative_poly
        self.pool = pool
        self.filter = filter
        self.rare_share = rare_share
        self.clip = clip
        self.max_terms = max_terms
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.concavity = concavity
        self.cv = cv
        self.select = select
        self.impute = impute
        self.n_lambdas = n_lambdas
        self.lambda_min_ratio = lambda_min_ratio
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _keep_path(
        self, terms: list[Term], weights: np.ndarray, lambdas: np.ndarray, path: Path, index: int
    ) -> None:
        """Store the path, with lambdas[index] as the model."""
        self.tuning_ = Tuning("lambda", tuple(lambdas.tolist()), index)
        self.terms_, self.penalty_weights_ = terms, weights
        self.lambdas_, self.lambda_ = lambdas, float(lambdas[index])
        self.coef_path_ = path.all_coefs(len(terms))[: len(lambdas)].swapaxes(1, -1)
        self.intercept_path_ = path.intercepts[: len(lambdas)]
        self.coef_, self.intercept_ = self.coef_path_[index].copy(), path.intercepts[index]

    def _fit(self, sample: Sample) -> None:
        frame, family = sample.frame, sample.family
        if self.penalty == "scad" and self.concavity <= 2:
            raise ValueError(f"SCAD needs a concavity above 2, but got {self.concavity}.")
        columns = learn_columns(frame, self.filter, self.rare_share, blanks=self.impute == "simple")
        columns = with_weighted_moments(columns, frame, family.weights)
        rare = rare_levels(columns, frame) if self.rare_share is None else []
        count_terms(columns, len(frame), self.interactions, self.poly, rare)  # before imputing
        self.link_ = family.link
        donors = Encoder(columns).cells(frame) if self.impute == "knn" else None
        self.encoder_ = Encoder(columns, donors)
        table = self.encoder_.encode(frame)
        terms, matrix = build_design(
            columns, table, len(frame), self.interactions, self.poly, self.filter, rare
        )
        held_out = None
        if self.clip:
            terms = hold_products(terms, columns)
            held_out = partial(held_out_values, columns, table, terms, matrix)
        weights = penalty_weights(
            terms, self.gamma, self.cumulative_interactions, self.cumulative_poly, self.pool
        )
        penalty = Penalty(self.penalty, self.l1_ratio, self.concavity)
        problem = PathProblem(matrix, family, weights, penalty, self.tol)
        min_ratio = self.lambda_min_ratio / path_extension(terms, weights)
        lambdas = problem.lambdas(self.n_lambdas, min_ratio)
        path, fold_paths, validation = cross_validate(
            problem, lambdas, sample.folds, self.n_jobs, self.max_terms, held_out
        )

        index, lambdas = validation.choose(self.select), lambdas[: len(validation.error)]
        self._keep_path(terms, weights, lambdas, path, index)
        self._keep_validation(validation, sample, index)
        self._measure(sample, table)
        self.candidate_counts_ = dict(Counter(term.kind for term in terms))
        self.z_, self.expected_false_ = term_statistics(problem, path, lambdas, index)
        self.local_fdr_ = local_fdr(self.z_, signed=self.coef_.ndim == 1)
        selected = path.sizes()[: len(lambdas)]
        self.marginal_fdr_ = self.expected_false_ / np.maximum(selected, 1)
        self.fold_models_ = [
            TermSum.of([terms[j] for j in p.terms.tolist()], p.coefs[index].T, p.intercepts[index])
            for p in fold_paths
        ]

    def _remark(self) -> str:
        return f"; marginal FDR {self.marginal_fdr_[self.tuning_.index]:.2f}"

    def plot_path(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each term's coefficient against lambda."""
        from bakeoff.srl.explain import plots

        check_is_fitted(self)
        if not hasattr(self, "coef_path_"):
            raise ValueError("A saved model does not hold its path. Plot it before saving.")
        return plots.plot_path(self, self.coef_path_, ax)


class SparsityRankedClassifier(TermClassifier, _SparsityRanked):
    """The sparsity-ranked lasso for classes: a sparse logistic or multinomial regression.

    It takes the parameters of `SparsityRankedRegressor`, but for `family`. With more than two
    classes, class k has the probability exp(score_k) / sum(exp(scores)). The penalty is then on the
    length of a term's row of `coef_`, so all the scores have the same terms.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> SparsityRankedClassifier().fit(X, y).predict_proba(X).shape
    (150, 3)
    """


class SparsityRankedSurvival(TermSurvival, _SparsityRanked):
    """The sparsity-ranked lasso for right-censored times: hazard = baseline(time) * exp(equation).

    It takes the parameters of `SparsityRankedRegressor`, but for `family`. y is a structured array
    of (event, time), or two columns in either order: the event is the one of 0s and 1s. Ties follow
    Efron's rule. `baseline_` has the cumulative hazard at round times, for `predict_risk`.

    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(300, 3))
    >>> times = rng.exponential(np.exp(-X[:, 0]))
    >>> y = np.column_stack([times < 2, times.clip(max=2)])
    >>> SparsityRankedSurvival().fit(X, y).score(X, y) > 0.7
    True
    """


class SparsityRankedRegressor(TermRegressor, _SparsityRanked):
    """A lasso over predictors, products and powers that is more skeptical of the larger groups.

    Columns of dtype category, string or bool are factors. Cells may be missing.

    Parameters
    ----------
    interactions : the highest order of product; 1 multiplies pairs of columns, 0 none.
    poly : the highest power of a numeric column.
    gamma : a term's penalty weight is the size of its group to this power.
    cumulative_interactions, cumulative_poly : whether a group's size counts the lower orders too.
    pool : whether products and powers of one degree form one group.
    filter : drop the columns and terms that are constant ("zv") or nearly so ("nzv").
    rare_share : pool the levels with a smaller share of the rows. None keeps each level of 5 rows
        or more, and multiplies only those that have 5% of the rows.
    clip : whether the inputs of products and powers are held within their training range.
    max_terms : the most terms that the model, and each fold's model, may have.
    penalty : "lasso", "mcp" or "scad".
    l1_ratio : under 1, the rest of the penalty is ridge.
    concavity : of MCP (above 1) and SCAD (above 2).
    family : "gaussian" or "poisson". With an `exposure` the fit is Poisson anyway.
    cv : a number of folds, a splitter, or (train, test) index pairs.
    select : the lambda of least CV error ("min"), or the largest within a standard error ("1se").
    impute : fill cells by the rounded median or commonest level, and offer blankness as a term
        ("simple"); or fill them from 5 neighbours ("knn").
    n_lambdas, lambda_min_ratio : the path's length, and its last lambda over its first.
    tol : stop once a step moves the fit by less than this, relative to the outcome's spread.
    n_jobs : threads for the folds. The results do not depend on it.
    random_state : seeds the folds when `cv` is a number.

    Attributes
    ----------
    terms_, coef_, intercept_, penalty_weights_, z_, local_fdr_ : every candidate term, at
        `lambda_`. Numeric columns are standardised here; `equation()` has original units.
    lambdas_, cv_error_, cv_se_, coef_path_, intercept_path_, expected_false_,
    marginal_fdr_ : along the path.
    cv_r2_ : the pooled cross-validated R² at `lambda_`.
    cv_predictions_ : each training row's held-out prediction at `lambda_`.
    rows_, importance_ : by term; the training rows that it rests on, and the standard deviation of
        what its predictor (or product of predictors) adds to the linear predictor.
    fold_models_ : each fold's `terms`, `coefs` and `intercept` at `lambda_`.
    fold_support_ : folds by terms; whether the fold selected the term at `lambda_`.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    >>> SparsityRankedRegressor().fit(X, y).summary().terms["term"][0]
    'bmi'
    """

    def __init__(
        self,
        *,
        interactions: int = 1,
        poly: int = 2,
        gamma: float = 0.5,
        cumulative_interactions: bool = False,
        cumulative_poly: bool = True,
        pool: bool = False,
        filter: str = "zv",
        rare_share: float | None = None,
        clip: bool = True,
        max_terms: int | None = None,
        penalty: str = "lasso",
        l1_ratio: float = 1.0,
        concavity: float = 3.0,
        family: str = "gaussian",
        cv: Any = 10,
        select: str = "min",
        impute: str = "simple",
        n_lambdas: int = 100,
        lambda_min_ratio: float = 0.005,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        # scikit-learn reads the parameters from this signature, so it must list them all again.
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})
