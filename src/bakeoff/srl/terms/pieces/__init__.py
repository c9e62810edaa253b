"""The pieces that terms are made of. A new piece is a subclass of `Piece` in a file here."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")  # its pieces enter themselves in `base.PIECES`

# TRANSITIONAL
from bakeoff.srl.terms.notation import in_full, variable  # noqa
from bakeoff.srl.terms.pieces.base import Piece  # noqa
from bakeoff.srl.terms.pieces.levels import Level  # noqa
from bakeoff.srl.terms.pieces.numbers import Blank, Power  # noqa


def __getattr__(name):  # type: ignore
    if name != "Term":
        raise AttributeError(name)
    return import_module("bakeoff.srl.terms.term").Term
