"""Storing sections of a report, so that any step can add tables and figures to the page."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bakeoff.report.section import Section
from bakeoff.report.table import Table
from bakeoff.study.files import write_bytes, write_json, write_text


def save_sections(sections: list[Section], outline: Path, tables: Path, figures: Path) -> None:
    """Write each table and figure and then, as the sign that all are there, the outline."""
    earlier = set(_files(load_sections([outline]), tables, figures)) if outline.exists() else set()
    for section in sections:
        for exhibit in section.exhibits:
            if isinstance(exhibit, Table):
                for name, text in exhibit.files().items():
                    write_text(tables / name, text)
            else:
                for name, content in exhibit.files().items():
                    write_bytes(figures / name, content)
    outlines = [section.outline() for section in sections]
    # A table that the present scores no longer support must not pass for a present result.
    for stale in earlier - set(_files(outlines, tables, figures)):
        stale.unlink(missing_ok=True)
    write_json(outline, outlines)


def load_sections(outlines: Iterable[Path]) -> list[dict[str, Any]]:
    return [section for path in outlines for section in json.loads(path.read_bytes())]


def load_images(sections: list[dict[str, Any]], figures: Path) -> dict[str, bytes]:
    return {
        exhibit["name"]: (figures / f"{exhibit['name']}.png").read_bytes()
        for section in sections
        for exhibit in section["exhibits"]
        if exhibit["kind"] == "figure"
    }


def _files(sections: list[dict[str, Any]], tables: Path, figures: Path) -> Iterator[Path]:
    for section in sections:
        for exhibit in section["exhibits"]:
            name = Path(exhibit["name"]).name
            if exhibit["kind"] == "table":
                yield from (tables / f"{name}.{suffix}" for suffix in ("csv", "md", "tex"))
            else:
                yield from (figures / f"{name}.{suffix}" for suffix in ("png", "pdf"))
