"""The base of every group of settings that a user can write."""

import pkgutil
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,  # most commands use few of the classes that they import
    )


def _usable_as_folder(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
        raise ValueError("a name is made of up to 100 letters, digits and _ . + -")
    return name


Name = Annotated[str, AfterValidator(_usable_as_folder)]


def resolve(path: str) -> Any:
    """The object at an import path. A module in the working folder is found too."""
    folder = str(Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        return pkgutil.resolve_name(path)
    except Exception as error:  # importing runs the user's code
        raise ValueError(f"{path} cannot be imported ({error!r})") from error
