"""The ordinary lasso: the sparsity-ranked one without products and powers."""

from pydantic import NonNegativeInt, PositiveInt

from bakeoff.models import srl


class Settings(srl.Settings):
    SOURCES = (*srl.Settings.SOURCES, "models/srl.py")

    interactions: NonNegativeInt = 0
    poly: PositiveInt = 1


fit = srl.fit
