"""Validation errors in a user's words: the key, what is wrong, and the nearest valid choice."""

import difflib
import re
from collections.abc import Iterable
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bakeoff.errors import Refused

M = TypeVar("M", bound=BaseModel)


def nearest(word: object, valid: Iterable[str]) -> str:
    matches = difflib.get_close_matches(str(word), list(valid), n=1, cutoff=0)
    return f"The nearest valid one is '{matches[0]}'." if matches else ""


def require_known(where: str, words: Iterable[str], valid: Iterable[str], what: str) -> None:
    valid = list(valid)
    for word in words:
        if word not in valid:
            raise Refused(f"{where}: '{word}' is not {what}. {nearest(word, valid)}")


def validated(model: type[M], values: Any, prefix: tuple[str, ...] = ()) -> M:
    """Validate settings, or refuse them with a line for each fault. `prefix` leads each key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        lines = [_explain(model, detail, prefix) for detail in error.errors()]
        raise Refused("\n".join(lines)) from error


def _explain(model: type[BaseModel], detail: ErrorDetails, prefix: tuple[str, ...]) -> str:
    # Pydantic names the branches of a union in the location, as in `literal['a']`.
    parts = [str(part) for part in detail["loc"] if not re.search(r"\[|^constrained-", str(part))]
    key = ".".join([*prefix, *parts])
    value = detail["input"]
    if detail["type"] == "extra_forbidden":
        return f"{key}: unknown key. {nearest(parts[-1], _keys_at(model, parts[:-1]))}"
    if detail["type"] == "missing":
        return f"{key}: this key is required."
    hint = ""
    if detail["type"] == "literal_error":
        hint = nearest(value, re.findall(r"'(.*?)'", detail["ctx"]["expected"]))
    cause = detail["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    refused = "" if isinstance(value, dict) else f"{value!r} is refused: "
    return f"{key}: {refused}{cause.rstrip('.')}. {hint}".rstrip()


def _keys_at(model: type[BaseModel], parts: list[str]) -> list[str]:
    for part in parts:
        if part in model.model_fields:
            model = _model_in(model.model_fields[part].annotation) or model
    return list(model.model_fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
