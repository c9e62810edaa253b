"""From a workbook to the grid of one sheet."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.cells import as_cell
from bakeoff.reading.formats.grid import FileTable
from bakeoff.reading.matching import find, name_key, quoted_list
from bakeoff.reading.objections import refusal

XLSX = {".xlsx", ".xlsm"}
WORKBOOKS = XLSX | {".xlsb", ".xls", ".ods"}
SMALL_AREA = 1_000_000  # of cells; a sheet of this size may be nearly empty
PLAIN_BYTES = 100_000_000
UNSAVED = re.compile(rb"<(/f|f[^>]*/)>(?!<v>[^<])")  # a formula that no value follows
DAMAGE = (CalamineError, OSError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError)


def read_workbook(path: Path, sheet: str | None, wanted: Collection[str]) -> FileTable:
    """Read the named sheet, or else the only visible one that has a wanted column."""
    try:
        if path.suffix.lower() in XLSX:
            _check_texts(path)
        with CalamineWorkbook.from_path(path) as book:
            if sheet is not None:
                return _grid(book, path, find(sheet, book.sheet_names, "--sheet: no sheet"))
            return _likely_sheet(book, path, {name_key(name) for name in wanted})
    except DAMAGE as error:
        raise Refused(f"{path} cannot be read as a workbook: {error}") from error


def _likely_sheet(book: CalamineWorkbook, path: Path, keys: set[str]) -> FileTable:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if len(visible) == 1:
        return _grid(book, path, visible[0])
    grids = {}
    too_large = []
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


def _holds(grid: FileTable, keys: set[str]) -> bool:
    top = grid.cells.head(limits.TOP_ROWS).to_numpy().ravel()
    return any(name_key(cell) in keys for cell in top if cell is not None)


def _grid(book: CalamineWorkbook, path: Path, name: str) -> FileTable:
    uncalculated: frozenset[int] = frozenset()
    if path.suffix.lower() in XLSX:
        with zipfile.ZipFile(path) as archive, archive.open(_sheet_part(archive, name)) as part:
            if not _is_plain(part.read(PLAIN_BYTES)):
                part.seek(0)
                uncalculated = _survey(part, name)
    has_merges = path.suffix.lower() != ".ods"  # calamine cannot list those of OpenDocument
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
    return FileTable(cells, sheet=name, uncalculated=uncalculated)


def _check_texts(path: Path) -> None:
    """Refuse an xlsx file whose texts are too large, since calamine loads them whole."""
    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if "sharedstrings" in part.filename.lower()]
    limits.check_unpacked(path, sum(part.file_size for part in parts))


def _sheet_part(archive: zipfile.ZipFile, sheet: str) -> str:
    """Follow the links of an xlsx file from its root to its main part, and on to the sheet."""
    main = _linked_parts(archive, "", "Type")["officeDocument"]
    entries = ElementTree.fromstring(archive.read(main)).iterfind(".//{*}sheet")
    entry = {each.get("name"): each for each in entries}[sheet]
    attributes = {key.rpartition("}")[2]: value for key, value in entry.items()}
    return _linked_parts(archive, main, "Id")[attributes["id"]]


def _linked_parts(archive: zipfile.ZipFile, part: str, by: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    targets = {posixpath.basename(link.attrib[by]): link.attrib["Target"] for link in links}
    return {
        key: posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        for key, target in targets.items()
    }


def _is_plain(xml: bytes) -> bool:
    """Say at a glance that `_survey`, which doubles the time of reading, would find nothing."""
    rows = re.findall(rb'<row r="([0-9]{1,7})"', xml)
    letters = re.findall(rb'<c r="([A-Z]{1,3})[0-9]', xml)
    has_addresses = 0 < len(letters) == xml.count(b"<c ") + xml.count(b"<c>")
    if len(xml) == PLAIN_BYTES or not rows or not has_addresses or UNSAVED.search(xml):
        return False
    width = max(_column_number(each.decode()) for each in set(letters))
    return max(map(int, rows)) * width <= max(SMALL_AREA, 2 * len(letters))


def _survey(part: IO[bytes], sheet: str) -> frozenset[int]:
    """Refuse a sheet that is too large, and find the columns whose formulas have no saved value.

    calamine tells neither. It sets memory aside for the whole rectangle, so that one far cell could
    take gigabytes.
    """
    uncalculated = set()
    filled = height = width = 0
    for _, row in ElementTree.iterparse(part):
        if not row.tag.endswith("}row"):
            continue
        height = int(row.get("r", height + 1))
        cells = [cell for cell in row if len(cell)]
        for formula_cell in (cell for cell in cells if cell[0].tag.endswith("}f")):
            if formula_cell.get("t") != "str" and not formula_cell.findtext("{*}v"):
                uncalculated.add(_column_place(formula_cell, row))
        if cells:
            filled += len(cells)
            width = max(width, _column_place(cells[-1], row) + 1)
            if height * width > max(SMALL_AREA, 100 * filled):
                raise Refused(
                    f"Sheet {sheet!r} reaches to row {height:,} and column {width:,}, but is "
                    "nearly empty. Delete the stray cells far from the table, or copy it to a new "
                    "workbook."
                )
            limits.check_size(height - limits.TOP_ROWS, width)
        row.clear()
    return frozenset(uncalculated)


def _column_place(cell: ElementTree.Element, row: ElementTree.Element) -> int:
    """A1 is in column 0, and AA1 in column 26. A cell need not give its address."""
    letters = cell.get("r", "").rstrip("0123456789")
    return _column_number(letters) - 1 if letters else list(row).index(cell)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**i for i, letter in enumerate(letters[::-1]))
