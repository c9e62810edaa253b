"""What Peterson, McGrath and Cavanaugh (2024) add to a study's general report."""

from collections.abc import Collection

from bakeoff.engine.config.config import CaseStudies
from bakeoff.meta_analysis.peterson import main_figures, main_tables
from bakeoff.meta_analysis.peterson.audit import add_audit
from bakeoff.meta_analysis.peterson.case_exhibits import case_exhibits
from bakeoff.meta_analysis.peterson.case_results import Rows
from bakeoff.meta_analysis.peterson.exhibit_files import title
from bakeoff.meta_analysis.peterson.performance import mixed_models
from bakeoff.meta_analysis.report import Report
from bakeoff.meta_analysis.study import Study
from bakeoff.render.page import Section
from bakeoff.render.text import listing
from bakeoff.store import layout

MIXED_MODELS = (
    "Linear mixed models with a random effect of the dataset were fitted to all datasets by REML, "
    "with Satterthwaite's degrees of freedom [@Kuznetsova2017], as in the benchmark of Peterson, "
    "McGrath and Cavanaugh [@Peterson2024]."
)


def add_paper(report: Report, cases: CaseStudies | None, rows: Rows) -> None:
    """Add the paper's tables and figures; and the case studies and audit of the first study."""
    findings = report.pooled
    if not findings:
        return
    study = report.studies[0]
    mixed = mixed_models(findings)
    found = [
        main_tables.table1(findings),
        main_figures.figure1(findings),
        main_tables.table2(findings),
        main_tables.table3(findings, mixed),
        main_figures.figure2(findings, mixed),
        main_figures.figure3(findings, cases.datasets if cases else []),
    ]
    exhibits = [exhibit for exhibit in found if exhibit]
    about = (
        "These show this study's scores in the layout of Peterson, McGrath and Cavanaugh (2024)."
    )
    report.sections.append(Section("The paper's tables and figures", [about, *exhibits]))
    if len(mixed.terms):
        report.methods.append(MIXED_MODELS)
    of_cases = case_exhibits(findings, cases, study, rows) if cases else []
    if of_cases:
        report.sections.append(Section("Case studies", of_cases))
    report.left_out += _left_out({each.name for each in [*exhibits, *of_cases]}, study, cases)
    add_audit(report, study)


def _left_out(made: Collection[str], study: Study, cases: CaseStudies | None) -> list[str]:
    unscored = "their datasets have no scores here" if cases else "the study has no case studies"
    unfitted = "the study did not fit them"
    if cases and any(cases.effects.values()) and not (study.path / layout.CASE_STUDIES).exists():
        unfitted = f"they need the {layout.CASE_STUDIES} of a study that has their datasets"
    reasons = {
        "table1 figure1": f"they need a study's {layout.DATASETS}",
        "figure2 figure3": "there are too few datasets or models",
        "table4 table5 table6 table7": unscored,
        "figure4 figure5 figure6 figure7": unfitted,
    }
    said = []
    for names, reason in reasons.items():
        lacking = listing(title(name) for name in names.split() if name not in made)
        if lacking:
            said.append(f"{lacking}: {reason}.")
    return said
