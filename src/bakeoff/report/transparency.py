"""How large the models are, and what a stack of them would gain."""

import numpy as np

from bakeoff.analysis.findings import Findings
from bakeoff.report import style, text
from bakeoff.report.comparisons import verdict_cells
from bakeoff.report.section import Section
from bakeoff.report.style import Chart
from bakeoff.report.table import Table, grouped_rows
from bakeoff.report.text import model_name, number, points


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
        text.TASK_SCORES,
        lambda row: [
            model_name(row.model),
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
        notes,
        spanners=[("", 2), ("Terms", 1 + len(kinds))],
    )


def _sizes(findings: Findings) -> Chart | None:
    sizes = findings.sizes.dropna()
    tasks = dict(list(sizes.groupby("task", sort=False)))
    if not tasks:
        return None
    figure, axes = style.new_figure(1, len(tasks), 3.0)
    for ax, (task, models) in zip(axes, tasks.items(), strict=True):
        places = np.c_[np.log(models["size"].clip(lower=1)), models["score"]]
        places /= np.ptp(places, axis=0).clip(min=1e-9)
        for above, row in zip(_labels_above(places), models.itertuples(), strict=True):
            readable = row.model in findings.transparent
            colour, marker = (style.BLUE, "o") if readable else (style.GREY, "s")
            point = max(row.size, 1), 100 * row.score
            ax.scatter(*point, 30, colour, marker=marker)
            ax.annotate(
                model_name(row.model),
                point,
                (0, 6 if above else -12),
                textcoords="offset points",
                ha="center",
                color=colour,
            )
        ax.margins(0.15)
        style.log_axis(ax.xaxis)
        ax.set(title=text.TASK_SCORES[task], xlabel="Median size (log scale)")
    axes[0].set_ylabel("Mean test score, in points")
    caption = (
        "Test score against model size: terms for transparent models (blue circles); tree nodes, "
        "support vectors or weights for black boxes (grey squares). A size of 0 is drawn at 1."
    )
    return Chart("score_by_size", caption, figure)


def _labels_above(places: np.ndarray) -> list[bool]:
    """Each label takes the side of its point with more room. `places` span a unit square."""
    taken, sides = list(places), []
    for place in places:
        spots = place + np.array([[0, 0.08], [0, -0.08]])
        # A label is about four times as wide as it is high.
        room = np.linalg.norm((spots[:, None] - taken) * [0.25, 1], axis=2).min(axis=1)
        sides.append(bool(room[0] >= room[1] - 1e-9))
        taken.append(spots[0 if sides[-1] else 1])
    return sides


def stack_section(findings: Findings) -> Section | None:
    data = findings.stack_summary
    if data is None or findings.stacks is None:
        return None
    paragraphs = [
        "On each dataset's first split, the models' out-of-fold predictions are given the "
        "non-negative weights, summing to 1, with the least squared error. That weighted mean "
        "is then scored on the test rows."
    ] + [
        f"{text.TASK_SCORES[row.task]}. The stack scores {points(row.stack_score)} on average, "
        f"and {points(row.transparent_share, 0)}% of its weight goes to transparent models."
        for row in data.drop_duplicates("task").itertuples()
    ]
    rows = grouped_rows(
        data,
        text.TASK_SCORES,
        lambda row: [*verdict_cells(row), points(row.weight)],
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
            Table("stack", "The stack against each model.", header, rows, data, text_columns=2),
            Table(
                "stack_by_dataset",
                "The stack on each dataset.",
                ["Dataset", "Test score", "Transparent share (%)"],
                by_dataset,
                findings.stacks,
            ),
        ],
    )
