"""Tables, figures and running text as files for a manuscript: CSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import pandas as pd

from bakeoff.render.figures import Chart
from bakeoff.render.latex import caption, latex
from bakeoff.render.tables import Table
from bakeoff.srl.explain.latex_text import escaped
from bakeoff.store.csv_files import to_csv

# An underscore inside a word and a "<" before a space are not markup, and read better bare.
MARKUP = re.compile(r"[\\`*\[\]|&~$]|<(?! )|(?<![^\W_])_|_(?![^\W_])|^[#>]")
TEXT_WIDTH = 6.2  # inches, on A4 paper
PREAMBLE = r"""% Run pdflatex on this file, then bibtex, and then pdflatex twice more.
\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{booktabs,graphicx,longtable,tabularx}
\graphicspath{{../figures/}}
\begin{document}"""


def table_files(table: Table) -> dict[str, bytes]:
    """A named table's files, by name. The CSV file has the unrounded numbers."""
    data = pd.DataFrame(table.rows) if table.data is None else table.data
    versions = {"csv": to_csv(data), "md": markdown(table), "tex": latex(table)}
    return {f"{table.name}.{suffix}": text.encode() for suffix, text in versions.items()}


def figure_files(chart: Chart) -> dict[str, bytes]:
    """A named figure's images, and the LaTeX that shows it with the label `fig:NAME`."""
    inches = min(chart.figure.get_figwidth(), TEXT_WIDTH)
    size = rf"width={inches:g}in,height=.78\textheight,keepaspectratio"
    lines = [
        r"\begin{figure}[!htbp]",
        rf"\centering\sloppy\includegraphics[{size}]{{{chart.name}}}",
        caption(chart.caption, f"fig:{chart.name}"),
        r"\end{figure}",
    ]
    return chart.files() | {f"fig_{chart.name}.tex": "\n".join([*lines, ""]).encode()}


def passage_files(
    name: str, paragraphs: Sequence[str], references: Collection[str] = ()
) -> dict[str, bytes]:
    """The files of some running text, by name. It cites keys of `references` as [@one; @two]."""
    key = "|".join(re.escape(f"@{each}") for each in references)

    def spelled(text: str, plain: Callable[[str], str], cite: Callable[[str], str]) -> str:
        pieces = re.split(rf"( \[(?:{key})(?:; (?:{key}))*\] ?)", text) if key else [text]
        pieces[::2] = map(plain, pieces[::2])
        pieces[1::2] = map(cite, pieces[1::2])
        return "".join(pieces)

    def in_latex(text: str) -> str:
        return escaped(text, breakable=True)

    def as_cite(citation: str) -> str:
        return citation.replace(" [@", r"~\cite{").replace("; @", ",").replace("]", "}")

    versions = {
        "md": [spelled(each, _in_markdown, str) for each in paragraphs],
        "tex": [rf"{{\sloppy {spelled(each, in_latex, as_cite)}\par}}" for each in paragraphs],
    }
    return {
        f"{name}.{suffix}": ("\n\n".join(text) + "\n").encode() for suffix, text in versions.items()
    }


def document(sections: Mapping[str, Mapping[str, bytes]], bibliography: str) -> bytes:
    """A LaTeX document. Each section inputs those of its files that are LaTeX."""
    lines = [PREAMBLE]
    for title, files in sections.items():
        inputs: list[str] = []
        for name in [name for name in files if name.endswith(".tex")]:
            if inputs and b"{longtable}" in files[name]:
                inputs.append(r"\clearpage")  # or it would overtake the floats before it
            inputs.append(rf"\input{{{name}}}")
        if inputs:
            lines += [rf"\section{{{escaped(title)}}}", *inputs, r"\clearpage"]
    if bibliography:
        lines.append(rf"\sloppy\bibliographystyle{{plain}}\bibliography{{{bibliography}}}")
    return "\n".join([*lines, r"\end{document}", ""]).encode()


def markdown(table: Table) -> str:
    """The table between its title and its notes."""
    header = [
        f"{column.group}: {column.header}" if column.group else column.header
        for column in table.columns
    ]
    lines = [
        _line(map(_in_markdown, header)),
        _line(":--" if left else "--:" for left in table.aligns_left),
    ]
    for heading, rows in table.blocks:
        if heading:
            lines.append(_line([f"**{_in_markdown(heading)}**"] + [""] * (len(header) - 1)))
        lines += [_line(map(_in_markdown, row)) for row in rows]
    parts = [f"**{_in_markdown(table.title)}**"]
    if table.cells:
        parts.append("\n".join(lines))
    parts += [_in_markdown(note) for note in table.notes if note]
    return "\n\n".join(parts) + "\n"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _in_markdown(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
