"""What stands against reading a table, and the options that settle it."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bakeoff.errors import Refused
from bakeoff.reading.user_file import UserFile


@dataclass(frozen=True)
class Objection:
    """One cause for refusing a table, in words that also name the ways to settle it."""

    text: str
    # The cautious way forward: a list adds to its option, and anything else replaces it.
    # Empty if only the user can choose, or only a change to the file will do.
    remedy: Mapping[str, Any] = field(default_factory=dict)


class Objected(Refused):
    """All objections to a table. `changes` has new values of the options that settle them all."""

    def __init__(
        self, objections: Sequence[Objection], changes: Mapping[str, Any] | None = None
    ) -> None:
        self.objections = objections
        self.changes = dict(changes or {})
        texts = [each.text for each in objections]
        listed = "\n".join([f"{len(texts)} things need settling.", *(f"- {t}" for t in texts)])
        self.causes = texts[0] if len(texts) == 1 else listed
        options = json.dumps(self.changes, ensure_ascii=False)  # JSON is YAML too
        advice = f"\nWith these options, the table is accepted: {options}" if changes else ""
        super().__init__(self.causes + advice)


def refusal(text: str, **remedy: Any) -> Objected:
    """Make the error for an objection that leaves nothing more to look at until it is settled."""
    return Objected([Objection(text, remedy)])


def remedied(spec: UserFile, objections: Iterable[Objection]) -> UserFile:
    """Give the options with the remedy of each objection."""
    options = dict(spec)
    for objection in objections:
        for option, value in objection.remedy.items():
            adds = isinstance(value, list)
            options[option] = list(dict.fromkeys(options[option] + value)) if adds else value
    taken = [*options["drop"], options["group"]]
    options["categorical"] = [name for name in options["categorical"] if name not in taken]
    return spec.model_copy(update=options)


def flag(option: str, value: object) -> str:
    """Write an option as it is typed in a shell."""
    joint = "=" if str(value).startswith("-") else " "
    return f"--{option.replace('_', '-')}{joint}{shlex.quote(str(value))}"
