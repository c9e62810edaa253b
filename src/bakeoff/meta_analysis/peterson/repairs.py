"""What each repair of the paper's analysis changes, one at a time."""

from collections.abc import Mapping

import pandas as pd

from bakeoff.meta_analysis.exhibits import Row, by_model, stacked
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson.performance import mixed_models, performance
from bakeoff.meta_analysis.wording import LABELS
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import p_value, points

CONTRAST = ["estimate", "ci_low", "ci_high", "p"]


def repairs_section(findings: Findings, repaired: Mapping[str, Findings]) -> Section:
    """The study itself comes first, as the repair "none"."""
    tables = {name: _effects(each) for name, each in {"none": findings, **repaired}.items()}
    before = tables["none"]["mean"]
    changed = {name: own.assign(change=own["mean"] - before) for name, own in tables.items()}
    effects = stacked({name: own.reset_index() for name, own in changed.items()}, "repair")
    has_moved = effects.groupby(["metric", "repair"])["change"].transform("any")
    shown = effects[has_moved | (effects["repair"] == "none")]

    def table(name: str, title: str, models: list[str], values: list[str]) -> Table:
        return Table(
            title,
            shown[shown["model"].isin(models)],
            [Column("Repair", lambda row: row["repair"].replace("_", " "))],
            ["A repair is left out under a score that it does not move."],
            name,
            heading=lambda row: LABELS[row["metric"]],
            data=effects.loc[effects["model"].isin(models), ["repair", "metric", "model", *values]],
        )

    title = "The mean scores are given after each repair alone, in points, with their change."
    means = table("repairs_means", title, findings.models, ["mean", "change"])
    reference = findings.label(findings.reference)
    title = f"The mixed models give each model minus {reference} (and p) after each repair alone."
    contrasts = table("repairs_table3", title, findings.models[1:], CONTRAST)
    spread = [by_model(findings, means, _mean_and_change), by_model(findings, contrasts, _contrast)]
    return Section("What each repair changes", spread)


def _effects(findings: Findings) -> pd.DataFrame:
    """By metric and model, the mean of Table 2 and the contrast of Table 3."""
    table = performance(findings)
    means = table[table["statistic"].str.fullmatch("(?:cv_r2|test_r2|test_auc)_mean")]
    keys = [means["statistic"].str.removesuffix("_mean").rename("metric"), "model"]
    means = means.set_index(keys)["value"].to_frame("mean")
    terms = mixed_models(findings).terms.set_index(["metric", "term"])
    return means.join(terms.rename_axis(means.index.names)[CONTRAST].astype(float))


def _mean_and_change(row: Row) -> str:
    change = f" ({points(row['change'], signed=True)})" if row["change"] else ""
    return points(row["mean"]) + change


def _contrast(row: Row) -> str:
    return f"{points(row['estimate'], signed=True)} ({p_value(row['p'])})"
