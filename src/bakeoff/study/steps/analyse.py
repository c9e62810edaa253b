"""From a study's scores to the tables and figures of its own analysis."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from bakeoff.analysis.findings import Findings
from bakeoff.analysis.stack import stack
from bakeoff.models import kind_of
from bakeoff.report.study import study_sections
from bakeoff.store.results import StoredFit, read_dataset
from bakeoff.study.findings import study_findings
from bakeoff.study.plan import Plan
from bakeoff.study.sections import save_sections


def main(plan: Plan, outline: str) -> None:
    findings = study_findings(plan)
    if plan.config.analysis.stack:
        findings = replace(findings, stacks=_stacks(plan, findings))
    save_sections(plan.config, study_sections(findings), findings, Path(outline))


def _stacks(plan: Plan, findings: Findings) -> pd.DataFrame:
    rows = []
    for dataset, task in findings.scores.groupby("dataset")["task"].first().items():
        # The baseline's weight would only shrink the others', yet count as transparent.
        fits = [fit for fit in plan.fits_on(dataset) if kind_of(fit.kind).USES_PREDICTORS]
        stored = {fit.model: StoredFit.read(fit.folder).predictions() for fit in fits}
        predictions = {model: frame for model, frame in stored.items() if len(frame)}
        outcome = read_dataset(plan.fetches[dataset].folder).outcome
        if stacked := stack(predictions, outcome, findings.transparent):
            rows.append({"dataset": dataset, "task": task} | stacked)
    return pd.DataFrame(rows)
