"""From scores to tables and figures: a study's own, or those of any scores file."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from bakeoff.analysis.findings import Findings
from bakeoff.analysis.stack import stack
from bakeoff.data.duplicates import find_duplicates
from bakeoff.errors import Refused
from bakeoff.report.study import study_sections
from bakeoff.report.table import to_csv
from bakeoff.steps.findings import DUPLICATES, OUTLINE, read_findings, study_findings
from bakeoff.steps.report import write_report
from bakeoff.steps.sections import save_sections
from bakeoff.steps.summary import print_table
from bakeoff.study.derived import listed
from bakeoff.study.files import write_text
from bakeoff.study.plan import Plan
from bakeoff.study.stored import StoredFit, read_dataset


def main(plan_file: str) -> None:
    plan = Plan.read(Path(plan_file))
    results, settings = plan.config.results, plan.config.analysis
    fitted = sorted({fit.dataset for fit in plan.fits})
    duplicates = find_duplicates({name: read_dataset(plan.fetches[name].folder) for name in fitted})
    write_text(results / DUPLICATES, to_csv(duplicates))
    findings = study_findings(plan)
    if settings.stack:
        findings = replace(findings, stacks=_stacks(plan, findings))
    cases = plan.config.case_studies
    sections = study_sections(findings, cases.datasets if cases else [])
    save_sections(sections, results / OUTLINE, results / "tables", results / "figures")


def tables_from_scores(
    scores_file: Path,
    out: Path,
    reference: str = "srl",
    margin: float = 2.0,
    datasets_file: Path | None = None,
    duplicates_file: Path | None = None,
) -> None:
    """Write into `out` every table and figure that the scores allow, and report.html.

    A study's datasets.csv adds Table 1 and Figure 1, and its duplicates.csv counts families once.
    """
    if not 0 < margin < 100:
        raise Refused(f"The margin is in points, above 0 and below 100, not {margin:g}.")
    findings = read_findings(scores_file, reference, margin, datasets_file, duplicates_file)
    if reference not in ("srl", findings.reference):
        raise Refused(
            f"{scores_file} has no model {reference!r}. It has {', '.join(findings.models)}."
        )
    if out.exists() and not out.is_dir():
        raise Refused(f"{out} is a file. --out names a folder.")
    outline, report = out / ".sections.json", out / "report.html"
    sections = study_sections(findings)
    names = {report.stem, *(exhibit.name for section in sections for exhibit in section.exhibits)}
    ours = listed(outline) | listed(report)
    for path in out.glob("*.*"):
        if path.stem in names and path.name not in ours:
            raise Refused(
                f"{path} is in the way, and is not from this command. Choose another --out."
            )
    save_sections(sections, outline, out, out)
    write_report(report, scores_file.stem, findings, [outline], out, {})
    print_table(out / "table2.md", len(findings.models))
    print(f"\nThe tables, the figures and {report.name} are in {out}")


def _stacks(plan: Plan, findings: Findings) -> pd.DataFrame:
    rows = []
    for dataset, task in findings.scores.groupby("dataset")["task"].first().items():
        # The baseline's weight would only shrink the others', yet count as transparent.
        fits = [fit for fit in plan.fits if fit.dataset == dataset and fit.kind != "baseline"]
        stored = {fit.model: StoredFit.read(fit).predictions() for fit in fits}
        predictions = {model: frame for model, frame in stored.items() if len(frame)}
        if stacked := stack(predictions, task, findings.transparent):
            rows.append({"dataset": dataset, "task": task} | stacked)
    return pd.DataFrame(rows)
