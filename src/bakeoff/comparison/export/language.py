"""Writing an expression in a language, given its spelling of each function."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, cast

from bakeoff.comparison.export.program import Program, Sum
from bakeoff.srl.terms.expressions import Call, Expression, Name, Switch

CHUNK = 100  # terms of a sum between brackets: parsers limit how deep an expression may be
SPACES = "\t\xa0"  # these count as a space
PLAIN_NUMBER = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
PLAIN_DATE = "^[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?"
ZONE = "(Z|[-+][0-9]{2}(:[0-9]{2})?)"

Spelling = str | Callable[..., str]  # a format, or a function of the written arguments


class Language(ABC):
    """A language has a spelling for each of `expressions.FUNCTIONS`, and for these:

    text(cell)             the cell as text, "" if it is blank
    key(cell)              that in lower case, evenly spaced, and without a final full stop
    number(cell)           its value if it is a plain number, or else no value
    days(cell)             days since 1970 if it is a date or in ISO 8601, or else no value
    is_text(cell)          whether it holds text, and not a number
    known(number)          whether it has a value
    between(x, low, high)  whether it lies in that range, ends included
    replace(text, a, b)    the text with b in place of each a
    stranger(text, plain)  the code point of a character of the text that `plain` lacks, or 0
    join(texts...)         one text
    refusal(text)          the result of a row that gets none, for this reason
    """

    NOTHING: ClassVar[str]  # "no value"
    INDICATOR: ClassVar[str]  # makes 1 or 0 of a condition
    CONDITIONS: ClassVar[dict[str, str]] = {
        ">": "{} > {}",
        ">=": "{} >= {}",
        "<": "{} < {}",
        "<=": "{} <= {}",
        "==": "{} = {}",
        "!=": "{} <> {}",
    }

    def __init__(self, program: Program) -> None:
        self.program = program

    @abstractmethod
    def spellings(self) -> dict[str, Spelling]:
        """Spell the functions, but for `+ - *`, `if`, and those in `CONDITIONS`."""

    @abstractmethod
    def cell(self, position: int) -> str: ...

    @abstractmethod
    def quoted(self, text: str) -> str: ...

    @abstractmethod
    def switch(self, switch: Switch) -> str:
        """Write a lookup, whose keys are all texts or all numbers."""

    @abstractmethod
    def choice(self, cases: list[tuple[str, str]], otherwise: str) -> str:
        """Write the value of the first condition that holds."""

    def name(self, name: str) -> str:
        return name

    def constant(self, value: float) -> str:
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
                return self.switch(node) if node.table else self.written(node.otherwise)
            case Call():
                return self._call(node)
        return self.constant(float(cast(float, node)))

    def _call(self, node: Call) -> str:
        if node.function == "cell":
            return self.cell(cast(int, node.arguments[0]))
        if node.function == "if":
            return self._if(node)
        if node.function in self.CONDITIONS:
            return self.INDICATOR.format(self._condition(node))
        parts = [self.written(each) for each in node.arguments]
        if node.function in ("+", "-", "*", "max", "min") and len(parts) == 1:
            return parts[0]
        if node.function in ("+", "-", "*"):
            return f"({f' {node.function} '.join(parts)})"
        spelling = self.spellings()[node.function]
        return spelling.format(*parts) if isinstance(spelling, str) else spelling(*parts)

    def _if(self, node: Any) -> str:
        cases = []
        while isinstance(node, Call) and node.function == "if":
            condition, value, node = node.arguments
            cases.append((self._condition(condition), self.written(value)))
        return self.choice(cases, self.written(node))

    def _condition(self, node: Expression) -> str:
        if isinstance(node, Call) and node.function in self.CONDITIONS:
            return self.CONDITIONS[node.function].format(*map(self.written, node.arguments))
        return self.CONDITIONS["!="].format(self.written(node), 0)

    def groups(self, switch: Switch) -> dict[str, list[Any]]:
        """Give a lookup's keys by their written value."""
        found: dict[str, list[Any]] = {}
        for key, value in switch.table.items():
            found.setdefault(self.written(value), []).append(key)
        return found

    def step_lines(self, value: Expression | Sum, comment: str) -> list[str]:
        """Write a step's value. A sum is in brackets, with a term on each line."""
        if not isinstance(value, Sum):
            return [self.written(value)]
        lines = [f"    {self.constant(value.intercept)}"]
        terms = zip(value.coefficients, self.program.terms, strict=True)
        for number, (coefficient, (label, term)) in enumerate(terms, 1):
            sign = "-" if coefficient < 0 else "+"
            lines.append(f"    {comment} {one_line(label)}")
            lines.append(f"    {sign} {self.constant(abs(coefficient))} * {self.written(term)}")
            if number % CHUNK == 0:
                lines.append(") + (0")
        if len(value.coefficients) >= CHUNK:
            return ["((", *lines, "))"]
        return ["(", *lines, ")"]

    def heading(self, comment: str, *more: str) -> list[str]:
        notes = map(one_line, [*self.program.notes, *more])
        return [f"{comment} {line}" for note in notes for line in textwrap.wrap(note, 96)]


def is_table(switch: Switch) -> bool:
    """Say whether a lookup has several different entries, all of them constants."""
    entries = list(switch.table.values())
    return all(isinstance(entry, str | float | int) for entry in entries) and len(set(entries)) > 1


def one_line(text: str) -> str:
    """Keep a user's text from ending the comment that holds it."""
    return "".join(each if each.isprintable() else " " for each in text).replace("\\", "/")


def function(name: str, separator: str = ", ") -> Spelling:
    """Spell a function of any number of arguments."""
    return lambda *arguments: f"{name}({separator.join(arguments)})"


def replaced(text: str, pairs: list[tuple[str, str]], form: str) -> str:
    """Write nested replacements. `form` has places for the text, the old part and the new one."""
    for old, new in pairs:
        text = form.format(text, old, new)
    return text
