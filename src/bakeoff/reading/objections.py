"""What stands against reading a table, and the options that settle it."""

import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from bakeoff.errors import Refused
from bakeoff.reading.user_file import UserFile

Changes = Mapping[str, Any]  # of options: a list adds to its option, and anything else replaces it


@dataclass(frozen=True)
class Objection:
    """One cause for refusing a table, in words that also name the ways to settle it."""

    text: str
    remedy: Changes = field(default_factory=dict)  # the cautious way forward, if there is one
    # Where only the user can choose: each way forward, under the condition for taking it.
    choices: Mapping[str, Changes] = field(default_factory=dict)


class Objected(Refused):
    """All objections to a table.

    `changes` has new values of the options that settle them all. Where the user must choose,
    `choices` has such values for each choice instead.
    """

    def __init__(
        self,
        *objections: Objection,
        changes: Changes | None = None,
        choices: Mapping[str, Changes] | None = None,
    ) -> None:
        self.objections = objections
        self.changes = dict(changes or {})
        self.choices = dict(choices or {})
        texts = [each.text for each in objections]
        listed = "\n".join([f"{len(texts)} things need settling.", *(f"- {t}" for t in texts)])
        self.causes = texts[0] if len(texts) == 1 else listed
        options = json.dumps(self.changes, ensure_ascii=False)  # JSON is YAML too
        advice = f"\nWith these options, the table is accepted: {options}" if changes else ""
        super().__init__(self.causes + advice)


def refusal(text: str, **remedy: Any) -> Objected:
    """Make the error for an objection that leaves nothing more to look at until it is settled."""
    return Objected(Objection(text, remedy))


def with_advice(first: Objected, spec: UserFile, attempt: Callable[[UserFile], Any]) -> Objected:
    """Take the remedies until the table passes, since one objection may hide another."""
    latest = first.objections
    found = {each.text: each for each in latest}
    options = spec
    while (remedied := _changed(options, *(each.remedy for each in latest))) != options:
        options = remedied
        try:
            attempt(options)
        except Refused as error:
            latest = error.objections if isinstance(error, Objected) else (Objection(str(error)),)
            found |= {each.text: each for each in latest}
        else:
            return Objected(*found.values(), changes=_differences(options, spec))
    choices = {
        condition: _differences(_changed(options, choice), spec)
        for objection in latest
        for condition, choice in objection.choices.items()
    }
    return Objected(*found.values(), choices=choices)


def _changed(spec: UserFile, *remedies: Changes) -> UserFile:
    options = dict(spec)
    for remedy in remedies:
        for option, value in remedy.items():
            adds = isinstance(value, list)
            options[option] = list(dict.fromkeys(options[option] + value)) if adds else value
    taken = [*options["drop"], options["group"]]
    options["categorical"] = [name for name in options["categorical"] if name not in taken]
    return spec.model_copy(update=options)


def _differences(options: UserFile, spec: UserFile) -> Changes:
    return {name: value for name, value in options if value != getattr(spec, name)}


def flag(option: str, value: object) -> str:
    """Write an option as it is typed in a shell."""
    joint = "=" if str(value).startswith("-") else " "
    return f"--{option.replace('_', '-')}{joint}{shlex.quote(str(value))}"
