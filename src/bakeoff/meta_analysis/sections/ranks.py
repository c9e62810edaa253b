"""Mean ranks, their tests, and the critical-difference diagram."""

import pandas as pd
from matplotlib.axes import Axes

from bakeoff.meta_analysis.sections.answer import counted_datasets
from bakeoff.meta_analysis.sections.intervals import line_panels, name_lines
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.ranks import ALPHA, Ranking
from bakeoff.render import style, text
from bakeoff.render.section import Section
from bakeoff.render.style import Chart
from bakeoff.render.table import Table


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
    header = ["", *map(findings.label, findings.models)]
    notes = [_about(findings)]
    return Table("ranks", "Mean ranks and first places.", header, rows, _stacked(data), notes)


def _about(findings: Findings) -> str:
    metrics = dict.fromkeys(text.in_sentence(findings.judged_by(t)) for t in findings.headline)
    return f"By test {text.listing(metrics)}. {counted_datasets(findings)}".strip()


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
            rows.append([findings.label(model), *[""] * position, *later])
    return Table(
        "wilcoxon",
        "Every pair: the row's wins / ties / losses (Wilcoxon signed-rank p).",
        ["", *map(findings.label, findings.models[1:])],
        rows,
        _stacked({task: ranking.pairs for task, ranking in findings.rankings.items()}),
        ["p is Holm-adjusted over all the pairs of a task.", _about(findings)],
    )


def _diagram(findings: Findings) -> Chart:
    rankings = findings.rankings
    figure, axes = line_panels(findings, len(rankings), len(findings.models))
    for ax, (task, ranking) in zip(axes, rankings.items(), strict=True):
        _draw_ranking(ax, ranking, findings)
        ax.set_title(_heading(task, ranking).replace(", ", "\n"), loc="center")
    caption = (
        "Critical-difference diagram: mean ranks, best at the top, transparent models in "
        "blue. A black bar joins neighbours of which no two differ by the Wilcoxon test "
        f"(Holm-adjusted, at {ALPHA}). It is no proof that they are alike. {_about(findings)}"
    )
    return Chart("critical_difference", caption, figure)


def _draw_ranking(ax: Axes, ranking: Ranking, findings: Findings) -> None:
    mean_rank = ranking.models.set_index("model")["mean_rank"]
    n = len(mean_rank)
    for line, (model, value) in enumerate(mean_rank.items()):
        readable = model in findings.transparent
        colour, marker = (style.BLUE, "o") if readable else (style.GREY, "s")
        ax.plot([1, value], [line, line], color=style.PALE, zorder=0)
        ax.scatter(value, line, 26, colour, marker=marker, clip_on=False)
        ax.annotate(
            f"{value:.2f}", (value, line), (6, -3), textcoords="offset points", color=colour
        )
    for level, clique in enumerate(ranking.cliques):
        ends = mean_rank.index.get_indexer([clique[0], clique[-1]]) + [-0.15, 0.15]
        across = [1.06 + 0.04 * level] * 2
        ax.plot(across, ends, "k", linewidth=2.5, transform=ax.get_yaxis_transform(), clip_on=False)
    name_lines(ax, findings, mean_rank.index)
    ax.set(xlim=(1, n + 0.5), xticks=range(1, n + 1, 1 + n // 9), xlabel="Mean rank; 1 is best")
