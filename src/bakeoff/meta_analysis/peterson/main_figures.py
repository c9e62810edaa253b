"""Figures 1 to 3, laid out as in the paper."""

from collections.abc import Collection

import pandas as pd

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import (
    about_leads,
    draw_datasets,
    drawn_rivals,
    leads_figure,
    panels,
)
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson.performance import MixedModels
from bakeoff.meta_analysis.sections.gap import strongest_black_boxes
from bakeoff.meta_analysis.statistics.views import View
from bakeoff.render.figures import COLOURS, GREY, Chart, label_log_axis, short


def figure1(findings: Findings) -> Chart | None:
    datasets = findings.study.datasets
    if datasets is None:
        return None
    figure, [ax] = panels(1, 3.4)
    groups = datasets.groupby("endpoint")
    for (endpoint, own), colour, marker in zip(groups, COLOURS, "o^sDvPX", strict=False):
        label = f"{endpoint.capitalize()} ({len(own)})"
        ax.scatter(own["features"], own["rows"], 24, colour, marker=marker, alpha=0.7, label=label)
    ax.set(xscale="log", xlabel="Number of features (log scale)")
    ax.set(yscale="log", ylabel="Sample size (log scale)")
    label_log_axis(ax.xaxis)
    label_log_axis(ax.yaxis)
    figure.legend(loc="outside upper center", ncols=2)
    return Chart(figure, "Figure 1. Each point shows the size of one dataset.", name="figure1")


def figure2(findings: Findings, mixed: MixedModels) -> Chart | None:
    if not mixed.metrics:
        return None
    leads = {}
    for metric in mixed.metrics:
        terms = mixed.terms[mixed.terms["metric"] == metric.name].set_index("term")
        rows = terms.reindex(drawn_rivals(findings))[["estimate", "ci_low", "ci_high"]].dropna()
        # A term is the model minus the reference, which for a loss is already the lead.
        rows = -rows if metric.higher_is_better else rows
        leads[metric.label] = rows.rename(columns={"estimate": "difference"})
    caption = [
        "Figure 2. The mixed models' contrasts over all datasets are drawn with 95% intervals.",
        about_leads(findings),
        "The table of mixed models, like the paper, gives the model minus "
        f"{findings.label(findings.reference)}.",
        wording.including_development(findings),
    ]
    return Chart(leads_figure(findings, leads)[0], wording.paragraph(caption), name="figure2")


def figure3(findings: Findings, cases: Collection[str]) -> Chart | None:
    pairs = _pairs(findings)
    if not pairs:
        return None
    figure, axes = panels(len(pairs), 3.6)
    for ax, (task, pair) in zip(axes, pairs.items(), strict=True):
        named = [name for name in pair.index if name in cases]
        ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8, zorder=0)
        draw_datasets(ax, pair, named, 18)
        if named:
            ax.legend(loc="best", handletextpad=0, frameon=True)
        ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
        across, up = (short(findings.label(model), 40, 1) for model in pair.columns)
        ax.set(title=wording.task_score(task), xlabel=across, ylabel=up)
    has_cases = any(pair.index.isin(cases).any() for pair in pairs.values())
    caption = [
        "Figure 3. Each point shows two models' test scores on one dataset.",
        f"Above the diagonal, {findings.label(findings.reference)} predicts better.",
        "The case studies are red." if has_cases else "",
        wording.including_development(findings),
    ]
    return Chart(figure, wording.paragraph(caption), name="figure3")


def _pairs(findings: Findings) -> dict[str, pd.DataFrame]:
    """By task, the scores of the forest and the reference; without one, of the best black box."""
    tasks = View(findings.study.dataset_names).scores(findings.scores)
    if "rf" in findings.models[1:]:
        rivals = dict.fromkeys(tasks, "rf")
    else:
        rivals = {task: str(gap.name) for task, gap in strongest_black_boxes(findings).items()}
    pairs = {}
    for task, scores in tasks.items():
        both = scores.splits.reindex(columns=[rivals.get(task), findings.reference]).dropna()
        if len(both):
            pairs[task] = scores.means(both)
    return pairs
