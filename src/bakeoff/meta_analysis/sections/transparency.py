"""How large the models are."""

from itertools import cycle

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import MARKERS, panels
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.scores import per_model
from bakeoff.render.figures import BLUE, GREY, Chart, label_log_axis, short
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import number, points

KIND = "n_terms_"  # starts the name of a column that counts one kind of term


def transparency_section(findings: Findings) -> Section | None:
    exhibits = [exhibit for exhibit in (_terms(findings), _sizes(findings)) if exhibit]
    return Section("Transparency, measured", exhibits) if exhibits else None


def _terms(findings: Findings) -> Table | None:
    """Each transparent model's median number of terms, in all and by kind."""
    scores = findings.scores
    kinds = [name for name in scores if name.startswith(KIND)]
    fits = scores[scores["transparent"] & scores["n_terms"].notna()].copy()
    # A kind that a model never considers is one of which it has none.
    counted = fits[kinds].notna().any(axis=1) | (fits["n_terms"] == 0)
    fits.loc[counted, kinds] = fits[kinds].fillna(0)
    data = findings.in_order(per_model(fits, ["n_terms", *kinds], "median"))
    if data.empty:
        return None
    columns = [
        Column("Model", "model", findings.label),
        Column("Mean score", "score", points),
        Column("All", "n_terms", number, group="Terms"),
    ]
    columns += [
        Column(wording.term_kind(kind.removeprefix(KIND)), kind, number, group="Terms")
        for kind in sorted(kinds, key=lambda kind: kind != f"{KIND}main")
        if data[kind].any()
    ]
    notes = [
        "Terms are medians over datasets, so kinds need not add up, and rare ones are absent.",
        wording.on_shared_splits(findings),
        wording.including_development(findings),
    ]
    title = "The transparent models' terms."
    return Table(title, data, columns, notes, "terms", wording.task_heading)


def _sizes(findings: Findings) -> Chart | None:
    scores = findings.scores
    seen = set().union(*findings.view.seen.values())
    fits = scores[~scores["dataset"].isin(seen) & ~scores["model"].isin(findings.study.baselines)]
    sizes = findings.in_order(per_model(fits, ["size"], "median")).dropna()
    if sizes.empty:
        return None
    tasks = sizes.groupby("task", sort=False)
    markers = dict(zip(findings.models, cycle(MARKERS), strict=False))
    figure, axes = panels(len(tasks), max(2.7, 0.3 * len(findings.models)))
    for ax, (task, models) in zip(axes, tasks, strict=True):
        for row in models.sort_values("score", ascending=False).itertuples():
            ax.scatter(
                max(row.size, 1),
                100 * row.score,
                40,
                BLUE if row.model in findings.transparent else GREY,
                marker=markers[row.model],
                label=" " + short(findings.label(row.model), 16, 1),  # or "_x" would be skipped
            )
        ax.set(xscale="log", title=wording.task_score(task), xlabel="Median size (log scale)")
        ax.set_ylabel("Mean test score, in points")
        ax.margins(0.1)
        label_log_axis(ax.xaxis)
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0, frameon=True)
    caption = [
        "Test score against model size: terms for transparent models (blue); tree nodes, support "
        "vectors or weights for black boxes (grey). A size of 0 is drawn at 1.",
        "Development datasets are left out." if seen else "",
        wording.on_shared_splits(findings),
    ]
    return Chart(figure, wording.paragraph(caption), name="score_by_size")
