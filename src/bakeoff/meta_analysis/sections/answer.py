"""The opening of a study's report: the answer in a few sentences, and the headline figure."""

import pandas as pd

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import about_leads, drawn_rivals, leads_figure
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.wording import HANGS, paragraph
from bakeoff.render import text
from bakeoff.render.figures import BLUE, GREY, PALE, RED, Chart, short
from bakeoff.render.names import in_sentence
from bakeoff.render.text import count, listing

RELATIONS = {
    "better": "is better than",
    "equivalent": "is equivalent to",
    "no worse": "is no worse than",
    "worse": "is worse than",
    "cannot tell": "cannot be told from",
}
COLOURS = dict.fromkeys(RELATIONS, BLUE) | {"worse": RED, "cannot tell": GREY}


def answer(findings: Findings) -> list[str]:
    """The answer's paragraphs. The first is the headline."""
    rows = findings.comparisons
    if rows.empty:
        reference = findings.label(findings.reference)
        return [f"Nothing to compare: no dataset has scores of {reference} and another model."]
    margin = text.margin(findings.margin)
    terms = (
        f"A point is 0.01. “Equivalent” means within {margin} either way, and “no worse” that a "
        f"loss of {margin} is ruled out."
    )
    if len(rows) > 1:
        terms += (
            f" The 95% intervals are simultaneous, to allow for the {len(rows)} comparisons. The "
            "chance of any wrong verdict is then at most 5%, or a little more on skewed scores."
        )
    headline = _bottom_line(findings, rows)
    paragraphs = [
        paragraph([f"{headline[0].upper()}{headline[1:]}.", _on_real_datasets(findings)]),
        _failures(findings),
        *(_task(findings, task, own) for task, own in rows.groupby("task", sort=False)),
        terms,
        paragraph([wording.counted_datasets(findings), _unknown_names(findings)]),
    ]
    return list(filter(None, paragraphs))


def _rivals(findings: Findings, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The comparisons that answer the study's question, and what to call their models."""
    black_boxes = rows[~rows["model"].isin(findings.transparent)]
    if findings.reference in findings.transparent and len(black_boxes):
        return black_boxes, "black box"
    return rows, "other model"


def _conclusion(findings: Findings, comparisons: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The verdict on all rivals together, and the comparisons that keep it from being better."""
    rows = _rivals(findings, comparisons)[0]
    for verdict in ("worse", "cannot tell"):
        if (rows["verdict"] == verdict).any():
            return verdict, rows[rows["verdict"] == verdict]
    return "better" if (rows["verdict"] == "better").all() else "no worse", rows.head(0)


def _models_by_task(findings: Findings, rows: pd.DataFrame) -> str:
    """'NN and RF on continuous and binary outcomes, and RF on count outcomes'."""
    tasks: dict[str, list[str]] = {}
    for task, models in rows.groupby("task", sort=False)["model"]:
        tasks.setdefault(wording.labels(findings, models), []).append(wording.TASKS[task].lower())
    return ", and ".join(f"{models} on {listing(own)} outcomes" for models, own in tasks.items())


def _bottom_line(findings: Findings, comparisons: pd.DataFrame) -> str:
    verdict, rows = _conclusion(findings, comparisons)
    every, kind = _rivals(findings, comparisons)
    if len(comparisons) < findings.scores["task"].nunique() * (len(findings.models) - 1):
        kind += " that could be compared"
    reference = findings.label(findings.reference)
    margin = text.margin(findings.margin)
    rivals = _models_by_task(findings, rows)
    if verdict == "cannot tell" and len(rows) == len(every) > 2:
        rivals = "any of them"
    average = "on average"
    if (_unscored(findings)["model"] == findings.reference).any():
        average = f"on average over the datasets where {reference} has a score"
    return {
        "worse": f"{average}, {reference} predicts worse than {rivals}",
        "cannot tell": f"no {kind} is shown to predict better than {reference}, but the data "
        f"cannot rule out that it loses more than {margin} to {rivals}",
        "no worse": f"{average}, no {kind} predicts better than {reference} by as much as {margin}",
        "better": f"{average}, {reference} predicts better than every {kind}",
    }[verdict]


def _on_real_datasets(findings: Findings) -> str:
    """The bottom line without the simulated datasets, if that changes it."""
    real = findings.comparisons_in(findings.view_of("real"))
    if real.empty or not findings.view_of("simulated").datasets:
        return ""
    verdict, rows = _conclusion(findings, findings.comparisons)
    real_verdict, real_rows = _conclusion(findings, real)
    same_rivals = _models_by_task(findings, rows) == _models_by_task(findings, real_rows)
    if verdict == real_verdict and (same_rivals or verdict != "worse"):
        return ""
    return f"The real datasets alone give another answer: {_bottom_line(findings, real)}."


def _unscored(findings: Findings) -> pd.DataFrame:
    """The fits that have no score, on the datasets where another model fared better."""
    missing = findings.missing
    lacking = missing.groupby(["dataset", "model"])["fits"].sum().unstack(fill_value=0)
    lacking = lacking.reindex(columns=findings.models, fill_value=0)
    return missing[missing["dataset"].isin(lacking.index[lacking.nunique(axis=1) > 1])]


def _failures(findings: Findings) -> str:
    datasets = findings.scores.groupby("task")["dataset"].nunique()
    said = []
    for model, own in _unscored(findings).groupby("model"):
        places = []
        for task, fits in own.groupby("task", sort=False):
            lacking = fits["dataset"].nunique()
            share = "the" if lacking == datasets[task] else f"{lacking} of the"
            places.append(
                f"{share} {count(datasets[task], 'dataset')} {wording.with_outcome(task)} "
                f"({listing(fits['status'].unique())})"
            )
        said.append(f"{findings.label(model)} lacks scores on {listing(places)}.")
    if said:
        said.append(
            "A comparison rests on the splits where both models have a score, which flatters a "
            "model that fails where it would have done badly."
        )
    return paragraph(said)


def _task(findings: Findings, task: str, rows: pd.DataFrame) -> str:
    """Each verdict of one task, and the lead over the strongest rival."""
    most = rows["datasets"].max()

    def name(model: str, datasets: int) -> str:
        fewer = f" (on {count(datasets, 'dataset')})" if datasets < most else ""
        return findings.label(model) + fewer

    clauses = []
    for verdict, relation in RELATIONS.items():
        own = rows[rows["verdict"] == verdict]
        if len(own):
            clauses.append(f"{relation} {listing(map(name, own['model'], own['datasets']))}")
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    rivals, kind = _rivals(findings, rows)
    strongest = rivals.sort_values("difference").iloc[0]
    interval = ""
    if pd.notna(strongest["se"]):
        ends = map(text.points, strongest[["simultaneous_low", "simultaneous_high"]])
        interval = f" (95% interval {' to '.join(ends)})"
    return (
        f"On {_datasets(findings, rows)} {wording.with_outcome(task)}, "
        f"{findings.label(findings.reference)} {', '.join(clauses)}. Against the strongest {kind}, "
        f"{name(strongest['model'], strongest['datasets'])}, its lead in test "
        f"{in_sentence(findings.judged_by(task))} is "
        f"{text.points(strongest['difference'], signed=True)} points{interval}."
    )


def _datasets(findings: Findings, rows: pd.DataFrame) -> str:
    noun = "unseen dataset" if findings.reference in findings.view.seen else "dataset"
    return count(rows["datasets"].max(), noun)


def _unknown_names(findings: Findings) -> str:
    """A slip in a name would leave development data in the headline."""
    declared = findings.options.development
    unknown = [model for model in declared if model not in findings.models]
    unknown += sorted(set().union(*declared.values()) - findings.study.dataset_names)
    if not unknown:
        return ""
    return f"Named in analysis.development, but not in the study: {listing(unknown)}."


def headline_figure(findings: Findings) -> Chart | None:
    """The reference's lead over each model, with both of its intervals and the verdict."""
    drawn = findings.comparisons[findings.comparisons["model"].isin(drawn_rivals(findings))]
    if drawn.empty:
        return None
    leads = {}
    for task, rows in drawn.groupby("task", sort=False):
        title = f"{wording.task_score(task, findings.judged_by(task))}\n{_datasets(findings, rows)}"
        leads[title] = rows.assign(colour=rows["verdict"].map(COLOURS)).set_index("model")
    figure, axes = leads_figure(findings, leads)
    reference = findings.label(findings.reference)
    for ax, rows in zip(axes, leads.values(), strict=True):
        ends = 100 * rows[["simultaneous_low", "simultaneous_high"]].to_numpy().T
        ax.hlines(range(len(rows)), *ends, rows["colour"], linewidth=0.8)
        ax.axvspan(-100 * findings.margin, 100 * findings.margin, color=PALE, linewidth=0, zorder=0)
        beside = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
        ax.annotate(f"{short(reference, 8, 1)} is:", (1, -0.6), (5, 2), weight="bold", **beside)
        for line, row in enumerate(rows.itertuples()):
            verdict = f"{row.verdict} {HANGS}" if row.deciding else row.verdict
            if row.datasets < rows["datasets"].max():
                verdict += f" (on {row.datasets})"
            ax.annotate(verdict, (1, line), (5, 0), color=row.colour, va="center", **beside)
    hangs = drawn["deciding"].any()
    key = "95% intervals: plain (thick) and simultaneous (thin)."
    if hangs:
        key += f"\n{HANGS} One dataset can decide the verdict."
    figure.set_figheight(figure.get_figheight() + 0.5)  # for the key and the second lines of titles
    figure.supxlabel(key, x=0.98, ha="right", size="medium")
    caption = [
        f"{reference} against each model: the mean difference in test score, with its paired 95% "
        "interval (thick), and the simultaneous interval (thin) that gives the verdict.",
        about_leads(findings),
        f"The band is the margin, ± {text.margin(findings.margin)}.",
        wording.HANGS_NOTE if hangs else "",
        wording.counted_datasets(findings),
    ]
    return Chart(figure, paragraph(caption), name="headline")
