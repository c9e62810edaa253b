"""A report as one self-contained HTML page: an answer, and then the items that it rests on."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from bakeoff.render.figures import Chart
from bakeoff.render.manuscript import passage_files, table_files
from bakeoff.render.tables import Table

LONGEST_NAME = 40  # of a file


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

    def files(self) -> dict[str, bytes]:
        """Its figures and tables as files, by path. Each file carries the page's subtitle."""
        stamp = self.subtitle
        files = {}
        names: set[str] = set()
        captions = []
        for item, around in _exhibits(self.items):
            name = _file_name(item.name or item.title or around, names)
            names.add(name)
            if isinstance(item, Chart):
                files[f"figures/{name}.svg"] = f"{item.svg}<!-- {escape(stamp)} -->\n".encode()
                captions.append(f"{name}.svg: {item.title}. {item.caption or around}")
            else:
                data = item.data
                if data is None:
                    data = pd.DataFrame(item.cells, columns=item.header)
                table = replace(item, title=item.title or around, notes=[*item.notes, stamp])
                table = replace(table, name=name, data=data.assign(made_by=stamp))
                files |= {f"tables/{file}": text for file, text in table_files(table).items()}
        return files | passage_files("figures/captions", [*captions, stamp])


def _exhibits(items: Sequence[Item], around: str = "") -> Iterator[tuple[Table | Chart, str]]:
    """Find each table and figure, with its section's title or its gallery's caption."""
    for item in items:
        if isinstance(item, Section):
            yield from _exhibits(item.items, item.title)
        elif isinstance(item, Gallery):
            yield from _exhibits(item.charts, item.caption)
        elif isinstance(item, Table | Chart):
            yield item, around


def _file_name(title: str, taken: Collection[str]) -> str:
    """Make a name that any file system takes. A number sets it apart from those that are taken."""
    name = "_".join(re.findall("[a-z0-9]+", title.lower()))[:LONGEST_NAME]
    return f"{name}_{len(taken)}" if name in taken else name


def framed(page: str) -> str:
    """Put a page in a frame, for a notebook whose own styles would mix with the page's."""
    style = "width: 100%; height: 700px; border: 0; background: white"
    return f'<iframe title="Report" sandbox style="{style}" srcdoc="{escape(page)}"></iframe>'
