"""The paired comparisons, and the fits that could take no part in them."""

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import lead_columns
from bakeoff.meta_analysis.findings import Findings
from bakeoff.render import text
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table


def missing_section(findings: Findings) -> Section | None:
    if findings.missing.empty:
        return None
    columns = [
        Column("Dataset", "dataset"),
        Column("Model", "model", findings.label, text=True),
        Column("Status", "status", text=True),
        Column("Reason", "reason", text=True),
        Column("Fits", "fits"),
    ]
    table = Table("These fits gave no score.", findings.missing, columns, name="missing")
    about = (
        "A fit without a score is left out, never counted as 0. Models are compared only on the "
        "splits that they share."
    )
    return Section("Failed and missing fits", [about, table])


def comparisons_section(findings: Findings) -> Section | None:
    rows = findings.comparisons
    if rows.empty:
        return None
    reference = findings.label(findings.reference)
    margin = text.margin(findings.margin)
    about = (
        f"Each dataset gives one difference in test score, {wording.lead(findings)}, averaged over "
        "its repeats, with any R² floored at 0. If the simultaneous t interval of their mean lies "
        f"within ± {margin}, the two are equivalent. Otherwise {reference} is better if it lies "
        f"above 0, worse if it lies below 0, and no worse if it rules out a loss of {margin}. "
        "“Better” and “worse” also need the agreement of a t test that is corrected for skewness, "
        "or of every dataset. “Cannot tell” does not mean that two models are alike."
    )
    columns = [
        Column("Against", "model", findings.label),
        *lead_columns(reference),
        Column("Wins / ties / losses", "{wins} / {ties} / {losses}".format_map),
        Column("Different", "p_different_holm", text.p_value, group="Holm-adjusted p"),
        Column("No worse", "p_no_worse_holm", text.p_value, group="Holm-adjusted p"),
        Column("Equivalent", "p_equivalent_holm", text.p_value, group="Holm-adjusted p"),
    ]
    notes = [
        f"The lead is {wording.lead(findings)}. {wording.counted_datasets(findings)}".strip(),
        "The verdicts come from the simultaneous 95% intervals (Bonferroni's), with a check for "
        f"skewness. Holm's p-values also allow for the {len(rows)} comparisons, but each column "
        "for itself, so they can be small where a verdict is withheld. Those for "
        "“no worse” and “equivalent” are one-sided: 0.025 matches 95%.",
    ]
    if rows["deciding"].any():
        notes.append(wording.HANGS_NOTE)
    if rows["se"].isna().any():
        notes.append("There is no interval from one dataset, or from differences that never vary.")
    title = f"{reference} is compared with each model by their paired differences, in points."
    table = Table(title, rows, columns, notes, "paired", wording.judged_heading(findings))
    return Section("Paired comparisons", [about, table])
