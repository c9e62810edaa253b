"""A part of a report: a heading, some sentences, and tables and figures."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from bakeoff.render.table import Table

if TYPE_CHECKING:
    from bakeoff.render.style import Chart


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
