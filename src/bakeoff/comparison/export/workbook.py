"""A workbook: rows to score by live formulas, the equation that they read, and points."""

import datetime
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from bakeoff.comparison.export.formulas import ROW, Formulas
from bakeoff.comparison.export.points import points_of, round_numbers, shown
from bakeoff.comparison.export.program import Program, Sum
from bakeoff.comparison.model import StoredModel
from bakeoff.reading.columns.rules import FactorRule
from bakeoff.srl.terms.columns import Factor

ROWS = 200
HEADINGS = {"input": "#FFF2CC", "result": "#D9EAD3", "working": "#EEEEEE"}
INSTRUCTIONS = [
    "Score: type or paste rows under the yellow headings, and read the green ones. The first row "
    f"is a typical one. For more than {ROWS} rows, copy the last one down. The note names any new "
    "level, and any cell that cannot be read. Paste values only, so that labels stay text.",
    "Points: take one line for each predictor or product, and add up the points. Between two "
    "values of a number, interpolate; on a curve, and at a jump, Score is the exact one. A "
    "blank that has no line counts as the typical value.",
    "Equation and Levels hold what the formulas read.",
]


def workbook(program: Program, stored: StoredModel) -> bytes:
    """Write the sheets Score, Points, Equation, Levels and About."""
    notes = [*program.notes, *INSTRUCTIONS]
    if exposure := stored.schema.outcome.exposure:
        notes.append(f"The prediction on the sheet Points is for one unit of {exposure}.")
    terms = [label for label, _ in program.terms]
    sums = [
        [step.label, step.value.intercept, *step.value.coefficients]
        for step in program.steps
        if isinstance(step.value, Sum)
    ]
    content = io.BytesIO()
    formulas = Formulas(program)
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # one model, one file
        sheets = _Sheets(book, stored)
        sheets.score(formulas)
        sheets.points()
        sheets.listing("Equation", ["Coefficients of", "Intercept", *terms], sums, 18)
        sheets.listing("Levels", ["Cell", "Stands for"], formulas.levels, 30)
        sheets.listing("About", ["How to use this workbook"], [[note] for note in notes], 110)
    return content.getvalue()


def _write(sheet: Any, row: int, cells: Iterable[Any], style: Any = None, first: int = 0) -> None:
    """Write a line of cells. Text stays text, even if it looks like a formula."""
    for column, cell in enumerate(cells, first):
        write = sheet.write_string if isinstance(cell, str) else sheet.write_number
        write(row, column, cell, style)


class _Sheets:
    def __init__(self, book: Workbook, stored: StoredModel) -> None:
        self.book = book
        self.stored = stored
        heading = {"bold": True, "text_wrap": True, "align": "center", "bottom": 1}
        self.headings = {
            kind: book.add_format(heading | {"bg_color": colour})
            for kind, colour in HEADINGS.items()
        }

    def score(self, formulas: Formulas) -> None:
        sheet = self.book.add_worksheet("Score")
        inputs = formulas.program.columns
        for column, name in enumerate(inputs):
            self._input(sheet, column, name, formulas)
        results = formulas.results()
        columns = [*results.items(), *formulas.working()]
        note = len(inputs) + len(results) - 1
        for column, (heading, formula) in enumerate(columns, len(inputs)):
            kind = "result" if column <= note else "working"
            sheet.write_string(0, column, heading, self.headings[kind])
            sheet.set_column(column, column, 40 if column == note else 15)
            for row in range(1, ROWS + 1):
                # With no saved value, a spreadsheet calculates it on opening.
                sheet.write_formula(row, column, formula.replace(ROW, str(row + 1)), None, "")
        sheet.freeze_panes(1, 0)
        is_empty = f"=COUNTA($A2:${xl_col_to_name(len(inputs) - 1)}2)=0"
        pale = self.book.add_format({"font_color": "#D9D9D9"})
        rule = {"type": "formula", "criteria": is_empty, "format": pale}
        sheet.conditional_format(1, len(inputs), ROWS, len(inputs) + len(columns) - 1, rule)

    def _input(self, sheet: Any, column: int, name: str, formulas: Formulas) -> None:
        """Labels have the format of text, so that 1-5 becomes no date, and a list to pick from."""
        rule = self.stored.schema.rule(name)
        style = None
        if isinstance(rule, FactorRule) and rule.levels:
            style = self.book.add_format({"num_format": "@"})
            choices = {
                "validate": "list",
                "source": "=" + formulas.listed([(level,) for level in rule.levels]),
                "error_type": "warning",
                "error_message": "The model does not know this label. Keep it?",
            }
            sheet.data_validation(1, column, sheet.xls_rowmax - 1, column, choices)
        sheet.set_column(column, column, 15, style)
        sheet.write_string(0, column, name, self.headings["input"])
        _write(sheet, 1, [self._typical(name)], style, column)

    def _typical(self, name: str) -> Any:
        column = self.stored.equation.columns.get(name)
        if isinstance(column, Factor):
            return column.labels[column.typical]
        return shown(self.stored, name, column.typical) if column else 1  # a unit of exposure

    def points(self) -> None:
        sheet = self.book.add_worksheet("Points")
        points = points_of(self.stored)
        width = max(len(block.lines[0]) for block in points.blocks)
        heads = ["Points"]
        if self.stored.equation.link.has_scores:
            heads = [f"Points: {label}" for label in self.stored.schema.outcome.classes]
        _write(sheet, 0, ["Predictor", *["Value"] * width, *heads], self.headings["working"])
        tenths = self.book.add_format({"num_format": "0.0"})
        row = 1
        for block in points.blocks:
            for values, own in zip(block.lines, block.points.tolist(), strict=True):
                _write(sheet, row, [block.name, *values])
                _write(sheet, row, own, tenths, 1 + width)
                row += 1

        beside = width + len(heads) + 2
        bold = self.book.add_format({"bold": True})
        _write(sheet, 0, ["Score at 0 points", *points.start.tolist()], bold, beside)
        _write(sheet, 1, ["Score of a point", points.worth], bold, beside)
        if len(heads) == 1:
            most = sum(block.points.max() for block in points.blocks)
            totals = np.array(round_numbers(0, most, 25))
            results = self.stored.columns_at(points.start[0] + points.worth * totals)
            _write(sheet, 3, ["Total points", *results], self.headings["result"], beside)
            for row, cells in enumerate(zip(totals, *results.values(), strict=True), 4):
                short = [c if isinstance(c, str) else float(f"{c:.4g}") for c in cells]
                _write(sheet, row, short, None, beside)
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, beside + 3, 17)
        sheet.freeze_panes(1, 0)

    def listing(
        self, name: str, heads: list[str], lines: Sequence[Sequence[Any]], width: int
    ) -> None:
        sheet = self.book.add_worksheet(name)
        _write(sheet, 0, heads, self.headings["working"])
        style = self.book.add_format({"text_wrap": len(heads) == 1})
        for row, cells in enumerate(lines, 1):
            _write(sheet, row, cells, style)
        sheet.set_column(0, len(heads) - 1, width)
