"""Mean ranks, their tests, and the critical-difference diagram."""

import pandas as pd
from matplotlib.axes import Axes

from bakeoff.analysis.findings import Findings
from bakeoff.analysis.ranks import ALPHA, Ranking
from bakeoff.report import style, text
from bakeoff.report.section import Section
from bakeoff.report.style import Chart
from bakeoff.report.table import Table
from bakeoff.report.text import model_name


def ranks_section(findings: Findings) -> Section | None:
    if not findings.rankings:
        return None
    about = (
        "On each dataset the best test score has rank 1, and tied models share their ranks. "
        "Ranks ignore how large a difference is, so no single dataset can decide them."
    )
    if len(findings.missing):
        about += (
            " They use the datasets on which every ranked model has a score; "
            "a model with scores on under half of the datasets is not ranked."
        )
    return Section("Ranks", [about], [_diagram(findings), _ranks(findings), _wilcoxon(findings)])


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["task"]).reset_index("task")


def _ranks(findings: Findings) -> Table:
    rows = []
    for task, ranking in findings.rankings.items():
        models = ranking.models.set_index("model").reindex(findings.models)
        rows += [
            [_heading(task, ranking)],
            ["Mean rank", *(text.number(value, 2) for value in models["mean_rank"])],
            ["Best, with ties shared (%)", *map(text.points, models["best_share"])],
        ]
    data = {task: r.models.assign(friedman_p=r.friedman_p) for task, r in findings.rankings.items()}
    header = ["", *map(model_name, findings.models)]
    return Table("ranks", "Mean ranks and first places.", header, rows, _stacked(data))


def _heading(task: str, ranking: Ranking) -> str:
    heading = f"{text.TASKS[task]}: {ranking.models['datasets'].iloc[0]} datasets"
    if pd.isna(ranking.friedman_p):
        return heading
    p = text.p_value(ranking.friedman_p)
    return f"{heading}, Friedman test p {p if p.startswith('<') else '= ' + p}"


def _wilcoxon(findings: Findings) -> Table:
    rows = []
    for task, ranking in findings.rankings.items():
        cells = {}
        for pair in ranking.pairs.itertuples():
            p = text.p_value(pair.p_holm)
            cells[pair.first, pair.second] = f"{pair.wins} / {pair.ties} / {pair.losses}\n({p})"
            cells[pair.second, pair.first] = f"{pair.losses} / {pair.ties} / {pair.wins}\n({p})"
        rows.append([text.TASKS[task]])
        for position, model in enumerate(findings.models[:-1]):
            later = [cells.get((model, m), text.MISSING) for m in findings.models[position + 1 :]]
            rows.append([model_name(model), *[""] * position, *later])
    return Table(
        "wilcoxon",
        "Every pair: the row's wins / ties / losses (Wilcoxon signed-rank p).",
        ["", *map(model_name, findings.models[1:])],
        rows,
        _stacked({task: ranking.pairs for task, ranking in findings.rankings.items()}),
        ["p is Holm-adjusted over all the pairs of a task."],
    )


def _diagram(findings: Findings) -> Chart:
    rankings = findings.rankings
    height = 0.8 + 0.13 * len(findings.models)
    figure, axes = style.new_figure(len(rankings), 1, height * len(rankings))
    for ax, (task, ranking) in zip(axes, rankings.items(), strict=True):
        _draw_ranking(ax, ranking, findings.transparent)
        ax.set_title(_heading(task, ranking))
    caption = (
        "Critical-difference diagram: mean ranks, best on the left, transparent models in bold "
        "blue. A bar joins neighbours of which no two differ by the Wilcoxon test "
        f"(Holm-adjusted, at {ALPHA}). It is no proof that they are alike."
    )
    return Chart("critical_difference", caption, figure)


def _draw_ranking(ax: Axes, ranking: Ranking, transparent: set[str]) -> None:
    mean_rank = ranking.models.set_index("model")["mean_rank"]
    n, step = len(mean_rank), 0.45
    for level, clique in enumerate(ranking.cliques, start=1):
        ends = mean_rank[[clique[0], clique[-1]]]
        ax.plot(ends, [level * step] * 2, color="black", linewidth=2.5, zorder=3)
    top = (len(ranking.cliques) + 1.5) * step
    for position, (model, value) in enumerate(mean_rank.items()):
        left = position < n / 2
        depth, edge = (top + position, 1) if left else (top + n - 1 - position, n)
        colour, weight = (style.BLUE, "bold") if model in transparent else (style.GREY, "normal")
        ax.plot([value, value, edge], [0, depth, depth], color=colour, linewidth=0.9)
        ax.annotate(
            f"{model_name(model)} ({value:.2f})",
            (edge, depth),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            color=colour,
            weight=weight,
        )
    ax.set(xlim=(1, n), ylim=(top + (n + 1) // 2 - 0.3, 0), xticks=range(1, n + 1), yticks=[])
    ax.xaxis.tick_top()
    ax.spines["top"].set_visible(True)
    ax.spines[["left", "bottom"]].set_visible(False)
