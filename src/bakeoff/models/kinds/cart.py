"""A pruned tree by R's rpart. cart.R fits it."""

from bakeoff.models.scripts import InR


class Kind(InR):
    LABEL = "CART"
    IN_FULL = "pruned classification or regression tree"
    METHOD = (
        "a tree [@Breiman1984] grown by rpart and pruned on the folds, "
        "whose size is its number of leaves"
    )
    REVISION = 1
    PACKAGE = "rpart"
    COST = 0.01
