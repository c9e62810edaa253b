"""What calamine does not tell of an xlsx sheet: its size before loading, and unsaved formulas.

calamine sets memory aside for the whole rectangle, so one far cell could take gigabytes.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from bakeoff.errors import Refused
from bakeoff.reading import limits

FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
UNCALCULATED = re.compile(
    rb'<(?:\w+:)?c (?![^>]*t="str")[^>]*?\br="([A-Z]+)\d+"[^>]*><(?:\w+:)?f\b'
    rb"(?:[^>]*/>|[^>]*>[^<]*</[\w:]+>)(?:<[\w:]+ ?/>|<[\w:]+></[\w:]+>)?</(?:\w+:)?c>"
)
SMALL_AREA = 1_000_000


def check_texts(path: Path) -> None:
    """A workbook's texts are loaded whole when it is opened."""
    with zipfile.ZipFile(path) as book:
        parts = [part for part in book.infolist() if "sharedstrings" in part.filename.lower()]
    if sum(part.file_size for part in parts) > limits.MOST_BYTES:
        raise Refused(f"{path} unpacks to over {limits.MOST_BYTES // 10**6} MB, the limit.")


def survey(path: Path, sheet: str) -> frozenset[int]:
    """Refuse a sheet that is too large. Returns the columns that have formulas with no value."""
    filled = height = width = 0
    uncalculated: set[int] = set()
    for piece in _pieces(path, sheet):
        if not (cells := FILLED.findall(piece)):
            continue
        filled += len(cells)
        height = max(height, int(cells[-1][1]))
        width = max(width, *(_position(letters) + 1 for letters in {cell[0] for cell in cells}))
        if height * width > max(SMALL_AREA, 100 * filled):
            raise Refused(
                f"Sheet {sheet!r} reaches to row {height:,} and column {width:,}, but is nearly "
                "empty. Delete the stray cells far from the table, or copy it to a new workbook."
            )
        limits.check_size(height - limits.TOP_ROWS, width)
        if b"f>" in piece or b"f " in piece:
            uncalculated.update(map(_position, set(UNCALCULATED.findall(piece))))
    return frozenset(uncalculated)


def _pieces(path: Path, sheet: str) -> Iterator[bytes]:
    """The sheet's XML, cut between cells."""
    with zipfile.ZipFile(path) as book:
        sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        entry = next(each for each in sheets if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        target = {each.get("Id"): each.get("Target", "") for each in links}[link]
        with book.open(target[1:] if target.startswith("/") else f"xl/{target}") as part:
            rest = b""
            while more := part.read(1_000_000):
                piece, end, rest = (rest[-1_000_000:] + more).rpartition(b"c>")
                yield piece + end


def _position(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(letters[::-1])) - 1
