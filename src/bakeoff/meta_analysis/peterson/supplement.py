"""What Peterson, McGrath and Cavanaugh (2024) add to a study's general report."""

from collections.abc import Collection

from bakeoff.engine.config.config import CaseStudies
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson import main_figures, main_tables
from bakeoff.meta_analysis.peterson.audit import audit
from bakeoff.meta_analysis.peterson.case_exhibits import case_exhibits
from bakeoff.meta_analysis.peterson.case_results import Rows
from bakeoff.meta_analysis.peterson.exhibit_files import title
from bakeoff.meta_analysis.peterson.performance import mixed_models
from bakeoff.meta_analysis.report import Supplement
from bakeoff.meta_analysis.study import Study
from bakeoff.render.page import Section
from bakeoff.render.text import listing
from bakeoff.store import layout

MIXED_MODELS = (
    "Linear mixed models with a random effect of the dataset were fitted to all datasets by REML, "
    "with Satterthwaite's degrees of freedom."
)


def paper_supplement(
    findings: Findings, study: Study, cases: CaseStudies | None, rows: Rows
) -> Supplement:
    """The paper's tables and figures for all of the findings; and `study`'s cases and audit."""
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
    about = "Laid out as in Peterson, McGrath and Cavanaugh (2024), with the scores of this study."
    sections = [Section("The paper's tables and figures", [about, *exhibits])]
    of_cases = case_exhibits(findings, cases, study, rows) if cases else []
    if of_cases:
        sections.append(Section("Case studies", of_cases))
    audited = audit(study)
    made = {exhibit.name for exhibit in [*exhibits, *of_cases]}
    return Supplement(
        sections=[*sections, *audited.sections],
        methods=MIXED_MODELS if len(mixed.terms) else "",
        files=audited.files,
        left_out=[*_left_out(made, study, cases), *audited.left_out],
    )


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
