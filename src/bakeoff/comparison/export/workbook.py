"""A workbook: rows to score by live formulas, the equation that they read, and a scorecard."""

import datetime
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from bakeoff.comparison.export.formulas import ROW, Formulas
from bakeoff.comparison.export.program import Program, Sum
from bakeoff.comparison.export.scorecard import Scorecard, shown
from bakeoff.comparison.model import StoredModel
from bakeoff.reading.columns.rules import FactorRule
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.expressions import call

ROWS = 200
TOTALS = 30  # about how many the scorecard lists with their predictions
HEADINGS = {"input": "#FFF2CC", "result": "#D9EAD3", "working": "#EEEEEE"}
INSTRUCTIONS = [
    "Score: type or paste rows under the yellow headings, and read the green ones. The first row "
    f"is a typical one. For more than {ROWS} rows, copy the last one down. The note names any new "
    "level, and any cell that cannot be read. Paste values only, so that labels stay text.",
    "Scorecard: for each characteristic, take the one line whose bands hold the row's values, and "
    "add up the points. The sheet Score gives that total too, as `points`. Its other results are "
    "those of the exact equation.",
    "Equation and Levels hold what the formulas read.",
]


def workbook(program: Program, stored: StoredModel, card: Scorecard, remarks: list[str]) -> bytes:
    """Write the sheets Score, Scorecard, Equation, Levels and About. `remarks` are on the card."""
    notes = [*program.notes, *INSTRUCTIONS]
    for at, heading in enumerate(_points_headings(stored)):
        points = [
            program.define(f"{heading}: {each.name}", program.from_cells(each.expressions()[at]))
            for each in card.characteristics
        ]
        program.add_result(heading, call("+", card.start[at], *points))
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
        sheets.scorecard(card, remarks)
        sheets.listing("Equation", ["Coefficients of", "Intercept", *terms], sums, 18)
        sheets.listing("Levels", ["Cell", "Stands for"], formulas.levels, 30)
        sheets.listing("About", ["How to use this workbook"], [[note] for note in notes], 110)
    return content.getvalue()


def _points_headings(stored: StoredModel) -> list[str]:
    if stored.equation.link.has_scores:
        return [f"points_{label}" for label in stored.schema.outcome.classes]
    return ["points"]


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
        if column and self.stored.schema.is_date(name):
            return shown(self.stored, name, column.typical)
        return column.typical if column else 1  # a unit of exposure

    def scorecard(self, card: Scorecard, remarks: list[str]) -> None:
        sheet = self.book.add_worksheet("Scorecard")
        width = max(len(each.axes) for each in card.characteristics)
        heads = ["Characteristic", *["Band"] * width, *_points_headings(self.stored)]
        wrapped = self.book.add_format({"text_wrap": True, "valign": "top"})
        ruled = self.book.add_format({"text_wrap": True, "valign": "top", "top": 1})
        _write(sheet, 0, heads, self.headings["working"])
        _write(sheet, 1, ["Every row starts with", *[""] * width, *card.start], wrapped)
        row = 2
        for each in card.characteristics:
            unused = [""] * (width - len(each.axes))
            for line, labels in enumerate(each.labels(self.stored)):
                cells = [each.name, *labels, *unused, *each.points[line]]
                _write(sheet, row, cells, wrapped if line else ruled)
                row += 1

        beside = len(heads) + 1
        sheet.insert_textbox(1, beside, "\n\n".join(remarks), {"width": 480, "height": 330})
        if len(card.start) == 1:
            self._totals(sheet, card, beside)
        sheet.set_column(0, width, 36)
        sheet.set_column(width + 1, beside + 3, 15)
        sheet.fit_to_pages(1, 0)
        sheet.freeze_panes(1, 0)

    def _totals(self, sheet: Any, card: Scorecard, column: int) -> None:
        """List what some round totals predict."""
        most = sum(each.points.max() for each in card.characteristics)
        step = max(round(most / TOTALS, -1), 5)
        totals = step * np.arange(card.start[0] // step, (card.start[0] + most) / step + 1)
        results = self.stored.columns_at(card.zero + card.worth * totals)
        _write(sheet, 19, ["Total points", *results], self.headings["result"], column)
        for row, cells in enumerate(zip(totals, *results.values(), strict=True), 20):
            short = [c if isinstance(c, str) else float(f"{c:.4g}") for c in cells[1:]]
            _write(sheet, row, [cells[0], *short], None, column)

    def listing(
        self, name: str, heads: list[str], lines: Sequence[Sequence[Any]], width: int
    ) -> None:
        sheet = self.book.add_worksheet(name)
        _write(sheet, 0, heads, self.headings["working"])
        style = self.book.add_format({"text_wrap": len(heads) == 1})
        for row, cells in enumerate(lines, 1):
            _write(sheet, row, cells, style)
        sheet.set_column(0, len(heads) - 1, width)
