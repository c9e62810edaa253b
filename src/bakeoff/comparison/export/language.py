"""Writing an expression in a language, given its spelling of each function."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar, cast

from bakeoff.comparison.export.program import Program, Sum
from bakeoff.srl.terms.expressions import Call, Expression, Name, Switch

CHUNK = 100  # terms of a sum between brackets: parsers limit how deep an expression may be


class Language(ABC):
    """`SPELLINGS` has a format, or a function of the written arguments, for each function:

    number, days, text   a cell as a number, as days since 1970, or as trimmed text ("" if blank)
    lower, /, exp, log, sqrt, power, clip, at_least, at_most, > >= <= == !=
    if                   the second argument unless the first is 0, and else the third
    choose               as `if`, but of a condition that may have no value
    at_largest           of the second half of the arguments, the one where the first is largest
    times_if_known       a product, or no value if the first factor has none
    """

    SPELLINGS: ClassVar[dict[str, str | Callable[..., str]]]
    NOTHING: ClassVar[str]

    def __init__(self, program: Program) -> None:
        self.program = program

    @abstractmethod
    def cell(self, position: int) -> str: ...

    @abstractmethod
    def quoted(self, text: str) -> str: ...

    @abstractmethod
    def lookup(self, lookup: Switch) -> str: ...

    def name(self, name: str) -> str:
        return name

    def number(self, value: float) -> str:
        return repr(value).removesuffix(".0")

    def written(self, node: Expression) -> str:
        match node:
            case None:
                return self.NOTHING
            case str():
                return self.quoted(node)
            case Name(name):
                return self.name(name)
            case Switch():
                return self.lookup(node)
            case Call("cell", arguments):
                return self.cell(cast(int, arguments[0]))
            case Call(function, arguments):
                parts = [self.written(each) for each in arguments]
                if function in ("+", "-", "*"):
                    return f"({f' {function} '.join(parts)})" if parts[1:] else parts[0]
                spelling = self.SPELLINGS[function]
                return spelling.format(*parts) if isinstance(spelling, str) else spelling(*parts)
        return self.number(float(node))

    def summed(self, total: Sum, comment: str) -> list[str]:
        """The lines of a sum in brackets, with a term on each."""
        lines = [f"    {self.number(total.intercept)}"]
        pairs = zip(total.coefficients, self.program.terms, strict=True)
        for at, (coefficient, (label, term)) in enumerate(pairs, 1):
            product = f"{self.number(abs(coefficient))} * {self.written(term)}"
            lines += [f"    {comment} {one_line(label)}"]
            lines += [f"    {'-' if coefficient < 0 else '+'} {product}"]
            lines += [") + (0"] if at % CHUNK == 0 else []
        twice = len(total.coefficients) >= CHUNK
        return ["(" * (1 + twice), *lines, ")" * (1 + twice)]

    def heading(self, comment: str, *more: str) -> list[str]:
        notes = map(one_line, [*self.program.notes, *more])
        return [f"{comment} {line}" for note in notes for line in textwrap.wrap(note, 96)]


def one_line(text: str) -> str:
    """So that a user's text cannot end the comment that holds it."""
    return "".join(each if each.isprintable() else " " for each in text).replace("\\", "/")


def halves(arguments: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :]


def nodes(node: Expression) -> Iterator[Expression]:
    yield node
    if isinstance(node, Call | Switch):
        for part in node.arguments if isinstance(node, Call) else (node.text, node.otherwise):
            yield from nodes(part)


def by_value(lookup: Switch) -> dict[float | str, list[str]]:
    found: dict[float | str, list[str]] = {}
    for key, value in lookup.table.items():
        found.setdefault(value, []).append(key)
    return found
