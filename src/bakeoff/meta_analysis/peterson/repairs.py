"""What each repair of the paper's analysis changes, one at a time."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from bakeoff.meta_analysis.exhibits import Line, cells_of, model_labels, models_table, stacked
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson.performance import mixed_models, performance
from bakeoff.meta_analysis.wording import LABELS
from bakeoff.render.page import Section
from bakeoff.render.text import p_value, points

CONTRAST = ["estimate", "ci_low", "ci_high", "p"]


def repairs_section(findings: Findings, repaired: Mapping[str, Findings]) -> Section:
    """The study itself comes first, as the repair "none"."""
    tables = {name: _effects(each) for name, each in {"none": findings, **repaired}.items()}
    before = tables["none"]["mean"]
    changed = {name: own.assign(change=own["mean"] - before) for name, own in tables.items()}
    effects = stacked({name: own.reset_index() for name, own in changed.items()}, "repair")
    means = []
    contrasts = []
    for metric, own in effects.groupby("metric", sort=False):
        for repair, rows in own.groupby("repair", sort=False):
            if repair == "none" or rows["change"].any():
                label = [repair.replace("_", " ")]
                means.append(Line(LABELS[metric], label, cells_of(rows, _mean_and_change)))
                contrasts.append(Line(LABELS[metric], label, cells_of(rows, _contrast)))
    keys = ["repair", "metric", "model"]
    notes = ["A repair is left out under a score that it does not move."]
    of_means = models_table(
        "repairs_means",
        "Mean scores after one repair at a time, in points, with the change.",
        means,
        model_labels(findings),
        effects[[*keys, "mean", "change"]],
        notes,
        headers=["Repair"],
    )
    reference = findings.reference
    of_contrasts = models_table(
        "repairs_table3",
        f"The mixed models after one repair at a time: each minus {findings.label(reference)} (p).",
        contrasts,
        model_labels(findings, start=1),
        effects.loc[effects["model"] != reference, [*keys, *CONTRAST]],
        notes,
        headers=["Repair"],
    )
    return Section("What each repair changes", [of_means, of_contrasts])


def _effects(findings: Findings) -> pd.DataFrame:
    """By metric and model, the mean of Table 2 and the contrast of Table 3."""
    table = performance(findings)
    means = table[table["statistic"].str.fullmatch("(?:cv_r2|test_r2|test_auc)_mean")]
    keys = [means["statistic"].str.removesuffix("_mean").rename("metric"), "model"]
    means = means.set_index(keys)["value"].to_frame("mean")
    terms = mixed_models(findings).terms.set_index(["metric", "term"])
    return means.join(terms.rename_axis(means.index.names)[CONTRAST].astype(float))


def _mean_and_change(row: Any) -> str:
    return points(row.mean) + (f" ({points(row.change, signed=True)})" if row.change else "")


def _contrast(row: Any) -> str:
    return f"{points(row.estimate, signed=True)} ({p_value(row.p)})"
