"""The audit's tables, and those of the repairs."""

import pandas as pd

from bakeoff.render.section import Section
from bakeoff.render.table import Table
from bakeoff.render.text import LABELS, TASKS, model_name, number, p_value, points

VERDICTS = ["within", "outside", "missing", "not judged"]
TOLERANCES = (
    "A tolerance includes the rounding of the printed value. A p-value is within if it lies on "
    "the same side of 0.05. Run times are not judged: the machines differ, and the paper printed "
    "times of a minute or more in minutes."
)


def cells_section(cells: pd.DataFrame) -> Section:
    counts = pd.crosstab(cells["table"], cells["verdict"]).reindex(columns=VERDICTS, fill_value=0)
    summary = Table(
        "audit_summary",
        "The published tables' cells, by whether ours are within tolerance.",
        ["Table", *map(str.capitalize, VERDICTS)],
        [[str(value) for value in line] for line in counts.itertuples()],
        counts.reset_index(),
        [TOLERANCES],
    )
    rows = []
    for table, own in cells.groupby("table"):
        rows.append([f"Table {table}"])
        for cell in own.itertuples():
            digits = cell.digits + 1
            labels = [cell.group, cell.statistic, model_name(cell.model), cell.verdict]
            ours = [number(cell.ours, digits), number(cell.difference, digits, signed=True)]
            theirs = cell.published.replace("-", "−")
            rows.append([*labels, theirs, *ours, number(cell.tolerance, digits)])
    header = ["Group", "Statistic", "Model", "Verdict", "Published", "Ours", "Difference"]
    data = cells.drop(columns="digits").assign(published=cells["published"].map(_as_number))
    title = "Every published cell beside ours."
    every = Table("audit", title, [*header, "Tolerance"], rows, data, text_columns=4)
    return Section("Audit of the published tables", [], [summary, every])


def scores_section(means: pd.DataFrame, agreement: pd.DataFrame) -> Section:
    means_table = Table(
        "audit_means",
        "Mean test scores beside the published ones, in points.",
        ["Outcome", "Model", "Published", "Ours", "Difference", "Tolerance", "Within"],
        [
            [TASKS[row.task], model_name(row.model), number(row.published, 2), number(row.ours, 2)]
            + [number(row.difference, 2, signed=True), number(row.tolerance), _yes(row.within)]
            for row in means.itertuples()
        ],
        means,
        text_columns=2,
    )
    fits_table = Table(
        "audit_agreement",
        "Single test scores that agree with the published ones.",
        ["Models", "Tolerance", "Fits that agree", "Share (%)", "Needed (%)", "Within"],
        [
            [row.models, f"{row.tolerance:g}", f"{row.close} of {row.fits}"]
            + [points(row.close / row.fits), points(row.needed, 0), _yes(row.within)]
            for row in agreement.itertuples()
        ],
        agreement,
    )
    return Section("Audit of the published scores", [], [means_table, fits_table])


def repairs_section(effects: pd.DataFrame, reference: str) -> Section:
    models = list(dict.fromkeys([reference, *effects["model"]]))
    means: list[list[str]] = []
    contrasts: list[list[str]] = []
    for metric, own in effects.groupby("metric", sort=False):
        means.append([LABELS[str(metric)]])
        contrasts.append([LABELS[str(metric)]])
        for repair, lines in own.groupby("repair", sort=False):
            if repair == "none" or lines["change"].any():
                cells = list(lines.set_index("model").reindex(models).itertuples())
                label = str(repair).replace("_", " ")
                means.append([label, *map(_mean_and_change, cells)])
                contrasts.append([label, *map(_contrast, cells[1:])])
    header = ["Repair", *map(model_name, models)]
    keys = ["repair", "metric", "model"]
    note = "A repair is left out under a score that it does not move."
    exhibits = [
        Table(
            "repairs_means",
            "Mean scores after one repair at a time, in points, with the change.",
            header,
            means,
            effects[[*keys, "mean", "change"]],
            [note],
        ),
        Table(
            "repairs_table3",
            f"The mixed models after one repair at a time: each minus {model_name(reference)} (p).",
            [header[0], *header[2:]],
            contrasts,
            effects.loc[
                effects["model"] != reference, [*keys, "estimate", "ci_low", "ci_high", "p"]
            ],
            [note],
        ),
    ]
    return Section("What each repair changes", [], list(exhibits))


def _mean_and_change(cell: pd.Series) -> str:
    return points(cell.mean) + (f" ({points(cell.change, signed=True)})" if cell.change else "")


def _contrast(cell: pd.Series) -> str:
    return f"{points(cell.estimate, signed=True)} ({p_value(cell.p)})"


def _as_number(published: str) -> float | str:
    return published if published.startswith("<") else float(published)


def _yes(within: bool) -> str:
    return "yes" if within else "no"
