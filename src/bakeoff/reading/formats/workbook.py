"""From a workbook to the grid of one sheet."""

import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats import xlsx
from bakeoff.reading.formats.grid import Grid, as_cell
from bakeoff.reading.matching import find, name_key, quoted_list
from bakeoff.reading.objections import refusal

XLSX = {".xlsx", ".xlsm"}
WORKBOOKS = XLSX | {".xlsb", ".xls", ".ods"}


def read_workbook(path: Path, sheet: str | None, wanted: Collection[str]) -> Grid:
    """The named sheet, or else the only visible one that has a wanted column."""
    try:
        if path.suffix.lower() in XLSX:
            xlsx.check_texts(path)
        with CalamineWorkbook.from_path(path) as book:
            if sheet is not None:
                return _grid(book, path, find(sheet, book.sheet_names, "--sheet: no sheet"))
            return _likely_sheet(book, path, {name_key(name) for name in wanted})
    except (CalamineError, OSError, zipfile.BadZipFile, zlib.error, ParseError, KeyError) as error:
        raise Refused(f"{path} cannot be read as a workbook: {error}") from error


def _likely_sheet(book: CalamineWorkbook, path: Path, keys: set[str]) -> Grid:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if len(visible) == 1:
        return _grid(book, path, visible[0])
    grids, too_large = {}, []
    for name in visible:
        try:
            grids[name] = _grid(book, path, name)
        except Refused:
            too_large.append(name)  # and it may well be the one that is meant
    filled = [name for name, grid in grids.items() if not grid.cells.empty]
    candidates = ([name for name in filled if _holds(grids[name], keys)] or filled) + too_large
    if not candidates:
        raise Refused(f"{path} is empty.")
    first, *others = candidates
    if others:
        text = f"{path} has the sheets {quoted_list(candidates)}. Choose one with --sheet."
        raise refusal(text, sheet=first)
    return grids.get(first) or _grid(book, path, first)


def _holds(grid: Grid, keys: set[str]) -> bool:
    top = grid.cells.head(limits.TOP_ROWS).to_numpy().ravel()
    return any(name_key(cell) in keys for cell in top if cell is not None)


def _grid(book: CalamineWorkbook, path: Path, name: str) -> Grid:
    suffix = path.suffix.lower()
    uncalculated = xlsx.survey(path, name) if suffix in XLSX else frozenset()
    has_merges = suffix != ".ods"  # calamine cannot list those of OpenDocument
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    limits.check_size(sheet.height - limits.TOP_ROWS, sheet.width)
    rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    # A merged cell holds for each of its rows. Across columns it is a title, and is not copied.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else []:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    numbered = {n: list(map(as_cell, row)) for n, row in enumerate(rows, 1)}
    numbered = {n: row for n, row in numbered.items() if row.count(None) < len(row)}
    cells = pd.DataFrame(list(numbered.values()), pd.Index(numbered, dtype=int), dtype=object)
    return Grid(cells, pd.Series(cells.shape[1], cells.index), None, name, uncalculated)
