"""How large the models are, and what a stack of them would gain."""

import numpy as np

from bakeoff.meta_analysis.sections.answer import including_development
from bakeoff.meta_analysis.sections.comparisons import verdict_cells
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.render import style, text
from bakeoff.render.labels import label_points
from bakeoff.render.section import Section
from bakeoff.render.style import Chart
from bakeoff.render.table import Table, grouped_rows
from bakeoff.render.text import number, points


def transparency_section(findings: Findings) -> Section | None:
    exhibits = [exhibit for exhibit in (_terms(findings), _sizes(findings)) if exhibit]
    return Section("Transparency, measured", [], exhibits) if exhibits else None


def _terms(findings: Findings) -> Table | None:
    data = findings.terms
    if data.empty:
        return None
    kinds = [name for name in data if name.startswith("n_terms_") and data[name].any()]
    rows = grouped_rows(
        data,
        text.task_score,
        lambda row: [
            findings.label(row.model),
            points(row.score),
            *map(number, data.loc[row.Index, ["n_terms", *kinds]]),
        ],
    )
    labels = [text.term_kind(kind.removeprefix("n_terms_")) for kind in kinds]
    notes = ["Terms are medians over datasets, so kinds need not add up, and rare ones are absent."]
    return Table(
        "terms",
        "The transparent models' terms.",
        ["Model", "Mean score", "All", *labels],
        rows,
        data,
        [*notes, *including_development(findings)],
        spanners=[("", 2), ("Terms", 1 + len(kinds))],
    )


def _sizes(findings: Findings) -> Chart | None:
    sizes = findings.sizes[~findings.sizes["model"].isin(findings.guesses)].dropna()
    tasks = dict(list(sizes.groupby("task", sort=False)))
    if not tasks:
        return None
    height = max(2.7, 0.3 * len(findings.models))
    figure, axes = style.panels(len(tasks), height)
    for ax, (task, models) in zip(axes, tasks.items(), strict=True):
        places = np.c_[models["size"].clip(lower=1), 100 * models["score"]]
        readable = models["model"].isin(findings.transparent).to_numpy()
        ax.scatter(*places[readable].T, 30, style.BLUE, marker="o")
        ax.scatter(*places[~readable].T, 30, style.GREY, marker="s")
        ax.set(xscale="log", title=text.task_score(task), xlabel="Median size (log scale)")
        ax.set_ylabel("Mean test score, in points")
        ax.margins(0.15)
        style.log_axis(ax.xaxis)
        names = [style.short(findings.label(model), 16, 1) for model in models["model"]]
        colours = [style.BLUE if each else style.GREY for each in readable]
        label_points(ax, places, names, colours, places[:0], (3.5, height - 0.8))
    caption = (
        "Test score against model size: terms for transparent models (blue circles); tree nodes, "
        "support vectors or weights for black boxes (grey squares). A size of 0 is drawn at 1."
    )
    if findings.counting.seen:
        caption += " Development datasets are left out."
    return Chart("score_by_size", caption, figure)


def stack_section(findings: Findings) -> Section | None:
    data = findings.stack_summary
    if data is None or findings.stacks is None:
        return None
    paragraphs = [
        "On each dataset's first split, the models' out-of-fold predictions are given the "
        "non-negative weights, summing to 1, with the least squared error. That weighted mean "
        "is then scored on the test rows."
    ] + [
        f"{text.task_score(row.task)}. The stack scores {points(row.stack_score)} on average, "
        f"and {points(row.transparent_share, 0)}% of its weight goes to transparent models."
        for row in data.drop_duplicates("task").itertuples()
    ]
    rows = grouped_rows(
        data,
        text.task_score,
        lambda row: [*verdict_cells(findings, row), points(row.weight)],
    )
    header = ["Model", "The stack is", "Datasets", "Stack minus model (CI)", "Mean weight (%)"]
    by_dataset = [
        [row.dataset, points(row.score), points(row.transparent_share)]
        for row in findings.stacks.itertuples()
    ]
    return Section(
        "The stack",
        paragraphs,
        [
            Table(
                "stack",
                "The stack against each model.",
                header,
                rows,
                data,
                including_development(findings),
                text_columns=2,
            ),
            Table(
                "stack_by_dataset",
                "The stack on each dataset.",
                ["Dataset", "Test score", "Transparent share (%)"],
                by_dataset,
                findings.stacks,
            ),
        ],
    )
