"""A part of a report: a heading, some sentences, and tables and figures."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bakeoff.report.table import Table

if TYPE_CHECKING:
    from bakeoff.report.style import Chart


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    exhibits: list[Table | Chart] = field(default_factory=list)

    def outline(self) -> dict[str, Any]:
        """What a page shows of this section, as JSON; a figure is there by name."""
        exhibits = [
            {"kind": "table"} | {key: value for key, value in vars(item).items() if key != "data"}
            if isinstance(item, Table)
            else {"kind": "figure", "name": item.name, "caption": item.caption}
            for item in self.exhibits
        ]
        return {"title": self.title, "paragraphs": self.paragraphs, "exhibits": exhibits}
