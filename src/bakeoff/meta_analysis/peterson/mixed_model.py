"""The paper's linear mixed model, by REML, with Satterthwaite's degrees of freedom.

score = model mean + dataset effect + dataset-by-model effect (with repeats only) + error.

statsmodels has no Satterthwaite df and is unreliable at zero variance, so this is computed
directly. The cell means and the sum of squares within cells are sufficient, and their covariance
V has one models-by-models block a dataset, so the cost does not grow with the repeats.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, stats

MIN_DATASETS = 3
COMPONENTS = ["residual", "dataset", "dataset_by_model"]
NEGLIGIBLE_VARIANCE = 1e-20


class CannotFit(ValueError):
    """The scores do not support the model. The message says why."""


@dataclass(frozen=True)
class MixedModel:
    """A fitted mixed model."""

    terms: pd.DataFrame  # term, estimate, se, df, ci_low, ci_high, p
    variances: dict[str, float]
    reml_criterion: float

    @property
    def singular(self) -> bool:
        return 0 in self.variances.values()


def fit_mixed_model(values: pd.DataFrame, reference: str) -> MixedModel:
    """Fit rows of dataset, model, value. Terms: the reference's mean, then differences from it."""
    models = sorted(values["model"].unique(), key=lambda model: (model != reference, model))
    if reference not in models:
        raise CannotFit("the reference model has no score")
    cells = _Cells.of(values, models)
    theta = _estimate_variances(cells)
    fit = _Fit(cells, theta)

    contrasts = np.eye(len(models))
    contrasts[1:, 0] = -1
    estimate = contrasts @ fit.means
    spread = contrasts @ fit.covariance
    variance = np.sum(spread * contrasts, axis=1)
    free = theta > 0  # a variance estimated as zero is treated as known
    slopes = np.einsum("ja,kab,jb->kj", spread, fit.sandwiches[free], spread)
    information = fit.information()[np.ix_(free, free)]
    df = 2 * variance**2 / np.sum(slopes * np.linalg.solve(information, slopes), axis=0)
    se = np.sqrt(variance)
    reach = stats.t.ppf(0.975, df) * se
    terms = {
        "term": ["intercept", *models[1:]],
        "estimate": estimate,
        "se": se,
        "df": df,
        "ci_low": estimate - reach,
        "ci_high": estimate + reach,
        "p": 2 * stats.t.sf(np.abs(estimate) / se, df),
    }
    variances = dict(zip(COMPONENTS, theta.tolist(), strict=False))
    return MixedModel(pd.DataFrame(terms), variances, fit.criterion())


@dataclass(frozen=True)
class _Cells:
    """The sufficient statistics of the scores: a cell is one model on one dataset."""

    means: np.ndarray  # datasets by models; 0 in an empty cell
    counts: np.ndarray
    within_squares: float
    within_df: int

    @classmethod
    def of(cls, values: pd.DataFrame, models: list[str]) -> "_Cells":
        groups = values.groupby(["dataset", "model"])["value"]
        means, counts = (
            groups.agg(name).unstack(fill_value=0)[models].to_numpy() for name in ("mean", "size")
        )
        if len(models) < 2 or len(means) < MIN_DATASETS:
            raise CannotFit(f"it needs at least {MIN_DATASETS} datasets and 2 models")
        if np.count_nonzero(counts) < len(means) + len(models):
            raise CannotFit("too few datasets have scores of more than one model")
        within = float(((values["value"] - groups.transform("mean")) ** 2).sum())
        if within < NEGLIGIBLE_VARIANCE:  # repeats that never differ add nothing
            counts = counts.clip(max=1)
            within = 0.0
        return cls(means, counts, within, int(counts.sum() - np.count_nonzero(counts)))

    @property
    def residual_df(self) -> int:
        return int(self.counts.sum()) - self.means.shape[1]

    def patterns(self) -> np.ndarray:
        """K, by component, dataset, model and model: V is the sum of variance times pattern."""
        present = (self.counts > 0).astype(float)
        diagonal = present[:, None, :] * np.eye(present.shape[1])
        residual = diagonal / self.counts.clip(min=1)[:, None, :]
        dataset = present[:, None, :] * present[:, :, None]
        return np.stack([residual, dataset] + ([diagonal] if self.within_df else []))


class _Fit:
    """Generalised least squares at given variances, with the REML likelihood's derivatives."""

    def __init__(self, cells: _Cells, theta: np.ndarray) -> None:
        self.cells = cells
        self.theta = theta  # the variances, in the order of COMPONENTS
        self.patterns = cells.patterns()
        # Ones on the diagonal of empty cells keep the blocks invertible and change no determinant.
        padding = (cells.counts == 0)[:, None, :] * np.eye(cells.means.shape[1])
        self.blocks = np.tensordot(theta, self.patterns, 1) + padding
        self.weights = np.linalg.inv(self.blocks) - padding
        self.covariance = np.linalg.inv(self.weights.sum(axis=0))
        self.means = self.covariance @ np.einsum("dab,db->a", self.weights, cells.means)
        self.projected = self._project(cells.means)
        self.squares = float(
            np.sum(self.projected * (cells.means - self.means)) + cells.within_squares / theta[0]
        )
        self.weighted = self.weights @ self.patterns
        self.sandwiches = (self.weighted @ self.weights).sum(axis=1)
        self.moved = np.einsum("kdab,db->kda", self.patterns, self.projected)

    def _project(self, y: np.ndarray) -> np.ndarray:
        """P·y: the inverse of V times the residuals of y."""
        means = self.covariance @ np.einsum("dab,db->a", self.weights, y)
        return np.einsum("dab,db->da", self.weights, y - means)

    def criterion(self) -> float:
        """Minus twice the restricted log-likelihood."""
        cells = self.cells
        return float(
            np.linalg.slogdet(self.blocks)[1].sum()
            + np.log(cells.counts.clip(min=1)).sum()
            + cells.within_df * np.log(self.theta[0])
            - np.linalg.slogdet(self.covariance)[1]
            + self.squares
            + cells.residual_df * np.log(2 * np.pi)
        )

    def score(self) -> np.ndarray:
        """The restricted log-likelihood's gradient in the variances."""
        traces = np.einsum("kdaa->k", self.weighted)
        traces -= np.einsum("ab,kba->k", self.covariance, self.sandwiches)
        score = np.einsum("kda,da->k", self.moved, self.projected) - traces
        cells = self.cells
        residual = self.theta[0]
        score[0] += (cells.within_squares / residual - cells.within_df) / residual
        return score / 2

    def information(self) -> np.ndarray:
        """The observed information of the variances, which lmerTest uses, not the expected."""
        scaled = self.covariance @ self.sandwiches
        through = self.weighted @ self.weights @ self.covariance
        traces = (
            np.einsum("kdab,ldba->kl", self.weighted, self.weighted)
            - 2 * np.einsum("kdab,ldba->kl", self.weighted, through)
            + np.einsum("kab,lba->kl", scaled, scaled)
        )
        projected = np.stack([self._project(moved) for moved in self.moved])
        information = np.einsum("kda,lda->kl", self.moved, projected) - traces / 2
        cells = self.cells
        residual = self.theta[0]
        information[0, 0] += (cells.within_squares / residual - cells.within_df / 2) / residual**2
        return information


def _estimate_variances(cells: _Cells) -> np.ndarray:
    """Search over log(1 + each variance's ratio to the residual's); polish by Newton's method."""
    no_variation = CannotFit("the differences between models do not vary over the datasets")

    def profile(position: np.ndarray) -> np.ndarray:
        ratios = np.r_[1, np.expm1(position)]
        residual = _Fit(cells, ratios).squares / cells.residual_df
        if residual < NEGLIGIBLE_VARIANCE:
            raise no_variation
        return ratios * residual

    def objective(position: np.ndarray) -> tuple[float, np.ndarray]:
        fit = _Fit(cells, profile(position))
        return fit.criterion(), -2 * fit.score()[1:] * fit.theta[0] * np.exp(position)

    ratios = len(cells.patterns()) - 1
    limit = 20
    found = optimize.minimize(
        objective,
        np.ones(ratios),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, limit)] * ratios,
        options={"ftol": 1e-13, "gtol": 1e-8},
    )
    if found.x.max() > limit - 1:
        raise no_variation
    theta = profile(found.x)
    free = theta > 0
    for _ in range(3):
        fit = _Fit(cells, theta.copy())
        step = np.linalg.solve(fit.information()[np.ix_(free, free)], fit.score()[free])
        if np.all(theta[free] + step > 0):
            theta[free] += step
    return theta
