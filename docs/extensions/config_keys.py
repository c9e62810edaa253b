"""Each key of a study's config with its description, for the manual's reference.

A key that config.yaml lists is described by the comment above it there. The keys of an entry, such
as one simulation, are described by their docstrings, and those of a user's file by their `Help`.
"""

import ast
import inspect
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from bakeoff.engine.config.config import Config, VerdictOptions
from bakeoff.engine.resources import DEFAULT_CONFIG
from bakeoff.reading.user_file import Help

NOT_FOR_USERS = {"newcomers"}


def config_keys(
    group: type[BaseModel] = Config, prefix: str = ""
) -> Iterator[tuple[str, FieldInfo, list[str]]]:
    """Yield each key, as in `simulations.NAME.rows`, with its field and its descriptions."""
    comments = _comments()
    docstrings = _docstrings(group)
    for name, field in group.model_fields.items():
        key = prefix + name
        if key in NOT_FOR_USERS:
            continue
        helps = [each.text for each in field.metadata if isinstance(each, Help)]
        yield key, field, list(filter(None, [comments.get(key), docstrings.get(name), *helps]))
        inner = _group_in(field.annotation)
        if inner and inner is not VerdictOptions:
            is_mapping = get_origin(field.annotation) is dict
            yield from config_keys(inner, f"{key}.NAME." if is_mapping else f"{key}.")


def _comments() -> dict[str, str]:
    """The comment above each key of config.yaml's first two levels."""
    found = {}
    section = ""
    pattern = r"^((?: *# .*\n)*)(  )?(\w+):"
    for comment, indent, name in re.findall(pattern, DEFAULT_CONFIG.read_text("utf-8"), re.M):
        section = section if indent else name
        key = f"{section}.{name}" if indent else name
        found[key] = " ".join(line.strip("# ") for line in comment.splitlines())
    return found


def _docstrings(group: type[BaseModel]) -> dict[str, str]:
    """Pydantic could read these too, but every command would then take 0.1 s longer to start."""
    [definition] = ast.parse(inspect.getsource(group)).body
    return {
        field.target.id: after.value.value
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _group_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_group_in, get_args(annotation))), None)
