"""A generalised additive model by R's mgcv. gam.R fits it."""

from bakeoff.models.scripts import InR


class Kind(InR):
    LABEL = "GAM"
    IN_FULL = "generalised additive model"
    METHOD = (
        "a generalised additive model [@Wood2017] fitted by mgcv, with its smoothness chosen by "
        "REML, whose size is its effective degrees of freedom"
    )
    REVISION = 1
    PACKAGE = "mgcv"
    COST = 0.05
