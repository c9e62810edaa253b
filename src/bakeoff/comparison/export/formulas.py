"""The steps as a spreadsheet's formulas, which mean the same in every locale."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from bakeoff.comparison.export.language import (
    SPACES,
    Language,
    Spelling,
    function,
    is_table,
    replaced,
)
from bakeoff.comparison.export.program import Program, Sum
from bakeoff.srl.terms.expressions import Switch

ROW = "\0"  # stands for the row's number in a formula; no cell of a table has this character
# Excel takes 8,192 characters and 64 levels in a formula.
LONG = 2500
NESTED = 20


def _substituted(text: str, pairs: list[tuple[str, str]]) -> str:
    return replaced(text, pairs, 'SUBSTITUTE({},"{}","{}")')


def _text(cell: str) -> str:
    """A logical cell would be spelled in the user's language. An error counts as blank."""
    return f'IFERROR(IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),{cell}&""),"")'


def _key(cell: str) -> str:
    pairs = [*((space, " ") for space in SPACES), ("İ", "İ".casefold())]
    spaced = f"LOWER(TRIM({_substituted(_text(cell), pairs)}))"
    return _substituted(f'{spaced}&"⟧"', [(".⟧", ""), ("⟧", "")])


def _number(cell: str) -> str:
    """NUMBERVALUE alone would take 87%, and 1-5 as a date."""
    text = f'SUBSTITUTE(LOWER(TRIM({cell})),"e-","e")'
    rest = _substituted(text, [(each, "") for each in "0123456789"])
    marks = _substituted(rest, [(each, "") for each in "+-.e"])
    is_plain = f'AND({marks}="",LEN({rest})<LEN({text}),ISERROR(FIND("-",{text},2)))'
    from_text = f'IF({is_plain},_xlfn.NUMBERVALUE({cell},".",","),"")'
    return f'IFERROR(IF(ISLOGICAL({cell}),"",IF(ISNUMBER({cell}),{cell},{from_text})),"")'


def _days(cell: str) -> str:
    """A number up to 3000 is more likely a year than a day before 1908."""
    text = _substituted(cell, [("T", " "), ("Z", "")])
    shape = _substituted(text, [(digit, "0") for digit in "123456789"])
    is_iso = f'OR({shape}={{"0000-00-00","0000-00-00 00:00","0000-00-00 00:00:00"}})'
    from_text = f"IF({is_iso},VALUE({text}),NA())"
    serial = f"IF(ISNUMBER({cell}),IF({cell}>3000,{cell},NA()),{from_text})"
    return f'IFERROR({serial}-DATE(1970,1,1),"")'


def _stranger(text: str, plain: str) -> str:
    places = f"ROW(Levels!$A$1:INDEX(Levels!$A:$A,LEN({text})+1))"
    characters = f'MID({text}&" ",{places},1)'
    return f"SUMPRODUCT(MAX(ISERROR(FIND({characters},{plain}))*_xlfn.UNICODE({characters})))"


class Formulas(Language):
    """No text of the user's is in a formula: it is in a cell of the sheet Levels."""

    NOTHING = '""'
    INDICATOR = "IF({},1,0)"
    CONDITIONS = Language.CONDITIONS | {
        "is_text": "ISTEXT({})",
        "known": "ISNUMBER({})",
        "between": "AND({0}>={1},{0}<={2})",
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        first_step = len(program.columns) + len(program.results) + 1  # after the note
        self.places = {step.name: first_step + at for at, step in enumerate(program.steps)}
        self.first_term = first_step + len(program.steps)
        self.levels: list[Sequence[Any]] = []  # the lines of that sheet
        self.parts: list[str] = []  # of long formulas, in the last columns
        self._starts: dict[Any, int] = {}

    def spellings(self) -> dict[str, Spelling]:
        names = ["exp", "sqrt", "abs", "sin", "cos", "power", "max", "min"]
        return {
            **{name: function(name.upper(), ",") for name in names},
            "log": "LN({})",
            "/": "({}/{})",
            "clip": "MIN(MAX({},{}),{})",
            "text": _text,
            "key": _key,
            "number": _number,
            "days": _days,
            "replace": function("SUBSTITUTE", ","),
            "stranger": _stranger,
            "join": self._joined,
            "refusal": "NA()",
        }

    def listed(self, lines: Sequence[tuple[Any, ...]], column: int = 0) -> str:
        """Put lines on the sheet Levels, once, and give the range of one of their columns."""
        if tuple(lines) not in self._starts:
            self._starts[tuple(lines)] = len(self.levels) + 1
            self.levels += lines
        first = self._starts[tuple(lines)]
        return f"Levels!{xl_range_abs(first, column, first + len(lines) - 1, column)}"

    def cell(self, position: int) -> str:
        return f"${xl_col_to_name(position)}{ROW}"

    def name(self, name: str) -> str:
        return self.cell(self.places[name])

    def constant(self, value: float) -> str:
        return super().constant(value).upper()

    def quoted(self, text: str) -> str:
        return self.listed([(text,)]) if text else '""'

    def choice(self, cases: list[tuple[str, str]], otherwise: str) -> str:
        formula = otherwise
        for count, (condition, value) in enumerate(reversed(cases), 1):
            if count % NESTED == 0 or len(formula) > LONG:
                formula = self._in_own_column(formula)
            formula = f"IF({condition},{value},{formula})"
        return formula

    def _joined(self, formula: str, *texts: str) -> str:
        for text in texts:
            if len(formula) > LONG:
                formula = self._in_own_column(formula)
            formula += f"&{text}"
        return f"({formula})"

    def _in_own_column(self, formula: str) -> str:
        self.parts.append(formula)
        return self.cell(self.first_term + len(self.program.terms) + len(self.parts) - 1)

    def switch(self, switch: Switch) -> str:
        subject = self.written(switch.text)
        otherwise = self.written(switch.otherwise)
        if not is_table(switch):
            groups = self.groups(switch).items()
            found = {value: self._matches([(k,) for k in keys], subject) for value, keys in groups}
            return self.choice([(f"SUMPRODUCT({m}*1)", v) for v, m in found.items()], otherwise)
        lines = list(switch.table.items())
        matches = self._matches(lines, subject)
        row = f"SUMPRODUCT(MAX({matches}*ROW({self.listed(lines)})))"
        value = f"INDEX(Levels!$B:$B,{row})"
        if any(isinstance(entry, str) for _, entry in lines):
            value += '&""'  # an empty cell would show as 0
        return f"IF(SUMPRODUCT({matches}*1),{value},{otherwise})"

    def _matches(self, lines: Sequence[tuple[Any, ...]], subject: str) -> str:
        """MATCH and VLOOKUP would ignore case, and take * and ? for patterns."""
        keys = self.listed(lines)
        return f"EXACT({keys},{subject})" if isinstance(lines[0][0], str) else f"({keys}={subject})"

    def results(self) -> dict[str, str]:
        """Give the formula of each column that follows the inputs, by its heading."""
        results = self.program.results | {"note": self.program.remark}
        return {name: self.written(value) for name, value in results.items()}

    def working(self) -> list[tuple[str, str]]:
        """Give the heading and the formula of each further column."""
        count = len(self.program.terms)
        terms = f"{self.cell(self.first_term)}:{self.cell(self.first_term + count - 1)}"
        columns = []
        row = 0  # on the sheet Equation
        for step in self.program.steps:
            if isinstance(step.value, Sum):
                row += 1
                coefficients = f"Equation!{xl_range_abs(row, 2, row, count + 1)}"
                formula = f"Equation!$B${row + 1}+SUMPRODUCT({coefficients},{terms})"
            else:
                formula = self.written(step.value)
            columns.append((f"({step.label})", formula))
        columns += [(f"(term: {name})", self.written(term)) for name, term in self.program.terms]
        return columns + [("(part of a formula)", part) for part in self.parts]
