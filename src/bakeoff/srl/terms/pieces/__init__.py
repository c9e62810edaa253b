"""The pieces that terms are made of. A new piece is a subclass of `Piece` in a file here."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")  # its pieces enter themselves in `base.PIECES`
