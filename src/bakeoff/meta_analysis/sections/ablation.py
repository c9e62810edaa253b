"""What each of a user's variants changes: its paired difference from the study itself."""

import pandas as pd

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import lead_columns, stacked
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.paired import compare
from bakeoff.meta_analysis.statistics.scores import in_task_order
from bakeoff.meta_analysis.study import Study, read_study
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table
from bakeoff.store import layout


def ablation_section(findings: Findings) -> Section | None:
    study = findings.study
    names = study.provenance.config.variants if study.provenance else {}
    paths = {name: study.path / layout.variant_scores(name) for name in names}
    variants = {name: read_study(path) for name, path in paths.items() if path.is_file()}
    leads = {name: _leads(findings, variant) for name, variant in variants.items()}
    comparisons = sum(own.shape[1] for tasks in leads.values() for own in tasks.values())
    if not comparisons:
        return None
    tables = {name: compare(own, findings.margin, comparisons) for name, own in leads.items()}
    rows = stacked({name: table for name, table in tables.items() if len(table)}, "variant")
    rows = in_task_order(rows)
    rows["against"] = rows["model"].where(rows["model"].isin(findings.models), findings.reference)

    def model(row: dict) -> str:
        if row["model"] == row["against"]:
            return findings.label(row["model"])
        own = variants[row["variant"]].labels[row["model"]]
        return f"{own}, against {findings.label(row['against'])}"

    columns = [Column("Variant", "variant"), Column("Model", model, text=True)]
    notes = [
        "A lead above 0 means that the model predicts better in the variant than in the study "
        "itself. A model whose scores a variant leaves as they are is not listed. If a variant has "
        "other splits, the datasets' means are paired.",
        wording.counted_datasets(findings),
    ]
    title = "Each variant is compared with the study itself by their paired differences, in points."
    columns += lead_columns("The variant")
    table = Table(title, rows, columns, notes, "ablation", wording.judged_heading(findings))
    return Section("Ablations", [table])


def _leads(findings: Findings, variant: Study) -> dict[str, pd.DataFrame]:
    """By task, datasets by models: each less itself in the study, or else less the reference."""
    fits = variant.scores.reindex(columns=findings.scores.columns)
    is_resplit = not set(fits["split"]) <= set(findings.scores["split"])
    found = {}
    for task, changed in findings.view.scores(fits, findings.metrics).items():
        if task not in findings.headline:
            continue
        after = changed.fair
        rivals = [model if model in findings.models else findings.reference for model in after]
        before = (
            findings.headline[task].fair.reindex(columns=rivals).set_axis(after.columns, axis=1)
        )
        if is_resplit:
            after = after.groupby("dataset").mean()
            before = before.groupby("dataset").mean()
        leads = changed.means(after - before)
        found[task] = leads.loc[:, leads.any()]
    return found
