"""A report as one self-contained HTML page: an answer, and then the items that it rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined

from bakeoff.render.figures import Chart
from bakeoff.render.tables import Table


@dataclass(frozen=True)
class Code:
    """Text whose lines and spaces are kept, such as an equation."""

    text: str


@dataclass(frozen=True)
class Gallery:
    """Small figures, side by side as far as the screen allows."""

    charts: Sequence[Chart]
    caption: str = ""
    title: str = ""


@dataclass(frozen=True)
class Section:
    """Items under a title. A `folded` section shows only its title until the reader opens it."""

    title: str
    items: Sequence["Item"]
    folded: bool = False
    id: str = ""  # for links; by default, its place on the page


@dataclass(frozen=True)
class Index:
    """A table that the reader can sort and search. Each row links to a section of its own."""

    table: Table
    sections: Sequence[Section]
    hint: str  # in the search box


Item = str | Code | Table | Chart | Gallery | Index | Section  # a str is a paragraph


@dataclass(frozen=True)
class Page:
    """A report. The first paragraph of `answer` is its headline."""

    title: str
    answer: Sequence[str]
    items: Sequence[Item]
    alerts: Sequence[str] = ()
    subtitle: str = ""

    @property
    def chapters(self) -> dict[int, str]:
        """The id of each section that the page's menu lists, by its place among the items."""
        return {
            place: item.id or f"section-{place}"
            for place, item in enumerate(self.items)
            if isinstance(item, Section) and not item.folded
        }

    def html(self) -> str:
        environment = Environment(
            loader=PackageLoader("bakeoff.render"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["kind"] = lambda item: type(item).__name__
        return environment.get_template("report.html").render(page=self).lstrip()


def framed(page: str) -> str:
    """Put a page in a frame, for a notebook whose own styles would mix with the page's."""
    style = "width: 100%; height: 700px; border: 0; background: white"
    return f'<iframe title="Report" sandbox style="{style}" srcdoc="{escape(page)}"></iframe>'
