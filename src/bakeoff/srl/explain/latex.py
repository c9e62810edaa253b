"""An equation as LaTeX. Each term is a paragraph of mathematics, so that TeX can break its line."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.latex_text import escaped
from bakeoff.srl.explain.printing import as_printed, rounded_sum
from bakeoff.srl.explain.terms_file import factors_of, training_range, written_out
from bakeoff.srl.terms.columns import Column, Factor
from bakeoff.srl.terms.expressions import Bands, Call, Defined, Expression, Leaf, Missing, Switch
from bakeoff.srl.terms.notation import ATOM, POWER, PRODUCT, SUM, Notation, Written, in_full

RELATIONS = {">": ">", ">=": r"\ge", "<": "<", "<=": r"\le", "==": "=", "!=": r"\ne"}
BREAK = r"\allowbreak{}"


def equation_latex(equation: Equation, digits: int = 4) -> str:
    """The sum, then its tables, ranges and fills. It needs the package amsmath."""

    def name_of(node: Leaf | Defined) -> str:
        if not isinstance(node, Defined):
            return _words(node.column)
        cap = node.piece
        low, high = training_range(cap, equation.encoder)
        number = written_out(cap.x, equation.encoder)
        number = Call("max", (number, cap.low)) if cap.low > low else number
        return notation.text(Call("min", (number, cap.high)) if cap.high < high else number)

    notation = _Mathematics(name_of, digits)
    factors = (factors_of(as_printed(term)[0], equation.encoder) for term in equation.terms)
    terms = [r" \times ".join(map(notation.factor, each)) for each in factors]
    left_sides = [_words(equation.link.left_side.replace("_", " "))]
    notes = [f"The odds are those of class ${_level(label)}$." for label in equation.classes[1:]]
    if equation.link.has_scores:
        left_sides = [_words(f"score of “{label}”") for label in equation.classes]
        notes = [r"A class's probability is $\exp(\text{its score})$, over the sum of those."]
    lines = []
    for position, left_side in enumerate(left_sides):
        intercept, coefs = rounded_sum(equation, position, digits)
        lines.append(rf"\hangindent=4em ${left_side} = {_number(intercept)}$\par")
        for coef, term in zip(coefs, terms, strict=True):
            summand = rf"{'-' if coef < 0 else '+'} {_number(abs(coef))} \times {term}"
            if coef:  # a reference class has none
                lines.append(rf"\hangindent=4em \qquad ${{}}{summand}$\par")
    for word, bound in zip(("least", "most"), equation.bounds or (), strict=False):
        if bound is not None:
            notes.append(f"The sum is taken to be at {word} ${_number(bound)}$.")
    if any(r"\mathbf{1}" in term for term in terms):
        notes.append(r"$\mathbf{1}[\cdot]$ is 1 where its condition holds, and 0 elsewhere.")
    notes += _ranges_and_fills(equation.columns.values())
    below = [
        rf"\smallskip\hangindent=0pt {note}\par" for note in (*notation.tables, " ".join(notes))
    ]
    return "\n".join([r"\begin{flushleft}", *lines, r"\small", *below, r"\end{flushleft}"]) + "\n"


def _ranges_and_fills(columns: Collection[Column]) -> list[str]:
    ranges = []
    fills = []
    for column in columns:
        name = _words(column.name)
        if isinstance(column, Factor):
            fills.append(f"${name} = {_level(column.labels[column.typical])}$")
        else:
            fills.append(f"${name} = {_number(column.typical)}$")
            ranges.append(rf"${_number(column.low)} \le {name} \le {_number(column.high)}$")
    lists = {"It holds for the ranges that it was fitted on": ranges, "Blanks count as": fills}
    return [f"{start}: {', '.join(items)}." for start, items in lists.items() if items]


def _level(label: object) -> str:
    return _words(f"“{label}”")


def _words(text: object) -> str:
    """Text within mathematics, which may break between words and within a long one."""
    words = escaped(str(text), breakable=True).split(" ")
    spelled = (BREAK.join(rf"\text{{{part}}}" for part in word.split(BREAK)) for word in words)
    return rf"\ {BREAK}".join(spelled)


def _number(number: float) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", in_full(number))


@dataclass(frozen=True)
class _Mathematics(Notation):
    """Writes expressions as mathematics. A table gets a symbol, which `tables` defines."""

    tables: list[str] = field(default_factory=list)

    def written(self, expression: Expression) -> Written:
        match expression:
            case float() | int():
                text = _number(float(super().written(expression)[0]))
                return text, ATOM if re.fullmatch(r"[\d.]+", text) else PRODUCT
            case Missing():
                return _indicator(rf"{self.name_of(expression)}\ \text{{missing}}")
            case Call(function, (left, right)) if function in RELATIONS:
                sides = self.text(left, SUM), self.text(right, SUM)
                return _indicator(f" {RELATIONS[function]} ".join(sides))
            case Call("*", (left, right)):
                return rf"{self.text(left, PRODUCT)} \times {self.text(right, POWER)}", PRODUCT
            case Call("power" | "sqrt", (base, *exponents)):
                exponent = self.text(exponents[0]) if exponents else "1/2"
                return f"{self.text(base, ATOM)}^{{{exponent}}}", POWER
            case Call("if", (test, _, _)):  # a sign
                return rf"2 \times {self.text(test)} - 1", SUM
            case Call("clip", (number, low, high)):
                return self.written(Call("min", (Call("max", (number, low)), high)))
            case Call(function, arguments) if function.isalpha():
                listed = r",\allowbreak ".join(map(self.text, arguments))
                return rf"\operatorname{{{function}}}({listed})", ATOM
            case Switch() if all(type(entry) is float for entry in expression.table.values()):
                return self._levels(expression)
            case Switch() | Bands():
                return self._table(expression), ATOM
        return super().written(expression)

    def _levels(self, switch: Switch) -> Written:
        is_inside = switch.otherwise != 1
        levels = r",\allowbreak ".join(map(_level, switch.table))
        relation = f"{'=' if is_inside else RELATIONS['!=']} {levels}"
        if len(switch.table) > 1:
            relation = (r"\in" if is_inside else r"\notin") + rf" \{{{levels}\}}"
        text, binding = _indicator(f"{self.text(switch.text)} {relation}")
        return (rf"2 \times {text} - 1", SUM) if switch.otherwise == -1 else (text, binding)

    def _table(self, table: Switch | Bands) -> str:
        symbol = f"T_{{{len(self.tables) + 1}}}"
        self.tables.append(f"${symbol}$ is, {self._cases(table)}.")
        return symbol

    def _cases(self, table: Expression) -> str:
        """A table's entries in words. A two-way table has a line for each of its rows."""
        if isinstance(table, Switch):
            conditions = [*map(_words, table.table), r"\text{any other}"]
            entries = [*table.table.values(), table.otherwise]
            axis = table.text
        elif isinstance(table, Bands):
            edges = [r"-\infty", *map(_number, table.edges), r"\infty"]
            conditions = [f"({low}, {high}]" for low, high in pairwise(edges)]
            entries = list(table.entries)
            axis = table.number
        else:
            return f"${self.text(table)}$"
        cases = [f"${c}$: {self._cases(e)}" for c, e in zip(conditions, entries, strict=True)]
        if isinstance(entries[0], Switch | Bands):
            return rf"by ${self.text(axis)}$:\par " + ".\\par\n".join(cases)
        return f"by ${self.text(axis)}$, {'; '.join(cases)}"


def _indicator(condition: str) -> Written:
    return rf"\mathbf{{1}}[{condition}]", ATOM
