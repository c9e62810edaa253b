"""The directive `generated`, which writes the reference from the commands and the config."""

import inspect
import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

import typer
import yaml
from config_keys import config_keys
from docutils import nodes
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

from bakeoff.cli.app import app as bakeoff
from bakeoff.engine.resources import DEFAULT_CONFIG
from bakeoff.models import KINDS, kind_of
from bakeoff.models.contract import FOR_READERS

DEFAULTS = yaml.safe_load(DEFAULT_CONFIG.read_bytes())


def commands() -> Iterator[str]:
    """Yield the paragraphs on each command, with its options under the headings of `--help`."""
    for name, command in typer.main.get_command(bakeoff).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = " ".join(map(_as_typed, arguments))
        yield f"## bakeoff {name}"
        yield _as_markdown(inspect.cleandoc(command.help))
        yield f"```text\nbakeoff {name} {usage} [OPTIONS]\n```"
        panels: dict[str | None, list[str]] = {None: []}
        for each in dict.fromkeys([*arguments, *command.params]):
            entry = f"`{_as_typed(each)}`\n: {_as_markdown(each.help)} {_option_default(each)}"
            panels.setdefault(each.rich_help_panel or None, []).append(entry)
        for heading, entries in panels.items():
            if heading:
                yield f"**{_as_markdown(heading)}**"
            yield from entries


def _as_typed(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.name.upper()
    flags = " / ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return flags
    return f"{flags} {parameter.metavar or parameter.name.upper()}"


def _option_default(parameter: Any) -> str:
    if parameter.required:
        return "It is required."
    if isinstance(parameter.show_default, str):
        return f"The default is {parameter.show_default}."
    if parameter.default is True:
        return f"The default is `{parameter.opts[0]}`."
    return f"The default is `{parameter.default}`." if parameter.default else ""


def config() -> Iterator[str]:
    """Yield each key with its description and its default."""
    for key, field, [description] in config_keys():
        yield f"`{key}`\n: {_as_markdown(description)} {_key_default(key, field)}"


def _key_default(key: str, field: FieldInfo) -> str:
    if ".NAME." in key and field.is_required():
        return "It is required."
    try:
        value = reduce(dict.__getitem__, key.split("."), DEFAULTS)
    except KeyError:
        value = field.default
    is_shown = value is not None and value != [] and not isinstance(value, dict)
    return f"The default is `{_as_yaml(value)}`." if is_shown else ""


def models() -> Iterator[str]:
    """Yield each kind of model, with its settings as the default study has them."""
    for name in KINDS:
        kind = kind_of(name)
        settings = {
            key: "(required)" if field.is_required() else to_jsonable_python(field.default)
            for key, field in kind.model_fields.items()
            if key not in FOR_READERS
        }
        for key, value in DEFAULTS["settings"].get(name, {}).items():
            settings[key] = settings[key] | value if key == "grid" else value
        yield f"### `{name}`"
        yield f"It takes these kinds of outcome: {', '.join(each.task for each in kind.OUTCOMES)}."
        if settings:
            lines = [f"{key}: {_as_yaml(value)}" for key, value in settings.items()]
            yield "\n".join(["```yaml", *lines, "```"])


def _as_yaml(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=999)[1:-2]


def _as_markdown(text: str) -> str:
    """Set flags and examples as code, and keep Markdown's own signs as text."""
    code = r"(`[^`]*`|--[a-z][a-z-]*|\{.*\})"
    parts = re.split(code, text)
    parts[::2] = [re.sub(r"([<*_\[$])", r"\\\1", part) for part in parts[::2]]
    parts[1::2] = [f"`{part.strip('`')}`" for part in parts[1::2]]
    return "".join(parts)


class Generated(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        paragraphs = {"commands": commands, "config": config, "models": models}[self.arguments[0]]
        return self.parse_text_to_nodes("\n\n".join(paragraphs()), allow_section_headings=True)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("generated", Generated)
    return {"parallel_read_safe": True}
