"""Simulations, by scenario: means over the replicates, each with its Monte Carlo error."""

from typing import Any

import pandas as pd

from bakeoff.engine.config.config import Config
from bakeoff.meta_analysis.exhibits import by_model
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.sections.learning_curves import curves_chart
from bakeoff.meta_analysis.statistics.paired import paired_test
from bakeoff.meta_analysis.statistics.scores import by_task, comparable
from bakeoff.render import text
from bakeoff.render.page import Item, Section
from bakeoff.render.tables import Column, Table

SCENARIO = Column("Scenario", "scenario")
# By the name of its table and figure: a measure's title, and what it is.
MEASURES = {
    "excess_loss": (
        "Excess loss",
        "The model's loss on the test rows less that of the true mean, so 0 is the best that can "
        "be expected. The loss is the squared error of a number, the log loss of classes, the "
        "Poisson deviance of a count, and the unexplained share of Cox's likelihood for survival.",
    ),
    "simulation_scores": ("Test score", "The score on the test rows."),
    "predictors_found": (
        "True predictors found",
        "The share of the predictors that matter which the model uses. A black box counts as "
        "using all that it was given.",
    ),
    "predictors_false": (
        "False predictors",
        "How many of the predictors that do not matter the model uses.",
    ),
}


def simulation_section(findings: Findings) -> Section:
    fits = _fits(findings)
    items: list[Item] = []
    for name, (title, meaning) in MEASURES.items():
        if name in fits and fits[name].notna().any():
            items += _exhibits(findings, fits.dropna(subset=name), name, title, meaning)
    leads = _leads(findings, fits)
    return Section("Simulations", [*items, _leads_table(findings, leads)] if len(leads) else items)


def simulation_answer(findings: Findings) -> list[str]:
    """Say in which scenarios the reference is beaten, by a black box if the study has any."""
    leads = _leads(findings, _fits(findings))
    if leads.empty:
        return ["No two models have scores on the same simulated datasets, so none is compared."]
    boxes = leads[~leads["model"].isin(findings.transparent)]
    rival = "black box" if len(boxes) else "rival"
    verdicts = (boxes if len(boxes) else leads).groupby("scenario", sort=False)["verdict"].agg(set)
    beaten = verdicts.map(lambda own: "worse" in own)
    undecided = ~beaten & verdicts.map(lambda own: "cannot tell" in own)
    reference = findings.label(findings.reference)
    margin = text.margin(findings.margin)
    claims = {
        f"A {rival} predicts better than {reference}": beaten,
        f"{reference} is ahead of every {rival}, or within {margin} of it,": ~beaten & ~undecided,
        f"The replicates are too few to tell whether a {rival} beats {reference}": undecided,
    }
    return [f"{claim} in {_where(holds)}." for claim, holds in claims.items() if holds.any()]


def simulation_methods(config: Config) -> str:
    sentences = [
        f"The simulation {name} drew {text.count(own.replicates, 'dataset')} from "
        f"{own.generator} for each combination of {_grid(own.parameters | {'rows': own.rows})}, "
        f"each with {own.test_rows:,} further rows for testing."
        for name, own in config.simulations.items()
    ]
    ending = (
        "Results are means over the replicates of one scenario, with their Monte Carlo standard "
        "errors, and are never pooled over scenarios."
    )
    return " ".join([*sentences, ending]) if sentences else ""


def _grid(values: dict[str, Any]) -> str:
    return text.listing(f"{key} ({', '.join(map(str, each))})" for key, each in values.items())


def _where(holds: pd.Series) -> str:
    """Count the scenarios in which something holds, for each simulation."""
    counts = holds.groupby(lambda name: name.partition(",")[0], sort=False).agg(["sum", "size"])
    parts = [f"“{name}” ({some} of {size})" for name, some, size in counts.itertuples() if some]
    return f"scenarios of {text.listing(parts)}"


def _fits(findings: Findings) -> pd.DataFrame:
    """The fits, each with its test score by the study's metric."""
    tables = []
    for task, fits in by_task(findings.scores).items():
        metric = findings.judged_by(task)
        score = comparable(fits, metric.name, floor=False)
        sign = 1 if metric.higher_is_better else -1
        tables.append(fits.assign(simulation_scores=score, merit=sign * score, metric=metric.label))
    return pd.concat(tables)


def _exhibits(
    findings: Findings, fits: pd.DataFrame, name: str, title: str, meaning: str
) -> list[Item]:
    fits = fits.assign(measure=fits["metric"] if name == "simulation_scores" else title)
    means = fits.groupby(["scenario", "measure", "model"], sort=False)[name]
    means = means.agg(mean="mean", se="sem", replicates="size").reset_index()
    largest = means["mean"].abs().groupby(means["scenario"]).max()
    drawn = findings.scores.groupby("scenario")["dataset"].nunique()

    def cell(row: dict[str, Any]) -> str:
        digits = text.decimals(largest[row["scenario"]], 3)
        fewer = "†" if row["replicates"] < drawn[row["scenario"]] else ""
        return f"{text.number(row['mean'], digits)} ({text.number(row['se'], digits)}){fewer}"

    notes = [f"{meaning} Each cell is a mean over the replicates (its Monte Carlo standard error)."]
    if (means["replicates"] < means["scenario"].map(drawn)).any():
        notes.append("† Some replicates have no score, which may flatter the model.")
    has_metrics = name == "simulation_scores"
    heading = (lambda row: row["measure"]) if has_metrics else None
    table = Table(f"{title}, by scenario.", means, [SCENARIO], notes, name, heading)
    place = means["scenario"].str.extract(r"(?s)(.*?)(?:, rows=(\d+))?$")
    points = means.assign(panel=place[0], rows=place[1].fillna(1).astype(int))
    caption = f"{meaning} A bar reaches one Monte Carlo standard error from the mean."
    return [curves_chart(findings, points, name, title, caption), by_model(findings, table, cell)]


def _leads(findings: Findings, fits: pd.DataFrame) -> pd.DataFrame:
    """The reference's lead over each rival in each scenario, paired by replicate."""
    fits = fits.dropna(subset="merit")
    is_reference = fits["model"] == findings.reference
    ours = fits[is_reference].groupby("dataset")["merit"].mean()
    rivals = fits.assign(lead=fits["dataset"].map(ours) - fits["merit"])[~is_reference]
    pairs = rivals.dropna(subset="lead").groupby(["scenario", "metric", "model"], sort=False)
    return pd.DataFrame(
        {"scenario": scenario, "metric": metric, "model": model}
        | paired_test(leads.to_numpy(), findings.margin, len(findings.models) - 1)
        for (scenario, metric, model), leads in pairs["lead"]
    )


def _leads_table(findings: Findings, leads: pd.DataFrame) -> Table:
    reference = findings.label(findings.reference)
    note = (
        f"The mean lead in points (its Monte Carlo standard error), paired by replicate. Above 0, "
        f"{reference} predicts better. The verdicts on {reference} come from 95% t intervals that "
        f"hold for a whole line at once, with a margin of {text.margin(findings.margin)}."
    )
    title = f"The lead of {reference} over each model, by scenario."
    table = Table(title, leads, [SCENARIO], [note], "simulation_leads", lambda row: row["metric"])
    return by_model(
        findings,
        table,
        lambda row: (
            f"{text.points(row['difference'], signed=True)} ({text.points(row['se'])})\n"
            f"{row['verdict']}"
        ),
    )
