"""A part of a report: a heading, some sentences, and tables and figures."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from bakeoff.report.table import Table

if TYPE_CHECKING:
    from bakeoff.report.style import Chart


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    exhibits: list[Table | Chart] = field(default_factory=list)

    def noting(self, notes: list[str]) -> Section:
        """With these notes under each of its tables."""
        exhibits = [
            replace(item, notes=[*item.notes, *notes]) if isinstance(item, Table) else item
            for item in self.exhibits
        ]
        return replace(self, exhibits=exhibits)

    def outline(self) -> dict[str, Any]:
        """What a page shows of this section, as JSON; a figure is there by name."""
        exhibits = [
            {"kind": "table"} | {key: value for key, value in vars(item).items() if key != "data"}
            if isinstance(item, Table)
            else {"kind": "figure", "name": item.name, "caption": item.caption}
            for item in self.exhibits
        ]
        return {"title": self.title, "paragraphs": self.paragraphs, "exhibits": exhibits}
