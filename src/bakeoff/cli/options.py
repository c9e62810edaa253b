"""A command's options, made from the class in which they are declared."""

import inspect
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from bakeoff.errors import Refused
from bakeoff.invalid_settings import validated
from bakeoff.options import Options
from bakeoff.reading.objections import Objected, flag
from bakeoff.reading.user_file import FileOptions, Help

Command = Callable[..., None]
NAMED = inspect.Parameter.KEYWORD_ONLY


def with_options(command: Command) -> Command:
    """Spell out each parameter that is a class of options, as an option for each of its fields."""
    own = inspect.signature(command).parameters
    groups: dict[str, type[Options]] = {
        name: each.annotation
        for name, each in own.items()
        if inspect.isclass(each.annotation) and issubclass(each.annotation, Options)
    }

    def run(context: typer.Context, **given: Any) -> None:
        if "file" in given:
            given["path"] = given.pop("file")
        for group, kind in groups.items():
            given[group] = validated(kind, {name: given.pop(name) for name in kind.model_fields})
        try:
            command(**given)
        except Objected as refusal:
            ways = {"If you agree, this settles it": refusal.changes} if refusal.changes else {}
            lines = [refusal.causes]
            for condition, changes in (ways | refusal.choices).items():
                lines += [f"{condition}:", " ".join(_as_typed(context, changes))]
            raise Refused("\n".join(lines)) from None

    fields = {name: field for kind in groups.values() for name, field in kind.model_fields.items()}
    of_file = [name for name in fields if name in FileOptions.model_fields]  # seldom needed
    parameters = [
        inspect.Parameter("context", NAMED, annotation=typer.Context),
        *(each.replace(kind=NAMED) for name, each in own.items() if name not in groups),
        *(_parameter(name, field) for name, field in fields.items() if name not in of_file),
        *(_parameter(name, fields[name]) for name in of_file),
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__name__ = command.__name__
    run.__doc__ = command.__doc__
    return run


def as_option(field: FieldInfo) -> Any:
    """Make Typer's description of a declared option."""
    about = _help(field)
    return typer.Option(
        help=about.text,
        metavar=about.metavar,
        rich_help_panel=about.heading,
        show_default=not field.is_required() and bool(field.default),
    )


def _help(field: FieldInfo) -> Help:
    return next(each for each in field.metadata if isinstance(each, Help))


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    """Typer passes on the text that was typed, and the class of the options checks it."""
    if name == "path":
        argument = typer.Argument(help=_help(field).text)
        return inspect.Parameter("file", NAMED, annotation=Annotated[str, argument])
    typed = field.annotation if field.annotation in (bool, list[str]) else str
    default = inspect.Parameter.empty if field.is_required() else field.default
    annotation = Annotated[typed, as_option(field)]  # type: ignore[valid-type]
    return inspect.Parameter(name, NAMED, default=default, annotation=annotation)


def _as_typed(context: typer.Context, changes: Mapping[str, Any]) -> Iterator[str]:
    """Yield the words of the command as it was typed, but for these changes to its options."""
    values = context.params | dict(changes)
    yield f"bakeoff {context.info_name}"
    for argument in filter(values.__contains__, ["model", "file"]):
        path = str(values.pop(argument))
        yield shlex.quote(f"./{path}" if path.startswith("-") else path)
    for option in context.command.params:
        value = values.get(str(option.name))
        if value is None or str(value) == str(option.default):
            continue
        if isinstance(value, bool):
            yield (option.opts if value else option.secondary_opts)[0]
        else:
            for item in value if isinstance(value, list | tuple) else [value]:
                yield flag(option.opts[0].removeprefix("--"), item)
