"""Storing sections of a report, so that any step can add tables and figures to the page."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bakeoff.report.section import Section
from bakeoff.report.table import Table
from bakeoff.study.derived import write_derived


def save_sections(sections: list[Section], outline: Path, tables: Path, figures: Path) -> None:
    """Write each table and figure, and the outline from which the page is made."""
    files: dict[Path, bytes] = {}
    for exhibit in (exhibit for section in sections for exhibit in section.exhibits):
        if isinstance(exhibit, Table):
            files |= {tables / name: text.encode() for name, text in exhibit.files().items()}
        else:
            files |= {figures / name: content for name, content in exhibit.files().items()}
    outlines = [section.outline() for section in sections]
    write_derived(outline, json.dumps(outlines, ensure_ascii=False).encode(), files)


def load_sections(outlines: Iterable[Path]) -> list[dict[str, Any]]:
    return [section for path in outlines for section in json.loads(path.read_bytes())]


def load_images(sections: list[dict[str, Any]], figures: Path) -> dict[str, bytes]:
    return {
        exhibit["name"]: (figures / f"{exhibit['name']}.png").read_bytes()
        for section in sections
        for exhibit in section["exhibits"]
        if exhibit["kind"] == "figure"
    }
