"""Mean ranks, their tests, and the critical-difference diagram."""

from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import Row, by_model, line_panels, name_lines, stacked
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.paired import ALPHA
from bakeoff.meta_analysis.statistics.ranks import Ranking
from bakeoff.meta_analysis.statistics.views import ALL_TASKS
from bakeoff.render import text
from bakeoff.render.figures import BLUE, GREY, PALE, Chart
from bakeoff.render.names import in_sentence
from bakeoff.render.page import Item, Section
from bakeoff.render.tables import Column, Table

WILCOXON = "The Wilcoxon signed-rank p in brackets is Holm-adjusted over all the pairs of a task."


def ranks_section(findings: Findings) -> Section | None:
    if not findings.rankings:
        return None
    about = (
        "On each dataset the best test score has rank 1, and tied models share their ranks. "
        "Ranks ignore how large a difference is, so no single dataset can decide them."
    )
    exhibits: list[Item] = [_diagram(findings), _ranks(findings), _wilcoxon(findings)]
    return Section("Ranks", [about, _leaders(findings), *exhibits])


def _leaders(findings: Findings) -> str:
    """Say who ranks best over all tasks, or else in each task."""
    tasks = [ALL_TASKS] if ALL_TASKS in findings.rankings else list(findings.rankings)
    reference = findings.label(findings.reference)
    said = []
    for task in tasks:
        ranking = findings.rankings[task]
        mean_rank = ranking.models.set_index("model")["mean_rank"]
        leaders = mean_rank.index[mean_rank == mean_rank.iloc[0]]
        datasets = text.count(ranking.models["datasets"].iloc[0], "dataset")
        if task != ALL_TASKS:
            datasets += f" {wording.with_outcome(task)}"
        sentence = (
            f"Over {datasets}, {wording.labels(findings, leaders)} "
            f"{'has' if len(leaders) == 1 else 'share'} the best mean rank, "
            f"{text.number(mean_rank.iloc[0], 2)} among {len(mean_rank)} models"
        )
        if findings.reference in mean_rank:
            if findings.reference not in leaders:
                sentence += f", and {reference} has {text.number(mean_rank[findings.reference], 2)}"
            others = wording.labels(findings, ranking.apart_from(findings.reference))
            sentence += f"; the rank tests set {reference} apart from {others or 'no other model'}"
        said.append(f"{sentence}.")
    return wording.paragraph(said)


def _about(findings: Findings) -> str:
    """Say what the ranks rest on, and which models they lack."""
    metrics = dict.fromkeys(in_sentence(findings.judged_by(task)) for task in findings.headline)
    said = [f"The ranks go by test {text.listing(metrics)}.", wording.counted_datasets(findings)]
    if len(findings.missing) or findings.view.seen:
        said.append(
            "Mean ranks use the datasets that count for every ranked model, and a test those that "
            "count for its two."
        )
    for task, ranking in findings.rankings.items():
        unranked = [model for model in findings.models if model not in set(ranking.models["model"])]
        if unranked:
            where = "over all tasks" if task == ALL_TASKS else wording.on_outcomes(task)
            said.append(
                f"There are too few scores to rank {wording.labels(findings, unranked)} {where}."
            )
    return wording.paragraph(said)


def _heading(task: str, ranking: Ranking) -> str:
    heading = f"{wording.TASKS[task]}: {ranking.models['datasets'].iloc[0]} datasets"
    if pd.isna(ranking.friedman_p):
        return heading
    p = text.p_value(ranking.friedman_p)
    return f"{heading}, Friedman test p {p if p.startswith('<') else '= ' + p}"


def _ranks(findings: Findings) -> Table:
    rankings = findings.rankings
    tables = {task: own.models.assign(friedman_p=own.friedman_p) for task, own in rankings.items()}
    data = stacked(tables, "task")
    labels = {"mean_rank": "Mean rank", "best_share": "Best, with ties shared (%)"}

    def cell(row: Row) -> str:
        is_rank = row["variable"] == "mean_rank"
        return text.number(row["value"], 2) if is_rank else text.points(row["value"])

    table = Table(
        "Each model has a mean rank, and a share of the datasets on which it is best.",
        data.melt(["task", "model"], list(labels)),
        [Column("", "variable", labels.__getitem__)],
        [_about(findings)],
        name="ranks",
        heading=lambda row: _heading(row["task"], rankings[row["task"]]),
        data=data,
    )
    return by_model(findings, table, cell)


def _wilcoxon(findings: Findings) -> Table:
    data = stacked({task: ranking.pairs for task, ranking in findings.rankings.items()}, "task")
    mirrored = data.rename(
        columns={"first": "second", "second": "first", "wins": "losses", "losses": "wins"}
    )
    # Each pair is shown once, above the diagonal.
    pairs = list(combinations(findings.models, 2))
    shown = [(task, *pair) for task in findings.rankings for pair in pairs]
    rows = pd.DataFrame(shown, columns=["task", "first", "second"])
    table = Table(
        "Each cell counts the row's wins / ties / losses against the column's model.",
        rows.merge(pd.concat([data, mirrored])).rename(columns={"second": "model"}),
        [Column("", "first", findings.label)],
        [WILCOXON, _about(findings)],
        name="wilcoxon",
        heading=wording.task_name,
        data=data,
    )
    return by_model(findings, table, _record)


def _record(pair: Row) -> str:
    return f"{pair['wins']} / {pair['ties']} / {pair['losses']}\n({text.p_value(pair['p_holm'])})"


def _diagram(findings: Findings) -> Chart:
    figure, axes = line_panels(findings, len(findings.rankings), len(findings.models))
    for ax, (task, ranking) in zip(axes, findings.rankings.items(), strict=True):
        _draw_ranking(ax, ranking, findings)
        ax.set_title(_heading(task, ranking).replace(" test", ""), loc="center", size="medium")
    caption = (
        "The critical-difference diagram shows mean ranks, with transparent models in blue. "
        "A black bar joins neighbours of which no two differ by the Wilcoxon test "
        f"(Holm-adjusted, at {ALPHA}). It is no proof that they are alike. {_about(findings)}"
    )
    return Chart(figure, caption, name="critical_difference")


def _draw_ranking(ax: Axes, ranking: Ranking, findings: Findings) -> None:
    mean_rank = ranking.models.set_index("model")["mean_rank"]
    n = len(mean_rank)
    ax.hlines(range(n), 1, mean_rank, color=PALE, zorder=0)
    for line, (model, value) in enumerate(mean_rank.items()):
        is_transparent = model in findings.transparent
        colour = BLUE if is_transparent else GREY
        ax.plot(value, line, "o" if is_transparent else "s", color=colour, ms=5, clip_on=False)
        ax.annotate(
            f"{value:.2f}", (value, line), (6, -3), textcoords="offset points", color=colour
        )
    for level, clique in enumerate(ranking.cliques()):
        ends = mean_rank.index.get_indexer([clique[0], clique[-1]]) + np.array([-0.15, 0.15])
        across = [1.06 + 0.04 * level] * 2
        ax.plot(across, ends, "k", linewidth=2.5, transform=ax.get_yaxis_transform(), clip_on=False)
    name_lines(ax, findings, mean_rank.index)
    ax.set(xlim=(1, n + 0.5), xticks=range(1, n + 1, 1 + n // 9), xlabel="Mean rank; 1 is best")
