"""A wide Bayesian regression, whose posterior stands for all that the search might have found.

Each coefficient has a prior that mixes a spike at 0 with normals of several widths. The mixture is
learned from the other coefficients. Expectation propagation makes the posterior normal.
"""

from typing import NamedTuple

import numpy as np

from bakeoff.srl.inference import noise
from bakeoff.srl.inference.design import PLAIN, Design
from bakeoff.srl.sample import Sample
from bakeoff.srl.solver.families import Gaussian

WIDTHS = np.array([0, 1, 2, 4, 10, 100])  # of the prior's normals, in standard errors
# By class of function, the prior counts of those widths.
COUNTS = np.array(
    [
        [1, 0.3, 0.3, 0.2, 0.2, 0.2],
        [3, 0.3, 0.2, 0.1, 0.1, 0.05],
        [3, 0.3, 0.2, 0.1, 0.1, 0.05],
        [2, 0.2, 0.1, 0.05, 0.02, 0.01],
    ]
)
# What a coefficient of each width adds to the others' counts. A large effect suggests small ones.
SPILL = np.array(
    [
        [1, 0, 0, 0, 0, 0],
        [0, 1, 0, 0, 0, 0],
        [0, 0.3, 0.9, 0, 0, 0],
        [0, 0.4, 0.5, 0.7, 0, 0],
        [0, 0.3, 0.4, 0.3, 0.6, 0],
        [0, 0.3, 0.3, 0.2, 0.2, 0.6],
    ]
)
# The counts suit this much information. With less, more of the real effects are near the noise.
USUAL_INFORMATION = 200
TILT = 0.2
CLASS_WEIGHT = 6.0  # against the functions of the very same columns, which count 1 each
ROUNDS = 3
SWEEPS = 3  # in each round
MANY = 600  # with more coefficients a round has one sweep
DAMPING = 0.3
LEAST_SHARE = 1e-4  # of a coefficient's precision that the prior, and the data, must supply
LONGEST_STEP = 3.0  # of any row's linear predictor
SHORT_STEP = 0.1  # a smaller root mean square leaves the information as it is
CONFOUNDING = 1.0, 3.0  # the z of a plain function's, and another's, correlation with a forced term


class Normal(NamedTuple):
    mean: np.ndarray  # by contrast and function
    covariance: np.ndarray  # contrast after contrast


class Reference:
    """The model on some `members` of a design, the first of which are the equation's own."""

    def __init__(
        self,
        sample: Sample,
        design: Design,
        members: np.ndarray,
        beta: np.ndarray,
        gram: np.ndarray,
    ) -> None:
        self.family = sample.family
        self.matrix = design.matrix[members]
        self.classes = design.classes[members]
        self.gram = gram[np.ix_(members, members)]
        reads = design.reads[members].astype(float)
        sizes = reads.sum(axis=1)
        shared = reads @ reads.T
        self.same_class = (self.classes[:, None] == self.classes) - np.eye(len(members))
        is_plain = self.classes == PLAIN
        is_alike = (shared == sizes) & (shared == sizes[:, None]) & (is_plain == is_plain[:, None])
        self.same_columns = is_alike - np.eye(len(members))
        self.counts = COUNTS[self.classes]
        self.counts[:, 0] += design.unlisted[self.classes]

        own = beta.shape[1]
        self.mean = np.pad(beta, ((0, 0), (0, len(members) - own)))
        self.start = self.centre = self.mean
        eta = self._expand()
        curvature = self.family.curvature(self.family.prediction(eta))
        information = curvature.sum()
        if noise.has_dispersion(self.family):  # then the curvature's unit means nothing
            information = information**2 / (curvature @ curvature)
        self.tilt = np.clip((USUAL_INFORMATION / (information + 1)) ** TILT, 0.6, 1.6)
        self.widest = 3 * (np.std(self.family.y) or 1) if isinstance(self.family, Gaussian) else 3
        self.meat = None
        if noise.has_dispersion(self.family) or not noise.follows_model(sample):
            self.meat = noise.meat_at(sample, self.matrix, eta, own)
        self.first_size = self.size = self._residual_size(own)
        # Each prior's normal stand-in, as a precision and a precision times a mean.
        is_extra = np.arange(len(members)) >= own
        self.precision = self.hessian.diagonal().reshape(len(beta), -1) * (3 * is_extra + 1e-3)
        self.shift = np.zeros(self.mean.shape)
        self.excess = np.zeros(self.mean.shape)
        self.widths = np.zeros((len(members), len(WIDTHS)))  # their probabilities

    def fit(self, is_flat: np.ndarray, is_absent: np.ndarray) -> Normal:
        """The posterior, where some coefficients have flat priors and some are 0."""
        for round_ in range(ROUNDS):
            if round_:
                self._move()
            for _ in range(SWEEPS if self.mean.size <= MANY else 1):
                self._fix(is_flat, is_absent)
                self._sweep(~(is_flat | is_absent))
        return self.posterior(is_flat, is_absent)

    def posterior(self, is_flat: np.ndarray, is_absent: np.ndarray) -> Normal:
        """Under the priors that `fit` has learned for the other coefficients."""
        self._fix(is_flat, is_absent)
        bread = self._solve()
        prior = self.precision * self._noise() + self.excess / self.variances**2
        return Normal(self.mean, bread @ (self._meat() + np.diag(prior.ravel())) @ bread)

    def confounders(self, is_forced: np.ndarray) -> np.ndarray:
        """Whether each function goes with a forced term. Shrinking it would bias that term."""
        correlations = np.abs(self.gram[is_forced]).max(axis=0)
        z = correlations * np.sqrt(len(self.family))
        return z > np.where(self.classes == PLAIN, *CONFOUNDING)

    def entry_variance(self) -> float:
        """What one more fitted number adds to the variance of a linear predictor."""
        return float(np.mean(self._noise() / self.hessian.diagonal().mean()))

    def _expand(self) -> np.ndarray:
        """Take the log likelihood to be quadratic about the `centre`."""
        eta = noise.linear_predictor(self.family, self.centre, self.matrix)
        if isinstance(self.family, Gaussian):
            self.hessian = self.gram * self.family.weights.sum()
        else:
            self.hessian = noise.hessian_at(self.family, self.matrix, eta)
        self.hessian += noise.FLAT * self.hessian.diagonal().max() * np.eye(len(self.hessian))
        gradient = noise.residuals(self.family, eta) @ self.matrix.T
        self.moments = gradient.ravel() + self.hessian @ self.centre.ravel()
        return eta

    def _move(self) -> None:
        """Measure the noise, and expand the likelihood, at the posterior mean."""
        step = self.mean - self.centre
        moves = step @ self.matrix
        if isinstance(self.family, Gaussian):
            self.centre = self.mean
        elif moves.std() > SHORT_STEP:
            self.centre = self.centre + step * min(1, LONGEST_STEP / np.abs(moves).max())
            self._expand()
        if noise.has_dispersion(self.family):
            self.size = self._residual_size(np.sum(1 - self.precision * self.variances))

    def _residual_size(self, fitted: float) -> float:
        eta = noise.linear_predictor(self.family, self.centre, self.matrix)
        squares = np.sum(noise.residuals(self.family, eta) ** 2) + 1e-300
        return squares / max(len(self.family) - fitted, 1)

    def _meat(self) -> np.ndarray:
        """The equation's residuals hold what it missed, so their size is put right."""
        return self.hessian if self.meat is None else self.meat * (self.size / self.first_size)

    def _noise(self) -> np.ndarray:
        """Each coefficient's dispersion."""
        ratios = (self._meat().diagonal() / self.hessian.diagonal()).reshape(self.mean.shape)
        return np.maximum(ratios, max(ratios.mean() / 2, (1e-12 * self.widest) ** 2, 1e-100))

    def _fix(self, is_flat: np.ndarray, is_absent: np.ndarray) -> None:
        """A flat prior is still proper, so that collinear functions do not drown the others."""
        most = self.hessian.diagonal().max()
        flat = np.maximum(self._noise() / self.widest**2, most / 1e7)
        self.precision[:, is_flat] = flat[:, is_flat]
        self.shift[:, is_flat] = (self.precision * self.start)[:, is_flat]
        self.precision[:, is_absent] = most / noise.FLAT
        self.shift[:, is_absent] = 0
        self.excess[:, is_flat | is_absent] = 0

    def _solve(self) -> np.ndarray:
        bread = noise.inverse(self.hessian + np.diag(self.precision.ravel()))
        self.mean = (bread @ (self.moments + self.shift.ravel())).reshape(self.mean.shape)
        self.variances = bread.diagonal().reshape(self.mean.shape)
        return bread

    def _sweep(self, is_free: np.ndarray) -> None:
        """Match each stand-in to its mixture, given what all else says of its coefficient."""
        self._solve()
        dispersion = self._noise()
        evidence = np.maximum(1 / self.variances - self.precision, LEAST_SHARE / self.variances)
        estimate = (self.mean / self.variances - self.shift) / evidence
        error = dispersion / evidence
        alone = dispersion / self.hessian.diagonal().reshape(self.mean.shape)
        priors = alone[..., None] * WIDTHS**2
        priors[..., -1] = np.maximum(priors[..., -1], self.widest**2)
        totals = error[..., None] + priors
        logs = -(np.log(totals) + estimate[..., None] ** 2 / totals).sum(axis=0) / 2
        likelihood = np.exp(logs - logs.max(axis=1, keepdims=True))
        likelihood[:, 1:] *= self.tilt
        for _ in range(2):
            others = self.widths @ SPILL
            in_class = self.counts + self.same_class @ others
            in_class *= CLASS_WEIGHT / in_class.sum(axis=1, keepdims=True)
            weights = likelihood * (in_class + self.same_columns @ others)
            self.widths = weights * (is_free / weights.sum(axis=1))[:, None]

        kept = priors / totals
        mean_kept = (self.widths * kept).sum(axis=-1)
        doubt = (self.widths * kept**2).sum(axis=-1) - mean_kept**2
        share = mean_kept + doubt * estimate**2 / error  # of the error's variance
        self.excess = np.maximum(share - 1, 0) * error
        share = share + DAMPING * (self.variances * evidence - share)
        share = share.clip(LEAST_SHARE, 1 - LEAST_SHARE)
        mean = mean_kept * estimate + DAMPING * (self.mean - mean_kept * estimate)
        self.precision = evidence * (1 / share - 1)
        self.shift = evidence * (mean / share - estimate)
