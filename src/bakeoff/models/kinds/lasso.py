"""The ordinary lasso: the sparsity-ranked one without products and powers."""

from pydantic import NonNegativeInt, PositiveInt

from bakeoff.models.kinds import srl


class Kind(srl.Kind):
    LABEL = "Lasso"
    IN_FULL = ""
    METHOD = "the lasso [@Tibshirani1996] on the predictors alone, without products or powers"

    interactions: NonNegativeInt = 0
    poly: PositiveInt = 1
