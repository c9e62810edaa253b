"""The opening of a study's report: the answer in a few sentences, and the headline figure."""

import pandas as pd

from bakeoff.analysis.findings import Findings
from bakeoff.analysis.sensitivity import ONCE
from bakeoff.outcomes import OUTCOMES
from bakeoff.report import style, text
from bakeoff.report.intervals import draw_intervals
from bakeoff.report.section import Section
from bakeoff.report.style import Chart
from bakeoff.report.text import listing, model_name

RELATIONS = {
    "better": "is better than",
    "equivalent": "is equivalent to",
    "no worse": "is no worse than",
    "worse": "is worse than",
    "cannot tell": "cannot be told from",
}
COLOURS = dict.fromkeys(RELATIONS, style.BLUE) | {"worse": style.RED, "cannot tell": style.GREY}


def answer_section(findings: Findings) -> Section:
    if findings.comparisons.empty:
        reference = model_name(findings.reference)
        return Section(
            "The answer",
            [f"Nothing to compare: no dataset has scores of {reference} and another model."],
        )
    sentences = [
        _bottom_line(findings),
        *(_task(findings, *item) for item in findings.comparisons.groupby("task", sort=False)),
        _ranks(findings),
    ]
    return Section("The answer", sentences, [headline(findings)])


def _names(models: pd.Series) -> str:
    return listing(map(model_name, models))


def _by_task(rows: pd.DataFrame) -> str:
    groups = rows.groupby("task", sort=False)["model"]
    return ", and ".join(
        f"{_names(models)} on {OUTCOMES[task].label.lower()} outcomes" for task, models in groups
    )


def _rivals(findings: Findings, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The comparisons that answer the study's question, and what to call their models."""
    black_boxes = rows[~rows["model"].isin(findings.transparent)]
    if findings.reference in findings.transparent and len(black_boxes):
        return black_boxes, "black box"
    return rows, "other model"


def _bottom_line(findings: Findings) -> str:
    rows, kind = _rivals(findings, findings.comparisons)
    reference, margin = model_name(findings.reference), text.margin(findings.margin)
    if len(findings.comparisons) < findings.scores["task"].nunique() * (len(findings.models) - 1):
        kind += " that could be compared"
    if len(worse := rows[rows["verdict"] == "worse"]):
        return f"On average, {reference} predicts worse than {_by_task(worse)}."
    if len(undecided := rows[rows["verdict"] == "cannot tell"]):
        return (
            f"No {kind} is shown to predict better than {reference}, but the data cannot rule out "
            f"that it loses more than {margin} to {_by_task(undecided)}."
        )
    if (rows["verdict"] == "better").all():
        return f"On average, {reference} predicts better than every {kind}."
    return f"On average, no {kind} predicts better than {reference} by as much as {margin}."


def _task(findings: Findings, task: str, rows: pd.DataFrame) -> str:
    clauses = [
        f"{relation} {_names(models)}"
        for verdict, relation in RELATIONS.items()
        if len(models := rows.loc[rows["verdict"] == verdict, "model"])
    ]
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    rivals, kind = _rivals(findings, rows)
    strongest = rivals.sort_values("difference").iloc[0]
    low, high = text.points(strongest.ci_low), text.points(strongest.ci_high)
    interval = f" (95% interval {low} to {high})" if pd.notna(strongest.ci_low) else ""
    views = findings.sensitivity
    once = views[(views["view"] == ONCE) & (views["task"] == task)].set_index("model")["verdict"]
    changed = once.index[once != rows.set_index("model")["verdict"][once.index]]
    caveat = (
        f"; counting duplicates once changes the verdict on {_names(changed)}"
        if len(changed)
        else ""
    )
    return (
        f"On {text.count(rows['datasets'].max(), 'dataset')} with a "
        f"{OUTCOMES[task].label.lower()} outcome, "
        f"{model_name(findings.reference)} {', '.join(clauses)}; against the strongest {kind}, "
        f"{model_name(strongest.model)}, its test {OUTCOMES[task].headline.short} differs by "
        f"{text.points(strongest.difference, signed=True)} points{interval}{caveat}."
    )


def _ranks(findings: Findings) -> str:
    if not findings.rankings:
        return "There are too few datasets to rank the models."
    ranking = list(findings.rankings.values())[-1]  # over both tasks, if there are two
    mean_rank = ranking.models.set_index("model")["mean_rank"]
    leaders = mean_rank.index[mean_rank == mean_rank.iloc[0]]
    sentence = (
        f"Over {text.count(ranking.models['datasets'].iloc[0], 'dataset')}, {_names(leaders)} "
        f"{'has' if len(leaders) == 1 else 'share'} the best mean rank, "
        f"{text.number(mean_rank.iloc[0], 2)} among {len(mean_rank)} models"
    )
    reference = findings.reference
    if reference not in mean_rank:
        return f"{sentence}."
    if reference not in leaders:
        sentence += f", and {model_name(reference)} has {text.number(mean_rank[reference], 2)}"
    apart = ranking.apart_from(reference)
    others = _names(apart) if apart else "no other model"
    return f"{sentence}; the rank tests set {model_name(reference)} apart from {others}."


def headline(findings: Findings) -> Chart:
    tasks = dict(list(findings.comparisons.groupby("task", sort=False)))
    rivals, reference = findings.models[1:], model_name(findings.reference)
    margin = 100 * findings.margin
    figure, axes = style.new_figure(1, len(tasks), 1.3 + 0.3 * len(rivals))
    for ax, (task, comparisons) in zip(axes, tasks.items(), strict=True):
        rows = comparisons.set_index("model").reindex(rivals).dropna(subset="verdict")
        colours = [COLOURS[verdict] for verdict in rows["verdict"]]
        ax.axvspan(-margin, margin, color=style.PALE, linewidth=0, zorder=0)
        draw_intervals(ax, rows, "difference", colours)
        beside = ax.get_yaxis_transform()
        ax.text(1.02, -0.55, f"{reference} is:", va="center", weight="bold", transform=beside)
        for line, (verdict, colour) in enumerate(zip(rows["verdict"], colours, strict=True)):
            ax.text(1.02, line, verdict, color=colour, va="center", transform=beside)
        ax.set_title(f"{text.TASK_SCORES[task]}\n{text.count(rows['datasets'].max(), 'dataset')}")
        ax.set_xlabel(f"{reference} minus the model, in points")
    figure.set_layout_engine("constrained", wspace=0.08)
    caption = (
        f"{reference} against each model: the mean difference in test score, with its paired 95% "
        f"interval. Right of the line, {reference} predicts better. The band is the margin, "
        f"± {text.margin(findings.margin)}."
    )
    return Chart("headline", caption, figure)
