"""Multivariate adaptive regression splines by R's earth. mars.R fits them."""

from bakeoff.models.scripts import InR


class Kind(InR):
    LABEL = "MARS"
    IN_FULL = "multivariate adaptive regression splines"
    METHOD = (
        "multivariate adaptive regression splines [@Friedman1991] fitted by earth, with the degree "
        "and the number of terms, which is its size, chosen on the folds"
    )
    REVISION = 1
    PACKAGE = "earth"
    COST = 0.05
