"""An expression as Python text. `parsing` reads this notation back."""

import json
import keyword
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf, log10

from bakeoff.srl.terms.expressions import (
    Bands,
    Call,
    Defined,
    Estimate,
    Expression,
    Input,
    Label,
    Missing,
    Switch,
)

# The functions that an equation may call. A column of such a name is put in backticks.
FUNCTION_NAMES = {"abs", "cos", "exp", "log", "max", "min", "sin", "sqrt"}
FUNCTION_NAMES |= {"band", "clip", "missing"}
# How an equation defines those that are neither Python's nor its math module's.
DEFINITIONS = {
    Missing: "missing = lambda cell: cell is None or cell != cell",
    Bands: "band = lambda number, edges: sum(number > edge for edge in edges)",
}
COMPARISONS = (">", ">=", "<", "<=", "==", "!=")
TABLE_WIDTH = 80
ALL_DIGITS = 17

# How tightly a text binds. It needs brackets inside one that binds more tightly.
CONDITION, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(6)
Written = tuple[str, int]


def variable(name: str) -> str:
    """A column's name as an equation shows it: plain, or escaped and in backticks."""
    reserved = keyword.iskeyword(name) or name in FUNCTION_NAMES
    if name.isidentifier() and unicodedata.is_normalized("NFKC", name) and not reserved:
        return name
    escaped = "".join(repr(letter)[1:-1] for letter in name).replace("`", r"\x60")
    return f"`{escaped}`"


def identifier(name: str) -> str:
    """A name for what an equation defines, with _ for each letter that would need backticks."""
    return name if variable(name) == name else re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)


def quoted(level: str) -> str:
    return json.dumps(level, ensure_ascii=False)


def in_full(number: float) -> str:
    """The shortest text that reads back as the very same number."""
    text = f"{number:.15g}"
    return text if float(text) == number else repr(float(number))


def rounded(number: float, digits: int, scale: float = inf) -> str:
    """With `digits` digits, and one more for each power of ten by which it exceeds `scale`."""
    digits += int(log10(min(max(abs(float(number)) / float(scale), 1), 10**ALL_DIGITS)))
    return in_full(float(f"{number:.{min(digits, ALL_DIGITS)}g}"))  # 35780, not 3.578e+04


@dataclass(frozen=True)
class Notation:
    """Writes expressions. `name_of` gives the text for a column or for a defined quantity."""

    name_of: Callable[[Input | Label | Missing | Defined], str]
    digits: int = 6
    on_one_line: bool = False

    def text(self, expression: Expression, at_least: int = CONDITION) -> str:
        """The expression, in brackets unless it binds `at_least` so tightly."""
        text, binding = self.written(expression)
        return text if binding >= at_least else f"({text})"

    def factor(self, expression: Expression) -> str:
        """The expression as a text that is safe to multiply."""
        return self.text(expression, POWER)

    def written(self, expression: Expression) -> Written:
        match expression:
            case Input() | Label() | Defined():
                return self.name_of(expression), ATOM
            case Missing():
                return f"missing({self.name_of(expression)})", ATOM
            case Call():
                return self._call(expression)
            case Switch():
                return self._switch(expression)
            case Bands():
                return self._bands(expression), ATOM
            case Estimate():
                text = rounded(expression, self.digits, expression.scale)
            case float() | int():
                text = in_full(expression)
            case _:
                raise TypeError(f"An equation cannot show {expression!r}.")
        return text, PRODUCT if text.startswith("-") else ATOM

    def _call(self, call: Call) -> Written:
        function = call.function
        arguments = call.arguments
        if function in ("+", "-", "*", "/"):
            binding = SUM if function in ("+", "-") else PRODUCT
            operands = [self.text(arguments[0], binding)]
            operands += [self.text(argument, binding + 1) for argument in arguments[1:]]
            return f" {function} ".join(operands), binding
        if function in COMPARISONS:
            return f" {function} ".join(self.text(side, SUM) for side in arguments), COMPARISON
        if function in ("power", "sqrt"):
            exponent = arguments[1] if function == "power" else 0.5
            return f"{self.text(arguments[0], ATOM)}**{self.text(exponent, ATOM)}", POWER
        texts = [self.text(argument, COMPARISON) for argument in arguments]
        if function == "if":
            return "{1} if {0} else {2}".format(*texts), CONDITION
        if function == "clip":
            return "min(max({}, {}), {})".format(*texts), ATOM
        return f"{function}({', '.join(texts)})", ATOM

    def _switch(self, switch: Switch) -> Written:
        """A comparison where the entries are 1 and 0, or 1 and -1; else a dictionary."""
        column = self.text(switch.text)
        entries = [*switch.table.values(), switch.otherwise]
        if len(entries) > 1 and all(type(entry) is float for entry in entries):
            levels = list(map(quoted, switch.table))
            pattern = set(switch.table.values()), switch.otherwise
            if pattern in (({1}, 0), ({0}, 1)):
                return _membership(column, levels, inside=switch.otherwise == 0), COMPARISON
            if pattern == ({1}, -1):
                return f"1 if {_membership(column, levels, inside=True)} else -1", CONDITION
        (*texts, otherwise), second_axis = self._entries(entries)
        items = [
            f"{quoted(level)}: {text}" for level, text in zip(switch.table, texts, strict=True)
        ]
        return f"{{{self._listed(items, entries)}}}.get({column}, {otherwise}){second_axis}", ATOM

    def _bands(self, bands: Bands) -> str:
        texts, second_axis = self._entries(bands.entries)
        return f"[{self._listed(texts, bands.entries)}]{self._index(bands)}{second_axis}"

    def _index(self, bands: Bands) -> str:
        return f"[band({self.text(bands.number)}, [{', '.join(map(in_full, bands.edges))}])]"

    def _entries(self, entries: Sequence[Expression]) -> tuple[list[str], str]:
        """A table's entries as text. If all are rows with the same bands, those come once, last."""
        texts = list(map(replace(self, on_one_line=True).text, entries))
        index = self._index(entries[0]) if isinstance(entries[0], Bands) else ""
        if not all(text.endswith(index) for text in texts):
            return texts, ""
        return [text.removesuffix(index) for text in texts], index

    def _listed(self, items: list[str], entries: Sequence[Expression]) -> str:
        """A table's items, in full lines. A two-way table has a line for each of its rows."""
        is_two_way = any(isinstance(entry, Switch | Bands) for entry in entries)
        is_short = len(", ".join(items)) <= TABLE_WIDTH / 2
        if self.on_one_line or (is_short and not is_two_way):
            return ", ".join(items)
        lines: list[str] = []
        for item in items:
            if lines and not is_two_way and len(f"{lines[-1]} {item},") < TABLE_WIDTH:
                lines[-1] += f" {item},"
            else:
                lines.append(f"{item},")
        return "".join(f"\n        {line}" for line in lines) + "\n    "


def _membership(column: str, levels: list[str], inside: bool) -> str:
    if len(levels) == 1:
        return f"{column} {'==' if inside else '!='} {levels[0]}"
    return f"{column} {'in' if inside else 'not in'} [{', '.join(levels)}]"
