"""The opening of a study's report: the answer in a few sentences, and the headline figure."""

import pandas as pd

from bakeoff.meta_analysis.sections.intervals import about_leads, drawn_rivals, leads_figure
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.sensitivity import LARGE, TINY
from bakeoff.render import style, text
from bakeoff.render.section import Section
from bakeoff.render.style import Chart
from bakeoff.render.text import count, listing

RELATIONS = {
    "better": "is better than",
    "equivalent": "is equivalent to",
    "no worse": "is no worse than",
    "worse": "is worse than",
    "cannot tell": "cannot be told from",
}
COLOURS = dict.fromkeys(RELATIONS, style.BLUE) | {"worse": style.RED, "cannot tell": style.GREY}
HANGS = "‡"


def answer_section(findings: Findings) -> Section:
    if findings.comparisons.empty:
        reference = findings.label(findings.reference)
        return Section(
            "The answer",
            [f"Nothing to compare: no dataset has scores of {reference} and another model."],
        )
    sentences = [
        _bottom_line(findings),
        *(_task(findings, *item) for item in findings.comparisons.groupby("task", sort=False)),
        _ranks(findings),
        " ".join(filter(None, [counted_datasets(findings), _unknown_development(findings)])),
    ]
    figure = headline(findings)
    return Section("The answer", list(filter(None, sentences)), [figure] if figure else [])


def counted_datasets(findings: Findings) -> str:
    """Which datasets the conclusions rest on, if not simply on all."""
    designed = listing(map(findings.label, findings.development))
    was = "was" if len(findings.development) == 1 else "were"
    said = []
    if seen := findings.counting.seen:
        said.append(
            f"The conclusions leave out the {count(len(seen), 'dataset')} on which {designed} "
            f"{was} designed, and rest on the other {len(findings.names) - len(seen)}."
        )
    elif designed:
        said.append(f"{designed} {was} designed on these datasets, so this is no fair test.")
    unseen = findings.names.difference(seen)
    if (distinct := len({findings.family.get(name, name) for name in unseen})) < len(unseen):
        said.append(f"Duplicates count once, so {len(unseen)} datasets count as {distinct}.")
    return " ".join(said)


def including_development(findings: Findings) -> list[str]:
    """The note for what counts every dataset, if one of them flatters a model."""
    designed = [
        f"the {count(len(names), 'dataset')} on which {findings.label(model)} was designed"
        for model, names in findings.development.items()
    ]
    return [f"This includes {listing(designed)}."] if designed else []


def _unknown_development(findings: Findings) -> str:
    """A slip in a name would leave development data in the headline."""
    unknown = [model for model in findings.declared if model not in findings.models]
    unknown += sorted({n for names in findings.declared.values() for n in names} - findings.names)
    said = f"Named in analysis.development, but not in the study: {listing(unknown)}."
    return said if unknown else ""


def _names(findings: Findings, models: pd.Series) -> str:
    return listing(map(findings.label, models))


def _by_task(findings: Findings, rows: pd.DataFrame) -> str:
    groups = rows.groupby("task", sort=False)["model"]
    return ", and ".join(
        f"{_names(findings, models)} on {text.TASKS[task].lower()} outcomes"
        for task, models in groups
    )


def _rivals(findings: Findings, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The comparisons that answer the study's question, and what to call their models."""
    black_boxes = rows[~rows["model"].isin(findings.transparent)]
    if findings.reference in findings.transparent and len(black_boxes):
        return black_boxes, "black box"
    return rows, "other model"


def _bottom_line(findings: Findings) -> str:
    rows, kind = _rivals(findings, findings.comparisons)
    reference, margin = findings.label(findings.reference), text.margin(findings.margin)
    if len(findings.comparisons) < findings.scores["task"].nunique() * (len(findings.models) - 1):
        kind += " that could be compared"
    if len(worse := rows[rows["verdict"] == "worse"]):
        return f"On average, {reference} predicts worse than {_by_task(findings, worse)}."
    if len(undecided := rows[rows["verdict"] == "cannot tell"]):
        return (
            f"No {kind} is shown to predict better than {reference}, but the data cannot rule out "
            f"that it loses more than {margin} to {_by_task(findings, undecided)}."
        )
    if (rows["verdict"] == "better").all():
        return f"On average, {reference} predicts better than every {kind}."
    return f"On average, no {kind} predicts better than {reference} by as much as {margin}."


def _task(findings: Findings, task: str, rows: pd.DataFrame) -> str:
    clauses = [
        f"{relation} {_names(findings, models)}"
        for verdict, relation in RELATIONS.items()
        if len(models := rows.loc[rows["verdict"] == verdict, "model"])
    ]
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    rivals, kind = _rivals(findings, rows)
    strongest = rivals.sort_values("difference").iloc[0]
    low, high = text.points(strongest.ci_low), text.points(strongest.ci_high)
    interval = f" (95% interval {low} to {high})" if pd.notna(strongest.ci_low) else ""
    said = (
        f"On {_datasets(findings, rows)} with a {text.TASKS[task].lower()} outcome, "
        f"{findings.label(findings.reference)} {', '.join(clauses)}; against the strongest {kind}, "
        f"{findings.label(strongest.model)}, its lead in test "
        f"{text.in_sentence(findings.judged_by(task))} is "
        f"{text.points(strongest.difference, signed=True)} points{interval}."
    )
    return " ".join(filter(None, [said, _hanging(findings, rows), _tiny(findings, task, rows)]))


def _datasets(findings: Findings, rows: pd.DataFrame) -> str:
    return count(rows["datasets"].max(), "unseen dataset" if findings.counting.seen else "dataset")


def _hanging(findings: Findings, rows: pd.DataFrame) -> str:
    cases = [
        f"{findings.label(row.model)} (to “{row.verdict_without}” without {row.decided_by}"
        + (f"; {row.deciding} of the {row.datasets} change it)" if row.deciding > 1 else ")")
        for row in rows[rows["deciding"] > 0].itertuples()
    ]
    return f"Leaving out one dataset changes the verdict against {listing(cases)}." * bool(cases)


def _tiny(findings: Findings, task: str, rows: pd.DataFrame) -> str:
    views = findings.sensitivity
    large = views[views["view"].str.contains(LARGE) & (views["task"] == task)]
    changed = large[large["verdict"] != large["model"].map(rows.set_index("model")["verdict"])]
    cases = [f"{findings.label(row.model)} (to “{row.verdict}”)" for row in changed.itertuples()]
    return (
        f"Leaving out the datasets with {TINY} test rows or fewer changes the verdict against "
        f"{listing(cases)}."
    ) * bool(cases)


def _ranks(findings: Findings) -> str:
    if not findings.rankings:
        return "There are too few datasets to rank the models."
    ranking = list(findings.rankings.values())[-1]  # over both tasks, if there are two
    mean_rank = ranking.models.set_index("model")["mean_rank"]
    leaders = mean_rank.index[mean_rank == mean_rank.iloc[0]]
    sentence = (
        f"Over {_datasets(findings, ranking.models)}, {_names(findings, leaders)} "
        f"{'has' if len(leaders) == 1 else 'share'} the best mean rank, "
        f"{text.number(mean_rank.iloc[0], 2)} among {len(mean_rank)} models"
    )
    reference, name = findings.reference, findings.label(findings.reference)
    if reference not in mean_rank:
        return f"{sentence}."
    if reference not in leaders:
        sentence += f", and {name} has {text.number(mean_rank[reference], 2)}"
    others = _names(findings, ranking.apart_from(reference)) or "no other model"
    return f"{sentence}; the rank tests set {name} apart from {others}."


def headline(findings: Findings) -> Chart | None:
    panels, margin = {}, 100 * findings.margin
    for task, comparisons in findings.comparisons.groupby("task", sort=False):
        rows = comparisons.set_index("model").reindex(drawn_rivals(findings))
        if len(rows := rows.dropna(subset="verdict")):
            title = (
                f"{text.task_score(task, findings.judged_by(task))}\n{_datasets(findings, rows)}"
            )
            panels[title] = rows.assign(
                lead=rows["difference"], colour=rows["verdict"].map(COLOURS)
            )
    if not panels:
        return None
    figure, axes = leads_figure(findings, panels)
    reference = style.short(findings.label(findings.reference), 8, lines=1)
    for ax, rows in zip(axes, panels.values(), strict=True):
        ax.axvspan(-margin, margin, color=style.PALE, linewidth=0, zorder=0)
        beside = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
        ax.annotate(f"{reference} is:", (1, -0.6), (5, 2), weight="bold", **beside)
        for line, row in enumerate(rows.itertuples()):
            verdict = row.verdict + f" {HANGS}" * bool(row.deciding)
            ax.annotate(verdict, (1, line), (5, 0), color=row.colour, va="center", **beside)
    hanging = any(rows["deciding"].any() for rows in panels.values())
    if hanging:
        figure.supxlabel(f"{HANGS} One dataset can decide it.", x=0.98, ha="right", size="medium")
    sentences = [
        f"{findings.label(findings.reference)} against each model: the mean difference in test "
        "score, with its paired 95% interval and the verdict.",
        about_leads(findings),
        f"The band is the margin, ± {text.margin(findings.margin)}.",
        f"{HANGS} Leaving out a single dataset changes the verdict." * hanging,
        counted_datasets(findings),
    ]
    return Chart("headline", " ".join(filter(None, sentences)), figure)
