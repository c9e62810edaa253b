"""A workbook: rows to score by live formulas, the equation that they read, and points."""

import datetime
import io
from functools import partial
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs, xl_rowcol_to_cell

from bakeoff.comparison.export.language import Language, halves
from bakeoff.comparison.export.points import Points, points_of
from bakeoff.comparison.export.program import SPACES, Program, Sum
from bakeoff.comparison.model import StoredModel
from bakeoff.render.ticks import round_ticks
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.expressions import Name, Switch

ROWS = 200
ROW = "\0"  # stands for the row's number in a formula; no cell of a table has this character
HEADINGS = {"input": "#FFF2CC", "result": "#D9EAD3", "working": "#EEEEEE"}


def _at_largest(*arguments: str) -> str:
    sizes, values = halves(arguments)
    cases = [f"IF({s}=MAX({','.join(sizes)}),{v}," for s, v in zip(sizes, values, strict=True)]
    return "".join(cases[:-1]) + values[-1] + ")" * len(cases[:-1])


def _text(cell: str, spaces: str) -> str:
    """A logical cell would be spelled in the user's language, or as a number."""
    text = cell
    for space in spaces:
        text = f'SUBSTITUTE({text},"{space}"," ")'
    return f'IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),IFERROR(TRIM({text}),""))'


class Formulas(Language):
    """No text of the user's is in a formula: it is in a cell of the sheet Levels."""

    NOTHING = '""'
    SPELLINGS = {
        "number": "({} + 0)",
        "days": "({} - DATE(1970,1,1))",
        "text": partial(_text, spaces=""),
        "label": partial(_text, spaces=SPACES.strip(" ")),
        "lower": "LOWER({})",
        "exp": "EXP({})",
        "log": "LN({})",
        "sqrt": "SQRT({})",
        "/": "({}/{})",
        "power": "POWER({},{})",
        "clip": "MIN(MAX({},{}),{})",
        "at_least": "MAX({},{})",
        "at_most": "MIN({},{})",
        **{sign: f"IF({{}}{sign}{{}},1,0)" for sign in (">", ">=", "<=")},
        "==": "IF({}={},1,0)",
        "!=": "IF({}<>{},1,0)",
        **dict.fromkeys(["if", "choose"], "IF({},{},{})"),
        "at_largest": _at_largest,
        "times_if_known": 'IF({0}="","",{0}*{1})',
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        first = len(program.columns) + len(program.results)
        self.places = {step.name: first + at for at, step in enumerate(program.steps)}
        self.first_term = first + len(program.steps)
        self.levels: list[tuple[str, float | str]] = []  # the lines of that sheet
        self._starts: dict[Any, int] = {}

    def _listed(self, lines: list[tuple[str, float | str]]) -> int:
        """The row at which these lines stand."""
        if tuple(lines) not in self._starts:
            self._starts[tuple(lines)] = len(self.levels) + 1
            self.levels += lines
        return self._starts[tuple(lines)]

    def cell(self, position: int) -> str:
        return f"${xl_col_to_name(position)}{ROW}"

    def name(self, name: str) -> str:
        return self.cell(self.places[name])

    def number(self, value: float) -> str:
        return super().number(value).upper()

    def quoted(self, text: str) -> str:
        return f"Levels!{xl_rowcol_to_cell(self._listed([(text, text)]), 1, True, True)}"

    def lookup(self, lookup: Switch) -> str:
        """MATCH and VLOOKUP would ignore case, and take * and ? for patterns."""
        if not lookup.table:
            return self.written(lookup.otherwise)
        # TRIM also closes up the spaces within a text.
        table = {" ".join(filter(None, key.split(" "))): v for key, v in lookup.table.items()}
        lines = list((lookup.table if isinstance(lookup.text, Name) else table).items())
        first = self._listed(lines)
        keys, values = (
            f"Levels!{xl_range_abs(first, c, first + len(lines) - 1, c)}" for c in (0, 1)
        )
        same = f"EXACT({keys},{self.written(lookup.text)})"
        found = f"INDEX({values},SUMPRODUCT({same}*(ROW({keys})-{first})))"
        if len(distinct := {value for _, value in lines}) == 1:
            found = self.written(distinct.pop())
        elif any(isinstance(value, str) for _, value in lines):
            found += '&""'  # an empty cell would show as 0
        return f"IF(SUMPRODUCT({same}*1),{found},{self.written(lookup.otherwise)})"

    def columns(self) -> list[tuple[str, str, str]]:
        """The heading, kind and formula of each column after the inputs."""
        program, sums = self.program, 0
        found = [(name, "result", self.written(v)) for name, v in program.results.items()]
        last = len(program.terms)
        terms = f"{self.cell(self.first_term)}:{self.cell(self.first_term + last - 1)}"
        for step in program.steps:
            if isinstance(step.value, Sum):
                sums += 1
                coefficients = f"Equation!{xl_range_abs(sums, 2, sums, last + 1)}"
                formula = f"Equation!$B${sums + 1}+SUMPRODUCT({coefficients},{terms})"
            else:
                formula = self.written(step.value)
            found.append((f"({step.label})", "working", formula))
        return found + [(f"(term: {n})", "working", self.written(t)) for n, t in program.terms]


class _Writer:
    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.bold = book.add_format({"bold": True})
        self.tenths = book.add_format({"num_format": "0.0"})
        wrapped = {"bold": True, "text_wrap": True, "valign": "top", "bottom": 1}
        self.headings = {k: book.add_format(wrapped | {"bg_color": c}) for k, c in HEADINGS.items()}

    def line(
        self, sheet: Any, row: int, cells: list[Any], style: Any = None, first: int = 0
    ) -> None:
        for column, cell in enumerate(cells, first):
            write = sheet.write_string if isinstance(cell, str) else sheet.write_number
            write(row, column, cell, style)

    def score(self, formulas: Formulas, stored: StoredModel) -> None:
        sheet, inputs = self.book.add_worksheet("Score"), formulas.program.columns
        self.line(sheet, 0, inputs, self.headings["input"])
        self.line(sheet, 1, [_example(stored, name) for name in inputs])
        for column, (heading, kind, formula) in enumerate(formulas.columns(), len(inputs)):
            sheet.write_string(0, column, heading, self.headings[kind])
            for row in range(1, ROWS + 1):
                # With no saved value, a spreadsheet calculates it on opening.
                sheet.write_formula(row, column, formula.replace(ROW, str(row + 1)), None, "")
        sheet.set_column(0, column, 15)
        sheet.freeze_panes(1, 0)
        is_empty = f"=COUNTA($A2:${xl_col_to_name(len(inputs) - 1)}2)=0"
        pale = self.book.add_format({"font_color": "#D9D9D9"})
        rule = {"type": "formula", "criteria": is_empty, "format": pale}
        sheet.conditional_format(1, len(inputs), ROWS, column, rule)

    def points(self, points: Points, stored: StoredModel) -> None:
        sheet, is_single = self.book.add_worksheet("Points"), len(points.start) == 1
        width = max(len(block.lines[0]) for block in points.blocks)
        heads = ["Points"] if is_single else [f"Points: {c}" for c in stored.about["classes"]]
        self.line(sheet, 0, ["Predictor", *["Value"] * width, *heads], self.headings["working"])
        row = 1
        for block in points.blocks:
            for values, own in zip(block.lines, block.points.tolist(), strict=True):
                self.line(sheet, row, [block.name, *values])
                self.line(sheet, row, own, self.tenths, 1 + width)
                row += 1
        beside = width + len(heads) + 2
        self.line(sheet, 0, ["Score at 0 points", *points.start.tolist()], self.bold, beside)
        self.line(sheet, 1, ["Score of a point", points.worth], self.bold, beside)
        if is_single:
            most = sum(block.points.max() for block in points.blocks)
            totals = np.array(round_ticks(0, most, 25))
            prediction = stored.prediction(points.start[0] + points.worth * totals)
            results, _ = stored.kind.answers(prediction, None, stored.about | {"exposure": None})
            self.line(sheet, 3, ["Total points", *results], self.headings["result"], beside)
            table = zip(totals.tolist(), *(each.tolist() for each in results.values()), strict=True)
            for row, cells in enumerate(table, 4):
                self.line(sheet, row, list(cells), None, beside)
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, beside + 3, 17)
        sheet.freeze_panes(1, 0)

    def equation(self, program: Program) -> None:
        sheet, labels = self.book.add_worksheet("Equation"), [label for label, _ in program.terms]
        self.line(sheet, 0, ["Coefficients of", "Intercept", *labels], self.headings["working"])
        sums = [(step.label, step.value) for step in program.steps if isinstance(step.value, Sum)]
        for row, (label, total) in enumerate(sums, 1):
            self.line(sheet, row, [label, total.intercept, *total.coefficients])
        sheet.set_column(0, len(labels) + 1, 18)

    def listing(self, name: str, heads: list[str], lines: list[Any], width: int) -> None:
        sheet = self.book.add_worksheet(name)
        self.line(sheet, 0, heads, self.headings["working"])
        style = self.book.add_format({"text_wrap": width > 50})
        for row, cells in enumerate(lines, 1):
            self.line(sheet, row, list(cells), style)
        sheet.set_column(0, len(heads) - 1, width)


def _example(stored: StoredModel, name: str) -> float | str:
    """The typical row, with one unit of any exposure."""
    column = stored.columns.get(name)
    if isinstance(column, Factor):
        return column.labels[column.typical]
    if column and stored.about["columns"][name]["date_form"]:
        return str(np.datetime64(round(column.typical), "D"))
    return column.typical if column else 1


def workbook(program: Program, stored: StoredModel) -> bytes:
    notes = [
        *program.notes,
        f"Score: type or paste rows under the yellow headings, and read the green ones. The first "
        f"row is a typical one. For more than {ROWS} rows, copy the last one down.",
        "Points: take one line for each predictor or product, and add up the points. Between two "
        "values of a number, interpolate; on a curve, and at a jump, Score is the exact one. A "
        "blank that has no line counts as the typical value.",
        "Equation and Levels hold what the formulas read.",
    ]
    if exposure := stored.about["exposure"]:
        notes.append(f"The prediction on the sheet Points is for one unit of {exposure}.")
    content, formulas = io.BytesIO(), Formulas(program)
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # one model, one file
        writer = _Writer(book)
        writer.score(formulas, stored)
        writer.points(points_of(stored), stored)
        writer.equation(program)
        writer.listing("Levels", ["Text", "Stands for"], formulas.levels, 30)
        writer.listing("About", ["How to use this workbook"], [[note] for note in notes], 110)
    return content.getvalue()
